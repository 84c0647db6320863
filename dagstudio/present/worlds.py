"""The single-world intervention graph and the twin network, labelled and placed."""

from collections.abc import Mapping
from dataclasses import replace

from dagstudio.causal.question import Question
from dagstudio.causal.worlds import Worlds, single_world, twin_network
from dagstudio.drawing.marks import Bounds
from dagstudio.drawing.maths import plain_text
from dagstudio.drawing.placement import placed, uncrowded
from dagstudio.drawing.shapes import node_shape
from dagstudio.drawing.spacing import free_spot
from dagstudio.project import Document, Point, Variable, arrange, edits
from dagstudio.project.settings import revised

_SHORT = 3  # characters; such a name, as A1, is kept whole in its value
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SQUEEZE = 0.55  # of heights in a twin network, which has three bands
_BETWEEN_WORLDS = 120.0  # pixels
_NOISE_AHEAD = 70.0  # pixels to the right of its variable, where few other arrows run


def _letters(document: Document, exposures: Mapping[str, str]) -> dict[str, str]:
    """For the value that each is set to: a1 for A1, and x for a long name."""
    taken, letters = set(map(document.caption, document.nodes)), {}
    for number, name in enumerate(exposures, 1):
        caption = plain_text(document.caption(name))
        is_symbol = len(caption) <= _SHORT and caption[:1].isalpha() and not caption[1:].isalpha()
        letter = (
            caption.lower() if is_symbol else f"x{number}".translate(_LOWERED) if len(exposures) > 1 else "x"
        )
        while letter in taken:
            letter += "′"
        taken.add(letter)
        letters[name] = letter
    return letters


def _labelled(document: Document, worlds: Worlds, letters: Mapping[str, str]) -> Document:
    drawn = edits.with_graph(document, worlds.graph)
    variables = dict(drawn.variables)
    for node, exposures in worlds.potential.items():
        name = worlds.copies.get(node, node)
        label = f"{document.caption(name)}({', '.join(letters[one] for one in exposures)})"
        own = document.variables[name]
        # No column holds a potential outcome.
        variables[node] = revised(
            own, label=label, columns=(), indicates=own.indicates if node == name else ""
        )
    return replace(drawn, variables=variables)


def single_world_document(document: Document) -> Document:
    document = placed(edits.update_diagram(document, collapsed=frozenset()))
    worlds = single_world(Question(document.graph))
    letters = _letters(document, worlds.fixed)
    split = _labelled(document, worlds, letters)
    for name, half in worlds.fixed.items():
        own = document.variables[name]
        split = edits.update_variables(
            split, [half], label=letters[name], columns=(), tier=own.tier, group=own.group
        )
        split = edits.update_variables(split, [name], shape="")
        split = arrange.place(
            split, {half: document.position(name), name: document.position(name).shifted(-20, 0)}
        )
    owners = {half: name for name, half in worlds.fixed.items()}
    edges = {
        edge: document.edges[edge._replace(tail=owners.get(edge.tail, edge.tail))] for edge in split.edges
    }
    return uncrowded(edits.update_diagram(split, edges=edges))


def _mirrored(document: Document, worlds: Worlds) -> dict[str, Point]:
    """The actual world above, its mirror image below, and what they share between them."""
    positions = {name: document.position(name) for name in document.nodes}
    actual = set(worlds.copies.values())
    own, shared = (
        Bounds.around(positions[name] for name in names) for names in (actual, positions.keys() - actual)
    )
    placed_anew = {name: Point(x, (y - shared.centre.y) * _SQUEEZE) for name, (x, y) in positions.items()}
    edge = shared.height * _SQUEEZE / 2 + _BETWEEN_WORLDS
    for copy, name in worlds.copies.items():
        x, y = positions[name].x, edge + (own.bottom - positions[name].y) * _SQUEEZE
        placed_anew |= {name: Point(x, -y), copy: Point(x, y)}
    return placed_anew


def twin_document(document: Document) -> Document:
    document = placed(edits.update_diagram(document, collapsed=frozenset()))
    worlds = twin_network(Question(document.graph))
    letters = _letters(document, worlds.fixed)
    both = _labelled(document, worlds, letters)
    settings = {name: f"{document.caption(name)} = {letter}" for name, letter in letters.items()}
    variables = {
        **both.variables,
        **{copy: Variable(label=settings[name], columns=()) for name, copy in worlds.fixed.items()},
    }
    groups = dict.fromkeys(worlds.copies.values(), "Actual world") | dict.fromkeys(
        worlds.copies, "Imagined world"
    )
    variables = {name: revised(one, group=groups.get(name, ""), tier=None) for name, one in variables.items()}
    for number, node in enumerate(
        sorted(worlds.noise, key=lambda node: arrange.centre(document, worlds.noise[node])), 1
    ):
        variables[node] = Variable(label=f"$U_{{{number}}}$", columns=())
    edges = {edge: replace(info, bend=()) for edge, info in both.edges.items()}
    both = edits.update_diagram(replace(both, variables=variables), annotations=(), edges=edges)
    both = arrange.place(both, _mirrored(document, worlds))
    shapes = [node_shape(both, name) for name in both.graph.nodes if name not in worlds.noise]
    for node, names in worlds.noise.items():
        shape = node_shape(both, node)._replace(centre=Point(arrange.centre(both, names).x + _NOISE_AHEAD, 0))
        shapes.append(shape._replace(centre=free_spot(shapes, shape)))
        both = arrange.place(both, {node: shapes[-1].centre})
    return uncrowded(both)
