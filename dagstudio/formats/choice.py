"""Choosing one of the diagrams that a file holds, wherever in it they were found."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from dagstudio.drawing.placement import placed
from dagstudio.formats.notices import Notice
from dagstudio.graph import FormatError
from dagstudio.project import Document

_LISTED = 30


class Reading(NamedTuple):
    document: Document
    notices: tuple[Notice, ...] = ()


class Found(NamedTuple):
    """One that is on offer. It is read only when it is wanted, so a fault in another does not matter."""

    read: Callable[[], Reading]
    names: Sequence[str] = ()  # It is listed under the first, and answers to all.
    line: int = 0
    is_project: bool = False  # Its diagrams are versions, all of which are read.


class Offer(NamedTuple):
    """A diagram as a chooser shows it."""

    title: str
    outcome: Reading | FormatError


def offers(diagrams: Sequence[Found]) -> list[Offer]:
    """Every diagram, read and laid out."""
    offered = []
    for title, diagram in zip(titles(diagrams), diagrams, strict=True):
        try:
            document, notices = diagram.read()
            offered.append(Offer(title, Reading(placed(document), notices)))
        except FormatError as error:
            offered.append(Offer(title, error))
    return offered


def titles(diagrams: Sequence[Found]) -> list[str]:
    listed = []
    for number, diagram in enumerate(diagrams, 1):
        name = diagram.names[0] if diagram.names else "unnamed"
        listed.append(f"{number}. {name} (line {diagram.line})" if diagram.line else f"{number}. {name}")
    return listed


def choose(diagrams: Sequence[Found], wanted: str | int | None) -> Found:
    """By name, or else by its number from 1. Several are never narrowed to one unasked."""
    if wanted is None:
        if len(diagrams) == 1:
            return diagrams[0]
        raise _refusal(f"There are {len(diagrams)} diagrams here.", diagrams)
    named = [diagram for diagram in diagrams if wanted in diagram.names]
    if len(named) > 1:
        named = [diagram for diagram in named if diagram.names[0] == wanted] or named
    if len(named) > 1:
        raise _refusal(f"{len(named)} diagrams are named “{wanted}”, so give a number.", diagrams)
    numbered = {str(number): diagram for number, diagram in enumerate(diagrams, 1)}
    if not named and str(wanted) not in numbered:
        raise _refusal(f"There is no diagram “{wanted}”.", diagrams)
    return named[0] if named else numbered[str(wanted)]


def _refusal(reason: str, diagrams: Sequence[Found]) -> FormatError:
    listed = titles(diagrams[:_LISTED])
    if len(diagrams) > _LISTED:
        listed.append(f"… and {len(diagrams) - _LISTED} more")
    advice = "Choose one by its name or number, with --diagram (in Python, diagram=):"
    return FormatError("\n  ".join([f"{reason} {advice}", *listed]))
