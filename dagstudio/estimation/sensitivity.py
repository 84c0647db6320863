"""How strong a hidden confounder would have to be: Cinelli and Hazlett (2020), and the E-value.

For the flexible estimate, the bound of Chernozhukov et al. (2022) has the same form, with another scale.
"""

from dataclasses import dataclass, field
from math import exp, isclose, sqrt

import numpy as np
from scipy import special

from dagstudio.estimation.plan import Effects
from dagstudio.graph import DataError
from dagstudio.stats.regression import Fit
from dagstudio.tables.table import Floats


@dataclass(frozen=True)
class Bound:
    """A confounder `times` as strong as the benchmark."""

    times: int
    r2_exposure: float
    r2_outcome: float
    estimate: float


@dataclass(frozen=True)
class Sensitivity:
    robustness_value: float
    robustness_value_alpha: float
    partial_r2: float
    e_value: float
    e_value_ci: float
    e_value_approximate: bool
    benchmark: str | None
    bounds: list[Bound]
    impossible: list[int]  # multiples of the benchmark with no bound, as they leave nothing of the exposure
    linear_estimate: float  # of the least-squares fit with the same covariates
    estimate: float  # that the robustness value is about: the flexible one, or else that of least squares
    is_of_result: bool  # whether that is the estimate shown
    bias_scale: float = field(repr=False)
    of_mediators: bool = False  # The hidden confounder is one of the mediators and the outcome.


def adjusted_estimate(estimate: float, scale: float, r2_exposure: float, r2_outcome: float) -> float:
    return estimate - float(np.sign(estimate)) * scale * sqrt(r2_outcome * r2_exposure / (1 - r2_exposure))


def _robustness(f: float) -> float:
    return (sqrt(f**4 + 4 * f * f) - f * f) / 2 if f > 0 else 0.0


def _e_value(ratio: float) -> float:
    ratio = max(ratio, 1 / ratio)
    return ratio + sqrt(ratio * (ratio - 1))


def _squares(fit: Fit) -> float:
    return float(fit.weights @ fit.residuals**2)


def _partial_r2(fit: Fit, name: str) -> float:
    """The share of what the other terms leave that this variable explains."""
    places = [place for place, kept in enumerate(fit.kept) if fit.owners[kept] == name]
    own: Floats = fit.coefficients[places]
    gain = float(own @ np.linalg.solve(fit.inverse[np.ix_(places, places)], own))
    return gain / (gain + _squares(fit)) if gain else 0.0


def sensitivity(found: Effects, benchmark: str | None) -> Sensitivity:
    model, contrast = found.adjustment, found.contrasts[0]
    if model is None or len(model.steps) > 1:
        raise DataError(
            "Sensitivity to hidden confounding is worked out for adjustment, with a binary or numeric exposure."
        )
    if found.decompositions and (benchmark or not found.correction):
        raise DataError(
            "For direct and indirect effects, sensitivity is worked out for the flexible method, with no benchmark."
        )
    sample, name = model.sample, model.exposure.name
    exposure = model.dose
    response, spread = model.task.outcome.values, float(exposure.std())
    design = np.column_stack([model.covariates, (exposure - exposure.mean()) / spread])
    owners = [model.task.plan.part_of.get(owner, owner) for owner in model.owners]  # a benchmark's columns
    full = Fit("linear", design, response, sample.weights, [*owners, name])
    assignment = Fit("linear", model.covariates, exposure, sample.weights, owners)
    freedom, estimate = sample.rows - len(full.kept), float(full.coefficients[-1]) / spread
    scale = sqrt(_squares(full) / _squares(assignment))
    f = abs(estimate) / scale if scale else 1e6
    f_critical = float(special.stdtrit(freedom - 1, 0.975)) / sqrt(freedom - 1)
    if sample.clusters is not None and scale:  # The classical error would be too small.
        error = sample.std_error(full.influence(np.eye(len(full.kept))[-1])) / spread
        f_critical = sample.critical_value(len(full.kept)) * error / scale
    linear_estimate = estimate
    if correction := found.correction:
        estimate = contrast.estimate
        representer = sample.rows * correction.weights / sample.weights
        scale = sqrt(sample.mean(correction.residuals**2) * sample.mean(representer**2))
        f = abs(estimate) / scale if scale else 1e6
        reach = sample.critical_value(model.terms) * sample.std_error(correction.effect.influence)
        f_critical = reach / scale if scale else 0.0

    covariates = [] if found.decompositions else list(dict.fromkeys(owners[1:]))
    if benchmark is not None and benchmark not in covariates:
        raise DataError(f"The benchmark “{benchmark}” must be one of the adjusted variables.")
    if correction:  # The learners see curves, so a benchmark's strength must count them too.
        curves, names = sample.design(model.task.plan.adjusted, "spline")
        names = [model.task.plan.part_of.get(owner, owner) for owner in names]
        full = Fit(
            "linear", np.column_stack([curves, design[:, -1]]), response, sample.weights, [*names, name]
        )
        assignment = Fit("linear", curves, exposure, sample.weights, names)
    strengths = {other: (_partial_r2(assignment, other), _partial_r2(full, other)) for other in covariates}
    benchmark = benchmark or max(
        strengths, key=lambda other: strengths[other][0] * strengths[other][1], default=None
    )
    bounds = []
    impossible = []
    for times in (1, 2, 3) if benchmark else ():
        on_exposure, on_outcome = strengths[benchmark or ""]
        if times * on_exposure >= 1 - on_exposure:
            impossible.append(times)
            continue
        r2_exposure = times * on_exposure / (1 - on_exposure)
        link = times * on_exposure**2 / ((1 - times * on_exposure) * (1 - on_exposure))
        growth = ((sqrt(times) + sqrt(link)) / sqrt(1 - link)) ** 2
        r2_outcome = min(1.0, growth * on_outcome / max(1 - on_outcome, 1e-300))
        worst = adjusted_estimate(estimate, scale, r2_exposure, r2_outcome)
        if model.levels and model.task.outcome.kind == "binary":
            worst = min(max(worst, -1.0), 1.0)  # No difference in risk is larger.
        bounds.append(Bound(times, r2_exposure, r2_outcome, worst))
    if contrast.risk_ratio and contrast.risk_ratio.ci:
        ratios = [contrast.risk_ratio.estimate, *contrast.risk_ratio.ci]
    else:
        # A risk's slope over the risk is its log ratio per unit. The other is VanderWeele and Ding's (2017) rule.
        is_risk = model.task.outcome.kind == "binary"
        step = 1 / sample.mean(response) if is_risk else 0.91 / float(response.std())
        ratios = [
            exp(max(-100, min(100, value * step))) for value in (contrast.estimate, *(contrast.ci or (0, 0)))
        ]
    nearest = 1.0 if ratios[1] <= 1 <= ratios[2] else min(map(_e_value, ratios[1:]))
    return Sensitivity(
        _robustness(f),
        _robustness(f - f_critical),
        f * f / (1 + f * f),
        _e_value(ratios[0]),
        nearest,
        contrast.risk_ratio is None,
        benchmark,
        bounds,
        impossible,
        linear_estimate,
        estimate,
        isclose(estimate, contrast.estimate, rel_tol=1e-6),
        scale,
        of_mediators=bool(found.decompositions),
    )
