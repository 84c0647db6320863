from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from dagstudio.ui.diagram_chooser import DiagramChooser

SCRIPT = "first <- dagitty('dag { a -> b }')\nbroken <- dagitty('dag { a -> }')\nlast <- dagify(d ~ c)\n"
MATRIX = ",a,b\na,0,1\nb,0,0\n"


def when_asked(*keys):
    """Presses the keys in the chooser, and gives what it showed after each but the last."""
    shown, timer = [], QTimer(QApplication.instance(), interval=5)

    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), DiagramChooser):
            timer.stop()
            for key in keys:
                shown.append((dialog.list.currentItem().text(), dialog.preview.message.text()))
                QTest.keyClick(dialog.list, key)
                dialog.repaint()

    timer.timeout.connect(answer)
    timer.start()
    return shown


def test_a_dropped_script_offers_its_diagrams(user, tmp_path, qtbot):
    (tmp_path / "models.txt").write_text(SCRIPT)
    shown = when_asked(Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Down, Qt.Key.Key_Return)
    user.drop(tmp_path / "models.txt")
    qtbot.waitUntil(lambda: user.edges == {"c -> d"})
    assert shown[0] == ("1. first (line 1)\n2 variables, 1 edge", "")
    assert shown[1] == shown[2]  # A broken one cannot be taken.
    assert shown[1][1].startswith("Line 2: ")


def test_pasting_offers_a_choice_that_can_be_cancelled(user):
    QApplication.clipboard().setText(SCRIPT)
    when_asked(Qt.Key.Key_Escape)
    user.press("Ctrl+V")
    assert not user.edges
    user.activate()
    when_asked(Qt.Key.Key_Return)
    user.press("Ctrl+V")
    assert user.edges == {"a -> b"}


def test_one_click_transposes_a_pasted_matrix_and_nothing_else(user):
    user.load("p -> q")
    QApplication.clipboard().setText(MATRIX)
    user.press("Ctrl+V")
    message = user.window.notices.message
    assert "Each row" in message.text() and "a → b" in message.text()
    user.push("Transpose")
    assert user.edges == {"b -> a", "p -> q"}
    assert "Each column" in message.text()
    user.press("Ctrl+Z")
    assert user.edges == {"a -> b", "p -> q"}
    assert "Each row" in message.text()


def test_warnings_stay_in_view_until_dismissed(user, tmp_path, qtbot):
    (tmp_path / "m.dagitty").write_text('dag { "<b>" [latnet] y [outcom] }')
    user.drop(tmp_path / "m.dagitty")
    notices = user.window.notices
    qtbot.waitUntil(notices.isVisible)
    assert "latnet" in notices.message.text()
    assert notices.message.textFormat() == Qt.TextFormat.PlainText
    user.push("1 of 2 ›")
    assert "outcom" in notices.message.text()
    user.push("Dismiss the warnings")
    assert not notices.isVisible()


def test_a_faulty_model_in_a_text_file_is_not_taken_for_data(user, tmp_path):
    (tmp_path / "m.txt").write_text("Heart rate -> Falls\nAge -> Falls\n")
    with user.answering("OK") as said:
        user.drop(tmp_path / "m.txt")
    assert "“Heart rate”" in said[0]
    assert user.session.document.data is None


def test_the_model_text_warns_too_and_takes_a_script(user):
    user.window.docks["Model text"].show()
    user.find("Model text", QPlainTextEdit).setFocus()
    user.press("Ctrl+A")
    user.type("g <- dagitty('dag { u [latnet] u -> x }')", enter=False)
    user.qtbot.waitUntil(lambda: user.edges == {"u -> x"})
    assert "latnet" in user.window.notices.message.text()
    user.press("Ctrl+A")
    user.type("dag { u [latent] u -> x }", enter=False)
    user.qtbot.waitUntil(lambda: user.graph.roles.latent == {"u"})
    assert not user.window.notices.isVisible()
