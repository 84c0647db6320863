"""The Data panel: the columns, a plot of two variables, and simulation."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from dagstudio.graph import Role
from dagstudio.graph.errors import joined
from dagstudio.jobs import work
from dagstudio.present.actions import (
    AddColumns,
    Choose,
    Edit,
    MenuItem,
    ReloadData,
)
from dagstudio.present.cells import Column
from dagstudio.present.kinds import kind_question
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.selection import selection_warnings
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.waves import wave_rows
from dagstudio.present.words import counted
from dagstudio.progress import Progress
from dagstudio.project import Document, binding, edits
from dagstudio.project.settings import MAX_SIMULATED_ROWS, DataLink, Mechanisms, Simulation, revised
from dagstudio.tables.summary import HOW_TO_SETTLE, ColumnSummary, Description, SheetNeeded
from dagstudio.ui.panels.column_list import ColumnList, settlements
from dagstudio.ui.panels.live_panel import NO_DATA, LivePanel, Runs, Topic, failure_row, on_data
from dagstudio.ui.panels.preparation_dialog import show_preparation
from dagstudio.ui.panels.table_dialog import ENCODINGS, SEPARATORS
from dagstudio.ui.session import Session
from dagstudio.ui.waiting import BusyBar, Cancelled
from dagstudio.ui.widgets import Choice, button, column, holding, label, named, row

_TABLE, _RELINK = (
    Choose("View the table…", MenuItem.VIEW_DATA),
    Choose("Relink…", MenuItem.RELINK_DATA),
)

_QUESTIONS_AT_ONCE = 2
_USUAL = Simulation(Mechanisms((), ()))


def _how_read(found: Description) -> str:
    reading = found.reading
    facts = (
        reading.sheet and f"sheet {reading.sheet}",
        reading.encoding and ENCODINGS.get(reading.encoding, reading.encoding).partition(",")[0],
        SEPARATORS.get(reading.separator or ""),
        reading.decimal == "," and "decimal commas",
        (reading.header_row or 0) > 1 and f"header in row {reading.header_row}",
    )
    return f"Read as {', '.join(fact for fact in facts if fact)}." if any(facts) else ""


def _problems(columns: list[ColumnSummary], used: Container[str]) -> Iterator[Row]:
    """Those of the diagram's own columns first, as a survey may have hundreds."""
    flagged = {summary.problem: summary for summary in columns if summary.problem}
    for problem, summary in sorted(flagged.items(), key=lambda item: item[1].name not in used):
        yield Row("", problem.removesuffix(HOW_TO_SETTLE), Tone.WARNING, actions=settlements(summary))


def _lost_columns(session: Session) -> Iterator[Row]:
    """A variable that lacks one of several columns has none, which would be a puzzle without this."""
    document, titles = session.document, set(session.data.columns)
    for name in binding.unbound(document.graph, session.data.bound):
        own = document.variables[name].columns or ()
        if left := [title for title in own if title in titles]:
            lost = joined([f"“{title}”" for title in own if title not in titles])
            yield Row(
                "",
                f"“{session.words.name(name)}” is measured by several columns, and the data lack {lost}.",
                Tone.WARNING,
                actions=(Edit("Use the others", partial(binding.measured_by, name=name, columns=left)),),
            )


def _with_sheet(document: Document, sheet: str) -> Document:
    link = document.data
    return replace(document, data=link and revised(link, reading=revised(link.reading, sheet=sheet)))


def _accepting(document: Document, fingerprint: str) -> Document:
    return replace(document, data=document.data and revised(document.data, fingerprint=fingerprint))


