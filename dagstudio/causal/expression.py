"""Formulas over the observed distribution, as a frozen tree.

Build them with `product`, `fraction` and `total`, which flatten and cancel. A `Sum` binds its
variables, and may reuse a name that is free outside it, as the front-door formula does with x′.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias


class Origin(NamedTuple):
    """Which of several distributions a probability is read from, with what is set and fixed throughout it."""

    source: int = 0
    done: frozenset[str] = frozenset()
    given: frozenset[str] = frozenset()


OBSERVED = Origin()


@dataclass(frozen=True)
class Probability:
    of: frozenset[str]
    given: frozenset[str] = frozenset()
    origin: Origin = OBSERVED

    @cached_property
    def free(self) -> frozenset[str]:
        return self.of | self.given | self.origin.done | self.origin.given


@dataclass(frozen=True)
class Product:
    factors: tuple["Expression", ...]

    @cached_property
    def free(self) -> frozenset[str]:
        return frozenset[str]().union(*(factor.free for factor in self.factors))


@dataclass(frozen=True)
class Sum:
    over: frozenset[str]
    term: "Expression"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.term.free - self.over


@dataclass(frozen=True)
class Fraction:
    numerator: "Expression"
    denominator: "Expression"

    @cached_property
    def free(self) -> frozenset[str]:
        return self.numerator.free | self.denominator.free


Expression: TypeAlias = Probability | Product | Sum | Fraction
ONE = Product(())


def probability(of: Iterable[str], given: Iterable[str] = (), origin: Origin = OBSERVED) -> Expression:
    targets = frozenset(of)
    return Probability(targets, frozenset(given), origin) if targets else ONE


def parts(expression: Expression) -> tuple[list[Expression], list[Expression]]:
    """The factors above and below the line."""
    if isinstance(expression, Fraction):
        return parts(expression.numerator)[0], parts(expression.denominator)[0]
    return list(expression.factors) if isinstance(expression, Product) else [expression], []


def product(factors: Iterable[Expression]) -> Expression:
    above: list[Expression] = []
    below: list[Expression] = []
    for numerators, denominators in map(parts, factors):
        above += numerators
        below += denominators
    for factor in list(below):
        if factor in above:
            above.remove(factor)
            below.remove(factor)
    # Sums go last, so that each reaches to the end of its line.
    top, bottom = (
        side[0]
        if len(side) == 1
        else Product(tuple(sorted(side, key=lambda factor: isinstance(factor, Sum))))
        for side in (above, below)
    )
    return Fraction(top, bottom) if below else top


def fraction(numerator: Expression, denominator: Expression) -> Expression:
    above, below = parts(denominator)
    return product([numerator, Fraction(Product(tuple(below)), Product(tuple(above)))])


def total(over: Iterable[str], term: Expression) -> Expression:
    names = frozenset(over)
    if isinstance(term, Sum) and not names & term.over:
        return Sum(names | term.over, term.term)
    return Sum(names, term) if names else term


def size(expression: Expression) -> int:
    """How many variable names it takes to write."""
    return sum(map(len, name_sets(expression)))


def name_sets(expression: Expression) -> Iterator[frozenset[str]]:
    """Each list of names in the formula, in the order of writing."""
    if isinstance(expression, Probability):
        yield from (expression.of, expression.given | expression.origin.given)
        if expression.origin.done:
            yield expression.origin.done
    elif isinstance(expression, Sum):
        yield expression.over
        yield from name_sets(expression.term)
    else:
        yield from (names for side in parts(expression) for factor in side for names in name_sets(factor))


def renamed(expression: Expression, names: Mapping[str, str]) -> Expression:
    def swap(group: frozenset[str]) -> frozenset[str]:
        return frozenset(names.get(name, name) for name in group)

    if isinstance(expression, Probability):
        source, done, given = expression.origin
        return Probability(
            swap(expression.of), swap(expression.given), Origin(source, swap(done), swap(given))
        )
    if isinstance(expression, Sum):
        return Sum(swap(expression.over), renamed(expression.term, names))
    return fraction(*(product(renamed(factor, names) for factor in side) for side in parts(expression)))


def rebuilt(expression: Expression, change: Callable[[Probability], Expression]) -> Expression:
    """With each probability changed, in the order of writing."""
    if isinstance(expression, Probability):
        return change(expression)
    if isinstance(expression, Sum):
        return Sum(expression.over, rebuilt(expression.term, change))
    return fraction(*(product(rebuilt(factor, change) for factor in side) for side in parts(expression)))


def probabilities(expression: Expression) -> Iterator[Probability]:
    if isinstance(expression, Probability):
        yield expression
    elif isinstance(expression, Sum):
        yield from probabilities(expression.term)
    else:
        yield from (one for side in parts(expression) for factor in side for one in probabilities(factor))
