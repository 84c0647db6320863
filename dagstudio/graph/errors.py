"""Refusals. Each message is written for the user and names its cause."""

from collections.abc import Iterable, Sequence

from dagstudio.graph.direction import fenced

OUT_OF_MEMORY = "This needs more memory than is free. Close other programs, or use fewer rows or columns."


class DagStudioError(Exception):
    """Bad input, as opposed to a fault in the program. Its message is written for the user, and names the cause.

    Example:
        >>> try:
        ...     dagstudio.analyze(dagstudio.parse("tea -> sleep"), exposure="Tea")
        ... except dagstudio.DagStudioError as error:
        ...     print(error)
        The graph has no variable named “Tea”. Did you mean “tea”?
    """


class GraphError(DagStudioError):
    """The graph cannot be built, edited or analysed as asked."""


class CycleError(GraphError):
    def __init__(self, cycle: Sequence[str]) -> None:
        super().__init__(tuple(cycle))
        self.cycle = tuple(cycle)

    def __str__(self) -> str:
        return f"The arrows form a cycle: {' → '.join(map(fenced, [*self.cycle, self.cycle[0]]))}."


class QuestionError(GraphError):
    """The roles do not pose a question that this analysis can answer."""


class FormatError(DagStudioError):
    """A file or text cannot be read or written. Lines and columns count from 1."""

    def __init__(self, reason: str, line: int = 0, column: int = 0, source: str = "") -> None:
        super().__init__(reason, line, column, source)
        self.reason, self.line, self.column, self.source = reason, line, column, source

    def __str__(self) -> str:
        place = [self.source, self.line and f"line {self.line}", self.column and f"column {self.column}"]
        return ": ".join(filter(None, [", ".join(part for part in place if part), self.reason]))

    def within(self, source: str) -> "FormatError":
        return FormatError(self.reason, self.line, self.column, source)


class DataError(DagStudioError):
    """The data cannot support what was asked of them."""


def joined(items: Iterable[str], most: int = 1000) -> str:
    """“a, b and c”; past `most`, “a, b and 5 more”."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
