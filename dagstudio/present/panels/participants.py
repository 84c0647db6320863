"""The Estimate panel's tables of who was analysed."""

from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.present import participants
from dagstudio.present.cells import Column
from dagstudio.present.findings import worded_refusals
from dagstudio.present.panels.cautions import cautions
from dagstudio.present.panels.survival import curves_as_numbers
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Tone
from dagstudio.present.survival_tables import follow_up_table
from dagstudio.present.words import Words, counted
from dagstudio.project import Document

_FIRST_PAGE = 60


def _without(cells: list[str], place: int | None) -> tuple[str, ...]:
    return tuple(cell for at, cell in enumerate(cells) if at != place)


def _line(cells: list[str], table: participants.TextTable) -> Row:
    detail = "" if table.minor is None else f"{table.header[table.minor]}: {cells[table.minor]}."
    return Row(cells[0], detail, cells=_without(cells, table.minor))


def rows(document: Document) -> Parts:
    analysis, words = Analysis(document), Words(document.labels)
    yield from cautions(analysis)
    with worded_refusals(words):
        sample = analysis.estimation.recorded
    yield Row(f"{counted(sample.rows, 'row')} analysed", answer=True)
    for table in filter(None, [*participants.tables(analysis, words), follow_up_table(analysis, words)]):
        first, *others = _without(table.short_header or table.header, table.minor)
        lines = [_line(cells, table) for cells in table.rows]
        columns = (Column(first), *(Column(title, "number") for title in others))
        yield Section(
            first or table.title, partial(list, lines), size=_FIRST_PAGE, count=len(lines), columns=columns
        )
        if table.note:
            yield Row("", table.note, Tone.MUTED)
    yield from curves_as_numbers(analysis, words)
