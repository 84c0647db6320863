"""ggdag's `dagify(…)` call. It is parsed, and never run."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer

from dagstudio.document import Document, Point
from dagstudio.drawing.placement import placed
from dagstudio.formats.draft import Draft, number, read_point
from dagstudio.formats.statements import Expansion, blank, located, parse_statements
from dagstudio.graph import Edge, FormatError, Kind

_GRAMMAR = r"""
    ?start: call
    call: BARE "(" (argument? ",")* argument? ")"
    argument: (_word "=")? _value
    _value: call | formula | _word
    formula: side TILDES side
    side: _word ("+" _word)*
    _word: BARE | QUOTED
    TILDES: /~(\s*~)?/
    BARE: /-?([\w.$]|::)+/
    QUOTED: /"([\\].|[^"\\])*+"|'([\\].|[^'\\])*+'|`([\\].|[^`\\])*+`/
    %ignore /\s+|#[^\n]*/
"""
_PIECES = re.compile(
    r"""#[^\n]*|"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|`(?:\\.|[^`\\])*+`|\bdagify\s*\(|[()]"""
)
_ESCAPE = re.compile(r"\\(?:(?P<code>u[\da-fA-F]{4}|U[\da-fA-F]{8}|[uU]\{[\da-fA-F]{1,8}\})|.)")
_ROLES = ("exposure", "outcome", "latent")
_KEYWORDS = re.compile("if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_.*_)?")


class _Call(NamedTuple):
    function: Token
    arguments: list[tuple[Token | None, Any]]


class _Calls(Transformer[Token, Any]):
    def call(self, parts: list[Any]) -> _Call:
        return _Call(parts[0], parts[1:])

    def argument(self, parts: list[Any]) -> tuple[Token | None, Any]:
        return (None, parts[0]) if len(parts) == 1 else (parts[0], parts[1])

    def formula(self, parts: list[Any]) -> list[Any]:
        return parts

    side = formula


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Calls())


def _unescaped(match: re.Match[str]) -> str:
    if match["code"] and (code := int(match["code"].strip("uU{}"), 16)) < 0x110000 and code >> 11 != 0x1B:
        return chr(code)  # 0x1B marks the surrogates, which are not characters.
    return {"n": "\n", "t": " "}.get(match[0][1:], match[0][1:])


def _text(token: Token) -> str:
    return str(token) if token.type == "BARE" else _ESCAPE.sub(_unescaped, token[1:-1])


def _the_call(text: str) -> str:
    """The call of dagify, with all before it blanked so that errors keep their place."""
    start, depth, end = None, 0, len(text)
    for piece in _PIECES.finditer(text):
        if start is None and piece[0].startswith("dagify"):
            start = piece.start()
        if start is not None and piece[0][0] not in "#\"'`":
            depth += -1 if piece[0] == ")" else 1
            if not depth:
                end = piece.end()
                break
    if start is None:
        raise FormatError("There is no call of dagify(…) here.")
    if second := next(
        (piece for piece in _PIECES.finditer(text, end) if piece[0].startswith("dagify")), None
    ):
        raise FormatError(
            "This is a second call of dagify(…). Paste the one that you want.",
            text.count("\n", 0, second.start()) + 1,
        )
    return blank(text[:start]) + text[start:end]


def _entries(value: Any) -> list[tuple[str, Any]]:
    """Of c(…) or list(…), or of a single value."""
    if isinstance(value, _Call):
        return (
            [(_text(key) if key else "", entry) for key, entry in value.arguments]
            if value.function in ("c", "list")
            else []
        )
    return [("", value)]


def read(text: str) -> Document:
    call, draft, expansion = parse_statements(_parser(), _the_call(text)), Draft(), Expansion()
    options = {_text(key): value for key, value in call.arguments if key}
    for formula in (value for key, value in call.arguments if not key):
        if not isinstance(formula, list):
            with located(formula.function if isinstance(formula, _Call) else formula):
                raise FormatError(
                    "Expected a formula such as y ~ x + z. R code is not run, so it must be written out."
                )
        with located(formula[1]):
            for effect, cause in expansion.pairs(
                *([_text(token) for token in side] for side in formula[::2])
            ):
                draft.add_edge(Edge(cause, Kind.DIRECTED if formula[1] == "~" else Kind.BIDIRECTED, effect))
    axes = (
        {key: dict(_entries(values)) for key, values in _entries(options.get("coords"))}
        if "coords" in options
        else {}
    )
    for name, x in axes.get("x", {}).items():
        if name and isinstance(x, Token) and isinstance(y := axes.get("y", {}).get(name), Token):
            with located(x):
                across, up = read_point(f"{x},{y}")
                draft.positions[draft.add_node(name)] = Point(100 * across, -100 * up)
    for role in (role for role in _ROLES if role in options and options[role] != "NULL"):
        for _, value in _entries(options[role]) or [("", options[role].function)]:
            token = value if isinstance(value, Token) else call.function
            with located(token):
                if token.type != "QUOTED" or _text(token) not in draft.nodes:
                    raise FormatError(
                        f"The {role} must be the quoted name of a variable in the formulas, not {token}."
                    )
                draft.add_node(_text(token), {role: ""})
    for name, label in _entries(options.get("labels")):
        if name in draft.nodes and isinstance(label, Token):
            draft.add_node(name, {"label": _text(label)})
    return draft.document()


def r_string(text: str, quote: str = '"') -> str:
    return (
        quote
        + text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n").replace("\r", "")
        + quote
    )


def _symbol(name: str) -> str:
    return (
        name
        if re.fullmatch("[A-Za-z][0-9A-Za-z_.]*", name) and not _KEYWORDS.fullmatch(name)
        else r_string(name, "`")
    )


def caveats(document: Document) -> Iterator[str]:
    if awkward := [name for name in document.graph.nodes if _symbol(name) != name]:
        yield f"names that ggdag itself can use, as it stumbles on “{awkward[0]}” (Copy as code avoids that)"


def write(document: Document) -> str:
    document = placed(document)  # The coordinates also name the variables that are in no formula.
    graph, structure = document.graph, document.graph.structure
    if odd := [edge for edge in graph.edges if edge.kind not in (Kind.DIRECTED, Kind.BIDIRECTED)]:
        raise FormatError(f"dagify cannot express the edge {' '.join(odd[0])}.")
    arguments = [
        f"{_symbol(name)} ~ {' + '.join(map(_symbol, structure.decode(parents)))}"
        for name, parents in zip(graph.nodes, structure.parents, strict=True)
        if parents
    ]
    arguments += [
        f"{_symbol(edge.tail)} ~~ {_symbol(edge.head)}"
        for edge in graph.edges
        if edge.kind is Kind.BIDIRECTED
    ]
    for role, names in zip(
        _ROLES, (graph.roles.exposures, graph.roles.outcomes, graph.roles.latent), strict=True
    ):
        arguments += [f"{role} = c({', '.join(map(r_string, sorted(names)))})"] * bool(names)
    if document.labels:
        arguments.append(
            f"labels = c({', '.join(f'{_symbol(name)} = {r_string(document.caption(name))}' for name in graph.nodes)})"
        )
    x, y = (
        ", ".join(f"{_symbol(name)} = {number(document.position(name)[axis] / unit)}" for name in graph.nodes)
        for axis, unit in ((0, 100), (1, -100))
    )
    arguments.append(f"coords = list(\n    x = c({x}),\n    y = c({y})\n  )")
    return "dag <- ggdag::dagify(\n  " + ",\n  ".join(arguments) + "\n)\n"
