"""The numbers beside a slide, against what the coefficients imply."""

import numpy as np
import pytest

import dagstudio
from dagstudio.graph import QuestionError
from dagstudio.present.evidence import evidence
from dagstudio.present.spotlight import Tone
from dagstudio.project import edits
from dagstudio.project.question import Estimand
from dagstudio.simulation.demonstration import demonstrate

ENDS = "x [exposure] y [outcome]"
COLLIDER = "x -> c [beta=1] y -> c [beta=1]"


def model(text):
    return dagstudio.parse(f"dag {{ {ENDS} {text} }}")


def test_a_collider_gives_the_partial_slope_and_its_dots_show_it():
    shown = demonstrate(model(f"c [adjusted] {COLLIDER}"))
    assert (shown.truth, shown.estimate) == pytest.approx((0, -0.5), abs=0.01)
    assert np.polyfit(*shown.compared.T, 1)[0] == pytest.approx(-0.5, abs=0.12)
    assert np.polyfit(*shown.everyone.T, 1)[0] == pytest.approx(0, abs=0.1)


def test_selection_biases_with_nothing_adjusted():
    shown = demonstrate(model(f"c [selected] {COLLIDER}"))
    assert shown.truth == 0 and shown.estimate < -0.2 and shown.compared.mean() > 0.3


@pytest.mark.parametrize(
    "families",
    ["ggg", "bgg", "gbg", "bbg", "bbb", "bbs", "bbu", "beg", "sbs"],
)
def test_a_valid_set_lands_on_the_truth_in_any_family(families):
    titles = {"g": "gaussian", "b": "binary", "s": "skewed", "u": "uniform", "e": "event"}
    document = model("z [adjusted] w [adjusted] x <- z -> y x <- w -> y x -> y")
    for names, letter in zip((["x"], ["y"], ["z", "w"]), families, strict=True):
        document = edits.update_variables(document, names, family=titles[letter])
    shown, crude = demonstrate(document), demonstrate(edits.adjust_for(document, ()))
    assert shown.estimate == pytest.approx(shown.truth, rel=0.03, abs=0.005)
    assert abs(crude.estimate - crude.truth) > 2 * abs(shown.estimate - shown.truth)


def test_a_direct_effect_is_the_arrows_own_and_other_effects_are_refused():
    document = model("m [adjusted] x -> m -> y x -> y [beta=0.3]")
    shown = demonstrate(edits.update_question(document, estimand=Estimand("direct")))
    assert (shown.truth, shown.estimate) == pytest.approx((0.3, 0.3), abs=0.01)
    with pytest.raises(QuestionError, match="total effect"):
        demonstrate(edits.update_question(document, estimand=Estimand("natural-indirect")))


def test_a_front_door_does_not_make_the_unadjusted_number_green():
    found = evidence(model("u [latent] x -> m -> y x <- u -> y"))
    assert found.tone is Tone.BAD and found.estimate.value > found.truth.value + 0.1


def test_a_binary_outcome_is_plotted_as_risks():
    document = edits.update_variables(model(f"c [adjusted] {COLLIDER}"), "xy", family="binary")
    found = evidence(document)
    treated, untreated = ([dot.y for dot in found.compared if round(dot.x) == arm] for arm in (1, 0))
    assert found.up.title == "Risk of y" and np.mean(treated) < np.mean(untreated) - 0.03
    assert np.mean([dot.y for dot in found.everyone]) == pytest.approx(0.5, abs=0.01)


def test_a_variable_and_its_reversed_proxy_colour_the_same_people_about_one_true_line():
    document = model("x -> c [beta=-1] y -> c [beta=-1] c -> d [beta=-1]")
    crude, by_c, by_d = (evidence(edits.adjust_for(document, names)) for names in ("", "c", "d"))
    assert by_c.key.endswith("c (low)") and by_d.key.endswith("d (high)")
    assert min(*by_c.estimate.through, *by_d.estimate.through) > 0.4
    assert crude.truth == by_c.truth == by_d.truth
    assert tuple(crude.truth.through) == pytest.approx((0, 0), abs=0.1)
