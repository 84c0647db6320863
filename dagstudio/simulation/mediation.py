"""The true direct and indirect effects in a structural model."""

from collections.abc import Collection
from typing import NamedTuple

from dagstudio.simulation.model import MAX_CELLS, TRUTH_UNITS, Noise, StructuralModel
from dagstudio.tables.table import Floats


class TrueParts(NamedTuple):
    direct: float
    indirect: float
    total: float


def true_parts(
    model: StructuralModel,
    exposure: str,
    outcome: str,
    mediators: Collection[str],
    seed: int,
    drawn_given: Collection[str] | None = None,
) -> TrueParts:
    """1 against 0 for a binary exposure, and per unit for another.

    With `drawn_given` they are interventional: each unit takes the mediators of another with the same such covariates.
    """
    units = min(TRUTH_UNITS, MAX_CELLS // 20 // len(model.order))
    noise = model.noise(units, seed + 1)
    lenders = (
        noise if drawn_given is None else _alike(model, noise, model.noise(units, seed + 2), drawn_given)
    )

    def mean(own: float | Floats, source: float | Floats, lenders: Noise = lenders) -> float:
        lent = model.values(lenders, {exposure: source})
        return float(
            model.values(noise, {exposure: own} | {name: lent[name] for name in mediators})[outcome].mean()
        )

    if model.families[exposure] == "binary":
        middle = mean(1, 0)
        return TrueParts(middle - mean(0, 0), mean(1, 1) - middle, mean(1, 1, noise) - mean(0, 0, noise))
    doses = model.values(noise)[exposure]
    step = float(doses.std()) / 8 or 1.0
    above, below = doses + step, doses - step
    return TrueParts(
        (mean(above, doses) - mean(below, doses)) / (2 * step),
        (mean(doses, above) - mean(doses, below)) / (2 * step),
        (mean(above, above, noise) - mean(below, below, noise)) / (2 * step),
    )


def _alike(model: StructuralModel, noise: Noise, fresh: Noise, covariates: Collection[str]) -> Noise:
    """Fresh noise, except for all that the covariates come from."""
    graph = model.graph.structure
    kept = set(graph.decode(graph.ancestors(graph.encode(covariates))))
    return fresh | {
        source: draws
        for source, draws in noise.items()
        if kept & ({source} if isinstance(source, str) else {source.tail, source.head})
    }
