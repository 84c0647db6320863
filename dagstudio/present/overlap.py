"""A failure of overlap in words, and the ways out of it."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from dagstudio.analysis import Analysis
from dagstudio.estimation.contrasts import exposure_levels
from dagstudio.estimation.findings import Condition, NoOverlap, PoorOverlap
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Edit
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words
from dagstudio.project import Document, edits
from dagstudio.project.settings import revised
from dagstudio.tables.table import Column

_OPPOSITES = {"<": ">=", ">": "<="}


def _condition_text(condition: Condition, words: Words) -> str:
    name = words.name(condition.variable)
    if condition.relation == "in":
        return f"{name} = {joined(condition.labels, 8).replace(' and ', ' or ')}"
    return f"{name} {condition.relation} {condition.labels[0]}"


def rule_text(rule: NoOverlap, words: Words) -> str:
    where = " and ".join(_condition_text(one, words) for one in rule.conditions)
    exposed = f"{words.name(rule.exposure)} {'other than' if rule.is_dose else '='} {rule.level}"
    if not rule.at_level:
        return f"No overlap: none of the {rule.rows:,} rows with {where} has {exposed}."
    verb = "has" if rule.at_level == 1 else "have"
    return f"Poor overlap: only {rule.at_level:,} of the {rule.rows:,} rows with {where} {verb} {exposed}."


def _negation(condition: Condition, column: Column) -> str | None:
    """In the language of filters. None if a level cannot be written in it."""
    name = f"`{column.name.replace('`', '``')}`"
    if re.fullmatch(r"[a-z]\w*", column.name) and column.name not in ("and", "or", "not", "in"):
        name = column.name
    values = [
        f"{value:.17g}" if float(f"{value:.12g}") != value else f"{value:.12g}" for value in condition.values
    ]
    if column.is_text:
        if any('"' in label and "'" in label for label in condition.labels):
            return None
        values = [f"'{label}'" if '"' in label else f'"{label}"' for label in condition.labels]
    if condition.relation == "in":
        test = f"{name} != {values[0]}" if len(values) == 1 else f"{name} not in ({', '.join(values)})"
    elif column.is_text:
        return None
    else:
        test = f"{name} {_OPPOSITES[condition.relation]} {values[0]}"
    return f"{test} or missing({name})" if np.isnan(column.values).any() else test


def filter_for(rule: NoOverlap, analysis: Analysis) -> str | None:
    """It keeps the rows that the rule is not about."""
    dataset = analysis.dataset
    parts = [_negation(one, dataset.table.columns[dataset.bound[one.variable]]) for one in rule.conditions]
    return " or ".join(filter(None, parts)) if all(parts) else None


def _restricted(document: Document, filters: tuple[str, ...]) -> Document:
    return edits.update_question(
        document, filters=tuple(dict.fromkeys([*document.question.filters, *filters]))
    )


def _in_the_treated(document: Document) -> Document:
    return edits.update_question(document, estimand=revised(document.question.estimand, target="treated"))


def restriction_row(document: Document) -> Row | None:
    """It needs no data, so that a filter that the data no longer suit can be removed."""
    if not document.question.filters or document.simulation:
        return None
    undo = Edit("Bring them back", partial(edits.update_question, filters=()))
    return Row("", "This question leaves out the rows that had no overlap.", Tone.MUTED, actions=(undo,))


def _only_the_treated_are_lacking(rules: Sequence[NoOverlap], analysis: Analysis) -> bool:
    """The effect in the treated needs untreated rows like them, and nothing more."""
    task = analysis.estimation.task
    levels = exposure_levels(task.exposure, task.estimand.reference) or []
    needed = {
        one.level for one in rules or analysis.estimation.findings if isinstance(one, NoOverlap | PoorOverlap)
    }
    return len(levels) == 2 and needed == {task.exposure.level_name(levels[1])}


def _with_overlap_weights(document: Document) -> Document:
    question = document.question
    settings = (
        question.settings if question.settings.method == "ipw" else revised(question.settings, method=None)
    )
    return edits.update_question(
        document, estimand=revised(question.estimand, target="overlap"), settings=settings
    )


def remedies(rules: Sequence[NoOverlap], analysis: Analysis) -> tuple[Edit, ...]:
    """Each changes whom the effect is for."""
    filters = tuple(filter(None, (filter_for(rule, analysis) for rule in rules)))
    target = analysis.document.question.estimand.target
    plan = (
        analysis.estimation.task.plan if analysis.has_estimate else None
    )  # A refusal gets the remedies too.
    is_plain = not analysis.causal.mediation and (
        not plan or (plan.estimator.strategy == "adjustment" and not plan.design)
    )
    can_weigh = is_plain and target != "overlap" and not any(rule.is_dose for rule in rules)
    weigh: tuple[Edit, ...] = (Edit("Use overlap weights", _with_overlap_weights),) if can_weigh else ()
    if plan and can_weigh and target == "all" and _only_the_treated_are_lacking(rules, analysis):
        weigh += (Edit("Estimate in the treated", _in_the_treated),)
    if not filters or not analysis.document.data or analysis.simulation:
        return weigh
    restrict = Edit("Leave these rows out", partial(_restricted, filters=filters))
    # Several rules make a population that is hard to describe, so the weights then come first.
    return (*weigh, restrict) if len(rules) > 1 else (restrict, *weigh)
