"""Small random diagrams for exercises, put together from the shapes that a course teaches."""

from random import Random

from dagstudio.causal.adjustment import blocks_bias, minimal_sets
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Graph, Kind, Roles

# Each pair of letters is an arrow. X is the exposure, Y the outcome, and u is unobserved.
_SHAPES = (
    "aX aY",  # a confounder
    "aX ab bY",  # a longer back door
    "ab bX aY",
    "uX ua aY",  # a hidden cause, whose path can be closed elsewhere
    "ua aX uY",
    "uX uY",  # and one whose path cannot
    "uX uY ua",
    "aX ab cb cY",  # M-bias
    "uX ub cb cY bd",  # with a descendant of the collider
    "aX ab cb cY bX bY",  # a confounder that is a collider too
    "aX ab ub uY bX",
    "Xa Ya",  # a common effect
    "Xa Ya ab",
    "Xa ua uY",
    "Xa aY",  # a mediator
    "Xa aY ab",
    "Xa aY ba bY",
    "aX",  # an instrument
)
_SIZES = range(5, 10)
_LETTERS = "ABCDFGHK"  # E, O and S would be taken for the roles' badges.


def practice_graph(rng: Random) -> Graph:
    """The kind of answer is drawn first: mostly a set, and now and then the empty set or none."""
    wanted = rng.choices(["some", "empty", "none"], [74, 12, 14])[0]
    needs_trap = wanted != "none" and rng.random() < 0.85
    while True:
        graph = _assembled(rng)
        if graph is None or graph.structure.cycle:
            continue
        question = Question(graph)
        minimal = next(minimal_sets(question), None)
        answer = "none" if minimal is None else "some" if minimal else "empty"
        everything_works = blocks_bias(question, question.observed & ~question.ends)
        if answer == wanted and not (needs_trap and everything_works):
            return graph


def _assembled(rng: Random) -> Graph | None:
    """None if it came out too small or too large."""
    shapes = rng.sample(_SHAPES, rng.randint(2, 3))
    parts = [
        (place, letter) for place, shape in enumerate(shapes) for letter in sorted(set(shape) - set("XY "))
    ]
    if len(parts) + 2 not in _SIZES:
        return None
    letters = rng.sample(_LETTERS[: len(parts)], len(parts))  # so that a name hints at nothing
    names = dict(zip(parts, letters, strict=True))
    arrows = {
        (names.get((place, tail), tail), names.get((place, head), head))
        for place, shape in enumerate(shapes)
        for tail, head in map(tuple, shape.split())
    }
    if rng.random() < 0.5:  # An arrow between the shapes makes paths that neither has alone.
        tail, head = rng.sample(letters, 2)
        arrows.add((tail, head))
    if not any(shape.startswith("Xa aY") for shape in shapes) or rng.random() < 0.5:
        arrows.add(("X", "Y"))
    hidden = frozenset(name for (_, letter), name in names.items() if letter == "u")
    roles = Roles(exposures=frozenset("X"), outcomes=frozenset("Y"), latent=hidden)
    return Graph.of((), (Edge(tail, Kind.DIRECTED, head) for tail, head in arrows), roles)
