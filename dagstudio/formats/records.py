"""JSON checked against a type, and JSON written for people to read and compare."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta

from dagstudio.graph import FormatError
from dagstudio.project.diagram import MAX_COORDINATE

Record = TypeVar("Record")
_Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Coordinates = tuple[_Coordinate, _Coordinate]
Scale = Annotated[float, Meta(ge=1e-30, le=1e30)]
# JSON can spell half of a character, which could be shown but never saved again.
_ESCAPES = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(?P<half>ud[89a-f][0-9a-f]{2}))", re.I)


def load(text: str) -> Any:
    try:
        return json.loads(_ESCAPES.sub(lambda escape: r"\ufffd" if escape["half"] else escape[0], text))
    except json.JSONDecodeError as error:
        raise FormatError(f"{error.msg}.", error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise FormatError("The JSON is nested too deeply or holds too long a number.") from None


def check(value: Any, record: type[Record], keys_are_text: bool = False) -> Record:
    try:
        return msgspec.convert(value, record, str_keys=keys_are_text)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise FormatError(f"{error}.") from None


def refuse_repeats(names: Iterable[str], noun: str) -> None:
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise FormatError(f"The {noun} “{name}” is listed twice.")


def check_ends(nodes: list[str], ends: Iterable[str]) -> None:
    refuse_repeats(nodes, "variable")
    if strangers := set(ends).difference(nodes):
        raise FormatError(f"An edge ends at “{min(strangers)}”, which is not among the nodes.")


def dump(content: Mapping[str, Any]) -> str:
    """A line for each variable, edge or other small record, so that versions of a file compare well."""
    return _lines(content, "") + "\n"


def _lines(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and (not indent or any(map(_holds_records, [value, *value.values()]))):
        parts = [
            f"{inner}{json.dumps(key, ensure_ascii=False)}: {_lines(own, inner)}"
            for key, own in value.items()
        ]
        return "{\n" + ",\n".join(parts) + f"\n{indent}}}"
    if isinstance(value, list | tuple) and _holds_records(value):
        return "[\n" + ",\n".join(inner + _lines(row, inner) for row in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)


def _holds_records(value: Any) -> bool:
    """A list of points is no such thing, and stays on its edge's line."""
    if isinstance(value, dict):
        return (
            bool(value) and all(isinstance(own, dict) for own in value.values()) and "attributes" not in value
        )
    if not (value and isinstance(value, list | tuple)):
        return False
    first = value[0]
    return isinstance(first, dict) or (
        isinstance(first, list | tuple) and any(isinstance(own, str) for own in first)
    )
