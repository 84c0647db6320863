"""Just enough of R's syntax to tell strings, calls and statements apart."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.formats.statements import MAX_NESTING
from dagstudio.graph import FormatError

# A quotation mark straight after a letter is an apostrophe in the prose round some pasted code.
_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]++|\#[^\n]*+|[\w.]++:::?)
    |(?P<raw>[rR](?P<quote>["'])(?P<dashes>-{0,20}+)(?:\(.*?(?:\)(?P=dashes)(?P=quote)|\Z)
        |\[.*?(?:\](?P=dashes)(?P=quote)|\Z)|\{.*?(?:\}(?P=dashes)(?P=quote)|\Z)))
    |(?P<string>"(?:\\.|[^"\\])*+"|(?<!\w)'(?:\\.|[^'\\])*+')
    |(?P<unclosed>"|(?<!\w)')
    |(?P<number>(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?L?(?![\w.]))
    |(?P<name>[\w.]++|(?<!\\)`(?:\\.|[^`\\\n])*+`)
    |(?P<operator><<-|->>|<-|->|\|>|[=!<>]=|%[^%\n]{0,20}+%|.)""",
    re.S | re.X,
)
_ESCAPE = re.compile(r"\\(?:(?P<code>u[\da-fA-F]{4}|U[\da-fA-F]{8}|[uU]\{[\da-fA-F]{1,8}\})|.)", re.S)
_CLOSING = {"(": ")", "[": "]", "{": "}"}
HEADS = ("if", "for", "while", "function")


class Token(NamedTuple):
    kind: Literal["string", "number", "name", "operator"]
    text: str  # without quotes and escapes
    line: int
    lines: Sequence[int] = ()  # for each line of a string


@dataclass
class Brackets:
    """A pair of brackets. With the name before it, a pair of round ones is a call."""

    opening: str
    line: int
    function: str = ""
    items: list["Item"] = field(default_factory=list)
    closed: bool = False


Item = Token | Brackets


class Argument(NamedTuple):
    key: str
    items: Sequence[Item]


def parse(code: Excerpt) -> list[Item]:
    stack = [Brackets("{", code.lines[0])]
    for token in _tokens(code):
        items = stack[-1].items
        if is_operator(token, *_CLOSING):
            brackets = Brackets(token.text, token.line)
            if token.text == "(" and items and (function := name_of(items[-1:])):
                brackets.function = function
                items.pop()
            items.append(brackets)
            stack.append(brackets)
            if len(stack) > MAX_NESTING:
                raise FormatError(
                    f"Brackets are nested more than {MAX_NESTING} deep, which is the limit.", token.line
                )
        elif is_operator(token, _CLOSING[stack[-1].opening]) and len(stack) > 1:
            stack.pop().closed = True
        elif stack[-1].opening == "{" or not is_operator(token, "\n"):
            items.append(token)
    return stack[0].items


def _tokens(code: Excerpt) -> Iterator[Token]:
    starts = [0, *(newline.end() for newline in re.finditer("\n", code.text))]
    for match in _TOKEN.finditer(code.text):
        kind, text = match.lastgroup, match[0]
        if kind == "skip":
            continue
        row = bisect_right(starts, match.start()) - 1
        line = code.lines[row]
        if kind == "unclosed":
            raise FormatError("This quotation mark is never closed.", line)
        if kind == "raw":
            margin = len(match["dashes"]) + 2
            yield Token(
                "string", text[margin + 1 : -margin], line, code.lines[row : row + text.count("\n") + 1]
            )
        elif kind == "string":
            yield _string(text[1:-1], code.lines[row : row + text.count("\n") + 1])
        elif kind == "name":
            yield Token("name", _ESCAPE.sub(_unescaped, text[1:-1]) if text[0] == "`" else text, line)
        elif kind == "number":
            yield Token("number", text.removesuffix("L"), line)
        else:
            yield Token("operator", text, line)


def _string(body: str, file_lines: Sequence[int]) -> Token:
    """An escaped line break starts a line of the string, but not of the file."""
    pieces = [_ESCAPE.sub(_unescaped, piece) for piece in re.split(r"\\?\n", body)]
    lines = [line for line, piece in zip(file_lines, pieces, strict=True) for _ in piece.split("\n")]
    return Token("string", "\n".join(pieces), file_lines[0], lines)


def _unescaped(match: re.Match[str]) -> str:
    if match["code"] and (code := int(match["code"].strip("uU{}"), 16)) < 0x110000 and code >> 11 != 0x1B:
        return chr(code)  # 0x1B marks the surrogates, which are not characters.
    return {"n": "\n", "t": " ", "r": ""}.get(match[0][1:], match[0][1:])


def is_operator(item: Item, *texts: str) -> bool:
    return isinstance(item, Token) and item.kind == "operator" and item.text in texts


def name_of(items: Sequence[Item]) -> str:
    """If the expression is just a name."""
    only = items[0] if len(items) == 1 else None
    return only.text if isinstance(only, Token) and only.kind == "name" else ""


def call_of(items: Sequence[Item]) -> Brackets | None:
    """If the expression is just a call."""
    only = items[0] if len(items) == 1 else None
    return only if isinstance(only, Brackets) and only.function else None


def split(items: Sequence[Item], *operators: str) -> list[list[Item]]:
    parts: list[list[Item]] = [[]]
    for item in items:
        if is_operator(item, *operators):
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def statements(items: Sequence[Item]) -> Iterator[list[Item]]:
    statement: list[Item] = []
    for item in items:
        if not is_operator(item, "\n", ";"):
            statement.append(item)
        elif statement and not _awaits_more(statement[-1]):
            yield statement
            statement = []
    if statement:
        yield statement


def _awaits_more(last: Item) -> bool:
    if isinstance(last, Brackets):
        return last.function in HEADS
    return last.kind == "operator" or name_of([last]) in ("else", "repeat")


def arguments(call: Brackets) -> list[Argument]:
    found = []
    for items in filter(None, split(call.items, ",")):
        if len(items) > 1 and isinstance(items[0], Token) and is_operator(items[1], "="):
            found.append(Argument(items[0].text, items[2:]))
        else:
            found.append(Argument("", items))
    return found


def names_in(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        if isinstance(item, Brackets):
            yield from names_in(item.items)
        elif item.kind == "name":
            yield item.text
