"""An edge list in CSV: from, to and, if they are not all arrows, the kind. A row with one name is a lone variable."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dagstudio.formats import matrix
from dagstudio.formats.draft import Attributes, Draft
from dagstudio.formats.notices import notify
from dagstudio.formats.spreadsheet import Line, as_csv, lines_of
from dagstudio.graph import Edge, FormatError, Kind
from dagstudio.project import Document

_HEADS = (
    ["from", "source", "parent", "cause", "tail", "v", "start", "node1", "name"],
    ["to", "target", "child", "effect", "head", "w", "end", "node2"],
)
_PLAIN_HEADS = {
    ("from", "to"),
    ("source", "target"),
    ("parent", "child"),
    ("cause", "effect"),
    ("tail", "head"),
    ("v", "w"),
}
_WEIGHT_HEADS = ("weight", "value", "beta", "coefficient", "estimate")
_KIND_HEADS = ("kind", "type", "edge", "e", "direction", "interaction")
_KINDS = {kind.name.lower(): kind for kind in Kind} | {str(kind): kind for kind in Kind}
_KINDS |= {
    "-->": Kind.DIRECTED,
    "---": Kind.UNDIRECTED,
    "o->": Kind.CIRCLE_ARROW,
    "o-o": Kind.CIRCLES,
    "→": Kind.DIRECTED,
    "↔": Kind.BIDIRECTED,
    "<-->": Kind.BIDIRECTED,
    "bidirectional": Kind.BIDIRECTED,
}
_BACKWARDS = {"<-": Kind.DIRECTED, "<--": Kind.DIRECTED, "←": Kind.DIRECTED, "<-o": Kind.CIRCLE_ARROW}
_KINDS |= _BACKWARDS
_SIGNS = {"+", "-", "−", "+/-", "positive", "negative"}
_YES, _NO = {"true", "t", "yes", "y", "1"}, {"false", "f", "no", "n", "0"}
# What an answer says of an edge, in a column of yes and no.
_FLAGS = {
    "bidirected": (_YES, Kind.BIDIRECTED),
    "bidirectional": (_YES, Kind.BIDIRECTED),
    "undirected": (_YES, Kind.UNDIRECTED),
    "directed": (_NO, Kind.UNDIRECTED),
}
_PRESENCE_HEADS = ("include", "included", "keep", "present", "retain", "retained", "exists")
_OUR_HEADER = ["from", "to", "kind"]
_NEEDS = "An edge list needs a header with “from” and “to”, and a matrix the same names across and down."


class _Row(NamedTuple):
    line: int
    tail: str
    head: str
    kind: Kind | None  # None if the row does not say
    attributes: Attributes


def read(text: str) -> Document:
    if re.search(r"^\s*+\[,1\]|\A\s*+(array\()?\[\s*+\[\s*+-?\d", text[:1000], re.M):  # R's or numpy's print
        raise FormatError(matrix.NAMELESS)
    lines = lines_of(re.sub(r"(?m)^ *+\[\d++,\]", "", text))  # R numbers the rows that it prints.
    start, titles = lines[0]
    header = [cell.lower() for cell in titles]
    tail, head = (next((header.index(word) for word in words if word in header), None) for words in _HEADS)
    if matrix.is_matrix(lines) and (tail is None or head is None or matrix.names_its_rows(lines)):
        return matrix.read(text)
    if {"strength", "direction"} <= set(header):
        raise FormatError(
            "This lists how often each possible arrow was found, and is not one graph. Export the averaged network's arcs.",
            start,
        )
    if tail is None or head is None:
        matrix.refuse_other_numbers(lines)
        raise FormatError(_NEEDS, start)
    if (header[tail], header[head]) not in _PLAIN_HEADS:
        notify(
            f"The column “{titles[tail]}” was read as the causes, and “{titles[head]}” as their effects.",
            start,
        )
    rows = list(_rows(lines, tail, head, _kind_column(lines, tail, head)))
    _warn_of_lists(rows)
    return _document(rows)


def _kind_column(lines: list[Line], tail: int, head: int) -> int | None:
    """Known by what it holds, under any header. Failing that, by its header, unless it gives effects' signs."""
    titles = lines[0][1]
    held: dict[int, set[str]] = {place: set() for place in range(len(titles)) if place not in (tail, head)}
    for _, cells in lines[1:]:
        for place, cell in enumerate(cells):
            if place in held and cell and cells != titles:
                held[place].add(cell.lower())
    titled = [place for word in _KIND_HEADS for place in held if titles[place].lower() == word]
    # In a column of notes, dashes stand for an empty cell.
    telling = _KINDS.keys() - {"--", "---"}
    with_kinds = [
        place
        for place in (*titled, *held)
        if held[place] & telling and 2 * len(held[place] & _KINDS.keys()) >= len(held[place])
    ]
    return next(iter(with_kinds or [place for place in titled if not held[place] <= _SIGNS]), None)


