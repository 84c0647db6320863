"""Groups as the boxes within boxes of other formats. A variable has one group, so an inner box joins the names."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from dagstudio.project import Document

SEPARATOR = " › "
_DEEPEST = 10  # Boxes further in are merged with the one round them.
_LONGEST_TITLE = 500  # It is copied to every member.


class Boxes:
    """The boxes of a file being read. Each is known by a key of the reader's choosing."""

    def __init__(self) -> None:
        self._paths: dict[Hashable, tuple[Hashable, ...]] = {}
        self._titles: dict[Hashable, str] = {}
        self._homes: dict[str, tuple[Hashable, ...]] = {}

    def add(self, key: Hashable, within: Hashable = None) -> None:
        self._paths.setdefault(key, (*self._paths.get(within, ()), key)[:_DEEPEST])

    def name(self, key: Hashable, title: str, fallback: str = "") -> None:
        self._titles[key] = " ".join((title.strip() or self._titles.get(key) or fallback).split())

    def put(self, node: str, key: Hashable) -> None:
        """A node stays in the first box that mentions it, unless a box inside that one does too."""
        home, path = self._homes.get(node, ()), self._paths.get(key, ())
        if path and path[: len(home)] == home:
            self._homes[node] = path

    def groups(self) -> dict[str, str]:
        """For each node that is in a box. Boxes with the same title stay apart."""
        names: dict[tuple[Hashable, ...], str] = {}
        taken: set[str] = set()
        numbers = count(2)
        for path in dict.fromkeys(self._paths.values()):
            title = self._titles.get(path[-1], "")[:_LONGEST_TITLE] or f"Group {len(names) + 1}"
            wanted = name = names[path[:-1]] + SEPARATOR + title if path[:-1] else title
            while name in taken:
                name = f"{wanted} {next(numbers)}"
            taken.add(name)
            names[path] = name
        return {node: names[path] for node, path in self._homes.items()}


@dataclass
class _Box:
    members: list[str] = field(default_factory=list)
    inner: dict[str, "_Box"] = field(default_factory=dict)


def boxed_lines(
    document: Document,
    opening: Callable[[int, str], Sequence[str]],
    member: Callable[[str], str],
    closing: str,
) -> Iterator[str]:
    """The lines that declare the groups. `opening` takes a box's number and its title."""
    whole, numbers = _Box(), count(1)
    for name in document.graph.nodes:
        if group := document.variables[name].group:
            box = whole
            for title in group.split(SEPARATOR, _DEEPEST - 1):
                box = box.inner.setdefault(title, _Box())
            box.members.append(name)

    def lines(box: _Box, indent: str) -> Iterator[str]:
        for title, inner in box.inner.items():
            yield from (indent + line for line in opening(next(numbers), title))
            yield from (f"{indent}  {member(name)}" for name in inner.members)
            yield from lines(inner, indent + "  ")
            yield indent + closing

    return lines(whole, "")
