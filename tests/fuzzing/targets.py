"""The readers of untrusted text. Each function takes any text, and returns or raises a `DagStudioError`."""

import io
import re
from contextlib import suppress
from functools import cache, partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np

import dagstudio
from dagstudio import formats
from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.asking.query import read_query
from dagstudio.drawing import maths
from dagstudio.drawing.placement import in_a_grid
from dagstudio.formats.reading import diagrams_in_text
from dagstudio.formats.table import FORMATS, NATIVE
from dagstudio.graph import DagStudioError, Edge, Graph, Kind
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from dagstudio.project import Document, Point, edits, questions, slide_edits
from dagstudio.project.settings import Reading
from dagstudio.tables.loading import load
from dagstudio.tables.preparing.steps import filtered, with_derived
from tests.project.consistency import reopened

_CSV = "a,b c,group,day\n1,2.5,red,2020-01-31\n0,,Blue,2021-06-01\n-3,0,,\n2,1e5,red,1999-12-31\n"


@cache
def _table():
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "data.csv").write_text(_CSV)
        return load(path, Reading())


def expression(text):
    with suppress(DagStudioError):
        table = with_derived(_table(), "new", text)
        column = table.columns["new"]
        assert column.values.shape == (4,) and not np.isinf(column.values).any()
        table.describe()
    filtered(_table(), text).describe()


@cache
def _asked_of():
    return dagstudio.parse('dag { x -> m -> y z -> x z -> y x <-> y w -> z "b c" -> m }')


def query(text):
    read = read_query(text)
    assert read_query(str(read)) == read, "a query does not read back as it was written"
    dagstudio.identify(_asked_of(), text, limit=200)


def source(text):
    dagstudio.identify(_asked_of(), "P(y | do(x))", [text, "P(x, m, z)"], limit=200)


def label(text):
    assert "".join(typed for typed, _ in maths.parts(text)) == text
    edge = Edge("a", Kind.DIRECTED, "b")
    document = in_a_grid(Document.of(Graph.of(edges=[edge])), ["a", "b"])
    document = edits.update_variables(document, ["a"], label=text, group=edits.tidy_name(text))
    document = edits.annotate(edits.update_edges(document, [edge], label=text), 0, text, Point(0, 90))
    ElementTree.parse(io.BytesIO(formats.render(document, FORMATS["svg"])))
    tikz = re.sub(r"(?s)\\.", "", formats.render(document, FORMATS["tikz"]).decode())
    tikz = re.sub("%.*", "", tikz)
    assert tikz.count("{") == tikz.count("}") and tikz.count("$") % 2 == 0, "a label escapes into the TikZ"
    for name in ("dot", "mermaid", "dagitty"):
        try:
            again = FORMATS[name].module.read(formats.render(document, FORMATS[name]).decode())
        except DagStudioError as error:
            raise AssertionError(f"a label spoils the {name} file: {error}") from None
        assert len(again.nodes) == 2 and len(again.edges) == 1, f"a label escapes into the {name} file"


def _must_reopen(document):
    try:
        reopened(document)
    except DagStudioError as error:
        raise AssertionError(f"what was opened cannot be saved and opened again: {error}") from None


def model(text, suffix):
    for diagram in diagrams_in_text(text, PurePath(f"model{suffix}") if suffix else None):
        with suppress(DagStudioError):
            _must_reopen(diagram.read().document)


def project(text):
    """Whatever opens must also show."""
    document = diagrams_in_text(text, PurePath(NATIVE.extensions[0]))[0].read().document
    _must_reopen(document)
    questions.short_titles(document)
    for shown in (document, *(slide_edits.restored(document, view) for view in document.diagram.slides)):
        verdict_row(CausalAnalysis.of(shown), Words(shown.labels))
    if document.placed:
        formats.render(document, FORMATS["svg"])


_SUFFIXES = {
    "r": ".R",
    "python": ".py",
    "markdown": ".md",
    "notebook": ".ipynb",
    "mermaid": ".mmd",
    "lavaan": ".lav",
    "bif": ".bif",
    "bnlearn": ".bnlearn",
    "pasted": "",
}
TARGETS = {
    "expression": expression,
    "query": query,
    "source": source,
    "label": label,
    **{name: partial(model, suffix=suffix) for name, suffix in _SUFFIXES.items()},
    "project": project,
}
