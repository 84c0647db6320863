from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QTextBrowser

import dagstudio
from dagstudio.graph import Edge, Kind
from dagstudio.ui.files import examples
from dagstudio.ui.help import HelpDialog
from tests.ui.test_canvas import FORK


def test_paths_follow_a_toggle_and_light_up(user):
    user.load(FORK)
    user.point_row("open through z (fork)")
    assert user.session.spotlight.edges == {("z", "->", "x"), ("z", "->", "y")}
    user.click_row("open through z (fork)")
    user.point("z")
    user.press("A")
    assert user.row("No biasing path is open") == 0
    assert user.row("closed by z, a fork") > user.row("Closed paths")
    user.task("Paths", "Separation")
    user.pick("Is", "z")
    user.pick("separated from", "y")
    user.row("Not separated")


def test_a_set_is_applied_with_a_click_and_respects_pins(user, example):
    user.load(example("statins"))
    user.task("Identify")
    user.act("Recommended: optimal", "Apply")
    assert user.graph.roles.adjusted == {"Age", "BP", "Exercise", "LDL0", "Smoking"}
    user.push("Pin variables, or split the effect")
    user.pick("Never use", "Exercise")
    user.row("No set works with these pins")


def test_a_derivation_step_shows_its_mutilated_graph(user, example):
    user.load(example("front-door"))
    assert user.verdict == "Identified through the front door, by Tar."
    user.task("Identify")
    user.click_row("P(Cancer | do(Smoking))")
    assert r"\sum_{\text{Smoking}'}" in QApplication.clipboard().text()
    user.click_row("Derivation")
    user.click_row("once the arrows out of Smoking are removed")
    assert ("Smoking", "->", "Tar") not in user.canvas.diagram.geometry.edges
    user.push("Back to my diagram")
    assert ("Smoking", "->", "Tar") in user.canvas.diagram.geometry.edges
    user.drag(user.rim("Genotype"), "Tar")
    user.row("Measuring Genotype would be enough")
    user.point_row("hedge")
    assert "Genotype" in user.session.spotlight.nodes
    user.task("Identify", "Check a step")
    user.pick("Mediators", "Tar")
    user.row("Broken by Smoking ← Genotype → Tar")
    user.choose("Step", "Rule 3")
    user.pick("Outcomes", "Smoking")
    user.pick("Drop or exchange", "Tar")
    user.row("Rule 3 applies")


def test_advice_ghosts_and_views(user):
    user.load(FORK)
    user.task("Advice", "What if I am wrong?")
    user.row("would invalidate the recommended set")
    user.task("Advice", "Controls")
    user.act("z  confounder", "Adjust")
    user.task("Advice", "What if I am wrong?")
    user.click_row("would invalidate the current set")
    assert ("x", "<->", "y") in user.session.view.spotlight.edges
    user.task("Paths", "Implications")
    user.click_row("Arrows that could be reversed")
    user.row("Arrows that could be reversed (3)")
    user.click_row("Equivalent diagrams")
    user.act("Member 6", "Show")
    assert user.session.view.graph.edges != user.graph.edges
    user.menu("View", "Derived graph", "Equivalence class")
    user.push("Use as my diagram")
    assert user.verdict.startswith("No set can work yet")


def test_the_direct_effect_has_its_own_verdict(user, example):
    user.load(example("mediator"))
    user.choose("Effect", "Controlled direct")
    assert "the indirect path Exercise → Weight → Blood pressure is open" in user.verdict
    user.push("Adjust for Weight")
    assert "identifies the controlled direct effect" in user.verdict


def test_a_cycle_opens_marked_and_can_be_unrolled(user):
    user.load("dose [e] lab [o] dose -> lab -> dose")
    assert {status.name for status in user.canvas.diagram.statuses.values()} == {"CYCLE"}
    with user.answering("OK"):
        user.push("Unroll over time…")
    assert "dose_1" in user.graph.roles.exposures and user.graph.roles.outcomes == {"lab_3"}


