"""Matches the numbered variables of an unrolled diagram to the numbered columns of a wide table."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from dagstudio.project.model import Document

_NUMBERED = re.compile(r"(.*\D)(\d{1,4})", re.S)
_MARKERS = ("", "t", "v", "w", "time", "visit", "wave")
_SHIFTS = (0, -1, 1)
Numbered = dict[int, str]
Spelling = Callable[[str], str]


@dataclass(frozen=True)
class Unsettled:
    """Variables whose columns can be read in several ways, or only by a guess."""

    variables: tuple[str, ...]
    readings: tuple[tuple[str, ...], ...]  # each has a column for each variable


@dataclass(frozen=True)
class Waves:
    columns: dict[str, str] = field(default_factory=dict)
    shifted: tuple[str, ...] = ()  # variables whose column has another number than they have
    unsettled: tuple[Unsettled, ...] = ()

    @property
    def decided(self) -> set[str]:
        """Variables that must not be matched by name, as that could give them the column of another time."""
        return {*self.columns, *(name for one in self.unsettled for name in one.variables)}


@dataclass(frozen=True)
class _Family:
    members: Numbered
    series: list[Numbered]  # the runs of columns that have its stem
    is_over_time: bool

    def reading(self, series: Numbered, shift: int) -> dict[str, str]:
        return {name: series[at + shift] for at, name in self.members.items() if at + shift in series}

    def readings(self, shift: int) -> list[dict[str, str]]:
        """Those that give the most members a column."""
        found = [self.reading(series, shift) for series in self.series]
        return [one for one in found if one and len(one) == max(map(len, found))]

    def fits(self, shift: int) -> bool:
        return any(len(one) == len(self.members) for one in self.readings(shift))

    def whole_readings(self) -> tuple[tuple[str, ...], ...]:
        """By any shift, or in order, as when columns are numbered by month."""
        size = len(self.members)
        found = [tuple(self.reading(series, shift).values()) for shift in _SHIFTS for series in self.series]
        found += [tuple(series.values()) for series in self.series]
        return tuple(dict.fromkeys(one for one in found if len(one) == size))


def _runs(names: Mapping[str, str]) -> dict[str, Numbered]:
    """By all that comes before the number in their spellings."""
    runs: dict[str, Numbered] = defaultdict(dict)
    for name, spelling in sorted(names.items()):
        if match := _NUMBERED.fullmatch(spelling):
            prefix, number = match[1].casefold(), int(match[2])
            # bp_1 beside bp_01 starts another run.
            runs[prefix + " " * (number in runs[prefix])][number] = name
    return {prefix: dict(sorted(run.items())) for prefix, run in runs.items()}


def _column_runs(columns: Collection[str]) -> dict[str, Numbered]:
    """R and pandas read a header that repeats as bp, bp.1, bp.2."""
    runs, plain = _runs({name: name for name in columns}), {name.casefold(): name for name in columns}
    for prefix, run in runs.items():
        if prefix.endswith(".") and prefix[:-1] in plain and min(run) == 1:
            runs[prefix] = {0: plain[prefix[:-1]], **run}
    return runs


def _stem(prefix: str) -> str:
    """A marker of time counts as one only after a separator, or “weight1” would be about “weigh”."""
    return re.sub(rf"[ _.-]({'|'.join(_MARKERS[1:])})[ _.-]?$", "", prefix)


def _is_over_time(document: Document, members: Numbered) -> bool:
    """Each copy is in a later tier than the one before, or follows from it."""
    graph = document.diagram.graph.structure

    def precedes(first: str, second: str) -> bool:
        earlier, later = document.variables[first].tier, document.variables[second].tier
        if earlier is not None and later is not None and earlier < later:
            return True
        return bool(graph.ancestors(graph.encode([second])) & graph.encode([first]))

    return len(members) > 1 and all(precedes(*pair) for pair in pairwise(members.values()))


def _families(
    document: Document, names: Collection[str], columns: Collection[str], loosely: Spelling
) -> Iterator[_Family]:
    own = _runs({name: name for name in names})
    if not own:
        return
    spelt = defaultdict(list)
    for prefix, run in _column_runs(columns).items():
        spelt[loosely(prefix)].append(run)
    stems = [loosely(_stem(prefix)) for prefix in own]
    for stem, members in zip(stems, own.values(), strict=True):
        label = _NUMBERED.fullmatch(document.caption(next(iter(members.values()))))
        for base in (stem, loosely(_stem(label[1].casefold())) if label else stem):
            keys = [base + marker for marker in _MARKERS if not marker or base + marker not in stems]
            series = [run for key in keys for run in spelt.get(key, ())]
            if series and stems.count(stem) == 1:
                yield _Family(members, series, _is_over_time(document, members))
                break


def match(document: Document, names: Collection[str], columns: Collection[str], loosely: Spelling) -> Waves:
    """Of the variables and columns that are still free. Numbers are shifted only if all the families agree."""
    families = list(_families(document, names, columns, loosely))
    voters = [one for one in families if len(one.members) > 1 and any(map(one.fits, _SHIFTS))]
    agreed = [shift for shift in _SHIFTS if all(one.fits(shift) for one in voters)]
    is_over_time = any(one.is_over_time for one in families)
    shift = agreed[0] if agreed and is_over_time else 0
    found: dict[str, str] = {}
    unsettled = []
    for family in families:
        members, readings = tuple(family.members.values()), family.readings(shift)
        is_named = all(name in columns for name in members) and not (shift and family in voters)
        if is_named:
            continue
        if len(readings) == 1 and (family.fits(shift) or not family.whole_readings()):
            found |= readings[0]
        elif family.whole_readings() and (is_over_time or not any(name in columns for name in members)):
            unsettled.append(Unsettled(members, family.whole_readings()))
    if not shift:  # Whatever has a column of its own name keeps it.
        return Waves(
            {name: name if name in columns else column for name, column in found.items()},
            (),
            tuple(unsettled),
        )
    # A member with no column must not fall back on that of its own name, which is another time's.
    left = [name for one in families if found.keys() & one.members.values() for name in one.members.values()]
    unsettled += [Unsettled((name,), ()) for name in left if name not in found]
    return Waves(found, tuple(found), tuple(unsettled))
