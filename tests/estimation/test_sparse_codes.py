import numpy as np

from dagstudio.estimation.codes import numbered_categories
from dagstudio.estimation.findings import TooManyCodes
from dagstudio.tables.table import Column


def found(values, response):
    return list(numbered_categories([Column("c", values.astype(float))], [response]))


def test_codes_that_seldom_repeat_are_pointed_out():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        household = rng.integers(0, 2000, 2000)
        response = rng.normal(0, 1.5, 2000)[household] + rng.normal(size=2000)
        assert [type(one) for one in found(household, response)] == [TooManyCodes]


def test_a_quantity_that_seldom_repeats_is_left_alone():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        income = np.round(np.exp(rng.normal(7, 1, 2000))) * (rng.random(2000) < 0.9)
        response = np.sort(rng.normal(size=2000)) if seed % 2 else income * (1 + rng.normal(size=2000) / 3)
        assert not found(income, response)
