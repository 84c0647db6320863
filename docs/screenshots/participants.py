from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Quitting smoking")
    reader.task("Estimate", "Table 1")
    reader.row("1,629 rows analysed")
    reader.picture("participants")
