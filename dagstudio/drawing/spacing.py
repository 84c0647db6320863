"""Moving nodes apart, no further than they need, so that a diagram keeps its arrangement."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count

from dagstudio.drawing.shapes import NodeShape
from dagstudio.project import Point

ROOMY_GAP = 30.0
HEAD_GAP = 15.0  # Any arrowhead fits in it.
ARROW_GAP = 28.0  # between the nodes of an edge: a head, and as much shaft again
_ROUNDS = 60
_SPARE = 1.0  # pushed beyond what is needed, so that the pushing comes to an end


def room_needed(first: NodeShape, second: NodeShape, gap: float) -> float:
    """By what factor their distance must grow for `gap` to lie between them."""
    dx, dy = abs(first.centre.x - second.centre.x), abs(first.centre.y - second.centre.y)
    across, down = (first.width + second.width) / 2 + gap, (first.height + second.height) / 2 + gap
    return min(across / dx if dx else math.inf, down / dy if dy else math.inf)


def free_spot(others: Iterable[NodeShape], shape: NodeShape, gap: float = ROOMY_GAP) -> Point:
    """The nearest place, on rings round the shape's centre, where it keeps clear of the others."""
    others = list(others)
    rings = (
        shape.centre.shifted(45 * ring * math.sin(turn), 45 * ring * math.cos(turn))
        for ring in count()
        for turn in (math.tau * step / 8 for step in range(8))
    )
    tried = (shape._replace(centre=spot) for spot in rings)
    return next(one.centre for one in tried if all(room_needed(one, other, gap) <= 1 for other in others))


def moved_apart(
    shapes: Mapping[str, NodeShape], gaps: Mapping[frozenset[str], float], gap: float
) -> dict[str, Point]:
    """New centres for the nodes that must move for `gap` to lie between any two, or more where `gaps` says so."""
    moved = dict(shapes)
    _unstack(moved)
    rounds = _ROUNDS if len(shapes) <= 1000 else 5
    for attempt in count():
        clashes = list(_clashes(moved, gaps, gap))
        if not clashes:
            break
        if attempt >= rounds:  # They are jammed, and the whole diagram must give.
            moved = {name: shape._replace(centre=shape.centre.scaled(1.1)) for name, shape in moved.items()}
        for first, second, wanted in clashes:
            moved[first], moved[second] = _pushed(moved[first], moved[second], wanted)
    return {name: shape.centre for name, shape in moved.items() if shape.centre != shapes[name].centre}


def _unstack(shapes: dict[str, NodeShape]) -> None:
    """Deals out a pile of nodes in rows: pushing a pile apart pair by pair would take quadratic time."""
    piles = defaultdict(list)
    for name, shape in shapes.items():
        piles[shape.centre.x // 40, shape.centre.y // 24].append(name)
    for pile in piles.values():
        if len(pile) > 3:
            width = max(shapes[name].width for name in pile) + ROOMY_GAP
            height = max(shapes[name].height for name in pile) + ROOMY_GAP
            corner = shapes[pile[0]].centre
            for place, name in enumerate(pile):
                row, column = divmod(place, math.isqrt(len(pile)))
                shapes[name] = shapes[name]._replace(centre=corner.shifted(column * width, row * height))


def _clashes(
    shapes: Mapping[str, NodeShape], gaps: Mapping[frozenset[str], float], gap: float
) -> Iterator[tuple[str, str, float]]:
    widest = max([gap, *gaps.values()])
    for first, second in close_pairs(shapes, widest):
        one, other = shapes[first], shapes[second]
        if abs(one.centre.y - other.centre.y) > (one.height + other.height) / 2 + widest:
            continue  # as for most pairs, and far quicker to see
        wanted = gaps.get(frozenset((first, second)), gap)
        if room_needed(one, other, wanted) > 1:
            yield first, second, wanted


def close_pairs(shapes: Mapping[str, NodeShape], gap: float) -> Collection[tuple[str, str]]:
    """At least the pairs that have less than `gap` between them: those that share a square of a grid."""
    side = 120 + gap
    squares: dict[tuple[int, int], list[str]] = defaultdict(list)
    pairs: dict[tuple[str, str], None] = {}
    for name, shape in shapes.items():
        (x, y), across, down = shape.centre, (shape.width + gap) / 2, (shape.height + gap) / 2
        for column in range(int((x - across) // side), int((x + across) // side) + 1):
            for row in range(int((y - down) // side), int((y + down) // side) + 1):
                square = squares[column, row]
                for other in square:
                    pairs[other, name] = None
                square.append(name)
    return pairs


def _pushed(first: NodeShape, second: NodeShape, gap: float) -> tuple[NodeShape, NodeShape]:
    """Each goes half way, along the axis on which they overlap less."""
    dx, dy = second.centre.x - first.centre.x, second.centre.y - first.centre.y
    across = (first.width + second.width) / 2 + gap - abs(dx)
    down = (first.height + second.height) / 2 + gap - abs(dy)
    if across <= 0 or down <= 0:
        return first, second
    sideways = Point(math.copysign(across + _SPARE, dx) / 2, 0)
    upright = Point(0, math.copysign(down + _SPARE, dy) / 2)
    push = sideways if across < down or not dy else upright
    return (
        first._replace(centre=first.centre.shifted(-push.x, -push.y)),
        second._replace(centre=second.centre.shifted(push.x, push.y)),
    )
