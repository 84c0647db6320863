"""The default search, on tables that break the assumptions of its scores."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.api import MNLogit

import dagstudio
from benchmarks.studies import Study, errors, true_class
from dagstudio.discovery.order import best
from dagstudio.discovery.order.likelihood import Likelihoods
from dagstudio.tables.table import Column


def counted(seed, count=12, rows=1500):
    """Each is Poisson, given the logarithms of its parents."""
    rng, truth = np.random.default_rng(seed), Study(count, 3, 30).draw(seed)[1]
    counts, structure = {}, truth.structure
    for name in sorted(truth.nodes, key=lambda one: structure.ancestors(structure.encode([one])).bit_count()):
        parents = [np.log1p(counts[tail]) for tail, _, head in truth.edges if head == name]
        total = rng.normal(size=rows) + sum(rng.choice([-0.7, 0.7]) * one / one.std() for one in parents)
        counts[name] = rng.poisson(np.exp(0.5 + 0.8 * (total - total.mean()) / total.std()))
    return pd.DataFrame(counts), truth


def test_counts_are_not_turned_round_by_the_shape_of_their_noise():
    results = [(dagstudio.discover(frame), truth) for frame, truth in map(counted, range(2))]
    assert sum(errors(result.graph.edges, true_class(truth)) for result, truth in results) <= 3
    assert not any(result.directions for result, _ in results)


def test_a_few_wild_values_make_no_edges():
    frame, _ = Study(15, 3, 1500).draw(1)
    result = dagstudio.discover(frame.mask(np.random.default_rng(0).random(frame.shape) < 0.001, 25.0))
    assert result.score == "ranks" and result.graph == dagstudio.discover(frame).graph


def test_less_is_asked_of_an_edge_only_where_weak_ones_are_common(monkeypatch):
    def mistakes(study):
        drawn = map(study.draw, range(3))
        return sum(errors(dagstudio.discover(one).graph.edges, true_class(truth)) for one, truth in drawn)

    weak, strong = Study(40, 4, 1000, weights=(0.1, 0.5)), Study(20, 3, 1000)
    found = mistakes(weak), mistakes(strong)
    monkeypatch.setattr(best, "discount", lambda *_: 0)
    assert found[0] < mistakes(weak) and found[1] == mistakes(strong)


def test_sixty_sites_explain_what_they_share_and_pooling_is_named():
    rng = np.random.default_rng(0)
    site = rng.integers(60, size=600)
    x, y = rng.normal(size=60)[site] + rng.normal(size=(2, 600))
    frame = pd.DataFrame({"site": [f"s{one}" for one in site], "x": x, "y": y})
    result = dagstudio.discover(frame)
    assert [edge[::2] for edge in result.graph.edges] == [("site", "x"), ("site", "y")] and not result.notes
    assert "pooled in “site”" in dagstudio.discover(frame[:200]).notes[0]


def test_indicators_of_one_variable_are_named():
    frame = pd.get_dummies(pd.Series(list("abc") * 50)).astype(int).assign(x=np.sin(np.arange(150)))
    assert "“a”, “b” and “c” determine one another" in dagstudio.discover(frame).notes[0]


def test_the_logistic_likelihood_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(400, 2))
    effect = (causes @ rng.normal(size=(2, 4)) + rng.gumbel(size=(400, 4))).argmax(1)
    columns = [Column("a", causes[:, 0]), Column("b", causes[:, 1]), Column("y", 1.0 * effect, is_text=True)]
    fit = Likelihoods(columns, [None] * 3, curved=False).fit(2, 0b11, 0, np.ones(400, bool))
    expected = MNLogit(effect, np.column_stack([np.ones(400), causes])).fit(disp=False).llf
    assert fit.log_densities.sum() == pytest.approx(expected, abs=0.05)
