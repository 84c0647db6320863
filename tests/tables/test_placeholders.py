"""The codes of particular surveys and databases, and honest columns that resemble them."""

from datetime import date

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dagstudio

RANDOM = np.random.default_rng(3)
SCALE = RANDOM.integers(0, 8, 240).tolist()
COSTS = RANDOM.integers(100, 20_000, 240).tolist()
VISITS = [date(2019, 5, day) for day in range(1, 31)]
MEAN_VISIT = (date(2019, 5, 15) - date(1970, 1, 1)).days + 0.5


def column(source, **options):
    source = pd.DataFrame({"a": source}) if isinstance(source, list) else source
    return dagstudio.describe(source, **options).columns[0]


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (SCALE, [-818] * 6 + [-121] * 2),
        (SCALE, [-10] * 9 + [-3, -1] * 4),
        (SCALE, [55, 66, 77, 88, 99]),
        (COSTS, [7777, 9999] * 20),
        (COSTS, [8888] * 20),
    ],
)
def test_every_code_is_flagged(answers, codes):
    suspects = column(answers + codes).suspects
    assert suspects == [str(code) for code in sorted(set(codes))]
    settled = column(answers + codes, missing_in=[("a", code) for code in suspects])
    assert (settled.problem, settled.mean) == (None, pytest.approx(np.mean(answers)))


@pytest.mark.parametrize("values", [[*SCALE, 55], [-20, -10, 0, 10, 20] * 30, list(range(-10, 11)) * 9])
def test_the_same_numbers_may_be_answers(values):
    assert column(values).problem is None


@pytest.mark.parametrize("placeholder", [date(9999, 12, 31), date(1900, 1, 1)])
@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "parquet"])
def test_a_placeholder_date_is_flagged(tmp_path, placeholder, form):
    dates = [*VISITS, placeholder, placeholder]
    if form == "parquet":
        pd.DataFrame({"a": dates}).to_parquet(path := tmp_path / "a.parquet")
    else:
        (path := tmp_path / "a.csv").write_text("a,b\n" + "".join(f"{day:{form}},x\n" for day in dates))
    assert column(path).suspects == [str(placeholder)]
    pairs = [("a", str(placeholder))]
    missing = column(path, missing_in=pairs)
    assert (missing.problem, missing.missing, missing.mean) == (None, 2, MEAN_VISIT)
    assert column(path, real_in=pairs).problem is None


def test_a_series_may_start_in_1900():
    assert column([date(year, 1, 1) for year in range(1900, 1950)]).problem is None


def test_sas_writes_a_colon_before_the_time():
    assert column(["02JAN1970:12:00:00", "04JAN1970:12:00:00"]).mean == 2.5


def test_an_identifier_with_dashes_is_no_date():
    read = column(["512-44-1234", "078-05-1120", "219-09-9999"])
    assert (read.kind, read.problem) == ("categorical", None)


@pytest.mark.parametrize(
    ("labels", "suspects"),
    [
        (["SC", "VA", "NC"], []),
        (["K", "Cl", "Mg", "Ca", "Na"], []),
        (["SI", "NO", "NC"], ["3"]),
        (["Yes", "No", "DK"], ["3"]),
        (["Yes", "No", "Not assessed"], ["3"]),
        (["Yes", "No", "Don't want to answer"], ["3"]),
        (["Never", "Ever", "Unknown if ever smoked"], ["3"]),
    ],
)
def test_a_label_is_judged_beside_the_others(tmp_path, labels, suspects):
    frame = pd.DataFrame({"a": np.tile(np.arange(1.0, len(labels) + 1), 20)})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels={"a": dict(enumerate(labels, 1))})
    assert column(tmp_path / "a.sav").suspects == suspects
