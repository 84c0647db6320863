"""The commands on groups, and the dialog that suggests some."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFrame, QLineEdit, QScrollArea, QWidget

from dagstudio.drawing.layout import laid_out
from dagstudio.present.words import Words, counted
from dagstudio.project import Document, edits, groups
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import wait_for
from dagstudio.ui.widgets import column, holding, label, named, row

if TYPE_CHECKING:
    from dagstudio.ui.canvas.view import Canvas

_SUGGESTED = 30
_LONGEST_TITLE = 45


class Grouping:
    def __init__(self, canvas: "Canvas") -> None:
        self._canvas, self._session = canvas, canvas.session

    def commands(self) -> Iterator[Command | Menu | None]:
        session = self._session

        def any_groups() -> bool:
            return any(variable.group for variable in session.document.variables.values())

        def on_groups() -> bool:
            return session.view is None and bool(groups.touched(session.document, session.nodes))

        yield Command("group", "&Group the selection", self.group, "G Ctrl+G", lambda: session.view is None)
        yield Command(
            "ungroup",
            "&Take out of the group",
            self.ungroup,
            "Shift+G",
            lambda: session.view is None and any_groups(),
        )
        yield Command("rename_group", "&Name the group", self.rename, "", on_groups)
        yield Command("collapse", "&Collapse or expand", self.toggle, "Z", any_groups)
        yield None
        yield Command(
            "group_by_tier", "Group &by time tier", self.group_by_tier, "", lambda: session.view is None
        )
        yield Command("suggest_groups", "&Suggest groups…", self.suggest, "", lambda: session.view is None)

    def group(self) -> None:
        """Typing the name of a group that exists joins it."""
        session, gesture = self._session, object()
        if not (names := session.nodes):
            session.notified.emit("Select the variables to group first.")
            return
        roles = session.document.graph.roles
        if roles.exposures and roles.outcomes and (ends := roles.exposures | roles.outcomes) < names:
            names -= ends  # Both came along with everything else, as after pasting a list.
            session.select(names)
        name = edits.free_name(groups.touched(session.document, session.document.variables), "Group")
        if session.edit("Group", partial(groups.assign, names=names, group=name), gesture):
            self._canvas.naming.name_group(names, name, gesture)

    def ungroup(self) -> None:
        session = self._session
        if groups.touched(session.document, session.targets):
            session.edit("Ungroup", partial(groups.assign, names=session.targets, group=""))
        else:
            session.notified.emit("Point at a group or one of its variables, or select some, first.")

    def rename(self) -> None:
        document = self._session.document
        if touched := groups.touched(document, self._session.targets):
            self._canvas.naming.name_group(groups.members(document)[min(touched)], min(touched))

    def toggle(self) -> None:
        """The groups pointed at or selected, or else all of them."""
        document = self._session.document
        chosen = groups.touched(self._session.shown, self._session.targets) or set(groups.members(document))
        self._canvas.folding.set_collapsed(chosen, not chosen <= document.diagram.collapsed)

    def group_by_tier(self) -> None:
        session, canvas = self._session, self._canvas
        if (grouped := groups.by_tier(session.document)) == session.document:
            session.notified.emit("No two ungrouped variables are in the same time tier.")
            return
        work = partial(laid_out, grouped, box=canvas.room)
        session.edit("Group by time tier", lambda _: wait_for(canvas, session.worker, "Laying out…", work))
        canvas.fit()

    def suggest(self) -> None:
        session = self._session
        if not (found := groups.suggestions(session.document)):
            session.notified.emit("No two ungrouped variables have the same causes and the same effects.")
            return
        dialog = SuggestionDialog(self._canvas, session, found[:_SUGGESTED])
        if dialog.exec():
            session.edit("Group", dialog.apply)
        dialog.deleteLater()


class SuggestionDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, found: list[list[str]]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Suggested groups")
        self._rows: list[tuple[list[str], QCheckBox, QLineEdit]] = []
        document, words, listed = session.document, session.words, column(spacing=10)
        taken = set(groups.members(document))
        for names in found:
            title = _title(document, names, words)
            if title in taken:  # Its members tell it from the other better than a number would.
                listed_title = words.names(names, 2)
                short = len(listed_title) <= _LONGEST_TITLE and listed_title not in taken
                title = listed_title if short else edits.free_name(taken, f"{title} ", first=2)
            taken.add(title)
            box = QCheckBox(counted(len(names), "variable"))
            box.setChecked(True)
            field = named(QLineEdit(title), "Name of the group")
            field.setCursorPosition(0)
            self._rows.append((names, box, field))
            listed.addLayout(column(row(box, field), label(words.names(names, 12), muted=True), spacing=2))
        listed.addStretch()
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidget(holding(listed))
        self._collapse = QCheckBox("Collapse each to one node")
        self._collapse.setChecked(True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Group", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        heading = label("In each of these sets, the variables have the same causes and the same effects.")
        self.setLayout(column(heading, area, row(self._collapse, buttons), margin=12, spacing=10))
        self.resize(540, min(110 + 56 * len(found), 560))
        self._rows[0][2].setFocus()
        self._rows[0][2].selectAll()

    def apply(self, document: Document) -> Document:
        for names, box, field in self._rows:
            if box.isChecked():
                title = edits.tidy_name(field.text()) or edits.free_name(groups.members(document), "Group")
                document = groups.collapse(
                    groups.assign(document, names, title), [title], self._collapse.isChecked()
                )
        return document


def _title(document: Document, names: list[str], words: Words) -> str:
    structure, roles = document.graph.structure, document.graph.roles
    node = structure.index[names[0]]
    effects, causes = (
        set(structure.decode(table[node])) for table in (structure.children, structure.parents)
    )
    if effects & roles.exposures and effects & roles.outcomes:
        return "Confounders"
    if causes & roles.exposures and effects & roles.outcomes:
        return "Mediators"
    return (
        f"Causes of {words.caption(min(effects))}" if effects else f"Effects of {words.caption(min(causes))}"
    )
