"""Rewrites a formula as a person would, by the laws of probability and the graph's separations."""

from collections.abc import Iterable

from dagstudio.causal.expression import (
    OBSERVED,
    ONE,
    Expression,
    Origin,
    Probability,
    Sum,
    fraction,
    parts,
    probability,
    product,
    total,
)
from dagstudio.graph import Structure
from dagstudio.graph.reach import separated


class Simplifier:
    def __init__(self, graph: Structure) -> None:
        self._graph = graph
        self._graphs: dict[frozenset[str], Structure] = {}  # after each set of actions
        self._rank = {graph.names[node]: rank for rank, node in enumerate(graph.order)}

    def _independent(self, first: Iterable[str], second: Iterable[str], given: Iterable[str]) -> bool:
        return separated(self._graph, *map(self._graph.encode, (first, second, given)))

    def _independent_in(
        self, first: Iterable[str], second: Iterable[str], given: Iterable[str], origin: Origin
    ) -> bool:
        if not origin.done:
            return self._independent(first, second, (*given, *origin.given))
        if origin.done not in self._graphs:
            self._graphs[origin.done] = self._graph.without_incoming(self._graph.encode(origin.done))
        sets = (first, second, (*given, *origin.done, *origin.given))
        return separated(self._graphs[origin.done], *map(self._graph.encode, sets))

    def conditional(self, of: Iterable[str], given: Iterable[str], origin: Origin = OBSERVED) -> Expression:
        """P(of | given), without the conditions that make no difference."""
        targets, needed = frozenset(of), set(given)
        for name in sorted(needed, key=self._rank.__getitem__):
            if self._independent_in(targets, [name], needed - {name}, origin):
                needed.remove(name)
        return probability(targets, needed, origin)

    def total(self, over: Iterable[str], term: Expression) -> Expression:
        """The sum, with what can be summed out gone and what does not vary moved in front."""
        above, below = parts(term)
        pending = set(over)
        for factor in [factor for factor in above if isinstance(factor, Sum)]:
            others = [other for other in above + below if other is not factor]
            if factor.free & pending and not factor.over & pending.union(*(other.free for other in others)):
                inner_above, inner_below = parts(factor.term)
                above = [other for other in above if other is not factor] + inner_above
                below += inner_below
                pending |= factor.over
        progress = True
        while progress:
            progress = False
            for name in sorted(pending, key=self._rank.__getitem__, reverse=True):
                if any(name in factor.free for factor in below):
                    continue
                joint = self._joint([factor for factor in above if name in factor.free])
                if joint and name in joint.of:
                    rest = self.conditional(joint.of - {name}, joint.given, joint.origin)
                    above = [factor for factor in above if name not in factor.free] + parts(rest)[0]
                    pending.remove(name)
                    progress = True
        return self._nested(pending, product([fraction(product(above), product(below))]))

    def _nested(self, over: set[str], term: Expression) -> Expression:
        """Each sum takes in only the factors that need it; the narrowest goes innermost."""
        while over:
            sides = parts(term)
            scopes = {
                name: frozenset(
                    (side, i) for side in (0, 1) for i, f in enumerate(sides[side]) if name in f.free
                )
                for name in sorted(over, key=self._rank.__getitem__, reverse=True)
            }
            narrowest = min(scopes.values(), key=len)
            names = {name for name, scope in scopes.items() if scope == narrowest}
            inside, outside = (
                fraction(
                    *(
                        product(f for i, f in enumerate(sides[side]) if ((side, i) in narrowest) == wanted)
                        for side in (0, 1)
                    )
                )
                for wanted in (True, False)
            )
            term, over = product([outside, total(names, inside)]), over - names
        return term

    def _joint(self, factors: list[Expression]) -> Probability | None:
        """The product as one probability, if the chain rule and the separations allow."""
        terms = [factor for factor in factors if isinstance(factor, Probability)]
        targets = frozenset[str]().union(*(term.of for term in terms))
        if not terms or len(terms) < len(factors) or len(targets) < sum(len(term.of) for term in terms):
            return None
        origin = terms[0].origin
        if any(term.origin != origin for term in terms):
            return None
        known = given = frozenset[str]().union(*(term.given for term in terms)) - targets
        while terms:
            ready = (
                t
                for t in terms
                if t.given <= known and self._independent_in(t.of, known - t.given, t.given, origin)
            )
            if (term := next(ready, None)) is None:
                return None
            terms.remove(term)
            known |= term.of
        return Probability(targets, given, origin)

    def gathered(self, expression: Expression) -> Expression:
        """The finished formula: nested sums become one, and the weights in it one joint probability."""
        if isinstance(expression, Probability):
            return expression
        if not isinstance(expression, Sum):
            return fraction(*(product(map(self.gathered, side)) for side in parts(expression)))
        over, (above, below) = expression.over, parts(self.gathered(expression.term))
        *front, last = above or [ONE]
        if isinstance(last, Sum) and not below and not last.over & over.union(*(f.free for f in front)):
            over, (above, below) = over | last.over, parts(product([*front, last.term]))
        weights: list[Expression] = [
            f for f in above if isinstance(f, Probability) and f.of | f.given <= over
        ]
        if joint := self._joint(weights):
            above = [*(factor for factor in above if factor not in weights), joint]
        fixed = [f for f in above if isinstance(f, Probability) and not f.of & over]
        alike = len(fixed) == 2 and fixed[0].origin == fixed[1].origin
        if alike and fixed[0].given == fixed[1].of | fixed[1].given:
            above = [
                Probability(fixed[0].of | fixed[1].of, fixed[1].given, fixed[1].origin),
                *(f for f in above if f not in fixed),
            ]
        return total(over, fraction(product(above), product(below)))

    def ratio(self, numerator: Expression, denominator: Expression) -> Expression:
        """The fraction, written as a conditional probability where it is one."""
        result = fraction(numerator, denominator)
        top, bottom = map(self._joint, parts(result))
        if (
            top
            and bottom
            and top.origin == bottom.origin
            and bottom.of <= top.of
            and bottom.given <= top.given
        ):
            if self._independent_in(bottom.of, top.given - bottom.given, bottom.given, top.origin):
                return self.conditional(top.of - bottom.of, top.given | bottom.of, top.origin)
        return result
