"""Questions, versions and several windows."""

import pytest
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu

import dagstudio
from dagstudio.present.actions import MenuItem
from dagstudio.ui.session import open_sessions
from tests.ui.user import LEFT, PATIENCE

MODEL = "drug [exposure] stay [outcome]  drug <- age -> stay  drug -> stay  age -> diet -> stay"
THEIRS = "drug <- years -> stay  drug -> stay  years -> diet -> stay  drug <- frailty -> stay"


def titles(tabs):
    return [tabs.tabText(place) for place in range(tabs.count())]


def click_tab(tabs, place):
    QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(place).center())


def press_on(user, name, key):
    user.point(name)
    user.press(key)


def type_into_next_dialog(text):
    def answer():
        dialog = QApplication.activeModalWidget()
        QTest.keyClicks(dialog.focusWidget(), text)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    QTimer.singleShot(50, answer)


def table_rows(user):
    panel = user.window.question_table
    user.qtbot.waitUntil(lambda: not panel.outdated, timeout=PATIENCE)
    table = panel.table
    shown = [number for number in range(table.columnCount()) if not table.isColumnHidden(number)]
    return [
        [table.topLevelItem(place).text(number) for number in shown]
        for place in range(table.topLevelItemCount())
    ]


def click_table_row(user, place, across=60):
    table = user.window.question_table.table
    middle = table.visualItemRect(table.topLevelItem(place)).center().y()
    QTest.mouseClick(table.viewport(), LEFT, pos=QPoint(across, middle))


@pytest.fixture
def two_questions(user):
    user.load(MODEL)
    press_on(user, "age", "A")
    press_on(user, "diet", "E")
    assert user.graph.roles.exposures == {"drug", "diet"}
    user.push("Ask a new question instead")
    return user


def test_every_menu_item_is_a_command(user):
    assert set(MenuItem) <= user.window.menus.actions.keys()


def test_a_second_exposure_becomes_a_question_with_its_own_set(two_questions):
    user, tabs = two_questions, two_questions.window.question_bar.tabs
    assert titles(tabs) == ["drug → stay", "diet →"] and user.verdict.startswith("Biased")
    steps = user.session.history.undo_label
    click_tab(tabs, 0)
    assert titles(tabs) == ["drug → stay", "diet →"] and user.verdict.startswith("Unbiased")
    assert (user.graph.roles.exposures, user.session.history.undo_label) == ({"drug"}, steps)
    user.press("Ctrl+Z")
    assert titles(tabs) == ["diet and drug → stay"]


def test_the_open_tab_stays_whole_among_many(user, example):
    user.load(example("nhefs"))
    for name in ("exercise", "smokeyrs", "wt71", "active"):
        user.press("Ctrl+K")
        press_on(user, name, "E")
    tabs = user.window.question_bar.tabs
    for _ in range(tabs.count()):
        user.press("Ctrl+]")
        QApplication.processEvents()
        area = tabs.tabRect(tabs.currentIndex())
        assert area.width() == tabs.tabSizeHint(tabs.currentIndex()).width()
        assert tabs.rect().contains(area.center())


def test_the_table_opens_questions_and_chooses_what_to_report(two_questions, tmp_path):
    user = two_questions
    user.push("All questions")
    assert table_rows(user) == [["drug → stay", "✓ Unbiased", "age"], ["diet → stay", "✕ Biased", "Nothing"]]
    click_table_row(user, 0)
    assert user.session.document.open_question == 0
    click_table_row(user, 0, across=10)
    assert [question.reported for question in user.session.document.questions] == [False, True]
    user.press("Ctrl+R")
    with user.answering(tmp_path / "report.html"):
        user.push("Save as HTML…")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "effect of diet on stay" in page and "effect of drug on stay" not in page


def choose_new_question(user, title):
    user.push("New question")
    menu = QApplication.activePopupWidget()
    actions = [action for one in (menu, *menu.findChildren(QMenu)) for action in one.actions()]
    offered = [action.text() for action in actions]
    actions[offered.index(title)].trigger()
    menu.close()
    user.activate()
    return offered


