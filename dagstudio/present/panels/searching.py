"""What the Discover panel shows while a search is still improving its graph. It is cheap enough for the window."""

from collections.abc import Mapping

from dagstudio.present.rows import Row
from dagstudio.present.searches import run_title
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import counted
from dagstudio.project import Document, proposals
from dagstudio.project.settings import Run, revised

_MOST_DRAWN = 600  # edges; redrawing more several times a second would slow the window


def rows_so_far(document: Document, run: Run, bound: Mapping[str, str]) -> list[Row]:
    edges = proposals.result_graph(document, run, bound).edges if len(run.edges) <= _MOST_DRAWN else ()
    strokes = tuple(Stroke(edge, Tone.PLAIN) for edge in edges)
    title = run_title(revised(run, stopped=False))
    state = f"{title} is looking for a better one." if run.stopped else f"{title} has finished."
    return [
        Row(
            f"The best so far has {counted(len(run.edges), 'edge')}",
            f"{state} Stop keeps this graph, and Cancel discards it.",
            backdrop=Spotlight(frozenset(document.nodes), strokes=strokes, replaces=True) if edges else None,
            answer=True,
        )
    ]
