"""Simulated annealing on a lattice. A node is offered many places at once, and takes one by its cost."""

import numpy as np

from dagstudio.drawing.layout.costs import Costs
from dagstudio.drawing.layout.curves import Points
from dagstudio.drawing.layout.lattice import Lattice
from dagstudio.drawing.layout.layers import Floats, Integers, evenly_spread
from dagstudio.drawing.layout.order import Order
from dagstudio.drawing.layout.problem import Problem

_COLD = 0.12
_OFFERS = 170  # places for a node to choose from, besides those nearby
_LAXEST = 0.2
FINAL_SWEEPS = 2  # with no randomness left
_NEARBY = np.array([(along, across) for along in range(-2, 3) for across in range(-2, 3)]).T


class Search:
    def __init__(self, problem: Problem, order: Order, lattice: Lattice, costs: Costs, fixed: Floats) -> None:
        """`fixed` has a row for every node, of which only those of the fixed nodes matter."""
        self._order = order
        self._lattice = lattice
        self._costs = costs
        self._ends = problem.ends or ()
        self._centres = fixed.astype(np.float32)
        self._columns = lattice.columns.astype(np.float32)
        self._rows = lattice.rows.astype(np.float32)
        self._column = [0] * len(fixed)
        self._row = [0] * len(fixed)

    def run(self, seed: int, sweeps: int, heat: float) -> tuple[float, Floats]:
        """The cost and the centres after cooling from `heat` over so many sweeps of the nodes."""
        rng = np.random.default_rng(seed)
        nodes = self._order.sequence
        for sweep in range(sweeps + FINAL_SWEEPS):
            progress = min(1.0, sweep / sweeps)
            temperature = heat * (_COLD / heat) ** progress if sweep < sweeps else 0.0
            strictness = min(1.0, _LAXEST + progress)
            for node in rng.permutation(nodes).tolist():
                columns, rows = self._offers(node, rng)
                spots = np.array([self._columns[columns], self._rows[rows]])
                cost = self._costs.at(node, spots, self._centres, strictness)
                best = (cost - temperature * rng.gumbel(size=len(cost))).argmin()
                self._move(node, int(columns[best]), int(rows[best]))
        total = sum(self._costs.at(node, self._centres[node, :, None], self._centres)[0] for node in nodes)
        return float(total), self._centres.astype(float)

    def resume_at(self, centres: Floats) -> None:
        for node in self._order.sequence:
            along, across = centres[node]
            self._move(node, int(self._columns.searchsorted(along)), int(self._rows.searchsorted(across)))

    def start_from(self, sketch: Points) -> None:
        """Stretches the sketch over the lattice."""
        lattice, nodes = self._lattice, self._order.sequence
        along, across = _filling(sketch.real[nodes]), _filling(sketch.imag[nodes])
        if self._ends:
            line = across[nodes.index(self._ends[0])]
            across = np.interp(across, [0, line, 1], [0, 0.5, 1])
        for node, forward, sideways in zip(nodes, along, across, strict=True):
            column = int(np.clip(forward * len(self._columns), self._window(node)[0], lattice.last[node]))
            row = len(self._rows) // 2 if node in self._ends else int(sideways * len(self._rows))
            self._move(node, column, row)

    def _window(self, node: int) -> tuple[int, int]:
        """The first and last columns that are after the node's causes and before its effects."""
        order, lattice, column = self._order, self._lattice, self._column
        after_causes = (
            column[other] + order.steps(other, node, lattice.stride) for other in order.before[node]
        )
        before_effects = (
            column[other] - order.steps(node, other, lattice.stride) for other in order.after[node]
        )
        return max([int(lattice.first[node]), *after_causes]), min([int(lattice.last[node]), *before_effects])

    def _move(self, node: int, column: int, row: int) -> None:
        self._column[node] = column
        self._row[node] = row
        self._centres[node] = self._columns[column], self._rows[row]

    def _offers(self, node: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
        """All the places in the node's window, or those nearby and a sample of the rest."""
        first, last = self._window(node)
        if node in self._ends:
            return np.arange(first, last + 1), np.full(last + 1 - first, self._row[node])
        height = len(self._rows)
        total = (last + 1 - first) * height
        if total <= _OFFERS + _NEARBY.shape[1]:
            return np.divmod(np.arange(total) + first * height, height)
        near_columns = np.minimum(np.maximum(_NEARBY[0] + self._column[node], first), last)
        near_rows = np.minimum(np.maximum(_NEARBY[1] + self._row[node], 0), height - 1)
        anywhere = (rng.random(_OFFERS) * total).astype(int) + first * height
        return np.divmod(np.concatenate([near_columns * height + near_rows, anywhere]), height)


def _filling(values: Floats) -> Floats:
    """Between 0 and 1, in the same order, and half way to being evenly spread."""
    return (evenly_spread(values) + (values - values.min()) / (np.ptp(values) + 1e-6)) / 2
