"""Small discrete models with gaps, and the steps of a `Way` carried out on their exact distributions."""

import random
from itertools import combinations

import numpy as np

from dagstudio.graph import Edge, Graph, Indicator, Kind, Roles


def random_gap_graph(seed):
    """Binary variables, some of them unobserved or selected, and indicators that may cause things too."""
    rng = random.Random(seed)
    names = list("ABCDEF"[: rng.randint(3, 6)])
    rng.shuffle(names)
    exposure, outcome = sorted(rng.sample(names, 2), key=names.index)
    rest = [name for name in names if name not in (exposure, outcome)]
    hidden = {name for name in rest if rng.random() < 0.15}
    selected = {name for name in rest if name not in hidden and rng.random() < 0.06}
    measured = [name for name in names if name not in hidden | selected]
    indicators = [
        Indicator(name.lower(), name) for name in rng.sample(measured, rng.randint(1, min(3, len(measured))))
    ]
    edges = [Edge(a, Kind.DIRECTED, b) for a, b in combinations(names, 2) if rng.random() < 0.55]
    order = list(names)
    for name, _ in indicators:
        place = rng.randint(0, len(order)) if rng.random() < 0.1 else len(order)
        edges += [Edge(cause, Kind.DIRECTED, name) for cause in order[:place] if rng.random() < 0.3]
        edges += [Edge(name, Kind.DIRECTED, effect) for effect in order[place:] if rng.random() < 0.3]
        order.insert(place, name)
    roles = Roles(*map(frozenset, ([exposure], [outcome], [], hidden, selected)))
    return Graph.of(order, edges, roles).with_indicators(indicators)


class Model:
    """Every table has an axis for each node. The outcome's value is its level's number."""

    def __init__(self, graph, seed, levels=None):
        self.graph, self.names = graph, list(graph.nodes)
        self.sizes = [(levels or {}).get(name, 2) for name in self.names]
        self.indicator = {variable: name for name, variable in graph.indicators}
        (self.exposure,), (self.outcome,) = graph.roles.exposures, graph.roles.outcomes
        rng = np.random.default_rng(seed)
        self.logits = {}
        for name in self.names:
            family = {name, *(edge.tail for edge in graph.edges if edge.head == name)}
            shape = [
                size if other in family else 1 for other, size in zip(self.names, self.sizes, strict=True)
            ]
            self.logits[name] = rng.normal(size=shape)

    def values(self, name):
        axis = self.names.index(name)
        return np.arange(self.sizes[axis]).reshape([-1 if other == name else 1 for other in self.names])

    def table(self, name):
        odds = np.exp(self.logits[name])
        return odds / odds.sum(self.names.index(name), keepdims=True)

    def joint(self, set_to=None):
        mass = np.ones(self.sizes)
        for name in self.names:
            fixed = name == self.exposure and set_to is not None
            mass = mass * (self.values(name) == set_to if fixed else self.table(name))
        return mass

    def margin(self, mass, names):
        return mass.sum(tuple(i for i, name in enumerate(self.names) if name not in names), keepdims=True)

    def having(self, names):
        """1 in the rows where these are recorded."""
        rows = np.ones(self.sizes)
        for name in self.indicator.keys() & set(names):
            rows = rows * self.values(self.indicator[name])
        return rows

    def in_sample(self):
        rows = np.ones(self.sizes)
        for name in self.graph.roles.selected:
            rows = rows * self.values(name)
        return rows

    def true_mean(self, level, rows):
        """The mean outcome of those in `rows`, had their exposure been `level`.

        Each row keeps its own values of the variables that the exposure does not affect, and the others
        are drawn anew. That is exact where `rows` tells nothing of the chance part of the latter.
        """
        structure = self.graph.structure
        affected = set(structure.decode(structure.descendants(structure.encode([self.exposure]))))
        mass = self.joint() * rows
        mass = self.margin(mass, set(self.names) - affected) / mass.sum()
        for name in affected:
            mass = mass * (self.values(name) == level if name == self.exposure else self.table(name))
        return (mass * self.values(self.outcome)).sum()

    def effect(self):
        return ((self.joint(1) - self.joint(0)) * self.values(self.outcome)).sum()

    def recorded_law(self):
        """All that the data can show: for each pattern of gaps, the distribution of what is recorded."""
        seen, mass, parts = set(self.names) - self.graph.roles.latent, self.joint(), []
        for count in range(len(self.indicator) + 1):
            for lacking in combinations(self.indicator, count):
                rows = self.having(self.indicator.keys() - set(lacking))
                for name in lacking:
                    rows = rows * (1 - self.values(self.indicator[name]))
                parts.append(self.margin(mass * rows, seen - set(lacking)).ravel())
        return np.concatenate(parts)

    def remedied(self, way, used, optional=()):
        """The distribution of the variables in use that the steps produce. No step sees an unrecorded value."""
        mass = self.joint() * self.in_sample() * self.having(way.dropped)
        known = set(way.dropped) | (set(self.names) - self.indicator.keys() - self.graph.roles.latent)
        for imputation in way.imputations:
            predictors = {*imputation.needs, *optional}
            assert predictors <= known and set(used) <= predictors | set(imputation.variables)
            complete = self.margin(
                mass * self.having(imputation.variables), {*predictors, *imputation.variables}
            )
            mass = self.margin(mass, predictors) * complete / self.margin(complete, predictors)
            known |= set(imputation.variables)
        weighted, earlier = mass, []
        for weight in way.weights:
            fitted = mass * self.having([*earlier, *weight.given])
            chance = self.margin(fitted * self.having(weight.variables), weight.given)
            weighted = weighted * self.having(weight.variables) * self.margin(fitted, weight.given) / chance
            earlier += weight.variables
        assert {*used, *way.needs} <= known | set(earlier)
        mass = self.margin(weighted, used)
        return mass / mass.sum()

    def adjusted_mean(self, mass, adjusted, level, among=1):
        arm = mass * (self.values(self.exposure) == level)
        means = self.margin(arm * self.values(self.outcome), adjusted) / self.margin(arm, adjusted)
        strata = self.margin(mass * among, adjusted)
        return (means * strata).sum() / strata.sum()
