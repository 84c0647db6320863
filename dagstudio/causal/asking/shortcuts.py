"""The derivations that can be found in polynomial time, simplest first.

They are adjustment across sources (Bareinboim, Tian and Pearl 2014; Pearl and Bareinboim 2014), and
factorisation into districts, each from whichever source yields it (Lee, Correa and Bareinboim 2019;
Bareinboim and Tian 2015). These only propose steps. `Calculus` decides whether each holds.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import combinations_with_replacement, permutations
from operator import or_

from dagstudio.causal.asking.steps import Calculus, Step, mentioned, multiplied
from dagstudio.causal.calculus import Term
from dagstudio.causal.halving import fewest
from dagstudio.causal.views import project
from dagstudio.graph import NodeSet, members

_READ, _ADJUST, _FACTORISE, _BOTH, _REWEIGHT = _METHODS = range(5)


class Shortcuts:
    """Only the `usable` variables are summed over."""

    def __init__(self, calculus: Calculus, sources: Sequence[Step], usable: NodeSet) -> None:
        self._calculus, self._graph = calculus, calculus.graph
        self._sources = [one.read(one.term.of & usable) for one in sources if one.term.of & usable]
        self._measured = [one.term.of & ~calculus.selected for one in self._sources]
        self._derived: dict[tuple[Term, int], Step | None] = {}
        self._narrowed = cache(self._narrow)

    def derive(self, term: Term, method: int = _REWEIGHT) -> Step | None:
        """By that method, or a simpler one."""
        if (term, method) not in self._derived:
            if method == _READ:
                found = next(filter(None, (self._read(one, term) for one in self._sources)), None)
            else:
                found = self.derive(term, method - 1) or next(self._attempts(term, method), None)
            self._derived[term, method] = found
        return self._derived[term, method]

    def _attempts(self, term: Term, method: int) -> Iterator[Step]:
        if method == _FACTORISE:
            return self._factorised(term)
        if method == _REWEIGHT:
            return self._reweighted(term)
        return self._adjusted(term, method - 1)

    def _reweighted(self, term: Term) -> Iterator[Step]:
        """A selected sample and a margin of the population give as much of the population as they can."""
        calculus, restored = self._calculus, []
        for sample, margin in permutations(self._sources, 2):
            of, done, given = sample.term
            shared, unselected = of & margin.term.of, given & ~calculus.selected
            headed, climbed = calculus.arrivals(Term(given & calculus.selected, done, unselected | shared))
            if given != unselected and shared and (free := of & ~(shared | headed | climbed)):
                weights = self._read(margin, Term(shared, done, unselected))
                strata = self._read(sample, Term(free, done, unselected | shared))
                restored += [multiplied([weights, strata])] if weights and strata else []
        shortcuts = Shortcuts(calculus, [*self._sources, *restored], self._graph.everything)
        if restored and (found := shortcuts.derive(term, _FACTORISE)):
            yield found

    def _read(self, known: Step, term: Term) -> Step | None:
        if term.of & ~known.term.of:
            return None
        calculus = self._calculus
        exchanged = calculus.exchanged(term)
        needed = exchanged.given | exchanged.done & calculus.arrivals(exchanged)[1]
        for given in dict.fromkeys([term.done | term.given, term.given, needed]):
            if found := calculus.rewritten(known.read(term.of, known.term.of & given), term):
                return found
        return None

    def _adjusted(self, term: Term, method: int) -> Iterator[Step]:
        """Σ P(of | z) P(z). If any set that two sources share will do, the ancestors among it will."""
        graph, (of, done, given) = self._graph, term
        tried = {0}
        for start in (of | done | given, of | done | given | self._calculus.selected):
            for barred in (graph.descendants(done), 0):
                allowed = graph.ancestors(start) & ~(mentioned(term) | barred)
                for first, second in combinations_with_replacement(self._measured, 2):
                    if (nodes := allowed & first & second) not in tried:
                        tried.add(nodes)
                        weights = self.derive(Term(nodes, done, given), method)
                        strata = weights and self.derive(Term(of, done, given | nodes), method)
                        if weights and strata:
                            yield multiplied([weights, strata]).read(of)

    def _factorised(self, term: Term) -> Iterator[Step]:
        """The chain rule over the ancestors. The conditions either stay, or are divided out at the end."""
        calculus = self._calculus
        exchanged = calculus.exchanged(term)
        choices = dict.fromkeys([reduce(or_, self._measured, 0), *self._measured])
        for start, divided in dict.fromkeys([(term, 0), (exchanged, exchanged.given & ~calculus.selected)]):
            of, done, given = start.of | divided, start.done, start.given & ~divided
            causes = self._graph.ancestors(of | given, avoid=done) & ~given
            for nodes in dict.fromkeys(causes & measured | of for measured in choices):
                factors = []
                for factor in self._chain(Term(nodes, done, given)):
                    if not (found := self._factor(factor)):
                        break
                    factors.append(found)
                else:
                    if found := calculus.rewritten(multiplied(factors).read(start.of, divided), term):
                        yield found

    def _chain(self, term: Term, first: NodeSet = 0) -> Iterator[Term]:
        """The factors in causal order. `first` holds its own ancestors, and goes before the others."""
        given = term.given
        for part in (term.of & first, term.of & ~first):
            for node in self._graph.order:
                if part >> node & 1:
                    yield Term(1 << node, term.done, given)
                    given |= 1 << node

    def _factor(self, term: Term) -> Step | None:
        if found := self.derive(term, _READ):
            return found
        district = term.of | self._calculus.exchanged(term).given & ~self._calculus.selected
        for source in self._sources:
            kernel: Step | None = source
            while kernel and not term.of & ~kernel.term.of:
                kernel = self._narrowed(kernel, district & kernel.term.of)
                if kernel and (found := self._read(kernel, term)):
                    return found
        return None

    def _narrow(self, kernel: Step, wanted: NodeSet) -> Step | None:
        """One round of Tian and Pearl's algorithm: the ancestors, and then the district among them."""
        of, done, given = kernel.term
        # A condition ties together all that leads to it.
        tied = self._graph.ancestors(given & ~self._calculus.populations, avoid=done)
        causes = self._graph.ancestors(wanted, avoid=done) | tied
        graph = project(self._graph, of & causes | done | given)
        district = graph.district(wanted, causes)
        if district & tied:
            district = graph.district(district | tied, causes)
        district &= of
        if district == of & causes:
            return None
        goal = Term(district, done | of & causes & ~district, given)
        own = (one for one in self._chain(Term(of & causes, done, given), tied) if one.of & district)
        factors = [
            self._calculus.rewritten(kernel.read(before.of, before.given), after)
            for before, after in zip(own, self._chain(goal, tied), strict=True)
        ]
        return multiplied(list(filter(None, factors))) if all(factors) else None


def quick_derivation(calculus: Calculus, sources: Sequence[Step], goal: Term) -> Step | None:
    """With every variable ignored that it can do without."""
    graph = calculus.graph
    whole = Shortcuts(calculus, sources, graph.everything)
    method = next((method for method in _METHODS if whole.derive(goal, method)), None)
    if method is None or not (best := whole.derive(goal, method)):
        return None
    used = reduce(or_, (mentioned(step.term) for step in best.in_order() if step.premises), 0)
    needed = mentioned(goal) | calculus.selected

    def works(kept: NodeSet) -> bool:
        nonlocal best
        found = Shortcuts(calculus, sources, kept | needed).derive(goal, method)
        best = found or best
        return found is not None

    # Mediators go first, which favours a back-door formula over a front-door one.
    affected = graph.descendants(goal.done)
    fewest(sorted(members(used & ~needed), key=lambda node: not affected >> node & 1), works)
    return best
