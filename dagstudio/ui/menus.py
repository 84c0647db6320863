"""Menus, toolbar and context menus, made from the table of commands."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar, QToolBar, QToolButton, QWidget

from dagstudio.graph import Role
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.session import Session
from dagstudio.ui.style import icon

_TOOLBAR: tuple[dict[str, str], ...] = (
    {
        "select": "Select",
        "arrow": "Arrow",
        "bidirected": "Bidirected",
        "condition": "Condition",
        "forbid": "",
    },
    {"undo": "", "redo": ""},
    {"layout": "Layout", "fit": "Fit", "Focus": "Focus", "text": "Text"},
    {"present": "Present", "figure": "Figure", "report": "Report"},
)
_ON_NODES = (
    *Role,
    None,
    "rename",
    "connect",
    "confound",
    "confounders",
    "why_missing",
    "merge",
    None,
    "group",
    "ungroup",
    "collapse",
    "focus_neighbours",
    None,
    "align_row",
    "align_column",
    None,
    "cut",
    "copy",
    "delete",
)
_ON_EDGES = ("reverse", "split", "straighten", "Edge kind", None, "require", "prohibit", None, "delete")
_ON_PAPER = ("add", "annotate", "paste", "select_all", None, "layout", "layout_down", "fit")


class Menus(QObject):
    def __init__(self, window: QMainWindow, session: Session, table: Menu, palette: QWidget) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self.commands: dict[str, Command] = {}
        self.actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        self._build(window.menuBar(), table)
        self.toolbar = QToolBar("Tools", movable=False, iconSize=QSize(18, 18))
        self.toolbar.setObjectName("Tools")
        self.toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toolbar.toggleViewAction().setVisible(False)
        window.addToolBar(self.toolbar)
        self.toolbar.addWidget(palette)
        self._tools: dict[str, QAction] = {}
        for tools in _TOOLBAR:
            self.toolbar.addSeparator()
            for key, title in tools.items():
                self._add_tool(key, title)
        for signal in (session.changed, session.selection_changed):
            signal.connect(self.refresh)
        session.theme_changed.connect(self._paint_icons)

    def _add_tool(self, key: str, title: str) -> None:
        """Without a title, it is an icon alone."""
        action = self._tools[key.lower()] = self.actions.get(key) or self.menus[key].menuAction()
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setIconText(title)
        action.setToolTip(action.text().replace("&", "") + (f" ({keys})" if keys else ""))
        action.setIconVisibleInMenu(False)
        self.toolbar.addAction(action)
        if isinstance(tool := self.toolbar.widgetForAction(action), QToolButton):
            tool.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            if not title:
                tool.setAccessibleName(key.capitalize())
                tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)

    def _build(self, parent: QMenu | QMenuBar, table: Menu) -> None:
        for title, entries in table.items():
            menu = self.menus[title.replace("&", "")] = QMenu(title, self._window)
            parent.addMenu(menu)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Command):
                    action = self.actions[entry.key] = QAction(
                        entry.title, self, checkable=entry.checked is not None
                    )
                    action.setShortcuts([QKeySequence(keys) for keys in entry.shortcuts.split()])
                    action.triggered.connect(partial(self.run, entry.key))
                    self.commands[entry.key] = entry
                    menu.addAction(action)
                else:
                    self._build(menu, entry)

    def run(self, key: str) -> None:
        before = self._session.document
        self.commands[key].run()
        if self._session.document is before:  # Otherwise the change has refreshed them.
            self.refresh()

    def refresh(self) -> None:
        for key, command in self.commands.items():
            if command.enabled:
                self.actions[key].setEnabled(bool(command.enabled()))
            if command.checked:
                self.actions[key].setChecked(command.checked())
        history = self._session.history
        for key, step in (("undo", history.undo_label), ("redo", history.redo_label)):
            self.actions[key].setText(
                f"&{key.capitalize()}" + (f": {step.replace('&', '&&')[:40]}" if step else "")
            )

    def _paint_icons(self) -> None:
        for key, action in self._tools.items():
            action.setIcon(icon(key, self._session.theme.ink))

    def pop_up(self, position: QPoint) -> None:
        session, menu = self._session, QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for key in _ON_EDGES if session.edges else _ON_NODES if session.nodes else _ON_PAPER:
            if key is None:
                menu.addSeparator()
            else:
                menu.addAction(self.actions[key] if key in self.actions else self.menus[key].menuAction())
        menu.popup(position)
