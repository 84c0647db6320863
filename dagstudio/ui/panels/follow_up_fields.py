"""The settings of a time to an event."""

from functools import partial
from math import isfinite
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from dagstudio.project import Document, edits
from dagstudio.project.settings import revised
from dagstudio.ui.fields import Fields
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, form, holding, named, row, tooltip


def _with_time(document: Document, time: str | None) -> Document:
    """Without a time, the settings that depend on it go too."""
    estimand = revised(document.question.estimand, time=time, untimed=False)
    if time is None:
        event = None if estimand.status else estimand.event
        estimand = revised(estimand, entry=None, status=None, censored=None, horizon=None, event=event)
    return edits.update_question(document, estimand=estimand)


def _columns(session: Session, nothing: str) -> dict[Any, str]:
    return {None: nothing, **{name: name for name in session.data.columns}}


def _endings(session: Session, estimand: Fields) -> dict[Any, str]:
    outcomes = {session.data.bound.get(name) for name in session.document.graph.roles.outcomes}
    names = {estimand.get("status")} if estimand.get("status") else outcomes
    summaries = session.data.description.columns if session.data.description else ()
    return {
        None: "Automatic",
        **{level: level for one in summaries if one.name in names for level in one.levels},
    }


def time_choice(session: Session, estimand: Fields) -> Choice:
    def choose(time: str | None) -> None:
        session.edit("Change the follow-up time", partial(_with_time, time=time))

    box = Choice("Follow-up time", {}, choose)

    def follow() -> None:
        time = estimand.get("time")
        box.offer(_columns(session, "None") | ({time: time} if time else {}))
        box.display(time)

    estimand.following(follow)
    return box


def _horizon(session: Session, estimand: Fields) -> QLineEdit:
    field = named(QLineEdit(placeholderText="Automatic"), "Horizon")

    def follow() -> None:
        field.setToolTip(
            tooltip(f"The time by which risks are compared, in the units of {estimand.get('time')}")
        )
        if not field.isModified():
            field.setText("" if (horizon := estimand.get("horizon")) is None else f"{horizon:.15g}")

    def finish() -> None:
        if not field.isModified():
            return
        field.setModified(False)
        text = field.text().strip()
        try:
            horizon = float(text) if text else None
        except ValueError:
            horizon = -1.0
        if horizon is None or (isfinite(horizon) and horizon > 0):
            estimand.set("horizon", horizon)
        else:
            session.notified.emit(
                f"Type a number after 0, in the units of “{estimand.get('time')}”. In days, five years are 1826."
            )
        follow()

    field.editingFinished.connect(finish)
    field.returnPressed.connect(field.clearFocus)  # Letters are then the canvas's shortcuts again.
    estimand.following(follow)
    return field


def follow_up_line(session: Session, estimand: Fields) -> QWidget:
    """For the panel itself, where it shows while there is a follow-up time."""
    line = row(
        form({"Follow-up": time_choice(session, estimand)}), form({"Horizon": _horizon(session, estimand)})
    )
    line.setContentsMargins(8, 0, 8, 6)
    shown = holding(line)
    holder = holding(row(shown))  # The panel shows and hides this one.
    estimand.following(lambda: shown.setVisible(bool(estimand.get("time"))))
    return holder


def follow_up_settings(session: Session, estimand: Fields) -> dict[str, QWidget]:
    """For the dialog, where they show while there is a follow-up time."""
    endings = partial(_endings, session, estimand)
    return {
        "Time of entry": estimand.choice("entry", partial(_columns, session, "None: it starts at 0")),
        "How it ended": estimand.choice("status", partial(_columns, session, "The outcome's column")),
        "The event is": estimand.choice("event", endings),
        "Censored is": estimand.choice("censored", endings),
    }