def _flagged_kind(attributes: Attributes) -> Kind | None:
    for key, cell in attributes.items():
        if key.lower() in _FLAGS and cell.lower() in _FLAGS[key.lower()][0]:
            return _FLAGS[key.lower()][1]
    return None


def _warn_of_lists(rows: list[_Row]) -> None:
    """A comma may be part of a name, so it takes a part that is a variable too."""
    lines = {name: row.line for row in reversed(rows) for name in (row.tail, row.head) if name}
    for name, line in lines.items():
        parts = [part.strip() for part in re.split(r"[,;|\n]| \+ ", name)]
        if len(parts) > 1 and any(part in lines for part in parts):
            notify(f"“{name[:60]}” was read as one variable. If it lists several, give each a row.", line)


def _rows(lines: list[Line], tail: int, head: int, kind: int | None) -> Iterator[_Row]:
    titles = lines[0][1]
    tails = {cells[tail] for _, cells in lines if len(cells) > tail}
    for number, cells in lines[1:]:
        if cells == titles:  # where two lists were joined
            continue
        if len(titles) == 2 and len(cells) == 3 and cells[2] and cells[0].isdigit():
            raise FormatError("The rows are numbered, but the header has no cell above the numbers.", number)
        if any(cells[len(titles) :]):
            raise FormatError("This row has more cells than the header.", number)
        cells = cells + [""] * (max(tail, head, kind or 0) + 1 - len(cells))
        spelled = "" if kind is None else cells[kind].lower()
        if cells[head] == "NA" and spelled in ("", "na") and "NA" not in tails:  # as R writes a lone variable
            cells[head] = spelled = ""
        elif bool(cells[tail]) != bool(cells[head]) and titles != _OUR_HEADER:
            lone = cells[tail] or cells[head]
            notify(f"This row has one name, so “{lone[:60]}” became a variable and not an edge.", number)
        if spelled and spelled not in _KINDS:
            raise FormatError(
                f"“{spelled}” is not a kind of edge. Use directed, bidirected or undirected.", number
            )
        others = {
            key: cell
            for place, (key, cell) in enumerate(zip(titles, cells, strict=False))
            if key and cell and place not in (tail, head, kind)
        }
        cause, effect = (cells[head], cells[tail]) if spelled in _BACKWARDS else (cells[tail], cells[head])
        yield _Row(number, cause, effect, _KINDS.get(spelled) or _flagged_kind(others), others)


def _document(rows: list[_Row]) -> Document:
    links = [row for row in rows if row.tail and row.head]
    pairs = {(row.tail, row.head, row.kind) for row in links}
    if len(links) > 2 * len(pairs) and any(row.attributes for row in links):
        raise FormatError(f"{matrix.DATA} Most of its rows repeat a pair of values.", rows[0].line)
    unstated = {(row.tail, row.head): row for row in links if row.kind is None}
    draft = Draft()
    for row in rows:
        if not (row.tail and row.head):
            if row.tail or row.head:
                draft.add_node(row.tail or row.head)
            continue
        kind = row.kind or Kind.DIRECTED
        back = unstated.get((row.head, row.tail)) if row.kind is None and row.tail != row.head else None
        if back and _weight(back) == _weight(row):  # as bnlearn and pcalg list an undirected edge
            kind = Kind.UNDIRECTED
            first, second = sorted((row.tail, row.head))
            notify(
                f"“{first}” and “{second}” are listed both ways, which was read as one undirected edge. "
                "A column “kind” can say directed or bidirected instead.",
                max(row.line, back.line),
            )
        if re.fullmatch(r"-?0([.,]0*)?|false", _weight(row), re.I):
            notify(
                f"The edge from “{row.tail}” to “{row.head}” was drawn, although its weight is 0.", row.line
            )
        for key, cell in row.attributes.items():
            if key.lower() in _PRESENCE_HEADS and cell.lower() in _NO:
                notify(
                    f"The edge from “{row.tail}” to “{row.head}” was drawn, although “{key}” is “{cell}”.",
                    row.line,
                )
        draft.add_edge(Edge(row.tail, kind, row.head), row.attributes)
    return draft.document()


def _weight(row: _Row) -> str:
    return next((cell for key, cell in row.attributes.items() if key.lower() in _WEIGHT_HEADS), "")


def write(document: Document) -> str:
    graph = document.graph
    lone = set(graph.nodes).difference(*(edge[::2] for edge in graph.edges))
    rows = [(tail, head, kind.name.lower()) for tail, kind, head in graph.edges] + [
        (name, "", "") for name in sorted(lone)
    ]
    return as_csv([_OUR_HEADER, *rows])
