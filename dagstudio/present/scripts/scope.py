"""Which number a script can repeat. A recipe is run here first, so none claims a number that it does not give."""

from collections.abc import Collection
from dataclasses import replace
from math import isclose

from dagstudio.analysis import Analysis
from dagstudio.estimation.contrasts import exposure_levels
from dagstudio.estimation.plan import Estimator, Plan, Task
from dagstudio.estimation.table import estimator_named
from dagstudio.graph import DataError
from dagstudio.present.findings import refusal_text
from dagstudio.present.scripts.recipe import Recipe, recipe_of
from dagstudio.present.words import Words
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.project.settings import Saved
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import DATE_LABEL

_METHODS = ("regression", "ipw", "aipw", "iv")
# Any other field, such as one that is added later, must have its default.
_KNOWN_OF_ESTIMAND = ("effect", "reference", "event", "untimed")
_KNOWN_SETTINGS = (
    "method",
    "form",
    "family",
    "instrument",
    "benchmark",
    "weights",
    "cluster",
    "complete_cases",
    "seed",
    "bootstrap",
    "bounds",
    "monotonic",
    "no_defiers",
)
_CANNOT = "Plain code cannot repeat the estimate that DAG Studio shows"


def _others_set(record: Saved, known: Collection[str]) -> list[str]:
    usual = type(record)()
    fields = (name for name in record.__struct_fields__ if name not in known)
    return [name for name in fields if getattr(record, name) != getattr(usual, name)]


def _obstacle(task: Task) -> str | None:
    estimand, settings, method = task.estimand, task.settings, task.plan.estimator.name
    unknown = [*_others_set(estimand, _KNOWN_OF_ESTIMAND), *_others_set(settings, _KNOWN_SETTINGS)]
    if estimand.effect not in ("total", "direct"):
        unknown.append("effect")
    if settings.form not in ("linear", "quadratic"):
        unknown.append("form")
    if unknown:
        return f"it has no recipe for this choice of {', '.join(unknown)}"
    if method not in (*_METHODS, "flexible", "flexible-iv") or len(task.plan.exposures) > 1:
        return f"it has no recipe for the method {method}"
    if len(exposure_levels(task.exposure, estimand.reference) or ()) > 2:
        return "it needs a binary or numeric exposure"
    columns = task.sample.columns.values()
    if any(one.label == DATE_LABEL or (one.is_text and one.kind == "ordinal") for one in columns):
        return "it does not model dates or ordered text"
    return None


def _plain(analysis: Analysis, estimator: Estimator) -> Task:
    """Built afresh from only what a recipe says, on the complete rows."""
    dataset, estimation = analysis.dataset, analysis.estimation
    plan, estimand, settings = estimation.task.plan, estimation.estimand, estimation.settings
    plan = Plan(estimator, plan.exposures, plan.outcome, plan.grounds, plan.adjusted, plan.instruments)
    columns = {part.name: part for one in dataset.columns.values() for part in one.parts or [one]}
    if not columns.keys() >= set(plan.variables):
        raise DataError("It uses more than the columns of the data.")
    return Task(
        Sample.of([columns[name] for name in plan.variables], estimation.weights),
        plan,
        Estimand(reference=estimand.reference, event=estimand.event),
        EstimateSettings(form=settings.form, family=settings.family, weights=settings.weights),
        intervals=False,
    )


def _cross_check(analysis: Analysis) -> Recipe | str:
    """On the complete rows, by the same method if it has a recipe. An instrument must never give way to adjustment."""
    plan = analysis.estimation.task.plan
    own = "iv" if plan.instruments else plan.estimator.name
    for method in [own] if own in _METHODS else ["aipw", "regression"]:
        try:
            return replace(
                recipe_of(analysis.dataset, _plain(analysis, estimator_named(method))), is_shown=False
            )
        except DataError:
            continue
    return f"{_CANNOT}: it needs DAG Studio's learners or its way with gaps."


def recipe_for(analysis: Analysis) -> Recipe | str:
    """Or the reason why there is none."""
    if not analysis.has_data:
        return "Link data to the model to get the estimate too."
    analysis.dataset  # noqa: B018 (data that cannot be read are an error, not a comment)
    if analysis.refusal:
        return f"There is no estimate to repeat. {refusal_text(analysis.refusal, Words())}"
    task = analysis.estimation.task
    if obstacle := _obstacle(task):
        return f"{_CANNOT}: {obstacle}."
    if task.plan.estimator.name not in _METHODS or analysis.estimation.completion.fills_gaps:
        return _cross_check(analysis)
    try:
        recipe = recipe_of(analysis.dataset, _plain(analysis, task.plan.estimator))
        if isclose(
            recipe.estimate, analysis.estimation.effects.contrasts[0].estimate, rel_tol=1e-6, abs_tol=1e-12
        ):
            return recipe
    except DataError:
        pass
    return f"{_CANNOT}: that is not one fit to the rows that are complete in its variables."
