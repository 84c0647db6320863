"""The order search, which is the default, and the same followed by FCI's tests and rules."""

from dataclasses import replace

from dagstudio.discovery.order.best import best_dag
from dagstudio.discovery.order.changes import wanted_changes
from dagstudio.discovery.order.terms import on_scale
from dagstudio.discovery.result import SearchResult
from dagstudio.discovery.search import Problem, Search
from dagstudio.discovery.searches import fci
from dagstudio.discovery.testing import independence_test, suitable_test
from dagstudio.project.settings import SCORES


def _run(problem: Problem) -> SearchResult:
    best = best_dag(problem)
    result = replace(best.attempt.result(best.parents), curved_edges=best.curved_edges)
    if not problem.is_resample:
        result.leanings = best.leanings()
    if problem.drawn:
        result.changes = wanted_changes(best.attempt.climber, problem.drawn, best.parents)
    return result


def _run_with_hidden_causes(problem: Problem) -> SearchResult:
    settings = problem.settings
    # A pair with no arrow allowed may still share a hidden cause, which the DAG can show only by an arrow.
    best = best_dag(replace(problem, constraints=problem.constraints.joining_any_pair(), improved=None))
    score = best.attempt.score
    # The test must see whatever the score saw, or it would remove the score's edges.
    columns = problem.columns if settings.test else on_scale(score, problem.columns)
    bends = score == "curved"
    name = settings.test or ("guarded" if bends else suitable_test(columns))
    test = independence_test(name, columns, settings.seed, bends=bends)
    pag = fci.from_dag(
        test, problem.names, settings.alpha, problem.constraints, best.parents, best.curved_parents
    )
    return replace(
        pag, score=score, test=name, restarts=best.attempt.restarts, curved_edges=best.curved_edges
    )


ORDER = Search(
    name="order",
    title="Order search",
    citation="Andrews et al. 2023 and Wienöbst et al. 2026",
    assumptions="The order search assumes no hidden common cause, no cycle, and no effects that cancel exactly.",
    run=_run,
    scores=SCORES,
    takes_knowledge=True,
    takes_experiments=True,
    takes_a_start=True,
    searches_orders=True,
    place=1,
)
ORDER_FCI = Search(
    name="order-fci",
    title="Order search with FCI",
    citation="Ogarrio, Spirtes and Ramsey 2016",
    assumptions="This search allows hidden common causes, and assumes no cycle, no selection and no effects that cancel.",
    run=_run_with_hidden_causes,
    takes_test=True,
    scores=SCORES,
    takes_knowledge=True,
    searches_orders=True,
    allows_hidden_causes=True,
    slowness=2,
    place=2,
)
