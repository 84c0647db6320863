"""`dagstudio questions`."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from dagstudio.analysis.overview import Regression
from dagstudio.api.project import questions
from dagstudio.cli.data_options import add_model_and_data, optional_table, progress_line
from dagstudio.cli.options import add_json, print_json, read_model
from dagstudio.present import overview
from dagstudio.present.words import Words


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser)
    parser.add_argument(
        "--every-exposure",
        action="store_true",
        help="ask about each variable as the exposure, for the question's outcome",
    )
    parser.add_argument(
        "--regression",
        choices=get_args(Regression),
        default="question",
        help="whose coefficients are judged: that on the question's exposure and set (default), or on everything",
    )
    add_json(parser)


def run(options: Namespace) -> None:
    model, words = read_model(options), Words()
    table = optional_table(options, model)
    with progress_line():
        results = questions(
            model, table, every_exposure=options.every_exposure, regression=options.regression
        )
    if options.json:
        print_json({"questions": results})
        return
    for number, result in enumerate(results, 1):
        lines = {
            "Set": overview.set_text(result, words),
            overview.ESTIMATE_TITLE: overview.estimate_text(result),
            "Contrast": overview.contrast_text(result),
            "Note": result.remark,
        }
        if options.every_exposure:
            lines["In the regression"] = overview.coefficient_text(result.coefficient, words)
        print(f"{number}. {result.question}: {result.verdict}")
        for title, text in lines.items():
            if text:
                print(f"   {title}: {text}")
        for line in result.lines:
            title = ", ".join(filter(None, [line.title, line.contrast]))
            print(f"   {title}: {overview.estimate_text(line)}".rstrip(": "))
