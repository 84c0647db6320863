"""When and how each row's follow-up ended, and the horizon by which risks are compared."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import floor, isfinite, log10
from typing import NamedTuple

import numpy as np

from dagstudio.estimation.contrasts import event_level
from dagstudio.graph import DataError
from dagstudio.project.question import Estimand
from dagstudio.project.settings import revised
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import DATE_LABEL, Column, Floats, complete_rows

CENSORED, EVENT, COMPETING = 0, 1, 2
ENDING = "\0ending"  # the name of the column that holds those codes
TIME = "\0time"
MOST_ENDINGS = 12
FOLLOWED_AT_DEFAULT = 0.2  # the share of each arm that is still followed at the default horizon
_MOST_ARMS = 30
_HARDLY = 0.1  # the ratio of the shares of censored rows and of events that have a time


@dataclass(frozen=True, eq=False)
class FollowUp:
    times: Floats
    endings: Floats
    horizon: float

    @staticmethod
    def of(sample: Sample, estimand: Estimand) -> "FollowUp":
        assert estimand.time
        assert estimand.horizon
        return FollowUp(sample.columns[estimand.time].values, sample.columns[ENDING].values, estimand.horizon)


class Timed(NamedTuple):
    """The outcome is 1 for an event by the horizon, and is missing if the time or the status is.

    The estimand leaves nothing to a default.
    """

    columns: tuple[Column, ...]
    estimand: Estimand


def follow_up_names(estimand: Estimand) -> list[str]:
    """The columns that `timed` has added, which every sample needs."""
    return [estimand.time, ENDING] if estimand.time else []


def named_gaps(counts: Mapping[str, int], outcome: str) -> dict[str, int]:
    """For a reader, the gaps of a timed outcome are those of its status and those of its time."""
    if TIME not in counts and ENDING not in counts:
        return dict(counts)
    names = {ENDING: outcome, TIME: "follow-up time"}
    return {names.get(name, name): count for name, count in counts.items() if name != outcome}


def is_date(column: Column) -> bool:
    return column.is_date or column.label == DATE_LABEL


def may_mark_censoring(column: Column) -> bool:
    """In a column called “censored”, 1 means the event as often as its absence."""
    return "cens" in column.name.lower() and not column.value_labels


def is_mere_tail(time: Column) -> bool:
    """Whether what looks like a missing code, such as 99, is just among the longest of times that thin out."""
    if time.is_text or not time.suspects or not all(code.isdigit() for code in time.suspects):
        return False
    suspected = np.isin(time.values, [float(code) for code in time.suspects])
    others = time.values[~suspected & ~np.isnan(time.values)]
    return bool(0 < suspected.sum() <= 3 and len(others) and time.values[suspected].max() <= 3 * others.max())


def require_time(estimand: Estimand) -> None:
    given = [key for key in ("entry", "status", "censored", "horizon") if getattr(estimand, key) is not None]
    if given and not estimand.time:
        raise DataError(
            f"The setting “{given[0]}” is for a time to an event. Choose the column of the time too."
        )


def timed(
    columns: tuple[Column, ...],
    exposures: frozenset[str],
    outcomes: frozenset[str],
    estimand: Estimand,
    time: Column,
    entry: Column | None,
    status: Column | None,
) -> Timed:
    by_name = {column.name: column for column in columns}
    if len(outcomes) != 1 or not (status or outcomes <= by_name.keys()):
        return Timed(columns, estimand)  # The planner will say what is lacking.
    (outcome,) = outcomes
    status = status or by_name[outcome]
    if status.problem:
        raise DataError(status.problem)
    if status.values is time.values:
        raise DataError(
            f"“{time.name}” says when follow-up ended. Choose the status column that says how it did."
        )
    times = _durations(time, entry)
    event, censored = _event_and_censored(status, estimand)
    endings = np.select([status.values == event, status.values == censored], [EVENT, CENSORED], COMPETING)
    endings = np.where(np.isnan(status.values), np.nan, endings)
    _require_censoring_times(entry, time, times, endings, f"“{status.name}” = {status.level_name(censored)}")
    lacking = np.isnan(endings) | np.isnan(times)
    arms = [by_name[name] for name in sorted(exposures) if name in by_name]
    horizon = estimand.horizon
    if horizon is None:
        horizon = _default_horizon(np.where(lacking, np.nan, times), arms, estimand)
    if not (isfinite(horizon) and horizon > 0):
        raise DataError(f"The horizon must be a time after 0, and is {horizon:g}.")
    happened = (endings == EVENT) & (times <= horizon)
    if not happened.any():
        raise DataError(
            f"No row has the event “{status.level_name(event)}” by the horizon, {horizon:,.10g}. "
            f"It is in the units of the follow-up, which runs to {np.nanmax(times):,.10g}."
        )
    names = {0.0: status.level_name(censored), 1.0: status.level_name(event)}
    by_name[outcome] = Column(
        outcome,
        np.where(lacking, np.nan, happened),
        value_labels=names,
        is_text=not status.has_plain_baseline,  # so that a guess at the event is still reported
        declared="binary",
    )
    # A variable for the time or the status is part of the outcome, and must never be adjusted for.
    kept = [
        one for one in by_name.values() if one.values is not time.values and one.values is not status.values
    ]
    added = [
        Column(TIME, times, declared="continuous"),
        Column(ENDING, endings, declared="categorical"),
    ]
    is_guessed = estimand.event is None and estimand.censored is None and len(status.levels) > 1
    resolved = revised(estimand, time=TIME, horizon=horizon, event=None if is_guessed else names[1])
    return Timed((*kept, *added), resolved)


def _require_censoring_times(
    entry: Column | None, time: Column, times: Floats, endings: Floats, censored: str
) -> None:
    """If only the events have a time, nobody is left to stand for the others."""
    of_censored, of_events = (~np.isnan(times[endings == ending]) for ending in (CENSORED, EVENT))
    if len(of_censored) and len(of_events) and of_censored.mean() < _HARDLY * of_events.mean():
        blank = max(filter(None, [time, entry]), key=lambda column: np.isnan(column.values).sum())
        raise DataError(
            f"“{blank.name}” is blank in {np.count_nonzero(~of_censored):,} of the {len(of_censored):,} rows with "
            f"{censored}. Give those who had no event the end of their follow-up: when they were last seen, or "
            "when the study ended."
        )


def _durations(time: Column, entry: Column | None) -> Floats:
    for column in filter(None, [time, entry]):
        if column.is_text:
            raise DataError(f"“{column.name}” holds text, and a time must be a number or a date.")
    if is_date(time) and entry is None:
        raise DataError(f"“{time.name}” holds dates. Choose the column with the date of entry too.")
    if entry and is_date(time) != is_date(entry):
        raise DataError(f"“{entry.name}” and “{time.name}” must both be dates, or both be numbers.")
    times = time.values - entry.values if entry else time.values
    if early := int((times < 0).sum()):
        fault = f"before “{entry.name}”" if entry else "negative"
        raise DataError(
            f"“{time.name}” is {fault} in {early:,} of the rows. Correct them, or filter them out."
        )
    if np.isinf(times).any():
        raise DataError(
            f"“{time.name}” is infinite in some rows. Give the time at which they were last seen."
        )
    return times


def _event_and_censored(status: Column, estimand: Estimand) -> tuple[float, float]:
    levels = status.levels
    if not 0 < len(levels) <= MOST_ENDINGS:
        raise DataError(
            f"“{status.name}” has {len(levels):,} values, so it cannot say how follow-up ended. "
            "Choose a status column that does."
        )
    status = replace(status, declared="categorical")
    event = None if estimand.event is None else status.value_of(estimand.event)
    censored = None
    if estimand.censored == "0" and not status.value_labels:
        censored = 0.0  # It need not occur, as everyone may have been followed to the end.
    elif estimand.censored is not None:
        censored = status.value_of(estimand.censored)
    if event is not None and event == censored:
        raise DataError(f"“{status.level_name(event)}” cannot be both the event and the level for censoring.")
    if event is None and censored is None and len(levels) == 2 and not may_mark_censoring(status):
        event = event_level(status, None)
    others = [float(level) for level in levels if level not in (event, censored)]
    if len(others) == 1 and event is None and (censored is not None or others[0] != 0):
        event = others.pop()
    if event is not None and censored is None and len(others) < 2:
        censored = others[0] if others else event - 1
    if event is None or censored is None:
        raise DataError(
            f"“{status.name}” has the values {', '.join(map(status.level_name, levels))}. Say which is the event, "
            "and which means censored. Any other is a competing event."
        )
    return event, censored


def _default_horizon(times: Floats, exposures: list[Column], estimand: Estimand) -> float:
    """A round time at which enough of every arm is still followed."""
    known = complete_rows([Column("", times), *exposures])
    times, groups = times[known], [slice(None)]
    if not (times > 0).any():
        raise DataError(f"No row has a follow-up time above 0 in “{estimand.time}”.")
    arms = [one.taken(known) for one in exposures if one.is_factor or estimand.reference is not None]
    if arms and len(arms[0].levels) <= _MOST_ARMS:
        groups = [arms[0].values == level for level in arms[0].levels]
    latest = min(float(np.quantile(times[rows], 1 - FOLLOWED_AT_DEFAULT, method="lower")) for rows in groups)
    latest = latest or float(times[times > 0].min())
    if np.mean(times == latest) > 0.05:  # Follow-up was planned to end then.
        return latest
    unit = 10.0 ** (floor(log10(latest)) - 1)
    return float(f"{floor(latest / unit + 1e-9) * unit:.2g}")
