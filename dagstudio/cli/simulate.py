"""`dagstudio simulate`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dagstudio.api.data import simulated_table
from dagstudio.cli.data_options import assignments
from dagstudio.cli.options import add_json, add_model, print_json, read_model
from dagstudio.formats.files import spare_linked_data
from dagstudio.graph import DataError
from dagstudio.tables.writing import write_table, write_text


def configure(parser: ArgumentParser) -> None:
    add_model(parser)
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
    model = read_model(options)
    table = simulated_table(model, options.rows, options.seed, do)
    if options.output != "-":
        spare_linked_data(model, Path(options.output))
        write_table(table, Path(options.output))
    if options.json:
        print_json({"rows": table.rows, "columns": list(table.columns)})
    elif options.output == "-":
        write_text(table, sys.stdout.buffer)
