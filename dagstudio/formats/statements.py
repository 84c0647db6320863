"""What dagitty text and DOT share: chains of nodes and groups, with attributes in brackets."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from dagstudio.formats.draft import Attributes
from dagstudio.graph import FormatError, GraphError
from dagstudio.graph.model import MAX_EDGES

MAX_NESTING = 100


class Name(NamedTuple):
    text: str
    line: int
    column: int
    quoted: bool = False


class Group(NamedTuple):
    statements: Sequence["Chain | Attributes"]
    depth: int


class Chain(NamedTuple):
    terms: Sequence[Name | Group]
    arrows: Sequence[Token]
    attributes: Attributes


class Statements(Transformer[Token, Any]):
    """Runs as the parser reduces, so nothing recurses before the nesting has been checked."""

    def __init__(self, unquote: Callable[[str], str]) -> None:
        super().__init__()
        self._unquote = unquote

    def bare(self, tokens: list[Token]) -> Name:
        return Name(str(tokens[0]), tokens[0].line or 0, tokens[0].column or 0)

    def quoted(self, tokens: list[Token]) -> Name:
        text = "".join(map(self._unquote, tokens))
        return Name(text, tokens[0].line or 0, tokens[0].column or 0, quoted=True)

    def setting(self, names: list[Name]) -> Attributes:
        return {names[0].text: names[1].text if len(names) > 1 else ""}

    def attributes(self, settings: list[Attributes]) -> Attributes:
        return {key: value for setting in settings for key, value in setting.items()}

    def chain(self, parts: list[Any]) -> Chain:
        attributes = parts.pop() if isinstance(parts[-1], dict) else {}
        return Chain(parts[::2], parts[1::2], attributes)

    def group(self, statements: list[Chain | Attributes]) -> Group:
        terms = (term for chain in statements if isinstance(chain, Chain) for term in chain.terms)
        depth = 1 + max((term.depth for term in terms if isinstance(term, Group)), default=0)
        if depth > MAX_NESTING:
            raise FormatError(f"Braces are nested more than {MAX_NESTING} deep, which is the limit.")
        return Group(statements, depth)


def blank(text: str) -> str:
    """As much white space, so that errors keep their line and column."""
    return re.sub(r"[^\n]", " ", text)


def error_at(text: str, offset: int, reason: str) -> FormatError:
    return FormatError(reason, text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset))


def parse_statements(parser: Lark, text: str) -> Any:
    try:
        return parser.parse(text)
    except UnexpectedCharacters as error:
        if error.char in '"“':
            raise FormatError("This quotation mark is never closed.", error.line, error.column) from None
        reason = f"“{error.char}” cannot stand here. A name that holds it needs double quotes."
        raise FormatError(reason, error.line, error.column) from None
    except UnexpectedToken as error:
        expected = error.interactive_parser.accepts() if error.interactive_parser else error.expected
        if error.token.type == "$END":
            wanted = "“]”" if "RSQB" in expected else "“}”" if "RBRACE" in expected else "a name"
            reason = f"The text ends too early: {wanted} is missing."
        elif "BARE" in expected and not expected & {"RBRACE", "RSQB", "$END"}:
            reason = f"A name should stand here, not “{error.token[:30]}”."
        else:
            reason = f"“{error.token[:30]}” cannot stand here."
        raise FormatError(reason, error.line, error.column) from None


@contextmanager
def located(place: Name | Token) -> Iterator[None]:
    """Gives a refusal the line and column of the text that caused it."""
    try:
        yield
    except (GraphError, FormatError) as error:
        raise FormatError(str(error), place.line or 0, place.column or 0) from None


class Expansion:
    """Counts the pairs that groups expand to, as a short text can ask for billions."""

    def __init__(self) -> None:
        self._count = 0

    def pairs(self, left: Sequence[str], right: Sequence[str]) -> list[tuple[str, str]]:
        self._count += len(left) * len(right)
        if self._count > MAX_EDGES:
            raise GraphError(f"The text lists more than {MAX_EDGES:,} edges, which is the limit.")
        return [(first, second) for first in left for second in right]
