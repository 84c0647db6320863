"""A formula evaluated by fitted conditional models, where its variables are not all discrete.

The formula is flattened into conditionals, each of one variable. Particles are drawn through them: a
variable that has no value yet is sampled, and one that has is weighted by its density. With no
fraction this is the parametric g-formula. A denominator is the same kind of sum, and is estimated for
each particle by an inner sample.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from dagstudio.causal.expression import Expression, Probability, Sum, parts
from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.outcome_model import refuse_aliased
from dagstudio.estimation.plan import Task
from dagstudio.graph import DataError
from dagstudio.project.question import Family
from dagstudio.stats.design import Basis, matrix
from dagstudio.stats.regression import Fit
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, Floats, Indices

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


class Conditional(Protocol):
    """One variable given others, whose `values` have one entry for each of `rows` particles."""

    def mean(self, values: Mapping[str, Floats], rows: int) -> Floats: ...

    def draw(self, values: Mapping[str, Floats], rows: int, rng: np.random.Generator) -> Floats: ...

    def density(self, values: Mapping[str, Floats], rows: int) -> Floats: ...


class _Regressed:
    """One variable given others: a regression with the residuals as noise, or a chain of logistic regressions."""

    def __init__(
        self, model: "Modelled", name: str, given: Sequence[str], family: Family | None = None
    ) -> None:
        self._model, sample = model, model.sample
        self._column, self._weights = sample.columns[name], sample.weights
        self._bases = [
            Basis.of(sample.columns[other], "linear" if other in model.exposures else model.form)
            for other in given
        ]
        self._switches = [
            other
            for other in given
            if other in model.held or (other in model.exposures and sample.columns[other].discrete)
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
        """Main effects, and their products with each discrete exposure and each held mediator."""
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
            return chosen_levels(self._column, self._chances(values, rows), rng)
        return self.mean(values, rows) + self._fits[0].residuals[self._model.drawn_rows(rows, rng)]

    def density(self, values: Mapping[str, Floats], rows: int) -> Floats:
        own = values[self._column.name]
        if self._column.discrete:
            return (self._chances(values, rows) * (self._column.levels[:, None] == own)).sum(0)
        variance = np.average(self._fits[0].residuals ** 2, weights=self._weights)
        return np.exp(-((own - self.mean(values, rows)) ** 2) / (2 * variance)) / np.sqrt(variance)


def chosen_levels(column: Column, chances: Floats, rng: np.random.Generator) -> Floats:
    """`chances` has a row for each level and a column for each particle."""
    uniform = (rng.permutation(chances.shape[1]) + 0.5) / chances.shape[1]
    return np.asarray(column.levels[(chances.cumsum(0)[:-1] < uniform).sum(0)])


class Evaluation(ABC):
    """A formula by particles. A subclass says how a variable is modelled."""

    def __init__(
        self,
        sample: Sample,
        formula: Expression,
        outcome: str,
        exposures: Sequence[str],
        seed: int,
        particles: int,
    ) -> None:
        self.sample, self.exposures = sample, exposures
        self._outcome, self._seed, self._particles = outcome, seed, particles
        self._flat, self._free = _flatten(formula, {}, _Flat(), count(1)), formula.free - {outcome}
        self._models: dict[tuple[object, ...], Conditional] = {}
        self.is_thin = False  # A few particles have nearly all the weight.

    @abstractmethod
    def conditional(self, name: str, given: Sequence[str], mean_only: bool) -> Conditional: ...

    def drawn_rows(self, count: int, rng: np.random.Generator) -> Indices:
        """In proportion to their weights, in random order, but with next to no sampling error in the proportions."""
        weights = self.sample.weights
        rows = np.searchsorted(weights.cumsum() / weights.sum(), (np.arange(count) + 0.5) / count)
        return rng.permutation(rows.clip(max=len(weights) - 1))

    def _model(self, name: str, given: Sequence[str], mean_only: bool = False) -> Conditional:
        key = (name, mean_only, *sorted(given))
        if key not in self._models:
            self._models[key] = self.conditional(name, sorted(given), mean_only)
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
        self.is_thin |= bool(weights.sum() ** 2 / (weights**2).sum() < 0.02 * len(weights))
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
                chosen = self.drawn_rows(rows, rng)
                state.update((slot, self.sample.columns[slot[0]].values[chosen]) for slot in atom.of)
                continue
            known = {slot[0]: state[slot] for slot in atom.given}
            for slot in sorted(atom.of, key=lambda slot: (slot[0] == self._outcome, slot not in state)):
                name, given = slot[0], list(known)
                if slot in state:
                    weights = weights * self._model(name, given).density({**known, name: state[slot]}, rows)
                elif slot == (self._outcome, 0):
                    state[slot] = self._model(name, given, mean_only=True).mean(known, rows)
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


class Modelled(Evaluation):
    """By linear, logistic and Poisson regressions."""

    def __init__(self, task: Task, exposures: Sequence[str], particles: int) -> None:
        sample, plan, settings = task.sample, task.plan, task.settings
        assert plan.formula is not None
        particles = sample.rows * (particles // sample.rows) or min(sample.rows, 10 * particles)
        super().__init__(sample, plan.formula, plan.outcome, exposures, settings.seed, particles)
        self.form, self.held = settings.form, dict(task.estimand.hold)
        self._family = outcome_family(sample, plan.outcome, settings)

    def conditional(self, name: str, given: Sequence[str], mean_only: bool) -> Conditional:
        return _Regressed(self, name, given, self._family if mean_only else None)
