"""The test of one implied independence, on the rows that are complete in its own variables."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from dagstudio.causal.implications import Implication
from dagstudio.graph import DataError
from dagstudio.project.settings import TestName
from dagstudio.stats.flexible import Flexible
from dagstudio.stats.independence import TESTS, FisherZ
from dagstudio.stats.testing import Outcome, Test, Untestable
from dagstudio.tables.table import Column, complete_rows, require_variation

_THOROUGH_WORK = 200_000  # tests times rows, up to which every fit is thorough from the start


class Tester:
    """A variable with several columns is conditioned on through all of them, and tested through each."""

    def __init__(self, variables: Sequence[Column], test: TestName, tests: int, seed: int) -> None:
        self._parts = {one.name: [part.name for part in one.parts or [one]] for one in variables}
        columns = {part.name: part for one in variables for part in one.parts or [one]}
        self._single = (
            _FlexibleTester(columns, tests, seed) if test == "flexible" else _NamedTester(columns, test, seed)
        )

    def run(self, statement: Implication) -> Outcome:
        given = [part for name in statement.given for part in self._parts[name]]
        pairs = list(product(self._parts[statement.a], self._parts[statement.b]))
        found, refusals = {}, []
        for a, b in pairs:
            try:
                found[a, b] = self._single.run(Implication(a, b, given))
            except Untestable as refusal:
                refusals.append(refusal)
        if not found:
            raise refusals[0]
        if len(pairs) == 1:
            return found[pairs[0]]
        # Bonferroni's rule holds the level, however the columns are related.
        p_value = min(1.0, len(found) * min(outcome.p_value for outcome in found.values()))
        detected = [pair for pair, outcome in found.items() if len(found) * outcome.p_value < 0.05]
        a, b = max(detected or found, key=lambda pair: max(-found[pair].low, found[pair].high))
        which = f"Of {len(found)} pairs of columns tested, this is the size for “{a}” and “{b}”."
        note = " ".join(filter(None, [which, found[a, b].note, *map(str, refusals[:1])]))
        return found[a, b]._replace(p_value=p_value, note=note)


class _NamedTester:
    def __init__(self, columns: Mapping[str, Column], test: TestName, seed: int) -> None:
        self._columns, self._test, self._seed = columns, test, seed
        self._gappy = {name for name, column in columns.items() if np.isnan(column.values).any()}
        whole = frozenset(columns.keys() - self._gappy)
        self._pools = {
            "regression": whole,
            FisherZ.name: frozenset(name for name in whole if columns[name].kind != "categorical"),
        }
        self._prepared = lru_cache(maxsize=16)(self._prepare)

    def _prepare(
        self, test: TestName, gappy: frozenset[str], wanted: frozenset[str]
    ) -> tuple[Test, dict[str, int], dict[str, DataError]]:
        names = sorted(wanted)
        rows = complete_rows(self._columns[name] for name in gappy)
        columns, faults = (
            [self._columns[name].taken(rows) if gappy else self._columns[name] for name in names],
            {},
        )
        for column in columns:
            try:
                require_variation(column)
            except DataError as error:
                faults[column.name] = error
        if not len(columns[0].values):
            raise Untestable(f"No row is complete in {', '.join(sorted(gappy))}.")
        return TESTS[test](columns, self._seed), {name: place for place, name in enumerate(names)}, faults

    def run(self, statement: Implication) -> Outcome:
        names = (statement.a, statement.b, *statement.given)
        test = self._test
        gappy = frozenset(self._gappy.intersection(names))
        # Tests on the same rows share one matrix of correlations, and their residuals.
        shared = test in self._pools and self._pools[test].issuperset(names)
        prepared, places, faults = self._prepared(
            test, gappy, self._pools[test] if shared else frozenset(names)
        )
        if fault := next((faults[name] for name in names[:2] if name in faults), None):
            raise Untestable(str(fault))
        return prepared.run(
            places[statement.a], places[statement.b], [places[n] for n in statement.given if n not in faults]
        )


class _FlexibleTester:
    """Among many tests, only those that a quicker look leaves in doubt get the thorough fit."""

    def __init__(self, columns: Mapping[str, Column], tests: int, seed: int) -> None:
        self._columns, self._seed = columns, seed
        self._shared = Flexible(list(columns.values()), seed)
        self._places = {name: place for place, name in enumerate(columns)}
        self._screens = tests > 10 and tests * self._shared.rows > _THOROUGH_WORK
        self._passed = 0

    def _on_own_rows(self, names: Sequence[str], places: Sequence[int]) -> Flexible | None:
        """Where the sample of a long table that the tests share would leave this one short of rows."""
        columns, most = [self._columns[name] for name in names], Flexible.most_rows
        if len(columns[0].values) <= most or (shared := self._shared.complete(places)) is None:
            return None
        rows = ~np.logical_or.reduce([np.isnan(column.values) for column in columns])
        if not rows.any() or (np.count_nonzero(rows) > most and 2 * np.count_nonzero(shared) >= most):
            return None
        return Flexible([column.taken(rows) for column in columns], self._seed)

    def run(self, statement: Implication) -> Outcome:
        names = (statement.a, statement.b, *statement.given)
        places = [self._places[name] for name in names]
        own = self._on_own_rows(names, places)
        test = own or self._shared
        a, b, *given = range(len(names)) if own else places
        if self._screens:
            # Holm's method multiplies a small p-value by more than the number of tests that have passed.
            doubtful = 0.05 / (self._passed + 1)
            outcome = None if own else test.screened(a, b, given, doubtful)
            if outcome is None and given:
                quick = test.run(a, b, given, thorough=False)
                outcome = quick if quick.p_value >= max(doubtful, 0.001) else None
            if outcome:
                self._passed += outcome.p_value >= 0.05
                return outcome
        return test.run(a, b, given)
