"""A piece of a file that remembers which lines it came from."""

from collections.abc import Sequence
from typing import NamedTuple

from dagstudio.graph import FormatError


class Excerpt(NamedTuple):
    text: str
    lines: Sequence[int]  # the file's line for each line of the text

    @staticmethod
    def starting_at(text: str, line: int) -> "Excerpt":
        return Excerpt(text, range(line, line + text.count("\n") + 1))

    @staticmethod
    def joined(parts: Sequence["Excerpt"], separator: str = "") -> "Excerpt":
        lines = list(parts[0].lines)
        for part in parts[1:]:
            lines += [part.lines[0]] * separator.count("\n") + list(part.lines[1:])
        return Excerpt(separator.join(part.text for part in parts), lines)

    def file_line(self, line: int) -> int:
        """Lines count from 1. An unknown line, 0, stands for the first."""
        return self.lines[min(max(line, 1), len(self.lines)) - 1]

    def located(self, error: FormatError) -> FormatError:
        """Without its column, which quotes and escapes have shifted."""
        return FormatError(error.reason, self.file_line(error.line))
