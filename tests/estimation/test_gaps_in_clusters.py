"""Imputation where the rows come in clusters."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.stats.imputation.clusters import clustered_imputations
from dagstudio.tables.table import Column

SITES = np.repeat(np.arange(40), 15)
MODEL = dagstudio.parse("x [exposure] y [outcome] z [adjusted]  x <- z -> y  x -> y")


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def completed(columns, name, count=6):
    drawn = clustered_imputations([Column(*pair) for pair in columns.items()], "x", count, 1, SITES)
    tables = np.tile(columns[name], (count, 1))
    tables[:, np.isnan(columns[name])] = [fills[name] for fills in drawn]
    return tables


def sites(rng):
    z = rng.normal(size=40)[SITES]
    x = 1.0 * (rng.random(len(SITES)) < expit(z))
    return {"z": z, "x": x, "y": x + z + rng.normal(size=40)[SITES] + rng.normal(size=len(SITES))}


def test_a_property_of_the_cluster_is_copied_where_known_and_otherwise_drawn_once(rng):
    columns = sites(rng)
    truth = columns["z"].copy()
    columns["z"][(SITES < 10) | (rng.random(len(SITES)) < 0.3)] = np.nan
    columns["y"][::7] = np.nan
    drawn = completed(columns, "z")
    assert (drawn[:, SITES >= 10] == truth[SITES >= 10]).all()
    assert not np.ptp(drawn.reshape(6, 40, 15), axis=2).any()
    assert np.ptp(drawn[:, 0]) > 0


@pytest.mark.parametrize("is_binary", [False, True])
def test_imputed_values_resemble_their_cluster_and_vary_together_where_it_has_none(rng, is_binary):
    level = 2 * rng.normal(size=40)[SITES]
    y = 1.0 * (rng.random(len(SITES)) < expit(level)) if is_binary else level + rng.normal(size=len(SITES))
    y[(SITES < 5) | (np.arange(len(SITES)) % 2 == 0)] = np.nan
    drawn = completed({"x": rng.normal(size=len(SITES)), "y": y}, "y", 12)
    partly = np.isnan(y) & (SITES >= 5)
    assert np.corrcoef(drawn.mean(0)[partly], level[partly])[0, 1] > 0.6
    means = drawn.reshape(12, 40, 15).mean(2)[:, :5]
    # Drawn row by row, a site's mean would vary by a fifteenth of the variance.
    assert means.var(0).mean() > 0.25 * np.nanvar(y)


def test_clusters_that_lack_a_variable_are_doubted_only_if_few_have_it(rng):
    frame = pd.DataFrame(sites(rng) | {"site": SITES})
    frame.loc[SITES < 4, "z"] = np.nan
    many, few = (
        dagstudio.estimate(MODEL, rows, cluster="site", method="regression")
        for rows in (frame, frame[SITES < 12])
    )
    assert many.n == len(frame) and not any("whole clusters" in warning for warning in many.warnings)
    assert any("whole clusters" in warning for warning in few.warnings)
