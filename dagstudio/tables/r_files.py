"""R's `.rds` and `.RData`. They are parsed as data: nothing in them is run."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata

from dagstudio.graph import DataError
from dagstudio.project.settings import Reading, revised
from dagstudio.tables.binary_files import chosen_part, from_frame
from dagstudio.tables.columns import Labels
from dagstudio.tables.table import Table


def _integer64(values: Any, _: Any) -> Any:
    """The bit64 package keeps each integer in the bits of a double, and the lowest stands for NA."""
    integers = np.ascontiguousarray(np.ma.getdata(values), np.float64).view(np.int64)
    return pd.arrays.IntegerArray(integers, integers == np.iinfo(np.int64).min)


def read(path: Path, reading: Reading) -> Table:
    labels: dict[int, Labels] = {}  # by the identity of a column's array
    described: dict[int, dict[str, Labels]] = {}  # by the identity of a frame

    def labelled(values: Any, attributes: Any) -> Any:
        """A vector as the haven package keeps Stata's and SPSS's."""
        codes = attributes.get("labels")
        if not np.issubdtype(values.dtype, np.number):
            return values
        values = np.ma.filled(np.ma.asarray(values, float), np.nan).copy()
        low, high = attributes.get("na_range", (np.inf, np.inf))
        values[np.isin(values, attributes.get("na_values", [])) | (values >= low) & (values <= high)] = np.nan
        names = [
            str(name) for coordinate in getattr(codes, "coords", {}).values() for name in coordinate.values
        ]
        labels[id(values)] = Labels(
            str(attributes.get("label", [""])[0]),
            dict(zip(map(float, codes if len(names) else ()), names, strict=True)),
        )
        return values

    def frame(columns: Any, attributes: Any) -> Any:
        for name, values in columns.items():
            if getattr(values, "ndim", 1) > 1:  # as scale() leaves a column
                if values.size != len(values):
                    raise DataError(f"The column “{name}” is a matrix. Split it into columns.")
                columns[name] = np.ravel(np.asarray(values))
        result = rdata.conversion.DEFAULT_CLASS_MAP["data.frame"](columns, attributes)
        described[id(result)] = {
            str(name): labels[id(values)] for name, values in columns.items() if id(values) in labels
        }
        return result

    constructors = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": frame,
        "haven_labelled": labelled,
        "integer64": _integer64,
        "Date": lambda values, _: pd.to_datetime(
            np.ma.filled(np.ma.asarray(values, float), np.nan), unit="D"
        ).to_numpy(),
        "POSIXct": lambda values, _: pd.to_datetime(
            np.ma.filled(np.ma.asarray(values, float), np.nan), unit="s"
        ).to_numpy(),
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about classes, such as tibbles, that are read as their base class
        content = rdata.conversion.convert(
            rdata.parser.parse_file(path), constructors, default_encoding=reading.encoding or "utf_8"
        )
    objects = content if isinstance(content, dict) else {path.stem: content}
    frames = {str(name): value for name, value in objects.items() if isinstance(value, pd.DataFrame)}
    name = chosen_part(list(frames), reading, "data frame")
    reading = revised(reading, sheet=name if len(frames) > 1 else None)
    return replace(from_frame(frames[name], reading, described[id(frames[name])]), sheets=list(frames))
