"""Rows from experiments, the class of graphs that they leave, and the experiment to do next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.constraints import Constraints
from dagstudio.graph import DataError, Graph, GraphType, NodeSet, Structure, members
from dagstudio.graph.structure import closure
from dagstudio.project.settings import Pair
from dagstudio.tables.table import Column, Indices

_MOST_OUTCOMES = 256  # of one experiment; it takes nine variables that are all joined to have more


@dataclass(frozen=True)
class Experiments:
    regimes: Indices  # of each row
    targets: Sequence[frozenset[str]]  # what each regime set

    @staticmethod
    def of(regime: Column, intervened: Sequence[Pair]) -> "Experiments":
        """The column has no gaps. Levels that are not named are observational."""
        named = {regime.level_name(level): place for place, level in enumerate(regime.levels)}
        targets: list[set[str]] = [set() for _ in regime.levels]
        for level, name in intervened:
            if name == regime.name:
                raise DataError(f"“{name}” names the regimes, so no regime can have set it.")
            place = named.get(level)
            if place is None:
                (places,) = np.nonzero(regime.levels == regime.value_of(level))
                if not len(places):
                    raise DataError(f"No row of “{regime.name}” is “{level}”.")
                place = places[0]
            targets[place].add(name)
        return Experiments(regime.codes, list(map(frozenset, targets)))

    def taken(self, rows: Indices | NDArray[np.bool_]) -> "Experiments":
        return Experiments(self.regimes[rows], self.targets)

    def left_alone(self, name: str) -> NDArray[np.bool_] | None:
        """The rows in which no experiment set it, or None if that is all of them."""
        untouched = np.array([name not in target for target in self.targets])
        return None if untouched.all() else untouched[self.regimes]

    def target_sets(self, names: Sequence[str]) -> set[NodeSet]:
        present = {self.targets[regime] for regime in np.unique(self.regimes)}
        return {sum(1 << node for node, name in enumerate(names) if name in target) for target in present}


def class_of(
    names: Sequence[str], parents: Sequence[NodeSet], targets: set[NodeSet], constraints: Constraints
) -> Pattern:
    """The interventional essential graph (Hauser and Bühlmann 2012), narrowed by the knowledge.

    An arrow is known if some experiment set exactly one of its ends.
    """
    children = [0] * len(names)
    arrows = [(tail, head) for head, own in enumerate(parents) for tail in members(own)]
    for tail, head in arrows:
        children[tail] |= 1 << head
    pattern = Pattern.class_of(Pattern(names, list(parents), children, [0] * len(names)).structure)
    known = [
        (tail, head)
        for tail, head in arrows
        if pattern.undirected[tail] >> head & 1
        and (not constraints.allows(head, tail) or any((one >> tail ^ one >> head) & 1 for one in targets))
    ]
    for tail, head in known:
        pattern.orient(tail, head)
    return pattern.completed() if known else pattern


@dataclass(frozen=True)
class NextExperiment:
    variable: str  # to be set at random
    at_least: int  # undecided edges that it would orient, whatever it shows
    at_most: int


def _outcomes(pattern: Pattern, node: int) -> Iterator[Pattern]:
    """An experiment on a node shows the direction of each of its edges."""
    if (other := next(members(pattern.undirected[node]), None)) is None:
        yield pattern
    else:
        yield from _outcomes(pattern.with_arrow(node, other), node)
        yield from _outcomes(pattern.with_arrow(other, node), node)


def _undecided(pattern: Pattern) -> int:
    return sum(loose.bit_count() for loose in pattern.undirected) // 2


def _part(structure: Structure, nodes: NodeSet) -> Pattern:
    places = {node: place for place, node in enumerate(members(nodes))}
    parents, children, undirected = (
        [sum(1 << places[other] for other in members(sets[node] & nodes)) for node in places]
        for sets in (structure.parents, structure.children, structure.undirected)
    )
    return Pattern([structure.names[node] for node in places], parents, children, undirected)


def next_experiments(graph: Graph) -> list[NextExperiment]:
    """The best first, by what each is sure to orient (Hauser and Bühlmann 2014). The graph must stand for some DAG."""
    if graph.type is not GraphType.PDAG:
        return []
    structure, found = graph.structure, []
    left = sum(1 << node for node, loose in enumerate(structure.undirected) if loose)
    while left:  # What is learnt in one undecided part tells nothing of another.
        nodes = closure(structure.undirected, left & -left)
        part, left = _part(structure, nodes), left & ~nodes
        for node, name in enumerate(part.names):
            outcomes = zip(range(_MOST_OUTCOMES + 1), _outcomes(part, node), strict=False)
            counts = [_undecided(part) - _undecided(outcome) for _, outcome in outcomes]
            if len(counts) > _MOST_OUTCOMES:  # These bounds always hold.
                counts = [part.undirected[node].bit_count(), _undecided(part)]
            found.append(NextExperiment(name, min(counts), max(counts)))
    return sorted(found, key=lambda one: (-one.at_least, -one.at_most, one.variable))
