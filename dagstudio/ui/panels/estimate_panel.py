"""The Estimate panel."""

from functools import partial
from typing import Any

import msgspec
from PySide6.QtWidgets import QLineEdit, QWidget

from dagstudio.estimation.table import ESTIMATORS
from dagstudio.graph import Role
from dagstudio.jobs import work
from dagstudio.ui.fields import ESTIMAND, ESTIMATE, Fields, settings_dialog
from dagstudio.ui.panels.follow_up_fields import follow_up_line, follow_up_settings
from dagstudio.ui.panels.live_panel import LivePanel, on_data
from dagstudio.ui.panels.sequence_field import SequenceField
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, form, holding, row


def _held_mediators(session: Session, fields: Fields) -> dict[str, QWidget]:
    value = QLineEdit("0")
    picker = VariablePicker(session)

    def apply() -> None:
        value.setModified(False)
        fields.set("hold", tuple((name, value.text().strip()) for name in picker.names))

    def follow() -> None:
        held = dict(fields.get("hold"))
        picker.display(held)
        if not value.isModified():
            value.setText(next(iter(held.values()), value.text()))

    picker.picked.connect(apply)
    value.editingFinished.connect(apply)
    fields.following(follow)
    return {"Hold mediators fixed": picker, "at the value": value}


def _estimate_settings(session: Session, estimand: Fields, fields: Fields) -> dict[str, QWidget]:
    def variables(nothing: str) -> dict[Any, str]:
        return {None: nothing, **{name: session.words.name(name) for name in session.document.graph.nodes}}

    def columns(first: dict[Any, str]) -> dict[Any, str]:
        return {**first, **dict(zip(session.data.columns, session.data.columns, strict=True))}

    def levels(role: Role) -> dict[Any, str]:
        exposed = {session.data.bound.get(name) for name in session.document.graph.roles.holders(role)}
        summaries = session.data.description.columns if session.data.description else ()
        return {
            None: "Automatic",
            **{level: level for summary in summaries if summary.name in exposed for level in summary.levels},
        }

    targets = {
        "all": "Everyone",
        "treated": "The treated",
        "overlap": "Those who could have either (overlap weights)",
    }
    forms = {"linear": "Linearly", "quadratic": "With squares", "spline": "As splines"}
    families = {
        None: "Logistic if binary, or else linear",
        "linear": "Linear",
        "logistic": "Logistic",
        "poisson": "Poisson",
    }
    directions = {
        None: "May work either way",
        "increasing": "Never lowers the outcome",
        "decreasing": "Never raises the outcome",
    }
    optional = {
        "form": fields.choice("form", forms),
        "family": fields.choice("family", families),
        "interactions": fields.switch("interactions", "The effect may differ with the covariates"),
        "instrument": fields.names("instrument", VariablePicker(session, "One that the graph offers")),
        "benchmark": fields.choice("benchmark", partial(variables, "The strongest covariate")),
        "bootstrap": fields.number("bootstrap", 0, 100_000, 100),
    }

    def enable_what_the_method_reads() -> None:
        estimator = ESTIMATORS.get(fields.get("method"))
        for key, widget in optional.items():
            widget.setEnabled(estimator is None or key in estimator.options)

    fields.following(enable_what_the_method_reads)
    return {
        "Effect in": estimand.choice("target", targets),
        "Reference level": estimand.choice("reference", partial(levels, Role.EXPOSURE)),
        "Event, if binary": estimand.choice("event", partial(levels, Role.OUTCOME)),
        "Follow-up time": follow_up_settings(session, estimand),
        "Subgroups by": estimand.choice("by", partial(variables, "None")),
        "Exposures over time": SequenceField(session, estimand),
        **_held_mediators(session, estimand),
        "Covariates enter": optional["form"],
        "Outcome model": optional["family"],
        "": optional["interactions"],
        "Instruments": optional["instrument"],
        "Missing values": fields.switch("complete_cases", "Leave out the rows that have gaps"),
        "Bounds": fields.switch("bounds", "Give what holds whatever the confounding"),
        "In bounds, the exposure": fields.choice("monotonic", directions),
        "In bounds, the instrument": fields.switch("no_defiers", "Has no defiers"),
        "Survey weights": fields.choice("weights", partial(columns, {None: "None"})),
        "Clusters": fields.choice(
            "cluster", partial(columns, {None: "An identifier that repeats", "": "None"})
        ),
        "Sensitivity benchmark": optional["benchmark"],
        "Bootstrap resamples": optional["bootstrap"],
        "Seed": fields.number("seed", 0, 999_999),
    }


def estimate_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Estimate")
    estimand, fields = Fields(session, ESTIMAND), Fields(session, ESTIMATE)
    dialog = settings_dialog(panel, "Estimate settings", form(_estimate_settings(session, estimand, fields)))
    titles = {name: estimator.title for name, estimator in ESTIMATORS.items()}
    method = fields.choice("method", {None: "Let the graph decide", **titles})
    more = button("Settings…", dialog.show)

    def count_changes() -> None:
        question = session.document.question
        # A record leaves its defaults out. The effect, its mediators and the method are always in view.
        changed = {*msgspec.to_builtins(question.estimand), *msgspec.to_builtins(question.settings)} - {
            "effect",
            "mediator",
            "method",
        }
        more.setText(f"Settings ({len(changed)} set)…" if changed else "Settings…")

    estimand.following(count_changes)
    fields.following(count_changes)
    line = row(form({"Method": method}), more, margin=8)
    line.setStretch(0, 1)
    controls = [holding(line), follow_up_line(session, estimand)]
    panel.offer(
        {
            "Effect": on_data(session, work.effect_rows, controls),
            "Tables": on_data(session, work.participant_rows, controls),
            "Diagnostics": on_data(session, work.diagnostic_rows, controls),
            "Refute": on_data(session, work.refutation_rows, controls),
            "Sensitivity": on_data(session, work.sensitivity_rows, controls),
        }
    )
    return panel
