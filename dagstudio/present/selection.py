"""The warning that a filter selects the sample in a way that the diagram does not show."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.adjustment import blocks_bias
from dagstudio.graph import GraphError
from dagstudio.present.actions import Edit
from dagstudio.present.words import Words
from dagstudio.project import Document, edits, selection
from dagstudio.tables.summary import RowFilter


class SelectionWarning(NamedTuple):
    text: str
    draw: Edit


def _opens_a_path(document: Document, filtered: Collection[str]) -> bool:
    """Whether the set that an estimate would use stops working, as it may when the filter is on a collider."""
    roles = document.graph.roles
    if (
        not set(filtered)
        - roles.adjusted
        - roles.selected
        - roles.exposures
        - selection.selecting(document.graph)
    ):
        return False
    try:
        before = CausalAnalysis.of(document)
        if not roles.adjusted and before.posed() and before.recommended:
            document = edits.adjust_for(document, before.question.names(before.recommended.nodes))
        drawn = selection.draw_selection(document, set(filtered) - roles.exposures)
        without, within = (CausalAnalysis.of(one).posed() for one in (document, drawn))
    except GraphError:
        return False
    return blocks_bias(without, without.adjusted) and not blocks_bias(within, within.adjusted)


def selection_warnings(
    document: Document, bound: Mapping[str, str], filters: Iterable[RowFilter]
) -> Iterator[SelectionWarning]:
    for applied in filters:
        filtered = selection.filtered_variables(document, bound, applied.columns, applied.shared_with)
        words = Words(document.labels)
        if following := selection.undrawn_selection(document.graph, filtered):
            harm = f"{words.names(following)}, which comes after the exposure. That can bias the estimate"
        elif _opens_a_path(document, filtered):
            harm = f"{words.names(filtered)}. That opens a path which the adjustment set does not close"
        else:
            continue
        yield SelectionWarning(
            f"The filter “{applied.expression}” is selection on {harm}, and the diagram does not show it.",
            Edit("Draw the selection", partial(selection.draw_selection, filtered=filtered)),
        )
