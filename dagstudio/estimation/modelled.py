"""A formula evaluated by fitted conditional models, where its variables are not all discrete.

The formula is flattened into conditionals, each of one variable. Particles are drawn through them: a
variable that has no value yet is sampled, and one that has is weighted by its density. With no
fraction this is the parametric g-formula. A denominator is the same kind of sum, and is estimated for
each particle by an inner sample.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from dagstudio.causal.expression import Expression, Probability, Sum, parts
from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.graph import DataError
from dagstudio.project.question import EstimateSettings, Family
from dagstudio.stats.design import Basis, matrix
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Floats

PARTICLES, _INNER = 20_000, 100

Slot = tuple[str, int]  # a variable, and which sum binds it; 0 if it is free


class _Atom(NamedTuple):
    of: tuple[Slot, ...]
    given: tuple[Slot, ...]


@dataclass
class _Flat:
    atoms: list[_Atom] = field(default_factory=list)
    denominators: list["_Flat"] = field(default_factory=list)

    @property
    def slots(self) -> set[Slot]:
        return {slot for atom in self.atoms for slot in atom.of + atom.given}.union(
            *(d.slots for d in self.denominators)
        )


def _flatten(expression: Expression, scope: Mapping[str, int], into: _Flat, fresh: "count[int]") -> _Flat:
    if isinstance(expression, Probability):
        into.atoms.append(
            _Atom(
                *(
                    tuple((name, scope.get(name, 0)) for name in sorted(names))
                    for names in (expression.of, expression.given)
                )
            )
        )
    elif isinstance(expression, Sum):
        _flatten(expression.term, {**scope, **dict.fromkeys(expression.over, next(fresh))}, into, fresh)
    else:
        above, below = parts(expression)
        for factor in above:
            _flatten(factor, scope, into, fresh)
        into.denominators += [_flatten(factor, scope, _Flat(), fresh) for factor in below]
    return into


class _Conditional:
    """One variable given others: a regression with the residuals as noise, or a chain of logistic regressions."""

    def __init__(
        self, model: "Modelled", name: str, given: Sequence[str], family: Family | None = None
    ) -> None:
        sample = model.sample
        self._column, self._weights = sample.columns[name], sample.weights
        self._bases = [
            Basis.of(sample.columns[other], "linear" if other in model.exposures else model.form)
            for other in given
        ]
        self._switches = [
            other for other in given if other in model.exposures and sample.columns[other].discrete
        ]
        design, owners = self._design(sample.values, sample.rows)
        sample.require_rows(name, design.shape[1])
        values = self._column.values
        if family or not self._column.discrete:
            self._fits = [Fit(family or "linear", design, values, sample.weights, owners)]
        else:  # Each level is modelled among the rows that are not at an earlier one.
            self._fits = [
                Fit("logistic", design, 1.0 * (values == level), sample.weights * (values >= level), owners)
                for level in self._column.levels[:-1]
            ]
        for fit in self._fits[:1]:
            for exposure in set(given).intersection(model.exposures):
                refuse_aliased(fit, exposure)

    def _design(self, values: Mapping[str, Floats], rows: int) -> tuple[Floats, list[str]]:
        """Main effects, and their products with each discrete exposure."""
        design, owners = matrix(self._bases, values, rows)
        switches = [place for place, owner in enumerate(owners) if owner in self._switches]
        pairs = [
            (s, p)
            for s in switches
            for p in range(1, len(owners))
            if owners[p] != owners[s] and not (p in switches and p < s)
        ]
        products = design[:, [s for s, _ in pairs]] * design[:, [p for _, p in pairs]]
        return np.concatenate([design, products], axis=1), owners + [
            f"{owners[s]} × {owners[p]}" for s, p in pairs
        ]

    def mean(self, values: Mapping[str, Floats], rows: int) -> Floats:
        return self._fits[0].predict(self._design(values, rows)[0])

    def _chances(self, values: Mapping[str, Floats], rows: int) -> Floats:
        design, left, chances = self._design(values, rows)[0], np.ones(rows), []
        for fit in self._fits:
            chances.append(left * fit.predict(design))
            left = left - chances[-1]
        return np.array([*chances, left])

    def draw(self, values: Mapping[str, Floats], rows: int, rng: np.random.Generator) -> Floats:
        if self._column.discrete:
            uniform = (rng.permutation(rows) + 0.5) / rows
            return self._column.levels[(self._chances(values, rows).cumsum(0)[:-1] < uniform).sum(0)]
        return self.mean(values, rows) + self._fits[0].residuals[_spread_rows(self._weights, rows, rng)]

    def density(self, values: Mapping[str, Floats], rows: int) -> Floats:
        own = values[self._column.name]
        if self._column.discrete:
            return (self._chances(values, rows) * (self._column.levels[:, None] == own)).sum(0)
        variance = np.average(self._fits[0].residuals ** 2, weights=self._weights)
        return np.exp(-((own - self.mean(values, rows)) ** 2) / (2 * variance)) / np.sqrt(variance)


def _spread_rows(weights: Floats, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in proportion to their weights, in random order, but with next to no sampling error in the proportions."""
    return rng.permutation(
        np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(count) + 0.5) / count).clip(
            max=len(weights) - 1
        )
    )


