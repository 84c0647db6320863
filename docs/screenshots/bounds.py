from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Bounds on an effect")
    reader.task("Estimate")
    reader.act("0.758", "Give bounds")
    reader.row("Bounds: 0.391 to 0.779")
    reader.picture("bounds")
    reader.act("Bounds:", "Assume it never lowers")
    reader.row("Bounds: 0.464 to 0.779")
