"""Text measured without a font, so that a diagram has the same geometry on every machine."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, TypeVar

from dagstudio.drawing.maths import SYMBOLS, Run, Runs, parts

# The families of a font share their character widths. The serif ones are the narrower, and are given the same room,
# so that a change of font moves nothing.
FONTS = {
    "sans": ("Arial", "Helvetica", "Liberation Sans"),
    "serif": ("Times New Roman", "Times", "Liberation Serif"),
}
FONT_SIZE = 14.0
LINE_HEIGHT = 16.0
BASELINE = 0.35  # of the font size, below the middle of a line
WRAP_WIDTH = 100.0
_WIDTHS = {
    character: width
    for characters, width in (
        ("ijl'|′", 0.23),
        ("ftI .,:;!/\\[]", 0.28),
        ('r-()"*{}ˆ˜ˉ˙', 0.35),
        ("cksvxyzJ", 0.5),
        ("ABEFKPSTVXYZ&", 0.67),
        ("wCDGHNOQRU", 0.75),
        ("mM%", 0.85),
        ("W@→←↔—…", 1.0),
    )
    for character in characters
}
_PIECES = re.compile(r"[^ _/-]*[_/-]+|[^ _/-]+ *| +")
_Piece = TypeVar("_Piece")
_CAMEL_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def _character_width(character: str) -> float:
    if unicodedata.combining(character):
        return 0.0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0
    return _WIDTHS.get(character, 0.72 if character.isupper() else 0.57)


def text_width(text: str, size: float = FONT_SIZE) -> float:
    return sum(map(_character_width, text)) * size


def run_width(run: Run, size: float = FONT_SIZE) -> float:
    return text_width(run.text, run.size * size)


def offsets(runs: Runs, measure: Callable[[Run], float], size: float) -> tuple[list[float], float]:
    """Where each run starts, and the width of them all."""
    starts: list[float] = []
    settled = pen = widest = 0.0
    for run in runs:
        starts.append((pen if run.stacked else settled) + run.gap * size)
        pen = starts[-1] + measure(run)
        settled = settled if run.stacked else pen
        widest = max(widest, pen)
    return starts, widest


class Line(NamedTuple):
    """With `runs`, it holds maths, and `text` is only their characters."""

    text: str
    runs: Runs = ()

    def width(self, size: float = FONT_SIZE) -> float:
        return _runs_width(self.runs, size) if self.runs else text_width(self.text, size)


def _runs_width(runs: Runs, size: float = FONT_SIZE) -> float:
    return offsets(runs, lambda run: run_width(run, size), size)[1]


@lru_cache(maxsize=16384)
def wrap(text: str, width: float = WRAP_WIDTH) -> tuple[str, ...]:
    """Breaks at spaces and separators, into lines of like length; inside a word only if it is far too long."""
    width = _widened(width, text_width(text))
    lines: list[str] = []
    for paragraph in text.splitlines():
        pieces = _pieces(paragraph, width)
        sizes = [(text_width(piece), text_width(piece.rstrip())) for piece in pieces]
        lines += map("".join, _balanced(pieces, sizes, width))
    return tuple(line.strip() for line in lines) or ("",)


@lru_cache(maxsize=16384)
def typeset(label: str, width: float = WRAP_WIDTH) -> tuple[Line, ...]:
    """As `wrap`, for a label, which may hold maths."""
    if not any(formula for _, formula in parts(label)):
        return tuple(map(Line, wrap(label, width)))
    paragraphs = label.splitlines()
    whole = sum(_runs_width(piece) for paragraph in paragraphs for piece in _styled_pieces(paragraph, width))
    width = _widened(width, whole)
    lines = []
    for paragraph in paragraphs:
        pieces = _styled_pieces(paragraph, width)
        sizes = [(_runs_width(piece), _runs_width(_stripped(piece))) for piece in pieces]
        for line in _balanced(pieces, sizes, width):
            runs = _merged(_stripped(tuple(run for piece in line for run in piece)))
            lines.append(Line("".join(run.text for run in runs), runs))
    return tuple(lines)


def _widened(width: float, whole: float) -> float:
    """A long label grows both ways."""
    return max(width, (whole * LINE_HEIGHT * 3) ** 0.5)


def _pieces(paragraph: str, width: float) -> list[str]:
    pieces = _PIECES.findall(paragraph)
    for finer in (_CAMEL_HUMPS.split, list):
        pieces = [
            part
            for piece in pieces
            for part in (finer(piece) if text_width(piece) > 1.4 * width else [piece])
        ]
    return pieces


def _styled_pieces(paragraph: str, width: float) -> list[Runs]:
    """A formula clings to the text that touches it, and is broken at its spaces only if it is far too long."""
    pieces: list[list[Run]] = [[]]
    for typed, formula in parts(paragraph):
        if formula:
            too_long = _runs_width(formula.runs) > 1.4 * width
            for run in formula.runs:
                pieces[-1].append(run)
                if too_long and run == Run(" "):
                    pieces.append([])
        elif typed:
            for piece in _pieces(typed, width):
                pieces[-1] += map(Run, piece)
                pieces.append([])
            if not typed.endswith(" "):
                pieces.pop()
    return [tuple(piece) for piece in pieces if piece]


def _stripped(runs: Runs) -> Runs:
    inked = [place for place, run in enumerate(runs) if run.text.strip()]
    return runs[inked[0] : inked[-1] + 1] if inked else ()


def _merged(runs: Runs) -> Runs:
    alike = groupby(runs, key=lambda run: run._replace(text=""))
    return tuple(style._replace(text="".join(run.text for run in group)) for style, group in alike)


def _balanced(pieces: list[_Piece], sizes: Sequence[tuple[float, float]], width: float) -> list[list[_Piece]]:
    """As few lines as fit the width, and those as narrow as they can be.

    `sizes` has the width of each piece with and without the spaces at its end.
    """
    starts = _line_starts(sizes, width)
    too_narrow = 0.0
    while len(starts) > 1 and width - too_narrow > 1:
        middle = (too_narrow + width) / 2
        narrower = _line_starts(sizes, middle)
        if len(narrower) > len(starts):
            too_narrow = middle
        else:
            starts, width = narrower, middle
    return [pieces[start:end] for start, end in pairwise([*starts, len(pieces)])]


def _line_starts(sizes: Sequence[tuple[float, float]], width: float) -> list[int]:
    starts, used = [0], 0.0
    for place, (whole, inked) in enumerate(sizes):
        if place and used + inked > width:
            starts.append(place)
            used = 0.0
        used += whole
    return starts


_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"$\\{name}$" for name, character in SYMBOLS.items()}
    | {"ο": "o", "′": "$'$", "−": "$-$", "<": "$<$", ">": "$>$", "|": "$|$"}
    | {"ˆ": r"\^{}", "˜": r"\~{}", "ˉ": r"\={}", "˙": r"\.{}"}
    | {chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': "''",
        "-": "-{}",
        "\n": " ",
    }
)


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is, and never runs."""
    return text.translate(_LATEX)
