from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, QVariantAnimation
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

import dagstudio
from dagstudio.drawing.paint import Status
from dagstudio.graph import Edge, Kind, Role
from dagstudio.project import edits
from dagstudio.project.focus import Focus
from dagstudio.ui.files import examples
from dagstudio.ui.teaching.exercise_page import ExercisePage
from dagstudio.ui.teaching.presentation import Presentation
from dagstudio.ui.teaching.slides import SlideList
from tests.ui.user import LEFT, PATIENCE, PLAIN

MODEL = "dag { X [exposure] Y [outcome] U [latent] Z -> X -> M -> Y Z -> Y U -> Z W -> Y X -> C <- Y }"


def run(user, key):
    user.window.menus.actions[key].trigger()
    QApplication.processEvents()


def typing(text, then):
    """Types into the dialog that `then` opens, and accepts it."""

    def answer():
        if (dialog := QApplication.activeModalWidget()) is None:
            return
        timer.stop()
        field = dialog.focusWidget()
        field.selectAll()
        QTest.keyClicks(field, text)
        if isinstance(field, QLineEdit):
            QTest.keyClick(field, Qt.Key.Key_Return)
        else:
            dialog.accept()

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    then()


def spot(stage, name):
    return stage.mapFromScene(*stage.diagram.geometry.nodes[name].centre)


def click(stage, name):
    QTest.mouseClick(stage.viewport(), LEFT, PLAIN, spot(stage, name))


def captions(user):
    return [slide.caption for slide in user.session.document.diagram.slides]


@pytest.fixture
def lecturer(user):
    """Has saved the whole diagram, and then a close view of Z, adjusted for and with its path lit."""
    user.load(MODEL)
    typing("Confounded", lambda: run(user, "add_slide"))
    user.session.edit("Adjust", lambda document: edits.adjust_for(document, "Z"))
    user.session.set_focus(Focus("neighbours", ("Z",)))
    user.session.select(edges=[Edge("Z", Kind.DIRECTED, "X"), Edge("Z", Kind.DIRECTED, "Y")])
    user.canvas.zoom_by(3)
    user.canvas.centerOn(*user.session.document.position("Z"))
    typing("<b>Closed</b>", lambda: run(user, "add_slide"))
    user.activate()
    return user


def present(user):
    user.press("F5")
    show = user.window.findChildren(Presentation)[-1]
    user.qtbot.waitUntil(lambda: QApplication.activeWindow() is show, timeout=PATIENCE)
    return show


def posed(user):
    page = user.window.findChild(ExercisePage)
    user.qtbot.waitUntil(lambda: page.sheet is not None, timeout=PATIENCE)
    return page


def settle(user, show):
    animation = show.stage.move_animation
    user.qtbot.waitUntil(lambda: animation.state() == QVariantAnimation.State.Stopped, timeout=PATIENCE)


def test_presenting_steps_through_the_slides_and_changes_nothing(lecturer):
    user, session = lecturer, lecturer.session

    def state():
        return session.document, session.history.undo_label, session.focus, session.edges, user.canvas.middle

    def arrangement():
        docks = [(dock.isVisible(), dock.geometry()) for dock in user.window.docks.values()]
        return docks, user.window.geometry(), user.canvas.zoom

    before, layout = state(), arrangement()
    show = present(user)
    assert show.isFullScreen() and show.caption.text() == "Confounded" and "Biased" in show.verdict.text()
    assert show.verdict.font().pixelSize() >= show.height() / 40
    for forward, back in (("Right", "Left"), ("Space", "Up"), ("PgDown", "PgUp"), ("End", "Home")):
        user.press(forward, forward)
        assert show.place == 1
        user.press(back, back)
        assert show.place == 0
    settle(user, show)
    zoom = show.stage.zoom
    user.press("Right")
    assert show.stage.zoom == zoom  # It glides there.
    settle(user, show)
    assert show.stage.zoom != zoom
    assert (spot(show.stage, "Z") - show.stage.viewport().rect().center()).manhattanLength() < 8
    assert show.caption.text() == "<b>Closed</b>" and "Unbiased" in show.verdict.text()
    assert show.session.focus == session.focus and show.session.backdrop.edges == session.edges

    place = show.stage.viewport().mapTo(show, spot(show.stage, "Z"))
    for offset in (QPoint(1, 0), QPoint()):
        QTest.mouseMove(show.windowHandle(), place + offset)
    user.press("A")
    assert "Biased" in show.verdict.text()
    user.press("V")
    assert show.verdict.text() == "Biased, or not?"
    user.press("Del", "D", "L", "Ctrl+Z", "Esc")
    assert not any(one.isVisible() for one in user.window.findChildren(Presentation))
    assert state() == before and session.document is before[0]
    assert arrangement() == layout


