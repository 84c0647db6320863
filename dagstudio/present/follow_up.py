"""Doubts about follow-up in words, and the question whether an outcome has any."""

import shlex
from collections.abc import Collection
from functools import partial
from typing import Any, assert_never

from dagstudio.analysis import Analysis
from dagstudio.analysis.follow_up import misplaced, unheeded
from dagstudio.estimation.survival.findings import FewEvents, FewFollowed, RarelyFollowed, TimeDoubt
from dagstudio.estimation.survival.spotting import Unheeded
from dagstudio.present.actions import Edit
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import Words, counted
from dagstudio.project import Document, edits
from dagstudio.project.settings import revised


def time_doubt_text(doubt: TimeDoubt, words: Words) -> str:
    among = "" if doubt.level is None else f" with {words.name(doubt.exposure)} = {doubt.level}"
    match doubt:
        case FewEvents(count):
            return f"The rows{among} have {counted(count, 'event')} by the horizon, so the interval may be too narrow."
        case FewFollowed(count):
            return (
                f"Follow-up reaches the horizon in only {counted(count, 'row')}{among}, so the interval may be too "
                "narrow. Choose an earlier horizon."
            )
        case RarelyFollowed(share):
            return (
                f"{share:.0%} of the rows{among} had under a 2% chance of being followed to the horizon, so their "
                "risk is borrowed from the others. Choose an earlier horizon."
            )
        case _:
            assert_never(doubt)


def _revise_estimand(document: Document, deleted: Collection[str] = (), **changes: Any) -> Document:
    document = edits.delete(document, deleted) if deleted else document
    return edits.update_question(document, estimand=revised(document.question.estimand, **changes))


def _suspicion(found: Unheeded) -> str:
    if found.entry:
        return f"“{found.entry}” and “{found.time}” look like the start and end of follow-up for “{found.status}”."
    if not found.outcome_is_time:
        return f"“{found.time}” looks like the follow-up time of “{found.status}”."
    ended = f", and “{found.status}” like how it ended" if found.status else ""
    return f"“{found.time}” looks like a follow-up time{ended}."


def unheeded_text(found: Unheeded) -> str:
    if not found.outcome_is_time:
        return f"{_suspicion(found)} The estimate ignores censoring until you choose it as the time."
    return f"{_suspicion(found)} If so, an estimate that ignores censoring is biased."


def options_for(found: Unheeded) -> str:
    """The answers to the question, on the command line."""
    options = {"time": found.time, "entry": found.entry, "status": found.outcome_is_time and found.status}
    spelt = " ".join(f"--{key} {shlex.quote(name)}" for key, name in options.items() if name)
    return f"Allow for it with {spelt}, or say that there is none with --untimed."


def follow_up_question(analysis: Analysis) -> Row | None:
    if not (found := unheeded(analysis)):
        return None
    status = found.status if found.outcome_is_time else None
    parts = misplaced(analysis, found.time, status)
    leaving = f" {Words(analysis.document.labels).names(parts)} then leaves the diagram, as it is part of the outcome."
    answers = [
        Edit(
            "Yes, allow for censoring" if len(found.choices) == 1 else f"Yes, the event is {event}",
            partial(
                _revise_estimand,
                deleted=tuple(parts),
                time=found.time,
                entry=found.entry,
                status=status,
                event=event,
                censored=censored,
            ),
        )
        for event, censored in found.choices
    ]
    return Row(
        "Is this a time to an event?",
        unheeded_text(found) + (leaving if parts else ""),
        Tone.WARNING,
        actions=(*answers, Edit("No, it is not", partial(_revise_estimand, untimed=True))),
    )


def misplaced_time_row(analysis: Analysis, words: Words) -> Row | None:
    """For a follow-up time that was chosen while the diagram has it as a cause."""
    estimand = analysis.document.question.estimand
    if not (names := misplaced(analysis, estimand.time, estimand.status)):
        return None
    return Row(
        "",
        f"{words.names(names)} describes the follow-up. It is part of the outcome, and cannot come before the exposure.",
        Tone.WARNING,
        actions=(Edit("Delete it from the diagram", partial(edits.delete, nodes=names)),),
    )
