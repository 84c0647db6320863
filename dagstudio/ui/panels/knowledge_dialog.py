"""Saying what is known before a search: which columns count, their order in time, and arrows that must or cannot be."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QPushButton,
    QScrollArea,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from dagstudio.drawing.placement import in_a_grid
from dagstudio.project import Document, binding, edits, proposals
from dagstudio.project.settings import Pair, revised
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, holding, label, named, row

_RULES = {"required": "causes", "forbidden": "does not cause"}
_HELP = "Nothing can cause what came before it. Select columns, and put them in a time tier, the earliest in tier 1."
_ARROWS_HELP = "Direct effects that you are sure of, or can rule out"


def _plain_button(text: str, clicked: Callable[[], object]) -> QPushButton:
    """Enter in a field must not press it."""
    widget = button(text, clicked)
    widget.setAutoDefault(False)
    return widget


class KnowledgeDialog(QDialog):
    """It works with columns, as the variables may not exist yet. `apply` makes its edit."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("What is known")
        document, data = session.document, session.data
        self._columns, variable = data.columns, {title: name for name, title in data.bound.items()}
        further = {title for titles in data.measures.values() for title in titles[1:]}
        self._captions = {
            title: session.words.name(variable[title]) if title in variable else title
            for title in data.columns
            if title not in further
        }
        self._tiers = {title: document.variables[name].tier for title, name in variable.items()}
        self._left_out = self._captions.keys() - set(self._searched(session))
        known = proposals.knowledge_of(document, data.bound)
        self._arrows = dict.fromkeys(known.required, "required") | dict.fromkeys(known.forbidden, "forbidden")
        self._tier_names: dict[int, QLineEdit] = {}
        self._old_names = document.tier_names
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        times = row(self._column_list(), self._tier_list(), spacing=10)
        times.setStretch(0, 1)
        layout = column(label(_HELP), times, label(_ARROWS_HELP), self._arrow_list(), buttons, margin=12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.resize(760, 620)
        for number in sorted({1, 2, 3, *(tier for tier in self._tiers.values() if tier is not None)}):
            self._add_tier(number)
        self._follow()

    def _searched(self, session: Session) -> Iterator[str]:
        chosen, data = session.document.discovery.settings.columns, session.data
        if chosen or len(data.bound) > 1:
            yield from chosen or data.bound.values()
        elif found := data.description:
            yield from (one.name for one in found.columns if not one.is_identifier)

    def _column_list(self) -> QWidget:
        self._filter = named(QLineEdit(placeholderText="Select by a part of the name"), "Select by name")
        self._filter.textChanged.connect(self._select_matches)
        tree = self.tree = named(QTreeWidget(), "Columns")
        tree.setHeaderLabels(["Column", "Time tier"])
        tree.setRootIsDecorated(False)
        tree.setUniformRowHeights(True)
        tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        tree.header().setStretchLastSection(False)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        tree.header().resizeSection(1, 140)
        self._items = {title: QTreeWidgetItem(tree, [caption]) for title, caption in self._captions.items()}
        tree.itemSelectionChanged.connect(self._follow_selection)
        return holding(column(self._filter, tree))

    def _tier_list(self) -> QWidget:
        self._tier_rows = column()
        others = row(
            _plain_button("Time unknown", partial(self._put, None)),
            _plain_button("Leave out", self._leave_out),
        )
        self._moves = holding(column(self._tier_rows, others, None))
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(QScrollArea.Shape.NoFrame)
        area.setFixedWidth(290)
        area.setWidget(self._moves)
        return area

    def _arrow_list(self) -> QWidget:
        options = dict(sorted(self._captions.items(), key=lambda item: item[1].casefold()))
        self._cause, self._effect = (
            Choice(name, options, lambda _: None) for name in ("Known cause", "Known effect")
        )
        self._effect.setCurrentIndex(1)
        self._rule = Choice("Rule", _RULES, lambda _: None)
        self._rule.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        adding = row(self._cause, self._rule, self._effect, _plain_button("Add", self._add_arrow))
        adding.setStretch(0, 1)
        adding.setStretch(2, 1)
        self._listed = named(QListWidget(), "Known arrows")
        self._listed.setFixedHeight(66)
        self._remove = _plain_button("Remove", self._remove_arrow)
        return holding(column(adding, row(self._listed, column(self._remove, None))))

    def _add_tier(self, number: int) -> None:
        name = QLineEdit(self._old_names.get(number, ""), placeholderText="Name (optional)")
        name.textEdited.connect(self._follow)
        self._tier_names[number] = named(name, f"Name of tier {number}")
        self._tier_rows.addLayout(
            row(_plain_button(f"Put in tier {number}", partial(self._put, number)), name)
        )

    def _selected(self) -> list[str]:
        return [title for title, item in self._items.items() if item.isSelected()]

    def _select_matches(self, text: str) -> None:
        for item in self._items.values():
            item.setHidden(text.casefold() not in item.text(0).casefold())
            item.setSelected(bool(text) and not item.isHidden())

    def _put(self, tier: int | None) -> None:
        self._tiers.update(dict.fromkeys(self._selected(), tier))
        self._left_out.difference_update(self._selected())
        self._move_on()

    def _leave_out(self) -> None:
        self._left_out.update(self._selected())
        self._move_on()

    def _move_on(self) -> None:
        """A table is often in order of time, so the next tier is likely to start at the next column."""
        last = max(map(list(self._items).index, self._selected()), default=-1)
        self._filter.clear()
        self.tree.clearSelection()
        if 0 <= last < len(self._items) - 1 and (following := self.tree.topLevelItem(last + 1)):
            self.tree.setCurrentItem(following)
        self._follow()

    def _add_arrow(self) -> None:
        if self._cause.value != self._effect.value:
            self._arrows[self._cause.value, self._effect.value] = self._rule.value
            self._left_out -= {self._cause.value, self._effect.value}
            self._follow()
            self._listed.scrollToBottom()

    def _remove_arrow(self) -> None:
        del self._arrows[list(self._arrows)[self._listed.currentRow()]]
        self._follow()

    def _follow_selection(self) -> None:
        for move in self._moves.findChildren(QPushButton):
            move.setEnabled(bool(self.tree.selectedItems()))

    def _follow(self) -> None:
        if (last := max(self._tier_names)) in self._tiers.values():
            self._add_tier(last + 1)
        for title, item in self._items.items():
            tier, is_out = self._tiers.get(title), title in self._left_out
            when = "" if tier is None else f"{tier}  {self._tier_names[tier].text()}".strip()
            item.setText(1, "Left out" if is_out else when)
            for place in (0, 1):
                colour = self.palette().placeholderText() if is_out else None
                item.setData(place, Qt.ItemDataRole.ForegroundRole, colour)
        self._listed.clear()
        for (tail, head), rule in self._arrows.items():
            self._listed.addItem(f"{self._captions[tail]} {_RULES[rule]} {self._captions[head]}")
        self._listed.setCurrentRow(len(self._arrows) - 1)
        self._remove.setEnabled(bool(self._arrows))
        self._follow_selection()

    def apply(self, document: Document) -> Document:
        """Each column that is to be searched gets a variable, if it has none."""
        searched, before = [title for title in self._captions if title not in self._left_out], document.nodes
        document = proposals.with_variables(document, searched, binding.bind(document, self._columns))
        variable = {title: name for name, title in binding.bind(document, self._columns).items()}
        for tier in {self._tiers.get(title) for title in searched}:
            names = [variable[title] for title in searched if self._tiers.get(title) == tier]
            document = edits.update_variables(document, names, tier=tier)
        if searched and not before:
            in_time = sorted(searched, key=lambda title: self._tiers.get(title) or 0)
            document = in_a_grid(document, [variable[title] for title in in_time])

        def arrows(rule: str, earlier: tuple[Pair, ...]) -> tuple[Pair, ...]:
            unlisted = [pair for pair in earlier if not set(pair) <= set(variable.values())]
            listed = (
                pair for pair, own in self._arrows.items() if own == rule and set(pair) <= set(variable)
            )
            return tuple(sorted([*unlisted, *((variable[tail], variable[head]) for tail, head in listed)]))

        known, typed = document.discovery, {n: field.text().strip() for n, field in self._tier_names.items()}
        return edits.update_discovery(
            replace(
                document, tier_names={n: name for n, name in {**self._old_names, **typed}.items() if name}
            ),
            settings=revised(
                known.settings, columns=() if variable.keys() <= set(searched) else tuple(searched)
            ),
            required=arrows("required", known.required),
            forbidden=arrows("forbidden", known.forbidden),
        )
