"""Rewrites a formula as a person would, by the laws of probability and the graph's separations."""

from collections.abc import Iterable

from dagstudio.causal.expression import (
    ONE,
    Expression,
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
        self._rank = {graph.names[node]: rank for rank, node in enumerate(graph.order)}

    def _independent(self, first: Iterable[str], second: Iterable[str], given: Iterable[str]) -> bool:
        return separated(self._graph, *map(self._graph.encode, (first, second, given)))

    def conditional(self, of: Iterable[str], given: Iterable[str]) -> Expression:
        """P(of | given), without the conditions that make no difference."""
        targets, needed = frozenset(of), set(given)
        for name in sorted(needed, key=self._rank.__getitem__):
            if self._independent(targets, [name], needed - {name}):
                needed.remove(name)
        return probability(targets, needed)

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
                    rest = self.conditional(joint.of - {name}, joint.given)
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
        known = given = frozenset[str]().union(*(term.given for term in terms)) - targets
        while terms:
            ready = (
                t for t in terms if t.given <= known and self._independent(t.of, known - t.given, t.given)
            )
            if (term := next(ready, None)) is None:
                return None
            terms.remove(term)
            known |= term.of
        return Probability(targets, given)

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
        weights: list[Expression] = [f for f in above if isinstance(f, Probability) and f.free <= over]
        if joint := self._joint(weights):
            above = [*(factor for factor in above if factor not in weights), joint]
        fixed = [f for f in above if isinstance(f, Probability) and not f.of & over]
        if len(fixed) == 2 and fixed[0].given == fixed[1].free:
            above = [
                Probability(fixed[0].of | fixed[1].of, fixed[1].given),
                *(f for f in above if f not in fixed),
            ]
        return total(over, fraction(product(above), product(below)))

    def ratio(self, numerator: Expression, denominator: Expression) -> Expression:
        """The fraction, written as a conditional probability where it is one."""
        result = fraction(numerator, denominator)
        top, bottom = map(self._joint, parts(result))
        if top and bottom and bottom.of <= top.of and bottom.given <= top.given:
            if self._independent(bottom.of, top.given - bottom.given, bottom.given):
                return self.conditional(top.of - bottom.of, top.given | bottom.of)
        return result
