import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox

import dagstudio
from tests.ui.user import PATIENCE


@pytest.fixture
def survey(user, tmp_path):
    frame = pd.DataFrame({"pain": [*range(11)] * 3 + [88, 99, 99], "age": range(64, 100)})
    frame.to_csv(tmp_path / "survey.csv", index=False)
    user.drop(tmp_path / "survey.csv")
    user.row("“pain” has 88, 99 in 3 rows")


def wait_for(user, missing, flagged):
    def arrived():
        data = user.session.data
        columns = [] if data.loading else data.description.columns
        return [column.missing for column in columns] == missing and bool(columns[0].problem) == flagged

    user.qtbot.waitUntil(arrived, timeout=PATIENCE)


def test_one_click_settles_a_flag_either_way_and_is_undone_and_saved(user, survey, tmp_path):
    user.act("“pain” has", "They are real")
    wait_for(user, [0, 0], flagged=False)
    user.press("Ctrl+Z")
    wait_for(user, [0, 0], flagged=True)
    user.act("“pain” has", "They are missing")
    wait_for(user, [3, 0], flagged=False)
    with user.answering(tmp_path / "m.dagstudio"):
        user.press("Ctrl+S")
    reading = dagstudio.read(tmp_path / "m.dagstudio").data.reading
    assert (reading.missing_in, reading.real_in) == ((("pain", "88"), ("pain", "99")), ())


def test_any_code_can_be_typed_for_one_column_and_taken_back(user, survey):
    user.click_row("36 rows")
    assert user.find("One column", QComboBox).currentText() == "pain"
    user.choose("One column", "age")
    QTest.keyClicks(field := user.find("Missing in it"), "99; 98")
    QTest.keyClick(field, Qt.Key.Key_Return)
    wait_for(user, [0, 2], flagged=True)
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    QTest.keyClick(field, Qt.Key.Key_Return)
    wait_for(user, [0, 0], flagged=True)
