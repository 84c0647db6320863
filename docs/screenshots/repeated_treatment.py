from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Repeated treatment")
    reader.push("See how")
    reader.click_row("Viral load 2")
    reader.task("Estimate")
    reader.row("2.14")
    reader.picture("repeated-treatment")
    reader.task("Estimate", "Diagnostics")
    reader.row("There is overlap at every time")
