"""Other graphs that follow from the diagram, each ready to be put on the canvas."""

from collections.abc import Callable, Iterator
from functools import partial

from dagstudio.causal import views, worlds
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Graph, GraphType, Kind
from dagstudio.graph.errors import joined
from dagstudio.present.actions import (
    Show,
)
from dagstudio.present.cells import Column
from dagstudio.present.rows import Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words
from dagstudio.present.worlds import single_world_document, twin_document


def _pattern(question: Question) -> Graph:
    return views.with_edges(
        question.graph, edges_of(views.equivalence_class(question).structure), GraphType.PDAG
    )


VIEWS: dict[str, tuple[str, str, Callable[[Question], Graph]]] = {
    "relevant": (
        "What bears on the question",
        "Variables that cause neither the exposure, the outcome nor anything conditioned on are left out.",
        views.relevant_part,
    ),
    "do": (
        "After do(exposure)",
        "An intervention removes every edge into the exposure.",
        views.after_intervention,
    ),
    "swig": (
        "Single-world intervention graph",
        "The exposure is split into the value it would take and the value it is set to. Its effects are potential outcomes.",
        lambda question: worlds.single_world(question).graph,
    ),
    "twin": (
        "Twin network",
        "The actual world and one in which the exposure is set. They share their noise, U, and all that it does not affect.",
        lambda question: worlds.twin_network(question).graph,
    ),
    "moral": (
        "Moral graph",
        "Parents with a common child are joined, and directions dropped.",
        views.moral_graph,
    ),
    "class": (
        "Equivalence class",
        "Edges without a head are reversible: no independence tells their direction.",
        _pattern,
    ),
    "observed": (
        "Observed variables only",
        "Unobserved variables are replaced by the edges that they imply.",
        views.observed_projection,
    ),
}
_DRAWN_ANEW = {"swig": single_world_document, "twin": twin_document}


def view(graph: Graph, key: str) -> Show:
    title, meaning, build = VIEWS[key]
    draw = _DRAWN_ANEW.get(key)
    return Show("Show", build(Question(graph)), f"{title}. {meaning}", adoptable=draw is None, draw=draw)


def equivalence_sections(question: Question, words: Words) -> Iterator[Section]:
    """What no independence can tell."""
    yield Section(
        "Arrows that could be reversed",
        partial(_reversible_edges, question, words),
        Row("None. No other DAG implies the same independences.", tone=Tone.MUTED),
        size=0,
        columns=(Column("Arrow"),),
    )
    yield Section(
        "Equivalent diagrams",
        partial(_members, question, words),
        size=0,
        columns=(Column("Diagram"), Column("Edges changed", "number")),
    )


def _reversible_edges(question: Question, words: Words) -> Iterator[Row]:
    pattern = set(edges_of(views.equivalence_class(question).structure))
    for edge in question.graph.edges:
        if Edge.of(edge.tail, Kind.UNDIRECTED, edge.head) in pattern:
            detail = "No independence tells its direction."
            yield Row("", detail, spotlight=Spotlight.on(edges=[edge]), cells=(words.edge(edge),))


def _members(question: Question, words: Words) -> Iterator[Row]:
    graph, pattern = question.graph, views.equivalence_class(question)
    for number, member in enumerate(pattern.members(), 1):
        edges = edges_of(member)
        changed = sorted(set(edges).difference(graph.edges))
        difference = f"With {joined(map(words.edge, changed), 8)}." if changed else "As drawn."
        show = Show(
            "Show",
            views.with_edges(graph, edges, GraphType.DAG),
            f"Member {number} of the equivalence class. {difference}",
            adoptable=True,
        )
        yield Row("", difference, actions=(show,), cells=(f"Member {number}", f"{len(changed)}"))
