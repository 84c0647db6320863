"""`dagstudio check`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.data import check
from dagstudio.cli.data_options import add_model_and_data, progress_line, table_from
from dagstudio.cli.options import add_json, print_json, print_rows, read_model, warn
from dagstudio.graph.errors import joined
from dagstudio.present.checks import test_row
from dagstudio.present.words import Words
from dagstudio.project.settings import TESTS


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    parser.add_argument(
        "--test", choices=TESTS, help="by default, the one that suits each statement's columns"
    )
    parser.add_argument(
        "--seed", type=int, default=1, metavar="S", help="for the rows that the kernel test uses"
    )
    add_json(parser)


def run(options: Namespace) -> None:
    model, words = read_model(options), Words()
    table = table_from(options, model)
    with progress_line():
        result = check(model, table, test=options.test, seed=options.seed)
    if result.unbound:
        warn(f"With no column, and so treated as unobserved: {joined(result.unbound)}.")
    if result.truncated:
        warn("The graph implies too many independences to test them all, so one is tested for each pair.")
    for untested in result.untested:
        warn(
            f"{words.independence([untested.a], [untested.b], untested.given)} was not tested. {untested.reason}"
        )
    if options.json:
        print_json(result)
    else:
        print(result.summary)
        print_rows(test_row(model, *numbered, words) for numbered in enumerate(result.tests, 1))
