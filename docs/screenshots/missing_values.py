from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Missing values")
    reader.task("Estimate")
    reader.act("There are no data yet", "Simulate from the diagram")
    reader.row("−2.019")
    reader.picture("missing-values")
    reader.task("Estimate", "Sensitivity")
    reader.row("3.94 higher")
    reader.drag(reader.rim("BMI"), "BMI recorded")
    assert reader.verdict.startswith("The effect cannot be recovered")
