"""Random gestures in a real window. Set DAGSTUDIO_MONKEY_STEPS for a longer run."""

import os
import random
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import dagstudio
from dagstudio import formats
from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.focus import out_of_focus
from dagstudio.drawing.figure import drawn_statuses, statuses
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.paint import paint_edge, paint_node
from dagstudio.drawing.sketch import sketch_of
from dagstudio.formats.table import NATIVE
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from tests.ui.user import PLAIN, SHIFT

STEPS = int(os.environ.get("DAGSTUDIO_MONKEY_STEPS", 700))
KEYS = [
    *"AAAEOUSXMNTCHVLFBRGGZZKQPW]112345",
    "Shift+C",
    "Shift+Q",
    "Shift+L",
    "Shift+H",
    "Shift+A",
    "Del",
    "Esc",
    "Esc",
    "Left",
    "Down",
    "Ctrl+Up",
]
KEYS += [f"Ctrl+{key}" for key in (*"ZZZYYACXVTF123", "Return")]
NAMES = [
    "a",
    "b",
    "Blood pressure",
    "<b>",
    '"q" & r',
    "node",
    "a name that is long enough to wrap twice over",
    "",
]
COMMANDS = [
    "view_do",
    "view_class",
    "view_moral",
    "view_observed",
    "direct",
    "total",
    "--",
    "<->",
    "->",
    "@->",
    "require",
    "straighten",
    "new_question",
    "next_question",
    "remove_question",
    "duplicate_version",
    "next_version",
    "remove_version",
]


def act(user, rng):
    geometry, canvas = user.canvas.diagram.geometry, user.canvas

    def paper():
        return rng.randrange(5, canvas.viewport().width() - 5), rng.randrange(
            5, canvas.viewport().height() - 5
        )

    def anywhere():
        return rng.choice(
            [
                paper(),
                *(
                    rng.choice(sorted(parts))
                    for parts in (geometry.nodes, geometry.nodes, geometry.edges)
                    if parts
                ),
            ]
        )

    roll, modifier = rng.random(), rng.choice([PLAIN, PLAIN, PLAIN, SHIFT])
    if canvas.naming.isVisible() and roll < 0.8:
        user.type(rng.choice([*NAMES, f"v{rng.randrange(40)}"]))
    elif roll < 0.35:
        canvas.setFocus()
        user.point(anywhere())
        user.press(rng.choice(KEYS if len(geometry.nodes) < 25 else ["Del", "Ctrl+Z"]))
    elif roll < 0.55 and geometry.nodes:
        user.drag(user.rim(rng.choice(sorted(geometry.nodes))), anywhere(), modifier)
    elif roll < 0.7:
        user.drag(
            anywhere(),
            anywhere(),
            modifier,
            button=rng.choice([Qt.MouseButton.LeftButton] * 9 + [Qt.MouseButton.MiddleButton]),
        )
    elif roll < 0.85:
        user.click(anywhere(), modifier)
    elif roll < 0.92:
        user.double_click(anywhere())
    else:
        user.window.menus.actions[rng.choice(COMMANDS)].trigger()
    QApplication.processEvents()
    if popup := QApplication.activePopupWidget():
        popup.close()


def assert_canvas_is_fresh(user):
    session, scene = user.session, user.canvas.diagram
    shown = session.shown
    fresh = CausalAnalysis(shown.graph) if session.view else CausalAnalysis.of(shown)
    outline = sketch_of(shown, out_of_focus(fresh, session.focus) if session.focus.hide else ())
    geometry, found = Geometry.of(outline.document), drawn_statuses(outline, statuses(shown, fresh.colouring))
    expected = {
        name: paint_node(shape, outline.document.graph.roles.of(name), session.theme)
        for name, shape in geometry.nodes.items()
    }
    expected |= {
        edge: paint_edge(
            shape,
            edge.kind,
            found[edge],
            session.theme,
            outline.document.edges[edge],
            geometry.labels.get(edge),
        )
        for edge, shape in geometry.edges.items()
    }
    assert {key: part.marks for key, part in scene.parts.items()} == expected
    words = Words(session.document.labels)
    if (
        not session.view and user.verdict != verdict_row(fresh, words).text
    ):  # A worker may have found another way.
        assert user.verdict == verdict_row(fresh, words, found=fresh.strategies.recommendation).text


def answer_at_random(rng):
    if isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
        rng.choice(dialog.buttons()).click()
    elif dialog:
        dialog.accept()


def contents(document):
    return replace(document, open_diagram=0, open_question=0)


@pytest.mark.parametrize("seed", range(3))
def test_random_gestures_lose_nothing(user, example, tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "monkey.dagstudio"
    dagstudio.write(example(["statins", "napkin", "selection"][seed]), path)
    user.drop(path)
    answerer = QTimer(user.window, interval=5)
    answerer.timeout.connect(lambda: answer_at_random(rng))
    for step in range(1, STEPS + 1):
        if step % 175 == 1:
            start = user.session.document
        answerer.start()
        act(user, rng)
        answerer.stop()
        if not user.window.isActiveWindow():
            user.activate()
        assert_canvas_is_fresh(user)
        if step % 175 == 0:
            user.canvas.setFocus()
            user.press("Ctrl+S")
            saved = formats.render(user.session.document, NATIVE)
            while user.session.history.undo_label:
                user.press("Ctrl+Z")
            assert contents(user.session.document) == contents(start)
            with user.answering(*["Discard"] * user.session.modified):
                user.window.files.open(path)
            assert formats.render(user.session.document, NATIVE).decode() == saved.decode()