def test_without_slides_the_diagram_is_presented_as_it_is(user):
    user.load(MODEL.replace("U [latent]", "U [latent] Z [adjusted]"))
    show = present(user)
    assert show.session.document.graph == user.graph and show.caption.isHidden()
    assert all(show.stage.viewport().rect().contains(spot(show.stage, name)) for name in user.graph.nodes)
    click(show.stage, "Z")
    assert "Biased" in show.verdict.text()
    user.press("Esc")
    assert not user.session.modified and user.graph.roles.adjusted == {"Z"}


def test_a_slide_brings_back_its_collapsed_groups_and_what_it_hid(user):
    user.load(MODEL)
    session = user.session
    session.edit("Group", lambda document: edits.update_variables(document, "ZW", group="Baseline"))
    typing("Whole", lambda: run(user, "add_slide"))
    session.edit(
        "Collapse", lambda document: edits.update_diagram(document, collapsed=frozenset(["Baseline"]))
    )
    session.set_focus(Focus("neighbours", ("Y",), hide=True))
    typing("Part", lambda: run(user, "add_slide"))
    user.activate()
    show = present(user)
    assert show.stage.diagram.geometry.nodes.keys() == set(user.graph.nodes)
    user.press("Right")
    settle(user, show)
    drawn = show.stage.diagram.geometry.nodes.keys()
    assert drawn == user.canvas.diagram.geometry.nodes.keys() and "Baseline" in drawn and "U" not in drawn
    click(show.stage, "Baseline")
    assert show.session.document.graph.roles.adjusted == {"Z", "W"} and "Unbiased" in show.verdict.text()


def test_each_slide_keeps_its_selected_and_unobserved_variables(user):
    user.load("dag { X [exposure] Y [outcome] U [latent] X -> Y X -> C <- U -> Y }")
    session = user.session
    typing("Everyone", lambda: run(user, "add_slide"))
    session.edit("Select", lambda document: edits.set_role(document, "C", Role.SELECTED))
    session.edit("Measure", lambda document: edits.set_role(document, "U", Role.LATENT, on=False))
    typing("The selected", lambda: run(user, "add_slide"))
    session.edit("Add", lambda document: edits.add_node(document, "Later", None, Role.LATENT))
    session.rename("C", "Clinic")
    own = session.document
    user.activate()
    show = present(user)
    for latent, selected in (({"U", "Later"}, set()), ({"Later"}, {"Clinic"})):
        roles = show.session.document.graph.roles
        assert (roles.latent, roles.selected) == (latent, selected)
        user.press("Right")
    user.press("Esc")
    assert session.document is own
    run(user, "slides")
    user.push("Show on the canvas")
    assert not user.graph.roles.selected
    user.push("Change it back")
    assert user.graph == own.graph


def test_an_arriving_exercise_leaves_a_half_typed_number_alone(user):
    run(user, "exercise_random")
    page = user.window.findChild(ExercisePage)
    assert page.sheet is None
    page.number.setFocus()
    page.number.selectAll()
    QTest.keyClicks(page.number, "12")
    user.qtbot.waitUntil(lambda: page.sheet is not None, timeout=PATIENCE)
    assert page.number.hasFocus()
    user.press("0", "Return")
    assert page.number.value() == 120 and page.stage.hasFocus()


def test_a_lit_path_is_saved_with_the_slide(user):
    user.load(MODEL)
    path = user.session.headline.spotlight
    user.session.light(path)
    typing("A back door", lambda: user.press("Ctrl+F5"))
    user.activate()
    assert present(user).session.backdrop.edges == path.edges != frozenset()


