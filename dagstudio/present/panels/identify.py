"""The Identify panel: can this effect be had, how, and why?"""

from collections.abc import Collection
from functools import partial

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import frontdoor
from dagstudio.causal.queries import checked_door
from dagstudio.causal.strategies import frontdoor_formula
from dagstudio.graph import Graph
from dagstudio.present import derivation
from dagstudio.present.identification import Identification
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import path_row
from dagstudio.present.words import Words, counted


def identify_sections(causal: CausalAnalysis, words: Words) -> Parts:
    question, given = causal.posed(), causal.given
    report = Identification(causal, words)
    if causal.effect == "direct":
        yield Row(
            "Direct effect, by the single-door criterion",
            "Regress the outcome on the exposure and one of these sets. This assumes that effects are linear.",
        )
        yield Section("Adjustment sets", report.adjustment, report.no_set())
        return
    yield from report.lead()
    best = report.strategies.best
    sections = {
        "adjustment": Section("Adjustment sets", report.adjustment, report.no_set(), 8),
        "frontdoor": Section(
            "Front door",
            report.front_doors,
            Row("No set of mediators meets the three conditions.", tone=Tone.MUTED),
            4,
        ),
        "formula": Section("General formula", report.general, size=8),
        "iv": Section(
            "Instruments", report.instruments, Row("No variable is an instrument.", tone=Tone.MUTED), 5
        ),
    }
    yield sections.pop("formula" if given or best is None else best)
    if best not in (None, "iv") and question.is_dag and not question.selected:
        yield Section("Derivation", partial(derivation.steps, report.strategies, words), size=0)
    if not given:
        yield from sections.values()


def frontdoor_checklist(
    graph: Graph, words: Words, mediators: Collection[str], covariates: Collection[str]
) -> Parts:
    causal = CausalAnalysis(graph)
    question = causal.posed()
    door = checked_door(question, mediators, covariates)
    if not mediators:
        yield Row("Choose the mediators to check against the three front-door conditions.")
        return
    broken = frontdoor.violations(question, door)
    failures = sum(path is not None for path in broken)
    if failures:
        yield Row(f"Not a front door: {counted(failures, 'condition')} broken", tone=Tone.IMPOSSIBLE)
    else:
        yield Identification(causal, words).formula_row(
            frontdoor_formula(question, door), "This is a front door."
        )
    conditions = (
        "1. Every causal path passes through the mediators.",
        "2. No back-door path from the exposure to them is open.",
        "3. Given the exposure, no back-door path from them to the outcome is open.",
    )
    for condition, path in zip(conditions, broken, strict=True):
        witness = path and path_row(path, words, Tone.BAD)
        yield (
            Row(condition, f"Broken by {witness.text}", Tone.BAD, witness.spotlight)
            if witness
            else Row(condition, tone=Tone.GOOD)
        )
