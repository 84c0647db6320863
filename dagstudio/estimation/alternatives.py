"""The other sets, estimators and strategies that an estimate is compared with."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from itertools import islice

from dagstudio.causal import adjustment
from dagstudio.estimation.contrasts import Contrast
from dagstudio.estimation.estimators.formula import FORMULA, FRONT_DOOR
from dagstudio.estimation.findings import Finding
from dagstudio.estimation.plan import Grounds, Plan
from dagstudio.estimation.planner import Planner
from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import DagStudioError, DataError, NodeSet
from dagstudio.tables.table import Column


class SetKind(Enum):
    EMPTY = auto()
    CURRENT = auto()
    OPTIMAL = auto()
    RECOMMENDED = auto()
    MINIMAL = auto()


@dataclass(frozen=True)
class Alternative:
    plan: Plan
    sets: Sequence[SetKind] = ()  # what its set is; nothing if it is there for its estimator
    contrast: Contrast | None = None
    problem: DataError | None = None
    findings: Sequence[Finding] = ()


def other_plans(planner: Planner, columns: Mapping[str, Column]) -> Iterator[Alternative]:
    formulas = []
    for kinds, make in _makers(planner, columns):
        try:
            plan = make()
        except DagStudioError:
            continue
        if plan.formula is None or plan.formula not in formulas:
            formulas.append(plan.formula)
            yield Alternative(plan, kinds)


def _makers(
    planner: Planner, columns: Mapping[str, Column]
) -> Iterator[tuple[list[SetKind], Callable[[], Plan]]]:
    question = planner.question
    efficient = adjustment.efficient_set(question, planner.pins)
    sets: dict[NodeSet, list[SetKind]] = defaultdict(list, {0: [SetKind.EMPTY]})
    sets[question.adjusted].append(SetKind.CURRENT)
    if efficient:
        sets[efficient.nodes].append(SetKind.OPTIMAL if efficient.optimal else SetKind.RECOMMENDED)
    for nodes in islice(adjustment.minimal_sets(question, planner.pins), 3):
        sets.setdefault(nodes, [SetKind.MINIMAL])
    for nodes, kinds in sets.items():
        yield kinds, partial(planner.by_set, nodes, Grounds.NONE)
    if efficient and efficient.nodes:
        current_is_valid = question.adjusted and adjustment.blocks_bias(question, question.adjusted)
        nodes = question.adjusted if current_is_valid else efficient.nodes
        has_levels = columns[question.names(question.exposures)[0]].is_factor
        for estimator in ESTIMATORS.values():
            applies = estimator.strategy == "adjustment" and (has_levels or not estimator.needs_levels)
            applies &= estimator.serves_overlap or planner.estimand.target != "overlap"
            if applies and estimator is not planner.estimator_for(nodes):
                yield [], partial(planner.by_set, nodes, Grounds.NONE, estimator)
    named = planner.named
    doors, formulas = (
        named if named and named.strategy == usual.strategy else usual for usual in (FRONT_DOOR, FORMULA)
    )
    yield [], partial(planner.by_formula, doors)
    yield [], partial(planner.by_instrument, chosen=False)
    if not efficient or question.exposures.bit_count() > 1:
        yield [], partial(planner.by_formula, formulas)
