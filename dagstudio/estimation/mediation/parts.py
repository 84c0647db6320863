"""From the mean outcomes under mixed exposures to the direct, the indirect and the total effect."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.contrasts import Contrast, Quantity, Step
from dagstudio.estimation.mediation.decomposition import Decomposition
from dagstudio.estimation.plan import Task
from dagstudio.project.question import is_indirect
from dagstudio.tables.table import Column

# The mean outcome with the exposure at the first value, and the mediators as they would be at the second.
MixedMean = Callable[[float, float], Quantity]


class Variables(NamedTuple):
    mediators: list[Column]
    later: list[Column]  # confounders of the mediators and the outcome that follow the exposure

    @staticmethod
    def of(task: Task) -> "Variables":
        plan, columns = task.plan, task.sample.columns
        later = [name for name in plan.others if name not in plan.mediators]
        return Variables([columns[name] for name in plan.mediators], [columns[name] for name in later])


def by_level(
    adjustment: Adjustment, mixed: MixedMean, mean_under: Callable[[float], Quantity]
) -> list[Decomposition]:
    """Each level against the reference."""
    reference, *others = adjustment.arms
    totals = adjustment.contrasts(lambda level, _: mean_under(level))
    found = []
    for step, level, total in zip(adjustment.steps, others, totals, strict=True):
        low, middle, high = mixed(reference, reference), mixed(level, reference), mixed(level, level)
        found.append(
            Decomposition(
                adjustment.between(step, middle, low),
                adjustment.between(step, high, middle),
                adjustment.between(step, high, low),
                total,
                _share(adjustment, step, high.minus(middle), high.minus(low)),
            )
        )
    return found


def per_unit(adjustment: Adjustment, direct: Quantity, total: Quantity) -> list[Decomposition]:
    step, indirect = adjustment.steps[0], total.minus(direct)
    around, through, whole = (adjustment.contrast(step, part) for part in (direct, indirect, total))
    return [Decomposition(around, through, whole, whole, _share(adjustment, step, indirect, total))]


def _share(adjustment: Adjustment, step: Step, part: Quantity, whole: Quantity) -> Contrast:
    size = whole.value or 1e-12
    share = part.value / size
    return adjustment.contrast(step, Quantity(share, (part.influence - share * whole.influence) / size))


def asked_for(task: Task, decompositions: Sequence[Decomposition]) -> list[Contrast]:
    return [one.indirect if is_indirect(task.estimand.effect) else one.direct for one in decompositions]
