"""The Identify panel: can this effect be had, how, and why?"""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import frontdoor
from dagstudio.causal.queries import checked_door
from dagstudio.causal.strategies import frontdoor_formula
from dagstudio.graph import Graph
from dagstudio.present import derivation
from dagstudio.present.asking_sample import sample_derivation, transport_rows
from dagstudio.present.cells import Column
from dagstudio.present.designs import carried_row
from dagstudio.present.identification import Identification
from dagstudio.present.panels.mediation import mediation_sections
from dagstudio.present.panels.recovery import with_recovery
from dagstudio.present.panels.set_grid import SetGrid
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.sequential import sequential_parts
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import path_row, recommendation_row
from dagstudio.present.words import Words, counted
from dagstudio.project.indicators import DataGaps


def identify_sections(causal: CausalAnalysis, words: Words) -> Parts:
    if causal.question.has_no_effect and causal.recommended is None and not causal.given:
        return _without_gaps(causal, words)  # That answer needs no data, so gaps cannot spoil it.
    return with_recovery(_without_gaps(causal, words), causal, words)


def _without_gaps(causal: CausalAnalysis, words: Words) -> Parts:
    if causal.mediation:
        yield from mediation_sections(replace(causal, gaps=DataGaps()), causal.mediation, words)
        return
    question, given = causal.posed(), causal.given
    if carried := carried_row(causal, words):  # All that follows would be about the study alone.
        yield replace(carried, answer=True)
        yield from transport_rows(causal, words)
        return
    report = Identification(causal, words)
    recommendation = causal.strategies.recommendation
    best = recommendation.strategy
    if best == "adjustment":
        grid = SetGrid(causal, words)
        yield grid.answer(recommendation_row(recommendation, question, words))
        yield from transport_rows(causal, words)
        yield from grid.sections()
    if causal.effect == "direct":
        if best is None:
            yield replace(report.no_set(), answer=True)
        yield Row(
            "Controlled direct effect, by the single-door criterion",
            "Regress the outcome on the exposure and a valid set. This assumes that effects are linear, so that "
            "the value at which the mediators are held does not matter. The natural direct effect does not assume that.",
        )
        return
    answer, *formulas = report.lead()
    if best != "adjustment":
        yield replace(answer, answer=True)
    yield from sequential_parts(causal.strategies, words)
    if best == "adjustment" or recommendation.stages:
        is_short = len(recommendation.variables) < 4 and not recommendation.stages
        yield Section("Formula", lambda: formulas, size=1 if is_short else 0)
    else:
        yield from formulas
    if recommendation.stages:  # The other ways are for one exposure, or longer.
        yield Section("Derivation", partial(derivation.steps, report.strategies, words), size=0)
        return
    sections = {
        "frontdoor": Section(
            "Front door",
            report.front_doors,
            Row("No set of mediators meets the three conditions.", tone=Tone.MUTED),
            4,
            columns=(Column("Mediators"), Column("Given")),
        ),
        "formula": Section("General formula", report.general, size=8),
        "iv": Section(
            "Instruments",
            report.instruments,
            Row("No variable is an instrument.", tone=Tone.MUTED),
            5,
            columns=(Column("Instrument"), Column("Given")),
        ),
    }
    if best != "adjustment":
        yield sections.pop("formula" if given or best is None else best)
    if best not in (None, "iv") and question.is_dag and not question.selected:
        yield Section("Derivation", partial(derivation.steps, report.strategies, words), size=0)
    elif best == "formula" and question.selected:
        yield Section("Derivation", partial(sample_derivation, causal, words), size=0)
    if not given:
        for strategy, section in sections.items():
            # Once the effect is identified, the longer ways to it wait until they are asked for.
            is_spare = best == "adjustment" or (best == "frontdoor" and strategy == "formula")
            yield replace(section, size=0) if is_spare else section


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
        yield Row(
            f"Not a front door: {counted(failures, 'condition')} broken", tone=Tone.IMPOSSIBLE, answer=True
        )
    else:
        yield Row("This is a front door", tone=Tone.GOOD, answer=True)
        yield Identification(causal, words).formula_row(frontdoor_formula(question, door))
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
