from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Carrying a trial")
    reader.task("Identify", "Ask")
    reader.settle()
    reader.point_row("Rule 1")
    reader.picture("ask")
    reader.drag(reader.rim("Trial"), "Recovery")
    reader.row("No formula exists by these rules")
    reader.act("Measure Drug and Recovery too", "Suppose I had it")
    reader.row("Identifiable from the data at hand")
