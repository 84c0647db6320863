"""What was observed in each arm, and whether it is enough for the horizon."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from dagstudio.estimation.adjustment import Adjustment
from dagstudio.estimation.survival.findings import FewEvents, FewFollowed, RarelyFollowed, TimeDoubt
from dagstudio.estimation.survival.follow_up import CENSORED, COMPETING, EVENT, FollowUp
from dagstudio.estimation.survival.results import ArmCounts
from dagstudio.graph import DataError
from dagstudio.tables.table import Floats, Indices

_ENOUGH = 10  # events by the horizon, and rows that are followed to it


def ticks_to(horizon: float) -> list[float]:
    """Round times from 0, and the horizon."""
    power = 10.0 ** floor(log10(horizon / 6))
    step = next(size * power for size in (1, 2, 5, 10, 20) if horizon / (size * power) <= 6)
    return [float(f"{step * count:.6g}") for count in range(floor(horizon / step + 0.5))] + [horizon]


def _observed_risk(follow_up: FollowUp, arm: Indices, weights: Floats) -> float:
    times, places = np.unique(follow_up.times[arm], return_inverse=True)
    endings, weights = follow_up.endings[arm], weights[arm]
    at_risk = np.cumsum(np.bincount(places, weights)[::-1])[::-1]
    free = np.r_[1, np.cumprod(1 - np.bincount(places, weights * (endings != CENSORED)) / at_risk)[:-1]]
    gains = free * np.bincount(places, weights * (endings == EVENT)) / at_risk
    return float(gains[times <= follow_up.horizon].sum())


def arm_counts(adjustment: Adjustment, follow_up: FollowUp, level: float) -> ArmCounts:
    arm, horizon = np.flatnonzero(adjustment.arms[level]), follow_up.horizon
    times, endings = follow_up.times[arm], follow_up.endings[arm]
    return ArmCounts(
        adjustment.exposure.level_name(level),
        [int((times >= tick).sum()) for tick in ticks_to(horizon)],
        int((endings[times <= horizon] == EVENT).sum()),
        int((endings[times <= horizon] == COMPETING).sum()),
        int((endings[times < horizon] == CENSORED).sum()),
        _observed_risk(follow_up, arm, adjustment.sample.weights),
    )


def check_follow_up(adjustment: Adjustment, follow_up: FollowUp) -> Iterator[TimeDoubt]:
    """Past an arm's last time, its risk is known only if nobody was left."""
    exposure, horizon = adjustment.exposure, follow_up.horizon
    if horizon > (longest := follow_up.times.max()):
        raise DataError(
            f"The horizon, {horizon:,.10g}, is past the longest follow-up, {longest:,.6g}. Choose an earlier one."
        )
    groups: dict[str | None, np.ndarray] = {
        exposure.level_name(level): arm > 0 for level, arm in adjustment.arms.items()
    }
    for level, rows in list(groups.items()) or [(None, np.ones(len(follow_up.times), bool))]:
        times, endings = follow_up.times[rows], follow_up.endings[rows]
        if horizon > times.max() and (endings[times == times.max()] == CENSORED).any():
            raise DataError(
                f"The horizon, {horizon:,.10g}, is past the longest follow-up of the rows with "
                f"“{exposure.name}” = {level}, {times.max():,.6g}. Choose an earlier one."
            )
        if (events := int((endings[times <= horizon] == EVENT).sum())) < _ENOUGH:
            yield FewEvents(events, exposure.name, level)
        followed = int((times >= horizon).sum())
        if followed < _ENOUGH and (endings[times < horizon] == CENSORED).any():
            yield FewFollowed(followed, exposure.name, level)


def check_censoring(
    adjustment: Adjustment, level: float | None, followed: Floats, shares: Floats
) -> Iterator[TimeDoubt]:
    """`followed` is each row's chance of not being censored, and `shares` its part in the population."""
    if (share := float(shares @ (followed < 0.02))) > 0.05:
        exposure = adjustment.exposure
        yield RarelyFollowed(share, exposure.name, None if level is None else exposure.level_name(level))
