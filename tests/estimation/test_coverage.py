"""95% intervals cover the truth about 95% of the time, with errors whose variance differs between rows."""

import numpy as np
import pytest
from scipy.special import expit

import dagstudio
from dagstudio.tables.table import Column, Table

CONFOUNDED = dagstudio.parse("x [e] y [o] x <- z -> y x -> y")
ROWS = 400


def table(**values):
    return Table.of(Column(name, np.asarray(column, float)) for name, column in values.items())


def confounded(rng, effect=lambda z: 1):
    z = rng.standard_normal(ROWS)
    x = rng.random(ROWS) < expit(0.6 * z - 0.4)
    return {
        "z": z,
        "x": x,
        "y": effect(z) * x + z + rng.standard_normal(ROWS) * (0.5 + 1.5 * x + 0.5 * np.abs(z)),
    }


def varying(rng):
    return confounded(rng, lambda z: 1 + z)


def binary(rng):
    data = confounded(rng)
    return data | {"y": rng.random(ROWS) < expit(data["x"] + data["z"])}


def counts(rng):
    data = confounded(rng)
    return data | {"y": rng.poisson(np.exp(0.5 * data["x"] + 0.3 * data["z"]) * rng.gamma(2, 0.5, ROWS))}


def clustered(rng):
    data, group = confounded(rng), np.arange(ROWS) // 8
    x = (rng.random(ROWS) < 0.5)[group]
    return data | {
        "x": x,
        "y": x + data["z"] + rng.standard_normal(ROWS)[group] * (1 + x) + rng.standard_normal(ROWS),
        "g": group,
    }


def oversampled(rng):
    data = {
        name: np.concatenate(parts)
        for name, *parts in zip("zxy", *(varying(rng).values() for _ in range(2)), strict=True)
    }
    chance = np.where(data["z"] > 0, 0.9, 0.4)
    kept = rng.random(len(chance)) < chance
    return {name: values[kept] for name, values in (data | {"w": 1 / chance}).items()}


def instrumented(strength):
    def draw(rng):
        i, u = rng.standard_normal((2, ROWS))
        x = strength * i + u + 0.3 * rng.standard_normal(ROWS)
        return {"i": i, "x": x, "y": x + 2 * u + rng.standard_normal(ROWS) * (0.5 + np.abs(i))}

    return draw


def mediated(rng):
    u = rng.standard_normal(ROWS)
    x = rng.random(ROWS) < expit(u)
    m = x + rng.standard_normal(ROWS)
    return {"x": x, "m": m, "y": m + u + rng.standard_normal(ROWS) * (0.5 + x)}


def discrete_mediator(rng):
    data = mediated(rng)
    m = rng.random(ROWS) < 0.2 + 0.5 * data["x"]
    return data | {"m": m, "y": data["y"] - data["m"] + 2 * m}


_Z = np.random.default_rng(0).standard_normal(2_000_000)
ON_TREATED, RISK_DIFFERENCE = (
    np.average(1 + _Z, weights=expit(0.6 * _Z - 0.4)),
    np.mean(expit(1 + _Z) - expit(_Z)),
)
INSTRUMENT, FRONT_DOOR = (
    dagstudio.parse(f"x [e] y [o] x <-> y {edges}") for edges in ("i -> x -> y", "x -> m -> y")
)
CASES = {
    **{
        method: (CONFOUNDED, confounded, 1, {"method": method}, 400)
        for method in ("regression", "ipw", "aipw", "matching")
    },
    **{
        f"{m} on the treated": (CONFOUNDED, varying, ON_TREATED, {"method": m, "target": "treated"}, 300)
        for m in ("regression", "ipw", "aipw", "matching")
    },
    "logistic": (CONFOUNDED, binary, RISK_DIFFERENCE, {"method": "aipw"}, 300),
    "poisson": (CONFOUNDED, counts, (np.exp(0.5) - 1) * np.exp(0.045), {"family": "poisson"}, 300),
    "clusters": (CONFOUNDED, clustered, 1, {"cluster": "g", "method": "aipw"}, 300),
    "survey weights": (CONFOUNDED, oversampled, 1, {"weights": "w", "method": "aipw"}, 300),
    "instrument": (INSTRUMENT, instrumented(1), 1, {}, 400),
    "weak instrument": (INSTRUMENT, instrumented(0.05), 1, {}, 400),
    "front door": (FRONT_DOOR, mediated, 1, {"bootstrap": 30}, 80),
    "formula": (FRONT_DOOR, discrete_mediator, 1, {"method": "formula", "bootstrap": 50}, 200),
}


@pytest.mark.parametrize("case", CASES)
def test_coverage(case):
    (model, draw, truth, options, runs), rng = CASES[case], np.random.default_rng(7)
    intervals = [
        dagstudio.estimate(model, table(**draw(rng)), second_opinion=False, **options).ci for _ in range(runs)
    ]
    excess = np.mean([low <= truth <= high for low, high in intervals]) - 0.95
    # An Anderson–Rubin set in two unbounded pieces is reported as the whole line, which covers more often.
    assert (-excess if case == "weak instrument" else abs(excess)) < 3 * (0.05 * 0.95 / runs) ** 0.5