def test_slides_survive_the_file_and_renamed_and_deleted_variables(lecturer, tmp_path):
    user, session = lecturer, lecturer.session
    session.rename("Z", "Age")
    dagstudio.write(session.document, tmp_path / "talk.dagstudio")
    read = dagstudio.read(tmp_path / "talk.dagstudio")
    assert read.diagram.slides == session.document.diagram.slides
    user.load(read)
    show = present(user)
    user.press("Right")
    assert show.session.document.graph.roles.adjusted == {"Age"} and len(show.session.backdrop.edges) == 2
    user.press("Esc")
    user.activate()
    session.edit("Delete", lambda document: edits.remove(document, ["Age", "X"]))
    show = present(user)
    user.press("Right")
    assert show.place == 1 and show.session.backdrop is None and show.session.focus.around == ()
    assert show.session.document.graph == user.graph


def test_each_change_to_the_list_of_slides_can_be_undone(lecturer):
    user, session = lecturer, lecturer.session
    start, zoom = session.document, user.canvas.zoom
    run(user, "slides")
    user.push("Show on the canvas")
    assert not user.graph.roles.adjusted and session.focus == Focus() and user.canvas.fitted
    user.push("Move down")
    assert captions(user) == ["<b>Closed</b>", "Confounded"]
    typing("Open", lambda: user.push("Caption and options…"))
    assert captions(user) == ["<b>Closed</b>", "Open"]
    session.edit("Adjust", lambda document: edits.adjust_for(document, "W"))
    user.push("Replace with the canvas")
    assert session.document.diagram.slides[1].question.adjusted == ("W",) and captions(user)[1] == "Open"
    user.push("Delete")
    assert captions(user) == ["<b>Closed</b>"]
    user.push("Show on the canvas")
    assert user.graph.roles.adjusted == {"Z"} and user.canvas.zoom == pytest.approx(zoom, rel=0.1)
    for _ in range(7):
        run(user, "undo")
    assert session.document is start and user.window.findChild(SlideList).list.count() == 2


def test_an_exercise_hides_the_answer_keeps_score_and_leaves_the_work_alone(user):
    user.load(MODEL)
    user.session.edit("Note", lambda d: edits.update_variables(d, "Z", notes="Adjust!", group="Confounders"))
    user.session.edit("Adjust", lambda document: edits.adjust_for(document, "Z"))
    user.window.docks["Analysis"].setFloating(True)
    user.activate()
    before = user.session.document
    run(user, "exercise")
    page = posed(user)
    assert page.geometry() == user.window.rect() and not user.window.docks["Analysis"].isVisible()
    assert set(page.stage.diagram.statuses.values()) == {Status.PLAIN}
    assert "Confounders" not in repr(page.session.document) and "Adjust!" not in repr(page.session.document)
    user.press("Ctrl+Return", "Ctrl+Z", "Shift+A", "Ctrl+1", "Del")
    for name in "UXZ":
        click(page.stage, name)
    user.push("W")
    assert page.session.document.graph.roles.adjusted == {"Z", "W"}
    user.push("Check my set of 2")
    assert "Right" in page.result.text() and page.score.text() == "Right first time: 1 of 1"
    assert Status.CAUSAL in page.stage.diagram.statuses.values()
    QTest.mouseClick(user.find("Adjusting for Z is enough."), LEFT)
    assert page.session.document.graph.roles.adjusted == {"Z"}

    user.push("Next exercise")
    assert set(page.stage.diagram.statuses.values()) == {Status.PLAIN} and page.session.spotlight is None
    page.number.stepDown()
    user.push("No set exists")
    assert (
        "Not quite" in page.result.text() and page.score.text() == "Right first time: 1 of 1"
    )  # a second try
    user.push("Back to the editor")
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert user.session.document is before and user.window.docks["Analysis"].isVisible()
    user.activate()
    user.press("Ctrl+Z")
    assert not user.graph.roles.adjusted


