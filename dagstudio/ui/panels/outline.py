"""The list of groups and variables, with a search."""

from collections.abc import Iterable, Iterator

from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QLineEdit,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from dagstudio.drawing.marks import Text
from dagstudio.drawing.maths import plain_text
from dagstudio.drawing.paint import BADGES, paint_node
from dagstudio.drawing.qt import draw
from dagstudio.drawing.shapes import NodeShape
from dagstudio.graph import Role, Roles
from dagstudio.present.spotlight import Spotlight
from dagstudio.project import Point, groups
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.widgets import column, named, tooltip

_NAMES = Qt.ItemDataRole.UserRole  # the variables that an item stands for


class _Tree(QTreeWidget):
    def keyboardSearch(self, search: str) -> None:
        """Most letters are commands on the selection, so the others must not move it."""


class Outline(QWidget):
    menu_wanted = Signal(QPoint)

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        session = self._session = canvas.session
        self._items: dict[str, QTreeWidgetItem] = {}
        self._groups: dict[str, QTreeWidgetItem] = {}
        self._listed: object = None
        self._roles = Roles()
        self._icons: dict[frozenset[Role], QIcon] = {}
        self.search = named(
            QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search the variables"
        )
        for clear in self.search.findChildren(QToolButton):
            clear.setAccessibleName("Clear the search")
            clear.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.tree = named(_Tree(), "Outline")
        self.tree.setHeaderHidden(True)
        self.tree.setFrameShape(QFrame.Shape.NoFrame)
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(12)
        self.tree.setMouseTracking(True)
        self.tree.setExpandsOnDoubleClick(False)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setLayout(column(column(self.search, margin=3), self.tree, spacing=0))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._select_matches)
        self.tree.itemSelectionChanged.connect(self._select)
        self.tree.itemEntered.connect(self._light)
        self.tree.viewportEntered.connect(lambda: session.light(None))
        self.tree.itemActivated.connect(self._activate)
        self.tree.customContextMenuRequested.connect(
            lambda spot: self.menu_wanted.emit(self.tree.mapToGlobal(spot))
        )
        self._soon = QTimer(self, singleShot=True, interval=60)  # The canvas and the verdict are drawn first.
        self._soon.timeout.connect(self._show_roles)
        session.changed.connect(self._refresh)
        session.selection_changed.connect(self._follow_selection)
        session.theme_changed.connect(self._recolour)
        session.loaded.connect(self.search.clear)

    def _recolour(self) -> None:
        self._icons.clear()
        self._listed = None
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        document = self._session.shown
        if (listed := (document.variables, document.graph.nodes)) != self._listed:
            self._listed = listed
            self._rebuild()
            self._show_roles(self._items)
        elif document.graph.roles != self._roles:
            self._soon.start()

    def _show_roles(self, names: Iterable[str] = ()) -> None:
        """Of these variables, and of those whose roles have changed."""
        roles = self._session.shown.graph.roles
        for name in self._items.keys() & roles.changed_from(self._roles).union(names):
            self._items[name].setIcon(0, self._icon(frozenset(roles.of(name))))
        self._roles = roles

    def _rebuild(self) -> None:
        document, words = self._session.shown, self._session.words
        closed = {group for group, item in self._groups.items() if not item.isExpanded()}
        scrolled = self.tree.verticalScrollBar().value()
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self._groups = {
                group: self._add(self.tree, f"{plain_text(group)} ({len(names)})", names, group)
                for group, names in groups.in_time_order(document).items()
            }
            self._items = {}
            for name in sorted(document.nodes, key=lambda name: words.caption(name).casefold()):
                parent = self._groups.get(document.variables[name].group, self.tree)
                tip = name if words.caption(name) == name else f"{words.caption(name)} ({name})"
                self._items[name] = self._add(parent, words.caption(name), [name], tip)
            for group, item in self._groups.items():
                item.setExpanded(group not in closed)
                item.setForeground(0, QColor(self._session.theme.accent))
        self.tree.setRootIsDecorated(bool(self._groups))
        self._filter()
        self._follow_selection()
        self.tree.doItemsLayout()
        self.tree.verticalScrollBar().setValue(scrolled)

    def _add(
        self, parent: QTreeWidget | QTreeWidgetItem, text: str, names: list[str], tip: str
    ) -> QTreeWidgetItem:
        item = QTreeWidgetItem(parent, [text])
        item.setData(0, _NAMES, names)
        item.setToolTip(0, tooltip(tip))
        return item

    def _icon(self, roles: frozenset[Role]) -> QIcon:
        """The node as the canvas draws it, in small."""
        if roles not in self._icons:
            theme, boxed = self._session.theme, roles & {Role.ADJUSTED, Role.SELECTED}
            shape = NodeShape(Point(8, 8), 13, 13, 1 if boxed else 6.5)
            letters = [
                Text(shape.centre, letter, theme.ink, 9, bold=True)
                for role, letter in BADGES.items()
                if role in roles
            ]
            pixmap = QPixmap(32, 32)
            pixmap.setDevicePixelRatio(2)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                draw(painter, [paint_node(shape, roles, theme)[0], *letters[:1]])
            self._icons[roles] = QIcon(pixmap)
        return self._icons[roles]

    def _matches(self) -> Iterator[str]:
        """Every word of the search is somewhere in the name, the label, the group or the notes."""
        variables, wanted = self._session.shown.variables, self.search.text().casefold().split()
        for name in self._items:
            own = variables[name]
            text = f"{name} {own.label} {own.group} {own.notes}".casefold()
            if all(word in text for word in wanted):
                yield name

    def _filter(self) -> None:
        found = set(self._matches())
        for item in (*self._items.values(), *self._groups.values()):
            hidden = found.isdisjoint(item.data(0, _NAMES))
            if hidden != item.isHidden():
                item.setHidden(hidden)
        if self.search.text():
            self.tree.expandAll()

    def _select_matches(self) -> None:
        if len(found := list(self._matches())) == 1:
            self._canvas.go_to(found[0])
        else:
            self._canvas.select(found)
        if found:  # Otherwise the next letters typed would be commands.
            self._canvas.setFocus()

    def _select(self) -> None:
        names = [name for item in self.tree.selectedItems() for name in item.data(0, _NAMES)]
        self._canvas.select(names)
        if len(names) == 1:
            self._canvas.reveal(names[0])

    def _follow_selection(self) -> None:
        selected = self._session.nodes
        shown = {name for item in self.tree.selectedItems() for name in item.data(0, _NAMES)}
        if shown == selected or not self.isVisible():
            return
        with QSignalBlocker(self.tree):
            self.tree.clearSelection()
            for name in selected & self._items.keys():
                self._items[name].setSelected(True)
        if len(selected) == 1 and (item := self._items.get(min(selected))):
            self.tree.scrollToItem(item)

    def _light(self, item: QTreeWidgetItem) -> None:
        names = set(item.data(0, _NAMES))
        edges = (edge for edge in self._session.shown.edges if edge.tail in names or edge.head in names)
        self._session.light(Spotlight.on(edges=edges, ringed=names))

    def _activate(self, item: QTreeWidgetItem) -> None:
        if group := next((group for group, own in self._groups.items() if own is item), None):
            self._canvas.folding.set_collapsed([group], group not in self._session.document.diagram.collapsed)
        else:
            self._canvas.go_to(item.data(0, _NAMES)[0])

    def leaveEvent(self, event: QEvent) -> None:
        self._session.light(None)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        self._follow_selection()
