"""Tables out: as a data frame, or as a file."""

import csv
import io
from pathlib import Path
from typing import Any

import pandas as pd

from dagstudio.data.table import Table
from dagstudio.disk import inert, write_bytes
from dagstudio.graph import FormatError


def to_frame(table: Table) -> Any:
    return pd.DataFrame(
        {
            name: c.values.astype(int) if c.declared in ("binary", "ordinal") else c.values
            for name, c in table.columns.items()
        }
    )


def write_frame(frame: Any, path: Path) -> None:
    if path.suffix.lower() == ".parquet":
        write_bytes(path, frame.to_parquet(index=False))
    elif path.suffix.lower() in (".csv", ".tsv"):
        write_bytes(path, as_text(frame, "\t" if path.suffix.lower() == ".tsv" else ","))
    else:
        raise FormatError(f"“{path.name}” must end in .csv, .tsv or .parquet.")


def as_text(frame: Any, separator: str = ",") -> bytes:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    header, body = io.StringIO(), io.BytesIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(map(inert, frame.columns))
    arrow_csv.write_csv(
        pa.Table.from_pandas(frame, preserve_index=False),
        body,
        arrow_csv.WriteOptions(include_header=False, delimiter=separator),
    )
    return header.getvalue().encode() + body.getvalue()
