"""Events in several worlds, rewritten as statements about each variable's own mechanism.

This is Shpitser and Pearl's (2008) counterfactual graph, in the form of Correa, Lee and Bareinboim's (2021)
ctf-factors. A variable depends on its world only through the values of its parents, so two worlds that agree on
those share one copy of it. A nested world passes on the value of a copy, and needs no rule of its own.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, TypeAlias

from dagstudio.causal.asking.query import Event, Query
from dagstudio.graph import Structure

World: TypeAlias = tuple[Event, ...]


class Value(NamedTuple):
    """A level of a variable, or else a letter that stands for one. Two letters may stand for different levels."""

    variable: str
    level: str | None = None
    primes: int = 0

    @property
    def symbol(self) -> str:
        """Its name in an `Expression`. No variable's name has a control character."""
        return f"{self.variable}\0{self.primes}" + ("" if self.level is None else f"\0{self.level}")

    @staticmethod
    def named(symbol: str) -> "Value":
        variable, primes, *level = symbol.split("\0", 2)
        return Value(variable, level[0] if level else None, int(primes))


class Claim(NamedTuple):
    """In this world, the variable has this value."""

    value: Value
    world: World


class Response(NamedTuple):
    """With its parents at these values, the variable has this value."""

    value: Value
    parents: tuple[Value, ...]


@dataclass(frozen=True)
class Factor:
    """The joint probability of responses that share noise: copies of one variable, or of several in one district."""

    responses: tuple[Response, ...]

    @property
    def values(self) -> list[Value]:
        return list(dict.fromkeys(value for one in self.responses for value in (one.value, *one.parents)))

    @property
    def own(self) -> list[Value]:
        return [one.value for one in self.responses]

    @property
    def held(self) -> list[Value]:
        return [value for value in self.values if value not in self.own]

    @property
    def twins(self) -> tuple[Response, Response] | None:
        """Two responses of one variable."""
        pairs = combinations(self.responses, 2)
        return next((pair for pair in pairs if pair[0].value.variable == pair[1].value.variable), None)

    @property
    def clash(self) -> tuple[Value, Value] | None:
        """Two values of one variable. No experiment can then give this probability."""
        seen: dict[str, Value] = {}
        for value in self.values:
            if seen.setdefault(value.variable, value) != value:
                return seen[value.variable], value
        return None


@dataclass(frozen=True)
class Network:
    """The probability of some claims is the sum over `summed` of the product of `factors`, where `equal` holds."""

    factors: tuple[Factor, ...] = ()
    summed: frozenset[Value] = frozenset()
    equal: tuple[tuple[Value, Value], ...] = ()  # values that the claims give to one and the same thing

    @property
    def contradiction(self) -> tuple[Value, Value] | None:
        return next((pair for pair in self.equal if None not in (pair[0].level, pair[1].level)), None)

    def parts(self) -> Iterator[frozenset[Factor]]:
        """Groups of factors that share no sum, and so are simply multiplied."""
        groups: list[tuple[set[Value], set[Factor]]] = []
        for factor in self.factors:
            letters, group = set(self.summed.intersection(factor.values)), {factor}
            for other in [other for other in groups if other[0] & letters]:
                groups.remove(other)
                letters, group = letters | other[0], group | other[1]
            groups.append((letters, group))
        return (frozenset(group) for _, group in groups)

    def without(self, gone: frozenset[Factor]) -> "Network":
        kept = tuple(factor for factor in self.factors if factor not in gone)
        return Network(kept, self.summed.intersection(value for one in kept for value in one.own), self.equal)


