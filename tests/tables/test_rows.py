"""Rows that are not data, and rows that must not be lost."""

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.graph import DataError

RANDOM = np.random.default_rng(8)
PEOPLE = pd.DataFrame(
    {
        "age": RANDOM.integers(20, 80, 60),
        "weight": RANDOM.normal(75, 12, 60).round(1),
        "smokes": RANDOM.integers(0, 2, 60),
    }
)
NAMES = {
    "numbers": list(range(1, 61)),
    "codes": [f"S{row}" for row in range(60)],
    "words": ["".join(RANDOM.choice(list("abcdefg"), 7)).title() for _ in range(60)],
}
BLOCKS = {
    "mean": [("Keskiarvo", "mean", 2)],
    "rounded": [("Ortalama", "mean", 1), ("Sapma", "std", 1)],
    "total": [("Total (n=60)", "sum", 1)],
    "foreign total": [("Yhteensä", "sum", 0)],
    "unlabelled": [("", "mean", 3), ("", "std", 3)],
    "median": [("Median", "median", 2)],
    "range": [("Min", "min", 1), ("Max", "max", 1)],
    "count": [("Anzahl", "count", 0)],
    "many": [
        ("Pienin", "min", 1),
        ("Suurin", "max", 1),
        ("Ka", "mean", 2),
        ("Kh", "std", 2),
        ("Lkm", "count", 0),
    ],
    "unknown": [("Mean", "mean", 2), ("Skewness", "skew", 2)],
}


def summaries(block):
    return pd.DataFrame(
        [{"id": label, **PEOPLE.agg(name).round(digits)} for label, name, digits in BLOCKS[block]]
    )


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("block", BLOCKS)
@pytest.mark.parametrize("above", [False, True])
def test_summary_rows_are_left_out(tmp_path, names, block, above):
    people = PEOPLE.assign(id=NAMES[names])[["id", *PEOPLE]]
    pd.concat([summaries(block), people] if above else [people, summaries(block)]).to_csv(
        tmp_path / "d.csv", index=False
    )
    found = dagstudio.describe(tmp_path / "d.csv")
    assert (found.rows, found.columns[3].kind) == (60, "binary")
    assert found.columns[2].mean == pytest.approx(PEOPLE.weight.mean())
    assert "left out" in found.notes[0]
    assert not any(column.problem for column in found.columns)


def test_summaries_at_both_ends_of_a_sheet(tmp_path):
    rows = [summaries("total"), PEOPLE.assign(id=NAMES["codes"]), pd.DataFrame([{}]), summaries("rounded")]
    pd.concat(rows).to_excel(tmp_path / "d.xlsx", index=False)
    found = dagstudio.describe(tmp_path / "d.xlsx")
    assert found.rows == 60
    assert found.notes == ["3 rows sum up the others, and are left out: “Total (n=60)”, “Ortalama”, “Sapma”."]


@pytest.mark.parametrize("name", ["Max", "SD", "Total", "Min"])
def test_real_rows_with_suspicious_names_stay(saved, name):
    people = PEOPLE.assign(id=NAMES["words"]).to_csv(index=False)
    assert dagstudio.describe(saved(people + f"44,81.3,1,{name}\n")).rows == 61


@pytest.mark.parametrize("last", ["3,3,3", "1,1,1", "5,5,5"])
def test_real_rows_that_equal_a_statistic_stay(saved, last):
    answers = pd.DataFrame(np.random.default_rng(1).integers(1, 6, (80, 3)), columns=list("abc"))
    assert dagstudio.describe(saved(answers.to_csv(index=False) + last + "\n")).rows == 81


def visits(count=400, **changed):
    lines = ["who,dose,remark,score", *(f"P{row},{row / 4},fine,{row % 7}" for row in range(count))]
    for name, line in changed.items():
        lines[int(name.removeprefix("line")) - 1] = line
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("line", [2, 30, 350, 399])
@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ('P,1.5,"tall,2', 'Q,2.5,6ft 2",3'),
        ('P,1.5,"tall,2', 'Q,2.5,"short",3'),
        ('P,1.5,"tall,2', "Q,2.5,fine,3"),
        ('"P,1.5,fine,2', '"Q,2.5,fine,3'),
        ('P,1.5,fine,"2', "Q,2.5,fine,3"),
        ('P,1.5,",2', 'Q,2.5,",3'),
    ],
)
@pytest.mark.parametrize("distance", [1, 2])
def test_a_stray_quotation_mark_is_named_by_its_line(saved, line, opening, closing, distance):
    text = visits(**{f"line{line}": opening, f"line{line + distance}": closing})
    with pytest.raises(DataError, match=f"quotation mark in line {line} "):
        dagstudio.describe(saved(text))


def test_a_quotation_mark_that_swallows_megabytes(saved):
    with pytest.raises(DataError, match="quotation mark in line 900 "):
        dagstudio.describe(saved(visits(300_000, line900='P,1.5,fine,"2')))


@pytest.mark.parametrize("line", [3, 299, 350])
@pytest.mark.parametrize(
    "cell",
    ['"one\ntwo"', '"Ash, elm, oak, yew\nred, green, blue, grey\nend"', '"' + "more\n" * 40 + '"', '5" tall'],
)
def test_honest_cells_of_several_lines(saved, line, cell):
    assert dagstudio.describe(saved(visits(**{f"line{line}": f"P,1.5,{cell},2"}))).rows == 400


