"""The panels that need only the graph: Paths, Identify and Advice."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from dagstudio.analysis import CausalAnalysis
from dagstudio.graph import Graph
from dagstudio.present import derivation
from dagstudio.present.panels import advice, identify, paths
from dagstudio.present.rows import Parts
from dagstudio.present.words import Words
from dagstudio.project import edits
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


def _asking(session: Session, rows: Callable[[CausalAnalysis, Words], Parts]) -> Topic:
    return Topic(lambda: partial(rows, CausalAnalysis.of(session.document, session.data.gaps), session.words))


def _on_graph(session: Session, rows: Callable[[Graph, Words], Parts]) -> Topic:
    return Topic(lambda: partial(rows, session.document.graph, session.words))


def _controls(fields: Mapping[str, QWidget]) -> list[QWidget]:
    return [holding(form(fields, margin=8))]


def paths_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Paths")
    sets = _pickers(panel, "Is", "separated from", "given")
    first, second, given = sets.values()

    def separation() -> partial[Parts]:
        return partial(
            paths.separation_rows,
            session.document.graph,
            session.words,
            first.names,
            second.names,
            given.names,
        )

    panel.offer(
        {
            "Exposure to outcome": _asking(session, paths.path_sections),
            "Separation": Topic(separation, _controls(sets)),
            "Implications": _on_graph(session, advice.implication_sections),
        }
    )
    return panel


def identify_panel(session: Session) -> LivePanel:
    from dagstudio.ui.panels.ask_fields import ask_topic  # Its searches would slow every start.

    panel = LivePanel(session, "Identify")
    always, never = VariablePicker(session), VariablePicker(session)
    strata = _pickers(panel, "Within levels of")
    (within,) = strata.values()

    def pin_in() -> None:
        session.edit(
            "Pin variables",
            lambda document: edits.pin(edits.update_question(document, include=()), include=always.names),
        )

    def pin_out() -> None:
        session.edit(
            "Pin variables",
            lambda document: edits.pin(edits.update_question(document, exclude=()), exclude=never.names),
        )

    def show_pins() -> None:
        always.display(session.document.question.include)
        never.display(session.document.question.exclude)
        options.announce(sum(bool(picker.names) for picker in (always, never, within)))

    def strategies() -> partial[Parts]:
        causal = replace(
            CausalAnalysis.of(session.document, session.data.gaps), given=frozenset(within.names)
        )
        return partial(identify.identify_sections, causal, session.words)

    options = Folded(
        "Pin variables, or split the effect",
        form({"Always adjust for": always, "Never use": never, **strata}),
    )
    always.picked.connect(pin_in)
    never.picked.connect(pin_out)
    for signal in (session.changed, session.loaded, within.picked):
        signal.connect(show_pins)
    show_pins()
    panel.offer(
        {
            "Strategies": Topic(strategies, [options]),
            "Ask": ask_topic(panel),
            "Check a step": _step_check(panel),
        }
    )
    return panel


def _step_check(panel: LivePanel) -> Topic:
    """For a derivation of the user's own: a front door, or a rule of do-calculus."""
    session = panel.session
    door = _pickers(panel, "Mediators", "Covariates")
    sets = _pickers(panel, "Outcomes", "Drop or exchange", "Other actions", "Other observations")
    rules = {number: f"Rule {number}: {title}" for number, title in derivation.RULES.items()}
    step = Choice("Step", {None: "A front door", **rules}, lambda _: show_fields())
    fields = form({"Step": step, **door, **sets}, margin=8)

    def show_fields() -> None:
        wanted = door if step.value is None else sets
        for title, picker in (door | sets).items():
            fields.setRowVisible(picker, title in wanted)
        if panel.isVisible():
            panel.refresh()

    def rows() -> partial[Parts]:
        graph, words = session.document.graph, session.words
        if step.value is None:
            return partial(identify.frontdoor_checklist, graph, words, *(one.names for one in door.values()))
        return partial(derivation.rule_check, graph, words, step.value, *(one.names for one in sets.values()))

    controls = holding(fields)
    show_fields()
    return Topic(rows, [controls])


def advice_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Advice")
    panel.offer(
        {
            "Controls": _on_graph(session, advice.control_sections),
            "What if I am wrong?": _on_graph(session, advice.what_if_sections),
        }
    )
    return panel
