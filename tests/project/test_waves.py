"""A wide table's columns, matched to an unrolled diagram."""

import pytest

import dagstudio
from dagstudio.present.waves import wave_rows
from dagstudio.project import binding
from dagstudio.project.unroll import suggested_lags, unroll

LOOP = dagstudio.parse("drug [e] bp [o] drug -> bp -> drug")
MODEL = unroll(LOOP, 3, suggested_lags(LOOP.graph))


def columns(pattern, numbers, stems=("bp", "drug")):
    return [pattern.format(stem, number) for stem in stems for number in numbers]


def bound(titles, model=MODEL):
    found = binding.bind(model, titles)
    return [found.get(name) for name in model.graph.nodes]


@pytest.mark.parametrize("pattern", ["{}_{}", "{}.{}", "{}{}", "{}_t{}", "{}V{}", "{} visit {}", "{}_w0{}"])
@pytest.mark.parametrize("first", [0, 1])
def test_suffixes_are_matched_and_a_shift_is_stated(pattern, first):
    titles = columns(pattern, range(first, first + 3))
    assert bound(titles) == titles
    assert len(list(wave_rows(MODEL, titles))) == (first == 0)


def test_a_shift_can_be_confirmed():
    titles = columns("{}_{}", range(3))
    (row,) = wave_rows(MODEL, titles)
    confirmed = row.actions[0].change(MODEL)
    assert bound(titles, confirmed) == titles and not list(wave_rows(confirmed, titles))


def test_headers_that_were_repeated():
    titles = ["bp", "bp.1", "bp.2", "drug", "drug.1", "drug.2"]
    assert bound(titles) == titles


def test_a_further_time_leaves_the_numbers_as_they_are():
    assert bound(columns("{}_t{}", range(4))) == columns("{}_t{}", range(1, 4))


def test_a_time_with_no_column_does_not_take_that_of_another():
    assert bound(["bp_0", "bp_1", "bp_2", "drug_0", "drug_1"]) == [*columns("{}_{}", range(3))[:5], None]
    assert bound(["bp_0", "bp_1", "bp_2", "drug_1", "drug_2"])[3:] == [None, "drug_1", "drug_2"]


@pytest.mark.parametrize(
    ("titles", "choices"),
    [
        ([*columns("{}_t{}", [1, 2, 3], ["bp"]), *columns("{}_v{}", [1, 2, 3])], 2),
        ([*columns("{}_{}", [0, 6, 12], ["bp"]), *columns("{}_{}", [1, 2, 3], ["drug"])], 1),
        ([*columns("{}_{}", [0, 1, 2], ["bp"]), *columns("{}_{}", [1, 2, 3], ["drug"])], 1),
    ],
)
def test_what_is_unclear_is_asked(titles, choices):
    assert bound(titles) == [None] * 3 + titles[-3:]
    (row,) = wave_rows(MODEL, titles)
    assert len(row.actions) == choices
    assert bound(titles, row.actions[0].change(MODEL))[:3] in (titles[:3], titles[3:6])


def test_numbered_variables_that_are_not_times_keep_their_names():
    model = dagstudio.parse("{x1 x2 x3} -> y")
    assert bound(["x0", "x1", "x2", "y"], model) == ["x1", "x2", None, "y"]


def test_a_last_letter_is_not_taken_for_a_marker():
    model = dagstudio.parse("h_1 -> h_2; ht_1 -> ht_2")
    assert bound(["ht1", "ht2"], model) == [None, None, "ht1", "ht2"]


def test_unrolling_can_ask_about_every_time_that_matters():
    lagged = [edge for edge in LOOP.graph.edges if edge.tail == "drug"]
    assert unroll(LOOP, 3, lagged, repeated=True).graph.roles.exposures == {"drug_1", "drug_2"}
