"""The table of estimators: a row for each `Estimator` that a module of `estimators` defines."""

from dagstudio.estimation.plan import Estimator
from dagstudio.graph import QuestionError
from dagstudio.registry import rows_in

ESTIMATORS = {
    row.name: row
    for row in sorted(
        rows_in("dagstudio.estimation.estimators", Estimator), key=lambda row: (row.place, row.name)
    )
}


def estimator_named(name: str) -> Estimator:
    if name not in ESTIMATORS:
        raise QuestionError(f"There is no method “{name}”. Use one of {', '.join(ESTIMATORS)}.")
    return ESTIMATORS[name]
