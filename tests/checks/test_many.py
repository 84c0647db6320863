"""Many tests, long tables, gaps, and variables with several columns."""

import numpy as np
import pytest

import dagstudio
from dagstudio.checks import check as checking
from dagstudio.checks import testers
from dagstudio.project.settings import TESTS
from dagstudio.stats.flexible import Flexible
from dagstudio.tables.table import Column


def chain(rng, size, rows, skipping=()):
    """Those in `skipping` also depend on the variable two before them, which the graph denies."""
    values = [rng.normal(size=rows)]
    for place in range(1, size):
        values.append(
            0.6 * values[-1] + rng.normal(size=rows) + (0.3 * values[-2] if place in skipping else 0)
        )
    graph = dagstudio.parse(" -> ".join(f"v{place}" for place in range(size))).diagram.graph
    return graph, values


def named(values):
    return tuple(Column(f"v{place}", one) for place, one in enumerate(values))


def test_the_screen_gives_the_additive_fit_whatever_the_gaps():
    rng = np.random.default_rng(0)
    _, values = chain(rng, 6, 3000)
    values[1][rng.random(3000) < 0.1] = np.nan
    values[3][rng.random(3000) < 0.7] = np.nan
    values[4] = values[4].round()
    test = Flexible(named(values))
    for a, b, given in [(0, 2, [1]), (2, 5, [4]), (1, 5, [2, 3]), (0, 5, [2, 4])]:
        screened, fitted = test.screened(a, b, given, 0), test.run(a, b, given, thorough=False)
        assert screened.rows == fitted.rows
        assert screened.estimate == pytest.approx(fitted.estimate, abs=1e-4)
        assert screened.p_value == pytest.approx(fitted.p_value, abs=0.08)
    assert test.screened(0, 1, [], 1e-4) is None


def test_screening_detects_the_same_dependences_as_thorough_fits(monkeypatch):
    graph, values = chain(np.random.default_rng(1), 8, 3000, skipping=[3, 6])
    values[2], values[5] = np.exp(values[2]), 1.0 * (values[5] > 2)

    def detected(work):
        monkeypatch.setattr(testers, "_THOROUGH_WORK", work)
        tests = checking.check(graph, named(values)).tests
        return {(one.a, one.b, *one.given) for one in tests if one.p_adjusted < 0.01}

    assert detected(0) == detected(np.inf) != set()


def test_a_failure_that_is_shown_early_is_never_taken_back(monkeypatch):
    monkeypatch.setattr(checking, "_FIRST_NEWS", -1)
    monkeypatch.setattr(checking, "_LATER_NEWS", -1)
    graph, values = chain(np.random.default_rng(2), 6, 400, skipping=[2])
    news = []
    with checking.watched_by(lambda result, total: news.append((result, total))):
        last = checking.check(graph, named(values))
    final = {(one.a, one.b, *one.given): one.p_adjusted for one in last.tests}
    assert [(len(result.tests), total) for result, total in news] == [
        (n, len(final)) for n in range(1, len(final) + 1)
    ]
    assert all(
        one.p_adjusted >= final[one.a, one.b, *one.given] for result, _ in news for one in result.tests
    )


@pytest.mark.parametrize("test", TESTS)
def test_each_test_takes_every_row_that_is_complete_for_it(test):
    rng = np.random.default_rng(3)
    graph, values = chain(rng, 4, 150)
    values = [np.where(rng.random(150) < 0.1 * place, np.nan, one > 0) for place, one in enumerate(values)]
    tests = checking.check(graph, named(values), test).tests
    assert len(tests) == 4
    for one in tests:
        used = [values[int(name[1])] for name in (one.a, one.b, *one.given)]
        assert one.n == (~np.isnan(used).any(axis=0)).sum()


def test_a_long_table_is_sampled_only_among_complete_rows(monkeypatch):
    monkeypatch.setattr(Flexible, "most_rows", 300)
    graph, values = chain(np.random.default_rng(4), 5, 3000)
    values[0][200:] = np.nan
    values[4][600:] = np.nan
    for one in checking.check(graph, named(values)).tests:
        assert one.n == (200 if one.a == "v0" else 300)


def fork(rng, leak):
    z, w, other = rng.normal(size=(3, 300))
    a = [z + w + rng.normal(size=300) for _ in range(3)]
    b = z + w + leak * (a[2] - z - w) + other

    def several(name, parts):
        columns = tuple(Column(f"{name}{place}", part) for place, part in enumerate(parts))
        return Column(name, np.zeros(300), parts=columns)

    columns = (several("a", a), several("z", [z, w]), Column("b", b))
    return checking.check(dagstudio.parse("a <- z -> b").diagram.graph, columns, "fisherz").tests[0]


def test_several_columns_are_all_conditioned_on_and_all_tested_at_one_level():
    rng = np.random.default_rng(5)
    assert 0.025 < np.mean([fork(rng, 0).p_value < 0.05 for _ in range(500)]) < 0.075
    found = fork(rng, 0.5)
    assert (found.a, found.b, found.given, found.finding) == ("a", "b", ["z"], "violated")
    assert "“a2” and “b”" in found.note
