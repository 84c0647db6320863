"""Whether an outcome looks like a follow-up time, or like an event with such a time beside it.

The numbers alone cannot tell a follow-up time from an income, so the columns' names and labels decide.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dagstudio.estimation.contrasts import event_level
from dagstudio.estimation.survival.follow_up import is_date, may_mark_censoring
from dagstudio.graph import DataError
from dagstudio.tables.table import Column, Table

_UNIT = r"(days?|weeks?|wks?|months?|mos?|years|yrs|duration|dur|tenure|spell|t|tt|stop)"
_FOLLOW_UP = re.compile(
    r"\b(follow ?up\w*|fup?|fu(time|days|months|years|yrs)|surv\w*|tte|tstop|lenfol|os|pfs|dfs|rfs|efs"
    r"|person ?(time|years|yrs|days|months)|pyrs|pyears|permth|(time|days|weeks|months|years) ?(to|until)\b.*)\b"
)
_TIME = re.compile(r"\b([a-z]?|event|death|obs|cens|fail|stop|exit|life|os|pfs|dfs|rfs)times?\d?\b")
_OTHER_TIME = re.compile(
    r"\b(age|birth\w*|born|dob|educ\w*|school\w*|reaction|response|travel|commute|sleep|screen|wait\w*|since|per"
    r"|of day|part|full|spent|times|smok\w*|work\w*|exper\w*|stamp|baseline)\b"
)
_VISIT = re.compile(r"\d ?(days?|weeks?|wks?|months?|mos?|years?|yrs?)\b")  # as in “weight at 24 months”
_EVENT = re.compile(
    r"\b([a-z]{0,4}status|[a-z]{0,2}stat|[a-z]?event\w*|death\w*|dead|died|deceased|mort\w*|cens\w*|cnsr|relapse\w*|recur\w*"
    r"|progress\w*|fail\w*|churn\w*|arrest\w*|delta|vital)\b"
)
_OTHER_STATUS = re.compile(
    r"\b(marital|smok\w*|employ\w*|socio\w*|econ\w*|insur\w*|er|pr|her2|hiv|meno\w*|perf\w*)\b"
)
_ENTRY = re.compile(
    r"\b(entry|enter\w*|t?start\w*|begin|enrol\w*|baseline|index|random\w*|diag\w*|dx|admi\w*|join\w*)\b"
)
_EXIT = re.compile(r"\b(exit|end|t?stop|last|left|out)\b")
_MOST_ENDINGS = 4
_FEWEST_TIMES = 3


@dataclass(frozen=True)
class Unheeded:
    """The names are those of columns. `choices` are the likely pairs of an event and a level for censoring."""

    outcome_is_time: bool
    time: str
    entry: str | None
    status: str | None  # None if there is only a time
    choices: tuple[tuple[str, str], ...]
    is_clear: bool  # Both columns are named for it.


@dataclass(eq=False)
class UnheededTime(DataError):
    found: Unheeded


def _words(column: Column) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", f"{column.name} {'' if is_date(column) else column.label}")
    return " ".join(re.findall(r"[a-z0-9]+", spaced.lower()))


def _is_recorded(column: Column, beside: Column) -> bool:
    """A time that only the events have is no follow-up."""
    has_time = ~np.isnan(column.values)
    shares = [has_time[beside.values == level].mean() for level in beside.levels]
    return bool(shares) and bool(min(shares) > 0.1 * max(shares) or has_time.mean() > 0.8)


def _timeliness(column: Column) -> int:
    """3 for a name of follow-up, 2 for a time, 1 for a mere unit of time, and 0 for anything else."""
    words = _VISIT.sub("", _words(column))
    if column.is_text or is_date(column) or _OTHER_TIME.search(words):
        return 0
    rank = (
        3
        if _FOLLOW_UP.search(words)
        else 2
        if _TIME.search(words)
        else bool(re.search(rf"\b{_UNIT}\b", words))
    )
    is_time = rank and len(column.levels) >= _FEWEST_TIMES and column.levels[0] >= 0
    is_calendar = is_time and column.levels[0] > 1800 and column.levels[-1] < 2200
    return int(rank) if is_time and not is_calendar else 0


def _is_named_as_event(column: Column) -> bool:
    labels = " ".join(list(column.value_labels.values())[:_MOST_ENDINGS]).lower()
    words = _words(column)
    return bool(_EVENT.search(f"{words} {labels}")) and not _OTHER_STATUS.search(words)


def _has_few_levels(column: Column) -> bool:
    return column.discrete and 2 <= len(column.levels) <= _MOST_ENDINGS


def _shared(first: Column, second: Column) -> int:
    """The words that two names have in common, as “stroke” and “stroke_days” do."""
    return len(set(_words(first).split()) & set(_words(second).split()))


def _earliness(status: Column, time: Column) -> float:
    """How much shorter the times of one status are, as those of events are. It is 0 unless that is clear."""
    known = ~(np.isnan(status.values) | np.isnan(time.values))
    marks, times = status.values[known] != status.baseline, time.values[known]
    if not (known.any() and np.ptp(times) and 0 < marks.mean() < 1):
        return 0.0
    earliness = -float(np.corrcoef(marks, times)[0, 1])
    return earliness if earliness > max(0.1, 3 / len(times) ** 0.5) else 0.0


def _choices(status: Column) -> tuple[tuple[str, str], ...]:
    name, levels = status.level_name, status.levels
    if len(levels) > 2:
        return tuple((name(level), name(status.baseline)) for level in levels if level != status.baseline)
    likely = (name(event_level(status, None)), name(status.baseline))
    return (
        (likely, likely[::-1]) if may_mark_censoring(status) or not status.has_plain_baseline else (likely,)
    )


def _spans(columns: list[Column], status: Column) -> Iterator[tuple[Column, Column]]:
    """Pairs of an entry and an exit."""
    entries = [one for one in columns if _ENTRY.search(_words(one)) and not one.is_text]
    for end in columns:
        words = _words(end)
        is_named = _EXIT.search(words) or (
            is_date(end) and (_FOLLOW_UP.search(words) or _EVENT.search(words))
        )
        if not is_named or end.is_text or end.discrete or not _is_recorded(end, status):
            continue
        for start in entries:
            is_alike = start is not end and is_date(start) == is_date(end) and not start.discrete
            if is_alike and _is_recorded(start, status) and not (end.values < start.values).mean() > 0.02:
                yield start, end


def _times_beside(status: Column, columns: list[Column]) -> Iterator[tuple[tuple[int, ...], Unheeded]]:
    """Each with what ranks it."""
    is_event = _is_named_as_event(status)
    for column in columns:
        if not (rank := _timeliness(column)) or not _is_recorded(column, status):
            continue
        shared, earliness = _shared(column, status), _earliness(status, column)
        # Another column that is named as an event has the better claim, unless the times say otherwise.
        rivals = [
            _earliness(one, column) for one in columns if _is_named_as_event(one) and _has_few_levels(one)
        ]
        is_named = is_event or shared > 0
        is_plain = rank == 3 or (rank == 2 and " " not in _words(column))
        if is_named or earliness > max(rivals, default=0.0) or (is_plain and not rivals):
            found = Unheeded(False, column.name, None, status.name, _choices(status), is_named and rank > 1)
            yield (found.is_clear, shared, column.name[0] == status.name[0], rank), found
    for start, end in _spans(columns, status):
        if is_event or _earliness(status, end.with_values(end.values - start.values)):
            found = Unheeded(False, end.name, start.name, status.name, _choices(status), is_event)
            yield (is_event, _shared(end, status), False, 2 + (not is_date(end))), found


def _time_beside(status: Column, columns: list[Column]) -> Unheeded | None:
    if len(status.levels) > 2 and not _is_named_as_event(status) and status.baseline != 0:
        return None
    ranked = list(_times_beside(status, columns))
    return max(ranked, key=lambda entry: entry[0])[1] if ranked else None


def _status_beside(time: Column, columns: list[Column]) -> Unheeded | None:
    if not (rank := _timeliness(time)):
        return None
    statuses = [
        one for one in columns if (_is_named_as_event(one) or _shared(one, time)) and _has_few_levels(one)
    ]
    if not statuses:
        return Unheeded(True, time.name, None, None, (), is_clear=False) if rank == 3 else None
    status = max(statuses, key=lambda one: (_shared(one, time), one.name[0] == time.name[0]))
    return Unheeded(True, time.name, None, status.name, _choices(status), rank > 1)


def _is_misplaced(cause: Column, outcome: Column) -> bool:
    """Whether a column that is drawn as a cause is the outcome's time or status all the same, by its name and its numbers."""
    status, time = (outcome, cause) if _has_few_levels(outcome) else (cause, outcome)
    is_named = _timeliness(time) > 1 and (status is outcome or _is_named_as_event(status))
    return _has_few_levels(status) and is_named and _earliness(status, time) > 0


def unheeded_time(table: Table, outcome: str, causes: frozenset[str]) -> Unheeded | None:
    """`causes` are the columns that the diagram puts before the exposure."""
    column = table.columns[outcome]
    others = [
        one
        for name, one in table.columns.items()
        if name != outcome and (name not in causes or _is_misplaced(one, column))
    ]
    return (_time_beside if _has_few_levels(column) else _status_beside)(column, others)


def is_named_for_follow_up(column: Column) -> bool:
    """Whether it is called a later event, such as a relapse, or the time of one."""
    return _timeliness(column) > 1 or (_has_few_levels(column) and _is_named_as_event(column))
