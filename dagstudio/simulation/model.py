"""Sampling, intervening and imagining. A unit is its noise, so holding that fixed gives its counterfactuals."""

import itertools
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from dagstudio.causal.equivalence import representative
from dagstudio.graph import DataError, Edge, Kind
from dagstudio.project import mechanisms
from dagstudio.project.mechanisms import STUDY_END, time_column
from dagstudio.project.settings import Mechanisms
from dagstudio.tables.table import Column, Floats, Table

Noise: TypeAlias = dict[str | Edge, Floats]
Values: TypeAlias = dict[str, Floats]

MAX_CELLS = 300_000_000
_PART_CELLS = 5_000_000  # A sample is drawn in parts, so that its noise is never in memory all at once.
TRUTH_UNITS = 100_000
_NOISES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "gaussian": lambda rng, count: rng.standard_normal(count),
    "uniform": lambda rng, count: rng.uniform(-(3**0.5), 3**0.5, count),
    "skewed": lambda rng, count: rng.standard_exponential(count) - 1,
    "binary": lambda rng, count: rng.logistic(size=count),
    "count": lambda rng, count: rng.uniform(1e-12, 1, count),
    "event": lambda rng, count: rng.standard_exponential(count),
}
_BASE_HAZARD = 0.1  # of an event whose causes and intercept add up to 0
_DROPOUT_HAZARD = 0.08


def _dropout(name: str) -> str:
    """The source of noise that decides when an event's follow-up is cut short."""
    return f"\0dropout {name}"


