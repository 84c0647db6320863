"""Text measured without a font, so that a diagram has the same geometry on every machine."""

import re
import unicodedata
from functools import lru_cache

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
        ("ijl'|", 0.23),
        ("ftI .,:;!/\\[]", 0.28),
        ('r-()"*{}', 0.35),
        ("cksvxyzJ", 0.5),
        ("ABEFKPSTVXYZ&", 0.67),
        ("wCDGHNOQRU", 0.75),
        ("mM%", 0.85),
        ("W@→←↔—", 1.0),
    )
    for character in characters
}
_PIECES = re.compile(r"[^ _/-]*[_/-]+|[^ _/-]+ *| +")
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


@lru_cache(maxsize=16384)
def wrap(text: str, width: float = WRAP_WIDTH) -> tuple[str, ...]:
    """Breaks at spaces and separators, into lines of like length; inside a word only if it is far too long."""
    width = max(width, (text_width(text) * LINE_HEIGHT * 3) ** 0.5)  # A long label grows both ways.
    lines: list[str] = []
    for paragraph in text.splitlines():
        pieces = _PIECES.findall(paragraph)
        for finer in (_CAMEL_HUMPS.split, list):
            pieces = [
                part
                for piece in pieces
                for part in (finer(piece) if text_width(piece) > 1.4 * width else [piece])
            ]
        lines += _balanced(pieces, width)
    return tuple(line.strip() for line in lines) or ("",)


def _balanced(pieces: list[str], width: float) -> list[str]:
    """As few lines as fit the width, and those as narrow as they can be."""
    lines = _filled(pieces, width)
    too_narrow = 0.0
    while len(lines) > 1 and width - too_narrow > 1:
        middle = (too_narrow + width) / 2
        narrower = _filled(pieces, middle)
        if len(narrower) > len(lines):
            too_narrow = middle
        else:
            lines, width = narrower, middle
    return lines


def _filled(pieces: list[str], width: float) -> list[str]:
    lines, used = [""], 0.0
    for piece in pieces:
        if lines[-1] and used + text_width(piece.rstrip()) > width:
            lines.append("")
            used = 0.0
        lines[-1] += piece
        used += text_width(piece)
    return lines


_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi o pi rho varsigma sigma tau "
    "upsilon phi chi psi omega"
)
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {chr(0x3B1 + place): "o" if word == "o" else f"$\\{word}$" for place, word in enumerate(_GREEK.split())}
    | {
        "Γ": r"$\Gamma$",
        "Δ": r"$\Delta$",
        "Θ": r"$\Theta$",
        "Λ": r"$\Lambda$",
        "Σ": r"$\Sigma$",
        "Φ": r"$\Phi$",
    }
    | {
        "Ω": r"$\Omega$",
        "≥": r"$\geq$",
        "≤": r"$\leq$",
        "−": "$-$",
        "→": r"$\to$",
        "<": "$<$",
        ">": "$>$",
        "|": "$|$",
    }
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
