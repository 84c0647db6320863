"""The function that estimates an effect. It is apart from `data`, whose functions need few of its imports."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dagstudio.analysis import Analysis
from dagstudio.analysis.bounds import has_only_bounds, wants_bounds
from dagstudio.api.loading import load, take_reading
from dagstudio.api.options import Choice, Names, names_in, opened, with_effect, with_roles
from dagstudio.graph import DataError
from dagstudio.present.bounds import OnlyBounds, bounds_result, only_bounds
from dagstudio.present.estimate_result import EstimateResult, RefutationResult, result_of
from dagstudio.present.words import Words
from dagstudio.project import Document, edits
from dagstudio.project.question import Estimand
from dagstudio.project.settings import overridden


def estimate(
    model: Document,
    data: Any = None,
    *,
    exposure: Names = None,
    outcome: Names = None,
    adjust: Names = None,
    instrument: Names = None,
    mediator: Names = None,
    hold: Mapping[str, object] | None = None,
    sequence: Mapping[str, object] | None = None,
    against: Mapping[str, object] | None = None,
    reference: object = None,
    event: object = None,
    censored: object = None,
    allow_biased: bool = False,
    second_opinion: bool = True,
    refute: bool = False,
    sensitivity: bool = False,
    diagram: Choice = None,
    question: Choice = None,
    **options: Any,
) -> EstimateResult | OnlyBounds:
    """Estimates the effect, by a strategy that the diagram justifies. What is left out takes the question's saved setting.

    Args:
        model: A document from `read` or `parse`.
        data: A pandas data frame or the path of a file. Without it, the model's linked or simulated data.
        exposure, outcome, adjust: A name or a list of names, in place of the question's own.
        instrument: The instruments, for the method "iv".
        mediator: The mediators, for an `effect` such as "natural-indirect". By default, all that are measured.
        hold: Mediators with the values to hold them at, for the controlled direct effect.
        sequence, against: Exposures with their levels in the two sequences to compare, in place of always and never.
        reference, event: The exposure's level that the others are compared with, and the outcome's whose risk is wanted.
        censored: With `time`, the outcome's level at which follow-up ended with no event.
        allow_biased: Use a set or an instrument that the diagram refuses.
        second_opinion: Warn if the flexible estimate contradicts a named method. Turning it off saves its time.
        refute, sensitivity: Add the refutations, or the sensitivity to hidden confounding. Where the
            method has none, a warning says so.
        diagram, question: Which of the document's, by name or by number from 1.
        **options: `method`, `effect`, `target`, `by`, `form`, `family`, `interactions`, `weights`, `cluster`,
            `complete_cases`, `benchmark`, `bootstrap`, `seed`, `time`, `entry`, `status`, `horizon` and `untimed`,
            and `bounds`, `monotonic` and `no_defiers`, as for `dagstudio estimate`; and how to read a file,
            as for `describe`.

    Returns:
        The `estimate` with its `ci`, the `estimand` in words, the set that was `adjusted` for, and any `warnings`.
        With `bounds=True` it has the `bounds` too, and an effect that is not identified has an `estimate` of None.

    Raises:
        DagStudioError: If the set is biased, the effect is not identified, or the data cannot support it.

    Example:
        >>> model = dagstudio.parse("dag { x [exposure] y [outcome]  x <- z -> y  x -> y [beta=2] }")
        >>> frame = dagstudio.simulate(model, rows=2000)
        >>> result = dagstudio.estimate(model, frame)
        >>> result.adjusted, round(result.estimate, 1)
        (['z'], 2.0)
    """
    document = with_roles(opened(model, diagram, question), exposure, outcome, adjust)
    document = with_effect(document, options.pop("effect", None), mediator)
    table = load(data, document, **take_reading(options))
    asked = {key: options.pop(key, None) for key in Estimand.__struct_fields__}
    for key, levels in (("hold", hold), ("sequence", sequence), ("against", against)):
        asked[key] = tuple((name, str(value)) for name, value in dict(levels).items()) if levels else None
    asked["reference"] = None if reference is None else str(reference)
    asked["event"] = None if event is None else str(event)
    asked["censored"] = None if censored is None else str(censored)
    options["instrument"] = tuple(names_in(instrument)) or None
    if (options.get("monotonic") or options.get("no_defiers")) and options.get("bounds") is None:
        options["bounds"] = True
    document = edits.update_question(
        document,
        estimand=overridden(document.question.estimand, asked),
        settings=overridden(document.question.settings, options),
    )
    analysis = Analysis(document, table, explicit=adjust is not None, allow_biased=allow_biased)
    words = Words(document.labels)
    if wants_bounds(analysis) and has_only_bounds(analysis):
        return only_bounds(analysis, words)
    result = result_of(analysis, words, second_opinion)
    if wants_bounds(analysis):
        bounding = bounds_result(analysis, words)
        result = replace(result, bounds=bounding.bounds, bounding=bounding)
    if refute:
        result = _with_refutations(result, analysis)
    return _with_sensitivity(result, analysis) if sensitivity else result


def _with_refutations(result: EstimateResult, analysis: Analysis) -> EstimateResult:
    try:
        return replace(result, refutations=list(map(RefutationResult.of, analysis.estimation.refutations)))
    except DataError as refusal:
        return replace(result, warnings=[*result.warnings, f"No refutation was run. {refusal}"])


def _with_sensitivity(result: EstimateResult, analysis: Analysis) -> EstimateResult:
    try:
        found = analysis.estimation.sensitivity
    except DataError as refusal:
        if analysis.document.question.settings.benchmark not in (None, *result.adjusted):
            raise  # That is a mistake in the request.
        return replace(result, warnings=[*result.warnings, f"No sensitivity analysis was run. {refusal}"])
    return replace(result, sensitivity=found, robustness_value=found.robustness_value)
