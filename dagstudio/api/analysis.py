"""`analyze`: everything that the graph alone can tell, each part computed on first use."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from dagstudio.api.results import jsonable
from dagstudio.causal import adjustment, frontdoor
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.colouring import Colouring, colour
from dagstudio.causal.controls import Control, controls
from dagstudio.causal.expression import Expression
from dagstudio.causal.implications import Implication, factorisation, factors, implications
from dagstudio.causal.instruments import Instrument, instruments
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.paths import all_paths
from dagstudio.causal.question import DirectQuestion, Question
from dagstudio.causal.robustness import Robustness, Threat
from dagstudio.causal.strategies import Strategies, Strategy
from dagstudio.causal.verdict import Verdict, as_drawn, judge
from dagstudio.graph import Edge, Graph, NodeSet, QuestionError, Role
from dagstudio.present.notation import LATEX, PLAIN, plain_text
from dagstudio.present.panels import derivation
from dagstudio.present.verdict import headline
from dagstudio.present.words import Words
from dagstudio.project import Document

Item = TypeVar("Item")
Names = str | Iterable[str] | None


def names_in(value: Names) -> list[str]:
    return [value] if isinstance(value, str) else list(value or ())


def with_roles(
    model: Document | Graph, exposure: Names = None, outcome: Names = None, adjust: Names = None
) -> Graph:
    """Each role that is given replaces the model's."""
    graph = model.graph if isinstance(model, Document) else model
    roles = graph.roles
    ends = {*names_in(exposure), *names_in(outcome)}
    roles = roles.assign(Role.ADJUSTED, roles.adjusted - ends)
    for role, value in ((Role.EXPOSURE, exposure), (Role.OUTCOME, outcome), (Role.ADJUSTED, adjust)):
        if value is not None:
            roles = roles.assign(role, names_in(value))
    return graph.with_roles(roles)


@dataclass(frozen=True)
class Formula:
    text: str
    latex: str
    expression: Expression

    def __str__(self) -> str:
        return self.text

    def to_json(self) -> str:
        return self.text


@dataclass(frozen=True)
class Selection:
    recovered: str  # "population", "strata" or "none"
    sets: list[list[str]]  # minimal for the effect among the selected


@dataclass(frozen=True)
class CovariateDoor:
    mediators: list[str]
    given: list[str]


@dataclass(frozen=True)
class Hedge:
    nodes: list[str]
    root: list[str]
    measure: list[list[str | Edge]]


@dataclass(frozen=True)
class Screening:
    variable: str
    given: list[str]
    independent_of: list[str]


class Analysis:
    """A key that does not apply to the model is None. `[]` means impossible, `[[]]` that nothing is needed."""

    def __init__(
        self, graph: Graph, limit: int, include: list[str], exclude: list[str], given: list[str]
    ) -> None:
        if limit < 0:
            raise QuestionError("The limit cannot be negative. Use 0 for no limit.")
        graph.require([*include, *exclude, *given])
        self.question = Question(graph)
        encode = self.question.structure.encode
        self._pins = Pins(encode(include), encode(exclude))
        self._strategies = Strategies(self.question, self._pins, encode(given))
        self._limit, self._posed = limit, self.question.posed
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

    @cached_property
    def _verdict(self) -> Verdict:
        return judge(self.question, self._pins)

    @cached_property
    def _colouring(self) -> Colouring | None:
        return colour(self.question) if self.question.has_paths else None

    @cached_property
    def verdict(self) -> str | None:
        return headline(self.question, self._verdict, Words(), 1000).text if self._posed else None

    @cached_property
    def valid(self) -> bool | None:
        return adjustment.is_valid(self.question, self.question.adjusted) if self._posed else None

    @cached_property
    def backdoor_criterion(self) -> bool | None:
        return self._verdict.backdoor_criterion if self._posed and self.question.is_dag else None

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
        found = adjustment.efficient_set(self.question, self._pins) if self._posed else None
        return self._set(found.nodes) if found and found.optimal else None

    @cached_property
    def recommended_set(self) -> list[str] | None:
        found = adjustment.efficient_set(self.question, self._pins) if self._posed else None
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
    for name, member in vars(Analysis).items()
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
) -> Analysis:
    """`include` and `exclude` pin variables in or out of the sets; `given` asks for a conditional effect."""
    graph = with_roles(model, exposure, outcome, adjust)
    wanted = {"in": names_in(include), "out": names_in(exclude)}
    if isinstance(model, Document):  # A pin that is given overrules the saved one of the same variable.
        overruled = {*wanted["in"], *wanted["out"]}
        for side, names in wanted.items():
            names += [name for name in model.pinned(side) if name not in overruled]
    return Analysis(graph, limit, wanted["in"], wanted["out"], names_in(given))