def test_a_clicker_reveals_the_verdict_and_a_click_moves_the_numbers(user, example):
    user.load(example("paradox-of-birth-weight"))
    show = present(user)

    def numbers():
        user.qtbot.waitUntil(lambda: show.session.worker.idle, timeout=PATIENCE)
        show.numbers.repaint()
        return show.numbers.accessibleDescription()

    assert show.numbers.isVisible() and numbers() == "True effect: 0.20. Unadjusted: 0.20"
    user.press("PgDown")
    assert show.place == 1 and show.verdict.text() == "Biased, or not?"
    assert set(show.stage.diagram.statuses.values()) == {Status.PLAIN}
    user.press(".")
    assert show.blank.isVisible()
    user.press("PgDown", "PgDown")  # The first only brings the picture back.
    assert show.place == 1 and "the collider Birth weight" in show.verdict.text()
    assert numbers().endswith("Adjusted for Birth weight: −0.55")
    user.press("PgDown", "PgUp")
    assert show.place == 1 and not show.session.concealed
    settle(user, show)
    click(show.stage, "Birth weight")
    assert numbers().endswith("Unadjusted: 0.20")
    user.push("Numbers")
    assert show.numbers.isHidden()
    user.push("Leave")
    assert not user.session.modified


def test_a_handout_opens_as_its_exercise_and_can_be_tried_again(user, tmp_path):
    user.load(replace(dagstudio.parse(MODEL.replace("C <- Y", "C <- Y C -> D")), lesson="Adjust for Z."))
    user.point("Z")
    user.press("A")
    path = tmp_path / "homework.dagstudio"
    with user.answering(path):
        user.menu("Teach", "Hand out")
    assert "Adjust" not in path.read_text("utf-8") and not dagstudio.read(path).question.adjusted
    assert user.session.path is None and user.session.modified

    user.load(dagstudio.read(path))
    page = posed(user)
    assert "effect of X on Y" in page.prompt.text() and not user.canvas.isEnabled()
    for name in "ZD":
        click(page.stage, name)
    user.push("Check my set of 2")
    assert "Not quite" in page.result.text() and ("C", "->", "D") in page.session.spotlight.edges
    assert not any("enough" in card.accessibleName() for card in page.reasons.cards)
    user.push("Try again")
    assert page.session.concealed and page.session.document.graph.roles.adjusted == {"Z", "D"}
    click(page.stage, "D")
    user.press("Return")
    assert "Right" in page.result.text() and page.score.text() == "Right first time: 0 of 1"
    user.press("Esc")
    assert user.session.document.exercise is None and not user.session.modified


def test_paths_on_random_diagrams_are_marked_and_explained(user):
    run(user, "exercise_random")
    page = user.window.findChild(ExercisePage)
    page.number.setValue(1)
    user.choose("Kind of exercise", "Is the path open?")
    right = 0
    for asked in range(1, 5):
        user.qtbot.waitUntil(lambda: page.sheet is not None, timeout=PATIENCE)
        path, shown = page.sheet.exercise.path, page.session.document
        assert [stroke.edge for stroke in page.session.backdrop.strokes] == path.edges
        click(page.stage, path.nodes[1])
        assert page.session.document is shown
        user.push("Open")
        right += path.open
        assert page.score.text() == f"Right first time: {right} of {asked}"
        assert len(page.reasons.cards) == len(path.junctions)
        user.press("Return")
    user.choose("Diagram to practise on", "On this diagram")
    assert "no such exercise" in page.prompt.text()
    user.press("Esc")
    assert user.canvas.isEnabled() and not user.session.modified


def test_a_lesson_is_written_hidden_shown_again_and_undone(user):
    user.load(MODEL)
    bar, action = user.window.lesson, user.window.menus.actions["show_lesson"]
    assert bar.isHidden() and not action.isEnabled()
    typing("Adjust for <Z>.", lambda: run(user, "edit_lesson"))
    user.activate()
    user.click("Z")
    assert bar.isVisible() and bar.text.text() == user.session.document.lesson == "Adjust for <Z>."
    user.push("Hide the lesson")
    assert bar.isHidden() and not action.isChecked()
    run(user, "show_lesson")
    assert bar.isVisible()
    user.press("Ctrl+Z")
    assert bar.isHidden() and user.session.document.lesson == ""
    user.load(replace(user.session.document, lesson="A long lesson. " * 500))
    assert bar.height() < 100 and len(bar.text.text()) > 7000


def test_every_example_shows_its_whole_lesson(user):
    for path in examples():
        user.load(replace(dagstudio.read(path), data=None, simulation=None))
        QApplication.processEvents()
        text = user.window.lesson.text
        assert text.heightForWidth(text.width()) <= text.visibleRegion().boundingRect().height(), path.name
