"""Quick proofs that no formula exists."""

from collections.abc import Sequence

from dagstudio.causal.asking.steps import Calculus, mentioned
from dagstudio.causal.calculus import Term
from dagstudio.graph import NodeSet, union
from dagstudio.graph.reach import separated


def out_of_reach(calculus: Calculus, sources: Sequence[Term], goal: Term) -> NodeSet:
    """A district that no source would yield, even if it measured all its ancestors and were not selected.

    The goal is then not identifiable (Lee, Correa and Bareinboim 2020; Kivva, Etesami and Kiyavash 2023).
    The graph must be projected onto the variables in the terms. 0 if there is no such district.
    """
    graph, populations = calculus.graph, calculus.populations
    of, done, given = calculus.exchanged(goal)
    left = relevant = graph.ancestors(of | given & ~populations, avoid=done | populations)
    while left:
        district = graph.district(left & -left, relevant)
        left &= ~district
        if not any(_yields(calculus, source, district, goal.given) for source in sources):
            return district
    return 0


def _yields(calculus: Calculus, source: Term, district: NodeSet, asked_of: NodeSet) -> bool:
    graph, populations = calculus.graph, calculus.populations
    nodes = graph.ancestors(source.of | source.given & ~populations, avoid=source.done | populations)
    if district & ~nodes or district & union(graph.children, (source.given ^ asked_of) & populations):
        return False
    while nodes != district:
        narrower = graph.district(district, graph.ancestors(district, avoid=~nodes))
        if narrower == nodes:
            return False
        nodes = narrower
    return True


def tied_to_selection(calculus: Calculus, sources: Sequence[Term], goal: Term) -> NodeSet:
    """A variable of the goal and a selected one, if no rule can ever free the first from the second."""
    graph = calculus.graph
    for mark in (1 << graph.index[name] for name in graph.decode(calculus.selected & ~mentioned(goal))):
        freed = 0
        for source in sources:
            freed |= 0 if source.given & mark else source.of
        # Only rule 1 takes the mark away, and it never separates neighbours.
        if neighbours := goal.of & ~freed & graph.adjacent(mark.bit_length() - 1):
            return mark | neighbours & -neighbours
        # Correa, Tian and Bareinboim (2019), theorem 1, for one selected sample and nothing else.
        if not (freed or goal.given or mark & calculus.populations or any(one.done for one in sources)):
            causal = graph.descendants(goal.done) & graph.ancestors(goal.of, avoid=goal.done)
            backdoor = graph.without_arrows(goal.done, causal & ~goal.done)
            if not separated(backdoor, goal.of, mark, calculus.populations):
                return mark | goal.of
    return 0
