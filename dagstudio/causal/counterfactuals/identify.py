"""ID* and IDC*: a formula for a counterfactual probability from the observed distribution, or the reason for none.

The question is first written as a sum of products of factors (see `network`). What the conditions' own probability
shares with it cancels. Each factor that is left is an interventional probability if it has every variable at one
value, and then goes to the ID algorithm. If either step fails, no formula holds in every model with this diagram
(Correa, Lee and Bareinboim 2021). Nothing is assumed of how many levels a variable has.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple, TypeAlias

from dagstudio.causal.asking.query import Query
from dagstudio.causal.counterfactuals.formulas import ValueSimplifier, substituted, with_fewest_primes
from dagstudio.causal.counterfactuals.network import Claim, Factor, Network, Networks, Value, claims_of
from dagstudio.causal.expression import Expression, product
from dagstudio.causal.halving import needed
from dagstudio.causal.identify import FORMULA_TOO_LONG, MAX_FORMULA_VARIABLES, Identification
from dagstudio.causal.question import Question
from dagstudio.causal.views import project
from dagstudio.graph import Graph, NodeSet, QuestionError, Roles, Structure


class Clash(NamedTuple):
    """A factor that needs one variable at two values, which no experiment can arrange."""

    factor: Factor
    values: tuple[Value, Value]


class Hedge(NamedTuple):
    """A factor that an experiment would give, but that hidden causes among `variables` keep from observation."""

    factor: Factor
    variables: list[str]


class Underived(NamedTuple):
    """A factor that the rules of do-calculus do not give from the distributions at hand."""

    factor: Factor
    stopped: bool  # The search reached its limit.


Obstacle: TypeAlias = Clash | Hedge | Underived


@dataclass(frozen=True)
class Counterfactual:
    """The probability is that of `above` divided by that of `below`."""

    query: Query
    asked: list[Claim]
    given: list[Claim]
    graph: Structure  # projected onto `nodes`
    nodes: NodeSet
    above: Network
    below: Network
    cancelled: tuple[Factor, ...]  # They stood on both sides of the line.

    @staticmethod
    def of(query: Query, graph: Structure, nodes: NodeSet) -> "Counterfactual":
        graph = project(graph, nodes)
        asked, given = claims_of(query)
        networks = Networks(graph, [*given, *asked])
        above, below = networks.of([*given, *asked]), networks.of(given)
        shared = frozenset[Factor]().union(*set(above.parts()).intersection(below.parts()))
        cancelled = tuple(factor for factor in below.factors if factor in shared)
        return Counterfactual(
            query, asked, given, graph, nodes, above.without(shared), below.without(shared), cancelled
        )

    @property
    def factors(self) -> list[Factor]:
        return list(dict.fromkeys([*self.above.factors, *self.below.factors]))

    @property
    def is_zero(self) -> bool:
        """It gives one thing two different values."""
        return self.above.contradiction is not None

    @property
    def only_where(self) -> list[tuple[Value, Value]]:
        """The formula holds where these are equal, and elsewhere the probability is 0."""
        return [pair for pair in self.above.equal if pair not in self.below.equal]

    def _identification(self, factor: Factor) -> Identification:
        held, own = (
            self.graph.encode(one.variable for one in values) for values in (factor.held, factor.own)
        )
        return Identification.of(self.graph, self.nodes, held, own)

    @cached_property
    def obstacle(self) -> Obstacle | None:
        if self.is_zero:
            return None
        for factor in self.factors:
            if clash := factor.clash:
                return Clash(factor, clash)
        return self._unidentified()

    def _formula_of(self, factor: Factor) -> Expression:
        return self._identification(factor).formula()

    @property
    def marks(self) -> frozenset[str]:
        """The selected variables that stand in the formula for a sample or a population."""
        return frozenset()

    def _unidentified(self) -> Hedge | Underived | None:
        for factor in self.factors:
            if hedge := self._identification(factor).hedge():
                return Hedge(factor, self.graph.decode(hedge.stages[-1]))
        return None

    @property
    def identifiable(self) -> bool:
        return self.obstacle is None

    @property
    def would_do_if_binary(self) -> bool:
        """It is the effect on the treated, which follows from an identified effect on everyone if there are two levels."""
        if len(self.asked) != 1 or len(self.given) != 1 or len(self.asked[0].world) != 1:
            return False
        (outcome, (setting,)), (had, world) = self.asked[0], self.given[0]
        if world or setting.variable != had.variable or None in (setting.value, had.level):
            return False
        return self._has_effect_and_joint(had.variable, outcome.variable)

    def _has_effect_and_joint(self, exposure: str, outcome: str) -> bool:
        ends = (self.graph.encode([name]) for name in (exposure, outcome))
        return Identification.of(self.graph, self.nodes, *ends).hedge() is None

    @cached_property
    def values(self) -> list[Value]:
        """Those that the question itself names."""
        claims = [*self.asked, *self.given]
        settings = (one for claim in claims for outer in claim.world for one in outer.walk() if not one.world)
        return list(
            dict.fromkeys(
                [*(one.value for one in claims), *(Value(one.variable, one.value) for one in settings)]
            )
        )

    @cached_property
    def kernels(self) -> Mapping[Factor, Expression]:
        """Each factor in terms of the observed distribution. Only if there is no obstacle."""
        fresh: Iterator[int] = count(
            max((one.primes for each in self.factors for one in each.values), default=0) + 1000
        )

        def letter(variable: str, *_: object) -> str:
            return Value(variable, None, next(fresh)).symbol

        found = {}
        for factor in self.factors:
            formula = self._formula_of(factor)
            symbols = {value.variable: value.symbol for value in (*map(Value, self.marks), *factor.values)}
            symbols |= {name: letter(name) for name in sorted(formula.free - symbols.keys())}
            found[factor] = substituted(formula, symbols, letter)
        return found

    @cached_property
    def formula(self) -> Expression:
        """Only if it is identifiable and not zero. Its names are symbols of values.

        A free letter that is not among `values` may take any value.
        """
        simplifier = ValueSimplifier(self.graph, self.kernels.values())
        above, below = (
            simplifier.gathered(
                simplifier.total(
                    (value.symbol for value in side.summed),
                    product(map(self.kernels.__getitem__, side.factors)),
                )
            )
            for side in (self.above, self.below)
        )
        return with_fewest_primes(
            simplifier.conditioned(above, below) if self.below.factors else above, self.values
        )

    def at_its_twins(self) -> "Counterfactual":
        """Where one variable is needed in two worlds, the others only lengthen the reason."""
        if not (isinstance(self.obstacle, Clash) and (twins := self.obstacle.factor.twins)):
            return self
        twin = twins[0].value.variable
        brief = Counterfactual.of(self.query, self.graph, self.graph.encode({twin, *self.query.variables}))
        pair = brief.obstacle.factor.twins if isinstance(brief.obstacle, Clash) else None
        return brief if pair and pair[0].value.variable == twin else self

    def pruned(self) -> "Counterfactual":
        """The same question with every variable ignored that the answer can do without."""
        named = self.graph.encode(self.query.variables)
        spare = [node for node in reversed(self.graph.order) if (self.nodes & ~named) >> node & 1]
        best = self

        def works(kept: NodeSet) -> bool:
            nonlocal best
            trial = Counterfactual.of(self.query, best.graph, kept | named)
            if trial.identifiable:
                best = trial
            return trial.identifiable

        if len(list(islice(needed(spare, works), MAX_FORMULA_VARIABLES + 1))) > MAX_FORMULA_VARIABLES:
            raise QuestionError(FORMULA_TOO_LONG)
        return best


def identify_counterfactual(graph: Graph, query: Query, prune: bool = True) -> Counterfactual:
    """From the joint distribution of the observed variables, in the whole population."""
    graph.require(sorted(query.variables))
    question = Question(graph.with_roles(Roles(latent=graph.roles.latent, selected=graph.roles.selected)))
    if not question.is_dag:
        raise QuestionError(f"Counterfactuals need a DAG, and this graph is a {graph.type.upper()}.")
    if hidden := sorted(query.variables & graph.roles.latent):
        raise QuestionError(f"“{hidden[0]}” is unobserved, so the data cannot answer a question about it.")
    named = question.structure.encode(query.variables)
    measured = question.observed & ~question.selected | named
    found = Counterfactual.of(query, question.structure, measured & question.structure.ancestors(named))
    if found.below.contradiction:
        raise QuestionError(
            f"The conditions give “{found.below.contradiction[0].variable}” two values in the same world, "
            "so nobody meets them."
        )
    if not prune:
        return found
    return found.pruned() if found.identifiable else found.at_its_twins()
