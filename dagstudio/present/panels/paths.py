"""The Paths panel: the paths from exposure to outcome, and a d-separation query."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import paths
from dagstudio.causal.adjustment import Pins, minimal_sets
from dagstudio.causal.mediation import Mediation
from dagstudio.causal.path import Path
from dagstudio.causal.queries import separation_witness
from dagstudio.graph import Graph, QuestionError
from dagstudio.present.cells import Chain, Column
from dagstudio.present.missingness import brief_loss
from dagstudio.present.rows import Parts, Row, Section, count_text
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import path_line, path_row, verdict_row
from dagstudio.present.words import Words

_OPEN_PATHS_SKIPPED = 2000
_COUNTED = 200  # paths of each kind
_COUNTED_UP_TO = 100  # variables; in a larger graph, each path takes too long to find
_PAGE = 8
_COLUMNS = (Column("Path"),)


def path_sections(causal: CausalAnalysis, words: Words) -> Parts:
    question = causal.posed()
    if not question.has_paths:
        raise QuestionError(
            f"In a {causal.graph.type.upper()}, whether a path is causal or open can depend on the undecided edges, "
            "so paths are not listed. Adjustment sets and separation still apply."
        )
    direct, mediation = causal.effect == "direct", causal.mediation
    most = _COUNTED if len(causal.graph.nodes) <= _COUNTED_UP_TO else _PAGE
    recommended = causal.recommended.nodes if causal.recommended else 0
    # A variable that the set needs is a better one to mark than one that only adds precision.
    needed = next(minimal_sets(question, Pins(exclude=~recommended)), 0) if recommended else 0
    closers = [name for nodes in (needed, recommended, question.candidates) for name in question.names(nodes)]

    def biasing_paths() -> Iterator[Path]:
        if mediation:
            conditions = mediation.conditions(mediation.adjusted)
            return chain.from_iterable(paths.biasing_paths(mediation.as_question(one)) for one in conditions)
        indirect = (path for path in paths.causal_paths(question) if len(path.edges) > 1) if direct else ()
        return chain(indirect, paths.biasing_paths(question))

    later = biasing_paths()
    first = list(islice(later, most + 1))

    def biasing() -> Iterator[Row]:
        return (path_line(path, words, Tone.BAD, closers) for path in chain(first, later))

    def open_causal() -> Iterator[Row]:
        found = paths.causal_paths(question)
        wanted = (path for path in islice(found, 1) if len(path.edges) == 1) if direct else found
        return (path_line(path, words, Tone.GOOD) for path in wanted)

    def closed() -> Iterator[Row]:
        skipped = 0
        for path in paths.paths_by_length(question):
            skipped += path.open
            if not path.open:
                yield path_line(
                    path, words, Tone.WARNING if path.kind == "causal" and not direct else Tone.MUTED
                )
            elif skipped > _OPEN_PATHS_SKIPPED:
                yield Row(
                    f"The search stopped after {_OPEN_PATHS_SKIPPED:,} open paths. Longer ones may be closed.",
                    tone=Tone.MUTED,
                )
                return

    if first:
        text = (
            "1 biasing path is open"
            if len(first) == 1
            else f"{count_text(len(first), most)} biasing paths are open"
        )
        yield Row(
            text,
            "A box marks a variable that would close the path, or the collider that opens it.",
            Tone.BAD,
            answer=True,
        )
    else:
        # A set can do harm without opening a path, as by blocking a causal one.
        is_valid = causal.verdict.valid and not brief_loss(causal)
        detail = (
            "A box marks the variable that closes a path." if is_valid else verdict_row(causal, words, 5).text
        )
        yield Row("No biasing path is open", detail, Tone.GOOD if is_valid else Tone.WARNING, answer=True)
    table = partial(Section, columns=_COLUMNS, counted_to=most)
    if first:
        yield table("Open biasing paths", biasing, size=_PAGE)
    if mediation:
        yield table("Direct paths", partial(_direct_lines, mediation, words), size=5)
        yield table("Indirect paths", partial(_indirect_lines, mediation, words), size=5)
        return
    yield table("The direct path" if direct else "Open causal paths", open_causal, size=5)
    yield table("Closed paths", closed, size=_PAGE)


def _direct_lines(mediation: Mediation, words: Words) -> Iterator[Row]:
    witnesses = mediation.question.names(mediation.witnesses)
    for path in paths.causal_paths(mediation.question.adjusting(mediation.adjusted | mediation.mediators)):
        yield _marked_line(path, words, witnesses, "It avoids the mediators.")


def _indirect_lines(mediation: Mediation, words: Words) -> Iterator[Row]:
    mediators, skipped = mediation.question.names(mediation.mediators), 0
    for path in paths.causal_paths(mediation.question.adjusting(mediation.adjusted)):
        if not set(mediators).isdisjoint(path.nodes):
            yield _marked_line(path, words, mediators, "It passes through a mediator.")
        elif (skipped := skipped + 1) > _OPEN_PATHS_SKIPPED:
            yield Row(f"The search stopped after {_OPEN_PATHS_SKIPPED:,} direct paths.", tone=Tone.MUTED)
            return


def _marked_line(path: Path, words: Words, names: Collection[str], detail: str) -> Row:
    marked = [name for name in path.nodes if name in names]
    lit = Spotlight.on(path.nodes, path.edges, marked, Tone.GOOD)
    return Row(words.path(path), detail, Tone.GOOD, lit, cells=(Chain.of(path, words, marked),))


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
            "Separated",
            f"Every path between them is closed, so {words.independence(first, second, known)}.{note}",
            Tone.GOOD,
            Spotlight.on([*first, *second], ringed=known),
            answer=True,
        )
    else:
        yield Row(
            "Not separated",
            f"This path is open{condition}.{note}",
            Tone.BAD,
            Spotlight.on_path(path, Tone.BAD),
            answer=True,
        )
        yield path_row(path, words, Tone.PLAIN)
