"""`dagstudio convert`."""

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from dagstudio import formats
from dagstudio.api.queries import view
from dagstudio.cli.options import add_model, read_model, warn
from dagstudio.drawing.figure import figure
from dagstudio.drawing.layout.problem import DIRECTIONS
from dagstudio.drawing.page import laid_out_for_page, placed_for_page
from dagstudio.drawing.placement import placed
from dagstudio.drawing.sketch import sketch_of
from dagstudio.drawing.text import FONTS
from dagstudio.drawing.theme import STYLES
from dagstudio.formats.files import restyled
from dagstudio.formats.table import NATIVE
from dagstudio.graph.errors import joined
from dagstudio.present.views import VIEWS
from dagstudio.project import Document, groups
from dagstudio.project.settings import FigureSettings


def configure(parser: ArgumentParser) -> None:
    add_model(parser, "IN")
    parser.add_argument("output", metavar="OUT", help="a file, or - for standard output")
    parser.add_argument(
        "--to", metavar="FORMAT", help=f"one of {', '.join(formats.WRITABLE)}; by default OUT's extension"
    )
    parser.add_argument("--layout", choices=DIRECTIONS, help="lay the diagram out afresh, to suit the page")
    parser.add_argument("--view", choices=VIEWS, help="write a graph that follows from the model")
    parser.add_argument(
        "--collapse", action="append", default=[], metavar="GROUP", help="draw a group as one node"
    )
    pictures = parser.add_argument_group("pictures")
    pictures.add_argument("--style", choices=STYLES)
    pictures.add_argument("--dpi", type=int, metavar="N", help="of a PNG (default 300)")
    pictures.add_argument("--width", type=float, metavar="MM", help="the figure is at most this wide")
    pictures.add_argument("--height", type=float, metavar="MM", help="the figure is at most this high")
    pictures.add_argument("--font-size", type=float, metavar="PT", help="of the names, if the page has room")
    pictures.add_argument("--font", choices=FONTS)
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
    document = groups.collapse(document, options.collapse)
    look = {
        key: value
        for key in FigureSettings.__struct_fields__
        if (value := getattr(options, key, None)) is not None
    }
    document = restyled(document, look)
    if options.layout:
        document = laid_out_for_page(document, options.layout)
    settings = document.figure
    sized = _format(options.output, options.to).picture and (
        settings.width or settings.height or settings.font_size
    )
    if sized:
        document = placed_for_page(document)  # once, for the file and for its measurements
    entry = _format(options.output, options.to)
    if options.collapse and not entry.picture and entry is not NATIVE:
        document = sketch_of(placed(document)).document
        warn("A collapsed group is one variable in this file, so it is for drawing and not for analysis.")
    save(document, options.output, options.to)
    if sized:
        drawn = figure(document)
        width, height = drawn.millimetres
        print(
            f"The figure is {width:.0f} × {height:.0f} mm, with {drawn.font_size:.1f}-point text.",
            file=sys.stderr,
        )


def _format(target: str, to: str | None) -> formats.Format:
    return (
        formats.format_for(Path(), to or "dagitty") if target == "-" else formats.format_for(Path(target), to)
    )


def save(document: Document, target: str, to: str | None = None) -> None:
    if target == "-":
        entry = _format(target, to)
        sys.stdout.flush()
        sys.stdout.buffer.write(formats.render(document, entry))
        sys.stdout.buffer.flush()
        lost = [] if entry.name == "json" else entry.losses(document)
    else:
        lost = formats.write(document, target, to)
    if lost:
        warn(f"This format leaves out {joined(lost)}.")
