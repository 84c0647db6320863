"""What the commands that read data share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dagstudio import progress
from dagstudio.api.loading import READING_OPTIONS, load
from dagstudio.api.options import with_roles
from dagstudio.cli.options import add_model, warn
from dagstudio.graph import DagStudioError
from dagstudio.present.selection import selection_warnings
from dagstudio.project import Document, binding
from dagstudio.tables.table import Table


def add_reading(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading the data")
    group.add_argument(
        "--categorical", action="append", metavar="COLUMN", help="treat its values as categories"
    )
    group.add_argument("--continuous", action="append", metavar="COLUMN", help="treat its values as numbers")
    group.add_argument(
        "--missing", action="append", metavar="CODE", help="another spelling of a missing value"
    )
    for option, meaning in (
        ("--missing-in", "a missing code of one column"),
        ("--real-in", "a value of one column that only looks like a missing code"),
    ):
        group.add_argument(option, action="append", nargs=2, metavar=("COLUMN", "CODE"), help=meaning)
    group.add_argument(
        "--sheet", metavar="NAME", help="the sheet of a workbook, or the data frame of an R workspace"
    )
    group.add_argument("--encoding", metavar="NAME")
    group.add_argument(
        "--separator", type=lambda text: "\t" if text in ("tab", "\\t") else text, metavar="CHARACTER"
    )
    group.add_argument("--decimal", choices=[".", ","], metavar="MARK")
    group.add_argument("--header-row", type=int, metavar="N", help="counted from 1; 0 if there is none")
    group = parser.add_argument_group("preparing the data")
    group.add_argument(
        "--derive",
        action="append",
        nargs=2,
        metavar=("NAME", "EXPRESSION"),
        help='a new column, such as gain "after - before"',
    )
    group.add_argument(
        "--where", action="append", metavar="EXPRESSION", help='keep these rows, such as "age >= 25"'
    )
    group.add_argument(
        "--measure",
        action="append",
        nargs=2,
        metavar=("V", "COLUMN"),
        help="the variable is measured by this column; repeat it for several",
    )


def add_model_and_data(parser: ArgumentParser, several_questions: bool = False) -> None:
    add_model(parser, several_questions=several_questions)
    parser.add_argument(
        "data", nargs="?", metavar="DATA", help="by default, the data that the model is linked to"
    )
    add_reading(parser)


def optional_table(options: Namespace, model: Document) -> Table | None:
    """None leaves it to the model: simulated data, or none at all."""
    is_asked_for = options.data or options.derive or options.where or options.measure
    return table_from(options, model) if is_asked_for or (model.data and not model.simulation) else None


def table_from(options: Namespace, model: Document | None = None, warn_of_selection: bool = True) -> Table:
    table = load(options.data, model, **chosen(options, *READING_OPTIONS))
    for note in table.notes:
        warn(note)
    if model and table.filters and warn_of_selection:
        asked = with_roles(model, getattr(options, "exposure", None), getattr(options, "outcome", None))
        asked = binding.with_measures(asked, table.measures)
        for warning in selection_warnings(asked, binding.bind(asked, table.columns), table.filters):
            warn(warning.text)
    return table


def chosen(options: Namespace, *keys: str) -> dict[str, Any]:
    return {key: getattr(options, key) for key in keys}


def assignments(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise DagStudioError(f"“{text}” should have the form V=VALUE.")
    return {name: value for name, _, value in (text.rpartition("=") for text in texts or ())}


@contextmanager
def progress_line() -> Iterator[None]:
    shown = ""

    def write(line: str) -> None:
        """Spaces wipe the last line, as Windows' console would print the code for erasing it."""
        nonlocal shown
        print(f"\r{' ' * len(shown)}\r{line}", end="", file=sys.stderr, flush=True)
        shown = line

    def show(step: progress.Progress) -> None:
        write(step.task + ("…" if step.share is None else f" {step.share:.0%}"))

    try:
        with progress.heard_by(show if sys.stderr.isatty() else None):
            yield
    finally:
        if shown:
            write("")
