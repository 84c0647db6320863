"""CSV and its relatives. The dialect comes from the first lines, and Arrow parses the file."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from dagstudio.data.cells import MISSING, NUMBER, decimal_mark, tidy
from dagstudio.data.grid import MAX_COLUMNS, SAMPLE_ROWS, header_row, table_from
from dagstudio.data.table import Table
from dagstudio.disk import encoding_of
from dagstudio.document.study import Reading, revised
from dagstudio.graph import DataError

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
    declared = re.match(r'"?sep=(.)"?\W*$', lines[0], re.I) if lines else None
    lines = ["\n" if (declared and not place) else line for place, line in enumerate(lines)]
    separator = reading.separator or (declared[1] if declared else _separator(lines))
    if not separator.isascii() or separator in '"\r\n\0':
        raise DataError(f"{separator!r} cannot be the separator.")
    rows = _cells(lines, separator)
    header = header_row(rows) if reading.header_row is None else reading.header_row
    if header > len(rows):
        raise DataError(f"The header cannot be in line {header}: it must be among the first {len(rows)}.")
    body = [row for row in rows[header:] if any(row)]
    width = Counter(map(len, body)).most_common(1)[0][0] if body else 0
    names = list(rows[header - 1]) if header else []
    if width == len(names) + 1 and any(row[-1] for row in body) and header:
        if len({row[0] for row in body}) < len(body) or (
            separator == ","
            and all(row[0].lstrip("-").isdigit() and row[-1].isdigit() for row in body)
            and body[0][0] != "1"
        ):
            raise DataError(
                f"The header has {len(names)} names, but the rows have {width} cells. Check the separator and the decimal mark."
            )
        names.insert(0, "")  # R's write.table has no cell above its row names.
    if any(names[width:]) and body:
        raise DataError(
            f"The header has {len(names)} names, but most rows have {width} cells. Check the separator."
        )
    if width > MAX_COLUMNS:
        raise DataError(f"The table has more than {MAX_COLUMNS:,} columns, which is the limit.")
    if not body:
        raise DataError("The table has no rows of data.")
    names = (names + [""] * width)[:width]
    evidence = decimal_mark(cell for row in body for cell in row[:100] if "," in cell or "." in cell)
    decimal = (
        reading.decimal
        or evidence
        or ("," if separator == ";" and any("," in "".join(row) for row in body) else None)
    )
    reading = revised(reading, encoding=encoding, separator=separator, header_row=header, decimal=decimal)
    skip = header or bool(declared)
    skip += next(place for place, row in enumerate(rows[skip:]) if any(row))
    try:
        series, notes = _parse(path, reading, skip, width, _numeric_places(body, width))
    except DataError:  # Perhaps words turn up further down.
        series, notes = _parse(path, reading, skip, width, [])
    table = table_from(names, series, reading, lambda place: f"data row {place + 1}", typed_by_hand=True)
    return Table(table.columns, [*table.notes, *notes], reading)


def _numeric_places(body: list[list[str]], width: int) -> list[int]:
    """Arrow keeps all the text of a column whose type it must work out, so it is told those that look plain."""
    columns = zip(*(row for row in body if len(row) == width), strict=True)
    return [
        place
        for place, cells in enumerate(columns)
        if (filled := set(cells).difference(MISSING)) and all(map(_PLAIN_NUMBER.fullmatch, filled))
    ]


def _parse(
    path: Path, reading: Reading, skip: int, width: int, numeric: list[int]
) -> tuple[list[Any], list[str]]:
    odd: list[Any] = []

    def note_odd_row(row: Any) -> str:
        if row.text.strip(f'{reading.separator} \t"\x1a'):
            odd.append(row)
        return "skip" if len(odd) < 20 else "error"

    try:
        table = arrow_csv.read_csv(
            path,
            arrow_csv.ReadOptions(
                skip_rows=skip,
                column_names=list(map(str, range(width))),
                encoding=reading.encoding,
                use_threads=bool(numeric),  # Threads lose the row numbers, which only an error needs.
                block_size=_HEAD,
            ),
            arrow_csv.ParseOptions(
                delimiter=reading.separator, newlines_in_values=True, invalid_row_handler=note_odd_row
            ),
            arrow_csv.ConvertOptions(
                column_types={str(place): pa.float64() for place in numeric},
                null_values=[*MISSING, *reading.missing],
                strings_can_be_null=True,
                decimal_point=reading.decimal or ("," if reading.separator == ";" else "."),
                true_values=["TRUE", "True", "true"],
                false_values=["FALSE", "False", "false"],
            ),
        )
    except (pa.ArrowInvalid, UnicodeError) as error:
        if not odd:
            raise DataError(f"The file cannot be read: {error}") from None
        table = None
    # A remark under the table is harmless. Any other short or long row would shift or lose values.
    remarks = [
        row
        for row in odd
        if row.actual_columns < width and (row.text.startswith("#") or _is_remark(row.text, reading))
    ]
    if table is None or len(remarks) < len(odd):
        row = next((row for row in odd if row not in remarks), odd[0])
        raise DataError(
            f"Row {row.number} has {row.actual_columns} cells where the table has {width}: “{row.text[:60]}”."
        )
    if any(pa.types.is_binary(kind) for kind in table.schema.types):
        raise DataError(f"Part of the file is not in the encoding {reading.encoding}. Choose another.")
    columns, table = table.columns, None
    series: list[Any] = []
    while columns:  # One at a time, so that the table is never in memory twice.
        column = columns.pop(0)
        if pa.types.is_integer(column.type) or pa.types.is_null(column.type):
            column = column.cast(pa.float64(), safe=False)
        elif (
            pa.types.is_string(column.type)
            and compute.max(compute.count_substring(column, "\n")).as_py() > 20
        ):
            raise DataError(
                f"A quotation mark in column {len(series) + 1} is never closed, so a cell runs over many rows."
            )
        series.append(column.to_pandas(date_as_object=False, types_mapper=_nullable))
        pa.default_memory_pool().release_unused()
    return series, [
        f"The line “{row.text[:40]}” is not a row of the table, and is left out." for row in remarks
    ]


def _is_remark(text: str, reading: Reading) -> bool:
    first = text.split(reading.separator)[0]
    return text.count(reading.separator or ",") <= 1 and bool(re.search(r"[^\W\d]{2}\S* \S", first))


def _nullable(kind: Any) -> Any:
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None


def preview(path: Path, encoding: str | None) -> str:
    lines = first_lines(path, encoding)[0] if path.is_file() else []
    return "".join(f"{number:>2}  {line.rstrip()[:300]}\n" for number, line in enumerate(lines[:30], 1))
