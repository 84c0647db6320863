"""TikZ, as a cropped document that pdflatex compiles. The picture in it can be copied into a paper."""

import re
from collections.abc import Iterator
from itertools import groupby

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.marks import Box, Curve, Mark, Pen, Polygon, Text
from dagstudio.drawing.maths import Run, Runs
from dagstudio.drawing.shapes import caption_lines
from dagstudio.drawing.text import BASELINE, latex_text, typeset
from dagstudio.project import Document, Point

_LARGEST = 8000  # points; TeX's arithmetic overflows at about twice this
_BEYOND_PDFLATEX = re.compile(
    "[^ -~\xa1-\u0125\u0128-\u0137\u0139-\u013e\u0141-\u0148\u014a-\u0165\u0168-\u017e–—‘’“”…€]"
)
_DOCUMENT = r"""\RequirePackage{fix-cm}
\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{times}
\usepackage{tikz}
\begin{document}
\setbox0=\hbox{%%
%s}
\pdfpagewidth=\wd0 \pdfpageheight=\ht0 \hoffset=-1in \voffset=-1in
\shipout\box0
\end{document}
"""


def caveats(document: Document) -> Iterator[str]:
    lines = [line for name in document.nodes for line in caption_lines(document, name)]
    lines += [line for info in document.edges.values() for line in typeset(info.label)]
    lines += [line for note in document.diagram.annotations for line in typeset(note.text)]
    if odd := {character for line in lines for character in _BEYOND_PDFLATEX.findall(latex_text(line.text))}:
        yield f"characters that pdflatex cannot set, such as “{min(odd)}” (they appear as code points)"


def _text(text: str) -> str:
    return _BEYOND_PDFLATEX.sub(lambda match: f"[U+{ord(match[0]):04X}]", latex_text(text))


def _font_size(points: float) -> str:
    return rf"\fontsize{{{points:.2f}bp}}{{{points:.2f}bp}}\selectfont"


def _run(run: Run, points: float) -> str:
    text = _text(run.text).replace(" ", r"\ ")
    if run.italic:
        text = rf"{{\itshape {text}}}"
    if run.rise or run.size != 1:
        text = rf"\raisebox{{{run.rise * points:.2f}bp}}{{{_font_size(run.size * points)} {text}}}"
    return rf"\hspace{{{run.gap * points:.2f}bp}}{text}" if run.gap else text


def _formula(runs: Runs, points: float) -> str:
    """In the font of the text round it, as on screen."""
    stretches = []
    for stacked, alike in groupby(runs, key=lambda run: run.stacked):
        text = "".join(_run(run, points) for run in alike)
        stretches.append(rf"\rlap{{{text}}}" if stacked else text)
    return "".join(stretches)


def write(figure: Figure) -> str:
    bounds = figure.bounds
    scale = min(figure.scale, _LARGEST / max(bounds.width, bounds.height))
    family = r"\rmfamily" if figure.font == "serif" else r"\sffamily"

    def at(point: Point) -> str:
        return f"({(point.x - bounds.left) * scale:.2f},{(bounds.bottom - point.y) * scale:.2f})"

    def options(fill: str | None, pen: Pen | None) -> list[str]:
        found = [f"fill=c{fill[1:]}"] if fill else []
        if pen:
            found += [f"draw=c{pen.colour[1:]}", f"line width={pen.width * scale:.2f}bp"]
            dashes = " ".join(
                f"{'off' if place % 2 else 'on'} {length * scale:.2f}bp"
                for place, length in enumerate(pen.dashes)
            )
            found += [f"dash pattern={dashes}"] * bool(dashes)
        return found

    def command(mark: Mark) -> str:
        if isinstance(mark, Text):
            size, weight = mark.size * scale, r"\bfseries" * mark.bold
            style = (
                rf"anchor=base{'' if mark.centred else ' west'},text=c{mark.colour[1:]},"
                rf"font={family}{weight}{_font_size(size)}"
            )
            text = _formula(mark.runs, size) if mark.runs else _text(mark.text)
            return rf"\node[{style}] at {at(mark.anchor.shifted(0, BASELINE * mark.size))} {{{text}}};"
        style, shape = ",".join(options(None if isinstance(mark, Curve) else mark.fill, mark.pen)), ""
        if isinstance(mark, Box) and mark.oval:
            shape = (
                f"{at(mark.centre)} ellipse ({mark.width * scale / 2:.2f} and {mark.height * scale / 2:.2f})"
            )
        elif isinstance(mark, Box):
            style += f",rounded corners={mark.radius * scale:.2f}bp"
            shape = " rectangle ".join(
                at(mark.centre.shifted(side * mark.width / 2, side * mark.height / 2)) for side in (-1, 1)
            )
        elif isinstance(mark, Polygon) or len(mark.points) == 2:
            shape = " -- ".join(map(at, mark.points)) + " -- cycle" * isinstance(mark, Polygon)
        else:
            shape = at(mark.points[0])
            for start, control, end in zip(
                mark.points[::2], mark.points[1::2], mark.points[2::2], strict=False
            ):
                shape += f" .. controls {at(start.towards(control, 2 / 3))} and {at(end.towards(control, 2 / 3))} .. {at(end)}"
        return rf"\path[{style}] {shape};"

    frame = Box(bounds.centre, bounds.width, bounds.height, 0, figure.background, None)
    body = "\n".join(map(command, [frame, *figure.marks]))
    colours = "".join(
        rf"\definecolor{{c{code}}}{{HTML}}{{{code.upper()}}}" + "\n"
        for code in sorted(set(re.findall("=c([0-9a-f]{6})", body)))
    )
    box = rf"\useasboundingbox (0,0) rectangle {at(Point(bounds.right, bounds.top))};"
    return (
        _DOCUMENT
        % f"\\begin{{tikzpicture}}[x=1bp,y=1bp,inner sep=0]\n{colours}{box}\n{body}\n\\end{{tikzpicture}}"
    )
