"""Our typed fields, spelt as the attributes of other formats. A value that cannot be read stays an attribute."""

import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple, get_args

from dagstudio.formats.colours import read_colour
from dagstudio.project import Document, EdgeInfo, Point, Variable
from dagstudio.project.settings import NoiseFamily
from dagstudio.project.variable import Shape

Attributes = dict[str, str]
EDGE_LOOKS = frozenset({"label", "color", "penwidth"})
_BETWEEN_COLUMNS = " ;; "  # A header may well hold a comma or a semicolon.
_NO_COLUMN = "(none)"
_TIER = "-?[0-9]{1,9}"


class _Field(NamedTuple):
    name: str
    read: Callable[[str], Any]  # It returns None for a text that it does not understand.
    write: Callable[[Any], str] = str


def _number(text: str, least: float = -math.inf) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) and value >= least else None


def _digits(value: float) -> str:
    """Without an exponent, which DAGitty cannot read."""
    return format(Decimal(repr(value)), "f").removesuffix(".0")


def _one_of(*choices: str) -> Callable[[str], str | None]:
    return lambda text: text.lower() if text.lower() in choices else None


_VARIABLE = {
    "column": _Field(
        "columns",
        lambda text: () if text == _NO_COLUMN else tuple(text.split(_BETWEEN_COLUMNS)),
        lambda names: _BETWEEN_COLUMNS.join(names) or _NO_COLUMN,
    ),
    "tier": _Field("tier", lambda text: int(text) if re.fullmatch(_TIER, text) else None),
    "group": _Field("group", lambda text: " ".join(text.split())),
    "indicates": _Field("indicates", str),
    "fillcolor": _Field("colour", read_colour),
    "shape": _Field("shape", _one_of(*get_args(Shape))),
    "family": _Field("family", _one_of(*get_args(NoiseFamily))),
    "eps": _Field("noise_variance", lambda text: _number(text, least=0), _digits),
    "intercept": _Field("intercept", _number, _digits),
}
_EDGE = {
    "beta": _Field("coefficient", _number, _digits),
    "discovered": _Field("discovered", {"yes": True}.get, lambda _: "yes"),
    "label": _Field("label", str),
    "color": _Field("colour", read_colour),
    "penwidth": _Field("width", lambda text: _number(text, least=0.1), _digits),
}


def _typed(attributes: Mapping[str, str], fields: Mapping[str, _Field]) -> dict[str, Any]:
    values: dict[str, Any] = {"attributes": {}}
    for key, text in attributes.items():
        if key in fields and (value := fields[key].read(text)) is not None:
            values[fields[key].name] = value
        else:
            values["attributes"][key] = text
    return values


def _spelled(
    record: Variable | EdgeInfo, blank: Variable | EdgeInfo, fields: Mapping[str, _Field]
) -> Attributes:
    attributes = dict(record.attributes)
    for key, field in fields.items():
        if (value := getattr(record, field.name)) != getattr(blank, field.name):
            attributes[key] = field.write(value)
    return attributes


def variable_from(attributes: Mapping[str, str], label: str, notes: str) -> Variable:
    return Variable(label, notes, **_typed(attributes, _VARIABLE))


def edge_from(attributes: Mapping[str, str], bend: tuple[Point, ...], notes: str) -> EdgeInfo:
    return EdgeInfo(bend, notes, **_typed(attributes, _EDGE))


def yed_looks(colour: object, width: object) -> Attributes:
    """yEd gives every edge a colour and a width. Its defaults are no choice of the author's."""
    looks = {"color": read_colour(str(colour)), "penwidth": _number(str(width), least=0.1)}
    return {key: str(value) for key, value in looks.items() if value not in (None, "#000000", 1)}


def take_pin(attributes: Attributes) -> str | None:
    return attributes.pop("pin") if attributes.get("pin") in ("in", "out") else None


def take_tier_names(attributes: Attributes) -> dict[int, str]:
    keys = [key for key in attributes if re.fullmatch(f"tier{_TIER}", key)]
    return {int(key.removeprefix("tier")): attributes.pop(key) for key in keys}


def of_node(document: Document, name: str) -> Attributes:
    """All but its roles, position, label and notes, which each format spells in its own way."""
    attributes = _spelled(document.variables[name], Variable(), _VARIABLE)
    if name in document.question.include:
        attributes["pin"] = "in"
    elif name in document.question.exclude:
        attributes["pin"] = "out"
    return attributes


def of_edge(info: EdgeInfo) -> Attributes:
    return _spelled(info, EdgeInfo(), _EDGE)


def of_diagram(document: Document) -> Attributes:
    own = {f"tier{number}": name for number, name in sorted(document.tier_names.items())}
    prose = {"title": document.title, "notes": document.notes}
    return {**document.diagram.attributes, **own, **{key: text for key, text in prose.items() if text}}
