"""What the Discover panel asks of the workers. Each imports its libraries there, never in the window."""

from collections.abc import Collection

from dagstudio.drawing.layout import laid_out
from dagstudio.present.rows import Parts
from dagstudio.project import Document, Point, arrange, binding, edits, proposals
from dagstudio.project.diagram import EdgeInfo
from dagstudio.project.settings import Run

ROOMY = 25  # variables; more would shrink if their rows were spread to make room for edges
_CANVAS = (900.0, 620.0)  # its proportions beside the panel


def arranged_by(document: Document, run: Run, columns: Collection[str]) -> Document:
    """The variables, with one for each column searched, laid out along the edges that the run proposes."""
    document = proposals.with_variables(document, run.nodes, binding.bind(document, columns))
    found = proposals.result_graph(document, run, binding.bind(document, columns))
    joined = edits.redrawn(document, edges=dict.fromkeys(found.edges, EdgeInfo()), type=found.type)
    arranged = laid_out(joined, "right", _CANVAS, quick=True)
    stretch = 1.7 if len(arranged.nodes) <= ROOMY else 1.0
    return arrange.place(
        arranged,
        {name: Point(x, stretch * y) for name in arranged.nodes for x, y in [arranged.position(name)]},
    )


def warm_up() -> None:
    from dagstudio.analysis import searching  # noqa: F401
    from dagstudio.discovery.kernels import load_all

    load_all()


def comparison_rows(document: Document) -> Parts:
    from dagstudio.present.panels import discover_runs

    return discover_runs.comparison_rows(document)


def effect_range_rows(document: Document, place: int) -> Parts:
    from dagstudio.present.panels import discover_runs

    return discover_runs.effect_range_rows(document, place)
