"""Bounds against published numbers, against their definition, and against known truths."""

import itertools

import numpy as np
import pandas
import pytest
from scipy import optimize, special, stats

import dagstudio
from dagstudio.causal.asking.query import Event
from dagstudio.graph import DagStudioError
from dagstudio.project import Document
from tests.causal.test_counterfactuals import Model
from tests.oracle import random_graph

BOW = "x -> y x <-> y"
TRIAL = f"z -> x {BOW}"
VITAMIN_A = [(0, 0, 0, 74), (0, 0, 1, 11514), (1, 0, 0, 34), (1, 0, 1, 2385), (1, 1, 0, 12), (1, 1, 1, 9663)]


def bounded(model, frame, **options):
    document = dagstudio.parse(f"dag {{ x [exposure] y [outcome] {model} }}")
    weights = {"weights": "w"} if "w" in frame else {}
    return dagstudio.estimate(document, frame, bounds=True, **weights, **options)


def table(rows, columns="zxyw"):
    return pandas.DataFrame(rows, columns=list(columns))


class Population:
    """A chance for each pair of a response of x to z and a response of y to x."""

    def __init__(self, seed, arms=2, outcomes=2, monotonic=False, no_defiers=False):
        responses = [
            pair
            for pair in itertools.product(range(outcomes), repeat=2)
            if pair[0] <= pair[1] or not monotonic
        ]
        self.types = list(itertools.product(itertools.product((0, 1), repeat=arms), responses))
        self.types = [one for one in self.types if not no_defiers or list(one[0]) == sorted(one[0])]
        self.chances = np.random.default_rng(seed).dirichlet([0.25] * len(self.types))
        self.cells = list(itertools.product(range(arms), (0, 1), range(outcomes)))
        self.shows = np.array(
            [[takes[z] == x and gets[x] == y for takes, gets in self.types] for z, x, y in self.cells], float
        )
        self.effects = np.array([gets[1] - gets[0] for _, gets in self.types])
        self.seen = self.shows @ self.chances / arms

    @property
    def frame(self):
        return table([(*cell, share) for cell, share in zip(self.cells, self.seen, strict=True)])

    def extremes(self, values):
        """Over every population that shows the same."""
        seen = self.shows @ self.chances
        return [sign * optimize.linprog(sign * values, A_eq=self.shows, b_eq=seen).fun for sign in (1, -1)]


def test_balke_and_pearls_vitamin_a_trial():
    result = bounded(TRIAL, table(VITAMIN_A))
    assert result.estimate is None and result.bounding.sharp
    assert result.bounds == pytest.approx((-0.1946, 0.0054), abs=1e-4)
    assert -0.21 < result.bounding.ci[0] < -0.1946 and 0.0054 < result.bounding.ci[1] < 0.01


@pytest.mark.parametrize(
    ("arms", "outcomes", "monotonic"), [(2, 2, False), (3, 2, False), (2, 3, False), (2, 2, True)]
)
def test_they_are_the_extremes_over_all_populations(arms, outcomes, monotonic):
    for seed in [arms + outcomes]:
        population = Population(seed, arms, outcomes, monotonic)
        options = {"monotonic": "increasing"} if monotonic else {}
        result = bounded(
            TRIAL, population.frame, **options, **({"continuous": ["y"]} if outcomes > 2 else {})
        )
        assert result.bounds == pytest.approx(population.extremes(population.effects), abs=1e-6)
        assert result.bounding.sharp and result.bounding.ci is None


def test_tian_and_pearls_closed_forms():
    frame = table([(0, 0, 400), (0, 1, 100), (1, 0, 200), (1, 1, 300)], "xyw")
    shares = bounded("x -> y", frame).bounding.contrasts[0].causation
    assert shares["necessity"].bounds == pytest.approx((1 - 0.2 / 0.6, 1))
    assert shares["sufficiency"].bounds == pytest.approx((0.4 / 0.8, 0.6 / 0.8))
    assert shares["both"].bounds == pytest.approx((0.4, 0.6)) and shares["both"].sharp
    monotonic = bounded("x -> y", frame, monotonic="increasing").bounding.contrasts[0].causation
    assert monotonic["necessity"].bounds == pytest.approx((2 / 3, 2 / 3))
    confounded = bounded(BOW, frame)
    assert confounded.bounds == pytest.approx((-0.3, 0.7)) and confounded.bounding.sharp
    assert confounded.bounding.contrasts[0].causation["necessity"].bounds == (0, 1)


