"""Expressions against pandas, whose nullable types have the same three-valued logic."""

import random

import numpy as np
import pandas as pd
import pytest

from dagstudio.api.loading import load
from dagstudio.graph import DagStudioError
from tests.tables.random_expressions import FRAME, RandomExpression

TABLE = load(FRAME)
PEOPLE = pd.DataFrame(
    {
        "age": [20, 25, 40, 70, None],
        "weight (kg)": [60, 70, 80, 90, 100],
        "a`b": [1, 2, 3, 4, 5],
        "Größe.cm": [1, 2, 3, 4, 5],
        "region": ["North", "South", "East", None, "North"],
        "insured": [True, False, True, False, True],
        "entered": ["2020-01-31", "2020-02-28", "2021-01-01", None, "2020-06-01"],
        "left": ["2020-02-01", "2020-03-01", "2022-01-01", "2022-01-01", "2020-06-01"],
    }
)


def derived(expression, data=PEOPLE):
    column = load(data, derive=[("new", expression)]).columns["new"]
    return [None if np.isnan(value) else column.value_labels.get(value, value) for value in column.values]


def test_random_expressions_agree_with_pandas():
    varied = 0
    for seed in range(400):
        text, expected = RandomExpression(random.Random(seed)).number(4)
        values = load(TABLE, derive=[("new", text)]).columns["new"].values
        np.testing.assert_allclose(values, expected.to_numpy(float, na_value=np.nan), 1e-9, err_msg=text)
        varied += expected.nunique() > 1
    assert varied > 200


def test_random_filters_keep_the_rows_that_pandas_keeps():
    for seed in range(150):
        text, expected = RandomExpression(random.Random(seed)).condition(3)
        if expected.any():
            table = load(TABLE, where=text)
            assert list(table.columns["row"].values) == list(FRAME.row[expected.fillna(False)]), text
            assert table.filters[0].unknown == expected.isna().sum()
        else:
            with pytest.raises(DagStudioError, match="keeps none"):
                load(TABLE, where=text)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("-2^2 + 2**3**2 - 10 - 4 / 2 * 3", [492] * 5),
        ("2 * 7 %% 4 + 2 * 7 % 4 + 7 %/% 2", [11] * 5),
        ("25 <= age < 70", [0, 1, 1, 0, None]),
        ("!age > 30 | insured & TRUE", [1, 1, 1, 0, 1]),
        ("age < . & age ~= 25", [1, 0, 1, 1, 0]),
        ("age == NA", [0, 0, 0, 0, 1]),
        ("age^0", [1, 1, 1, 1, None]),
        ("`weight (kg)` + `a``b` + Größe.cm", [62, 74, 86, 98, 110]),
        ("region == 'north'", [1, 0, 0, None, 1]),
        ("region not in ['North', 'East']", [0, 1, 0, None, 0]),
        ("insured == 'True'", [1, 0, 1, 0, 1]),
        ("inlist(age, 20, 70) + inrange(age, 20, 25)", [2, 1, 0, 1, None]),
        ("round(age / 3, 1)", [6.7, 8.3, 13.3, 23.3, None]),
        ("cut(age, c(20, 40, Inf))", [None, "(20, 40]", "(20, 40]", "(40, inf]", None]),
        ("pd.cut(age, bins=[20, 40, 70], right=False)", ["[20, 40)", "[20, 40)", "[40, 70)", None, None]),
        ("recode(region, c('North', 'East'), 'NE')", ["NE", "South", "NE", None, "NE"]),
        ("recode(age, [20, 25], 'young', 40, NA, 'old')", ["young", "young", None, "old", None]),
        ("left - entered", [1, 2, 365, None, 0]),
        ("entered + 1 >= '2020-02-29'", [0, 1, 1, None, 1]),
        ("min(left, date('2020-02-02')) - entered", [1, -26, -334, None, -120]),
    ],
)
def test_spellings(expression, expected):
    assert derived(expression) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("1 + agee", "character 5: The data have no column “agee”. Did you mean “age”?"),
        ("age.mean() > 3", "no function “age.mean”"),
        ("age = 3", "character 5: “=” is not expected here. Use =="),
        ("(age + 1", "bracket is not closed"),
        ("age +", "ends too soon"),
        ("weight kg", "backticks"),
        ("1 + (region * 2)", "“region” is text"),
        ("region == 'Nort'", "has no value “Nort”. It has East, North, South"),
        ("region > 'East'", "no order"),
        ("ifelse(age > 1, 'a', 2)", "all text or all numbers"),
        ("log(age, 2)", "must be 1"),
        ("cut(age, 3)", "rising numbers"),
        ("cut(age, 20, 40)", "one list"),
        ("age < Inf", "only be a cut point"),
        ("entered > '31/01/2020'", "not a date"),
        ("", "empty"),
        ("1+" * 1000 + "1", "2,000 characters"),
        ("-" * 1500 + "1", "nested 60 deep"),
        ("recode(" * 25 + "age" + ", 1, 2, 3, 4)" * 25, "too involved"),
    ],
    ids=lambda value: value[:24],
)
def test_mistakes_are_named(expression, words):
    with pytest.raises(DagStudioError) as refusal:
        derived(expression)
    assert words in str(refusal.value)


def test_any_jumble_gives_a_column_or_a_clear_error():
    pieces = [
        *"()(),,+-*^<!&=.[]",
        "==",
        " in ",
        " not ",
        "age",
        "region",
        "entered",
        "NA",
        "'North'",
        "2",
        "c(",
    ]
    pieces += ["cut(", "ifelse(", "recode(", "min(", "date(", "coalesce(", "round(", "inlist("]
    table, chance, accepted = load(PEOPLE), random.Random(1), 0
    for _ in range(4000):
        try:
            accepted += len(derived("".join(chance.choices(pieces, k=chance.randint(1, 7))), table)) == 5
        except DagStudioError as refusal:
            assert "at character" in str(refusal)
    assert accepted > 100


def test_rows_with_no_value_are_counted():
    table = load(PEOPLE, derive=[("new", "log(age - 25)"), ("safe", "ifelse(age > 25, log(age - 25), 0)")])
    assert [note[:32] for note in table.notes if "no value" in note] == ["“new” is missing in 2 of 5 rows "]


def test_codes_come_first_then_columns_in_order_then_the_filter():
    table = load(PEOPLE, missing_in=[("age", 70)], derive=[("a", "age + 1"), ("b", "a * 2")], where="b > 45")
    assert list(table.columns["b"].values) == [52, 82]
    assert table.filters[0].columns == ["a", "age", "b"]


def test_two_levels_that_are_left_are_binary():
    assert load(PEOPLE, categorical="region", where="region != 'East'").columns["region"].kind == "binary"


def test_a_column_is_not_replaced():
    with pytest.raises(DagStudioError, match="already"):
        load(PEOPLE, derive=[("age", "age + 1")])


def test_bands_can_be_named_and_conditions_made_numbers():
    frame = pd.DataFrame({"age": [30, 50, 70]})
    named = 'cut(age, c(0, 50, Inf), labels = c("young", "old"), right = FALSE)'
    table = load(frame, derive=[("band", named), ("old", 'as.numeric(band == "old") + I(age^2)')])
    assert table.columns["old"].values.tolist() == [900, 2501, 4901]
    with pytest.raises(DagStudioError, match="2 bands need as many different labels"):
        load(frame, derive=[("band", 'cut(age, c(0, 50, Inf), labels = c("a", "a"))')])
