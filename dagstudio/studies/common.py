"""Rows that every data panel may start with."""

from collections.abc import Iterator

from dagstudio.document import Document
from dagstudio.explain.rows import Request, Row, Tone
from dagstudio.formats import dagitty
from dagstudio.studies.dataset import Dataset


def cautions(dataset: Dataset) -> Iterator[Row]:
    document: Document = dataset.document
    link, simulation = document.study.data, dataset.simulation
    if simulation and simulation.model != dagitty.mechanism_text(document):
        again = Request("Simulate again", "command", "simulate")
        yield Row(
            "",
            "These data were simulated from an earlier version of the diagram.",
            Tone.MUTED,
            actions=(again,),
        )
    elif not simulation and link and link.fingerprint not in ("", dataset.table.fingerprint):
        yield Row(
            "The data file has changed since it was linked.",
            "These results use the new version.",
            Tone.WARNING,
        )
