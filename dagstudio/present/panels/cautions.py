"""Rows that every data panel may start with."""

from collections.abc import Iterator
from functools import partial

from dagstudio.analysis.dataset import Dataset
from dagstudio.formats import dagitty
from dagstudio.present.rows import Action, Edit, Request, Row, Tone
from dagstudio.project import Document, edits


def cautions(dataset: Dataset) -> Iterator[Row]:
    document: Document = dataset.document
    link, simulation = document.study.data, dataset.simulation
    if simulation:
        earlier = simulation.model != dagitty.mechanism_text(document)
        actions: list[Action] = [Request("Simulate again", "command", "simulate")] if earlier else []
        actions += [Edit("Back to the file", partial(edits.update_study, simulation=None))] if link else []
        yield Row(
            "",
            f"These data are simulated, from {'an earlier version of ' * earlier}the diagram.",
            Tone.WARNING,
            actions=tuple(actions),
        )
    elif link and link.fingerprint not in ("", dataset.table.fingerprint):
        yield Row(
            "The data file has changed since it was linked.",
            "These results use the new version.",
            Tone.WARNING,
        )
