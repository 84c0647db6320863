"""Counterfactuals from experiments, selected samples and other populations.

Each factor is an interventional probability, and so can be derived from any distributions by the rules of do-calculus.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from dagstudio.causal.asking.answer import SEARCH_LIMIT, Answer, Outcome, Problem, solve
from dagstudio.causal.asking.query import Event, Query
from dagstudio.causal.asking.steps import mentioned
from dagstudio.causal.counterfactuals.formulas import with_fewest_primes
from dagstudio.causal.counterfactuals.identify import (
    Clash,
    Counterfactual,
    Underived,
    identify_counterfactual,
)
from dagstudio.causal.counterfactuals.network import Factor, Value
from dagstudio.causal.expression import Expression, fraction, product, total
from dagstudio.graph import Graph, QuestionError, Role


@dataclass(frozen=True)
class FromSources(Counterfactual):
    diagram: Graph
    known: tuple[Query, ...]
    limit: int

    @cached_property
    def _answers(self) -> dict[Factor, Answer]:
        """As far as the first that has no formula."""
        answers = {}
        for factor in self.factors:
            for value in factor.values:
                if value.variable in self.marks and value.level != "1":
                    raise QuestionError(
                        f"“{value.variable}” is selected on, so it can be asked about only at the value 1."
                    )
            own, held = (tuple(Event(one.variable) for one in values) for values in (factor.own, factor.held))
            answers[factor] = solve(Problem.of(self.diagram, Query(own, held), self.known), self.limit)
            if not answers[factor].identifiable:
                break
        return answers

    def _unidentified(self) -> Underived | None:
        failed = ((factor, answer) for factor, answer in self._answers.items() if not answer.identifiable)
        return next((Underived(factor, answer.outcome is Outcome.STOPPED) for factor, answer in failed), None)

    def _has_effect_and_joint(self, exposure: str, outcome: str) -> bool:
        cause, effect = Event(exposure), Event(outcome)
        needed = (Query((effect,), (cause,)), Query((effect, cause)))
        return all(
            solve(Problem.of(self.diagram, one, self.known), self.limit).identifiable for one in needed
        )

    def _formula_of(self, factor: Factor) -> Expression:
        formula = self._answers[factor].formula
        assert formula is not None
        return formula

    @property
    def marks(self) -> frozenset[str]:
        return self.diagram.roles.selected

    @cached_property
    def formula(self) -> Expression:
        """Terms from different sources are left as they are."""
        above, below = (
            total(
                (value.symbol for value in side.summed), product(map(self.kernels.__getitem__, side.factors))
            )
            for side in (self.above, self.below)
        )
        return with_fewest_primes(fraction(above, below), [*self.values, *map(Value, self.marks)])


def counterfactual_from(
    graph: Graph, query: Query, known: Sequence[Query] = (), limit: int = SEARCH_LIMIT
) -> Counterfactual:
    """With nothing `known`, the observed variables are known jointly, among the selected if any are."""
    problem = Problem.of(graph, Query(()), known)
    # In the population that is asked about, a mark of another one is a constant and causes nothing.
    marks = problem.graph.decode(problem.drawn.populations)
    own_edges = (edge for edge in graph.edges if edge.tail not in marks or edge.kind != "->")
    target = Graph.of(graph.nodes, own_edges, graph.roles, graph.type).with_indicators(graph.indicators)

    def measuring(names: frozenset[str]) -> Graph:
        hidden = set(graph.nodes) - names - (query.variables - graph.roles.latent)
        return target.with_roles(graph.roles.assign(Role.LATENT, hidden))

    tables = [frozenset(problem.graph.decode(mentioned(one))) for one in problem.sources]
    for source, table in zip(problem.sources, tables, strict=True):
        if not source.done | source.given and query.variables <= table | graph.roles.latent:
            found = identify_counterfactual(measuring(table), query)
            if found.identifiable or len(tables) == 1:
                return found

    # Fewer variables give fewer and larger factors, which one source may have whole. More can resolve a clash.
    everything = frozenset[str]().union(*tables)
    attempts = []
    for names in dict.fromkeys([frozenset(), *tables, everything]):
        plain = identify_counterfactual(measuring(names), query, prune=False)
        own = {field.name: getattr(plain, field.name) for field in fields(plain)}
        attempt = FromSources(**own, diagram=graph, known=tuple(known), limit=limit)
        if attempt.identifiable:
            return attempt
        attempts.append((names == everything, attempt))
    fullest = next(attempt for is_everything, attempt in attempts if is_everything)
    stopped = (one for _, one in attempts if isinstance(one.obstacle, Underived) and one.obstacle.stopped)
    return fullest if isinstance(fullest.obstacle, Clash) else next(stopped, fullest)
