"""The Identify panel, for direct and indirect effects through chosen mediators."""

from collections.abc import Iterator
from dataclasses import replace

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.mediation import Leg, Mediation
from dagstudio.graph import NodeSet, members
from dagstudio.present.actions import Edit
from dagstudio.present.cells import Column
from dagstudio.present.mediation_verdict import meaning_rows, witness_spotlight
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import recommendation_row, verdict_row
from dagstudio.present.words import Words

LEGS = {
    Leg.EXPOSURE_MEDIATOR: "Exposure and mediators",
    Leg.EXPOSURE_OUTCOME: "Exposure and outcome",
    Leg.MEDIATOR_OUTCOME: "Mediators and outcome",
}
_WITNESS = (
    "It follows the exposure, and affects both a mediator and the outcome. A natural effect needs its value with "
    "and without the exposure in the same person, which not even an experiment shows."
)


def mediation_sections(causal: CausalAnalysis, mediation: Mediation, words: Words) -> Parts:
    verdict, recommended = verdict_row(causal, words, 5), mediation.recommended
    if recommended is None or mediation.verdict.valid:
        edits = tuple(action for action in verdict.actions if isinstance(action, Edit))
        yield replace(verdict, actions=edits, answer=True)
    else:
        way = recommendation_row(causal.strategies.recommendation, mediation.question, words)
        use = Edit.adjusting(mediation.question.names(recommended), "Use this set")
        yield replace(way, detail=f"{way.detail} {verdict.text}".strip(), actions=(use,), answer=True)
    variables = list(_variable_lines(mediation, words))
    yield Section(
        "Variables",
        lambda: variables,
        count=len(variables),
        columns=(Column("Variable"), Column("Part", "number")),
    )
    if recommended is not None:
        yield Section(
            "Confounding with the current set",
            lambda: _condition_lines(mediation, words),
            columns=(Column("Between"), Column("Paths", "number")),
        )
    yield Section("What the effects mean", lambda: meaning_rows(mediation, words), size=0)


def _variable_lines(mediation: Mediation, words: Words) -> Iterator[Row]:
    question = mediation.question

    def line(node: int, part: str, detail: str, lit: Spotlight | None = None, tone: Tone = Tone.PLAIN) -> Row:
        name = question.structure.names[node]
        return Row("", detail, tone, lit or Spotlight.on(ringed=[name]), cells=(words.name(name), part))

    for node in members(mediation.mediators):
        yield line(node, "mediator", "Every causal path through it counts as indirect.")
    for node in members(0 if mediation.interventional else mediation.witnesses):
        yield line(node, "recanting witness", _WITNESS, witness_spotlight(mediation, 1 << node), Tone.BAD)
    if mediation.recommended is None:
        return
    nodes: NodeSet = mediation.adjusted if mediation.verdict.valid else mediation.recommended
    for node in members(mediation.intermediate(nodes)):
        detail = "It follows the exposure, so the estimate models it instead of adjusting for it."
        yield line(node, "later confounder", detail)
    for node in members(nodes):
        if path := mediation.breach(nodes & ~(1 << node)):
            lit = Spotlight.on(path.nodes, path.edges, question.names(1 << node), Tone.BAD)
            yield line(node, "needed", f"Nothing else in the set closes {words.path(path)}.", lit)
        else:
            yield line(node, "optional", "The set would be valid without it.")


def _condition_lines(mediation: Mediation, words: Words) -> Iterator[Row]:
    for condition in mediation.conditions(mediation.adjusted):
        title = LEGS[condition.leg]
        if path := condition.breach:
            lit = Spotlight.on_path(path, Tone.BAD)
            yield Row("", f"{words.path(path)} is open.", Tone.BAD, lit, cells=(title, "open"))
        else:
            yield Row("", "No biasing path between them is open.", Tone.GOOD, cells=(title, "closed"))
