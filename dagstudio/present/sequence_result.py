"""The sequences that an estimate compared, as the API returns them."""

from dataclasses import dataclass

from dagstudio.estimation.contrasts import Interval
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.sequential.results import Course


@dataclass(frozen=True)
class TimeResult:
    exposure: str
    n: int  # rows that followed the sequence up to and including this exposure, and were seen again
    effective_n: float
    unlikely: float  # the share with under a 1% chance of following it here


@dataclass(frozen=True)
class SequenceResult:
    name: str
    levels: dict[str, str]
    mean: float
    ci: Interval
    overlap: list[TimeResult]


def _name(course: Course, estimation: Estimation) -> str:
    columns, exposures = estimation.task.sample.columns, estimation.task.plan.exposures
    own = [(columns[name], level) for name, level in course.levels if name in exposures]
    if len(own) > 1 and all(column.kind == "binary" and column.has_plain_baseline for column, _ in own):
        is_off = {level == column.level_name(column.baseline) for column, level in own}
        if len(is_off) == 1:
            return "Never" if is_off.pop() else "Always"
    return ", ".join(level for _, level in own)


def named_courses(estimation: Estimation) -> dict[str, Course]:
    return {_name(course, estimation): course for course in estimation.effects.courses}


def sequence_results(estimation: Estimation) -> list[SequenceResult]:
    return [
        SequenceResult(
            name,
            dict(course.levels),
            course.mean,
            course.ci,
            [TimeResult(one.exposure, one.rows, one.effective_rows, one.unlikely) for one in course.times],
        )
        for name, course in named_courses(estimation).items()
    ]
