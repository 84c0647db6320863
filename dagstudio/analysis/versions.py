"""What accepting a difference from another version would do to each of a document's questions."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from dagstudio.analysis.causal import CausalAnalysis
from dagstudio.causal import adjustment
from dagstudio.causal.verdict import Reason
from dagstudio.causal.versions import Difference, after
from dagstudio.graph import CycleError, Graph, GraphError
from dagstudio.project import Document, questions
from dagstudio.project.indicators import DataGaps

_SETS_COMPARED = 30


class Impact(IntEnum):
    """The gravest first."""

    VERDICT = 0
    SETS = 1
    NOT_ALONE = 2  # On its own it leaves no valid graph, as when it closes a cycle.
    NONE = 3


class Consequence(NamedTuple):
    impact: Impact
    question: int  # its place in the document
    then: CausalAnalysis  # once the difference is accepted
    obstacle: GraphError | None = None  # why it cannot be accepted alone


class _Answers(NamedTuple):
    verdict: object
    sets: object


def _answers(causal: CausalAnalysis) -> _Answers:
    question, verdict, recovery = causal.posed(), causal.verdict, causal.recovery
    minimal = islice(adjustment.minimal_sets(question, causal.pins), _SETS_COMPARED)
    recommended = causal.recommended and question.names(causal.recommended.nodes)
    way = recovery.best if recovery else None
    return _Answers(
        verdict=(
            verdict.valid,
            verdict.reason is Reason.SELECTION,
            verdict.no_effect,
            recommended is None,
            recovery is None or recovery.serves_everyone,
            recovery is None or way is not None,
        ),
        sets=({tuple(question.names(nodes)) for nodes in minimal}, recommended, way.needs if way else ()),
    )


class Impacts:
    """Of accepting one difference at a time from `source`. Questions that cannot be asked now are passed over."""

    def __init__(self, document: Document, source: Graph, gaps: DataGaps | None = None) -> None:
        self._source = source
        self.asked: dict[int, tuple[CausalAnalysis, _Answers]] = {}
        self._indicators = {*document.graph.indicators, *source.indicators}
        for place in range(len(document.questions)):
            causal = CausalAnalysis.of(questions.switch(document, place), gaps)
            try:
                self.asked[place] = causal, _answers(causal)
            except GraphError:
                continue

    def _accepting(self, causal: CausalAnalysis, difference: Difference) -> CausalAnalysis:
        graph = after(causal.graph, [difference], self._source)
        nodes = set(graph.nodes)
        indicators = sorted(one for one in self._indicators if {one.name, one.variable} <= nodes)
        gaps = causal.gaps and DataGaps(causal.gaps.incomplete & nodes, causal.gaps.absent & nodes)
        return replace(
            causal,
            graph=graph.with_indicators(tuple(indicators)),
            include=causal.include & nodes,
            exclude=causal.exclude & nodes,
            subgroups=causal.subgroups & nodes,
            gaps=gaps,
        )

    def _consequences(self, difference: Difference) -> Iterator[Consequence]:
        for place, (causal, now) in self.asked.items():
            try:
                then = self._accepting(causal, difference)
                if cycle := then.graph.structure.cycle:
                    raise CycleError(cycle)
            except GraphError as obstacle:
                yield Consequence(Impact.NOT_ALONE, place, causal, obstacle)
                continue
            try:
                answers = _answers(then)
            except GraphError:  # as when it takes the exposure or a chosen mediator away
                answers = _Answers(None, None)
            if answers.verdict != now.verdict:
                yield Consequence(Impact.VERDICT, place, then)
            elif answers.sets != now.sets:
                yield Consequence(Impact.SETS, place, then)

    def of(self, difference: Difference) -> tuple[Impact, list[Consequence]]:
        """Its gravest impact, and the questions on which it has that."""
        found = list(self._consequences(difference))
        gravest = min((one.impact for one in found), default=Impact.NONE)
        return gravest, [one for one in found if one.impact is gravest]