def test_causation_draws_on_the_estimate_where_a_covariate_is_continuous():
    rng = np.random.default_rng(2)
    c, frailty = rng.normal(size=4000), rng.random(4000)
    x = rng.random(4000) < special.expit(c)
    without, treated = (frailty < special.expit(c + shift) for shift in (-1, 1))
    frame = pandas.DataFrame({"c": c, "x": x, "y": np.where(x, treated, without)}).astype(float)
    result = bounded("x -> y x <- c -> y", frame, method="aipw", monotonic="increasing")
    necessity = result.bounding.contrasts[0].causation["necessity"]
    assert necessity.ci[0] < 1 - without[x & treated].mean() < necessity.ci[1] < necessity.ci[0] + 0.25
    assert result.bounds[0] <= result.estimate <= result.bounds[1] and not necessity.sharp


def test_a_covariate_narrows_the_bounds_and_they_still_hold():
    strata = [Population(seed) for seed in (3, 4)]
    frame = pandas.concat([one.frame.assign(c=place) for place, one in enumerate(strata)])
    result = bounded(f"{TRIAL} x <- c -> y", frame)
    assert result.bounds == pytest.approx(
        np.mean([one.extremes(one.effects) for one in strata], axis=0), abs=1e-6
    )
    pooled = bounded(TRIAL, frame.groupby(list("zxy"), as_index=False).w.sum())
    assert result.bounding.given == ["c"] and np.ptp(result.bounds) < np.ptp(pooled.bounds) - 0.01


def test_bounds_that_ignore_part_of_the_diagram_are_not_called_sharp():
    frame = table(
        [(*cell, 10 + 7 * place) for place, cell in enumerate(itertools.product((0, 1), repeat=3))], "mxyw"
    )
    assert not bounded("x -> m -> y x <-> m", frame).bounding.sharp
    assert bounded(f"{BOW} x <- m -> y", frame).bounding.sharp


def test_the_instrument_inequality_refutes_an_instrument():
    frame = table(
        [(0, 0, 0, 160), (0, 0, 1, 20), (0, 1, 0, 20), (1, 0, 0, 20), (1, 0, 1, 160), (1, 1, 1, 20)]
    )
    result = bounded(TRIAL, frame)
    (test,) = result.bounding.contrasts[0].tests
    assert test.refuted and "1.600" in result.warnings[0]
    assert not result.bounding.instruments and np.ptp(result.bounds) == pytest.approx(1)


def test_monotonicity_that_the_data_refute_is_dropped():
    frame = table([(0, 0, 0, 158), (0, 0, 1, 14), (1, 0, 0, 52), (1, 0, 1, 12), (1, 1, 0, 23), (1, 1, 1, 78)])
    result = bounded(TRIAL, frame, monotonic="decreasing")
    assert (
        result.bounds == pytest.approx((0.39, 0.78), abs=0.005)
        and "do not assume monotonicity" in result.warnings[0]
    )


@pytest.mark.parametrize("lacking", ["x", "y", "z", "c"])
def test_bounds_hold_however_the_gaps_are_filled(lacking):
    strata = [Population(seed) for seed in (3, 4)]
    whole = pandas.concat([one.frame.assign(c=place) for place, one in enumerate(strata)], ignore_index=True)
    lost = np.where(whole.y == whole.x, 0.2, 0) * whole.w
    frame = pandas.concat([whole.assign(w=whole.w - lost), whole.assign(w=lost, **{lacking: np.nan})])
    frame = frame.groupby(list("czxy"), as_index=False, dropna=False).w.sum().query("w > 0")
    model = f"{TRIAL} z <- c -> y"
    result, (low, high) = bounded(model, frame), bounded(model, whole).bounds
    assert result.bounds[0] <= low and high <= result.bounds[1] and high - low < np.ptp(result.bounds) <= 1.2
    assert result.dropped == 0 and lacking in result.bounding.gaps and not result.bounding.sharp


def test_rows_with_gaps_are_left_out_only_on_request_and_with_a_warning():
    frame = table([(0, 0, 40), (0, 1, 10), (1, 0, 20), (1, 1, 30), (1, np.nan, 25)], "xyw")
    assert bounded(BOW, frame).bounds == pytest.approx((-55 / 125, 95 / 125))
    result = bounded(BOW, frame, complete_cases=True)
    assert result.bounds == pytest.approx((-0.3, 0.7)) and "leave out" in result.warnings[-1]


def test_each_level_of_an_exposure_is_compared_with_the_reference():
    frame = table([(x, y, 10 + 10 * y * place) for place, x in enumerate("abc") for y in (0, 1)], "xyw")
    first, second = (one.effect[-1].bounds for one in bounded(BOW, frame).bounding.contrasts)
    assert first == pytest.approx((20 / 90 - 80 / 90, 80 / 90 - 10 / 90))
    assert second == pytest.approx((30 / 90 - 80 / 90, 80 / 90 - 10 / 90))


