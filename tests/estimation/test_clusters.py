"""Intervals when few clusters carry the estimate, and when an identifier repeats."""

import numpy as np
import pandas as pd
import pytest

import dagstudio
from dagstudio.stats.few_clusters import _correlation, allowance
from dagstudio.stats.regression import Fit

ALONE = dagstudio.parse("dag { x [exposure] y [outcome] x -> y }")
CONFOUNDED = dagstudio.parse("dag { x [exposure] y [outcome] x -> y x <- z -> y }")


@pytest.mark.parametrize("seed", range(5))
def test_the_allowance_is_that_of_the_whole_covariance_matrix(seed):
    rng = np.random.default_rng(seed)
    clusters = np.concatenate([np.arange(9), rng.integers(0, 9, 50)])
    design = np.column_stack([np.ones(59), rng.normal(size=59), clusters < 3])
    weights = rng.uniform(0.5, 2, 59)
    fit = Fit("linear", design, rng.normal(size=9)[clusters] + rng.normal(size=59), weights)
    members, shared = np.eye(9)[clusters], _correlation(fit.residuals, clusters)
    errors = (1 - shared) * np.eye(59) + shared * members @ members.T
    coefficients = fit.inverse @ design.T * weights
    terms = (members.T * coefficients[2]) @ (np.eye(59) - design @ coefficients)
    sizes = np.linalg.eigvalsh(terms @ errors @ terms.T)
    found = allowance(fit, np.eye(3)[2], clusters)
    assert found.freedom == pytest.approx(sizes.sum() ** 2 / (sizes @ sizes))
    assert found.shortfall == pytest.approx(
        coefficients[2] @ errors @ coefficients[2] / (sizes.sum() * 9 / 8)
    )


@pytest.mark.parametrize(("exposed", "method"), [(1, None), (2, None), (4, "ipw"), (37, "regression")])
def test_intervals_cover_with_few_clusters_in_an_arm(exposed, method):
    covered = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        ward = np.repeat(np.arange(40), rng.integers(5, 30, 40))
        y = rng.normal(size=40)[ward] + rng.normal(size=len(ward))
        frame = pd.DataFrame({"ward": ward, "x": 1 * (ward < exposed), "y": y})
        found = dagstudio.estimate(ALONE, frame, cluster="ward", method=method)
        covered.append(found.ci[0] < 0 < found.ci[1])
    assert np.mean(covered) >= 0.89
    assert "vary alike" in found.warnings[0]


def visits(name, people=150):
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(people), 4)
    x, own = rng.integers(0, 2, people)[person], rng.normal(size=people)[person]
    return pd.DataFrame({name: person + 1000.0, "x": x, "y": own + rng.normal(0, 0.3, len(x))})


@pytest.mark.parametrize("name", ["id", "Patient ID", "subjectId", "SEQN", "participant", "school_id"])
def test_a_repeated_identifier_is_clustered_on(name):
    frame = visits(name)
    found = dagstudio.estimate(ALONE, frame)
    assert found.cluster == name and "600 rows have 150 values" in found.notes[0]
    assert found.ci == dagstudio.estimate(ALONE, frame, cluster=name).ci
    assert found.std_error > 1.7 * dagstudio.estimate(ALONE, frame, cluster="").std_error


@pytest.mark.parametrize("name", ["paid", "lipid", "valid", "age"])
def test_other_columns_that_repeat_are_not(name):
    assert dagstudio.estimate(ALONE, visits(name)).cluster is None


def test_rows_without_an_identifier_are_kept():
    frame = visits("id")
    frame.loc[:99, "id"] = np.nan
    assert dagstudio.estimate(ALONE, frame).n == 600


def test_the_test_of_subgroups_holds_its_level_when_they_share_clusters():
    p_values = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        school, z = np.repeat(np.arange(40), 10), rng.integers(0, 2, 400)
        y = 2 * rng.normal(size=40)[school] + rng.normal(size=400)
        frame = pd.DataFrame({"school": school, "z": z, "x": school % 2, "y": y})
        found = dagstudio.estimate(
            CONFOUNDED, frame, by="z", cluster="school", method="regression", second_opinion=False
        )
        p_values.append(found.heterogeneity.p_value)
    assert np.mean(np.array(p_values) < 0.05) <= 0.1 and 0.35 < np.mean(p_values) < 0.65


def test_subgroups_that_differ_are_told_apart():
    rng = np.random.default_rng(0)
    z, x = rng.integers(0, 3, 900), rng.integers(0, 2, 900)
    frame = pd.DataFrame({"z": z, "x": x, "y": x * (z == 2) + rng.normal(size=900)})
    three = dagstudio.estimate(CONFOUNDED, frame, by="z").heterogeneity
    assert three.freedom == 2 and three.p_value < 0.001 and three.difference is None
    two = dagstudio.estimate(CONFOUNDED, frame, by="z", where="z > 0").heterogeneity
    assert 0 < two.ci[0] < 1 < two.ci[1]


def test_the_check_takes_one_row_for_each_person():
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"id": np.arange(150), "a": rng.normal(size=150), "b": rng.normal(size=150)})
    found = dagstudio.check(dagstudio.parse("dag { a b }"), pd.concat([people] * 10))
    assert found.tests[0].n == 150 and "each “id”" in found.method
