from PySide6.QtWidgets import QApplication, QDialog

from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Job training")
    reader.settle()
    reader.push("Report")
    reader.picture("report", reader.window.findChild(QDialog))
    with reader.answering(reader.folder / "training.docx"):
        reader.push("Save as Word…")
    reader.qtbot.waitUntil((reader.folder / "training.docx").exists)
    reader.push("Close")
    reader.activate()
    reader.menu("Edit", "Copy as code", "Python, with statsmodels")
    reader.qtbot.waitUntil(lambda: "statsmodels" in QApplication.clipboard().text())
