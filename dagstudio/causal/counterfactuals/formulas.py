"""Formulas whose names are the symbols of values, so that one variable can stand in them at several."""

from collections.abc import Callable, Iterable, Mapping
from itertools import count

from dagstudio.causal.counterfactuals.network import Value
from dagstudio.causal.expression import (
    Expression,
    Probability,
    Sum,
    fraction,
    name_sets,
    parts,
    product,
    renamed,
    total,
)
from dagstudio.causal.simplify import Simplifier
from dagstudio.graph import Structure


def substituted(
    expression: Expression, symbols: Mapping[str, str], bind: Callable[[str, Mapping[str, str]], str]
) -> Expression:
    """`symbols` replace the free names. `bind` gives one for a name that a sum binds, from those in scope."""
    if isinstance(expression, Probability):
        return renamed(expression, symbols)
    if isinstance(expression, Sum):
        inner = dict(symbols)
        for name in sorted(expression.over):
            inner[name] = bind(name, inner)
        return Sum(
            frozenset(inner[name] for name in expression.over), substituted(expression.term, inner, bind)
        )
    return fraction(*(product(substituted(one, symbols, bind) for one in side) for side in parts(expression)))


def with_fewest_primes(expression: Expression, outer: Iterable[Value]) -> Expression:
    """A letter that is not among the `outer` values gets the fewest primes that tell it from those in scope."""

    def bind(name: str, scope: Mapping[str, str]) -> str:
        variable = Value.named(name).variable
        taken = {value.primes for value in map(Value.named, scope.values()) if value.variable == variable}
        return Value(variable, None, next(primes for primes in count() if primes not in taken)).symbol

    symbols = {value.symbol: value.symbol for value in outer}
    for name in sorted(expression.free - symbols.keys()):
        symbols[name] = bind(name, symbols)
    return substituted(expression, symbols, bind)


class ValueSimplifier(Simplifier):
    """It never puts two values of one variable into the same probability."""

    def __init__(self, graph: Structure, expressions: Iterable[Expression]) -> None:
        super().__init__(graph)
        symbols = {name for one in expressions for names in name_sets(one) for name in names}
        self._variables = {symbol: Value.named(symbol).variable for symbol in symbols}
        self._rank = {symbol: self._rank[variable] for symbol, variable in self._variables.items()}

    def _independent(self, first: Iterable[str], second: Iterable[str], given: Iterable[str]) -> bool:
        sides = [set(side) for side in (first, second, given)]
        variables = [{self._variables[symbol] for symbol in side} for side in sides]
        if len(set[str]().union(*variables)) < len(set[str]().union(*sides)):
            return False
        return super()._independent(*variables)

    def conditioned(self, joint: Expression, evidence: Expression) -> Expression:
        """Their ratio, with the evidence moved behind a bar by Bayes's rule where the numerator holds it."""
        over, term = (joint.over, joint.term) if isinstance(joint, Sum) else (frozenset[str](), joint)
        above, below = parts(term)
        for inner in [one for one in above if isinstance(one, Sum) and not over and not below][:1]:
            if not any(one.free & inner.over for one in above):
                over, (above, below) = (
                    inner.over,
                    parts(product([*(one for one in above if one is not inner), inner.term])),
                )
        if isinstance(evidence, Probability) and not over & evidence.free:
            reached, chosen = set(evidence.of), list[Expression]()
            while more := [
                one
                for one in above
                if isinstance(one, Probability) and one.of & reached and one not in chosen
            ]:
                chosen += more
                reached.update(*(one.free - evidence.given for one in more))
            whole = self._joint(chosen)
            if whole and isinstance(given := self.ratio(whole, evidence), Probability):
                rest = [one for one in above if one not in chosen]
                return total(over, fraction(product([*rest, given]), product(below)))
        return self.ratio(joint, evidence)
