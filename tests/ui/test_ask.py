"""The Ask topic, through the mouse and the keyboard."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QPushButton

import dagstudio
from dagstudio.project import edits
from tests.ui.user import PATIENCE

CONFOUNDED = "dag { x [exposure] y [outcome]  z -> x -> y  z <-> x  z <-> y }"


def saved(user):
    return user.session.document.question.ask


def asking(user, text):
    user.load(dagstudio.parse(text))
    user.task("Identify", "Ask")


def test_a_template_writes_the_notation_and_can_be_undone(user):
    asking(user, "dag { x [exposure] y [outcome]  x -> m -> y  x -> y }")
    user.row("Identifiable from the data at hand")
    user.choose("Ask", "What would it do by some paths")
    user.row("Identify the term for m")
    notation = user.find("Question in notation", QLineEdit)
    assert notation.text() == saved(user).query == "P(y[x=1, m[x=0]])"
    assert user.find("Not through").text().startswith("m")
    user.press("Ctrl+Z")
    assert notation.text() == "P(y[x=0] | x=1)"
    assert user.find("Ask", QComboBox).currentText().startswith("What if the treated")


def test_typing_fills_the_template_and_a_mistake_is_kept_and_named(user):
    asking(user, CONFOUNDED)
    notation = user.find("Question in notation", QLineEdit)
    for text, answer in (("P(y | do(z)", "bracket is not closed"), ("P(x | z)", "Identifiable")):
        notation.selectAll()
        QTest.keyClicks(notation, text)
        QTest.keyClick(notation, Qt.Key.Key_Return)
        user.row(answer)
        assert saved(user).query == text
    assert user.find("Cause").text().startswith("z") and user.find("Outcome", QPushButton).text().startswith(
        "x"
    )


def test_a_suggested_experiment_gives_a_formula_that_follows_a_renaming(user):
    asking(user, CONFOUNDED)
    user.row("Not identifiable")
    user.act("Experiment on z", "Suppose I had it")
    user.row("Identifiable from")
    user.session.edit("Rename", lambda document: edits.rename(document, "z", "my z"))
    assert saved(user).known == ('P(x, y, "my z")', 'P(x, y | do("my z"))')
    user.act("Rule", "Show this graph")
    user.push("Remove source 2")
    user.row("Not identifiable")


def test_a_trial_elsewhere_draws_its_mark_in_one_step(user):
    asking(user, CONFOUNDED)
    before = user.session.document

    def fill():
        dialog = QApplication.activeModalWidget()
        try:
            user.pick("It differs at", "z")
            user.push("OK")
        finally:
            dialog.close()

    trial = user.find("Add data").menu().actions()[-1]
    QTimer.singleShot(0, fill)
    trial.trigger()
    user.activate()
    assert saved(user).known[1] == "P(y, z | do(x), Elsewhere)"
    assert ("Elsewhere", "->", "z") in user.graph.edges
    user.press("Ctrl+Z")
    assert user.session.document == before


def test_the_verdict_allows_for_the_listed_sources(user):
    asking(user, CONFOUNDED)
    assert user.verdict.startswith("Not identified")
    user.act("Experiment on z", "Suppose I had it")
    assert user.verdict.startswith("Identified from the 2 sources")
    user.task("Paths")
    user.push("See how")
    user.row("Identifiable from the data at hand")


def test_the_blanks_of_a_target_population_are_not_gaps(user, tmp_path):
    rows = [f"1,{z},{z % 2},{z * 0.3}" for z in range(30)] + [f"0,{z},," for z in range(30)]
    (tmp_path / "both.csv").write_text("\n".join(["s,z,x,y", *rows]), encoding="utf-8")
    user.load(dagstudio.parse("dag { x [exposure] y [outcome] s [selected]  s -> z -> y  x -> y }"))
    user.session.data.link(tmp_path / "both.csv")
    user.qtbot.waitUntil(lambda: user.session.causal.gaps is not None, timeout=PATIENCE)
    assert not user.session.causal.gaps.incomplete and user.verdict.startswith("Identified in the target")
    user.drag(user.rim("s"), "y")
    assert user.verdict.startswith("Unbiased among the selected")


def test_mediators_do_not_become_strata_of_the_next_template(user):
    asking(user, "dag { x [exposure] y [outcome]  x -> m -> y  x -> y }")
    user.choose("Ask", "What would it do by some paths")
    user.choose("Ask", "Was it necessary")
    assert saved(user).query == "P(y[x=0]=0 | x=1, y=1)"


def test_the_study_menu_leads_to_ask_and_to_bounds(user):
    user.load(CONFOUNDED)
    user.menu("Study", "Add data at hand")
    user.qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None, timeout=PATIENCE)
    offered = [action.text() for action in QApplication.activePopupWidget().actions()]
    QApplication.activePopupWidget().close()
    assert "An experiment…" in offered
    user.activate()
    user.menu("Study", "Give bounds")
    assert user.session.document.question.settings.bounds and user.find("Estimate topics")
    user.press("Ctrl+Z")
    assert not user.session.document.question.settings.bounds
