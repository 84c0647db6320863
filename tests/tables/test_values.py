"""Values that are easily read as something else: long integers, dates and labelled numbers."""

from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

import dagstudio

CLINICS = [731_000_000_000_000_000 + row % 6 for row in range(24)]


def first(data, **options):
    return dagstudio.describe(data, **options).columns[0]


def lines(cells):
    return "a,b\n" + "".join(f"{cell},1\n" for cell in cells)


def test_long_identifiers_stay_apart(saved, tmp_path):
    parquet.write_table(pa.table({"a": [*CLINICS, None]}), tmp_path / "d.parquet")
    texts = pd.DataFrame({"a": map(str, CLINICS), "b": 1})
    pyreadstat.write_dta(texts, tmp_path / "d.dta")
    texts.to_excel(tmp_path / "d.xlsx", index=False)
    for data in (
        saved(lines([*CLINICS, "NA"])),
        *(tmp_path / f"d.{suffix}" for suffix in ("parquet", "dta", "xlsx")),
        *(
            pd.DataFrame({"a": CLINICS}).astype(kind)
            for kind in ("int64", "uint64", "Int64", object, "category")
        ),
    ):
        assert first(data).levels == sorted(set(map(str, CLINICS)))


def test_identifiers_that_are_longer_still_or_come_late(saved):
    assert first(saved(lines(10**22 + clinic for clinic in CLINICS))).distinct == 6
    assert first(saved(lines([1] * 500 + CLINICS))).distinct == 7


def test_identifiers_that_were_rounded_before_are_reported(saved, tmp_path):
    rounded = pd.DataFrame({"clinic": [7.31e17, 7.32e17, 7.33e17] * 4, "b": 1})
    rounded.to_excel(tmp_path / "d.xlsx", index=False)
    rounded.to_stata(tmp_path / "d.dta", write_index=False)
    pd.DataFrame({"hhid": range(201_900_100, 201_900_140)}, dtype="float32").to_stata(
        tmp_path / "f.dta", write_index=False
    )
    for data in (
        saved(lines(["7.31E+17", "7.32E+17"] * 4)),
        *(tmp_path / name for name in ("d.xlsx", "d.dta", "f.dta")),
    ):
        assert "rounded off" in first(data).problem
    assert first(tmp_path / "d.xlsx", continuous="clinic").mean == pytest.approx(7.32e17)
    assert first(pd.DataFrame({"a": [1e3, 2e16, 2e16, 5e19]})).problem is None


def test_integer64():
    clinic, cost = dagstudio.describe(Path(__file__).parent / "files" / "integer64.rds").columns
    assert (clinic.levels, clinic.missing) == (["900000000000000001", "900000000000000002"], 1)
    assert (cost.mean, cost.missing) == (1, 1)


def mean_day(*dates):
    return pytest.approx(sum((day - date(1970, 1, 1)).days for day in dates) / len(dates))


def test_two_digit_years_are_not_in_the_future(saved):
    found = dagstudio.describe(saved(lines(["25/03/62", "01/02/88", "7-Jun-03", "2001-04-05"])))
    assert found.columns[0].mean == mean_day(
        date(1962, 3, 25), date(1988, 2, 1), date(2003, 6, 7), date(2001, 4, 5)
    )
    assert found.notes == ["The column “a” has two-digit years, which are read as 1962 to 2003."]


def test_two_digit_years_that_could_be_in_either_century_are_reported(saved):
    now = date.today().year
    for years in ([now - 2, now + 3], [now + 1, now + 4], range(now - 95, now - 3, 4)):
        assert "two-digit year" in first(saved(lines(f"25/03/{year % 100:02}" for year in years))).problem
    assert "two-digit year" in first(saved(lines(["19-03-15", "20-11-02"]))).problem


def test_a_day_first_date_leaves_the_other_dates_alone(saved, tmp_path):
    expected = mean_day(date(2021, 6, 28), date(2021, 1, 9), date(2021, 3, 4))
    assert first(saved(lines(["28/06/2021", "2021-01-09", "04/03/2021"]))).mean == expected
    pd.DataFrame({"a": ["28/06/2021", date(2021, 1, 9), "04/03/2021"], "b": 1}).to_excel(
        tmp_path / "d.xlsx", index=False
    )
    assert first(tmp_path / "d.xlsx").mean == expected


def test_the_mean_of_labelled_codes(tmp_path):
    codes = [1, 2, 2, 2] * 10
    frame = pd.DataFrame(
        {"treated": codes, "sex": codes, "y": [10 * code + row % 3 for row, code in enumerate(codes)]}
    )
    labels = {"treated": {1: "0", 2: "1"}, "sex": {1: "Male", 2: "Female"}}
    pyreadstat.write_dta(frame, path := tmp_path / "d.dta", variable_value_labels=labels)
    assert [column.mean for column in dagstudio.describe(path).columns[:2]] == [0.75, None]
    model = dagstudio.parse("treated [e] y [o] treated -> y")
    assert dagstudio.estimate(model, path, reference=1).estimate == pytest.approx(-10, abs=0.3)


@pytest.mark.parametrize("twin", ["north.", "ｎｏｒｔｈ"])
def test_levels_that_nearly_match_get_a_note(saved, twin):
    assert twin in dagstudio.describe(saved(lines(["north", "south", twin]))).notes[0]
