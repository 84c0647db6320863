"""The built-in guide. Its list of shortcuts comes from the menus, so it cannot go out of date."""

from collections.abc import Iterable
from importlib.resources import files

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QTextBrowser, QWidget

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
        guide = (files("dagstudio.resources") / "help.md").read_text("utf-8")
        self.browser = named(QTextBrowser(openLinks=False), "Guide")
        self.browser.document().setDocumentMargin(14)
        self.browser.setMarkdown(
            "\n".join([guide, "## Shortcuts\n\n| Command | Keys |\n| --- | --- |", *rows])
        )
        self.setLayout(column(self.browser))
        self.resize(720, 620)
