"""The question's own effect under selection, answered as Ask would answer it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.asking import Asking
from dagstudio.causal.asking.query import Query
from dagstudio.causal.asking.templates import Filled, Template, events
from dagstudio.causal.designs import SEARCHED, transport
from dagstudio.present.asking import AnswerWords
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words
from dagstudio.project.inquiry import Inquiry


def _worded(causal: CausalAnalysis, words: Words, in_target: Sequence[str] = ()) -> AnswerWords:
    question, roles = causal.question, causal.graph.roles
    observed = question.names(causal.strategies.observed & ~question.selected)
    known = [Query(events(observed), given=events(roles.selected))]
    known += [Query(events(in_target))] if in_target else []
    effect = Filled(Template.EFFECT, roles.outcomes, roles.exposures, causal.given).query
    return AnswerWords(Asking(causal.graph, Inquiry(str(effect), tuple(map(str, known)), SEARCHED)), words)


def sample_rows(causal: CausalAnalysis, words: Words) -> Iterator[Row]:
    """Its edits belong to Ask, so they are left out."""
    found = _worded(causal, words)
    answer = replace(found.answer(), answer=False)
    if found.identifiable:
        yield replace(answer, text="", tone=Tone.PLAIN)
        return
    yield replace(answer, actions=())
    for further in islice(found.further(), 4):
        row = found.further_row(further)
        yield Row("", f"This would be enough: {row.text[0].lower()}{row.text[1:]}.", spotlight=row.spotlight)


def sample_derivation(causal: CausalAnalysis, words: Words) -> list[Row]:
    return _worded(causal, words).derivation


def transport_rows(causal: CausalAnalysis, words: Words) -> Iterator[Row]:
    question = causal.question
    if question.representative_sample or not causal.strategies.despite_selection:
        return
    if found := causal.transport or transport(question, causal.pins):
        carried = question.names(found.carried)
        answer = _worded(causal, words, carried).answer()
        if answer.formula:
            text = f"For everyone, with {words.names(carried, 8)} from a sample of the target population"
            yield replace(
                answer, text=text, tone=Tone.PLAIN, answer=False, spotlight=Spotlight.on(ringed=carried)
            )
