from dagstudio.graph import Edge, Kind
from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.menu("Examples", "Statins")
    reader.menu("File", "Simulate")
    reader.task("Check")
    reader.row("No test contradicts")
    reader.click(Edge("Smoking", Kind.DIRECTED, "Stroke"))
    reader.press("Del")
    reader.row("The data contradict")
    reader.settle()
    reader.click_row("1. Smoking")
    reader.picture("checks")
    reader.act("1. Smoking", "Add Smoking → Stroke risk")
    reader.row("No test contradicts")
