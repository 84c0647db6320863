"""Names in scripts that run from right to left."""

import unicodedata

_LEFT_TO_RIGHT_MARK = "\u200e"


def fenced(name: str) -> str:
    """Two Hebrew or Arabic names would swap places around the arrow between them. Invisible marks prevent it."""
    if name.isascii() or not any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in name):
        return name
    return f"{_LEFT_TO_RIGHT_MARK}{name}{_LEFT_TO_RIGHT_MARK}"
