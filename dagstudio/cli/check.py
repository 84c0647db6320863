"""`dagstudio check`."""

from argparse import ArgumentParser, Namespace

from dagstudio.api.data import check
from dagstudio.cli.data_options import add_model_and_data, progress_line, table_from
from dagstudio.cli.options import add_json, print_json, print_rows, read_model, warn
from dagstudio.graph.errors import joined
from dagstudio.present.checks import TRUNCATED, test_row
from dagstudio.present.learned import NO_CONFIRMATION
from dagstudio.present.words import Words
from dagstudio.project.learned import is_learned
from dagstudio.project.settings import TESTS


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    parser.add_argument(
        "--test", choices=TESTS, help="by default flexible, which allows for curves and interactions"
    )
    parser.add_argument(
        "--seed", type=int, default=1, metavar="S", help="for the rows that are drawn from a long table"
    )
    add_json(parser)


def run(options: Namespace) -> None:
    model, words = read_model(options), Words()
    table = table_from(options, model)
    with progress_line():
        result = check(model, table, test=options.test, seed=options.seed)
    if result.unbound:
        warn(f"With no column, and so treated as unobserved: {joined(result.unbound)}.")
    if is_learned(model):
        warn(NO_CONFIRMATION)
    if result.truncated:
        warn(TRUNCATED)
    for untested in result.untested:
        warn(
            f"{words.independence([untested.a], [untested.b], untested.given)} was not tested. {untested.reason}"
        )
    if options.json:
        print_json(result)
    else:
        print(f"{result.summary} {result.method}".strip())
        violations = {(one.a, one.b, *one.given): one for one in result.violations}
        print_rows(
            test_row(model, number, test, words, violations.get((test.a, test.b, *test.given)))
            for number, test in enumerate(result.tests, 1)
        )
