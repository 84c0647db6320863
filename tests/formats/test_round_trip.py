import json
import math
from xml.etree import ElementTree

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dagstudio
from dagstudio import formats
from dagstudio.formats.table import Part
from dagstudio.graph import Edge, FormatError, GraphType, Kind, Roles
from dagstudio.project import Document, EdgeInfo, Point, Variable, edits

pytestmark = pytest.mark.filterwarnings("ignore::dagstudio.ReadingWarning")

AWKWARD = [
    "a b",
    'say "hi"',
    "R&D",
    "&amp;",
    "50%",
    "a%20b",
    "x_1",
    "a<b",
    "=SUM(A1)",
    "年龄",
    "Größe",
    "it's",
    "a,b;c",
]
AWKWARD += [
    "graph",
    "node",
    "edge",
    "constructor",
    "1.5",
    "007",
    "-x",
    "a\\b",
    "end\\",
    "\\N",
    "#n",
    "a->b",
    "{}",
    "`",
    "$x$",
]
names = st.sampled_from(AWKWARD) | st.text("ab \"'%&_=#/.éλ中", min_size=1, max_size=6).map(
    lambda t: " ".join(t.split())
).filter(bool)
prose = st.sampled_from(["", "", 'two\nlines, "quoted" \\ 100%25 &lt;', "ends in \\"])
points = st.builds(
    Point, st.integers(-9, 9).map(lambda n: n * 250.0), st.integers(-9, 9).map(lambda n: n * 150.0)
)


@st.composite
def documents(draw):
    nodes = draw(st.lists(names, min_size=2, max_size=6, unique=True))
    positions = draw(st.lists(points, min_size=len(nodes), max_size=len(nodes), unique=True))
    pairs = draw(
        st.lists(st.permutations(nodes).map(lambda order: order[:2]), max_size=8, unique_by=frozenset)
    )
    kinds = st.sampled_from(draw(st.sampled_from([[Kind.DIRECTED, Kind.BIDIRECTED], list(Kind)])))
    bends = st.sampled_from([(), (Point(0.4, 0.25),)])
    edges = {
        Edge(a, draw(kinds), b): EdgeInfo(draw(bends), draw(prose), -0.5, attributes={"my_key": "1"})
        for a, b in pairs
    }
    variables = {
        name: Variable(draw(prose), draw(prose), tier=2, family="count", attributes={"my_key": "x y"})
        for name in nodes
    }
    roles = Roles(*(draw(st.frozensets(st.sampled_from(nodes), max_size=2)) for _ in range(5)))
    blank = Document(variables, title=draw(prose), notes=draw(prose))
    drawn = edits.redrawn(blank, dict(zip(nodes, positions, strict=True)), edges, GraphType.holding(edges))
    return edits.with_roles(drawn, roles)


@pytest.mark.parametrize(
    "entry",
    [entry for entry in formats.WRITABLE.values() if entry.signature and entry.name != "lavaan"],
    ids=lambda e: e.name,
)
@given(document=documents())
def test_what_a_format_claims_to_keep_comes_back(entry, document, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / f"model{entry.extensions[0]}"
    try:
        dagstudio.write(document, path, entry.name)
    except FormatError as refusal:
        assert entry.name in ("ggdag", "matrix"), refusal
        return
    back = dagstudio.read(path)
    assert (back.graph.nodes, back.graph.edges) == (document.graph.nodes, document.graph.edges)
    parts = (Part.ENDS, Part.ENDS, Part.CONDITIONING, Part.UNOBSERVED, Part.CONDITIONING)
    assert all(
        part in entry.drops or new == old
        for part, new, old in zip(parts, back.graph.roles, document.graph.roles, strict=True)
    )
    assert Part.LABELS in entry.drops or back.labels == document.labels
    for key, info in (*document.variables.items(), *document.edges.items()):
        found = back.edges[key] if isinstance(key, Edge) else back.variables[key]
        assert Part.NOTES in entry.drops or (found.notes, back.title, back.notes) == (
            info.notes,
            document.title,
            document.notes,
        )
        assert Part.ATTRIBUTES in entry.drops or found.attributes == info.attributes
        for field in ("coefficient",) if isinstance(key, Edge) else ("tier", "family"):
            assert Part.ATTRIBUTES in entry.drops or getattr(found, field) == getattr(info, field)
        if isinstance(key, Edge) and Part.CURVES not in entry.drops:
            assert all(math.dist(a, b) < 1e-4 for a, b in zip(found.bend, info.bend, strict=True))
        elif not isinstance(key, Edge) and Part.POSITIONS not in entry.drops:
            position = back.position(key).scaled(document.diagram.scale / back.diagram.scale)
            assert math.dist(position, document.position(key)) < 0.01


@given(document=documents())
def test_lavaan_brings_back_the_edges_and_names_of_an_observed_dag(document):
    arrows = [Edge(min(tail, head), Kind.DIRECTED, max(tail, head)) for tail, _, head in document.edges]
    arcs = [edge for edge in document.edges if edge.kind is Kind.BIDIRECTED]
    graph = dagstudio.graph.Graph.of(document.nodes, [*arrows, *arcs])
    text = formats.render(Document.of(graph), formats.FORMATS["lavaan"]).decode()
    assert dagstudio.parse(text).graph == graph


@given(document=documents())
def test_names_stay_text_in_svg(document):
    document = edits.update_variables(document, document.nodes, label="")
    picture = ElementTree.fromstring(formats.render(document, formats.FORMATS["svg"]))
    assert set(document.nodes) <= {
        element.text for element in picture.iter("{http://www.w3.org/2000/svg}text")
    }


def test_imported_numbers_are_written_back_as_they_were():
    text = 'dag {\nbb="0,0,1,1"\na [pos="0.188,0.351"]\nb [pos="0.7,0.2"]\na -> b [pos="0.5,0.05"]\n}\n'
    assert formats.render(dagstudio.parse(text), formats.FORMATS["dagitty"]).decode() == text


def test_a_document_is_written_the_same_whatever_order_it_was_built_in():
    first, second = (
        formats.render(dagstudio.parse(text), formats.FORMATS["dagstudio"])
        for text in ("a -> b c -> b", "c -> b <- a")
    )
    assert first == second
    assert json.loads(first)["version"] == 2


def test_losses_are_named(tmp_path):
    document = dagstudio.parse('node -> b b [notes="why"]')
    assert dagstudio.write(document, tmp_path / "m.json") == ["notes"]
    assert "“node”" in dagstudio.write(document, tmp_path / "m.dagitty")[0]


def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "m.dagstudio"
    dagstudio.write(dagstudio.parse("a -> b"), path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(FormatError, match="No space left"):
        dagstudio.write(dagstudio.parse("c -> d"), path)
    assert dagstudio.read(path).graph.nodes == ("a", "b")
    assert list(tmp_path.iterdir()) == [path]


def test_an_undecided_edge_is_not_an_arrow_to_other_tools(tmp_path):
    dagstudio.write(dagstudio.parse("pdag { a -- b -> c }"), tmp_path / "m.gml")
    assert set(nx.read_gml(tmp_path / "m.gml").edges) == {("a", "b"), ("b", "a"), ("b", "c")}
