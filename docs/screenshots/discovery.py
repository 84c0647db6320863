from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QTreeWidget

from docs.cohort import EXPOSURE, OUTCOME
from docs.screenshots.reader import Reader
from tests.ui.user import LEFT, PLAIN, SHIFT

# Each tier's name and last column.
TIERS = {
    "From birth": "height_cm",
    "Circumstances": "season_of_enrolment",
    "Baseline health": "gp_visits_last_year",
    "Programme": EXPOSURE,
    "At 12 months": "resting_heart_rate_12_months",
    "At 24 months": "questionnaire_minutes",
}


def _click_column(reader: Reader, name: str, modifier: Qt.KeyboardModifier = PLAIN) -> None:
    tree = reader.find("Columns", QTreeWidget)
    (item,) = tree.findItems(name, Qt.MatchFlag.MatchExactly)
    tree.scrollToItem(item)
    QTest.mouseClick(tree.viewport(), LEFT, modifier, tree.visualItemRect(item).center())


def _in_dialog(steps: Callable[[], None]) -> None:
    """Takes the steps once the next modal dialog is open."""
    QTimer.singleShot(50, lambda: steps() if QApplication.activeModalWidget() else _in_dialog(steps))


def _say_what_is_known(reader: Reader) -> None:
    _click_column(reader, "enrolment_date")
    reader.push("Leave out")
    for number, (name, last) in enumerate(TIERS.items(), 1):
        if last != EXPOSURE:  # It is selected already.
            _click_column(reader, last, SHIFT)
        reader.push(f"Put in tier {number}")
        field = reader.find(f"Name of tier {number}", QLineEdit)
        QTest.mouseClick(field, LEFT)
        QTest.keyClicks(field, name)
        reader.effort.entries += 1
    for cause, rule, effect in (
        ("smoking_status", "causes", "cigarettes_per_day"),
        ("nights_in_hospital_24_months", "does not cause", OUTCOME),
    ):
        reader.choose("Known cause", cause)
        if rule != "causes":
            reader.choose("Rule", rule)
        reader.choose("Known effect", effect)
        reader.push("Add")
    reader.find("Columns", QTreeWidget).scrollToTop()
    reader.picture("discovery-known", QApplication.activeModalWidget())
    reader.push("OK")


def learn_a_diagram(reader: Reader) -> None:
    reader.menu("Examples", "A cohort")
    reader.task("Data")
    reader.act("999", "It is missing")
    reader.task("Discover")
    reader.settle()
    _in_dialog(lambda: _say_what_is_known(reader))
    reader.push("What is known…")
    reader.activate()
    reader.push("Run")
    reader.row("The data propose")
    reader.picture("discovery")
    reader.act("The data propose", reader.list.rows[reader.row("The data propose")].actions[0].label)
    for name, key in ((EXPOSURE, "E"), (OUTCOME, "O")):
        reader.point(name)
        reader.press(key)
    reader.act("No undecided edge is at", "Give them directions")
    reader.act("Groups make", "Group by time tier")
    reader.push(reader.window.verdict.buttons[0].text())


def follow(reader: Reader) -> None:
    learn_a_diagram(reader)
    reader.task("Check")
    reader.row("No test contradicts")
    reader.task("Estimate")
    reader.row("95% CI")
    reader.settle()
    reader.picture("discovery-estimate")
