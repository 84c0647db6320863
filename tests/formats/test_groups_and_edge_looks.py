import random

import pytest

import dagstudio
from dagstudio.formats.colours import read_colour
from dagstudio.graph import Edge, Kind
from dagstudio.project import Document, edits
from tests import oracle

pytestmark = pytest.mark.filterwarnings("ignore::dagstudio.ReadingWarning")

GROUPS = ["", "Baseline", "Baseline › Labs", "Baseline › Labs › 2020", "Diet › Labs", 'a "b" [c] 5% \\n end']
LABELS = ["", "+", r"$\lambda_1$", r"$\\nu$", 'a | "b"; 5%', "two\nlines", "0.50"]


def groups(document):
    return {name: variable.group for name, variable in document.variables.items() if variable.group}


def looks(document):
    return {edge[::2]: (info.label, info.colour, info.width) for edge, info in document.edges.items()}


@pytest.mark.parametrize("suffix", ["dot", "mmd", "dagitty", "gml", "graphml", "dagstudio"])
def test_groups_and_looks_come_back(suffix, tmp_path):
    for seed in range(15):
        rng, document = random.Random(seed), Document.of(oracle.random_graph(seed, (3, 8), bidirected=0.1))
        for name in document.graph.nodes:
            document = edits.update_variables(document, [name], group=rng.choice(GROUPS))
        for edge in document.graph.edges:
            look = {"colour": rng.choice(["", "#1f66d0"]), "width": rng.choice([None, 0.5, 2.25])}
            document = edits.update_edges(document, [edge], label=rng.choice(LABELS), **look)
        assert dagstudio.write(document, tmp_path / f"model.{suffix}") == []
        back = dagstudio.read(tmp_path / f"model.{suffix}")
        assert (groups(back), looks(back)) == (groups(document), looks(document)), seed


def test_a_format_without_them_says_so(tmp_path):
    document = dagstudio.parse('dag { a [group="G"] a -> b [color=red] }')
    lost = dagstudio.write(document, tmp_path / "model.csv")
    assert lost == ["groups", "the labels, colours and widths of edges"]


def test_clusters_become_groups():
    document = dagstudio.parse("""digraph { label="Whole"; a -> y
        subgraph cluster_0 { a; b; subgraph cluster_labs { b; { rank=same; c } } label="At\\nbaseline" }
        subgraph cluster_1 { graph [label="At baseline"]; d -> a }
        subgraph cluster2 { e } subgraph plain { f } subgraph box { cluster=true; g }
        subgraph cluster_0 { h } }""")
    assert groups(document) == {
        **dict.fromkeys("ah", "At baseline"),
        **dict.fromkeys("bc", "At baseline › labs"),
        "d": "At baseline 2",
        "e": "Group 4",
        "g": "box",
    }


def test_subgraphs_become_groups():
    document = dagstudio.parse("""flowchart LR
        subgraph s1 [At baseline]
          a --> b
          subgraph Lab tests
            b
          end
        end
        subgraph later
          Lab --> a
        end
        end
        a --> y""")
    assert groups(document) == {"a": "At baseline", "b": "At baseline › Lab tests", "Lab": "later"}


def test_dots_edges_keep_their_looks():
    document = dagstudio.parse(
        r'digraph { edge [color=Gray40]; a -> b [label="$\lambda$", penwidth=2]; b -> c [xlabel=no, color="red:blue"] }'
    )
    assert looks(document) == {("a", "b"): (r"$\lambda$", "#666666", 2), ("b", "c"): ("no", "", None)}
    assert document.edges[Edge("b", Kind.DIRECTED, "c")].attributes == {"color": "red:blue"}


def test_mermaids_links_keep_their_looks(tmp_path):
    document = dagstudio.parse(
        "graph LR\n a ~~~ c\n a -->|up| b\n b -- down --> c\n c -->|circle at the start: x| d\n"
        "linkStyle default stroke:#f00\n linkStyle 2,9 stroke-width:4px,stroke:green,color:blue;"
    )
    assert looks(document) == {
        ("a", "b"): ("up", "#ff0000", None),
        ("b", "c"): ("down", "#008000", 2),
        ("c", "d"): ("x", "#ff0000", None),
    }
    dagstudio.write(document, tmp_path / "model.mmd")
    assert dagstudio.read(tmp_path / "model.mmd").edges == document.edges


def test_yeds_groups_and_lines_are_read():
    document = dagstudio.parse("""<graphml xmlns:y="y"><key id="d"/><graph edgedefault="directed">
        <node id="g"><data key="d"><y:Proxy><y:Realizers><y:GroupNode><y:NodeLabel>Early</y:NodeLabel></y:GroupNode>
        </y:Realizers></y:Proxy></data><graph><node id="a"/></graph></node><node id="b"/><node id="c"/>
        <edge source="a" target="b"><data key="d"><y:Line><y:LineStyle color="#FF6600" width="3.0"/>
        <y:EdgeLabel>up</y:EdgeLabel></y:Line></data></edge>
        <edge source="b" target="c"><data key="d"><y:Line><y:LineStyle color="#000000" width="1.0"/></y:Line></data>
        </edge></graph></graphml>""")
    assert groups(document) == {"a": "Early"}
    assert looks(document) == {("a", "b"): ("up", "#ff6600", 3), ("b", "c"): ("", "", None)}


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        *(
            ("green", "#00ff00"),
            ("Light Grey", "#d3d3d3"),
            ("orange3", "#cd8500"),
            ("#AA000080", "#aa0000"),
        ),
        *(("0.5 1 1", "#00ffff"), ("gray101", None), ("transparent", None), ("", None), ("2 2 2", None)),
    ],
)
def test_colours_are_read_as_graphviz_means_them(text, colour):
    assert read_colour(text) == colour