def claims_of(query: Query) -> tuple[list[Claim], list[Claim]]:
    """What is asked, and what is given. A variable that has no value in several worlds gets a letter for each."""

    def with_actions(world: World) -> World:
        own = [Event(one.variable, one.value, one.world and with_actions(one.world)) for one in world]
        return (*own, *(one for one in query.done if all(one.variable != other.variable for other in world)))

    open_worlds: dict[str, list[frozenset[Event]]] = defaultdict(list)

    def claim(event: Event) -> Claim:
        if event.value is not None:
            return Claim(Value(event.variable, event.value), with_actions(event.world))
        worlds = open_worlds[event.variable]
        if frozenset(event.world) not in worlds:
            worlds.append(frozenset(event.world))
        return Claim(
            Value(event.variable, None, worlds.index(frozenset(event.world))), with_actions(event.world)
        )

    return list(map(claim, query.of)), list(map(claim, query.given))


def _source(variable: str, world: World) -> Value | World:
    """The value that it is set to, or else the world in which its own mechanism decides."""
    setting = next((one for one in world if one.variable == variable), None)
    if setting is None:
        return world
    return _source(variable, setting.world) if setting.world else Value(variable, setting.value)


class Networks:
    """Those of one question, in which a response that is summed over always gets the same letter."""

    def __init__(self, graph: Structure, claims: Sequence[Claim]) -> None:
        self._graph = graph
        self._letters: dict[tuple[str, tuple[Value, ...]], Value] = {}
        settings = (one for claim in claims for outer in claim.world for one in outer.walk())
        self._used = Counter({one.variable: 1 for one in settings if one.value is None and not one.world})
        for value, _ in claims:
            self._used[value.variable] = max(self._used[value.variable], value.primes + 1)

    def _letter(self, variable: str, parents: tuple[Value, ...]) -> Value:
        if (variable, parents) not in self._letters:
            self._letters[variable, parents] = Value(variable, None, self._used[variable])
            self._used[variable] += 1
        return self._letters[variable, parents]

    def _parents(self, variable: str) -> list[str]:
        return self._graph.decode(self._graph.parents[self._graph.index[variable]])

    def _worlds(self, claims: Sequence[Claim]) -> dict[str, dict[World, None]]:
        """In which each variable's mechanism bears on the claims."""
        worlds: dict[str, dict[World, None]] = defaultdict(dict)
        waiting = [(claim.value.variable, claim.world) for claim in claims]
        for variable, world in waiting:
            source = _source(variable, world)
            if not isinstance(source, Value) and source not in worlds[variable]:
                worlds[variable][source] = None
                waiting += [(parent, source) for parent in self._parents(variable)]
        return worlds

    def of(self, claims: Sequence[Claim]) -> Network:
        """Where two claims are about the same thing, the earlier one names its value."""
        worlds = self._worlds(claims)
        values: dict[tuple[str, World], Value] = {}
        responses: list[Response] = []
        summed: set[Value] = set()
        equal: list[tuple[Value, Value]] = []

        def value_in(variable: str, world: World) -> Value:
            source = _source(variable, world)
            return source if isinstance(source, Value) else values[variable, source]

        for variable in (self._graph.names[node] for node in self._graph.order):
            inputs = {
                world: tuple(value_in(parent, world) for parent in self._parents(variable))
                for world in worlds[variable]
            }
            outputs: dict[tuple[Value, ...], Value] = {}
            for value, world in (claim for claim in claims if claim.value.variable == variable):
                source = _source(variable, world)
                known = source if isinstance(source, Value) else outputs.setdefault(inputs[source], value)
                if known != value:
                    equal.append((value, known))
            for world, parents in inputs.items():
                if parents not in outputs:
                    outputs[parents] = self._letter(variable, parents)
                    summed.add(outputs[parents])
                values[variable, world] = outputs[parents]
            responses += [Response(value, parents) for parents, value in outputs.items()]
        return Network(self._factors(responses[::-1]), frozenset(summed), tuple(dict.fromkeys(equal)))

    def _factors(self, responses: Sequence[Response]) -> tuple[Factor, ...]:
        graph = self._graph
        present = graph.encode(one.value.variable for one in responses)
        districts: dict[int, list[Response]] = defaultdict(list)
        for one in responses:
            districts[graph.district(graph.encode([one.value.variable]), present)].append(one)
        return tuple(Factor(tuple(district)) for district in districts.values())
