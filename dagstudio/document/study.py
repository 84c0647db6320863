"""What a document holds besides the diagram: the question's settings."""

from typing import Literal

from msgspec import Struct


class Saved(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A record in a `.dagstudio` file. An unknown field is refused, or saving would drop it."""


class Study(Saved, frozen=True):
    effect: Literal["total", "direct"] = "total"
