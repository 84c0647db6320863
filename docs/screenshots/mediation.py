from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Direct and indirect effects")
    reader.push("Adjust for Schooling")
    reader.task("Estimate")
    reader.act("There are no data yet", "Simulate from the diagram")
    reader.picture("mediation")
    reader.drag(reader.rim("Contacts"), "Confidence")
    reader.push("Use interventional effects")
    assert reader.verdict.startswith("Unbiased")
