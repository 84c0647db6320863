"""The ID and IDC algorithms: a formula for any identifiable effect, and a hedge for any other.

ID is in Tian and Pearl's (2002) form. Q[S] is the distribution of S when everything else is set by
intervention. The effect is a sum over a product of such terms, one for each district among the
outcome's ancestors. Each is reached from the observed distribution by taking, in turn, the ancestors
of S and the district of S; where neither step removes a node, the nodes left are a hedge (Shpitser
and Pearl 2006), and no formula exists.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dagstudio.causal.expression import Expression, product
from dagstudio.causal.simplify import Simplifier
from dagstudio.causal.views import blanket, project
from dagstudio.graph import NodeSet, Structure, members
from dagstudio.graph.reach import separated

_PRUNING_LIMIT = 60  # nodes; trying to do without each is quadratic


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

    def pruned(self) -> "Identification":
        """The same question with every variable ignored that the answer can do without."""
        best = self
        if self.nodes.bit_count() <= _PRUNING_LIMIT:
            spare = self.nodes & ~(self.exposures | self.outcomes | self.given)
            affected = self.graph.descendants(self.exposures)
            # Mediators go first, which favours a back-door formula over a front-door one.
            for node in sorted(self.graph.order, key=lambda node: not affected >> node & 1):
                if spare >> node & 1:
                    nodes = best.nodes & ~(1 << node)
                    graph = project(best.graph, nodes | ~best.nodes)
                    trial = Identification(graph, nodes, self.exposures, self.outcomes, self.given)
                    best = best if trial.hedge() else trial
        return best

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
