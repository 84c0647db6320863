"""The Check and Estimate panels."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from dagstudio.graph import Role
from dagstudio.present.words import METHOD_TITLES, TEST_TITLES
from dagstudio.project.settings import EstimateSettings
from dagstudio.ui.fields import Fields, settings_dialog
from dagstudio.ui.panels.live_panel import LivePanel, Topic
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import button, form, holding, row


def check_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Check")
    test = Fields(session).choice("test", {None: "Whichever suits the columns", **TEST_TITLES})
    panel.offer(
        {"Check": Topic("present.panels.check:rows", controls=[holding(form({"Test": test}, margin=8))])}
    )
    return panel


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


def _estimate_settings(session: Session, fields: Fields) -> dict[str, QWidget]:
    def variables(nothing: str) -> dict[Any, str]:
        return {None: nothing, **{name: session.words.name(name) for name in session.document.graph.nodes}}

    def columns() -> dict[Any, str]:
        return {None: "None", **dict(zip(session.data.columns, session.data.columns, strict=True))}

    def levels(role: Role) -> dict[Any, str]:
        exposed = {session.data.bound.get(name) for name in session.document.graph.roles.holders(role)}
        summaries = session.data.description.columns if session.data.description else ()
        return {
            None: "Automatic",
            **{level: level for summary in summaries if summary.name in exposed for level in summary.levels},
        }

    return {
        "Effect in": fields.choice("target", {"all": "Everyone", "treated": "The treated"}),
        "Reference level": fields.choice("reference", partial(levels, Role.EXPOSURE)),
        "Event, if binary": fields.choice("event", partial(levels, Role.OUTCOME)),
        "Subgroups by": fields.choice("by", partial(variables, "None")),
        "Covariates enter": fields.choice(
            "form", {"linear": "Linearly", "quadratic": "With squares", "spline": "As splines"}
        ),
        "Outcome model": fields.choice(
            "family",
            {
                None: "Logistic if binary, or else linear",
                "linear": "Linear",
                "logistic": "Logistic",
                "poisson": "Poisson",
            },
        ),
        "": fields.switch("interactions", "The effect may differ with the covariates"),
        "Instruments": fields.names("instrument", VariablePicker(session, "One that the graph offers")),
        **_held_mediators(session, fields),
        "Survey weights": fields.choice("weights", columns),
        "Clusters": fields.choice("cluster", columns),
        "Sensitivity benchmark": fields.choice("benchmark", partial(variables, "The strongest covariate")),
        "Bootstrap resamples": fields.number("bootstrap", 0, 100_000, 100),
        "Seed": fields.number("seed", 0, 999_999),
    }


def estimate_panel(session: Session) -> LivePanel:
    panel, fields = LivePanel(session, "Estimate"), Fields(session, "estimate")
    dialog = settings_dialog(panel, "Estimate settings", form(_estimate_settings(session, fields)))
    method, more = (
        fields.choice("method", {None: "Let the graph decide", **METHOD_TITLES}),
        button("Settings…", dialog.show),
    )

    def count_changes() -> None:
        defaults = EstimateSettings()
        changed = sum(
            fields.get(key) != getattr(defaults, key) for key in defaults.__struct_fields__ if key != "method"
        )
        more.setText(f"Settings ({changed} set)…" if changed else "Settings…")

    fields.following(count_changes)
    line = row(form({"Method": method}), more, margin=8)
    line.setStretch(0, 1)
    controls = [holding(line)]
    others = {
        title: Topic("present.panels.estimate:topic_rows", partial(tuple, [key]), controls)
        for title, key in (
            ("Diagnostics", "diagnostics"),
            ("Refute", "refutation"),
            ("Sensitivity", "sensitivity"),
        )
    }
    panel.offer({"Effect": Topic("present.panels.estimate:effect_rows", controls=controls), **others})
    return panel
