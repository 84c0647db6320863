"""`dagstudio report`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.analysis import with_roles
from dagstudio.api.writing import report
from dagstudio.cli.data_options import add_model_and_data, optional_table, progress_line
from dagstudio.cli.options import add_roles, read_model
from dagstudio.project import edits


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    add_roles(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .html or .pdf file")


def run(options: Namespace) -> None:
    model = read_model(options)
    model = edits.with_roles(
        model, with_roles(model, options.exposure, options.outcome, options.adjust).roles
    )
    with progress_line():
        report(model, options.output, optional_table(options, model))
