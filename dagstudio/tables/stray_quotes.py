"""A quotation mark that opens a cell by accident, so that the rows after it vanish into that cell."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from dagstudio.graph import DataError
from dagstudio.tables.cells import MISSING, NUMBER


def refuse_swallowed_rows(
    lines: Iterable[str], sample: Sequence[str], separator: str, is_whole: bool = True
) -> None:
    """The lines of an honest cell are prose. Those of a stray one are each a whole row, with numbers in place.

    Unless `lines` are the whole file, a cell that is open at their end may yet be closed.
    """
    rows = [_split(line, separator) for line in sample if line.strip() and not line.count('"') % 2]
    if not rows:
        return
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = zip(*(row for row in rows if len(row) == width), strict=True)
    numeric = [place for place, cells in enumerate(columns) if 2 * sum(map(_is_number, cells)) >= len(cells)]

    is_padded = any(_is_prose(row) for row in rows[:2])

    def is_row(line: str, is_header: bool = False) -> bool:
        for cells in _readings(line, separator):
            if len(cells) == width and (is_padded or not _is_prose(cells)):
                fitting = sum(
                    _is_number(cells[place]) or cells[place].strip() in MISSING for place in numeric
                )
                if is_header or fitting >= 0.75 * len(numeric):
                    return True
        return False

    for number, (first, *others) in _records_of_several_lines(lines, separator):
        is_closed = '"' in others[-1] or not is_whole
        if width == 1 and is_closed:
            continue
        swallowed = sum(is_row(line) for line in others[:50] if line.strip())
        if (swallowed and (not is_closed or is_row(first, number == 1))) or swallowed > 2:
            raise DataError(
                f"A quotation mark in line {number} is not closed in that line, so the rows after it "
                f"would vanish into one cell: “{first.strip()[:60]}”. Remove it or close it."
            )


def _is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.strip()))


def _is_prose(cells: Sequence[str]) -> bool:
    """A sentence has a space after each comma."""
    return len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])


def _readings(line: str, separator: str) -> Iterator[list[str]]:
    """The line on its own: as it stands if its quotation marks pair up, or else without each in turn."""
    if not line.count('"') % 2:
        yield _split(line, separator)
    else:
        for mark in re.finditer('"', line):
            yield _split(line[: mark.start()] + line[mark.end() :], separator)


def _records_of_several_lines(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each with the number of its first line."""
    record: list[str] = []

    def recorded() -> Iterator[str]:
        for line in lines:
            record.append(line)
            yield line

    reader = csv.reader(recorded(), delimiter=separator)
    try:
        for _ in reader:
            if len(record) > 1:
                yield reader.line_num - len(record) + 1, record.copy()
            record.clear()
    except csv.Error:  # The cell has outgrown the module's limit.
        if len(record) > 1:
            yield reader.line_num - len(record) + 1, record
