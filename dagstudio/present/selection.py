"""The warning that a filter selects on something that follows the exposure."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from dagstudio.present.actions import Edit
from dagstudio.present.words import Words
from dagstudio.project import Document, selection
from dagstudio.tables.summary import RowFilter


class SelectionWarning(NamedTuple):
    text: str
    draw: Edit


def selection_warnings(
    document: Document, bound: Mapping[str, str], filters: Iterable[RowFilter]
) -> Iterator[SelectionWarning]:
    for applied in filters:
        filtered = selection.filtered_variables(document, bound, applied.columns, applied.shared_with)
        if following := selection.undrawn_selection(document.graph, filtered):
            yield SelectionWarning(
                f"The filter “{applied.expression}” is selection on {Words(document.labels).names(following)}, "
                "which comes after the exposure. That can bias the estimate, and the diagram does not show it.",
                Edit("Draw the selection", partial(selection.draw_selection, filtered=filtered)),
            )
