"""Tests what a graph implies against data."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from itertools import islice
from time import monotonic
from typing import Literal

import numpy as np

from dagstudio import progress
from dagstudio.causal.implications import Implication, implications
from dagstudio.causal.question import Question
from dagstudio.checks.indicators import hides_its_own_test, indicator_columns, require_true_of_complete_rows
from dagstudio.checks.testers import Tester
from dagstudio.graph import DataError, Graph, Roles
from dagstudio.project import binding
from dagstudio.project.settings import TestName
from dagstudio.stats.independence import TESTS
from dagstudio.stats.testing import Outcome, Untestable
from dagstudio.tables.table import Column

MAX_TESTS = 5000
_FLEXIBLE_TESTS = 500  # It is slower, so it turns sooner to one test for each pair.
_FIRST_NEWS, _LATER_NEWS = 0.5, 1.5  # seconds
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
    sampled: int | None  # the most rows that a test takes, if the table is longer
    one_row_for: str | None  # an identifier that repeats, of whose rows one each was tested


_watcher: ContextVar[Callable[[Checks, int], object] | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Callable[[Checks, int], object]) -> Iterator[None]:
    """During a long check, it is given the results so far and the number of tests in all."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def check(
    graph: Graph,
    named: tuple[Column, ...],
    test: TestName | None = None,
    seed: int = 1,
    person: Column | None = None,
) -> Checks:
    """Each column is named for its variable. The rows of one `person` are not independent, so one of them is tested."""
    if person:
        order = np.random.default_rng(seed).permutation(len(person.values))
        rows = np.sort(order[np.unique(person.values[order], return_index=True)[1]])
        named = tuple(
            replace(one.taken(rows), parts=tuple(part.taken(rows) for part in one.parts)) for one in named
        )
    columns = {column.name: column for column in named}
    roles = graph.roles
    unbound = binding.unbound(graph, columns)
    if len(columns) < 2:
        raise DataError(
            f"Fewer than two variables have a column. These have none: {', '.join(unbound[:12])}."
        )
    derived = indicator_columns(graph, columns)
    columns, named = columns | derived, (*named, *derived.values())
    unseen = roles.latent.union(unbound, graph.indicated.keys() - derived.keys())
    # A selected variable that still varies in the data has to be conditioned on by hand.
    strata = [
        name
        for name in sorted(roles.selected & columns.keys())
        if columns[name].parts or len(columns[name].levels) > 1
    ]
    question = Question(graph.with_roles(Roles(latent=unseen, selected=roles.selected)))
    test = test or "flexible"
    statements, truncated = _statements(question, _FLEXIBLE_TESTS if test == "flexible" else MAX_TESTS)
    statements = [one for one in statements if not hides_its_own_test(graph, one)]
    tester = Tester(named, test, len(statements), seed)
    done: list[tuple[Implication, Outcome]] = []
    untested: list[Untested] = []

    def so_far(pending: int) -> Checks:
        most = TESTS[test].most_rows
        sampled = most if most and len(named[0].values) > most else None
        return Checks(
            _results(done, test, pending),
            list(untested),
            unbound,
            truncated,
            sampled,
            person.name if person else None,
        )

    watcher, due = _watcher.get(), monotonic() + _FIRST_NEWS
    has_reported = False
    for number, statement in enumerate(progress.counting("Testing", statements)):
        if watcher and done and monotonic() > due:
            watcher(so_far(len(statements) - number), len(statements))
            due, has_reported = monotonic() + _LATER_NEWS, True
        statement = Implication(statement.a, statement.b, statement.given + strata) if strata else statement
        try:
            require_true_of_complete_rows(graph, statement, columns)
            done.append((statement, tester.run(statement)))
        except Untestable as error:
            untested.append(Untested(statement.a, statement.b, statement.given, str(error)))
    if untested and not done:
        raise DataError(f"Nothing could be tested. {untested[0].reason}")
    result = so_far(0)
    if watcher and has_reported:  # What the caller does next may be slow too.
        watcher(result, len(statements))
    return result


def _results(done: Sequence[tuple[Implication, Outcome]], test: TestName, pending: int) -> list[TestResult]:
    """Pending tests count as passed, so that a failure shown early is never taken back."""
    adjusted = holm([outcome.p_value for _, outcome in done] + [1.0] * pending)[: len(done)]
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
    return results


def _statements(question: Question, most: int) -> tuple[list[Implication], bool]:
    """All of them, or past `most` one for each pair; and whether any were left out."""
    statements = list(islice(implications(question), most + 1))
    if len(statements) <= most:
        return statements, False
    progress.report(progress.Progress("Listing the independences"))
    fewer = list(islice(implications(question, first_only=True), MAX_TESTS + 1))
    if len(fewer) > MAX_TESTS:
        return fewer[:MAX_TESTS], True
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
