"""The files of spreadsheets and statistics packages, each through its library."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from dagstudio.graph import DataError
from dagstudio.project.settings import Reading, revised
from dagstudio.tables.cells import tidy
from dagstudio.tables.columns import Labels
from dagstudio.tables.grid import SAMPLE_ROWS, header_row, table_from
from dagstudio.tables.missing_words import names_regions
from dagstudio.tables.summary import SheetNeeded
from dagstudio.tables.table import Table


def from_frame(frame: Any, reading: Reading, labels: Mapping[str, Labels] | None = None) -> Table:
    series = [frame.iloc[:, place] for place in range(frame.shape[1])]
    names = [str(name) for name in frame.columns]
    return table_from(names, series, reading, lambda place: f"data row {place + 1}", labels=labels)


def chosen_part(names: list[str], reading: Reading, noun: str) -> str:
    """Among several, taking the first could silently analyse the wrong one."""
    matches = [name for name in names if reading.sheet is None or name.casefold() == reading.sheet.casefold()]
    if len(matches) == 1:
        return matches[0]
    if not names:
        raise DataError("The file holds no table.")
    fault = (
        f"The file has several {noun}s"
        if reading.sheet is None
        else f"The file has no {noun} “{reading.sheet}”"
    )
    raise SheetNeeded(f"{fault}. Choose one of {', '.join(f'“{name}”' for name in names)}.", names)


def read_spreadsheet(path: Path, reading: Reading) -> Table:
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        loaded = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names}
        sheets = [name for name in book.sheet_names if loaded[name].end is not None]
        sheet = chosen_part(sheets, reading, "sheet")
        cells = loaded[sheet]
        rows = cells.to_python()
        above, beside = cells.start or (0, 0)
    texts = [
        [tidy(f"{cell:.15g}" if isinstance(cell, float) else str(cell)) for cell in row]
        for row in rows[:SAMPLE_ROWS]
    ]
    header = header_row(texts) + above if reading.header_row is None else reading.header_row
    if header and not above < header <= above + len(texts):
        raise DataError(f"Row {header} of the sheet cannot be the header.")
    first = max(header - above, 0)
    series = [_sheet_column(column) for column in zip(*rows[first:], strict=True)]
    names = texts[first - 1] if header else [""] * len(series)
    reading = revised(reading, sheet=sheet, header_row=header)
    table = table_from(names, series, reading, lambda place: f"row {place + first + above + 1}", True)
    places = {name: place + beside for name, place in table.origin.places.items()}
    return replace(
        table, sheets=sheets, origin=replace(table.origin, places=places, lines_above=first + above)
    )


def _sheet_column(cells: tuple[Any, ...]) -> "pd.Series[Any]":
    gaps = ("",) if names_regions(cells) else ("", "NA")
    return pd.Series([None if cell in gaps else cell for cell in cells])


def read_labelled(path: Path, reading: Reading) -> Table:
    """Stata, SPSS and SAS. Their declared missing codes arrive as missing."""
    import pyreadstat

    suffix = path.suffix.lower()
    reader = getattr(pyreadstat, "read_" + {".zsav": "sav", ".xpt": "xport"}.get(suffix, suffix[1:]))
    options: dict[str, Any] = {"encoding": reading.encoding} if reading.encoding and suffix != ".por" else {}
    # SAS keeps value labels in a catalogue beside the data.
    catalogues = (
        (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if suffix == ".sas7bdat" else ()
    )
    catalogue = next((file for file in catalogues if file.is_file()), None)
    frame, meta = reader(str(path), **options)
    value_labels = dict(meta.variable_value_labels)
    if catalogue:
        formats = pyreadstat.read_sas7bcat(str(catalogue))[1].value_labels
        value_labels |= {name: formats[key] for name, key in meta.variable_to_label.items() if key in formats}
    labels = {
        name: Labels(
            meta.column_names_to_labels.get(name) or "",
            {code: str(text) for code, text in value_labels.get(name, {}).items()},
        )
        for name in frame.columns
    }
    for name, storage in meta.readstat_variable_types.items():
        # Stata's default type holds only seven digits, which matters to identifiers.
        if storage == "float" and frame[name].dtype == float and frame[name].max() >= 2**24:
            frame[name] = frame[name].astype("float32")
    return from_frame(frame, reading, labels)


def read_parquet(path: Path, reading: Reading) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    table = parquet.read_table(path)
    # With a gap among them, long integers would otherwise arrive as floats.
    exact = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    has_gaps = any(column.type in exact and column.null_count for column in table.columns)
    frame = table.to_pandas(types_mapper=exact.get if has_gaps else None)
    del table  # or the data would be in memory twice
    return from_frame(frame, reading)
