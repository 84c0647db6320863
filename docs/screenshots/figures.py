from PySide6.QtWidgets import QDialog

from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Statins")
    reader.push("Figure")
    reader.choose("Page", "One and a half columns")
    reader.choose("Style", "Black and white")
    reader.picture("figures", reader.window.findChild(QDialog))
    with reader.answering(reader.folder / "statins.svg"):
        reader.push("Save as SVG, PDF, PNG or TikZ…")
    reader.qtbot.waitUntil((reader.folder / "statins.svg").exists)
