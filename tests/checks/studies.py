"""Studies in which a and b are independent given the other columns, unless `link` is not zero."""

import numpy as np
import pandas as pd
from scipy.special import expit

import dagstudio


def unequal_noise(rng, link, rows=1000):
    z, e, f = rng.normal(size=(3, rows))
    return {"z": z, "a": z + np.exp(z / 2) * e, "b": z + np.exp(z / 2) * (f + 0.15 * link * e)}


def heavy_tails(rng, link, rows=1000):
    z, e, f = rng.standard_t(2, size=(3, rows))
    return {"z": z, "a": z + e, "b": z + f + 0.12 * link * e}


def small_and_straight(rng, link, rows=100):
    v, w, e, f = rng.normal(size=(4, rows))
    return {"v": v, "w": w, "a": v + w + e, "b": v - w + f + 0.35 * link * e}


def small_and_curved(rng, link, rows=100):
    v, w, e, f = rng.normal(size=(4, rows))
    return {"v": v, "w": w, "a": v**2 + w + e, "b": v**2 - w + f + 0.45 * link * e}


def weak_and_straight(rng, link, rows=2000):
    z, e, f = rng.normal(size=(3, rows))
    return {"z": z, "a": z + e, "b": z + f + 0.07 * link * e}


def ten_parents(rng, link, rows=1000):
    z, (e, f) = rng.normal(size=(10, rows)), rng.normal(size=(2, rows))
    shared = z[:7].sum(0) / 2 + np.abs(z[7]) + z[8] * z[9]
    return {f"z{k}": v for k, v in enumerate(z)} | {"a": shared + e, "b": shared + f + 0.15 * link * e}


def strong_parents(rng, link, rows=3000):
    u, v, w, e, f = rng.normal(size=(5, rows))
    return {"u": u, "v": v, "w": w, "a": 4 * (u + v + w) + e, "b": 4 * (u + v + w) + f + 0.08 * link * e}


def a_product_of_three(rng, link, rows=1500):
    u, v, w, e, f = rng.normal(size=(5, rows))
    return {"u": u, "v": v, "w": w, "a": u * v * w + e, "b": u * v * w + f + 0.12 * link * e}


def a_step_and_a_wave(rng, link, rows=2000):
    v, w, e, f = rng.normal(size=(4, rows))
    shared = 2 * (v > 0.4) + np.sin(4 * w)
    return {"v": v, "w": w, "a": shared + e, "b": shared + f + 0.1 * link * e}


def slopes_by_centre(rng, link, rows=1500):
    centre, (z, e, f) = rng.integers(0, 40, rows), rng.normal(size=(3, rows))
    shared = rng.normal(size=40)[centre] + rng.normal(size=40)[centre] * z
    return {"centre": centre, "z": z, "a": shared + e, "b": shared + f + 0.12 * link * e}


def counts_with_many_zeros(rng, link, rows=1500):
    v, w = rng.normal(size=(2, rows))
    a = rng.poisson(np.exp(v + w / 2 - 1)).clip(max=40) * (rng.random(rows) < 0.6)
    return {
        "v": v,
        "w": w,
        "a": a,
        "b": rng.poisson(np.exp(v + w / 2 - 1 + 0.4 * link * (a > 0))).clip(max=40),
    }


def missing_values(rng, link, rows=1000):
    z, e, f = rng.normal(size=(3, rows))
    a, b = np.exp(z) + e, np.abs(z) + f + 0.2 * link * e
    a[rng.random(rows) < expit(z - 1)] = b[rng.random(rows) < 0.2] = z[:50] = np.nan
    return {"z": z, "a": a, "b": b}


def rare_levels(rng, link, rows=600):
    z, base = rng.normal(size=rows), np.array([0, -0.5, -1, -3, -4, -5])
    slopes = np.outer(z, [0, 1, -1, 0.5, 0, 1])
    a = np.argmax(base + slopes + rng.gumbel(size=(rows, 6)), axis=1)
    b = np.argmax(base + slopes + 0.6 * link * np.eye(6)[a] + rng.gumbel(size=(rows, 6)), axis=1)
    return {"z": z, "a": np.array(list("pqrstu"))[a], "b": np.array(list("pqrstu"))[b]}


def rare_events(rng, link, rows=2000):
    z = rng.normal(size=rows)
    a = rng.random(rows) < expit(z - 4.5)
    return {"z": z, "a": 1 * a, "b": 1 * (rng.random(rows) < expit(z - 4.5 + 2 * link * a))}


def yes_or_no_throughout(rng, link, rows=800):
    u, v, w = rng.integers(0, 2, (3, rows))
    a = rng.random(rows) < expit(2 * (u ^ v ^ w) - 1)
    return {
        "u": u,
        "v": v,
        "w": w,
        "a": 1 * a,
        "b": 1 * (rng.random(rows) < expit(2 * (u ^ v ^ w) - 1 + 0.6 * link * a)),
    }


def a_link_to_the_square(rng, link, rows=500):
    z, a, f = rng.normal(size=(3, rows))
    return {"z": z, "a": a, "b": z + f + 0.2 * link * a**2}


def a_link_to_the_spread(rng, link, rows=500):
    z, a, f = rng.normal(size=(3, rows))
    return {"z": z, "a": a, "b": z / 2 + f * np.exp(0.25 * link * a)}


STUDIES = [
    unequal_noise,
    heavy_tails,
    small_and_straight,
    small_and_curved,
    weak_and_straight,
    ten_parents,
    strong_parents,
    a_product_of_three,
    a_step_and_a_wave,
    slopes_by_centre,
    counts_with_many_zeros,
    missing_values,
    rare_levels,
    rare_events,
    yes_or_no_throughout,
    a_link_to_the_square,
    a_link_to_the_spread,
]


def p_values(study, link, runs, test=None):
    """Of the one independence that the diagram implies: the parents are all joined to each other."""
    frames = [pd.DataFrame(study(np.random.default_rng(seed), link)) for seed in range(runs)]
    parents = [name for name in frames[0] if name not in ("a", "b")]
    model = dagstudio.parse(
        "\n".join(f"{p} -> {q}" for k, p in enumerate(parents) for q in [*parents[k + 1 :], "a", "b"])
    )
    return np.array([dagstudio.check(model, frame, test=test).tests[0].p_value for frame in frames])
