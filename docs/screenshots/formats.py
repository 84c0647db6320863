from PySide6.QtWidgets import QApplication

from docs.screenshots.reader import Reader

PASTED = """dag {
  Coffee [exposure]
  Insomnia [outcome]
  Stress [latnet]
  Coffee -> Insomnia
  Coffee <- Stress -> Insomnia
}"""


def follow(reader: Reader) -> None:
    QApplication.clipboard().setText(PASTED)
    reader.menu("Edit", "Paste")
    reader.picture("formats")
    reader.point("Stress")
    reader.press("U")
    assert reader.graph.roles.latent == {"Stress"} and reader.verdict.startswith("Not identified")
    with reader.answering(reader.folder / "coffee.dagitty"):
        reader.menu("File", "Export…")
    reader.qtbot.waitUntil((reader.folder / "coffee.dagitty").exists)