def test_subgroups_and_another_outcome_are_asked_from_the_plus_and_fill_the_table(user, example):
    user.load(example("nhefs"))
    user.qtbot.waitUntil(lambda: bool(user.session.data.columns), timeout=PATIENCE)
    offered = choose_new_question(user, "Sex")
    assert "Race" in offered and not {"Age", "Quit smoking"} & set(offered)
    choose_new_question(user, "Another outcome")
    assert titles(user.window.question_bar.tabs)[1:] == ["By Sex", "→ ?"]
    assert (user.graph.roles.exposures, user.graph.roles.outcomes) == ({"qsmk"}, set())
    user.push("All questions")
    assert table_rows(user)[1][3:] == ["Mean difference, 1 against 0", "9 variables"]
    user.push("Copy")
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert [(line[0], line[2][:4]) for line in lines[3:5]] == [("Sex = 0", "3.45"), ("Sex = 1", "3.86")]
    assert "Years of smoking" in lines[1][-1]


def test_every_variable_as_the_exposure(user):
    user.load(MODEL)
    user.press("Ctrl+M", "Ctrl+L")
    user.choose("Questions to list", "Every variable as")
    rows = table_rows(user)
    assert {row[0]: row[1] for row in rows} == {
        "drug": "✓ Total",
        "age": "! Controlled direct",
        "diet": "✓ Total",
    }
    assert all(" to " in row[3] for row in rows)
    said = " ".join(label.text() for label in user.window.question_table.findChildren(QLabel))
    assert "simulated. With the recommended set, 1 of 3 coefficients" in said
    assert user.window.question_table.table.horizontalScrollBar().maximum() == 0
    click_table_row(user, 2)
    user.push("Add as a question")
    assert user.graph.roles.exposures == {"diet"} and user.verdict.startswith("Unbiased")
    table_rows(user)
    user.push("Copy")
    assert QApplication.clipboard().text().startswith("Exposure\tCoefficient\t")


def test_a_copy_of_the_diagram_is_edited_apart(user):
    user.load(MODEL)
    before, tabs = user.edges, user.window.version_bar.tabs
    type_into_next_dialog("No diet")
    user.push("Duplicate this version")
    user.activate()
    user.click("diet")
    user.press("Del")
    assert titles(tabs) == ["Diagram", "No diet"] and len(user.edges) == 3
    click_tab(tabs, 0)
    assert user.edges == before
    user.task("Compare")
    user.act("Removed variable: diet", "Accept")
    user.row("has the same variables and edges")


def test_a_pasted_version_is_compared_merged_and_accepted(user):
    user.load(MODEL)
    QApplication.clipboard().setText(THEIRS)
    with user.answering("Compare as a version"):
        user.press("Ctrl+V")
    user.row("3 differences")
    assert user.find("Variable of the other version").currentText() == "years"
    user.push("Merge")
    user.row("1 difference in")
    assert {(stroke.edge.tail, stroke.sign) for stroke in user.session.backdrop.strokes} == {("frailty", "+")}
    user.act("age, frailty", "Apply")
    assert user.verdict.startswith("Unbiased")
    user.act("Added variable: frailty", "Accept")
    assert {"frailty -> drug", "frailty -> stay"} <= user.edges
    assert user.graph.roles.adjusted == {"age", "frailty"}
    user.press("Ctrl+Z")
    assert "frailty" not in user.graph.nodes


@pytest.mark.parametrize(("answer", "edge"), [("Merge", "sex -> drug"), ("Add copies", "sex -> drug2")])
def test_pasting_known_names_asks(user, answer, edge):
    user.load(MODEL)
    before = user.edges
    QApplication.clipboard().setText("sex -> drug")
    with user.answering(answer) as said:
        user.press("Ctrl+V")
    assert "already has drug" in said[0] and user.edges - before == {edge}


def test_a_second_file_opens_in_a_window_of_its_own(user, tmp_path):
    paths = [tmp_path / "one.dagstudio", tmp_path / "two.dagstudio"]
    for path, text in zip(paths, (MODEL, THEIRS), strict=True):
        dagstudio.write(dagstudio.parse(text), path)
    for path in (*paths, paths[1]):
        with user.answering(path):
            user.press("Ctrl+O")
    assert sorted(session.path for session in open_sessions()) == paths
    assert user.session.path == paths[0]
    user.press("Ctrl+Shift+N")
    assert sorted(len(session.document.nodes) for session in open_sessions()) == [0, 4, 5]
