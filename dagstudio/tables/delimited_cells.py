"""The cells of a text table whose dialect is known, as Arrow parses them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from dagstudio.graph import DataError
from dagstudio.project.settings import Reading
from dagstudio.tables.cells import MISSING
from dagstudio.tables.identifiers import SPREADSHEET_LIMIT, largest
from dagstudio.tables.missing_words import names_regions
from dagstudio.tables.stray_quotes import refuse_swallowed_rows

BLOCK = 1 << 21
_MOST_ODD_ROWS = 20


@dataclass(frozen=True)
class Body:
    """The part of a file that is under its header."""

    path: Path
    reading: Reading
    lines_above: int
    width: int
    sample: Sequence[str]  # its first lines

    @property
    def separator(self) -> str:
        return self.reading.separator or ","


def parse(body: Body, numeric: Sequence[int]) -> tuple[list["pd.Series[Any]"], list[str]]:
    """The columns, and notes. `numeric` lists the places of those that look like plain numbers."""
    try:
        columns, remarks = _columns(body, {place: pa.float64() for place in numeric})
    except DataError:  # Perhaps words turn up further down.
        try:
            columns, remarks = _columns(body, {})
        except DataError:
            _look_for_a_stray_quote(body)
            raise
    if any(pa.types.is_binary(column.type) for column in columns):
        raise DataError(f"Part of the file is not in the encoding {body.reading.encoding}. Choose another.")
    if any(_may_hold_rows(column, body) for column in columns) or any("\n" in remark for remark in remarks):
        _look_for_a_stray_quote(body)
    _restore_literal_na(columns, body)
    series = []
    while columns:  # One at a time, so that the table is never in memory twice.
        series.append(_series(columns.pop(0)))
        pa.default_memory_pool().release_unused()
    _restore_long_integers(series, body)
    return series, [f"The line “{text[:40]}” is not a row of the table, and is left out." for text in remarks]


def _columns(body: Body, types: dict[int, Any], **conversion: Any) -> tuple[list[Any], list[str]]:
    """Arrow's columns, and the lines of remarks that were passed over."""
    reading = body.reading
    odd: list[Any] = []

    def note_odd_row(row: Any) -> str:
        if row.text.strip(f'{body.separator} \t"\x1a'):
            odd.append(row)
        return "skip" if len(odd) < _MOST_ODD_ROWS else "error"

    options = {
        "column_types": {str(place): kind for place, kind in types.items()},
        "null_values": [*MISSING, *reading.missing],
        "strings_can_be_null": True,
        "decimal_point": reading.decimal or ("," if body.separator == ";" else "."),
        "true_values": ["TRUE", "True", "true"],
        "false_values": ["FALSE", "False", "false"],
    }
    try:
        table = arrow_csv.read_csv(
            body.path,
            arrow_csv.ReadOptions(
                skip_rows=body.lines_above,
                column_names=list(map(str, range(body.width))),
                encoding=reading.encoding,
                # Threads lose the row numbers, which only an error needs, and gain nothing within one block.
                use_threads=bool(types) and body.path.stat().st_size > BLOCK,
                block_size=BLOCK,
            ),
            arrow_csv.ParseOptions(
                delimiter=body.separator, newlines_in_values=True, invalid_row_handler=note_odd_row
            ),
            arrow_csv.ConvertOptions(**options | conversion),
        )
    except (pa.ArrowInvalid, UnicodeError) as error:
        if not odd:
            raise DataError(f"The file cannot be read: {error}") from None
        table = None
    # A remark under the table is harmless. Any other short or long row would shift or lose values.
    misfits = [row for row in odd if not _is_remark(row, body)]
    if table is None or misfits:
        row = (misfits or odd)[0]
        raise DataError(
            f"Row {row.number} has {row.actual_columns} cells where the table has {body.width}: “{row.text[:60]}”."
        )
    return table.columns, [row.text for row in odd]


