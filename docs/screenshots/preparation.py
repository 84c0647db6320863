"""docs/preparation.md."""

from docs.screenshots.reader import Reader


def _write(reader: Reader, field: str, text: str) -> None:
    reader.find(field).setFocus()
    reader.type(text, enter=False)
    reader.settle()


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Job training")
    reader.settle()
    reader.menu("File", "Prepare the data…")
    dialog = reader.find("Expression").window()
    dialog.activateWindow()
    reader.settle()
    _write(reader, "Name", "gain")
    _write(reader, "Expression", "re78 - re75")
    reader.push("Add")
    reader.settle()
    reader.choose("Step", "Filter the rows")
    _write(reader, "Expression", "age >= 25")
    reader.picture("preparation", dialog)
    reader.push("Add")
