"""The settings that an estimate seldom needs. Each shows only while it can make a difference."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QDialog, QGroupBox, QLayout, QLineEdit, QPushButton, QWidget

from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import Role
from dagstudio.project.changed_settings import changed_settings
from dagstudio.project.question import StudyQuestion
from dagstudio.ui.fields import ESTIMAND, ESTIMATE, Fields, settings_dialog
from dagstudio.ui.panels.follow_up_fields import follow_up_settings, time_choice
from dagstudio.ui.panels.sequence_field import SequenceField
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, column, form, row

_FORMS = {"linear": "Linearly", "quadratic": "With squares", "spline": "As splines"}
_FAMILIES = {
    None: "Logistic if binary, or else linear",
    "linear": "Linear",
    "logistic": "Logistic",
    "poisson": "Poisson",
}
_DIRECTIONS = {
    None: "May work either way",
    "increasing": "Never lowers the outcome",
    "decreasing": "Never raises the outcome",
}
_IN_VIEW = {"effect", "mediator", "target", "by", "time", "horizon"}  # They are set outside the dialog too.
_Line = tuple[QWidget, Callable[[], object]]  # a field, and whether it applies


def _always() -> bool:
    return True


def variable_titles(session: Session, nothing: str) -> dict[Any, str]:
    return {None: nothing, **{name: session.words.name(name) for name in session.document.graph.nodes}}


def _changed(question: StudyQuestion) -> set[str]:
    # Saying that there is a follow-up time also says which level is the event.
    return (
        changed_settings(question).keys()
        - _IN_VIEW
        - ({"event", "censored", "entry", "status"} if question.estimand.time else set())
    )


class _Settings:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._estimand = Fields(session, ESTIMAND)
        self._fields = Fields(session, ESTIMATE)

    def layout(self) -> QLayout:
        left = column(self._box("What is compared", self._contrast()), self._box("Rows", self._rows()), None)
        right = column(self._box("Method", self._method()), self._box("Bounds", self._bounds()), None)
        return row(left, right, spacing=12)

    def _box(self, title: str, lines: Mapping[str, _Line]) -> QGroupBox:
        layout = form({name: field for name, (field, _) in lines.items()}, margin=8)
        box = QGroupBox(title)
        box.setLayout(layout)
        box.setMinimumWidth(370)

        def show_what_applies() -> None:
            for field, applies in lines.values():
                layout.setRowVisible(field, bool(applies()))

        self._estimand.following(show_what_applies)
        self._fields.following(show_what_applies)
        return box

    def _levels(self, role: Role) -> dict[Any, str]:
        data = self._session.data
        columns = {data.bound.get(name) for name in self._session.document.graph.roles.holders(role)}
        summaries = data.description.columns if data.description else ()
        levels = {level: level for one in summaries if one.name in columns for level in one.levels}
        return {None: "Automatic", **levels}

    def _level_line(self, key: str, role: Role) -> _Line:
        def applies() -> bool:
            is_elsewhere = key == "event" and self._estimand.get("time")
            return not is_elsewhere and (len(self._levels(role)) > 1 or self._estimand.get(key) is not None)

        return self._estimand.choice(key, partial(self._levels, role)), applies

    def _contrast(self) -> dict[str, _Line]:
        session, estimand = self._session, self._estimand
        sequences = SequenceField(session, estimand)
        is_timed = partial(estimand.get, "time")
        untimed = estimand.switch("untimed", "The outcome is not a time to an event")
        return {
            "Reference level": self._level_line("reference", Role.EXPOSURE),
            "Event": self._level_line("event", Role.OUTCOME),
            "Follow-up time": (time_choice(session, estimand), _always),
            **{title: (field, is_timed) for title, field in follow_up_settings(session, estimand).items()},
            "": (untimed, partial(estimand.get, "untimed")),
            "Exposures over time": (sequences, sequences.rowCount),
            **self._held_mediators(),
        }

    def _held_mediators(self) -> dict[str, _Line]:
        estimand = self._estimand
        value = QLineEdit("0")
        picker = VariablePicker(self._session)

        def apply() -> None:
            value.setModified(False)
            estimand.set("hold", tuple((name, value.text().strip()) for name in picker.names))

        def follow() -> None:
            held = dict(estimand.get("hold"))
            picker.display(held)
            if not value.isModified():
                value.setText(next(iter(held.values()), value.text()))

        picker.picked.connect(apply)
        value.editingFinished.connect(apply)
        estimand.following(follow)
        return {
            "Hold mediators fixed": (picker, _always),
            "at the value": (value, partial(estimand.get, "hold")),
        }

    def _rows(self) -> dict[str, _Line]:
        fields, data = self._fields, self._session.data

        def columns(first: dict[Any, str]) -> dict[Any, str]:
            return first | {name: name for name in data.columns}

        def has_gaps() -> bool:
            summaries = data.description.columns if data.description else ()
            return fields.get("complete_cases") or any(one.missing for one in summaries)

        clusters = {None: "An identifier that repeats", "": "None"}
        return {
            "Survey weights": (fields.choice("weights", partial(columns, {None: "None"})), _always),
            "Clusters": (fields.choice("cluster", partial(columns, clusters)), _always),
            "Missing values": (
                fields.switch("complete_cases", "Leave out the rows that have gaps"),
                has_gaps,
            ),
        }

    def _is_read(self, key: str) -> bool:
        """With no method named, a setting of a model would choose one, so it shows only if it is set."""
        estimator = ESTIMATORS.get(self._fields.get("method"))
        return key in estimator.options if estimator else key in _changed(self._session.document.question)

    def _method_choice(self) -> QWidget:
        """It leaves out the methods that the estimand rules out."""

        def offered() -> dict[Any, str]:
            question = self._session.document.question
            titles = {
                name: one.title
                for name, one in ESTIMATORS.items()
                if one.serves(question.estimand) or name == question.settings.method
            }
            return {None: "Automatic (recommended)", **titles}

        box = self._fields.choice("method", offered)
        self._estimand.following(lambda: box.offer(offered()))
        return box

    def _method(self) -> dict[str, _Line]:
        session, fields = self._session, self._fields
        instruments = fields.names("instrument", VariablePicker(session, "One that the graph offers"))
        benchmark = fields.choice("benchmark", partial(variable_titles, session, "The strongest covariate"))
        interactions = fields.switch("interactions", "The effect may differ with the covariates")
        return {
            "Method": (self._method_choice(), _always),
            "Covariates enter": (fields.choice("form", _FORMS), partial(self._is_read, "form")),
            "Outcome model": (fields.choice("family", _FAMILIES), partial(self._is_read, "family")),
            "": (interactions, partial(self._is_read, "interactions")),
            "Instruments": (instruments, partial(self._is_read, "instrument")),
            "Bootstrap resamples": (
                fields.number("bootstrap", 0, 100_000, 100),
                partial(self._is_read, "bootstrap"),
            ),
            "Sensitivity benchmark": (benchmark, _always),
            "Seed": (fields.number("seed", 0, 999_999), _always),
        }

    def _bounds(self) -> dict[str, _Line]:
        fields = self._fields
        return {
            "": (fields.switch("bounds", "Give what holds whatever the confounding"), _always),
            "The exposure": (fields.choice("monotonic", _DIRECTIONS), _always),
            "The instrument": (fields.switch("no_defiers", "Has no defiers"), _always),
        }


def settings_button(panel: QWidget, session: Session) -> QPushButton:
    """It counts what has been changed, so that nothing set in the dialog is forgotten."""
    dialog: QDialog | None = None

    def show() -> None:
        nonlocal dialog
        dialog = dialog or settings_dialog(panel, "Estimate settings", _Settings(session).layout())
        dialog.show()

    def count_changes() -> None:
        count = len(_changed(session.document.question))
        opener.setText(f"Settings ({count})…" if count else "Settings…")

    opener = button("Settings…", show)
    opener.setAccessibleName("Settings…")
    session.changed.connect(count_changes)
    count_changes()
    return opener