@pytest.mark.parametrize(
    "text",
    [
        "120\nX1\tX2\tX3\tX4\n2.0\n0.3\t1.0\n-0.1\t0.2\t1.5\n0.0\t0.1\t0.4\t0.9\n",
        "/covariance\n120\na b\n2.0\n0.3 1.0\n",
        "120\na,b\n2.0\n0.3,1.0\n",
        "120\na\tb\tc\n2.0\t0.3\t0.1\n0.3\t1.0\t0.2\n0.1\t0.2\t1.5\n",
        "120\na\tb\tc\n2.0\t\t\n0.3\t1.0\t\n0.1\t0.2\t1.5\n",
        '"","a","b"\n"a",1,0.4\n"b",0.4,1\n',
        "name;a;b;c\na;1;0,3;0,1\nb;;1;0,2\nc;;;1\nSD;2,5;3,1;4\n",
        "a b c\na 1\nb .3 1\nc .1 .2 1\n",
    ],
)
def test_a_covariance_matrix_is_refused_by_name(saved, text):
    with pytest.raises(DataError, match="covariance or correlation matrix"):
        dagstudio.describe(saved(text, "matrix.txt"))


def test_a_matrix_in_a_data_frame_is_refused_and_small_square_data_are_not():
    with pytest.raises(DataError, match="correlation matrix"):
        dagstudio.describe(PEOPLE.corr())
    assert dagstudio.describe(PEOPLE[:3]).rows == 3
    assert dagstudio.describe(pd.DataFrame(np.eye(3))).rows == 3


def test_a_heading_and_a_row_of_different_statistics(saved):
    people = PEOPLE.assign(id=NAMES["codes"])[["id", *PEOPLE]].to_csv(index=False)
    overall = f"Kaikki,{PEOPLE.age.mean():.1f},{PEOPLE.weight.mean():.1f},{PEOPLE.smokes.sum()}\n"
    assert dagstudio.describe(saved(people + "Yhteenveto,,,\n" + overall)).rows == 60


def test_prose_of_two_lines_in_a_table_of_words(saved):
    assert (
        dagstudio.describe(saved("who,said\n" + "a,yes\n" * 9 + 'b,"not now\nlater, perhaps"\n')).rows == 10
    )


@pytest.mark.parametrize("text", ["a b c\n1 .2 .3\n1 .4\n1\n", "1.0\n0.2 1.0\n0.3 0.1 1.0\n"])
def test_other_triangles(saved, text):
    with pytest.raises(DataError, match="covariance"):
        dagstudio.describe(saved(text))


CLINICS = PEOPLE.assign(clinic=np.repeat(["North", "South", "West"], [25, 20, 15]))[["clinic", *PEOPLE]]


def _row_for(label, rows, statistic):
    return ",".join([label, *(f"{value:.2f}" for value in rows[list(PEOPLE)].agg(statistic))]) + "\n"


def _assert_only_people(path):
    description = dagstudio.describe(path)
    means = {column.name: column.mean for column in description.columns}
    assert description.rows == 60
    assert [means[name] for name in PEOPLE] == pytest.approx(PEOPLE.mean().tolist())
    assert "left out" in " ".join(description.notes)


@pytest.mark.parametrize("label", ["{} Total", "Välisumma", ""])
@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("has_grand_total", [False, True])
@pytest.mark.parametrize("at_the_end", [False, True])
def test_rows_that_sum_up_a_group_are_left_out(saved, label, statistic, has_grand_total, at_the_end):
    text, end = ",".join(CLINICS) + "\n", ""
    for name, rows in CLINICS.groupby("clinic"):
        subtotal = _row_for(label.format(name), rows, statistic)
        text += rows.to_csv(index=False, header=False) + ("" if at_the_end else subtotal)
        end += subtotal if at_the_end else ""
    _assert_only_people(saved(text + end + (_row_for("All", CLINICS, statistic) if has_grand_total else "")))


def test_a_lone_count_under_a_column_is_left_out(saved):
    _assert_only_people(saved(CLINICS.to_csv(index=False) + f",,,{PEOPLE.smokes.sum()}\n"))


def test_the_summary_of_pandas_under_row_numbers_is_left_out(saved):
    _assert_only_people(saved(pd.concat([PEOPLE, PEOPLE.describe()]).to_csv()))


def test_small_tables_with_gaps_and_rare_levels_keep_their_rows(saved):
    random = np.random.default_rng(2)
    for _ in range(150):
        size = int(random.integers(8, 40))
        frame = pd.DataFrame({name: random.integers(0, 3, size) for name in "abc"})
        frame["site"] = random.choice(["x", "y", "z", ""], size, p=[0.6, 0.2, 0.1, 0.1])
        assert dagstudio.describe(saved(frame.to_csv(index=False))).rows == size


def test_a_baseline_of_zeros_is_not_a_rounded_mean(saved):
    changes = pd.DataFrame(np.random.default_rng(4).normal(0.02, 0.001, (50, 4)), columns=list("abcd"))
    header, rows = changes.assign(lag=1.5).to_csv(index=False).split("\n", 1)
    assert dagstudio.describe(saved(f"{header}\n0,0,0,0,\n{rows}")).rows == 51
