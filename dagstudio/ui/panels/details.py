"""The inspector's folded fields, which are attributes of the selected variables or edges."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QLineEdit, QWidget

from dagstudio.drawing.shapes import FORMS
from dagstudio.graph import Edge
from dagstudio.project import edits, mechanisms, tiers
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, Folded, column, holding, label

_COLOURS = {
    "": "By role",
    "#ffd6d6": "Red",
    "#ffe3bf": "Orange",
    "#d4f0d0": "Green",
    "#cdeef2": "Teal",
    "#e5d9fb": "Violet",
}
_OTHER = "other"


def titled(title: str, field: QWidget) -> QWidget:
    field.setAccessibleName(title)
    return holding(column(label(title, muted=True), field, spacing=2))


class Details:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._owners: Collection[str | Edge] = ()
        self._lines = {
            key: QLineEdit(placeholderText=hint)
            for key, hint in (("tier", "1, 2, …"), ("eps", "1"), ("intercept", "0"), ("beta", ""))
        }
        self._tier_name = QLineEdit()
        options: dict[str, Mapping[str, str]] = {
            "fillcolor": _COLOURS,
            "shape": {"": "Rounded", **{form: form.capitalize() for form in FORMS}},
            "family": mechanisms.FAMILIES,
        }
        self._choices = {
            key: Choice("", offered, partial(self._choose, key)) for key, offered in options.items()
        }
        for key, line in self._lines.items():
            line.editingFinished.connect(partial(self._typed, key))
        self._tier_name.editingFinished.connect(self._name_tier)
        # At once, so that Tab reaches the field. Letters typed elsewhere would be shortcuts.
        self._lines[tiers.TIER].textEdited.connect(
            lambda text: self._tier_name.setEnabled(bool(text.strip()))
        )
        lines, choices = self._lines, self._choices
        look = column(
            titled("Time tier", lines["tier"]),
            titled("Name of the tier", self._tier_name),
            titled("Colour", choices["fillcolor"]),
            titled("Shape", choices["shape"]),
        )
        model = column(
            titled("Family", choices["family"]),
            titled("Noise variance", lines["eps"]),
            titled("Intercept", lines["intercept"]),
        )
        self.of_nodes = holding(column(Folded("Time and look", look), Folded("Simulation", model), spacing=0))
        self.of_edges = titled("Coefficient, for simulation", lines["beta"])

    def follow(self) -> None:
        session, document = self._session, self._session.shown
        owners = frozenset[str | Edge](session.edges or session.nodes)
        switched, self._owners = owners != self._owners, owners
        infos = [
            document.edges[owner] if isinstance(owner, Edge) else document.nodes[owner] for owner in owners
        ]

        def shared(key: str) -> str:
            values = {info.attributes.get(key, "") for info in infos}
            return values.pop() if len(values) == 1 else ""

        for key, line in self._lines.items():
            if switched or not line.isModified():
                line.setText(shared(key))
        colour = shared("fillcolor")
        self._choices["fillcolor"].offer(
            {**_COLOURS, **({} if colour in _COLOURS else {colour: colour}), _OTHER: "Other…"}
        )
        for key, choice in self._choices.items():
            choice.display(shared(key))
        tier = shared(tiers.TIER)
        self._tier_name.setEnabled(bool(tier))
        self._tier_name.setPlaceholderText(tier and f"Tier {tier}")
        if switched or not self._tier_name.isModified():
            self._tier_name.setText(document.attributes.get(tiers.TIER + tier, "") if tier else "")
        if len(session.edges) == 1 and not shared("beta"):
            self._lines["beta"].setPlaceholderText(f"{mechanisms.coefficient(document, *session.edges):g}")

    def _set(self, key: str, value: str) -> None:
        self._session.edit(
            "Change an attribute", partial(edits.set_attribute, owners=self._owners, key=key, value=value)
        )

    def _choose(self, key: str, value: str) -> None:
        if value == _OTHER:
            colour = QColorDialog.getColor(QColor("white"), self.of_nodes)
            value = colour.name() if colour.isValid() else ""
        self._set(key, value)

    def _typed(self, key: str) -> None:
        line = self._lines[key]
        if not line.isModified():
            return
        line.setModified(False)
        text = line.text().strip().replace(",", ".").replace("−", "-")
        try:
            if text and not math.isfinite(int(text) if key == tiers.TIER else float(text)):
                raise ValueError(text)
        except (ValueError, OverflowError):
            self._session.notified.emit(f"“{line.text()}” is not a {'whole ' * (key == tiers.TIER)}number.")
        else:
            self._set(key, text)
        self.follow()

    def _name_tier(self) -> None:
        key, text = tiers.TIER + self._lines[tiers.TIER].text(), self._tier_name.text().strip()
        if self._tier_name.isModified():
            self._tier_name.setModified(False)
            self._session.edit(
                "Name a tier",
                lambda d: replace(
                    d, attributes={k: v for k, v in {**d.attributes, key: text}.items() if v or k != key}
                ),
            )