def _is_remark(row: Any, body: Body) -> bool:
    if row.actual_columns >= body.width:
        return False
    first = row.text.split(body.separator)[0]
    is_prose = row.text.count(body.separator) <= 1 and re.search(r"[^\W\d]{2}\S* \S", first)
    return bool(row.text.startswith("#") or is_prose)


def _may_hold_rows(column: Any, body: Body) -> bool:
    if not pa.types.is_string(column.type):
        return False
    texts = (chunk.buffers()[2].to_pybytes() for chunk in column.chunks if chunk.buffers()[2])
    if not any(b"\n" in text or b"\r" in text for text in texts):  # ten times faster than a search by cell
        return False
    broken = column.filter(compute.match_substring_regex(column, r"[\r\n]"))
    return (
        len(broken) > 0
        and compute.max(compute.count_substring(broken, body.separator)).as_py() >= body.width - 1
    )


def _look_for_a_stray_quote(body: Body) -> None:
    with body.path.open(encoding=body.reading.encoding, errors="replace") as file:
        refuse_swallowed_rows(file, body.sample, body.separator)


def _as_text(body: Body, places: Sequence[int], **conversion: Any) -> dict[int, Any]:
    """Some columns once more, this time as they are written."""
    if not places:
        return {}
    types = dict.fromkeys(places, pa.string())
    columns, _ = _columns(body, types, include_columns=list(map(str, places)), **conversion)
    return dict(zip(places, columns, strict=True))


def _restore_long_integers(series: list["pd.Series[Any]"], body: Body) -> None:
    """Those that came after the sample, or overflow 64 bits, were parsed as floats."""
    long = [
        place
        for place, column in enumerate(series)
        if column.dtype == float and largest(column.to_numpy()) >= SPREADSHEET_LIMIT
    ]
    for place, text in _as_text(body, long).items():
        if compute.all(compute.match_substring_regex(text, r"^\s*-?\d+\s*$")).as_py():
            series[place] = _series(text)


def _restore_literal_na(columns: list[Any], body: Body) -> None:
    """R quotes the level "NA" and leaves a missing value bare. Where nothing or all is quoted, the levels hint."""
    gappy = [
        place for place, column in enumerate(columns) if pa.types.is_string(column.type) and column.null_count
    ]
    if not gappy:
        return
    lines = [line for line in body.sample if line.strip()]
    has_quotes = any('"' in line for line in lines)
    has_numbers = any(pa.types.is_floating(column.type) for column in columns)
    quotes_everything = has_numbers and all(line.count('"') >= 2 * body.width for line in lines)
    restored = {}
    if not quotes_everything and _has_quoted_na(body):
        restored = _as_text(body, gappy, quoted_strings_can_be_null=False)
    elif quotes_everything or not has_quotes:
        regions = [place for place in gappy if names_regions(columns[place][:5000].unique().to_pylist())]
        restored = _as_text(body, regions, null_values=[""])
    for place, text in restored.items():
        columns[place] = text


def _has_quoted_na(body: Body) -> bool:
    encoding = body.reading.encoding or "utf_8"
    # Without its byte-order mark and last byte, the UTF-16 spelling is found in either byte order.
    wanted = '"NA"'.encode("utf_16_le")[:-1] if "16" in encoding else b'"NA"'
    with body.path.open("rb") as file:
        while block := file.read(BLOCK) + file.readline():
            if b'"' in block and wanted in block:
                return True
    return False


def _is_long(integers: Any) -> bool:
    return bool(compute.max(compute.abs(integers)).as_py() >= SPREADSHEET_LIMIT)


def _series(column: Any) -> "pd.Series[Any]":
    if pa.types.is_null(column.type) or (pa.types.is_integer(column.type) and not _is_long(column)):
        column = column.cast(pa.float64())
    nullable = {pa.bool_(): pd.BooleanDtype(), pa.int64(): pd.Int64Dtype()}
    series: pd.Series[Any] = column.to_pandas(date_as_object=False, types_mapper=nullable.get)
    return series
