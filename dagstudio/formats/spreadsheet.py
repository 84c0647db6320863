"""A graph in the cells of a CSV file: what edge lists and adjacency matrices share."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from dagstudio.disk import inert, revived
from dagstudio.formats import two_block
from dagstudio.graph import FormatError

Line = tuple[int, list[str]]


def looks_tabular(text: str) -> bool:
    """Several lines of cells, with none of the marks that dagitty text has."""
    lines = [line for line in text.split("\n", 200)[:200] if line.strip() and not line.startswith("#")]
    if len(lines) > 1 and re.match(r"\W*+(from|source)[\s,;|\"']++(to|target)\b", lines[0], re.I):
        return True
    if len(lines) > 1 and re.fullmatch(r"(?:array)?[-+\d\s.,;e\[\]()]++", "".join(lines)):
        return True
    if len(lines) < 2 or two_block.recognises(text) or re.search(r"->|<-|--|@-|[{→←↔]|[–—]>", text):
        return False
    return all(re.search(r"[,;\t]|\d\]?\s*+$", line) for line in lines[-2:])


def lines_of(text: str) -> list[Line]:
    """The filled rows with their line numbers, from the first that is as wide as the table."""
    text = "\n" + text.partition("\n")[2] if text.lower().startswith("sep=") else text
    unquoted = ["".join(line.split('"')[::2]) for line in text.split("\n", 50)[:50]]
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;,|"}
    separator = max(counts, key=counts.__getitem__)
    if not counts[separator]:  # as R prints a matrix, or write.table saves it
        separator = " "
        text = "\n".join(map(str.strip, text.split("\n")))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [
            (reader.line_num, list(map(_tidied, row)))
            for row in reader
            if any(map(str.strip, row)) and not (separator == "|" and set("".join(row)) <= set("-: "))
        ]
    except csv.Error as error:
        raise FormatError(f"{error}.", reader.line_num) from None
    first = next((place for place, (_, cells) in enumerate(lines) if any(cells[1:])), None)
    if first is None:
        raise FormatError("An edge list or an adjacency matrix needs at least two columns.")
    return _without_empty_columns(lines[first:])


def _tidied(cell: str) -> str:
    """A space of any width is a space, and marks that cannot be seen are dropped."""
    return revived(re.sub(r"[^\S ]|\x00", " ", re.sub("[\u200b\u2060\ufeff]", "", cell)).strip())


def _without_empty_columns(lines: list[Line]) -> list[Line]:
    filled = {place for _, cells in lines for place, cell in enumerate(cells) if cell}
    return [
        (number, [cell for place, cell in enumerate(cells) if place in filled]) for number, cells in lines
    ]


def as_csv(rows: Iterable[Sequence[str]]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(map(inert, row) for row in rows)
    return buffer.getvalue()
