"""Which variables are missing together, and in how many rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dagstudio.tables.table import Column

MOST_PATTERNS = 200


class Pattern(NamedTuple):
    missing: tuple[str, ...]
    rows: int


@dataclass(frozen=True)
class GapPatterns:
    rows: int
    complete: int
    counts: dict[str, int]  # of the variables that have gaps, most first
    patterns: list[Pattern]  # of the incomplete rows, commonest first, up to `MOST_PATTERNS`
    distinct: int  # the number of patterns in all


def gap_patterns(columns: tuple[Column, ...]) -> GapPatterns:
    rows = len(columns[0].values) if columns else 0
    gaps = {column.name: found for column in columns if (found := np.isnan(column.values)).any()}
    counts = {name: int(found.sum()) for name, found in gaps.items()}
    names = sorted(counts, key=lambda name: -counts[name])
    if not names:
        return GapPatterns(rows, rows, {}, [], 0)
    # Each row's pattern is packed into a few bytes, which sort far faster than rows of booleans.
    packed = np.ascontiguousarray(np.packbits([gaps[name] for name in names], axis=0).T)
    incomplete = packed[packed.any(axis=1)]
    keys, sizes = np.unique(incomplete.view(f"V{packed.shape[1]}").ravel(), return_counts=True)
    patterns = []
    for place in np.argsort(-sizes, kind="stable")[:MOST_PATTERNS]:
        flags = np.unpackbits(np.frombuffer(keys[place].tobytes(), np.uint8), count=len(names))
        patterns.append(Pattern(tuple(names[at] for at in np.flatnonzero(flags)), int(sizes[place])))
    return GapPatterns(
        rows, rows - len(incomplete), {name: counts[name] for name in names}, patterns, len(keys)
    )
