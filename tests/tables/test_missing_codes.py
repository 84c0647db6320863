import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import dagstudio
from dagstudio.graph import DataError
from dagstudio.project.settings import DataLink, Reading
from dagstudio.tables.missing_words import means_no_answer

RANDOM = np.random.default_rng(5)
AGES = RANDOM.integers(18, 91, 300).tolist()
SCALE = RANDOM.integers(0, 11, 300).tolist()
WEIGHTS = RANDOM.normal(75, 14, 300).round(1).tolist()
INCOMES = RANDOM.lognormal(9, 1, 300).round().tolist()


def column(values, **options):
    return dagstudio.describe(pd.DataFrame({"a": values}), **options).columns[0]


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        (SCALE, [77, 88, 88, 99]),
        (WEIGHTS, [998, 999, 999]),
        (WEIGHTS, [9999.9]),
        (WEIGHTS, [-1, 999.9]),
        ([1, 2] * 100, [7, 9, 9]),
        ([1, 2, 3, 4, 5] * 60, [7] * 3 + [9] * 9),
        ([1, 2, 3, 4, 5] * 60, [8] * 6 + [9] * 2),
        (list(range(1, 31)) * 5, [77] + [88] * 200 + [99] * 2),
        (SCALE, [-9] * 4 + [-8] * 5 + [-7] + [-1] * 6),
        ([-2, -1, 0, 1, 2] * 40, [-99] * 2),
        ([0, 1] * 100, [-9, -9, -8, -1]),
        (AGES, [99] * 8),
        (AGES, [-1] * 5),
        (SCALE, [-1] * 30),
        ([1, 2, 3, 4, 5] * 20, [-1] * 150),
        (INCOMES, [9999] * 12),
        (INCOMES, [999998, 999999] * 3),
        (INCOMES, [-3, -2, -1] * 4),
        (WEIGHTS, [-9] * 3),
    ],
)
def test_codes_are_flagged_together_and_settled_either_way(answers, codes):
    values = [*answers, *codes]
    suspects = column(values).suspects
    assert suspects == [f"{code:g}" for code in sorted(set(codes))]
    pairs = [("a", code) for code in suspects]
    missing, real = column(values, missing_in=pairs), column(values, real_in=pairs)
    assert (missing.problem, missing.missing, missing.mean) == (
        None,
        len(codes),
        pytest.approx(np.mean(answers)),
    )
    assert (real.problem, real.missing, real.mean) == (None, 0, pytest.approx(np.mean(values)))


@pytest.mark.parametrize(
    "values",
    [
        [*AGES, 93, 95, 97, 98, 99, 99],
        list(range(1, 100)) * 3,
        [1, 2, 4, 8] * 50,
        [1, 3, 5, 7, 9] * 50,
        [3, 4, 5, 6, 8] * 50,
        [-1, 1] * 50,
        [-1, 1] * 90 + [2, 3, 4, 5],
        [-1, 0, 1] * 50,
        list(range(-3, 13)) * 20,
        [199, 299, 499, 799, 999] * 20,
        RANDOM.poisson(3, 2000).tolist(),
        RANDOM.normal(3, 2, 2000).round().tolist(),
        ["+", "-", "++"] * 9,
        ["*", "**", "ns"] * 9,
        ["K", "Na", "Cl"] * 9,
    ],
)
def test_honest_columns_are_left_alone(values):
    assert column(values).problem is None


def test_a_code_is_missing_in_its_own_column_only(cli, saved):
    path = saved("pain,age\n" + "".join(f"{row % 11},{60 + row}\n" for row in range(39)) + "99,99\n")
    status, _, errors = cli("describe", path)
    assert status == 1
    assert "“pain” has 99 in 1 row" in errors
    status, output, _ = cli("describe", path, "--json", "--missing-in", "Pain", "99")
    assert (status, [c["missing"] for c in json.loads(output)["columns"]]) == (0, [1, 0])
    assert cli("describe", path, "--real-in", "pain", "99")[0] == 0
    assert cli("describe", path, "--missing-in", "pain", "99", "--missing-in", "age", "-9")[0] == 0
    assert "no column “pian”" in cli("describe", path, "--missing-in", "pian", "99")[2]
    with pytest.raises(DataError, match="list of pairs"):
        dagstudio.describe(path, missing_in=("pain", 99))


def test_saved_codes_stay_when_more_are_given(saved, tmp_path):
    path = saved(
        "x,y\n" + "".join(f"{row % 2},{3 * (row % 2) + row % 4 // 2}\n" for row in range(40)) + "1,88\n5,2\n"
    )
    link = DataLink(str(path), reading=Reading(missing_in=(("y", "88"),)))
    dagstudio.write(replace(dagstudio.parse("x [e] y [o] x -> y"), data=link), tmp_path / "m.dagstudio")
    result = dagstudio.estimate(
        dagstudio.read(tmp_path / "m.dagstudio"), missing_in=[("x", 5)], complete_cases=True
    )
    assert (result.estimate, result.n) == (pytest.approx(3), 40)


