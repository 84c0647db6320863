"""Levels that are bands of a number, such as “<=20” and “20-50”, which the alphabet would put out of order."""

import re

from dagstudio.tables.table import Column

_BAND = re.compile(r"([<>≤≥]?=?)\s*(\d+(?:\.\d+)?)")
_SIDES = {"<": -1, "≤": -1, ">": 1, "≥": 1}


def in_reading_order(column: Column) -> list[float]:
    places = {
        level: (float(band[2]), _SIDES.get(band[1][:1], 0))
        for level in column.levels
        if column.is_text and (band := _BAND.match(column.level_name(level)))
    }
    return (
        sorted(places, key=places.__getitem__) if len(places) == len(column.levels) else list(column.levels)
    )
