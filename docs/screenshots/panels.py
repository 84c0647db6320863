from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Statins")
    reader.task("Identify")
    reader.picture("panels")
