from pathlib import Path

from docs.screenshots.reader import Reader


def follow(reader: Reader) -> None:
    reader.drop(Path(__file__).parents[1] / "examples" / "night-work.dagitty")
    reader.qtbot.waitUntil(lambda: bool(reader.graph.nodes))
    reader.activate()
    reader.picture("editor-whole")
    with reader.answering("Group"):
        reader.menu("Graph", "Groups", "Suggest groups")
    reader.press("L")
    reader.picture("editor-grouped")
    reader.point("Confounders")
    reader.press("A", "P")
    assert reader.graph.roles.adjusted == {"Age", "Ethnicity", "Sex"}
    reader.push("End the focus")
