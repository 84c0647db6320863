"""Subscripts, superscripts and Greek between dollar signs, as runs of styled text.

Whatever is not understood stays as it was typed. No renderer sees the source of a formula, only its runs.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple


class Run(NamedTuple):
    """Text in one style. Lengths are shares of the size of the line's font."""

    text: str
    size: float = 1.0
    rise: float = 0.0
    italic: bool = False
    gap: float = 0.0  # before it
    stacked: bool = False  # It takes no room: the next run that is not stacked starts where this one did.


Runs = tuple[Run, ...]


class Formula(NamedTuple):
    runs: Runs
    plain: str


def _table(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


# Each is also LaTeX's own name for its character. Where two share a character, the later is written.
SYMBOLS = _table(
    """alpha α beta β gamma γ delta δ epsilon ε varepsilon ε zeta ζ eta η vartheta ϑ theta θ iota ι kappa κ lambda λ
    mu μ nu ν xi ξ pi π rho ρ varsigma ς sigma σ tau τ upsilon υ phi φ varphi φ chi χ psi ψ omega ω
    Gamma Γ Delta Δ Theta Θ Lambda Λ Xi Ξ Pi Π Sigma Σ Upsilon Υ Phi Φ Psi Ψ Omega Ω
    times × cdot · pm ± le ≤ leq ≤ ge ≥ geq ≥ ne ≠ neq ≠ approx ≈ sim ∼ in ∈ perp ⊥ infty ∞ partial ∂ ell ℓ
    rightarrow → to → leftarrow ← leftrightarrow ↔ dots … ldots … prime ′"""
)
# As a character of its own, which every font places alike, and as one that combines with a letter in plain text.
_ACCENTS = {
    **dict.fromkeys(("hat", "widehat"), "ˆ\u0302"),
    **dict.fromkeys(("tilde", "widetilde"), "˜\u0303"),
    **dict.fromkeys(("bar", "overline"), "ˉ\u0304"),
    "dot": "˙\u0307",
}
_COMMANDS = (
    SYMBOLS
    | {character: character for character in "%&#_{} "}
    | {",": " ", ";": " ", "mid": "|", "ast": "*", "star": "*", "log": "log", "ln": "ln", "exp": "exp"}
)
_UPRIGHT = ("text", "textrm", "mathrm", "operatorname")
_SCRIPTS = {
    "_": dict(
        zip("0123456789+−=()aehijklmnoprstuvxβγρφχ,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ,", strict=True)
    ),
    "^": dict(
        zip(
            "0123456789+−=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUW",
            "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁᵂ",
            strict=True,
        )
    ),
}
_RISE = {"_": -0.22, "^": 0.4}
_SCRIPT_SIZE, _LEAST_SIZE = 0.72, 0.57
_SLANT = 0.08  # by which an italic letter leans into what follows
_LONGEST = 200  # characters of a formula; it also bounds the depth of its braces
_BETWEEN_DOLLARS = re.compile(rf"\$(?=([^\s$][^\n$]{{0,{_LONGEST - 1}}})(?<!\s)\$)")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.| +|.")


class _NotMathsError(Exception):
    pass


class _Parser:
    def __init__(self, source: str) -> None:
        self._tokens = _TOKEN.findall(source)[::-1]

    def formula(self, upright: bool = False, closing: str = "") -> Formula:
        runs: list[Run] = []
        plain = ""
        while self._peek() != closing:
            leaning = bool(runs) and runs[-1].italic
            part = self._scripts(upright, leaning) if self._peek() in _RISE else self._atom(upright)
            runs += part.runs
            plain += part.plain
        return Formula(tuple(runs), plain)

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def _atom(self, upright: bool) -> Formula:
        if self._peek() in ("", "}", "\\", *_RISE):
            raise _NotMathsError
        token = self._tokens.pop()
        if token == "{":
            inner = self.formula(upright, closing="}")
            self._tokens.pop()
            return inner
        if token.startswith("\\"):
            return self._command(token[1:], upright)
        return _symbol(token[0] if upright else {"-": "−", "'": "′"}.get(token, token[0]), upright)

    def _command(self, name: str, upright: bool) -> Formula:
        stands_apart = name in _COMMANDS and not "Α" <= _COMMANDS[name] <= "ϑ"
        following = self._tokens[-2] if len(self._tokens) > 1 else ""
        if self._peek().isspace() and not stands_apart and (following.isalnum() or following == "{"):
            self._tokens.pop()  # In “\Delta t” the space only ends the name.
        if name in _COMMANDS:
            return _symbol(_COMMANDS[name], upright)
        if name in _UPRIGHT or name == "mathit":
            return self._atom(upright=name in _UPRIGHT)
        if name in _ACCENTS and len((letter := self._atom(upright)).plain) == 1:
            return _accented(letter, name)
        raise _NotMathsError

    def _scripts(self, upright: bool, leaning: bool) -> Formula:
        """A subscript, a superscript, or one above the other."""
        scripts: dict[str, Formula] = {}
        while self._peek() in _RISE.keys() - scripts.keys():
            sign = self._tokens.pop()
            scripts[sign] = _script(self._atom(upright), sign, leaning)
        *shorter, longest = sorted((script.runs for script in scripts.values()), key=_length)
        stacked = (run._replace(stacked=True) for runs in shorter for run in runs)
        return Formula((*stacked, *longest), "".join(script.plain for script in scripts.values()))


def _length(runs: Runs) -> float:
    return sum(len(run.text) * run.size for run in runs)


def _symbol(text: str, upright: bool) -> Formula:
    is_letter = len(text) == 1 and ((text.isascii() and text.isalpha()) or "α" <= text <= "ϑ")
    return Formula((Run(text, italic=is_letter and not upright),), text)


def _accented(letter: Formula, name: str) -> Formula:
    accent, combining = _ACCENTS[name][0], _ACCENTS[name][1]
    character, italic = letter.plain, letter.runs[0].italic
    rise = 0.2 if character.isupper() or character in "bdfhiklt0123456789βδζθλξ" else 0.0
    centring = 0.18 if character.isupper() or character in "mwω" else 0.0 if character in "fijlrt" else 0.1
    above = Run(accent, rise=rise, italic=italic, gap=centring + (rise / 4 if italic else 0), stacked=True)
    return Formula((above, *letter.runs), character + combining)


def _script(inner: Formula, sign: str, leaning: bool) -> Formula:
    if not inner.runs:
        raise _NotMathsError
    if sign == "^" and not inner.plain.strip("*′"):  # These stand high as they are.
        return inner
    runs = [
        run._replace(
            size=max(_LEAST_SIZE, run.size * _SCRIPT_SIZE),
            rise=_RISE[sign] + run.rise * _SCRIPT_SIZE,
            gap=run.gap * _SCRIPT_SIZE,
        )
        for run in inner.runs
    ]
    if leaning and sign == "^":
        runs[0] = runs[0]._replace(gap=runs[0].gap + _SLANT)
    characters = inner.plain.replace(" ", "")
    if all(character in _SCRIPTS[sign] for character in characters):
        plain = "".join(_SCRIPTS[sign][character] for character in characters)
    else:
        plain = sign + (inner.plain if inner.plain.isalnum() else f"({inner.plain})")
    return Formula(tuple(runs), plain)


def _is_meant(source: str, before: str, after: str) -> bool:
    """Tells a formula from what stands between two prices, as in “$5-$10” and “US$/CA$”."""
    if source[0] in "_^\\":  # as in CO$_2$ and $\Delta$BMI
        return True
    if before.isalnum() or after.isdigit() or not (source[0].isalnum() or source[0] in "{(-|"):
        return False
    if re.search(r"[_^\\]", source):
        return True
    return source[0].isalpha() and not after.isalpha() and not re.search(r"[^\W\d]{3}", source)


def parts(label: str) -> Iterator[tuple[str, Formula | None]]:
    """The label in stretches, each as it was typed and with its formula if it is one."""
    done = 0
    for match in _BETWEEN_DOLLARS.finditer(label):
        start, end = match.start(), match.end(1) + 1
        if start < done or not _is_meant(match[1], label[start - 1 : start], label[end : end + 1]):
            continue
        try:
            formula = _Parser(match[1]).formula()
        except _NotMathsError:
            continue
        if formula.plain.strip():
            yield label[done:start], None
            yield label[start:end], formula
            done = end
    yield label[done:], None


@lru_cache(maxsize=4096)
def plain_text(label: str) -> str:
    """For sentences and tables: “Dose at $t_0$” becomes “Dose at t₀”, and “$X_{bq}$” becomes “X_bq”."""
    return "".join(formula.plain if formula else typed for typed, formula in parts(label))