def test_the_interval_of_one_proportion_is_clopper_and_pearsons():
    frame = table([(0, 0, 27), (0, 1, 20), (1, 0, 50), (1, 1, 3)], "xyw")
    low, high = bounded(BOW, frame).bounding.contrasts[0].arms[1].ci
    assert low == pytest.approx(stats.beta.ppf(0.025, 3, 98), abs=0.002)
    assert high == pytest.approx(stats.beta.ppf(0.975, 51, 50), abs=0.01)


def test_intervals_cover_the_true_bounds():
    covered = 0
    for seed in range(4):
        population = Population(seed)
        counts = np.random.default_rng(seed).multinomial(300, population.seen)
        low, high = bounded(TRIAL, population.frame.assign(w=counts)).bounding.ci
        least, most = population.extremes(population.effects)
        covered += low <= least and most <= high < low + most - least + 0.6
    assert covered == 4


def test_clusters_widen_the_interval():
    rng = np.random.default_rng(1)
    frame = table(np.repeat(np.c_[np.arange(40), rng.integers(0, 2, (40, 2))], 10, axis=0), "kxy")
    alone, together = (np.ptp(bounded(BOW, frame, cluster=name).bounding.ci) - 1 for name in ("", "k"))
    assert together > 2.5 * alone


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (f"{BOW} y -> s s [selected]", {}, "who is in the sample"),
        (BOW, {"target": "treated"}, "total effect of one exposure in everyone"),
        (f"{TRIAL} z -> y", {"instrument": "z"}, "instrument"),
        (BOW, {"derive": [("v", "w * 1.5")], "measure": [("y", "v")]}, "at most 8 levels"),
    ],
)
def test_what_cannot_be_bounded_is_refused(model, options, words):
    frame = table([(place % 2, place // 2 % 2, place // 4 % 2, place + 1) for place in range(24)])
    with pytest.raises(DagStudioError, match=words):
        bounded(model, frame, **options)


def test_bounds_hold_in_random_diagrams():
    for seed in range(10):
        graph = random_graph(seed, size=(3, 5), bidirected=0.25, adjusted=0)
        (x,), (y,) = graph.roles[:2]
        model, names = Model(graph, seed), sorted(set(graph.nodes) - graph.roles.latent)
        frame = pandas.DataFrame({**model.seen, "w": model.chance}).groupby(names, as_index=False).w.sum()
        found = dagstudio.estimate(Document.of(graph), frame, bounds=True, weights="w", event=1, bootstrap=0)
        without, treated = (model.solve((Event(x, level),), {})[y] == 1 for level in "01")
        contrast, is_case = found.bounding.contrasts[0], (model.seen[x] == 1) & treated
        truths = [(line, model.chance @ treated - model.chance @ without) for line in contrast.effect]
        if line := contrast.causation.get("necessity"):
            truths.append((line, model.chance @ (is_case & ~without) / (model.chance @ is_case)))
        assert all(line.bounds[0] - 1e-6 <= truth <= line.bounds[1] + 1e-6 for line, truth in truths), seed
        assert not found.bounding.warnings


@pytest.mark.parametrize(("arms", "outcomes"), [(2, 2), (3, 2), (2, 3)])
def test_without_defiers_they_are_the_extremes_over_such_populations(arms, outcomes):
    for seed in range(3):
        people = Population(seed, arms, outcomes, no_defiers=True)
        frame = people.frame.assign(z=lambda rows: (rows.z + 1) % arms)
        found = bounded(TRIAL, frame, no_defiers=True).bounding
        assert found.contrasts[0].effect[-1].title == "No defiers too" and not found.warnings
        assert found.bounds == pytest.approx(people.extremes(people.effects), abs=1e-6)


def test_defiers_are_found_where_the_instrument_inequality_holds():
    arms = {0: (300, 300, 100, 300), 1: (200, 100, 600, 100)}
    cells = list(itertools.product((0, 1), repeat=2))
    frame = table(
        [(z, *cell, n) for z, counts in arms.items() for cell, n in zip(cells, counts, strict=True)]
    )
    found = bounded(TRIAL, frame, no_defiers=True).bounding
    tests = {one.title: one.refuted for one in found.contrasts[0].tests}
    assert tests == {"Instrument inequality": False, "No defiers": True}
    assert found.bounds == bounded(TRIAL, frame).bounds and "no defiers" in found.warnings[0]


def test_many_levels_get_bounds_without_intervals():
    levels = np.random.default_rng(1).integers(0, (5, 4, 7), (4000, 3))
    found = bounded(TRIAL, table(levels, "zxy")).bounding
    assert found.ci is None and found.instruments == ["z"] and found.bounds[0] < 0 < found.bounds[1]
    assert any("too many levels for intervals" in note for note in found.notes)
