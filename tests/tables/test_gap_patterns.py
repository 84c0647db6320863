from collections import Counter

import numpy as np

from dagstudio.tables.gap_patterns import gap_patterns
from dagstudio.tables.table import Column


def test_the_patterns_are_those_of_the_rows():
    rng = np.random.default_rng(1)
    values = np.where(rng.random((11, 300)) < np.linspace(0, 0.2, 11)[:, None], np.nan, 1.0)
    names = list("abcdefghijk")
    found = gap_patterns(tuple(map(Column, names, values)))
    expected = Counter(frozenset(np.array(names)[np.isnan(row)]) for row in values.T)
    assert found.complete == expected.pop(frozenset())
    assert {frozenset(one.missing): one.rows for one in found.patterns} == expected
    assert [one.rows for one in found.patterns] == sorted(expected.values(), reverse=True)
    assert "a" not in found.counts and found.counts["k"] == np.isnan(values[-1]).sum()


def test_a_table_without_gaps_has_no_pattern():
    found = gap_patterns((Column("a", np.ones(3)),))
    assert (found.complete, found.patterns) == (3, [])
