"""The valid sets as a grid of variables against sets, with the reason for each variable."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.listing import ListedSet, path_only_closed_by
from dagstudio.causal.path import Path
from dagstudio.graph import Edge, Kind
from dagstudio.present.actions import Edit
from dagstudio.present.cells import Column
from dagstudio.present.identification import set_notes
from dagstudio.present.rows import Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words

NEEDED, SPARE = "●", "○"
_IN_GRID = 6  # sets
_FIRST_PAGE = 40  # variables


def _kind(listed: ListedSet) -> str:
    if listed.recommended:
        return "Recommended"
    if listed.minimal:
        return "Smallest" if listed.smallest else "Minimal"
    return "Canonical"


class SetGrid:
    """For a question that some set answers. Set 1 is the recommended one."""

    def __init__(self, causal: CausalAnalysis, words: Words) -> None:
        self._causal = causal
        self._question = causal.question
        self._words = words
        self._later = causal.sets()
        self._sets = list(islice(self._later, _IN_GRID))
        self._recommended = self._sets[0].names
        self._needed = {name for name in self._recommended if self._witness(self._sets[0], name)}

    def _witness(self, listed: ListedSet, name: str) -> Path | None:
        return path_only_closed_by(self._question, listed.names, name) if name in listed.names else None

    def _is_in_use(self, listed: ListedSet) -> bool:
        return self._causal.graph.roles.adjusted == set(listed.names)

    def answer(self, recommendation: Row) -> Row:
        needed, spare = len(self._needed), len(self._recommended) - len(self._needed)
        sentences = [recommendation.detail]
        if spare and not needed and not self._causal.include:
            sentences.append(f"None is needed against bias: what is marked {SPARE} only adds precision.")
        elif spare:
            sentences.append(f"It has {needed} needed ({NEEDED}) and {spare} optional ({SPARE}).")
        if self._recommended:
            sentences.append("Select a variable to see why.")
        else:
            sentences.append("No biasing path needs closing.")
        if self._is_in_use(self._sets[0]):
            return replace(recommendation, detail=" ".join(filter(None, sentences)), answer=True)
        if self._causal.verdict.valid:
            sentences.append("Your current set is valid too.")
        elif self._causal.verdict.fix is not None:
            sentences.append("The current set is biased.")
        apply = Edit.adjusting(self._recommended, "Use this set")
        return replace(
            recommendation, detail=" ".join(filter(None, sentences)), actions=(apply,), answer=True
        )

    def sections(self) -> Iterator[Section]:
        uses = Counter(name for listed in self._sets for name in listed.names)
        # The canonical set can hold most of the diagram, so what only it holds waits for “Show more”.
        leading = {
            name for listed in self._sets if listed.recommended or listed.minimal for name in listed.names
        }
        names = sorted(
            uses,
            key=lambda name: (
                name not in self._needed,
                name not in self._recommended,
                name not in leading,
                self._words.label(name).casefold(),
            ),
        )
        if names:
            marks = (
                Column(f"Set {number}" if len(self._sets) < 5 else str(number), "mark", stressed=number == 1)
                for number in range(1, len(self._sets) + 1)
            )
            yield Section(
                "Variables",
                lambda: map(self._variable_line, names),
                size=min(max(len(leading), 8), _FIRST_PAGE),
                count=len(names),
                columns=(Column("Variable"), *marks),
            )
        yield Section(
            "Adjustment sets",
            lambda: (self._set_line(*numbered) for numbered in enumerate(chain(self._sets, self._later), 1)),
            size=_IN_GRID,
            counted_to=40,
            columns=(Column("Set"), Column("Variables", "number")),
        )

    def _variable_line(self, name: str) -> Row:
        witnesses = [self._witness(listed, name) for listed in self._sets]
        holders = [place for place, listed in enumerate(self._sets) if name in listed.names]
        marks = [""] * len(self._sets)
        for place in holders:
            marks[place] = NEEDED if witnesses[place] else SPARE
        cells = (self._words.name(name), *marks)
        place = holders[0]
        if path := witnesses[place]:
            detail = f"Nothing else in set {place + 1} closes {self._words.path(path)}."
            return Row(
                "", detail, spotlight=Spotlight.on(path.nodes, path.edges, [name], Tone.BAD), cells=cells
            )
        if name in self._causal.include:
            why = "It is there because you pinned it in."
        elif place == 0:
            why = "It helps to predict the outcome, which makes the estimate more precise."
        else:
            why = "It is there as a cause of the exposure or the outcome."
        detail = f"Set {place + 1} would be valid without it. {why}"
        return Row("", detail, spotlight=self._way_to_an_end(name), cells=cells)

    def _way_to_an_end(self, name: str) -> Spotlight:
        question = self._question
        graph, node = question.backdoor_graph, question.structure.encode([name])
        way = graph.directed_path(node, question.outcomes) or graph.directed_path(node, question.exposures)
        names = [graph.names[step] for step in way or ()]
        arrows = {Edge(tail, Kind.DIRECTED, head) for tail, head in pairwise(names)}
        return Spotlight.on(names, arrows.intersection(question.graph.edges), [name])

    def _set_line(self, number: int, listed: ListedSet) -> Row:
        question, in_use = self._question, self._is_in_use(listed)
        title = f"Set {number}: {_kind(listed).lower()}" + (", in use" if in_use else "")
        return Row(
            self._words.set(listed.names) or "Nothing: the empty set",
            ". ".join(set_notes(listed, question.representative_sample)) + ".",
            Tone.GOOD if in_use else Tone.PLAIN,
            Spotlight.on(question.names(question.ends), ringed=listed.names),
            () if in_use else (Edit.adjusting(listed.names),),
            cells=(title, str(len(listed.names))),
        )
