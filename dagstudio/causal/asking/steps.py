"""Derivations, as steps that each follow from earlier ones by one rule.

A selected variable after the bar stands at one value. If no arrow points into it, it marks another
population: ours is the one where it is absent, so it is never free to vary and no path runs through it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from dagstudio.causal.calculus import Rule, Term
from dagstudio.graph import NodeSet, Structure, members
from dagstudio.graph.reach import Walker


class Law(Enum):
    SOURCE = auto()  # It is at hand.
    READ = auto()  # a margin or a conditional of the premise
    PRODUCT = auto()  # the chain rule
    RULE = auto()  # of do-calculus


@dataclass(frozen=True, eq=False)
class Step:
    term: Term
    law: Law
    premises: tuple["Step", ...] = ()
    source: int = 0  # its place among the distributions at hand, if it is one

    def read(self, of: NodeSet, given: NodeSet = 0) -> "Step":
        """The distribution of some of its variables, given some others."""
        term = Term(of, self.term.done, self.term.given | given)
        if term == self.term:
            return self
        return Step(term, Law.READ, self.premises if self.law is Law.READ else (self,))

    def in_order(self) -> list["Step"]:
        """Every step that it rests on, each once and after its premises. It is the last itself."""
        ordered: dict[Step, None] = {}
        waiting = [self]
        while waiting:
            if lacking := [one for one in waiting[-1].premises if one not in ordered]:
                waiting.append(lacking[0])
            else:
                ordered[waiting.pop()] = None
        return list(ordered)


def mentioned(term: Term) -> NodeSet:
    return term.of | term.done | term.given


def multiplied(factors: list[Step]) -> Step:
    """Each factor is conditional on the variables of those before it."""
    if len(factors) == 1:
        return factors[0]
    joint = sum(factor.term.of for factor in factors)
    return Step(factors[0].term._replace(of=joint), Law.PRODUCT, tuple(factors[::-1]))


class Calculus:
    """The three rules in one graph. One walk from a term's variables shows every rule that applies to it.

    Give each variable a switch that sets it (Pearl 1995). Rules 2 and 3 hold where the walk cannot reach
    the switch: by bouncing off an observed variable, or by climbing through one that is left alone.
    """

    def __init__(self, graph: Structure, selected: NodeSet) -> None:
        self.graph, self.selected = graph, selected
        self.populations = sum(
            1 << node for node in members(selected) if not graph.parents[node] | graph.siblings[node]
        )
        self._walks: dict[Term, tuple[NodeSet, NodeSet]] = {}

    def arrivals(self, term: Term) -> tuple[NodeSet, NodeSet]:
        """Where an open walk arrives by an arrowhead, and where it arrives from a child."""
        if term not in self._walks:
            walker = Walker(self.graph, term.done | term.given | self.populations, term.given)
            headed = climbed = 0
            for _, down, across, up in walker.spread((0, 0, 0, term.of)):
                headed |= down | across
                climbed |= up
            self._walks[term] = headed, climbed
        return self._walks[term]

    def exchanged(self, term: Term) -> Term:
        """With every observation that can be an action made one, and needless selection dropped."""
        while True:
            headed, climbed = self.arrivals(term)
            actions = term.given & ~(headed | self.selected)
            dropped = term.given & self.selected & ~(headed | climbed)
            if not actions | dropped:
                return term
            term = Term(term.of, term.done | actions, term.given & ~(actions | dropped))

    def _moves(self, term: Term, goal: Term) -> Iterator[Term]:
        """Terms that are equal to this one by one rule, and nearer to the goal."""
        of, done, given = term
        headed, climbed = self.arrivals(term)
        if moved := given & ~mentioned(goal) & ~(headed | climbed):
            yield Term(of, done, given & ~moved)
        if moved := given & goal.done & ~headed:
            yield Term(of, done | moved, given & ~moved)
        if moved := goal.done & ~mentioned(term) & ~climbed:
            yield Term(of, done | moved, given)
        if moved := goal.given & ~mentioned(term) & ~(headed | climbed):
            yield Term(of, done, given | moved)

    def rewritten(self, step: Step, goal: Term) -> Step | None:
        """The goal, if the three rules lead to it from the step. They are applied from both ends."""
        forward, backward = [step.term], [goal]
        while forward[-1] != backward[-1]:
            if moved := next(self._moves(forward[-1], backward[-1]), None):
                forward.append(moved)
            elif moved := next(self._moves(backward[-1], forward[-1]), None):
                backward.append(moved)
            else:
                return None
        for term in [*forward, *backward[-2::-1]][1:]:
            step = Step(term, Law.RULE, (step,))
        return step

    def rule(self, step: Step) -> Rule:
        """The rule that a step applies, in one direction or the other."""
        one, other = step.term, step.premises[0].term
        actions, observations = one.done ^ other.done, one.given ^ other.given
        number = 2 if actions and observations else 3 if actions else 1
        moved = actions | observations
        graph = self.graph.without_outgoing(self.populations & ~moved)
        given = one.given & other.given & ~self.populations
        return Rule(graph, number, one.of, moved, one.done & other.done, given)
