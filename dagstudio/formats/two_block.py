"""DAGitty's older text: a line a node, a blank line, then a line a parent or a 0/1 matrix."""

import re
from urllib.parse import unquote

from dagstudio.formats.draft import Draft, read_point
from dagstudio.graph import Edge, FormatError, GraphType, Kind
from dagstudio.project import Document, Point

_NODE = re.compile(r"([^\s{}]+)[ \t]+([EOAUS]+|[01])(?:[ \t]+@(\S+))?", re.I)

Line = tuple[int, str]


def recognises(text: str) -> bool:
    first = text.lstrip().partition("\n")[0].strip()
    return bool(_NODE.fullmatch(first)) and not re.search(r"->|<-|\{", text)


def read(text: str, scale: float) -> Document:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    filled = [(number, line) for number, line in lines if line]
    # The second block starts after a blank line, at the first line that declares nothing new.
    draft, rest = Draft(type=GraphType.DAG), list[Line]()
    for place, (number, line) in enumerate(filled):
        node = _NODE.fullmatch(line)
        if (
            place
            and not lines[number - 2][1]
            and (not node or unquote(node[1]) in draft.nodes or set(line) <= set("01 \t"))
        ):
            rest = filled[place:]
            break
        if not node:
            raise FormatError("Expected a name, then E, O, A, U or 1, then perhaps @x,y.", number, 1)
        name = draft.add_node(unquote(node[1]), {flag: "" for flag in node[2] if flag.isalpha()})
        if node[3]:
            draft.positions[name] = _point(node[3], number).scaled(scale)
    is_matrix = all(set(line) <= set("01 \t") for _, line in rest) and not draft.nodes.keys() & {"0", "1"}
    arrows = _matrix(rest, list(draft.nodes)) if rest and is_matrix else _lists(rest, draft)
    for (tail, head), control in arrows.items():
        kind = Kind.BIDIRECTED if tail != head and (head, tail) in arrows else Kind.DIRECTED
        edge = draft.add_edge(Edge(tail, kind, head))
        if control:
            draft.bend_through(edge, control.scaled(scale))
    return draft.document(scale)


def _point(text: str, line: int) -> Point:
    try:
        return read_point(text)
    except FormatError as error:
        raise FormatError(error.reason, line) from None


def _matrix(lines: list[Line], names: list[str]) -> dict[tuple[str, str], Point | None]:
    for number, line in lines:
        if not len(line.split()) == len(lines) == len(names):
            raise FormatError(
                f"The matrix should have {len(names)} rows and columns, one a variable.", number, 1
            )
    return {
        (tail, head): None
        for tail, (_, line) in zip(names, lines, strict=True)
        for head, cell in zip(names, line.split(), strict=True)
        if "1" in cell
    }


def _lists(lines: list[Line], draft: Draft) -> dict[tuple[str, str], Point | None]:
    arrows: dict[tuple[str, str], Point | None] = {}
    for number, line in lines:
        names: list[str] = []
        for word in re.finditer(r"\S+", line):
            if word[0].startswith("@") and len(names) > 1:
                arrows[names[0], names[-1]] = _point(word[0][1:], number)
                continue
            names.append(unquote(word[0]))
            if names[-1] not in draft.nodes:
                raise FormatError(
                    f"“{names[-1]}” is not among the variables above.", number, word.start() + 1
                )
            if len(names) > 1:
                arrows[names[0], names[-1]] = None
    return arrows
