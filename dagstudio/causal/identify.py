"""The ID and IDC algorithms: a formula for any identifiable effect, and a hedge for any other.

ID is in Tian and Pearl's (2002) form. Q[S] is the distribution of S when everything else is set by
intervention. The effect is a sum over a product of such terms, one for each district among the
outcome's ancestors. Each is reached from the observed distribution by taking, in turn, the ancestors
of S and the district of S; where neither step removes a node, the nodes left are a hedge (Shpitser
and Pearl 2006), and no formula exists.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from dagstudio.causal.expression import Expression, product
from dagstudio.causal.halving import needed
from dagstudio.causal.simplify import Simplifier
from dagstudio.causal.views import blanket, project
from dagstudio.graph import NodeSet, Structure, members
from dagstudio.graph.reach import separated

MAX_FORMULA_VARIABLES = 120  # Simplifying takes cubic time, and nobody could read the result.
FORMULA_TOO_LONG = f"A formula exists, but it needs more than {MAX_FORMULA_VARIABLES} variables, which is the limit for writing one."


class Reduction(NamedTuple):
    """How Q[district] is reached: observed nodes, then districts and ancestral sets in turn."""

    district: NodeSet
    stages: list[NodeSet]

    @property
    def succeeds(self) -> bool:
        return self.stages[-1] == self.district


@dataclass(frozen=True)
class Identification:
    """Of P(outcomes | do(exposures), given)."""

    graph: Structure  # projected onto `nodes`
    nodes: NodeSet
    exposures: NodeSet
    outcomes: NodeSet
    given: NodeSet  # the conditions that rule 2 could not turn into interventions

    @staticmethod
    def of(
        graph: Structure, observed: NodeSet, exposures: NodeSet, outcomes: NodeSet, given: NodeSet = 0
    ) -> "Identification":
        for node in members(given):  # IDC; the order does not matter (Shpitser and Pearl 2006b, lemma 1)
            cut = graph.without_incoming(exposures).without_outgoing(1 << node)
            if separated(cut, outcomes, 1 << node, exposures | given & ~(1 << node)):
                exposures, given = exposures | 1 << node, given & ~(1 << node)
        nodes = graph.ancestors(outcomes | given) & observed
        return Identification(project(graph, nodes), nodes, exposures & nodes, outcomes, given)

    @property
    def relevant(self) -> NodeSet:
        """What still affects the outcomes once the exposures are set."""
        return self.graph.ancestors(self.outcomes | self.given, avoid=self.exposures)

    def reductions(self) -> Iterator[Reduction]:
        left = relevant = self.relevant
        while left:
            district = self.graph.district(left & -left, relevant)
            left &= ~district
            stages = [self.nodes, self.graph.district(district, self.nodes)]
            while stages[-1] != district:
                ancestors = self.graph.ancestors(district, avoid=~stages[-1])
                if ancestors == stages[-1]:
                    break
                stages += [ancestors, self.graph.district(district, ancestors)]
            yield Reduction(district, stages)

    def hedge(self) -> Reduction | None:
        return next((reduction for reduction in self.reductions() if not reduction.succeeds), None)

    def pruned(self) -> "Identification | None":
        """The same question with every variable ignored that the answer can do without. None if too many stay."""
        asked = self.exposures | self.outcomes | self.given
        affected = self.graph.descendants(self.exposures)
        spare = [node for node in self.graph.order if (self.nodes & ~asked) >> node & 1]
        # Mediators go first, which favours a back-door formula over a front-door one.
        spare.sort(key=lambda node: not affected >> node & 1)
        best = self

        def works(kept: NodeSet) -> bool:
            nonlocal best
            nodes = kept | asked
            trial = replace(self, graph=project(best.graph, nodes), nodes=nodes)
            if trial.hedge():
                return False
            best = trial
            return True

        staying = list(islice(needed(spare, works), MAX_FORMULA_VARIABLES + 1))
        return best if len(staying) <= MAX_FORMULA_VARIABLES else None

    def formula(self) -> Expression:
        """Only if there is no hedge. A free variable besides those asked about may take any value."""
        simplifier, names = Simplifier(self.graph), self.graph.decode
        joint = product(self.kernel(reduction, simplifier) for reduction in self.reductions())
        joint = simplifier.total(names(self.relevant & ~(self.outcomes | self.given)), joint)
        if self.given:
            joint = simplifier.ratio(joint, simplifier.total(names(self.outcomes), joint))
        return simplifier.gathered(joint)

    def kernel(self, reduction: Reduction, simplifier: Simplifier) -> Expression:
        """Q[district], by Tian and Pearl's lemmas."""
        graph, names = self.graph, self.graph.decode
        factors, earlier, current = [], 0, reduction.stages[1]
        for node in graph.order:
            if current >> node & 1:
                factors.append(simplifier.conditional(names(1 << node), names(blanket(graph, node, earlier))))
                earlier |= 1 << node
        kernel = product(factors[::-1])
        for ancestors, district in zip(reduction.stages[2::2], reduction.stages[3::2], strict=True):
            kernel, factors = simplifier.total(names(current & ~ancestors), kernel), []
            if district != ancestors:
                for node in reversed(graph.order):
                    if ancestors >> node & 1:
                        marginal = simplifier.total(names(1 << node), kernel)
                        if district >> node & 1:
                            factors.append(simplifier.ratio(kernel, marginal))
                        kernel = marginal
                kernel = product(factors)
            current = district
        return kernel
