"""JSON checked against a type, and JSON written for people to read and compare."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from dagstudio.graph import FormatError

Record = TypeVar("Record")


def load(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"{error.msg}.", error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise FormatError("The JSON is nested too deeply or holds too long a number.") from None


def check(value: Any, record: type[Record]) -> Record:
    try:
        return msgspec.convert(value, record)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise FormatError(f"{error}.") from None


def dump(content: Mapping[str, Any], depth: int = 1) -> str:
    """A key a line, and a line for each record in a list."""
    indent, lines = "  " * depth, []
    for key, value in content.items():
        if value and isinstance(value, dict) and depth < 3:
            text = dump(value, depth + 1).rstrip()
        elif value and isinstance(value, list | tuple) and not isinstance(value[0], str | int | float):
            rows = (f"{indent}  {json.dumps(row, ensure_ascii=False)}" for row in value)
            text = "[\n" + ",\n".join(rows) + f"\n{indent}]"
        else:
            text = json.dumps(value, ensure_ascii=False)
        lines.append(f"{indent}{json.dumps(key, ensure_ascii=False)}: {text}")
    return "{\n" + ",\n".join(lines) + f"\n{indent[2:]}}}\n"
