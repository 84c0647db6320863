"""The report as one self-contained HTML file."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import count

from dagstudio.formats import svg
from dagstudio.present.report.blocks import Block, Formula, Grid, Heading, Paragraph, Picture, Verbatim

STYLE = """
table.grid { border-collapse: collapse }
table.grid th { text-align: left; border-bottom: 1px solid #1d2430; padding: 3px 10px 3px 0 }
table.grid td { vertical-align: top; border-bottom: 1px solid #d5d9e0; padding: 3px 10px 3px 0 }
.caption { color: #5b6575 }
pre { white-space: pre-wrap; font-size: 11px }
"""
_SCREEN = """
body { font-family: Arial, Helvetica, "Liberation Sans", sans-serif; color: #1d2430; line-height: 1.45 }
body { max-width: 50em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
figure { margin: 1em 0; break-inside: avoid }
svg { display: block; margin: auto; max-width: 100%; height: auto }
"""
_POLICY = (
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def _lines(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def title_markup(title: str) -> str:
    return f"<h1>{escape(title)}</h1>"


def caption(picture: Picture, number: int) -> str:
    return f'<p class="caption">Figure {number}. {escape(picture.caption)}</p>'


def grid_row(grid: Grid, cells: Sequence[str], tag: str) -> str:
    parts = (
        f'<{tag} align="left" width="{width}%">{_lines(cell)}</{tag}>'
        for cell, width in zip(cells, grid.widths, strict=True)
    )
    return f"<tr>{''.join(parts)}</tr>"


def markup(block: Heading | Paragraph | Formula | Verbatim) -> str:
    if isinstance(block, Heading):
        tag = "h3" if block.minor else "h2"
        return f"<{tag}>{escape(block.text)}</{tag}>"
    if isinstance(block, Paragraph):
        lead = block.lead and f"<b>{escape(block.lead)}</b> "
        return f"<p>{lead}{_lines(block.text)}</p>"
    return (
        f'<div style="margin-left: 24px">{block.html}</div>'
        if isinstance(block, Formula)
        else f"<pre>{escape(block.text)}</pre>"
    )


def as_html(title: str, blocks: Iterable[Block]) -> bytes:
    head = f'<meta charset="utf-8">{_POLICY}<title>{escape(title)}</title><style>{STYLE}{_SCREEN}</style>'
    lines, figures = (
        [f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>', title_markup(title)],
        count(1),
    )
    for block in blocks:
        if isinstance(block, Picture):
            lines.append(f"<figure>{svg.write(block.figure)}{caption(block, next(figures))}</figure>")
        elif isinstance(block, Grid):
            header = grid_row(block, block.header, "th") * any(block.header)
            lines += [
                f'<table class="grid" width="100%">{header}',
                *(grid_row(block, row, "td") for row in block.rows),
                "</table>",
            ]
        else:
            lines.append(markup(block))
    return "\n".join([*lines, "</body></html>\n"]).encode()
