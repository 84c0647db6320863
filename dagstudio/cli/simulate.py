"""`dagstudio simulate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dagstudio import formats
from dagstudio.api.data import simulate
from dagstudio.cli.data_options import assignments
from dagstudio.cli.options import add_json, print_json
from dagstudio.data.writing import as_text, write_frame
from dagstudio.formats.files import spare_linked_data
from dagstudio.graph import DataError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("--rows", type=int, default=1000, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    parser.add_argument("--do", action="append", metavar="V=VALUE", help="set a variable by intervention")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="OUT",
        help=".csv, .tsv or .parquet; by default standard output",
    )
    add_json(parser)


def run(options: Namespace) -> None:
    do = {}
    for name, value in assignments(options.do).items():
        try:
            do[name] = float(value)
        except ValueError:
            raise DataError(f"“{name}” cannot be set to “{value}”, which is not a number.") from None
    model = formats.read(options.model)
    frame = simulate(model, options.rows, options.seed, do)
    if options.output != "-":
        spare_linked_data(model, Path(options.output))
        write_frame(frame, Path(options.output))
    if options.json:
        print_json({"rows": len(frame), "columns": list(frame.columns)})
    elif options.output == "-":
        sys.stdout.write(as_text(frame).decode())