def _status(session: Session) -> Parts:
    data, document = session.data, session.document
    source, found = data.source, data.description
    if source is None:
        yield NO_DATA
    elif isinstance(data.error, SheetNeeded):
        yield Row(
            str(data.error),
            tone=Tone.WARNING,
            actions=tuple(Edit(sheet, partial(_with_sheet, sheet=sheet)) for sheet in data.error.args[1]),
        )
    elif data.error:
        remedies = (
            (Choose("Change how it is read…", MenuItem.VIEW_DATA), _RELINK)
            if isinstance(source, DataLink)
            else ()
        )
        yield Row(
            failure_row(data.error).text,
            tone=Tone.WARNING,
            actions=(*remedies, ReloadData("Try again")),
        )
    if found is None or data.loading:
        return
    size = f"{counted(found.rows, 'row')}, {counted(len(found.columns), 'column')}"
    if isinstance(source, DataLink):
        yield Row(
            f"{Path(source.path).name}: {size}",
            " ".join([_how_read(found), *found.notes]),
            actions=(_TABLE,),
            answer=True,
        )
    else:
        back = [Edit("Back to the file", partial(replace, simulation=None))] if document.data else []
        yield Row(
            f"Simulated: {size}",
            " ".join(found.notes),
            actions=(_TABLE, Choose("Save…", MenuItem.EXPORT_DATA), *back),
            answer=True,
        )
    yield from wave_rows(document, data.columns)
    for warning in selection_warnings(document, data.bound, found.filters):
        yield Row("", warning.text, Tone.WARNING, actions=(warning.draw,))
    used = {title for own in data.measures.values() for title in own}
    yield from _problems(found.columns, used)
    codes = sorted((one for one in found.columns if one.may_be_codes), key=lambda one: one.name not in used)
    yield from (kind_question(one.name, one.kind) for one in codes[:_QUESTIONS_AT_ONCE])
    yield from _lost_columns(session)
    if data.file_changed:
        yield Row(
            "The file has changed since it was linked.",
            "Results use the new version.",
            Tone.WARNING,
            actions=(Edit("Accept it", partial(_accepting, fingerprint=found.fingerprint)), _RELINK),
        )
    if not data.bound:
        measured = tuple(one.name for one in found.columns if not one.is_identifier)
        add = AddColumns(
            "Add all" if len(measured) == len(found.columns) else "Add all but identifiers", measured
        )
        yield Row(
            "",
            "Drag columns onto the canvas to make them variables, or let Discover propose a diagram.",
            actions=(add,),
        )
    if lacking := binding.unbound(document.graph, data.bound):
        hide = partial(partial, edits.set_role, role=Role.LATENT)
        rows = (
            Row(
                "",
                "To give it one column or several, click in the Variable column below.",
                cells=(session.words.name(name),),
                spotlight=Spotlight.on(ringed=[name]),
                actions=(Edit("Mark unobserved", hide(names=[name])),),
            )
            for name in lacking
        )
        yield Section(
            "Variables with no column",
            lambda: rows,
            size=5,
            count=len(lacking),
            columns=(Column("Variable"),),
        )


def data_panel(session: Session) -> LivePanel:
    panel, data, columns = LivePanel(session, "Data"), session.data, ColumnList(session)

    def stop_loading() -> None:
        session.data_worker.cancel(data, at_once=True)
        data.fail(Cancelled())

    loading = BusyBar(stop_loading)
    prepare = button("Prepare the data…", lambda: show_preparation(session, panel))
    preparing = holding(row(prepare, None, margin=6))
    listing = holding(column(columns, preparing, loading, spacing=0))
    split = Choice("Adjusted variables", {True: "as strata", False: "taken out"}, lambda _: panel.refresh())
    numbers = {
        "rows": named(
            QSpinBox(minimum=10, maximum=MAX_SIMULATED_ROWS, value=_USUAL.rows, singleStep=500),
            "Rows",
        ),
        "seed": named(QSpinBox(maximum=999_999, value=_USUAL.seed), "Seed"),
    }
    unit = named(QSpinBox(minimum=1, maximum=9999), "Unit")
    for box in (unit, numbers["seed"]):
        box.valueChanged.connect(panel.refresh)

    def pair() -> tuple[str, ...]:
        """The cause goes across."""
        graph = session.document.graph
        if (
            len(session.edges) == 1
            and not session.nodes
            and set(ends := min(session.edges)[::2]) <= set(graph.nodes)
        ):
            return ends
        chosen = session.nodes if len(session.nodes) == 2 else graph.roles.exposures | graph.roles.outcomes
        order = {graph.nodes[node]: place for place, node in enumerate(graph.structure.order)}
        return tuple(
            sorted(
                chosen.intersection(graph.nodes),
                key=lambda name: (
                    name in graph.roles.outcomes,
                    name not in graph.roles.exposures,
                    order.get(name, 0),
                ),
            )
        )

    def follow() -> None:
        loading.report(Progress("Reading the data")) if data.loading else loading.hide()
        columns.setVisible(data.description is not None)
        preparing.setVisible(isinstance(data.source, DataLink))
        for key, box in numbers.items() if isinstance(data.source, Simulation) else ():
            if not box.hasFocus():  # A number that is being typed stays.
                with QSignalBlocker(box):
                    box.setValue(min(getattr(data.source, key), box.maximum()))

    make = button(
        "Simulate data", lambda: data.simulate(**{key: box.value() for key, box in numbers.items()})
    )
    simulating = column(
        row(label("Rows"), numbers["rows"], label("Seed"), numbers["seed"], None, make),
        row(label("Imagine unit"), unit, None),
        margin=8,
    )

    def plot() -> partial[Parts]:
        return partial(work.plot_rows, session.document.for_analysis(), pair(), split.value)

    def ladder() -> partial[Parts]:
        return partial(
            work.ladder_rows, session.document.for_analysis(), numbers["seed"].value(), unit.value()
        )

    panel.offer(
        {
            "Columns": Topic(lambda: partial(_status, session), runs=Runs.HERE, table=listing),
            "Gaps": on_data(session, work.gap_rows, []),
            "Plot": Topic(
                plot, [holding(row(label("Adjusted variables"), split, None, margin=8))], Runs.ON_THE_DATA
            ),
            "Simulate": Topic(ladder, [holding(simulating)], Runs.BESIDE_THE_DATA),
        }
    )
    session.selection_changed.connect(panel.refresh)
    data.changed.connect(follow)
    follow()
    return panel
