"""The report as one self-contained HTML file."""

from collections.abc import Callable, Iterable, Iterator
from html import escape

from dagstudio.drawing.figure import Figure
from dagstudio.formats import svg
from dagstudio.writeup.blocks import Block, Formula, Grid, Heading, Paragraph, Picture

STYLE = """
body { font-family: Arial, Helvetica, "Liberation Sans", sans-serif; color: #1d2430 }
h2 { margin-top: 22px; margin-bottom: 4px }
table.grid { border-collapse: collapse; margin-top: 6px; margin-bottom: 6px }
table.grid th { text-align: left; border-bottom: 1px solid #1d2430; padding: 3px 10px 3px 0 }
table.grid td { vertical-align: top; border-bottom: 1px solid #d5d9e0; padding: 3px 10px 3px 0 }
.caption { color: #5b6575 }
pre { white-space: pre-wrap; font-size: small }
"""
_SCREEN = "body { max-width: 50em; margin: 2em auto; padding: 0 1em; line-height: 1.45 } svg { max-width: 100%; height: auto }"


def body(title: str, blocks: Iterable[Block], picture: Callable[[Figure], str]) -> Iterator[str]:
    yield f"<h1>{escape(title)}</h1>"
    figures = 0
    for block in blocks:
        if isinstance(block, Heading):
            yield f"<h2>{escape(block.text)}</h2>"
        elif isinstance(block, Paragraph):
            lead = block.lead and f"<b>{escape(block.lead)}</b> "
            yield f"<p>{lead}{escape(block.text).replace(chr(10), '<br>')}</p>"
        elif isinstance(block, Formula):
            yield f'<div style="margin-left: 24px">{block.html}</div>'
        elif isinstance(block, Grid):
            header = "".join(f'<th align="left">{escape(cell)}</th>' for cell in block.header)
            rows = "".join(
                f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>\n" for row in block.rows
            )
            yield f'<table class="grid" width="100%"><thead><tr>{header}</tr></thead>\n{rows}</table>'
        elif isinstance(block, Picture):
            figures += 1
            yield f'<p align="center">{picture(block.figure)}</p><p class="caption">Figure {figures}. {escape(block.caption)}</p>'
        else:
            yield f"<pre>{escape(block.text)}</pre>"


def as_html(title: str, blocks: Iterable[Block]) -> bytes:
    policy = """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
    head = f'<meta charset="utf-8">{policy}<title>{escape(title)}</title><style>{STYLE}{_SCREEN}</style>'
    return "\n".join(
        [
            f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>',
            *body(title, blocks, svg.write),
            "</body></html>\n",
        ]
    ).encode()
