"""What the adjusted set does to an estimate, in a simulated sample so large that chance plays no part."""

from typing import NamedTuple

import numpy as np

from dagstudio.graph import Kind, QuestionError
from dagstudio.project import Document, mechanisms
from dagstudio.simulation.model import StructuralModel, Values
from dagstudio.tables.table import Floats

_UNITS, _CELLS, _SEED = 200_000, 3_000_000, 1
_DRAWN_OF_ALL, _DRAWN_OF_ALIKE = 900, 300
_GROUP = 400  # units behind each point of a binary outcome, whose single values would show nothing
_GROUPS_OF_ALL, _GROUPS_OF_ALIKE = 150, 50
_POWERS = (1, 2, 3)  # of each covariate, as a binary or counted effect bends the regression
_CURVED = ("binary", "count", "event")  # the families that are not linear in their causes


class Demonstration(NamedTuple):
    """The points are rows of exposure and outcome. For a binary outcome, each is the mean of a group."""

    truth: float
    estimate: float
    everyone: Floats
    compared: Floats  # selected units that are alike in what is adjusted for
    level: str  # of a lone adjusted variable among those compared: "low", "high", "no", "yes", or "" if mixed
    binary_exposure: bool
    binary_outcome: bool
    precision: float  # Finer digits than this would show the simulation's own error.


def demonstrate(document: Document) -> Demonstration:
    roles = document.graph.roles
    if len(roles.exposures) != 1 or len(roles.outcomes) != 1:
        raise QuestionError("The numbers need one exposure and one outcome.")
    (exposure,), (outcome,) = roles.exposures, roles.outcomes
    model = StructuralModel(mechanisms.of(document))
    if model.families[exposure] == "count" and model.families[outcome] in _CURVED:
        # Its long tail would pull the slope from the true effect even with a valid set.
        raise QuestionError("With a count as the exposure, the numbers need a linear outcome.")
    held = _held(document, model, exposure, outcome)
    units = max(min(_UNITS, _CELLS // len(model.order)), _DRAWN_OF_ALL)
    sample = model.values(model.sampled_noise(units, _SEED))
    if not np.ptp(sample[exposure]):
        raise QuestionError(f"“{document.caption(exposure)}” does not vary in the simulated sample.")
    covariates = sorted(name for name in roles.adjusted - {exposure, outcome} if np.ptp(sample[name]))
    design = _design(sample, covariates, units)
    points = np.column_stack([sample[exposure], sample[outcome]])
    as_risks = model.is_binary(outcome)
    of_all = min(_GROUP * _GROUPS_OF_ALL, units) if as_risks else _DRAWN_OF_ALL
    of_alike = min(_GROUP * _GROUPS_OF_ALIKE, units // 5) if as_risks else _DRAWN_OF_ALIKE
    population = model.values(model.noise(of_all, _SEED + 1))
    everyone = np.column_stack([population[exposure], population[outcome]])
    compared, level = points[:of_alike] if roles.selected else everyone, ""
    if covariates:
        alike = _by_likeness(design, points)[:of_alike]
        compared = points[alike]
        if len(covariates) == 1:
            level = _level(design[alike, 1], model.is_binary(covariates[0]))
    return Demonstration(
        truth=model.true_effect([exposure], outcome, _SEED, hold=held),
        estimate=_adjusted_effect(design, sample[exposure], sample[outcome], model.is_binary(exposure)),
        everyone=_risks(everyone) if as_risks else everyone,
        compared=_risks(compared) if as_risks else compared,
        level=level,
        binary_exposure=model.is_binary(exposure),
        binary_outcome=as_risks,
        precision=float(everyone[:, 1].std() / sample[exposure].std()) / 2,
    )


def _held(document: Document, model: StructuralModel, exposure: str, outcome: str) -> dict[str, float]:
    """For a direct effect, the outcome's other causes. Where the outcome is linear, their values do not matter."""
    effect = document.question.estimand.effect
    if effect == "total":
        return {}
    if effect != "direct" or model.families[outcome] in _CURVED:
        raise QuestionError("The numbers are for a total effect, or a direct effect on a linear outcome.")
    arrows = (edge for edge in document.graph.edges if edge.kind is Kind.DIRECTED and edge.head == outcome)
    return {arrow.tail: 0.0 for arrow in arrows if arrow.tail != exposure}


def _design(sample: Values, covariates: list[str], units: int) -> Floats:
    scores = [(sample[name] - sample[name].mean()) / sample[name].std() for name in covariates]
    return np.column_stack([np.ones(units), *(score**power for score in scores for power in _POWERS)])


def _coefficients(design: Floats, values: Floats) -> Floats:
    """The powers of a binary covariate repeat each other, which least squares tolerates."""
    return np.asarray(np.linalg.lstsq(design.T @ design, design.T @ values, rcond=1e-11)[0], dtype=float)


def _adjusted_effect(design: Floats, exposure: Floats, outcome: Floats, is_binary: bool) -> float:
    if is_binary:
        untreated, treated = (
            _coefficients(design[arm], outcome[arm]) for arm in (exposure == 0, exposure == 1)
        )
        return float(design.mean(axis=0) @ (treated - untreated))
    left = exposure - design @ _coefficients(design, exposure)
    if left.var() < 1e-10 * exposure.var():
        raise QuestionError("The adjusted variables fix the exposure, so there is nothing to compare.")
    return float(left @ outcome / (left @ left))


def _by_likeness(design: Floats, points: Floats) -> np.ndarray:
    """The units by distance from one stratum, in the exposure and outcome that their covariates predict.

    The stratum lies to one side of the first covariate, so that it stands out from the middle of the cloud. That
    is the side with the higher outcome, so a variable and its proxy show the same people however they are coded.
    """
    predicted = design @ _coefficients(design, points) / (points.std(axis=0) + 1e-12)
    first = design[:, 1] if design[:, 1] @ points[:, 1] > 0 else -design[:, 1]
    low, high = np.quantile(first, [0.8, 0.9])
    centre = np.median(predicted[(low <= first) & (first <= high)], axis=0)
    return np.argsort(((predicted - centre) ** 2).sum(axis=1), kind="stable")


def _level(scores: Floats, is_binary: bool) -> str:
    below, above = ("no", "yes") if is_binary else ("low", "high")
    share_above = np.mean(scores > 0)
    return above if share_above > 0.95 else below if share_above < 0.05 else ""


def _risks(points: Floats) -> Floats:
    """Of groups with much the same exposure."""
    ordered = points[np.argsort(points[:, 0], kind="stable")]
    return np.array([group.mean(axis=0) for group in np.array_split(ordered, max(len(points) // _GROUP, 1))])
