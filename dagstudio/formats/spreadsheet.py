"""A graph in the cells of a CSV file: what edge lists and adjacency matrices share."""

import csv
import io
from collections.abc import Iterable, Sequence

from dagstudio.disk import inert, revived
from dagstudio.graph import FormatError

Line = tuple[int, list[str]]


def lines_of(text: str) -> list[Line]:
    """The filled rows with their line numbers, from the first that is as wide as the table."""
    text = "\n" + text.partition("\n")[2] if text.lower().startswith("sep=") else text
    separator = max(
        "\t;,",
        key=lambda mark: sum(mark in "".join(line.split('"')[::2]) for line in text.split("\n", 50)[:50]),
    )
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [
            (reader.line_num, [revived(cell.strip()) for cell in row])
            for row in reader
            if any(map(str.strip, row))
        ]
    except csv.Error as error:
        raise FormatError(f"{error}.", reader.line_num) from None
    first = next((place for place, (_, cells) in enumerate(lines) if any(cells[1:])), None)
    if first is None:
        raise FormatError("An edge list or an adjacency matrix needs at least two columns.")
    return lines[first:]


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in rows)
    return buffer.getvalue()
