"""docs/estimation.md."""

from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Statins")
    reader.menu("File", "Simulate from the diagram")
    reader.press("Ctrl+Return")
    reader.task("Estimate")
    reader.picture("estimation")
    reader.task("Estimate", "Sensitivity")
    reader.picture("estimation-sensitivity")