class Modelled:
    def __init__(
        self,
        sample: Sample,
        formula: Expression,
        outcome: str,
        exposures: Sequence[str],
        settings: EstimateSettings,
        particles: int,
    ) -> None:
        self.sample, self.exposures, self.form = sample, exposures, settings.form
        self._outcome, self._seed = outcome, settings.seed
        self._family = outcome_family(sample, outcome, settings)
        self._flat, self._free = _flatten(formula, {}, _Flat(), count(1)), formula.free - {outcome}
        self._particles = sample.rows * (particles // sample.rows) or min(sample.rows, 10 * particles)
        self._models: dict[tuple[object, ...], _Conditional] = {}
        self.effective_share = 1.0

    def _model(self, name: str, given: Sequence[str], family: Family | None = None) -> _Conditional:
        key = (name, family, *sorted(given))
        if key not in self._models:
            self._models[key] = _Conditional(self, name, sorted(given), family)
        return self._models[key]

    def mean(self, settings: Mapping[str, float]) -> float:
        """Every call uses the same random numbers, so that their noise cancels from a difference."""
        typical = {
            name: np.quantile(self.sample.columns[name].values, 0.5, method="lower") for name in self._free
        }
        state = {
            (name, 0): np.full(self._particles, value, float)
            for name, value in {**typical, **settings}.items()
        }
        weights = self._run(self._flat, state, self._particles, np.random.default_rng(self._seed), top=True)
        if not weights.sum() > 0:
            raise DataError(f"No overlap: the data say nothing about these values of {', '.join(settings)}.")
        self.effective_share = min(
            self.effective_share, float(weights.sum() ** 2 / (weights**2).sum()) / len(weights)
        )
        return float(np.average(state[self._outcome, 0], weights=weights))

    def _run(
        self, flat: _Flat, state: dict[Slot, Floats], rows: int, rng: np.random.Generator, top: bool = False
    ) -> Floats:
        weights, waiting, fixed = np.ones(rows), list(flat.atoms), set(state)
        while waiting:
            atom = next((atom for atom in waiting if state.keys() >= set(atom.given)), None)
            if atom is None:
                raise DataError("This formula can be evaluated for discrete variables only.")
            waiting.remove(atom)
            if not atom.given and not state.keys() & set(atom.of):  # The data are their own best model.
                chosen = _spread_rows(self.sample.weights, rows, rng)
                state.update((slot, self.sample.columns[slot[0]].values[chosen]) for slot in atom.of)
                continue
            known = {slot[0]: state[slot] for slot in atom.given}
            for slot in sorted(atom.of, key=lambda slot: (slot[0] == self._outcome, slot not in state)):
                name, given = slot[0], list(known)
                if slot in state:
                    weights = weights * self._model(name, given).density({**known, name: state[slot]}, rows)
                elif slot == (self._outcome, 0):
                    state[slot] = self._model(name, given, self._family).mean(known, rows)
                else:
                    state[slot] = self._model(name, given).draw(known, rows, rng)
                known[name] = state[slot]
        for denominator in flat.denominators:
            shared = denominator.slots & state.keys()
            if not (top and shared <= fixed):  # A constant goes when the weights are normalised.
                weights = weights / self._inner_mean(
                    denominator, {slot: state[slot] for slot in shared}, rows, rng
                )
        return weights

    def _inner_mean(
        self, flat: _Flat, state: Mapping[Slot, Floats], rows: int, rng: np.random.Generator
    ) -> Floats:
        if rows * _INNER > 5e7:
            raise DataError("This formula nests too many ratios to be evaluated for continuous variables.")
        repeated = {slot: np.repeat(values, _INNER) for slot, values in state.items()}
        result: Floats = self._run(flat, repeated, rows * _INNER, rng).reshape(rows, _INNER).mean(1)
        return np.maximum(result, 1e-300)
