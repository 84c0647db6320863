"""The inspector's folded fields, of the selected variables or edges."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from dagstudio.drawing.shapes import BROADEST, FORMS, THINNEST
from dagstudio.graph import Edge, GraphError
from dagstudio.project import edits, mechanisms
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, Folded, column, holding, label, row

_COLOURS = {
    "": "By role",
    "#ffd6d6": "Red",
    "#ffe3bf": "Orange",
    "#d4f0d0": "Green",
    "#cdeef2": "Teal",
    "#e5d9fb": "Violet",
}
# None is near the green of causal paths or the magenta of biasing ones.
_EDGE_COLOURS = {
    "": "By path",
    "#1f66d0": "Blue",
    "#d9730d": "Orange",
    "#6b46c1": "Violet",
    "#8a5a2b": "Brown",
    "#000000": "Black",
}
_OTHER = "other"
Value = TypeVar("Value")


def titled(title: str, field: QWidget) -> QWidget:
    field.setAccessibleName(title)
    return holding(column(label(title, muted=True), field, spacing=2))


class _Number(QLineEdit):
    """Empty stands for the default."""

    def __init__(
        self,
        session: Session,
        hint: str,
        parse: Callable[[str], float],
        use: Callable[[float | None], object],
        wanted: str = "a number",
    ) -> None:
        super().__init__(placeholderText=hint)
        self._session = session
        self._parse = parse
        self._use = use
        self._wanted = wanted
        self._shown: float | None = None
        self.editingFinished.connect(self._finish)

    def display(self, value: float | None, switched: bool) -> None:
        self._shown = value
        if switched or not self.isModified():
            self.setText("" if value is None else f"{value:.15g}")

    def _finish(self) -> None:
        if not self.isModified():
            return
        self.setModified(False)
        text = self.text().strip().replace(",", ".").replace("−", "-")
        try:
            value = self._parse(text) if text else None
        except ValueError:
            self._session.notified.emit(f"“{self.text()}” is not {self._wanted}.")
            self.display(self._shown, switched=True)
        else:
            self._use(value)


def _within(
    text: str, low: float = -1e100, high: float = 1e100, kind: Callable[[str], float] = float
) -> float:
    if not low <= (value := kind(text)) <= high:
        raise ValueError(text)
    return value


def _shared(values: Iterable[Value], otherwise: Value) -> Value:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else otherwise


class _ColourChoice(Choice):
    def __init__(self, colours: Mapping[str, str], use: Callable[[str], object]) -> None:
        super().__init__("", colours, self._choose)
        self._colours = colours
        self._use = use
        self._shown = ""

    def show_colour(self, colour: str) -> None:
        self._shown = colour
        own = {} if colour in self._colours else {colour: colour}
        self.offer({**self._colours, **own, _OTHER: "Other…"})
        self.display(colour)

    def _choose(self, value: str) -> None:
        if value != _OTHER:
            self._use(value)
        elif (colour := QColorDialog.getColor(QColor(self._shown or "white"), self)).isValid():
            self._use(colour.name())
        self.display(self._shown)


class Details:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._nodes: frozenset[str] = frozenset()
        self._edges: frozenset[Edge] = frozenset()
        whole = partial(_within, low=-999_999_999, high=999_999_999, kind=int)
        self._tier = _Number(session, "1, 2, …", whole, partial(self._set, "tier"), "a whole number")
        self._variance = _Number(
            session, "1", partial(_within, low=0), partial(self._set, "noise_variance"), "a variance"
        )
        self._intercept = _Number(session, "0", _within, partial(self._set, "intercept"))
        self._coefficient = _Number(session, "", _within, partial(self._set_on_edges, "coefficient"))
        self._edge_label = QLineEdit(placeholderText=r"Such as + or $\beta_1$")
        self._edge_label.textEdited.connect(self._label_edges)
        self._edge_colour = _ColourChoice(_EDGE_COLOURS, partial(self._set_on_edges, "colour"))
        self._edge_width = _Number(
            session,
            "1",
            partial(_within, low=THINNEST, high=BROADEST),
            partial(self._set_on_edges, "width"),
            f"a width from {THINNEST:g} to {BROADEST:g}",
        )
        self._colour = _ColourChoice(_COLOURS, partial(self._set, "colour"))
        self._shape = Choice(
            "", {"": "Rounded", **{form: form.capitalize() for form in FORMS}}, partial(self._set, "shape")
        )
        self._family = Choice("", mechanisms.FAMILIES, partial(self._set, "family"))
        self._tier_name = QLineEdit()
        self._tier_name.editingFinished.connect(self._name_tier)
        # At once, so that Tab reaches the field. Letters typed elsewhere would be shortcuts.
        self._tier.textEdited.connect(lambda text: self._tier_name.setEnabled(bool(text.strip())))
        self._discovered = label("Proposed by discovery, from the data.", muted=True)
        look = column(
            titled("Time tier", self._tier),
            titled("Name of the tier", self._tier_name),
            titled("Colour", self._colour),
            titled("Shape", self._shape),
        )
        model = column(
            titled("Family", self._family),
            titled("Noise variance", self._variance),
            titled("Intercept", self._intercept),
        )
        edge_look = row(titled("Colour", self._edge_colour), titled("Width", self._edge_width))
        edge_look.setStretch(0, 2)
        edge_look.setStretch(1, 1)
        self.of_nodes = holding(column(Folded("Time and look", look), Folded("Simulation", model), spacing=0))
        self.of_edges = holding(
            column(
                self._discovered,
                titled("Label", self._edge_label),
                edge_look,
                titled("Coefficient, for simulation", self._coefficient),
            )
        )

    def follow(self) -> None:
        session, document = self._session, self._session.shown
        switched = (session.nodes, session.edges) != (self._nodes, self._edges)
        self._nodes = session.nodes
        self._edges = session.edges
        variables = [document.variables[name] for name in self._nodes]
        tier = self._shared_tier()
        self._tier.display(tier, switched)
        self._variance.display(_shared((one.noise_variance for one in variables), None), switched)
        self._intercept.display(_shared((one.intercept for one in variables), None), switched)
        self._colour.show_colour(_shared((one.colour for one in variables), ""))
        self._shape.display(_shared((one.shape for one in variables), ""))
        self._family.display(_shared((one.family for one in variables), None))
        self._tier_name.setEnabled(tier is not None)
        self._tier_name.setPlaceholderText("" if tier is None else f"Tier {tier}")
        if switched or not self._tier_name.isModified():
            self._tier_name.setText("" if tier is None else document.tier_names.get(tier, ""))
        edges = [document.edges[edge] for edge in self._edges]
        self._discovered.setVisible(_shared((one.discovered for one in edges), False))
        self._coefficient.display(_shared((one.coefficient for one in edges), None), switched)
        self._edge_colour.show_colour(_shared((one.colour for one in edges), ""))
        self._edge_width.display(_shared((one.width for one in edges), None), switched)
        if (text := _shared((one.label for one in edges), "")) != self._edge_label.text():
            self._edge_label.setText(text)
        with contextlib.suppress(GraphError):
            default = f"{mechanisms.coefficient(document, *self._edges):g}" if len(edges) == 1 else ""
            self._coefficient.setPlaceholderText(default)

    def _shared_tier(self) -> int | None:
        variables = self._session.shown.variables
        return _shared((variables[name].tier for name in self._nodes if name in variables), None)

    def _set(self, field: str, value: object) -> None:
        self._session.edit(
            "Change a variable",
            lambda document: edits.update_variables(document, self._nodes, **{field: value}),
        )

    def _set_on_edges(self, field: str, value: object) -> None:
        self._session.edit(
            "Change an edge", lambda document: edits.update_edges(document, self._edges, **{field: value})
        )

    def _label_edges(self, text: str) -> None:
        change = partial(edits.update_edges, edges=self._edges, label=text)
        self._session.edit("Label an edge", change, (self._edges, "label"))

    def _name_tier(self) -> None:
        tier, text = self._shared_tier(), self._tier_name.text().strip()
        if tier is not None and self._tier_name.isModified():
            self._tier_name.setModified(False)
            names = {
                number: name
                for number, name in {**self._session.document.tier_names, tier: text}.items()
                if name
            }
            self._session.edit("Name a tier", partial(replace, tier_names=names))
