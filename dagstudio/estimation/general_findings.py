"""The findings that come from the question and the columns, whichever estimator is used."""

from collections.abc import Iterator

import numpy as np

from dagstudio.causal.question import ask
from dagstudio.estimation import findings
from dagstudio.estimation.contrasts import event_level
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.mediation.interaction import interactions
from dagstudio.estimation.plan import Effects, Task
from dagstudio.graph import Graph
from dagstudio.tables.table import Column

_ENOUGH_CLUSTERS = 20
_ENOUGH_WHEN_WIDENED = 10


def general_findings(
    task: Task, effects: Effects, graph: Graph, cluster: Column | None
) -> Iterator[findings.Finding]:
    """`task` has the rows as they are recorded."""
    plan, sample, estimand, exposure, outcome = (
        task.plan,
        task.sample,
        task.estimand,
        task.exposure,
        task.outcome,
    )
    if plan.among_selected:
        yield findings.SelectedSample()
    if estimand.effect == "direct" and effects.adjustment:
        total = ask(graph)
        held = [
            name for name in plan.adjusted if plan.part_of.get(name, name) in total.names(total.mediators)
        ]
        yield from interactions(effects.adjustment, held)
    if cluster and sample.clusters is not None:
        count = int(sample.clusters.max()) + 1
        if task.settings.cluster is None and count < sample.rows:
            yield findings.RepeatedIdentifier(cluster.name, count, sample.rows)
        if count < (_ENOUGH_WHEN_WIDENED if effects.adjustment else _ENOUGH_CLUSTERS):
            yield findings.FewClusters(count, cluster.name)
    if outcome.kind == "binary" and estimand.event is None and not outcome.has_plain_baseline:
        yield findings.GuessedEvent(*map(outcome.level_name, (event_level(outcome, None), outcome.baseline)))
    # Steps of 1 may be the codes of categories. Numbers such as 0, 10 and 20 are plainly doses.
    if exposure.kind == "ordinal" and estimand.reference is None and np.all(np.diff(exposure.levels) == 1):
        yield findings.OrdinalExposure(exposure.name, tuple(map(exposure.level_name, exposure.levels)))
    ordinal = tuple(name for name in plan.adjusted if sample.columns[name].kind == "ordinal")
    if ordinal and plan.estimator.name != FLEXIBLE.name:
        yield findings.OrdinalCovariates(ordinal)
