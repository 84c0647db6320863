"""docs/first-study.md. It needs rotterdam.csv."""

from PySide6.QtWidgets import QLineEdit

from dagstudio.ui.report_dialog import ReportDialog
from docs.screenshots.reader import Reader

NAMES = {
    "hormon": "Hormone therapy",
    "death": "Death",
    "age": "Age",
    "meno": "Menopause",
    "year": "Year of surgery",
    "size": "Tumour size",
    "grade": "Tumour grade",
    "nodes": "Positive nodes",
    "er": "Oestrogen receptors",
    "pgr": "Progesterone receptors",
    "chemo": "Chemotherapy",
}


def follow(reader: Reader) -> None:
    reader.drop(reader.data_file("rotterdam.csv"))
    reader.act("Drag columns", "Add all")
    for name, key in (("hormon", "E"), ("death", "O")):
        reader.point(name)
        reader.press(key)
    reader.picture("first-study-columns")
    reader.push("Make them confounders")
    reader.settle()
    reader.task("Estimate")
    reader.act("Is this a time to an event?", "Yes, allow for censoring")
    reader.push("Adjust for 9 recommended variables")
    reader.click_on(reader.find("Horizon", QLineEdit))
    reader.type("1826")
    reader.picture("first-study-overlap")
    reader.act("No overlap", "Leave these rows out")
    reader.act("year = 1993", "Use overlap weights")
    reader.task("Check")
    reader.act("The confounders are related", "Draw their shared causes")
    reader.task("Estimate")
    for column, name in NAMES.items():
        reader.double_click(column)
        reader.type(name)
    reader.click((5, 5))
    reader.press("L")
    reader.picture("first-study-estimate")
    reader.push("Report")
    dialog = reader.window.findChild(ReportDialog)
    reader.picture("first-study-report", dialog)
    with reader.answering(reader.folder / "rotterdam.docx"):
        reader.push("Save as Word…")
    reader.qtbot.waitUntil((reader.folder / "rotterdam.docx").exists)
