"""Tests what a graph implies against data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Literal

import numpy as np

from dagstudio import progress
from dagstudio.causal.implications import Implication, implications
from dagstudio.causal.question import Question
from dagstudio.graph import DataError, Graph, Roles
from dagstudio.project import binding
from dagstudio.project.settings import TestName
from dagstudio.stats.flexible import Flexible
from dagstudio.stats.independence import TESTS, FisherZ
from dagstudio.stats.testing import Outcome, Test, Untestable
from dagstudio.tables.table import Column, complete_rows, require_variation

MAX_TESTS = 5000
_FLEXIBLE_TESTS = 500  # It is slower, so it turns sooner to one test for each pair.
_THOROUGH_WORK = 200_000  # tests times rows, up to which every fit is thorough from the start
SMALL = 0.1  # A partial correlation below this explains under 1% of the variance.

Finding = Literal["violated", "small", "inconclusive", "compatible"]


@dataclass(frozen=True)
class TestResult:
    a: str
    b: str
    given: list[str]
    test: TestName
    estimate: float
    ci: tuple[float, float]
    p_value: float
    p_adjusted: float
    n: int
    finding: Finding
    note: str


@dataclass(frozen=True)
class Untested:
    a: str
    b: str
    given: list[str]
    reason: str


@dataclass(frozen=True)
class Checks:
    tests: list[TestResult]  # worst first
    untested: list[Untested]
    unbound: list[str]  # variables with no column, which are treated as unobserved
    truncated: bool
    sampled: int | None  # how many rows were drawn, if the test does not use them all


class _Tester:
    """Each test uses all the rows that are complete in its own variables."""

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
    """Among many tests, only those that a quick fit leaves in doubt get the thorough one."""

    def __init__(self, columns: Mapping[str, Column], tests: int, seed: int) -> None:
        self._test = Flexible(list(columns.values()), seed)
        self._places = {name: place for place, name in enumerate(columns)}
        self._screens = tests > 10 and tests * self._test.rows > _THOROUGH_WORK
        self._passed = 0

    def run(self, statement: Implication) -> Outcome:
        a, b, *given = (self._places[name] for name in (statement.a, statement.b, *statement.given))
        if self._screens and given:
            quick = self._test.run(a, b, given, thorough=False)
            self._passed += quick.p_value >= 0.05
            # Once ten tests have passed, Holm's method multiplies every smaller p-value by more than ten.
            if quick.p_value >= (0.005 if self._passed >= 10 else 0.05):
                return quick
        return self._test.run(a, b, given)


def check(graph: Graph, named: tuple[Column, ...], test: TestName | None = None, seed: int = 1) -> Checks:
    """Each column is named for its variable."""
    columns = {column.name: column for column in named}
    roles = graph.roles
    unbound = binding.unbound(graph, columns)
    if len(columns) < 2:
        raise DataError(
            f"Fewer than two variables have a column. These have none: {', '.join(unbound[:12])}."
        )
    # A selected variable that still varies in the data has to be conditioned on by hand.
    strata = [name for name in sorted(roles.selected) if name in columns and len(columns[name].levels) > 1]
    question = Question(graph.with_roles(Roles(latent=roles.latent.union(unbound), selected=roles.selected)))
    test = test or "flexible"
    statements, truncated = _statements(question, _FLEXIBLE_TESTS if test == "flexible" else MAX_TESTS)
    tester = (
        _FlexibleTester(columns, len(statements), seed)
        if test == "flexible"
        else _Tester(columns, test, seed)
    )
    done, untested = [], []
    for statement in progress.counting("Testing", statements):
        statement = Implication(statement.a, statement.b, statement.given + strata) if strata else statement
        try:
            done.append((statement, tester.run(statement)))
        except Untestable as error:
            untested.append(Untested(statement.a, statement.b, statement.given, str(error)))
    if untested and not done:
        raise DataError(f"Nothing could be tested. {untested[0].reason}")
    adjusted = holm([outcome.p_value for _, outcome in done])
    results = [
        TestResult(
            a=statement.a,
            b=statement.b,
            given=statement.given,
            test=test,
            estimate=outcome.estimate,
            ci=(outcome.low, outcome.high),
            p_value=outcome.p_value,
            p_adjusted=p_adjusted,
            n=outcome.rows,
            finding=_finding(outcome, p_adjusted),
            note=outcome.note,
        )
        for (statement, outcome), p_adjusted in zip(done, adjusted, strict=True)
    ]
    results.sort(key=lambda r: (r.finding != "violated", r.p_adjusted >= 0.05, -abs(r.estimate)))
    most = TESTS[test].most_rows
    return Checks(
        results, untested, unbound, truncated, most if most and len(named[0].values) > most else None
    )


def _statements(question: Question, most: int) -> tuple[list[Implication], bool]:
    """All of them, or past `most` one for each pair; and whether any were left out."""
    statements = list(islice(implications(question), most + 1))
    if len(statements) <= most:
        return statements, False
    fewer = list(islice(implications(question, first_only=True), MAX_TESTS))
    return fewer, next(islice(implications(question), len(fewer), None), None) is not None


def holm(p_values: Sequence[float]) -> list[float]:
    """statsmodels has this, but takes a second to import and collects garbage on every call."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return [min(1.0, float(p_value)) for p_value in adjusted]


def _finding(outcome: Outcome, p_adjusted: float) -> Finding:
    if p_adjusted < 0.05:
        return "violated" if abs(outcome.estimate) >= SMALL else "small"
    return "compatible" if max(-outcome.low, outcome.high) < SMALL else "inconclusive"
