"""Options and output that several commands share."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from dagstudio.api.results import jsonable
from dagstudio.formats.files import reading_of
from dagstudio.present.rows import Row
from dagstudio.project import Document, questions
from dagstudio.project.question import Effect


def add_model(parser: ArgumentParser, metavar: str = "MODEL", several_questions: bool = False) -> None:
    parser.add_argument("model", metavar=metavar)
    group = parser.add_argument_group("reading the model")
    group.add_argument(
        "--diagram", metavar="NAME", help="which of several diagrams: its name, or its number from 1"
    )
    if several_questions:
        group.add_argument(
            "--question", dest="questions", action="append", metavar="NAME", help="cover only these"
        )
        parser.set_defaults(question=None)
    else:
        group.add_argument(
            "--question", metavar="NAME", help="which saved question; by default, the one that was open"
        )
    group.add_argument("--transpose", action="store_true", help="a matrix has its causes in columns")


def read_model(options: Namespace) -> Document:
    return questions.opened(read_file(options.model, options.diagram, options.transpose), options.question)


def read_file(path: str, diagram: str | None, transpose: bool) -> Document:
    document, notices = reading_of(Path(path), diagram, transpose)
    for notice in notices:
        advice = " Add --transpose for that." if notice.offers_transpose and not transpose else ""
        warn(f"{notice}{advice}")
    return document


def add_ends(parser: ArgumentParser) -> None:
    for option in ("exposure", "outcome"):
        parser.add_argument(
            f"--{option}", action="append", metavar="V", help=f"replaces the model's {option}s"
        )


def add_roles(parser: ArgumentParser) -> None:
    add_ends(parser)
    parser.add_argument(
        "--adjust",
        action="extend",
        nargs="?",
        type=lambda name: [name],
        const=[],
        metavar="V",
        help="replaces the model's adjusted variables; alone, adjusts for none",
    )


def add_effect(parser: ArgumentParser) -> None:
    parser.add_argument("--effect", choices=get_args(Effect), help="“direct” is the controlled direct effect")
    parser.add_argument(
        "--mediator",
        action="append",
        metavar="V",
        help="of a natural or interventional effect; by default, all",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def print_json(result: Any) -> None:
    print(json.dumps(jsonable(result), ensure_ascii=False))


def warn(message: str) -> None:
    print(f"dagstudio: {message}", file=sys.stderr)


def print_rows(rows: Iterable[Row]) -> None:
    for row in rows:
        for indent, text in (
            (f"{row.tone or ' '} ", row.text),
            ("  " if row.text else f"{row.tone or ' '} ", row.detail),
        ):
            if text:
                print(indent + text)
