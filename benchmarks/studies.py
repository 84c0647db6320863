"""Simulated tables whose graph is known, for measuring discovery."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.graph import Edge, Graph, Kind

_BENDS = (np.abs, lambda x: np.sin(1.7 * x), lambda x: np.tanh(2.5 * x), lambda x: np.exp(-x * x))
_NOISES = {
    "normal": lambda rng, rows: rng.normal(size=rows),
    "skewed": lambda rng, rows: rng.exponential(size=rows),
    "uniform": lambda rng, rows: rng.uniform(-1.73, 1.73, rows),
    "heavy": lambda rng, rows: rng.standard_t(3, rows) / 1.7,
}


def _unit(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


@dataclass(frozen=True)
class Study:
    """Every variable is scaled as it is drawn, so that neither variances nor names give the order away."""

    columns: int
    degree: float  # edges at a variable, on average
    rows: int
    weights: tuple[float, float] = (0.4, 1.0)
    noise: str = "normal"
    curved: float = 0.0  # the share of edges
    discrete: float = 0.0  # the share of variables
    levels: tuple[int, ...] = (2, 3)  # Two or three are text, and more are a scale.
    uneven: bool = False  # The noise grows with one parent.
    exponentiated: bool = False
    gaps: float = 0.0  # the share of cells
    hidden: int = 0  # further variables, each a cause of three

    def draw(self, seed: int) -> tuple[pd.DataFrame, Graph]:
        rng, rows = np.random.default_rng(seed), self.rows
        names = [f"x{number}" for number in rng.permutation(self.columns)]
        acting = {f"hidden{number}": rng.normal(size=rows) for number in range(self.hidden)}
        edges = [
            Edge(cause, Kind.DIRECTED, str(name)) for cause in acting for name in rng.choice(names, 3, False)
        ]
        recorded = {}
        for place, name in enumerate(names):
            chosen = np.flatnonzero(rng.random(place) < self.degree / (self.columns - 1))
            edges += [Edge(names[earlier], Kind.DIRECTED, name) for earlier in chosen]
            value = _NOISES[self.noise](rng, rows)
            for cause in (acting[edge.tail] for edge in edges if edge.head == name):
                is_bent = rng.random() < self.curved and len(np.unique(cause)) > 7
                shaped = _unit(_BENDS[rng.integers(len(_BENDS))](cause)) if is_bent else cause
                value += rng.choice([-1, 1]) * rng.uniform(*self.weights) * shaped
            if self.uneven and (causes := [edge.tail for edge in edges if edge.head == name]):
                value += rng.normal(size=rows) * (1 + np.tanh(acting[causes[0]]))
            acting[name] = recorded[name] = _unit(value)
            if rng.random() < self.discrete:
                count = rng.choice(self.levels)
                codes = np.digitize(value, np.quantile(value, np.arange(1, count) / count))
                acting[name] = _unit(codes)
                recorded[name] = np.array(list("bca"))[codes] if count < 4 else codes
            elif self.exponentiated:
                recorded[name] = np.exp(acting[name])
        frame = pd.DataFrame(recorded).sort_index(axis=1)
        return frame.mask(rng.random(frame.shape) < self.gaps) if self.gaps else frame, Graph.of(
            acting, edges
        )


def true_class(dag: Graph) -> list[Edge]:
    return list(edges_of(Pattern.class_of(dag.structure).structure))


def errors(found, truth) -> int:
    """The pairs whose edges differ: the structural Hamming distance."""
    first, second = (
        {frozenset((a, b)): Edge.of(a, Kind(kind), b) for a, kind, b in edges} for edges in (found, truth)
    )
    return sum(first.get(pair) != second.get(pair) for pair in first | second)
