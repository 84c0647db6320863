from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "What would have happened")
    reader.task("Identify", "Ask")
    reader.row("Identifiable from the data at hand")
    reader.menu("View", "Derived graph", "Twin network")
    reader.picture("counterfactuals")
    reader.push("Back to my diagram")
    reader.settle()
    reader.drag(reader.rim("Course"), "Earnings")
    reader.row("Not identifiable")
