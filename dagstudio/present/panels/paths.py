"""The Paths panel: the paths from exposure to outcome, and a d-separation query."""

from collections.abc import Collection, Iterator
from itertools import chain, islice

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import paths
from dagstudio.causal.queries import separation_witness
from dagstudio.graph import Graph, QuestionError
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import path_row
from dagstudio.present.words import Words

_OPEN_PATHS_SKIPPED = 2000


def path_sections(causal: CausalAnalysis, words: Words) -> Parts:
    question = causal.posed()
    if not question.has_paths:
        raise QuestionError(
            f"In a {causal.graph.type.upper()}, whether a path is causal or open can depend on the undecided edges, "
            "so paths are not listed. Adjustment sets and separation still apply."
        )
    direct = causal.effect == "direct"

    def biasing() -> Iterator[Row]:
        indirect = (path for path in paths.causal_paths(question) if len(path.edges) > 1) if direct else ()
        return (path_row(path, words, Tone.BAD) for path in chain(indirect, paths.biasing_paths(question)))

    def open_causal() -> Iterator[Row]:
        found = paths.causal_paths(question)
        wanted = (path for path in islice(found, 1) if len(path.edges) == 1) if direct else found
        return (path_row(path, words, Tone.GOOD) for path in wanted)

    def closed() -> Iterator[Row]:
        skipped = 0
        for path in paths.paths_by_length(question):
            skipped += path.open
            if not path.open:
                yield path_row(
                    path, words, Tone.WARNING if path.kind == "causal" and not direct else Tone.MUTED
                )
            elif skipped > _OPEN_PATHS_SKIPPED:
                yield Row(
                    f"The search stopped after {_OPEN_PATHS_SKIPPED:,} open paths. Longer ones may be closed.",
                    tone=Tone.MUTED,
                )
                return

    yield Section("Open biasing paths", biasing, size=8)
    yield Section("The direct path" if direct else "Open causal paths", open_causal, size=5)
    yield Section("Closed paths", closed, size=8)


def separation_rows(
    graph: Graph, words: Words, first: Collection[str], second: Collection[str], given: Collection[str]
) -> Parts:
    if not (first and second):
        yield Row("Choose two sets of variables, and perhaps a third to condition on.")
        return
    path = separation_witness(graph, first, second, given)
    known = graph.roles.selected.union(given).difference(first, second)
    condition = f" given {words.names(known)}" if known else ""
    note = " Selected variables count as conditioned on." if graph.roles.selected else ""
    if path is None:
        yield Row(
            f"Separated: {words.independence(first, second, known)}",
            f"Every path between them is closed{condition}, so they are independent.{note}",
            Tone.GOOD,
            Spotlight.on([*first, *second], ringed=known),
        )
    else:
        yield Row(
            f"Not separated{condition}",
            f"This path is open.{note}",
            Tone.BAD,
            Spotlight.on_path(path, Tone.BAD),
        )
        yield path_row(path, words, Tone.PLAIN)
