"""The table of estimators: a row for each `Estimator` that a module of `estimators` defines."""

from dagstudio.estimation.plan import Estimator
from dagstudio.graph import QuestionError
from dagstudio.registry import rows_in

ESTIMATORS = rows_in("dagstudio.estimation.estimators", Estimator)


def estimator_named(name: str) -> Estimator:
    if name not in ESTIMATORS:
        raise QuestionError(f"There is no method “{name}”. Use one of {', '.join(ESTIMATORS)}.")
    return ESTIMATORS[name]