def test_calling_a_column_continuous_settles_only_a_lone_code():
    assert column([*SCALE, 99], continuous="a").problem is None
    assert column([*SCALE, 88, 99], continuous="a").suspects == ["88", "99"]
    assert column([*SCALE, 88, 99], categorical="a").problem is None


@pytest.mark.parametrize(
    "label",
    [
        "Don’t know",
        "-8. DK/Refused",
        "N/A",
        "Weiß nicht",
        "Ne sait pas",
        "NS/NC",
        "Não sabe",
        "Не знаю",
        "不知道",
        "모름",
    ],
)
def test_labels_that_mean_no_answer(label):
    assert means_no_answer(label)


@pytest.mark.parametrize(
    "label", ["Refused surgery", "No", "No / don't know", "Missing teeth", "Other", "None"]
)
def test_labels_that_are_answers(label):
    assert not means_no_answer(label)


@pytest.mark.parametrize(("suffix", "write"), [("dta", pyreadstat.write_dta), ("sav", pyreadstat.write_sav)])
def test_labels_give_away_codes_that_leave_no_gap(tmp_path, suffix, write):
    frame = pd.DataFrame(
        {"health": [1.0, 2, 3, 4] * 5, "job": [1.0, 2, 3, 99] * 5, "trust": [*SCALE[:19], 99.0]}
    )
    labels = {
        "health": {1: "Poor", 2: "Fair", 3: "Good", 4: "Don't know", 5: "Refused"},
        "job": {1: "Farm", 2: "Shop", 3: "Office", 99: "Other"},
        "trust": {0: "None", 10: "Full", 99: "Ez dakit"},
    }
    write(frame, path := tmp_path / f"d.{suffix}", variable_value_labels=labels)
    assert [c.suspects for c in dagstudio.describe(path).columns] == [["4"], [], ["99"]]
    for code in (4, "Don't know"):
        health = dagstudio.describe(path, missing_in=[("health", code)]).columns[0]
        assert (health.problem, health.missing, health.levels) == (None, 5, ["Poor", "Fair", "Good"])


def test_r_files_and_ordered_factors():
    trust, region = dagstudio.describe(Path(__file__).parent / "files" / "labelled.rds").columns
    assert (trust.suspects, region.suspects, region.missing) == (["8"], ["NA"], 1)
    levels = ["Low", "Middle", "High", "Refused"]
    assert column(pd.Categorical(levels * 3, levels, ordered=True)).suspects == ["Refused"]


def test_a_star_among_words_or_numbers(saved):
    path = saved("smokes\tdose\n" + "yes\t1.5\nno\t2.5\n*\t*\n" * 4, "tetrad.txt")
    assert [c.suspects for c in dagstudio.describe(path).columns] == [["*"], ["*"]]
    smokes, dose = dagstudio.describe(path, missing_in=[("smokes", "*"), ("dose", "*")]).columns
    assert (smokes.levels, smokes.missing, dose.mean) == (["no", "yes"], 4, 2)
    assert dagstudio.describe(path, real_in=[("dose", "*")]).columns[1].levels == ["*", "1.5", "2.5"]


def test_a_quoted_na_may_be_a_level(saved):
    path = saved('"gene","n"\n' + '"HA",1\n"NA",NA\nNA,3\n"PB",4\n' * 3)
    assert [c.suspects for c in dagstudio.describe(path).columns] == [["NA"], []]
    real = dagstudio.describe(path, real_in=[("gene", "NA")]).columns[0]
    assert (real.problem, real.levels, real.missing) == (None, ["HA", "NA", "PB"], 3)
    assert dagstudio.describe(path, missing="NA").columns[0].missing == 6


def test_na_is_missing_unless_something_says_otherwise(saved, tmp_path):
    frame = pd.DataFrame({"arm": ["drug", None, "placebo"], "n": [1, 2, 3]})
    frame.to_csv(path := tmp_path / "all.csv", index=False, na_rep="NA", quoting=csv.QUOTE_ALL)
    frame.to_excel(sheet := tmp_path / "d.xlsx", index=False, na_rep="NA")
    for file in (path, sheet, saved('"arm","n"\n"EU",1\nNA,2\n"AS",3\n')):
        arm = dagstudio.describe(file).columns[0]
        assert (arm.problem, arm.missing) == (None, 1)
    assert dagstudio.describe(saved("region,n\nEU,1\nNA,2\nAS,3\n")).columns[0].suspects == ["NA"]


def test_a_code_in_single_precision():
    values = np.array([*WEIGHTS, 9999.9], "float32")
    assert column(values).suspects == ["9999.9"]
    assert column(values, missing_in=[("a", 9999.9)]).missing == 1
    assert column(values, real_in=[("a", 9999.9)]).problem is None