class StructuralModel:
    def __init__(self, model: Mechanisms) -> None:
        graph = self.graph = mechanisms.graph_of(model)
        self.order = [graph.nodes[node] for node in representative(graph).order]
        self._equations = {equation.name: equation for equation in model.equations}
        self.families = {name: self._equations[name].family for name in self.order}
        self._events = [name for name in self.order if self.families[name] == "event"]
        for name in self._events:
            if time_column(name) in self._equations:
                raise DataError(
                    f"The follow-up of “{name}” needs the name “{time_column(name)}”, which a variable has."
                )
        self._causes: dict[str, list[tuple[str | Edge, float]]] = {name: [] for name in self.order}
        for tail, kind, head, beta in model.coefficients:
            edge = Edge.of(tail, kind, head)
            if edge.kind is Kind.DIRECTED:
                self._causes[edge.head].append((edge.tail, beta))
            else:  # A standard normal cause that gives its two ends the covariance beta.
                self._causes[edge.tail].append((edge, abs(beta) ** 0.5))
                self._causes[edge.head].append((edge, float(np.copysign(abs(beta) ** 0.5, beta))))

    def noise(self, count: int, seed: int) -> Noise:
        return next(self._noise_in_parts(count, seed, batch=0, part=count))

    def _noise_in_parts(self, count: int, seed: int, batch: int, part: int) -> Iterator[Noise]:
        """Each source has its own stream, so an edit to one part of the model leaves the rest of a sample alone."""
        sources: dict[str | Edge, str] = {
            edge: "gaussian" for edge in self.graph.edges if edge.kind is Kind.BIDIRECTED
        }
        sources.update(self.families.items())
        sources.update(dict.fromkeys(map(_dropout, self._events), "event"))
        if count * len(sources) > MAX_CELLS:
            raise DataError(
                f"{count:,} rows of {len(sources):,} variables are more than {MAX_CELLS:,} values, which is the limit."
            )
        streams = {}
        for source in sources:
            spelled = source if isinstance(source, str) else " ".join(source)
            streams[source] = np.random.default_rng([seed, batch, zlib.crc32(spelled.encode())])
        for start in range(0, count, part):
            size = min(part, count - start)
            yield {source: _NOISES[kind](streams[source], size) for source, kind in sources.items()}

    def values(self, noise: Noise, do: Mapping[str, float | Floats] | None = None) -> Values:
        """An event is 1 if it happens by the end of the study, seen or not. Its time is given too, uncensored."""
        values: Values = {}
        for name in self.order:
            own, kind = noise[name], self.families[name]
            if do and name in do:
                values[name] = np.zeros_like(own) + do[name]
                if kind == "event":
                    values[time_column(name)] = np.where(values[name] > 0, 0.0, np.inf)
                continue
            linear = np.full_like(own, self._equations[name].intercept)
            for cause, beta in self._causes[name]:
                linear += beta * (values[cause] if isinstance(cause, str) else noise[cause])
            if not np.all(np.abs(linear) < 1e100) or (kind == "count" and linear.max() > 20):
                raise DataError(
                    f"“{name}” grows too large to simulate. Lower the coefficients of the arrows into it."
                )
            if kind == "count":
                from scipy.stats import poisson

                values[name] = poisson.ppf(own, np.exp(linear))
            elif kind == "event":
                values[time_column(name)] = own / _BASE_HAZARD * np.exp(-linear.clip(-200, 200))
                values[name] = (values[time_column(name)] <= STUDY_END).astype(float)
            else:
                values[name] = (
                    (linear + own > 0).astype(float)
                    if kind == "binary"
                    else linear + self._equations[name].noise_variance ** 0.5 * own
                )
        return values

    def is_binary(self, name: str) -> bool:
        return self.families[name] in ("binary", "event")

    def _recorded(self, noise: Noise, do: Mapping[str, float] | None) -> Values:
        """An event is seen only if it comes before dropping out, and before the end of the study."""
        values, recorded = self.values(noise, do), {}
        for name in (name for name in self.order if self._equations[name].recorded):
            recorded[name] = values[name]
            if name in self._events:
                times, last = (
                    values[time_column(name)],
                    np.minimum(noise[_dropout(name)] / _DROPOUT_HAZARD, STUDY_END),
                )
                recorded[name] = (times <= last).astype(float)
                recorded[time_column(name)] = np.minimum(times, last)
        for name in self.order:
            if (variable := self._equations[name].indicates) in recorded:
                for title in [variable, time_column(variable)] if variable in self._events else [variable]:
                    recorded[title] = np.where(values[name] == 1, recorded[title], np.nan)
        return recorded

    def _sampled_parts(self, count: int, seed: int, do: Mapping[str, float] | None) -> Iterator[Noise]:
        """The noise of `count` units in whom every selected variable is above zero."""
        selected = self.graph.roles.selected
        part = max(_PART_CELLS // len(self.order), 1000)
        if not selected:
            yield from self._noise_in_parts(count, seed, 0, part)
            return
        size = max(count, 5000)
        found = 0
        for batch in itertools.count():
            if batch * size > 1000 * max(found, 5):
                raise DataError(
                    f"Fewer than 1 in 1,000 units have {' and '.join(sorted(selected))} above zero. Raise the intercept."
                )
            for noise in self._noise_in_parts(size, seed, batch, part):
                values = self.values(noise, do)
                kept = np.flatnonzero(np.logical_and.reduce([values[name] > 0 for name in selected]))
                kept = kept[: count - found]
                if len(kept):
                    yield {source: draws[kept] for source, draws in noise.items()}
                found += len(kept)
                if found == count:
                    return

    def sampled_noise(self, count: int, seed: int) -> Noise:
        parts = list(self._sampled_parts(count, seed, None))
        return {source: np.concatenate([part[source] for part in parts]) for source in parts[0]}

    def sample(self, rows: int, seed: int, do: Mapping[str, float] | None = None) -> Table:
        self.graph.require(do or ())
        for name, value in (do or {}).items():
            if not np.isfinite(value) or (self.is_binary(name) and value not in (0, 1)):
                raise DataError(f"“{name}” cannot be set to {value:g}.")
        hidden = {name for name in self.order if not self._equations[name].recorded}
        values: Values = {}
        done = 0
        for noise in self._sampled_parts(rows, seed, do):
            part = self._recorded(noise, do)
            values = values or {name: np.empty(rows) for name in part}
            size = len(noise[self.order[0]])
            for name, whole in values.items():
                whole[done : done + size] = part[name]
            done += size
        binary = set(filter(self.is_binary, self.order))
        columns = [
            Column(name, whole, declared="binary" if name in binary else "continuous")
            for name, whole in values.items()
        ]
        if not columns:
            raise DataError("Every variable is unobserved or selected, so there is nothing to record.")
        indicators = {name for name in hidden if self._equations[name].indicates}
        sentences = ["These data are simulated."]
        if hidden - indicators:
            sentences.append("Unobserved and selected variables are left out.")
        if indicators:
            sentences.append("A value is blank where its indicator is 0.")
        return replace(
            Table.of(columns),
            notes=[" ".join(sentences)],
            simulated=True,
        )

    def true_mean(self, outcome: str, do: Mapping[str, float], seed: int) -> float:
        """The same units are used for every intervention, so that chance cancels from a difference."""
        units = min(TRUTH_UNITS, MAX_CELLS // 20 // len(self.order))
        return float(self.values(self.noise(units, seed + 1), do)[outcome].mean())

    def true_effect(
        self,
        exposures: list[str],
        outcome: str,
        seed: int,
        treated: bool = False,
        hold: Mapping[str, float] | None = None,
        horizon: float | None = None,
    ) -> float:
        """1 against 0 for a binary exposure, and per unit for another; all exposures move together.

        With a `horizon`, the outcome is an event, and the effect is on its risk by then.
        """
        units = min(TRUTH_UNITS, MAX_CELLS // 20 // len(self.order))
        noise = self.noise(units, seed + 1)
        seen = self.values(noise)
        step = (
            1.0
            if len(exposures) > 1 or self.is_binary(exposures[0])
            else float(seen[exposures[0]].std()) / 4 or 1.0
        )
        middles = {name: 0.5 if self.is_binary(name) else seen[name] for name in exposures}
        low, high = (
            self.values(noise, {**(hold or {}), **{n: middles[n] + side * step / 2 for n in exposures}})[
                outcome if horizon is None else time_column(outcome)
            ]
            for side in (-1, 1)
        )
        if horizon is not None:
            low, high = (low <= horizon).astype(float), (high <= horizon).astype(float)
        return float((high - low)[seen[exposures[0]] == 1 if treated else slice(None)].mean() / step)
