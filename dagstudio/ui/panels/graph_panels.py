"""The panels that need only the graph: Paths, Identify and Advice."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from dagstudio.present.panels import advice, derivation, identify, paths, views
from dagstudio.project import Document, edits
from dagstudio.project.model import PIN
from dagstudio.ui.panels.live_panel import LivePanel, Topic
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, Folded, form, holding


def _pickers(panel: LivePanel, *titles: str) -> dict[str, VariablePicker]:
    pickers = {title: VariablePicker(panel.session) for title in titles}
    for picker in pickers.values():
        picker.picked.connect(panel.refresh)
        panel.session.loaded.connect(partial(picker.pick, ()))
    return pickers


def _chosen(pickers: Mapping[str, VariablePicker]) -> tuple[Any, ...]:
    return tuple(picker.names for picker in pickers.values())


def _controls(fields: Mapping[str, QWidget]) -> list[QWidget]:
    return [holding(form(fields, margin=8))]


def paths_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Paths")
    sets = _pickers(panel, "Is", "separated from", "given")
    panel.offer(
        {
            "Exposure to outcome": Topic(paths.path_sections, lambda: (session.document.study.effect,)),
            "Separation": Topic(paths.separation_rows, partial(_chosen, sets), _controls(sets)),
            "Implications": Topic(advice.implication_sections),
        }
    )
    return panel


def identify_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Identify")
    pins = {"in": VariablePicker(session), "out": VariablePicker(session)}
    strata = _pickers(panel, "Within levels of")

    def pin(side: str) -> None:
        def change(document: Document) -> Document:
            cleared = edits.set_attribute(document, document.pinned(side), PIN, "")
            return edits.set_attribute(cleared, pins[side].names, PIN, side)

        session.edit("Pin variables", change)

    def show_pins() -> None:
        for side, picker in pins.items():
            picker.display(session.document.pinned(side))
        options.announce(sum(bool(picker.names) for picker in (*pins.values(), *strata.values())))

    def strategy_arguments() -> tuple[Any, ...]:
        document = session.document
        return document.study.effect, document.pinned("in"), document.pinned("out"), *_chosen(strata)

    options = Folded(
        "Pin variables, or split the effect",
        form({"Always adjust for": pins["in"], "Never use": pins["out"], **strata}),
    )
    for side, picker in pins.items():
        picker.picked.connect(partial(pin, side))
    for signal in (session.changed, session.loaded, strata["Within levels of"].picked):
        signal.connect(show_pins)
    door = _pickers(panel, "Mediators", "Covariates")
    rule = Choice(
        "Rule",
        {number: f"{number}: {title}" for number, title in derivation.RULES.items()},
        lambda _: panel.refresh(),
    )
    sets = _pickers(panel, "Outcomes", "Drop or exchange", "Other actions", "Other observations")
    panel.offer(
        {
            "Strategies": Topic(identify.identify_sections, strategy_arguments, [options]),
            "Front-door check": Topic(identify.frontdoor_checklist, partial(_chosen, door), _controls(door)),
            "Rule check": Topic(
                derivation.rule_check, lambda: (rule.value, *_chosen(sets)), _controls({"Rule": rule, **sets})
            ),
        }
    )
    return panel


def advice_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Advice")
    panel.offer(
        {
            "Controls": Topic(advice.control_sections),
            "What if I am wrong?": Topic(advice.what_if_sections),
            "Views": Topic(views.view_sections),
        }
    )
    return panel
