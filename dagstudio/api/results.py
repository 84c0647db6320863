"""Typed results as JSON."""

from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any


def jsonable(value: Any) -> Any:
    """Attributes become keys. JSON has no NaN or infinity, so those become null."""
    if hasattr(value, "to_json"):
        return value.to_json()
    if is_dataclass(value):
        return {field.name: jsonable(getattr(value, field.name)) for field in fields(value) if field.repr}
    if isinstance(value, dict):
        return {str(key): jsonable(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [jsonable(entry) for entry in value]
    return None if isinstance(value, float) and not isfinite(value) else value
