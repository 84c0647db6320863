"""`dagstudio code`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.writing import code
from dagstudio.cli.data_options import add_model_and_data, optional_table
from dagstudio.cli.options import read_model
from dagstudio.present.words import SCRIPTS


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    parser.add_argument("--for", dest="package", required=True, choices=SCRIPTS)


def run(options: Namespace) -> None:
    model = read_model(options)
    print(code(model, options.package, optional_table(options, model)), end="")
