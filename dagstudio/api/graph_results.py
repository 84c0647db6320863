"""`analyze`: everything that the graph alone can tell, each part computed on first use."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from dagstudio.analysis import CausalAnalysis
from dagstudio.api.graph_records import (
    CovariateDoor,
    Formula,
    Hedge,
    Missingness,
    Screening,
    Selection,
    TimeSet,
    WayPastGaps,
)
from dagstudio.api.mediation import MediationSummary
from dagstudio.api.options import Choice, Names, names_in, opened, with_effect, with_roles
from dagstudio.api.results import jsonable
from dagstudio.causal import adjustment, frontdoor, sequential
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.colouring import Colouring
from dagstudio.causal.controls import Control, controls
from dagstudio.causal.implications import Implication, factorisation, factors, implications
from dagstudio.causal.instruments import Instrument, instruments
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.paths import all_paths
from dagstudio.causal.question import DirectQuestion
from dagstudio.causal.robustness import Robustness, Threat
from dagstudio.causal.strategies import Strategies, Strategy
from dagstudio.causal.verdict import as_drawn
from dagstudio.graph import Edge, Graph, NodeSet, QuestionError
from dagstudio.present import derivation
from dagstudio.present.missingness import steps_text
from dagstudio.present.notation import LATEX, PLAIN, plain_text
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from dagstudio.project import Document

Item = TypeVar("Item")


class GraphResults:
    """A key that does not apply to the model is None. `[]` means impossible, `[[]]` that nothing is needed."""

    def __init__(self, causal: CausalAnalysis, limit: int) -> None:
        if limit < 0:
            raise QuestionError("The limit cannot be negative. Use 0 for no limit.")
        self._causal = causal
        # The keys are about the total effect, but for those that say “direct”, `mediation` and the verdict.
        self._total = causal if causal.effect == "total" else replace(causal, effect="total")
        self.question = self._total.question
        self._pins = causal.pins
        self._limit = limit
        self._posed = self.question.posed
        self.truncated: list[str] = []
        """The lists, among those computed so far, that the limit cut."""

    def to_json(self, only: Iterable[str] | None = None) -> dict[str, Any]:
        keys = list(KEYS if only is None else only)
        if unknown := [key for key in keys if key not in (*KEYS, "truncated")]:
            raise QuestionError(f"There is no key “{unknown[0]}”. The keys are {', '.join(KEYS)}.")
        found = {key: jsonable(getattr(self, key)) for key in keys}
        return found | {"truncated": [key for key in keys if key in self.truncated]}

    def _capped(self, key: str, items: Iterable[Item]) -> list[Item]:
        found = list(islice(items, self._limit + 1 if self._limit else None))
        if 0 < self._limit < len(found):
            self.truncated.append(key)
            found.pop()
        return found

    def _sets(self, key: str, sets: Iterator[NodeSet], possible: bool = True) -> list[list[str]]:
        found = map(self.question.names, self._capped(key, sets) if possible else ())
        return sorted(found, key=lambda names: (len(names), names))

    def _set(self, nodes: NodeSet | None) -> list[str] | None:
        return (
            self.question.names(nodes) if nodes is not None and self.question.representative_sample else None
        )

    @property
    def _strategies(self) -> Strategies:
        return self._total.strategies

    @property
    def _colouring(self) -> Colouring | None:
        return self._total.colouring

    @cached_property
    def verdict(self) -> str | None:
        return verdict_row(self._causal, Words(), 1000).text if self._posed else None

    @cached_property
    def valid(self) -> bool | None:
        return adjustment.is_valid(self.question, self.question.adjusted) if self._posed else None

    @cached_property
    def backdoor_criterion(self) -> bool | None:
        return self._total.verdict.backdoor_criterion if self._posed and self.question.is_dag else None

    @cached_property
    def separated(self) -> bool | None:
        return self.witness is None if self._posed else None

    @cached_property
    def witness(self) -> Path | None:
        question = self.question
        path = open_path(question.structure, question.exposures, question.outcomes, question.given)
        return path and as_drawn(question, path)

    @cached_property
    def paths(self) -> list[Path] | None:
        return self._capped("paths", all_paths(self.question)) if self.question.has_paths else None

    @cached_property
    def causal_edges(self) -> list[Edge] | None:
        return sorted(self._colouring.causal) if self._colouring else None

    @cached_property
    def biasing_edges(self) -> list[Edge] | None:
        return sorted(self._colouring.biasing) if self._colouring else None

    @cached_property
    def minimal_sets(self) -> list[list[str]] | None:
        sets = adjustment.minimal_sets(self.question, self._pins)
        return self._sets("minimal_sets", sets, self.question.representative_sample) if self._posed else None

    @cached_property
    def completions(self) -> list[list[str]] | None:
        sets = adjustment.minimal_sets(
            self.question, Pins(self._pins.include | self.question.adjusted, self._pins.exclude)
        )
        return self._sets("completions", sets, self.question.representative_sample) if self._posed else None

    @cached_property
    def smallest_set(self) -> list[str] | None:
        return self._set(adjustment.smallest_set(self.question, self._pins)) if self._posed else None

    @cached_property
    def canonical_set(self) -> list[str] | None:
        return self._set(adjustment.canonical_set(self.question, self._pins)) if self._posed else None

    @cached_property
    def optimal_set(self) -> list[str] | None:
        found = self._total.recommended if self._posed else None
        return self._set(found.nodes) if found and found.optimal else None

    @cached_property
    def recommended_set(self) -> list[str] | None:
        found = self._total.recommended if self._posed else None
        return self._set(found.nodes) if found else None

    @cached_property
    def selection(self) -> Selection | None:
        if not (self._posed and self.question.selected):
            return None
        sets = self._sets("selection", adjustment.minimal_sets(self.question, self._pins))
        return Selection(
            "none" if not sets else "population" if self.question.representative_sample else "strata", sets
        )

    @cached_property
    def missingness(self) -> Missingness | None:
        found = self._causal.recovery if self._posed else None
        if found is None:
            return None
        ways = [
            WayPastGaps(
                way.method.value,
                way.population.value,
                list(way.adjusted),
                list(way.needs),
                steps_text(way, Words()),
            )
            for way in found.ways
        ]
        recovered = ways[0].population if ways else "none"
        return Missingness(recovered, found.impossible, list(found.incomplete), ways, found.blame)

    @cached_property
    def direct_sets(self) -> list[list[str]] | None:
        if not self.question.is_simple:
            return None
        direct = DirectQuestion(self.question.graph)
        return self._sets(
            "direct_sets", adjustment.minimal_sets(direct, self._pins), direct.representative_sample
        )

    @cached_property
    def direct_valid(self) -> bool | None:
        question = self.question
        return (
            adjustment.is_valid(DirectQuestion(question.graph), question.adjusted)
            if question.is_simple
            else None
        )

    @cached_property
    def mediation(self) -> MediationSummary | None:
        found = self._causal.mediation if self._posed else None
        return MediationSummary.of(found) if found else None

    @cached_property
    def sequential_sets(self) -> list[TimeSet] | None:
        if not (sequential.applies(self.question) and self._strategies.is_sequence):
            return None
        return [TimeSet(one.exposure, list(one.covariates)) for one in self._strategies.stages or ()]

    @cached_property
    def frontdoor_sets(self) -> list[list[str]] | None:
        if not frontdoor.applies(self.question):
            return None
        return self._sets("frontdoor_sets", frontdoor.minimal_sets(self.question, exclude=self._pins.exclude))

    @cached_property
    def frontdoor_with_covariates(self) -> list[CovariateDoor] | None:
        if not frontdoor.applies(self.question):
            return None
        doors = self._capped(
            "frontdoor_with_covariates", frontdoor.with_covariates(self.question, self._pins.exclude)
        )
        return [CovariateDoor(*map(self.question.names, door)) for door in doors]

    @cached_property
    def instruments(self) -> list[Instrument] | None:
        found = instruments(self.question, self._pins.exclude)
        return self._capped("instruments", found) if self.question.is_simple else None

    @cached_property
    def identifiable(self) -> bool | None:
        return self._strategies.identifiable if self._posed else None

    @cached_property
    def strategy(self) -> Strategy | None:
        return self._strategies.best if self._posed else None

    @cached_property
    def formula(self) -> Formula | None:
        expression = self._strategies.formula if self._posed else None
        if expression is None:
            if self.identifiable:
                self.truncated.append("formula")
            return None
        outer = self.question.names(self.question.ends | self._strategies.given)
        return Formula(PLAIN.expression(expression, outer), LATEX.expression(expression, outer), expression)

    @cached_property
    def formula_latex(self) -> str | None:
        return self.formula.latex if self.formula else None

    @cached_property
    def derivation(self) -> list[str] | None:
        if self.strategy in (None, "iv") or not self.question.is_dag or self.question.selected:
            return None
        rows = derivation.steps(self._strategies, Words())
        return [" — ".join(filter(None, [row.text, plain_text(row.formula), row.detail])) for row in rows]

    @cached_property
    def hedge(self) -> Hedge | None:
        problem = self._strategies.identification if self._posed else None
        found = problem and problem.hedge()
        if not found:
            return None
        measure = self._capped("hedge", self._strategies.enough_to_measure())
        return Hedge(self.question.names(found.stages[-1]), self.question.names(found.district), measure)

    @cached_property
    def undecided_edges(self) -> list[Edge] | None:
        return self.question.undecided if self._posed and not self.question.is_dag else None

    @cached_property
    def controls(self) -> list[Control] | None:
        return (
            self._capped("controls", controls(self.question))
            if self._posed and self.question.is_dag
            else None
        )

    @cached_property
    def _robustness(self) -> Robustness | None:
        return Robustness(self.question) if self.valid and self.question.is_dag else None

    @cached_property
    def threats(self) -> list[Threat] | None:
        return self._capped("threats", self._robustness.threats) if self._robustness else None

    @cached_property
    def robust_sets(self) -> list[list[str]] | None:
        if self._robustness is None:
            return None
        return [
            self.question.names(nodes)
            for nodes, _ in self._capped("robust_sets", self._robustness.survivors())
        ]

    @cached_property
    def implications(self) -> list[Implication]:
        return self._capped("implications", implications(self.question))

    @cached_property
    def markov_basis(self) -> list[Screening] | None:
        names = self.question.names
        found = (
            Screening(names(1 << f.node)[0], names(f.given), names(f.screened))
            for f in factors(self.question)
            if f.screened
        )
        return None if self.question.selected else self._capped("markov_basis", found)

    @cached_property
    def factorisation(self) -> str | None:
        if self.question.selected:
            return None
        if (joint := factorisation(self.question)) is None:
            self.truncated.append("factorisation")
            return None
        return PLAIN.expression(joint)


KEYS = tuple(
    name
    for name, member in vars(GraphResults).items()
    if isinstance(member, cached_property) and not name.startswith("_")
)


def analyze(
    model: Document | Graph,
    *,
    exposure: Names = None,
    outcome: Names = None,
    adjust: Names = None,
    limit: int = 20,
    include: Names = None,
    exclude: Names = None,
    given: Names = None,
    effect: str | None = None,
    mediator: Names = None,
    diagram: Choice = None,
    question: Choice = None,
) -> GraphResults:
    """Says what the diagram implies: open paths, adjustment sets, other strategies and testable independences.

    Args:
        model: A document from `read` or `parse`.
        exposure, outcome, adjust: A name or a list of names, in place of the question's own.
        limit: The most entries in any list, or 0 for all. `truncated` names the lists that were cut.
        include, exclude: Variables to pin into every set, or out of every strategy, besides the saved pins.
        given: Variables within whose levels the effect is wanted.
        effect, mediator: As for `estimate`. They decide `verdict` and `mediation`; the other keys keep their meaning.
        diagram, question: Which of the document's, by name or by number from 1.

    Returns:
        An object with an attribute for each key of `dagstudio analyze --json`. Each is computed on first use.

    Raises:
        DagStudioError: If a name is unknown, or the arrows form a cycle.

    Example:
        >>> model = dagstudio.parse("dag { x [exposure] y [outcome]  x <- z -> y  x -> y }")
        >>> dagstudio.analyze(model).minimal_sets
        [['z']]
        >>> dagstudio.analyze(model, adjust="z").valid
        True
    """
    if isinstance(model, Graph) and all(
        option is None for option in (exposure, outcome, adjust, effect, mediator, diagram, question)
    ):
        causal = CausalAnalysis(model)
    else:
        document = with_roles(opened(model, diagram, question), exposure, outcome, adjust)
        causal = CausalAnalysis.of(with_effect(document, effect, mediator))
    pinned_in, pinned_out, strata = (frozenset(names_in(names)) for names in (include, exclude, given))
    causal.graph.require(pinned_in | pinned_out | strata)
    causal = replace(
        causal,
        include=causal.include - pinned_out | pinned_in,
        exclude=causal.exclude - pinned_in | pinned_out,
        given=strata,
    )
    return GraphResults(causal, limit)
