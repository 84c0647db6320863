"""The built-in guide. Its list of shortcuts comes from the menus, so it cannot go out of date."""

from collections.abc import Iterable
from importlib.resources import files

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTabWidget, QTextBrowser, QWidget

from dagstudio.ui.widgets import column, named


def _menu_path(action: QAction) -> str:
    title = action.text().replace("&", "").partition(":")[0]
    menu = next((one for one in action.associatedObjects() if isinstance(one, QMenu) and one.title()), None)
    return f"{_menu_path(menu.menuAction())} › {title}" if menu else title


class HelpDialog(QDialog):
    def __init__(self, parent: QWidget, actions: Iterable[QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle("DAG Studio guide")
        rows = (
            f"| {_menu_path(action)} | `{keys}` |"
            for action in actions
            if (keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
        )
        text = (files("dagstudio.resources") / "help.md").read_text("utf-8")
        guide, _, glossary = text.partition("## Glossary")
        shortcuts = "\n".join(["| Command | Keys |\n| --- | --- |", *rows])
        tabs = QTabWidget(documentMode=True)
        for title, markdown in (("Guide", guide), ("Glossary", glossary), ("Shortcuts", shortcuts)):
            page = named(QTextBrowser(openLinks=False), title)
            page.document().setDocumentMargin(14)
            page.setMarkdown(markdown)
            tabs.addTab(page, title)
        self.setLayout(column(tabs))
        self.resize(720, 620)
