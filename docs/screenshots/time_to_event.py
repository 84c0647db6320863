"""docs/time-to-event.md."""

from PySide6.QtWidgets import QLineEdit

from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Time to an event")
    reader.task("Estimate")
    reader.act("Is this a time to an event?", "Yes, allow for censoring")
    reader.click_on(reader.find("Horizon", QLineEdit))
    reader.type("5")
    reader.picture("time-to-event")
