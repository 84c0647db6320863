from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Carrying a trial")
    reader.task("Estimate")
    reader.row("5.52")
    reader.picture("other-populations")
    reader.drag(reader.rim("Trial"), "Recovery")
    reader.row("7.10")
