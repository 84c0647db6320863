import random
import re
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QFontMetricsF

import dagstudio
from dagstudio import formats
from dagstudio.drawing.marks import Text
from dagstudio.drawing.maths import SYMBOLS, plain_text
from dagstudio.drawing.qt import qt_spans
from dagstudio.drawing.shapes import node_shape
from dagstudio.drawing.text import Line, text_width, typeset, wrap
from dagstudio.present.words import Words
from dagstudio.project import Point, edits

FORMULAS = {
    "$X_{t-1}$": "Xₜ₋₁",
    r"$\beta^2$": "β²",
    "Dose at $t_0$": "Dose at t₀",
    "CO$_2$ per m$^3$": "CO₂ per m³",
    r"$\Delta$BMI": "ΔBMI",
    r"$\Delta t = \log x$": "Δt = log x",
    "$Y^{a=1}$ and $Y(0)$": "Yᵃ⁼¹ and Y(0)",
    "$X_i^2$": "Xᵢ²",
    "$Y^{a_0,a_1}$": "Y^(a₀,a₁)",
    r"$X_{\text{body}}$": "X_body",
    r"$\bar{A}_t \times L^*$": "A\u0304ₜ × L*",
    "$5 a day at $t_1$": "$5 a day at t₁",
}
NOT_FORMULAS = [
    *("Cost in $ (US$)", "$5 to $10", "$5-$10", "5$-10$", "US$/CA$", "$US/$CA", "Price ($) and tax ($)"),
    *("df$age_1+df$bmi", "$$", "$ $", "$x_$", "$x^{2$", "$x}$", "$x_{}$", r"$\input{secret}$", "$cheap$"),
]


def with_label(label):
    return edits.update_variables(dagstudio.parse('dag { a [pos="0,0"] }'), ["a"], label=label)


def random_labels(count):
    rng = random.Random(1)
    bits = [*"$$$$_^{}\\ %#&~xY1-", "\n", r"\beta", r"\hat", r"\text", r"\input", "^^5c", "$a_1$", " word "]
    return ["".join(rng.choices(bits, k=rng.randrange(1, 14))) for _ in range(count)]


@pytest.mark.parametrize(("label", "plain"), FORMULAS.items())
def test_a_formula_is_set_and_can_be_said_plainly(label, plain):
    assert plain_text(label) == plain
    assert all(line.runs for line in typeset(label))
    assert plain in Words({"a": label}).name("a")


@pytest.mark.parametrize("label", NOT_FORMULAS)
def test_other_text_stays_as_typed(label):
    assert plain_text(label) == label
    assert typeset(label) == tuple(map(Line, wrap(label)))


def test_a_name_is_never_maths():
    shape = node_shape(dagstudio.parse('dag { "$x_1$" [pos="0,0"] }'), "$x_1$")
    assert shape.lines == ("$x_1$",) and not shape.runs
    assert Words().name("$x_1$") == "$x_1$"


def test_scripts_are_small_and_share_their_room():
    (line,) = typeset("$X_{ab}^2$")
    assert [(run.text, run.rise > 0, run.italic) for run in line.runs] == [
        ("X", False, True),
        ("2", True, False),
        ("ab", False, True),
    ]
    assert text_width("X") < line.width() == typeset("$X_{ab}$")[0].width() < text_width("Xab")


def test_wrapping_counts_what_is_shown_and_keeps_a_formula_whole():
    assert len(typeset(r"$\alpha_{\beta}\gamma_{\delta}\epsilon_{\lambda}\sigma^{\omega}$")) == 1
    lines = [line.text for line in typeset("Systolic blood pressure ($P_{t-1} + Q$) at the visit")]
    assert len(lines) > 1 and any("(Pt−1 + Q)" in line for line in lines)
    assert " ".join(lines) == "Systolic blood pressure (Pt−1 + Q) at the visit"


@pytest.mark.parametrize("font", ["sans", "serif"])
def test_a_formula_fits_the_room_that_was_reckoned(qapp, font):
    for line in (line for label in FORMULAS for line in typeset(label)):
        for span in qt_spans(Text(Point(0, 0), line.text, "#000000", runs=line.runs), font):
            right = span.start.x() + QFontMetricsF(span.font).horizontalAdvance(span.text)
            assert max(-span.start.x(), right) <= line.width() / 2 + 7


def test_svg_has_the_same_characters_whatever_is_typed():
    for label in [*FORMULAS, *NOT_FORMULAS, *random_labels(300)]:
        root = ElementTree.fromstring(formats.render(with_label(label), formats.FORMATS["svg"]))
        shown = ["".join(text.itertext()) for text in root.iter("{http://www.w3.org/2000/svg}text")]
        assert shown == [line.text for line in typeset(label)]


def test_nothing_typed_reaches_latex_as_a_command():
    def commands(label):
        source = formats.render(with_label(label), formats.FORMATS["tikz"]).decode()
        unescaped = re.sub(r"\\[^A-Za-z]", "", source)
        assert unescaped.count("{") == unescaped.count("}") and "^^" not in source, label
        assert (unescaped.count("%"), unescaped.count("$") % 2) == (1, 0) and not set("#&~") & set(unescaped)
        return set(re.findall(r"\\([A-Za-z]+)", unescaped))

    ours = commands("\\ ^ ~ $X_{ab}^2$") | SYMBOLS.keys()
    for label in [*FORMULAS, *NOT_FORMULAS, *random_labels(500)]:
        assert commands(label) <= ours, label
