"""A failure of overlap in words, and the two ways out of it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dagstudio.analysis import Analysis
from dagstudio.estimation.findings import Condition, NoOverlap
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Edit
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
    assert document.data
    preparation = document.data.preparation
    preparation = revised(preparation, filters=tuple(dict.fromkeys([*preparation.filters, *filters])))
    return replace(document, data=revised(document.data, preparation=preparation))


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
    plan, target = analysis.estimation.task.plan, analysis.document.question.estimand.target
    is_plain = plan.estimator.strategy == "adjustment" and not (analysis.causal.mediation or plan.design)
    can_weigh = is_plain and target != "overlap" and not any(rule.is_dose for rule in rules)
    weigh = (Edit("Use overlap weights", _with_overlap_weights),) if can_weigh else ()
    if not filters or not analysis.document.data or analysis.simulation:
        return weigh
    restrict = Edit("Leave these rows out", partial(_restricted, filters=filters))
    # Several rules make a population that is hard to describe, so the weights then come first.
    return (*weigh, restrict) if len(rules) > 1 else (restrict, *weigh)
