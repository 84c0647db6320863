from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Statins")
    reader.click_row("Smoking → Stroke")
    reader.picture("panels-paths")
    reader.task("Identify")
    reader.click_row("Baseline LDL")
    reader.picture("panels")
    reader.act("Identified by", "Use this set")
    reader.task("Advice")
    reader.click_row("Hospital visits")
    reader.task("Advice", "What if I am wrong?")
    reader.row("would invalidate the current set")
