"""Rules that say where overlap fails, and the ways out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.present.overlap import filter_for, remedies
from dagstudio.present.panels.estimate import effect_rows
from dagstudio.project import edits, questions
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.project.settings import DataLink

N = 1500
MODEL = dagstudio.parse("dag { x [exposure] y [outcome] x -> y  {age stage site} -> {x y} }")


def study(chance, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.uniform(20, 90, N),
            "stage": rng.poisson(1.2, N) * rng.integers(1, 4, N),
            "site": rng.choice(["North", "St Mary's", "South", "West"], N),
        }
    )
    frame["x"] = 1 * (rng.random(N) < chance(frame))
    return frame.assign(y=frame.x * frame.age / 50 + frame.stage / 3 + rng.normal(size=N))


RULES = {
    "with stage = 0 has x = 1": lambda f: 0.4 * (f.stage > 0),
    "with age > 75 has x = 0": lambda f: np.where(f.age > 75, 1, 0.5),
    "with site = St Mary's or West has x = 1": lambda f: 0.5 * f.site.isin(["North", "South"]),
    "with site = West and age < 60 has x = 1": lambda f: 0.7 * ~((f.site == "West") & (f.age < 60)),
}


@pytest.mark.parametrize("rule", RULES)
def test_the_rule_is_found_and_its_filter_leaves_those_rows_out(rule):
    frame = study(RULES[rule])
    analysis = Analysis(MODEL, load(frame))
    (found,) = analysis.estimation.overlap
    assert rule in dagstudio.estimate(MODEL, frame).warnings[0]
    restricted = dagstudio.estimate(MODEL, frame, where=filter_for(found, analysis))
    assert restricted.n == N - found.rows and not restricted.warnings


@pytest.mark.parametrize("seed", range(5))
def test_there_is_no_rule_where_everyone_has_a_chance(seed):
    frame = study(lambda f: expit((f.age - 70) / 25 + f.stage / 5 - 1), seed)
    assert not Analysis(MODEL, load(frame)).estimation.overlap


@pytest.mark.parametrize("seed", range(3))
def test_a_corner_that_lacks_a_rare_level_by_chance_is_no_rule(seed):
    frame = study(lambda f: np.where(f.age < 55, 0.02, 0.5), seed)
    rules = Analysis(MODEL, load(frame)).estimation.overlap
    assert all(len(rule.conditions) == 1 for rule in rules)


def test_a_named_method_gives_the_rule_too():
    found = dagstudio.estimate(MODEL, study(RULES["with stage = 0 has x = 1"]), method="regression")
    assert any("stage = 0" in warning for warning in found.warnings)


def test_with_no_overlap_at_all_there_is_no_number():
    with pytest.raises(dagstudio.DagStudioError, match=r"No overlap.*“age”"):
        dagstudio.estimate(MODEL, study(lambda f: f.age > 50))


@pytest.mark.parametrize("method", [None, "ipw"])
def test_overlap_weights_give_the_effect_among_those_who_could_have_either(method):
    def chance(age):
        return expit((age - 70) / 4)

    ages = np.linspace(20, 90, 1000)
    truth = np.average(ages / 50, weights=chance(ages) * (1 - chance(ages)))
    results = [
        dagstudio.estimate(
            MODEL, study(lambda f: chance(f.age), seed), target="overlap", method=method, second_opinion=False
        )
        for seed in range(12)
    ]
    errors = np.array([(found.estimate - truth) / found.std_error for found in results])
    assert abs(errors.mean()) < 0.8 and 0.5 < errors.std() < 1.5
    assert not results[0].warnings and "overlap weights" in results[0].estimand


def test_a_method_without_overlap_weights_says_so():
    with pytest.raises(dagstudio.DagStudioError, match="no overlap weights"):
        dagstudio.estimate(MODEL, study(lambda f: 0.5), target="overlap", method="matching")


def test_rows_are_left_out_of_one_question_only_and_the_treated_are_offered(tmp_path):
    frame = study(RULES["with stage = 0 has x = 1"])
    frame.to_csv(tmp_path / "d.csv", index=False)
    analysis = Analysis(questions.duplicate(replace(MODEL, data=DataLink(str(tmp_path / "d.csv")))))
    offers = {one.label: one.change for one in remedies(analysis.estimation.overlap, analysis)}
    restricted = offers["Leave these rows out"](analysis.document)
    assert dagstudio.estimate(restricted).n == (frame.stage > 0).sum()
    assert dagstudio.estimate(questions.switch(restricted, 0)).n == N
    assert not dagstudio.estimate(offers["Estimate in the treated"](analysis.document)).warnings


def test_the_unadjusted_line_is_crude_even_with_subgroups():
    frame = study(lambda f: expit((f.age - 55) / 20 + (f.site == "West")))
    model = edits.update_question(MODEL, estimand=Estimand(by="site"))
    crude = Analysis(model, load(frame)).estimation.comparison[0][0]
    assert crude.contrast.estimate == pytest.approx(frame.groupby("x").y.mean().diff()[1])


def test_a_refusal_for_lack_of_overlap_still_offers_the_ways_out(tmp_path):
    study(RULES["with site = St Mary's or West has x = 1"]).to_csv(tmp_path / "d.csv", index=False)
    model = edits.update_question(MODEL, settings=EstimateSettings("ipw"))
    refusal, *others = effect_rows(replace(model, data=DataLink(str(tmp_path / "d.csv"))))
    assert refusal.text == "No estimate"
    assert [action.label for action in others[0].actions] == ["Leave these rows out", "Use overlap weights"]