def test_the_inspector_writes_notes_as_one_step(user):
    user.load(FORK)
    edge = Edge("x", Kind.DIRECTED, "y")
    user.click(edge)
    QTest.keyClicks(user.window.inspector.notes, "A trial, 2020")
    assert user.session.document.edges[edge].notes == "A trial, 2020"
    user.click("z")
    QTest.keyClicks(user.window.inspector.label, "Age")
    assert "x ← Age → y" in user.verdict
    user.press("Ctrl+Z", "Ctrl+Z")
    assert not user.session.modified


def test_the_model_text_works_both_ways_and_marks_an_error(user, qtbot):
    user.load(FORK)
    user.press("Ctrl+T")
    text = user.window.model_text
    user.point("z")
    user.press("A")
    qtbot.waitUntil(lambda: "z [adjusted" in text.editor.toPlainText())
    text.editor.setFocus()
    user.press("Ctrl+End", "Up")
    user.type("w -> ", enter=False)
    qtbot.waitUntil(lambda: "Line 9" in text.error.text())
    assert text.editor.extraSelections()[0].cursor.blockNumber() == 8
    user.type("x")
    qtbot.waitUntil(lambda: "w -> x" in user.edges)
    assert user.session.document.position("z").x == 2 * user.session.document.diagram.scale


def test_text_that_is_behind_the_canvas_undoes_nothing_unasked(user, qtbot):
    user.load(FORK)
    user.press("Ctrl+T")
    text = user.window.model_text
    text.editor.setFocus()
    user.type("[", enter=False)
    user.click("z")
    user.push("Adjust for z")
    text.editor.setFocus()
    user.press("Backspace")
    qtbot.waitUntil(lambda: "has changed since" in text.error.text())
    assert user.graph.roles.adjusted == {"z"}
    with user.answering("Cancel") as said:
        user.press("Ctrl+N")
    assert "typing" in said[0]


def test_a_killed_worker_is_replaced(user):
    user.load(FORK)
    user.row("open through z")
    user.session.worker.process.kill()
    user.session.worker.process.join()
    user.point("z")
    user.press("A")
    user.row("closed by z")


def test_every_example_has_a_lesson_and_a_question():
    assert len(examples()) >= 10
    for path in examples():
        document = dagstudio.read(path)
        assert "Try this" in document.lesson and "Try this" not in document.notes
        assert not document.nodes or dagstudio.analyze(document).verdict


def test_the_suggested_fix_honours_the_pins(user):
    user.load("dag { x [exposure] y [outcome] q [pin=out] x <- p -> q -> y x -> y }")
    user.push("Adjust for p")
    assert user.graph.roles.adjusted == {"p"}
    user.load("dag { x [exposure] y [outcome] p [pin=out] x <- p -> y x -> y }")
    assert user.window.verdict.shown.detail == "No set works with these pins."


def test_right_to_left_names_keep_their_places_in_a_path(user):
    cause, fork, effect = "עישון", "גיל", "سرطان"
    user.load(f"dag {{ {cause} [exposure] {effect} [outcome] {cause} <- {fork} -> {effect} }}")
    user.click_row("Back-door path")
    place = user.row("Back-door path")
    text = user.list.rows[place].text
    document = user.list.document(place)
    assert document.size().height() > 0  # Asking for it lays the text out.
    line = document.begin().layout().lineAt(0)
    places = [line.cursorToX(text.index(name) + 1)[0] for name in (cause, fork, effect)]
    assert places == sorted(places)


def test_a_mediator_that_is_a_collider_too_is_blamed_for_both(user):
    user.load("dag { x [exposure] y [outcome] u [latent] x -> m -> y m <- u -> y m -> d }")
    for name in "md":
        user.point(name)
        user.press("Shift+A", "A")
        assert "blocks part of the effect and opens the collider path x → m ← u → y" in user.verdict
    user.load("dag { x [exposure] y [outcome] m [adjusted] x -> m -> y x <- z -> y }")
    assert user.verdict.endswith("blocks part of the effect.")


def test_the_help_has_a_glossary_and_says_where_each_shortcut_is_in_the_menus(user):
    user.press("F1")
    pages = user.window.findChild(HelpDialog).findChildren(QTextBrowser)
    text = {page.accessibleName(): page.toPlainText() for page in pages}
    assert "Collider:" in text["Glossary"] and "Collider:" not in text["Guide"]
    assert "\nGraph › Edge › Reverse edge\nX\n" in text["Shortcuts"]
