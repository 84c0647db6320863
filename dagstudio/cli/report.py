"""`dagstudio report`."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from dagstudio.api.options import opened, with_roles
from dagstudio.api.writing import report
from dagstudio.cli.data_options import add_model_and_data, optional_table, progress_line
from dagstudio.cli.options import add_roles, read_model
from dagstudio.graph import QuestionError
from dagstudio.project.report_sections import SECTIONS


def configure(parser: ArgumentParser) -> None:
    add_model_and_data(parser, several_questions=True)
    add_roles(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .html, .pdf or .docx file")
    parser.add_argument("--section", action="append", choices=SECTIONS, help="write only these sections")


def run(options: Namespace) -> None:
    model = read_model(options)
    chosen = options.questions
    if any(role is not None for role in (options.exposure, options.outcome, options.adjust)):
        if chosen and len(chosen) > 1:
            raise QuestionError(
                "--exposure, --outcome and --adjust change one question, and several are named."
            )
        model = opened(model, question=chosen and chosen[0])
        model = with_roles(model, options.exposure, options.outcome, options.adjust)
        model = replace(model, questions=(model.question,), open_question=0)
        chosen = None
    with progress_line():
        report(
            model, options.output, optional_table(options, model), question=chosen, section=options.section
        )
