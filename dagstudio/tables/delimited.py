"""CSV and its relatives. The dialect comes from the first lines, and Arrow parses the file."""

import codecs
import csv
import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from dagstudio.disk import encoding_of
from dagstudio.graph import DataError
from dagstudio.project.settings import Reading, revised
from dagstudio.tables.cells import MISSING, NUMBER, decimal_mark, tidy
from dagstudio.tables.delimited_cells import Body, parse
from dagstudio.tables.grid import MAX_COLUMNS, SAMPLE_ROWS, header_row, table_from
from dagstudio.tables.identifiers import LONG_INTEGER
from dagstudio.tables.matrices import refuse_triangle
from dagstudio.tables.stray_quotes import refuse_swallowed_rows
from dagstudio.tables.table import Table

SEPARATORS = "\t;|, "  # In a tie the earlier wins: a comma may be a decimal mark, and a space part of a name.
_HEAD = 1 << 21
_PLAIN_NUMBER = re.compile(r"-?\d*[.,]?\d+([eE][-+]?\d+)?")


def _encoding(path: Path) -> str:
    """From the first lines that are not ASCII, wherever in the file they are."""
    with path.open("rb") as file:
        while block := file.read(_HEAD):
            if not block.isascii():
                if block[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
                    return encoding_of(block[:4096])
                return encoding_of(
                    b"\n".join(
                        islice(
                            (line for line in (block + file.readline()).splitlines() if not line.isascii()),
                            200,
                        )
                    )
                )
    return "utf_8"


def first_lines(path: Path, encoding: str | None = None) -> tuple[list[str], str]:
    encoding = encoding or _encoding(path)
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            head = file.read(_HEAD).removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise DataError(f"The file cannot be read in the encoding “{encoding}”.") from None
    if "\0" in head:
        raise DataError(
            "The file holds NUL bytes, so it is not plain text. If it is UTF-16, choose that encoding."
        )
    return list(
        islice(io.StringIO(head if len(head) < _HEAD - 1 else head.rpartition("\n")[0]), SAMPLE_ROWS)
    ), encoding


def _cells(lines: list[str], separator: str) -> list[list[str]]:
    """One entry a line, so that places are line numbers."""
    reader, rows = csv.reader(lines, delimiter=separator), list[list[str]]()
    try:
        for row in reader:
            rows.append([tidy(cell) for cell in row])
            rows += [[]] * (reader.line_num - len(rows))
    except csv.Error as error:
        raise DataError(f"Line {reader.line_num} cannot be read: {error}.") from None
    return rows


def _separator(lines: list[str]) -> str:
    filled = [line for line in lines if line.strip()]

    def regular_lines(separator: str) -> float:
        widths = Counter(len(row) for row in _cells(filled, separator) if len(row) > 1)
        return max(widths.values(), default=0) * (0.75 if separator == " " else 1)

    best = max(SEPARATORS, key=regular_lines)
    if (
        best in ", "
        and filled
        and best not in filled[0]
        and all(NUMBER.fullmatch(line.strip()) or line.strip() in MISSING for line in filled[1:])
    ):
        return ";"  # one column, with decimal commas
    return best if 2 * regular_lines(best) >= len(filled) or best != " " else ";"


def read(path: Path, reading: Reading) -> Table:
    lines, encoding = first_lines(path, reading.encoding)
    refuse_triangle(lines)
    lines, declared = _without_sep_line(lines)
    separator = _checked(reading.separator or declared or _separator(lines))
    refuse_swallowed_rows(lines, lines, separator, is_whole=len(lines) < SAMPLE_ROWS)
    rows = _cells(lines, separator)
    header = _header(rows, reading)
    sample = [row for row in rows[header:] if any(row)]
    names = _names(rows[header - 1] if header else [], sample, separator)
    decimal = reading.decimal or _decimal(sample, separator)
    reading = revised(reading, encoding=encoding, separator=separator, header_row=header, decimal=decimal)
    lines_above = next(place for place in range(header, len(rows)) if any(rows[place]))
    body = Body(path, reading, lines_above, len(names), lines[lines_above:])
    series, notes = parse(body, _numeric_places(sample, len(names)))
    table = table_from(names, series, reading, lambda place: f"data row {place + 1}", typed_by_hand=True)
    return replace(table, notes=[*table.notes, *notes], origin=replace(table.origin, lines_above=lines_above))


def _without_sep_line(lines: list[str]) -> tuple[list[str], str | None]:
    """Excel's `sep=` line is blanked, so that the others keep their numbers."""
    declared = re.match(r'"?sep=(.)"?\W*$', lines[0], re.I) if lines else None
    return (["\n", *lines[1:]], declared[1]) if declared else (lines, None)


def _checked(separator: str) -> str:
    if not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f"{separator!r} cannot be the separator.")
    return separator


def _header(rows: list[list[str]], reading: Reading) -> int:
    header = header_row(rows) if reading.header_row is None else reading.header_row
    if header > len(rows):
        raise DataError(f"The header cannot be in line {header}: it must be among the first {len(rows)}.")
    return header


def _names(header: list[str], sample: list[list[str]], separator: str) -> list[str]:
    """One for each cell of a usual row."""
    if not sample:
        raise DataError("The table has no rows of data.")
    width = Counter(map(len, sample)).most_common(1)[0][0]
    if header and width == len(header) + 1 and any(row[-1] for row in sample):
        if not _starts_with_row_names(sample, separator):
            raise DataError(
                f"The header has {len(header)} names, but the rows have {width} cells. "
                "Check the separator and the decimal mark."
            )
        header = ["", *header]
    if any(header[width:]):
        raise DataError(
            f"The header has {len(header)} names, but most rows have {width} cells. Check the separator."
        )
    if width > MAX_COLUMNS:
        raise DataError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    return (header + [""] * width)[:width]


def _starts_with_row_names(sample: list[list[str]], separator: str) -> bool:
    """R's write.table has no cell above its row names. A decimal comma also makes one cell too many."""
    are_unique = len({row[0] for row in sample}) == len(sample)
    may_be_split_numbers = (
        separator == ","
        and all(row[0].lstrip("-").isdigit() and row[-1].isdigit() for row in sample)
        and sample[0][0] != "1"
    )
    return are_unique and not may_be_split_numbers


def _decimal(sample: list[list[str]], separator: str) -> str | None:
    if mark := decimal_mark(cell for row in sample for cell in row[:100] if "," in cell or "." in cell):
        return mark
    return "," if separator == ";" and any("," in "".join(row) for row in sample) else None


def _numeric_places(sample: list[list[str]], width: int) -> list[int]:
    """Arrow keeps all the text of a column whose type it must work out, so it is told those that look plain."""
    columns = zip(*(row for row in sample if len(row) == width), strict=True)
    return [
        place
        for place, cells in enumerate(columns)
        if (filled := set(cells).difference(MISSING))
        and all(map(_PLAIN_NUMBER.fullmatch, filled))
        and not any(map(LONG_INTEGER.fullmatch, filled))
    ]


def preview(path: Path, encoding: str | None) -> str:
    lines = first_lines(path, encoding)[0] if path.is_file() else []
    return "".join(f"{number:>2}  {line.rstrip()[:300]}\n" for number, line in enumerate(lines[:30], 1))
