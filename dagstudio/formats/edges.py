"""An edge list in CSV: from, to and, if they are not all arrows, the kind. A row with one name is a lone variable."""

from dagstudio.document import Document
from dagstudio.formats import matrix
from dagstudio.formats.draft import Draft
from dagstudio.formats.spreadsheet import as_csv, lines_of
from dagstudio.graph import Edge, FormatError, Kind

_HEADS = (
    ["from", "source", "parent", "cause", "tail", "v", "start", "node1", "name"],
    ["to", "target", "child", "effect", "head", "w", "end", "node2"],
)
_KIND_HEADS = ("kind", "type", "edge", "e", "direction", "interaction")
_KINDS = {kind.name.lower(): kind for kind in Kind} | {str(kind): kind for kind in Kind}
_KINDS |= {
    "": Kind.DIRECTED,
    "-->": Kind.DIRECTED,
    "---": Kind.UNDIRECTED,
    "o->": Kind.CIRCLE_ARROW,
    "o-o": Kind.CIRCLES,
}


def read(text: str) -> Document:
    lines = lines_of(text)
    header = [cell.lower() for cell in lines[0][1]]
    tail, head, kind = (
        next((header.index(word) for word in words if word in header), None)
        for words in (*_HEADS, _KIND_HEADS)
    )
    if matrix.is_matrix(lines) and (tail is None or head is None or matrix.names_its_rows(lines)):
        return matrix.read(text)
    if {"strength", "direction"} <= set(header):
        raise FormatError(
            "This lists how often each possible arrow was found, and is not one graph. Export the averaged network's arcs.",
            lines[0][0],
        )
    if tail is None or head is None:
        raise FormatError(
            "An edge list needs a header with “from” and “to”, and a matrix the same names across and down.",
            lines[0][0],
        )
    draft, tails = Draft(), {cells[tail] for _, cells in lines if len(cells) > tail}
    for number, cells in lines[1:]:
        if any(cells[len(header) :]):
            raise FormatError("This row has more cells than the header.", number)
        cells = cells + [""] * len(header)
        spelled = "" if kind is None else cells[kind].lower()
        if cells[head] == "NA" and spelled in ("", "na") and "NA" not in tails:  # as R writes a lone variable
            cells[head] = spelled = ""
        if spelled not in _KINDS:
            raise FormatError(
                f"“{spelled}” is not a kind of edge. Use directed, bidirected or undirected.", number
            )
        if cells[tail] and cells[head]:
            others = {
                key: cell
                for place, (key, cell) in enumerate(zip(lines[0][1], cells, strict=False))
                if key and cell and place not in (tail, head, kind)
            }
            draft.add_edge(Edge(cells[tail], _KINDS[spelled], cells[head]), others)
        elif cells[tail] or cells[head]:
            draft.add_node(cells[tail] or cells[head])
    return draft.document()


def write(document: Document) -> str:
    graph = document.graph
    lone = set(graph.nodes).difference(*(edge[::2] for edge in graph.edges))
    rows = [(tail, head, kind.name.lower()) for tail, kind, head in graph.edges] + [
        (name, "", "") for name in sorted(lone)
    ]
    return as_csv([("from", "to", "kind"), *rows])
