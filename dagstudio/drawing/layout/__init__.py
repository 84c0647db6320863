"""Automatic layout. This module translates between a document and the plain `Problem` that the rest solve."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from dagstudio.drawing.geometry import controls
from dagstudio.drawing.halves import arranged_as_wholes, halves
from dagstudio.drawing.layout.problem import STRAIGHT, Direction, Link, Pair, Problem
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.routing import Obstacles
from dagstudio.drawing.shapes import NodeShape, node_shape
from dagstudio.drawing.sketch import arranged_as, sketch_of
from dagstudio.drawing.spacing import free_spot
from dagstudio.graph import Edge, GraphType, Kind
from dagstudio.project import DEFAULT_SCALE, Document, Point, arrange, edits, tiers

DEFAULT_BOX = (860.0, 700.0)
TOLERANCE = 1.26  # It takes 9-point text to just over 7.
_FEW_EDGES = 500


def laid_out(
    document: Document,
    direction: Direction = "auto",
    box: Pair | None = None,
    only: Collection[str] | None = None,
    *,
    tolerance: float = TOLERANCE,
    quick: bool = False,
) -> Document:
    """Gives the variables new positions, and their edges new bends.

    Causes come before effects in the `direction`; "auto" takes whichever reads best. `box` is the width and height
    to fit, in pixels at full size. With `only`, those variables are laid out in the room that they take up now, and
    the others stay. The members of a group are kept in a box of their own. A crowded
    diagram may outgrow the box by the factor `tolerance`, and by more only if it must. `quick` searches for less long.
    """
    if document.diagram.collapsed:
        expanded = edits.update_diagram(document, collapsed=frozenset())
        if not document.placed:  # The members need places among themselves, for when they are seen again.
            document = edits.update_diagram(
                laid_out(expanded, quick=True), collapsed=document.diagram.collapsed
            )
        if (outline := sketch_of(document)).folded:
            chosen = None if only is None else outline.nodes_for(only)
            arranged = laid_out(outline.document, direction, box, chosen, tolerance=tolerance, quick=quick)
            return arranged_as(document, outline, arranged)
    if only is None and halves(document):
        return arranged_as_wholes(
            document, lambda plain: _laid_out(plain, direction, box, None, tolerance, quick)
        )
    return _laid_out(document, direction, box, only, tolerance, quick)


def _laid_out(
    document: Document,
    direction: Direction,
    box: Pair | None,
    only: Collection[str] | None,
    tolerance: float,
    quick: bool,
) -> Document:
    from dagstudio.drawing.layout.solve import solve  # It needs numpy, which would slow the window's start.

    graph = document.graph
    shapes = {name: node_shape(document, name) for name in graph.nodes}
    chosen = set(graph.nodes if only is None else only)
    free = [name for name in graph.nodes if name in chosen]
    if not free:
        return document
    middle, fixed = Point(0, 0), list[str]()
    if len(free) < len(shapes):
        room = Bounds.around(corner for name in free for corner in shapes[name].extremes)
        middle, box = room.centre, (room.width, room.height)
        fixed = _surroundings(document, shapes, chosen, room)
    else:
        document = edits.update_diagram(document, scale=DEFAULT_SCALE)
    number = {name: place for place, name in enumerate(free + fixed)}
    edges = [e for e in graph.edges if e.tail != e.head and e.tail in number and e.head in number]
    problem = Problem(
        sizes=[(shapes[name].width, shapes[name].height) for name in number],
        links=[_link(edge, number, graph.type) for edge in edges],
        box=box or DEFAULT_BOX,
        tolerance=1.0 if fixed else tolerance,
        ends=_ends(document, free),
        tiers=_tiers(document, free),
        groups=_members(document, number),
        fixed={number[name]: shapes[name].centre.shifted(-middle.x, -middle.y) for name in fixed},
    )
    solution = solve(problem, direction, quick)
    for name, centre in zip(free, solution.centres, strict=False):
        shapes[name] = shapes[name]._replace(centre=middle.shifted(*centre))
    if len(free) < len(shapes):
        _step_aside(shapes, free)
    document = arrange.place(document, {name: shapes[name].centre for name in free})
    bends = dict(zip(edges, solution.bends, strict=True))
    moved = {edge: bends.get(edge) for edge in graph.edges if edge.tail in chosen or edge.head in chosen}
    return _bent(document, moved, shapes)


def _link(edge: Edge, number: Mapping[str, int], graph_type: GraphType) -> Link:
    arched = edge.kind is Kind.BIDIRECTED and graph_type is GraphType.DAG
    return Link(number[edge.tail], number[edge.head], edge.kind is Kind.DIRECTED, arched)


def _ends(document: Document, free: Sequence[str]) -> tuple[int, int] | None:
    roles = document.graph.roles
    exposures = [place for place, name in enumerate(free) if name in roles.exposures]
    outcomes = [place for place, name in enumerate(free) if name in roles.outcomes]
    return (exposures[0], outcomes[-1]) if exposures and outcomes and exposures[0] != outcomes[-1] else None


def _tiers(document: Document, free: Sequence[str]) -> dict[int, int]:
    tier_of = {name: tier for tier, names in tiers.groups(document).items() for name in names}
    timed = {place: tier_of[name] for place, name in enumerate(free) if name in tier_of}
    return timed if len(set(timed.values())) > 1 else {}


def _members(document: Document, number: Mapping[str, int]) -> list[list[int]]:
    members: dict[str, list[int]] = {}
    for name, node in number.items():
        if group := document.variables[name].group:
            members.setdefault(group, []).append(node)
    return list(members.values())


def _surroundings(
    document: Document, shapes: Mapping[str, NodeShape], chosen: Collection[str], room: Bounds
) -> list[str]:
    """The other variables that bear on the layout of those chosen: their neighbours, and any close by."""
    nearby = room.padded(400)
    touching = (edge for edge in document.graph.edges if edge.tail in chosen or edge.head in chosen)
    linked = {name for edge in touching for name in (edge.tail, edge.head)}
    return [
        name
        for name, shape in shapes.items()
        if name not in chosen and (name in linked or nearby.holds(shape.centre))
    ]


def _step_aside(shapes: dict[str, NodeShape], free: Sequence[str]) -> None:
    """A selection that outgrew its room may have landed on a variable that the layout did not know of."""
    moved = set(free)
    staying = Obstacles(shape for name, shape in shapes.items() if name not in moved)
    for name in free:
        if staying.touches(shapes[name]):
            others = (shape for other, shape in shapes.items() if other != name)
            shapes[name] = shapes[name]._replace(centre=free_spot(others, shapes[name]))


def _bent(document: Document, bends: Mapping[Edge, Pair | None], shapes: Mapping[str, NodeShape]) -> Document:
    """An edge that would be straight anyway keeps no bend, and so still makes way when a node is dragged."""
    edges = dict(document.edges)
    for edge, bend in bends.items():
        edges[edge] = replace(edges[edge], bend=(Point(*bend),) if bend else ())
    if len(bends) <= _FEW_EDGES:
        straight = {edge: replace(edges[edge], bend=()) for edge in bends if bends[edge] == STRAIGHT}
        unbent, obstacles = edits.update_diagram(document, edges=edges | straight), Obstacles(shapes.values())
        edges |= {edge: info for edge, info in straight.items() if not controls(unbent, edge, obstacles)}
    return edits.update_diagram(document, edges=edges)
