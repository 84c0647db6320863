"""Tables out: as a data frame, or as a file."""

import csv
import io
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from dagstudio.disk import inert, replacing
from dagstudio.graph import FormatError
from dagstudio.tables.table import Table

_GROUP_CELLS = 10_000_000


def to_frame(table: Table) -> Any:
    columns = {
        name: column.values.astype(int) if column.declared in ("binary", "ordinal") else column.values
        for name, column in table.columns.items()
    }
    return pd.DataFrame(columns, copy=False)


def _as_arrow(table: Table) -> Any:
    """Whole numbers stay floats, which Arrow shares with the table and writes without a point."""
    return pa.table({name: column.values for name, column in table.columns.items()})


def write_table(table: Table, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".parquet"):
        raise FormatError(f"“{path.name}” must end in .csv, .tsv or .parquet.")
    with replacing(path) as file:
        if suffix == ".parquet":
            _write_parquet(table, file)
        else:
            write_text(table, file, "\t" if suffix == ".tsv" else ",")


def _write_parquet(table: Table, file: BinaryIO) -> None:
    from pyarrow import parquet

    schema = pa.schema(
        (name, pa.int64() if column.declared in ("binary", "ordinal") else pa.float64())
        for name, column in table.columns.items()
    )
    with parquet.ParquetWriter(file, schema) as writer:
        for batch in _as_arrow(table).to_batches(_GROUP_CELLS // len(schema)):
            writer.write_batch(batch.cast(schema))


def write_text(table: Table, file: BinaryIO, separator: str = ",") -> None:
    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(map(inert, table.columns))
    file.write(header.getvalue().encode())
    arrow_csv.write_csv(
        _as_arrow(table), file, arrow_csv.WriteOptions(include_header=False, delimiter=separator)
    )
