"""Dates that a spreadsheet saved as day numbers."""

import pandas as pd
import pytest

import dagstudio
from dagstudio.api.loading import load

FRAME = pd.DataFrame(
    {
        "visitDate": [43831, 43861, 43891],  # 1 January, 31 January and 1 March 2020
        "left": [43841, 43881, 43921],
        "seen": pd.to_datetime(["2020-01-02", "2020-02-02", "2020-03-04"]),
        "wait": [1, 2, 3],
    }
)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("left - visitDate", [10, 20, 30]),
        ("seen - excel_date(visitDate)", [1, 2, 3]),
        ('excel_date(visitDate) == "2020-01-31"', [0, 1, 0]),
        ('as.Date(visitDate, origin = "1899-12-30") == seen - wait', [1, 1, 1]),
        ("excel_date(seen) == seen", [1, 1, 1]),
    ],
)
def test_they_become_dates_on_request(expression, expected):
    assert load(FRAME, derive=[("new", expression)]).columns["new"].values.tolist() == expected


@pytest.mark.parametrize(
    "expression",
    [
        'left < "2020-01-31"',
        'left < date("2020-01-31")',
        'between(left, "2020-01-01", "2020-02-01")',
        "date(left)",
        "left > seen",
        "seen - left",
        "left - seen",
        "min(seen, left)",
        "ifelse(wait > 1, seen, left)",
    ],
)
def test_they_are_never_set_against_a_date_as_they_are(expression):
    with pytest.raises(dagstudio.DagStudioError, match=r"excel_date\(left\)"):
        load(FRAME, derive=[("new", expression)])


def test_a_date_is_not_compared_with_a_year_or_a_sum():
    for expression in ("seen > 2020", "seen > 2020-01-31"):
        with pytest.raises(dagstudio.DagStudioError, match="not a date"):
            load(FRAME, where=expression)


def test_a_column_named_as_a_date_gets_a_note(tmp_path):
    FRAME.assign(candidate=FRAME.left).to_csv(tmp_path / "d.csv", index=False)
    (note,) = dagstudio.describe(tmp_path / "d.csv").notes
    assert "excel_date(visitDate)" in note
