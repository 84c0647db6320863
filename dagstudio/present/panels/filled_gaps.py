"""The Estimate panel's rows about gaps."""

from collections.abc import Iterator

from dagstudio.estimation.estimate import Estimation
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.estimate_result import EstimateResult
from dagstudio.present.filled_gaps import (
    is_possible,
    tipping_side,
    tipping_summary,
)
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.words import Estimated, Words, figure, numbers


def beside_complete_rows(result: EstimateResult) -> Iterator[Section]:
    if not (complete := result.complete_cases):
        return
    lines: tuple[tuple[str, Estimated, str], ...] = (
        (f"All {result.n:,} rows", result, "This is the estimate above."),
        (f"{complete.n:,} complete", complete, "This is what leaving out the rows with gaps would give."),
    )
    whiskers = [Whisker(one.estimate, one.ci) for _, one, _ in lines]
    rows = [
        Row("", detail, cells=(title, numbers(one).replace("95% CI ", ""), whisker))
        for (title, one, detail), whisker in zip(lines, whiskers, strict=True)
    ]
    columns = (Column("Rows"), Column("With 95% CI", "number"), forest_column(whiskers))
    yield Section("Missing values", lambda: rows, columns=columns)


def tipping_rows(estimation: Estimation, words: Words) -> Parts:
    if not (points := estimation.tipping_points):
        return
    yield from tipping_summary(estimation, words)
    is_risk = estimation.event is not None
    rows = [
        Row(
            "",
            f"Their predicted mean is {figure(point.predicted)}.",
            cells=(
                tipping_side(point, words),
                f"{point.rows:,}",
                *(
                    figure(shift) if is_possible(point, shift, is_risk) else "never"
                    for shift in (point.to_edge, point.to_zero)
                ),
            ),
        )
        for point in points
    ]
    columns = (
        Column("Shift to zero"),
        *(Column(title, "number") for title in ("Rows", "Interval", "Estimate")),
    )
    yield Section("Shift to zero", lambda: rows, columns=columns)
