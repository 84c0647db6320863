"""An adjacency matrix in CSV. A row is a cause, and a column its effect; 1 both ways is an undirected edge."""

import math
from collections.abc import Container, Iterable, Mapping, Sequence

from dagstudio.formats.draft import Draft
from dagstudio.formats.notices import notify
from dagstudio.formats.spreadsheet import Line, as_csv, lines_of
from dagstudio.graph import Edge, FormatError, Kind
from dagstudio.graph.model import check_size
from dagstudio.project import Document, edits

DATA = "This looks like a table of data, not a model."
NAMELESS = "This matrix has no names. Put the variables' names in a first row, and in a first column too."
_COVARIANCES = "This is a covariance or correlation matrix, not a model: it does not say what causes what."
_WORDS = {"": 0.0, "false": 0.0, "true": 1.0}


def _number(cell: str) -> float:
    try:
        return (
            _WORDS[cell.lower()]
            if cell.lower() in _WORDS
            else float(cell.replace(",", ".").replace("−", "-"))
        )
    except ValueError:
        return math.nan


def names_its_rows(lines: list[Line]) -> bool:
    """With the header's names. A number in the corner means that there is no header at all."""
    (_, header), *rows = lines
    corner = header[0] if len(header) > len(rows) else ""
    return not corner.isdigit() and sorted(cells[0] for _, cells in rows) == sorted(header[-len(rows) :])


def is_matrix(lines: list[Line]) -> bool:
    (_, header), *rows = lines
    count = len(rows)
    return (
        bool(rows)
        and len(header) - count in (0, 1)
        and all(math.isfinite(_number(cell)) for _, cells in rows for cell in cells[-count:])
        and (len(rows[0][1]) == count or names_its_rows(lines))
    )


def read(text: str) -> Document:
    (start, header), *rows = lines = lines_of(text)
    if not is_matrix(lines):
        refuse_other_numbers(lines)
        raise FormatError("A matrix needs the same names across and down, and a number in every cell.", start)
    names, weights = header[-len(rows) :], dict[tuple[str, str], float]()
    check_size(len(names), 0)
    if len(set(names)) < len(names):
        raise FormatError("A name is in the header twice.", start)
    for place, (number, cells) in enumerate(rows):
        if len(cells) != len(rows[0][1]):
            raise FormatError("This row has a different number of cells from the first.", number)
        cause = cells[0] if len(cells) > len(names) else names[place]
        weights |= {
            (cause, name): value
            for name, value in zip(names, map(_number, cells[-len(names) :]), strict=True)
            if value
        }
    _refuse_other_matrices(names, weights, start)
    draft = Draft()
    weighted = set(weights.values()) != {1}
    for name in names:
        draft.add_node(name)
    for (tail, head), value in weights.items():
        if (head, tail) in weights and weighted:
            raise FormatError(
                f"“{tail}” and “{head}” have numbers both ways. Tools disagree on what such codes mean, so use 0 and 1."
            )
        draft.add_edge(
            Edge(tail, Kind.UNDIRECTED if (head, tail) in weights else Kind.DIRECTED, head),
            {"beta": f"{value:.15g}"} if weighted else {},
        )
    notify(orientation(draft.edges, by_rows=True), offers_transpose=True)
    return draft.document()


def _refuse_other_matrices(names: Sequence[str], weights: Mapping[tuple[str, str], float], line: int) -> None:
    looped = [name for name in names if (name, name) in weights]
    fractional = any(value != round(value) for value in weights.values())
    symmetric = all(weights.get((head, tail)) == value for (tail, head), value in weights.items())
    if (len(looped) == len(names) and set(weights.values()) != {1}) or (symmetric and fractional):
        raise FormatError(_COVARIANCES, line)
    if looped:
        raise FormatError(
            f"“{looped[0]}” would cause itself. An adjacency matrix has 0 on its diagonal.", line
        )


def refuse_other_numbers(lines: list[Line]) -> None:
    """Names the tables of numbers that people take for a model."""
    if len({len(cells) for _, cells in lines[1:]}) == 1:
        _refuse_near_matrix(lines)
    start = lines[0][0]
    widths = [
        sum(bool(cell) and math.isfinite(_number(cell.rstrip("*"))) for cell in cells) for _, cells in lines
    ]
    rows = [width for width in widths if width]
    steps = list(range(1, len(rows) + 1))
    if len(rows) > 1 and steps in (rows, rows[::-1]):
        raise FormatError(_COVARIANCES, start)
    if len(lines) > 1 and all(
        width == len(lines) == len(cells) for width, (_, cells) in zip(widths, lines, strict=True)
    ):
        raise FormatError(NAMELESS, start)
    if len(lines) > len(lines[0][1]) + 1:
        advice = "An edge list needs a header with “from” and “to”, and a matrix a row for each of its names."
        raise FormatError(f"{DATA} {advice}", start)


def _refuse_near_matrix(lines: list[Line]) -> None:
    """Points at the one name or cell that keeps a square table from being a matrix."""
    (_, header), *rows = lines
    names = header[-len(rows) :]
    if (
        len(rows) < 2
        or len(header) - len(rows) not in (0, 1)
        or any(math.isfinite(_number(name)) for name in names)
    ):
        return
    faults = [
        (number, cell)
        for number, cells in rows
        for cell in cells[-len(rows) :]
        if not math.isfinite(_number(cell))
    ]
    if len(faults) == 1 or 0 < len(faults) < len(rows):
        raise FormatError(
            f"A matrix needs a number in every cell, and “{faults[0][1][:40]}” is not one.", faults[0][0]
        )
    known = set(names)
    strangers = [
        (number, cells[0]) for number, cells in rows if len(cells) > len(rows) and cells[0] not in known
    ]
    if strangers and not faults:
        number, name = strangers[0]
        raise FormatError(
            f"A matrix needs the same names across and down, and no column is named “{name}”.", number
        )


def orientation(edges: Iterable[Edge], by_rows: bool) -> str:
    arrow = next((edge for edge in edges if edge.kind is Kind.DIRECTED), None)
    example = f", as in {arrow.tail} → {arrow.head}" if arrow else ""
    if by_rows:
        return (
            f"Each row of the matrix was read as a cause{example}. "
            "If the causes are in its columns, as pcalg's and lingam's are, transpose it."
        )
    return f"Each column of the matrix was read as a cause{example}."


def transposed(document: Document, names: Container[str]) -> Document:
    """With every arrow among these variables reversed."""
    edges = {}
    for edge, info in document.edges.items():
        new = turned(edge) if edge.tail in names and edge.head in names else edge
        edges[new] = info if new == edge else info.flipped()
    return edits.redrawn(document, edges=edges)


def turned(edge: Edge) -> Edge:
    return Edge(edge.head, edge.kind, edge.tail) if edge.kind is Kind.DIRECTED else edge


def write(document: Document) -> str:
    graph, structure = document.graph, document.graph.structure
    for edge in graph.edges:
        if (
            edge.kind not in (Kind.DIRECTED, Kind.UNDIRECTED)
            or Edge(edge.head, Kind.DIRECTED, edge.tail) in document.edges
        ):
            raise FormatError(
                f"A matrix of 0 and 1 cannot express the edge {' '.join(edge)}. Use an edge list."
            )
    onward = (
        children | loose for children, loose in zip(structure.children, structure.undirected, strict=True)
    )
    rows = (
        [name, *f"{heads:0{len(graph.nodes)}b}"[::-1]]
        for name, heads in zip(graph.nodes, onward, strict=True)
    )
    return as_csv([["", *graph.nodes], *rows])
