"""`dagstudio describe`."""

from argparse import ArgumentParser, Namespace

from dagstudio.cli.data_options import add_reading, table_from
from dagstudio.cli.options import add_json, print_json
from dagstudio.graph import DataError
from dagstudio.present.words import counted


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA")
    add_json(parser)
    add_reading(parser)


def run(options: Namespace) -> None:
    description = table_from(options).describe()
    if options.json:
        print_json(description)
    else:
        print(f"{counted(description.rows, 'row')}, {counted(len(description.columns), 'column')}")
        width = max(len(column.name) for column in description.columns)
        for column in description.columns:
            mean = "" if column.mean is None else f"mean {column.mean:.6g}"
            levels = ", ".join(column.levels[:6]) + ", …" * (len(column.levels) > 6) if column.levels else ""
            details = "  ".join(filter(None, [mean, levels and f"[{levels}]", column.label]))
            print(f"  {column.name:{width}}  {column.kind:11}  {column.missing:>7,} missing  {details}")
    if problems := dict.fromkeys(column.problem for column in description.columns if column.problem):
        raise DataError("\n".join(problems))
