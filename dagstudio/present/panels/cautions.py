"""Rows that every data panel may start with."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.present.actions import Action, Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.waves import wave_rows
from dagstudio.project import mechanisms


def cautions(analysis: Analysis) -> Iterator[Row]:
    yield from wave_rows(analysis.document, analysis.dataset.table.columns)
    link, simulation = analysis.document.data, analysis.simulation
    if simulation:
        current = mechanisms.are_current(simulation.model, analysis.document)
        actions: list[Action] = [] if current else [Choose("Simulate again", MenuItem.SIMULATE)]
        actions += [Edit("Back to the file", partial(replace, simulation=None))] if link else []
        source = "the diagram" if current else "an earlier version of the diagram"
        yield Row("", f"These data are simulated, from {source}.", Tone.WARNING, actions=tuple(actions))
    elif link and link.fingerprint not in ("", analysis.dataset.table.fingerprint):
        yield Row(
            "The data file has changed since it was linked.",
            "These results use the new version.",
            Tone.WARNING,
        )
