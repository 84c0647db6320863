"""SVG with real text."""

from html import escape

from dagstudio.drawing.figure import Figure
from dagstudio.drawing.marks import Box, Curve, Mark, Pen, Polygon, Text
from dagstudio.drawing.page import NATURAL_SCALE
from dagstudio.drawing.text import BASELINE, FONTS, offsets, run_width
from dagstudio.graph.model import UNPRINTABLE


def write(figure: Figure) -> str:
    left, top, _, _ = bounds = figure.bounds
    size = f'width="{bounds.width:.1f}" height="{bounds.height:.1f}"'
    width, height = figure.millimetres
    real_size = size if figure.scale == NATURAL_SCALE else f'width="{width:.2f}mm" height="{height:.2f}mm"'
    fallback = "serif" if figure.font == "serif" else "sans-serif"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {real_size} role="img" '
        f'viewBox="{left:.1f} {top:.1f} {bounds.width:.1f} {bounds.height:.1f}" '
        f'font-family="{", ".join(FONTS[figure.font])}, {fallback}">',
        f"<title>{_text(figure.title or 'Causal diagram')}</title>",
    ]
    if figure.background:
        lines.append(f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="{figure.background}"/>')
    return "\n".join([*lines, *map(_element, figure.marks), "</svg>\n"])


def _text(text: str) -> str:
    return escape(UNPRINTABLE.sub(" ", text))


def _stroke(pen: Pen | None) -> str:
    if pen is None:
        return ""
    dashes = f' stroke-dasharray="{" ".join(f"{length:g}" for length in pen.dashes)}"' if pen.dashes else ""
    return f' stroke="{pen.colour}" stroke-width="{pen.width:g}"{dashes}'


def _element(mark: Mark) -> str:
    if isinstance(mark, Box):
        across, down = (mark.width / 2, mark.height / 2) if mark.oval else (mark.radius, mark.radius)
        x, y = mark.centre.shifted(-mark.width / 2, -mark.height / 2)
        return (
            f'<rect x="{x:.2f}" y="{y:.2f}" width="{mark.width:.2f}" height="{mark.height:.2f}" '
            f'rx="{across:.2f}" ry="{down:.2f}" fill="{mark.fill or "none"}"{_stroke(mark.pen)}/>'
        )
    if isinstance(mark, Curve | Polygon):
        first, *rest = (f"{x:.2f},{y:.2f}" for x, y in mark.points)
        if isinstance(mark, Polygon):
            return f'<polygon points="{first} {" ".join(rest)}" fill="{mark.fill}"{_stroke(mark.pen)}/>'
        return f'<path d="M{first} {"L" if len(rest) == 1 else "Q"}{" ".join(rest)}" fill="none"{_stroke(mark.pen)}/>'
    style = ' text-anchor="middle"' * mark.centred + ' font-weight="bold"' * mark.bold
    if mark.runs:
        style += ' xml:space="preserve"'
    return (
        f'<text x="{mark.anchor.x:.2f}" y="{mark.anchor.y + BASELINE * mark.size:.2f}" font-size="{mark.size:g}" '
        f'fill="{mark.colour}"{style}>{_spans(mark) if mark.runs else _text(mark.text)}</text>'
    )


def _spans(mark: Text) -> str:
    """Each is placed from the end of the one before, so that the reader's own font sets the spacing."""
    starts, _ = offsets(mark.runs, lambda run: run_width(run, mark.size), mark.size)
    spans = []
    end = rise = 0.0
    for run, start in zip(mark.runs, starts, strict=True):
        lengths = {
            "dx": start - end,
            "dy": (rise - run.rise) * mark.size,
            "font-size": 0 if run.size == 1 else run.size * mark.size,
        }
        style = "".join(f' {key}="{length:.2f}"' for key, length in lengths.items() if length)
        if run.italic:
            style += ' font-style="italic"'
        spans.append(f"<tspan{style}>{_text(run.text)}</tspan>")
        end, rise = start + run_width(run, mark.size), run.rise
    return "".join(spans)
