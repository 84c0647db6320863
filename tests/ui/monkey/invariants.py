"""What the window shows must be what a fresh start on the same document would show."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QComboBox, QWidget

from dagstudio import formats
from dagstudio.analysis import Analysis, CausalAnalysis, cache, sources
from dagstudio.analysis.focus import out_of_focus
from dagstudio.drawing.figure import drawn_statuses, statuses
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.paint import paint_edge, paint_node
from dagstudio.drawing.sketch import sketch_of
from dagstudio.jobs import work
from dagstudio.present.rows import page
from dagstudio.present.unfinished import unfinished_row
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from dagstudio.project.settings import revised
from dagstudio.ui.panels.live_panel import LivePanel, Runs
from dagstudio.ui.picker import VariablePicker
from dagstudio.ui.window import MainWindow
from tests.project.consistency import reopened
from tests.ui.monkey.background import TOO_SLOW, replies_to

_GIVEN_UP = (TOO_SLOW, "Cancelled.")


def assert_canvas_is_fresh(window):
    session, scene = window.session, window.canvas.diagram
    shown = session.shown
    fresh = CausalAnalysis(shown.graph) if session.view else CausalAnalysis.of(shown, session.data.gaps)
    outline = sketch_of(shown, out_of_focus(fresh, session.focus) if session.focus.hide else ())
    geometry, found = Geometry.of(outline.document), drawn_statuses(outline, statuses(shown, fresh.colouring))
    expected = {
        name: paint_node(shape, outline.document.graph.roles.of(name), session.theme)
        for name, shape in geometry.nodes.items()
    }
    for edge, shape in geometry.edges.items():
        info, label_at = outline.document.edges[edge], geometry.labels.get(edge)
        expected[edge] = paint_edge(shape, edge.kind, found[edge], session.theme, info, label_at)
    assert {key: part.marks for key, part in scene.parts.items()} == expected, "the canvas is stale"


def assert_verdict_is_fresh(window):
    """The window knows only a summary of the data. The command line and the report have them all."""
    session, shown = window.session, window.verdict.sentence.text()
    fresh, words = Analysis(session.document).causal, Words(session.document.labels)
    at_once = (verdict_row(fresh, words), unfinished_row(session.document.graph, words))
    if not session.view and shown not in [row.text for row in at_once if row]:
        # A worker may have found another way.
        expected = verdict_row(fresh, words, found=fresh.strategies.recommendation).text
        _assert_same([shown], [expected], "the verdict")


def _forget_results():
    for holder in (cache, sources):
        for function in vars(holder).values():
            if hasattr(function, "cache_clear"):
                function.cache_clear()


def _reading(rows):
    """As text, since a missing number does not equal itself."""
    return [repr((row.tone, row.text, row.detail, row.formula, row.cells)) for row in rows]


def _assert_same(shown, fresh, subject):
    shown, fresh = "\n".join(shown), "\n".join(fresh)
    differing = (place for place, (one, other) in enumerate(zip(shown, fresh, strict=False)) if one != other)
    start = max(next(differing, 0) - 60, 0)
    assert shown == fresh, f"stale, in {subject}: {shown[start:][:160]!r} for {fresh[start:][:160]!r}"


def assert_panels_are_fresh(window, seconds):
    session = window.session
    _forget_results()
    for panel in window.findChildren(LivePanel):
        if not panel.isVisible():
            continue
        assert not panel.list.outdated and panel.busy.isHidden(), "a panel waits for nothing"
        topic, rows = panel._topic, panel.list.rows
        if topic.runs is Runs.ON_THE_DATA and (session.data.source is None or session.data.error):
            continue
        if topic.runs is Runs.HERE:
            _assert_same(_reading(rows), _reading(page(topic.job(), panel._limits)), "a panel")
        elif not any(row.text in _GIVEN_UP for row in rows):
            kind, fresh = replies_to(partial(page, topic.job(), panel._limits), seconds)[-1]
            if kind == "done":
                _assert_same(_reading(rows), _reading(fresh), "a panel")
    if session.document.source and str(session.data.error) not in _GIVEN_UP:
        kind, fresh = replies_to(partial(work.describe, session.document.source), seconds)[-1]
        _assert_same([repr(session.data.description)], [repr(fresh if kind == "done" else None)], "the data")
    model_text = window.model_text
    if model_text.isVisible() and session.unapplied_text is None and not model_text.editor.hasFocus():
        typed = formats.reading.revised(session.document, model_text.editor.toPlainText()).document
        assert typed.graph == session.document.graph, "the model text is stale"


def _settings_shown(window):
    shown = {}
    for widget in window.tasks.panel("Estimate").findChildren(QWidget):
        name = widget.accessibleName()
        if not name or widget.hasFocus():
            continue
        if isinstance(widget, QComboBox):
            shown[name] = widget.currentText(), list(map(widget.itemText, range(widget.count())))
        elif isinstance(widget, QCheckBox):
            shown[name] = widget.isChecked()
        elif isinstance(widget, QAbstractSpinBox):
            shown[name] = widget.value()
        elif isinstance(widget, VariablePicker):
            shown[name] = widget.names
    return shown


def assert_settings_are_fresh(window, background):
    twin = MainWindow()
    twin.session.load(reopened(window.session.document))
    for one in (window, twin):
        one.tasks.panel("Estimate")
    background.settle()
    ours, theirs = _settings_shown(window), _settings_shown(twin)
    twin.session.close()
    twin.autosave.stop()
    twin.deleteLater()
    differing = {
        name: (ours[name], theirs[name]) for name in ours.keys() & theirs if ours[name] != theirs[name]
    }
    assert not differing, "a setting is stale"


def contents(document):
    """Without what is no step of undo: what is open, and the fingerprint that is noted once data are read."""
    data = document.data and revised(document.data, fingerprint="")
    return replace(document, open_diagram=0, open_question=0, data=data)
