"""A diagram found in a script: its text, and what later statements do to it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dagstudio.formats.notices import notify
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.graph import FormatError, GraphError, Role
from dagstudio.project import Document, Point, edits
from dagstudio.project.settings import revised

MAX_CANDIDATES = 1_000
MAX_CHANGES = 1_000
_MAX_CHARACTERS = 60_000_000
BUILT_BY_CODE = (
    "This diagram is put together by code, which is never run. Print it, and open or paste the result."
)
_HIDDEN_VARIABLES = re.compile("latent|hidden|unobserved|unmeasured", re.I)


class SetRole(NamedTuple):
    role: Role
    names: Sequence[str]
    line: int
    adds: bool = False  # to those that have the role already
    must_exist: bool = True

    def apply(self, document: Document) -> Document:
        names = set(self.names)
        if self.must_exist:
            document.graph.require(self.names)
        for name in sorted(names - document.nodes):
            notify(f"“{name}” is given a role here, but is not in the diagram.", self.line)
            names.remove(name)
        before = document.graph.roles.holders(self.role)
        if self.adds:
            names |= before
        elif lost := sorted(before - names):
            notify(
                f"This line takes an earlier role from “{lost[0]}”: it is no longer among the {_PLURALS[self.role]}.",
                self.line,
            )
        return edits.with_roles(document, document.graph.roles.assign(self.role, names))


_PLURALS = {
    Role.EXPOSURE: "exposures",
    Role.OUTCOME: "outcomes",
    Role.ADJUSTED: "adjusted variables",
    Role.LATENT: "unobserved variables",
    Role.SELECTED: "selected variables",
}


class SetPositions(NamedTuple):
    positions: Mapping[str, Point]
    line: int
    adds_variables: bool = False

    def apply(self, document: Document) -> Document:
        wanted = {
            name: point
            for name, point in self.positions.items()
            if name in document.nodes or self.adds_variables
        }
        return edits.redrawn(document, {**document.diagram.positions, **wanted})


class SetLabels(NamedTuple):
    labels: Mapping[str, str]
    line: int

    def apply(self, document: Document) -> Document:
        labelled = {
            name: revised(document.variables[name], label="" if label == name else label)
            for name, label in self.labels.items()
            if name in document.nodes
        }
        return replace(document, variables={**document.variables, **labelled})


class Unfollowed(NamedTuple):
    """A statement that may change the diagram in a way that only running it would show."""

    subject: str
    line: int

    def apply(self, document: Document) -> Document:
        notify(
            f"{self.subject} was not applied, because code is never run. Check the diagram against it.",
            self.line,
        )
        return document


class OnlyInPassing(NamedTuple):
    """A role given to a copy that the script does not keep."""

    function: str
    line: int

    def apply(self, document: Document) -> Document:
        notify(
            f"The role from “{self.function}(…)” was not applied, because its result is not kept as a diagram.",
            self.line,
        )
        return document


class ListedAsHidden(NamedTuple):
    """The script keeps a list such as `latents = ["u"]`, perhaps for a function that we do not know."""

    variable: str
    names: Sequence[str]
    line: int

    def apply(self, document: Document) -> Document:
        for name in self.names:
            if name in document.nodes and name not in document.graph.roles.latent:
                notify(
                    f"“{name}” is listed in “{self.variable}”, but the diagram does not mark it as unobserved.",
                    self.line,
                )
        return document


Change = SetRole | SetPositions | SetLabels | Unfollowed | OnlyInPassing | ListedAsHidden


@dataclass(eq=False)
class Candidate:
    excerpt: Excerpt
    format: str | None = None  # Without one, the text decides.
    names: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    problem: FormatError | None = None  # why it cannot be read, if that is known already
    statements: list[str] | None = None  # of DOT, in place of the text, while calls may still add to them

    def change(self, change: Change) -> None:
        if len(self.changes) >= MAX_CHANGES:
            raise FormatError(
                f"A diagram is changed more than {MAX_CHANGES:,} times, which is the limit.", change.line
            )
        self.changes.append(change)

    def copy(self) -> "Candidate":
        changes: list[Change] = [change for change in self.changes if not isinstance(change, OnlyInPassing)]
        return replace(self, names=[], changes=changes)

    def read(self, read_text: Callable[[Excerpt, str | None], Document]) -> Document:
        if self.problem:
            raise self.problem
        excerpt = self.excerpt
        if self.statements is not None:
            excerpt = excerpt._replace(text="\n".join(["digraph {", *self.statements]) + "}")
        document = read_text(excerpt, self.format)
        for change in self.changes:
            try:
                document = change.apply(document)
            except GraphError as error:
                raise FormatError(str(error), change.line) from None
        return document


def unreadable(line: int, reason: str = BUILT_BY_CODE) -> Candidate:
    return Candidate(Excerpt("", [line]), problem=FormatError(reason, line))


class Findings:
    """The candidates of one file, in the order in which they were met."""

    def __init__(self) -> None:
        self._candidates: dict[Candidate, None] = {}
        self._doubts: list[Change] = []
        self._last_resorts: list[Candidate] = []
        self._characters = 0

    def add(self, candidate: Candidate) -> Candidate:
        self._candidates[candidate] = None
        if len(self._candidates) > MAX_CANDIDATES:
            raise FormatError(f"The file holds more than {MAX_CANDIDATES:,} diagrams, which is the limit.")
        return candidate

    def last_resort(self, candidate: Candidate) -> None:
        """It may not be meant as a diagram, so it counts only in a file that has no other."""
        if len(self._last_resorts) < MAX_CANDIDATES:
            self._last_resorts.append(candidate)

    def discard(self, candidate: Candidate | None) -> None:
        if candidate:
            self._candidates.pop(candidate, None)

    @property
    def count(self) -> int:
        return len(self._candidates)

    def name_since(self, count: int, label: str) -> None:
        """A chunk's label names the diagrams in it that have no name of their own."""
        if label and self.count > count:
            for candidate in list(self._candidates)[count:]:
                candidate.names = candidate.names or [label]

    def doubt(self, change: Unfollowed | ListedAsHidden) -> None:
        """For a statement that may concern any of the diagrams."""
        if len(self._doubts) < MAX_CHANGES:
            self._doubts.append(change)

    def note_list(self, variable: str, names: Sequence[str], line: int) -> None:
        if _HIDDEN_VARIABLES.search(variable):
            self.doubt(ListedAsHidden(variable, names, line))

    def spend(self, characters: int) -> None:
        """A few lines that join a value to itself could ask for more than any memory holds."""
        self._characters += characters
        if self._characters > _MAX_CHARACTERS:
            raise FormatError("The script puts together more text than a model may have.")

    def candidates(self) -> list[Candidate]:
        return [
            replace(candidate, changes=candidate.changes + self._doubts)
            for candidate in self._candidates or self._last_resorts
        ]
