"""`dagstudio convert`."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from dagstudio import formats
from dagstudio.api.queries import view
from dagstudio.cli.options import add_model, read_model, warn
from dagstudio.drawing.layout import layered
from dagstudio.drawing.theme import STYLES
from dagstudio.formats.files import restyled
from dagstudio.graph.errors import joined
from dagstudio.present.views import VIEWS
from dagstudio.project import Document
from dagstudio.project.settings import FigureSettings


def configure(parser: ArgumentParser) -> None:
    add_model(parser, "IN")
    parser.add_argument("output", metavar="OUT", help="a file, or - for standard output")
    parser.add_argument(
        "--to", metavar="FORMAT", help=f"one of {', '.join(formats.WRITABLE)}; by default OUT's extension"
    )
    parser.add_argument("--layout", choices=["right", "down"], help="lay the diagram out afresh")
    parser.add_argument("--view", choices=VIEWS, help="write a graph that follows from the model")
    pictures = parser.add_argument_group("pictures")
    pictures.add_argument("--style", choices=STYLES)
    pictures.add_argument("--dpi", type=int, metavar="N", help="of a PNG (default 300)")
    for switch, meaning in (
        ("legend", "add a legend"),
        ("paths", "mark open paths"),
        ("transparent", "leave the background clear"),
    ):
        pictures.add_argument(f"--{switch}", action=BooleanOptionalAction, help=meaning)


def run(options: Namespace) -> None:
    document = read_model(options)
    if options.view:
        document = view(document, options.view)
    if options.layout:
        document = layered(document, vertical=options.layout == "down")
    look = {
        key: value for key in FigureSettings.__struct_fields__ if (value := getattr(options, key)) is not None
    }
    save(restyled(document, look), options.output, options.to)


def save(document: Document, target: str, to: str | None = None) -> None:
    if target == "-":
        entry = formats.format_for(Path(), to or "dagitty")
        sys.stdout.flush()
        sys.stdout.buffer.write(formats.render(document, entry))
        sys.stdout.buffer.flush()
        lost = [] if entry.name == "json" else entry.losses(document)
    else:
        lost = formats.write(document, target, to)
    if lost:
        warn(f"This format leaves out {joined(lost)}.")
