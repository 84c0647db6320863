"""The search over the rules of do-calculus and of probability (Tikka, Hyttinen and Karvanen 2021).

With n variables there are about 4ⁿ terms, so it starts on a part of the diagram. A derivation that holds
in the whole holds in every part: if the part has none, neither has the whole. If the part has one that
fails in the whole, the open path that breaks it joins the part, and the search begins again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from dagstudio import progress
from dagstudio.causal.asking.steps import Calculus, Law, Step, mentioned, multiplied
from dagstudio.causal.calculus import Term
from dagstudio.graph import NodeSet, members

_REPORTED_EVERY = 2000


class Searched(NamedTuple):
    derivation: Step | None
    exhausted: bool  # The rules yield nothing more.
    part: NodeSet  # the variables that were searched
    terms: int


def search(calculus: Calculus, sources: Sequence[Step], goal: Term, limit: int) -> Searched:
    """It stops once it has derived `limit` terms in all."""
    part, terms = mentioned(goal), 0
    for source in sources:
        part |= source.term.done | source.term.given
    while True:
        closure = Closure(calculus, part, goal)
        for step in closure.terms([one.read(one.term.of & part) for one in sources if one.term.of & part]):
            terms += 1
            if step.term == goal:
                break
            if terms >= limit:
                return Searched(None, False, part, terms)
            if terms % _REPORTED_EVERY == 0:
                progress.report(progress.Progress("Searching the rules", terms / limit))
        else:
            return Searched(None, True, part, terms)
        rules = (calculus.rule(one) for one in step.in_order() if one.law is Law.RULE)
        paths = [calculus.graph.encode(path.nodes) for rule in rules if (path := rule.obstacle())]
        if not paths:
            return Searched(_shortened(calculus, step), False, part, terms)
        # A path may be open through a collider's descendant, and then the way down to that is missing.
        missing = [path & ~part for path in paths if path & ~part] or [_ways_down(calculus, part)]
        part |= min(missing, key=int.bit_count)


def _ways_down(calculus: Calculus, part: NodeSet) -> NodeSet:
    graph = calculus.graph
    return graph.descendants(part) & graph.ancestors(part) & ~part or graph.everything


class Closure:
    """All that follows from some terms within a part of the graph, those nearest to the goal first."""

    def __init__(self, whole: Calculus, part: NodeSet, goal: Term) -> None:
        self._calculus = Calculus(whole.graph.restricted_to(part), whole.selected)
        self._calculus.populations = whole.populations
        self._part, self._goal = part, goal
        self._by_conditions: dict[tuple[NodeSet, NodeSet], list[Step]] = defaultdict(list)
        self._by_variables: dict[tuple[NodeSet, NodeSet], list[Step]] = defaultdict(list)

    def terms(self, sources: Sequence[Step]) -> Iterator[Step]:
        seen: set[Term] = set()
        waiting: list[tuple[int, int, int, Step]] = []
        serial, depth, goal = count(), 0, self._goal
        offers: Iterator[tuple[Term, Step | None, Step]] = ((one.term, one, one) for one in sources)
        while True:
            for term, ready, premise in offers:
                if term not in seen:
                    seen.add(term)
                    step = ready or Step(
                        term, Law.RULE if term.of == premise.term.of else Law.READ, (premise,)
                    )
                    yield step
                    away = (term.of ^ goal.of | term.done ^ goal.done | term.given ^ goal.given).bit_count()
                    heappush(waiting, (depth + away, next(serial), depth + 1, step))
            if not waiting:
                return
            _, _, depth, step = heappop(waiting)
            offers = self._consequences(step, seen)

    def _consequences(self, step: Step, seen: set[Term]) -> Iterator[tuple[Term, Step | None, Step]]:
        """Each with its step, unless that is the obvious one from this step alone."""
        for term in self._neighbours(step.term, seen):
            yield term, None, step
        of, done, given = step.term
        pairs = [(first, step) for first in self._by_variables[done, given]]
        self._by_conditions[done, given].append(step)
        # What is known given selection holds at one value, so it cannot be multiplied by its probability.
        if not of & self._calculus.selected:
            pairs += [(step, second) for second in self._by_conditions[done, given | of]]
            self._by_variables[done, given | of].append(step)
        for first, second in pairs:
            if (term := Term(first.term.of | second.term.of, done, first.term.given)) not in seen:
                yield term, multiplied([first, second]), step

    def _neighbours(self, term: Term, seen: set[Term]) -> Iterator[Term]:
        """One variable moves at a time, which reaches all that moving sets would."""
        of, done, given = term
        arrivals, settable = self._calculus.arrivals, ~self._calculus.selected
        headed, climbed = arrivals(term)
        absent = self._part & ~mentioned(term)
        for node in members(of if of.bit_count() > 1 else 0):
            yield Term(of ^ 1 << node, done, given)
            yield Term(of ^ 1 << node, done, given | 1 << node)
        for node in members((given | absent) & ~(headed | climbed)):
            yield Term(of, done, given ^ 1 << node)
        for node in members((given & ~headed | absent & ~climbed) & settable):
            yield Term(of, done | 1 << node, given & ~(1 << node))
        for node in members(done):
            observed, ignored = (Term(of, done ^ 1 << node, rest) for rest in (given | 1 << node, given))
            if observed not in seen and not arrivals(observed)[0] >> node & 1:
                yield observed
            if ignored not in seen and not arrivals(ignored)[1] >> node & 1:
                yield ignored


def _shortened(calculus: Calculus, last: Step) -> Step:
    """With each run of rules redone a set at a time, and each run of margins and conditionals as one."""
    redone: dict[Step, Step] = {}
    for step in last.in_order():
        premises = tuple(redone[one] for one in step.premises)
        redone[step] = Step(step.term, step.law, premises, step.source)
        if step.law is Law.READ:
            redone[step] = premises[0].read(step.term.of, step.term.given)
        elif step.law is Law.RULE:
            start = premises[0]
            while start.law is Law.RULE:
                start = start.premises[0]
            redone[step] = calculus.rewritten(start, step.term) or redone[step]
    return redone[last]
