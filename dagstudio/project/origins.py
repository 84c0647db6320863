"""How much of each edge is owed to a search of the data, and how much to the user."""

from enum import Enum, auto

from dagstudio.graph import Edge, Kind
from dagstudio.project import binding, learned
from dagstudio.project.model import Document
from dagstudio.project.settings import Run


class Origin(Enum):
    DRAWN = auto()
    REQUIRED = auto()
    FOUND = auto()
    DIRECTED_BY_KNOWLEDGE = auto()  # What is known rules out the other direction.
    DIRECTED_BY_HAND = auto()
    UNDECIDED = auto()  # It was given one of the directions that fit.

    @property
    def is_from_data(self) -> bool:
        return self not in (Origin.DRAWN, Origin.REQUIRED)


def columns_of(document: Document, run: Run) -> dict[str, str]:
    """The column that each variable was searched under. The data need not be at hand."""
    chosen = (title for variable in document.variables.values() for title in variable.columns or ())
    return binding.bind(document, {*run.nodes, *chosen})


def _in_run(run: Run) -> dict[tuple[str, str], Origin]:
    """Of each arrow between columns that accepting this run could draw."""
    found = {}
    for tail, kind, head in run.edges:
        if kind is Kind.DIRECTED:
            found[tail, head] = Origin.FOUND
        elif kind in (Kind.UNDIRECTED, Kind.CIRCLES):
            found[tail, head] = found[head, tail] = Origin.UNDECIDED
    found |= dict.fromkeys(run.decided, Origin.DIRECTED_BY_HAND)
    return found | dict.fromkeys(run.knowledge.required, Origin.REQUIRED)


def origins(document: Document) -> dict[Edge, Origin]:
    """The latest run that has an arrow speaks for it."""
    searched: dict[tuple[str, str], Origin] = {}
    for run in document.discovery.runs:
        variable = {title: name for name, title in columns_of(document, run).items()}
        for (tail, head), origin in _in_run(run).items():
            if tail in variable and head in variable:
                searched[variable[tail], variable[head]] = origin

    def origin_of(edge: Edge) -> Origin:
        if not document.edges[edge].discovered:
            return Origin.REQUIRED if learned.is_required(document, edge) else Origin.DRAWN
        if edge.kind is not Kind.DIRECTED:
            return Origin.FOUND
        origin = searched.get((edge.tail, edge.head), Origin.FOUND)
        if origin is not Origin.REQUIRED and learned.is_ruled_out(document, edge.head, edge.tail):
            return Origin.DIRECTED_BY_KNOWLEDGE
        return origin

    return {edge: origin_of(edge) for edge in document.edges}
