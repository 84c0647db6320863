"""The verdict on gaps is the same in the bar, the panel and the table of questions."""

import pytest

import dagstudio
from dagstudio.analysis import CausalAnalysis
from dagstudio.present.actions import Edit
from dagstudio.present.panels.identify import identify_sections
from dagstudio.present.rows import page
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import brief_verdict, verdict_row
from dagstudio.present.words import Words
from dagstudio.project.indicators import DataGaps

FORK = "x <- z -> y  x -> y  z [adjusted]"
DOOR = "x -> m -> y  x <-> y"


def model(text):
    return dagstudio.parse(f"dag {{ x [exposure] y [outcome] {text} }}")


def causal(text, incomplete=None, absent=()):
    return CausalAnalysis.of(model(text), incomplete and DataGaps(frozenset(incomplete), frozenset(absent)))


@pytest.mark.parametrize(
    ("text", "tone", "said"),
    [
        ("x -> m -> y  m -> r [indicates=y]", Tone.GOOD, "for everyone, by weighting or by imputation"),
        ("x -> y  x -> r [indicates=y]", Tone.GOOD, "for everyone, from the complete rows"),
        (f"{FORK}  {{x z}} -> r [indicates=z]", Tone.WARNING, "only for those who have z recorded"),
        ("x -> y -> r [indicates=y]", Tone.IMPOSSIBLE, "cannot be recovered"),
        ("x -> m -> y  {x y} -> r [indicates=x]", Tone.IMPOSSIBLE, "We know of no way"),
        (f"{DOOR}  x -> r [indicates=m]", Tone.GOOD, "for everyone, by weighting or by imputation"),
        (f"{DOOR}  m -> r [indicates=m]", Tone.IMPOSSIBLE, "We know of no way"),
        ("i -> x -> y  x <-> y  y -> r [indicates=y]", Tone.IMPOSSIBLE, "cannot be recovered"),
    ],
)
def test_one_verdict(text, tone, said):
    analysis = causal(text.replace("r [", "r; r ["))
    answer, *rest = page(lambda: identify_sections(analysis, Words()), {})
    for row in (verdict_row(analysis, Words()), verdict_row(analysis, Words(), 10), answer):
        assert row.tone is tone and said in f"{row.text} {row.detail}"
    assert not any(row.answer for row in rest)
    if analysis.verdict.valid:
        assert brief_verdict(analysis)[1] is tone
    if tone is Tone.IMPOSSIBLE:
        assert not any(row.tone is Tone.GOOD and not row.cells for row in rest)
        assert {edge.head for edge in answer.backdrop.edges} == {"r"}


def test_a_set_that_avoids_the_gaps_is_recommended_and_offered():
    text = "x <- w <- z -> y  x -> y  {z y} -> r  r [indicates=z]"
    assert causal(text).strategies.recommendation.variables == ("w",)
    chosen = model(f"{text} z [adjusted]")
    row = verdict_row(CausalAnalysis.of(chosen), Words())
    (edit,) = row.actions
    assert row.tone is Tone.BAD and isinstance(edit, Edit)
    assert verdict_row(CausalAnalysis.of(edit.change(chosen)), Words()).tone is Tone.GOOD


def test_a_fix_does_not_promise_what_the_gaps_forbid():
    row = verdict_row(causal("x <- z -> y  x -> y -> r  r [indicates=y]"), Words())
    assert row.tone is Tone.BAD and "Even then" in row.detail


def test_gaps_without_an_indicator_keep_the_tick_and_state_the_assumption():
    row = verdict_row(causal(FORK, ["y"]), Words())
    assert row.tone is Tone.GOOD and "assumed to explain the gaps in y" in row.detail


def test_weights_cannot_draw_on_a_variable_with_no_column():
    row = verdict_row(causal("x -> m -> y  m -> r; r [indicates=y]", ["y"], absent=["m"]), Words())
    assert row.tone is Tone.IMPOSSIBLE and "y ← m → r" in row.detail


def test_an_indicator_with_no_cause_is_called_pure_chance():
    assert "pure chance" in verdict_row(causal("x -> y; r [indicates=y]"), Words()).detail


@pytest.mark.parametrize(
    ("text", "said"),
    [("r [indicates=y, adjusted]", "no role"), ("r [indicates=y] s [indicates=y]", "two indicators")],
)
def test_a_file_that_misuses_an_indicator_gets_no_verdict(text, said):
    row = verdict_row(causal(f"x -> y; {text}"), Words())
    assert row.tone is Tone.WARNING and said in row.text


def test_an_indicator_that_confounds_does_not_prove_the_effect_unidentifiable():
    assert causal("x <- r -> y  x -> y; z; r [indicates=z]").strategies.identifiable is None
