"""LightGBM does not load on a Mac as it comes. The default estimate must be as good there."""

import numpy as np
import pytest
from scipy.special import expit

from dagstudio.stats import learners
from dagstudio.stats.learners import Ridge, Training, Trees
from tests.estimation.test_flexible import estimate, thresholds


@pytest.fixture
def no_lightgbm(monkeypatch):
    monkeypatch.setattr(learners, "tree_library", lambda: None)


def test_steps_are_still_learned(no_lightgbm):
    truth, columns, _ = thresholds(np.random.default_rng(0))
    found = estimate(columns)
    assert found.estimate == pytest.approx(truth, abs=0.15)


@pytest.mark.parametrize("is_chance", [False, True])
def test_both_libraries_find_the_same_inputs_and_fit_alike(monkeypatch, is_chance):
    rng = np.random.default_rng(1)
    inputs = np.column_stack([rng.normal(size=1500), rng.integers(0, 6, 1500), rng.normal(size=1500)])
    truth = 3 * (inputs[:, 2] > 0.5) + 1.5 * np.isin(inputs[:, 1], (1, 4)) - 2
    response = 1.0 * (rng.random(1500) < expit(truth)) if is_chance else truth + rng.normal(size=1500)
    training = Training(inputs, response, np.ones(1500), np.arange(1500) % 3, 3, is_chance)
    base = Ridge(training, [])
    usual = Trees(training, base, [0, 1, 2], [1])
    monkeypatch.setattr(learners, "tree_library", lambda: None)
    other = Trees(training, base, [0, 1, 2], [1])
    assert other.by_use() == usual.by_use() == [2, 1, 0]
    assert training.loss(other.scores) == pytest.approx(training.loss(usual.scores), rel=0.02)
    held = training.held_out[1]
    assert other.score(inputs[held], 1) == pytest.approx(other.scores[held])
