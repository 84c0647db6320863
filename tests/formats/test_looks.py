"""What a picture shows and its graph does not say."""

import pytest

import dagstudio
from dagstudio.graph import FormatError
from tests.formats.test_scripts import edges, read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mmd", "graph LR\n ses --> x & y\n style ses fill:#fff,stroke-dasharray: 5 5"),
        ("a.mmd", "graph LR\n ses:::faint --> x & y\n classDef faint stroke-dasharray:3;"),
        ("a.mmd", "graph LR\n classDef faint stroke-dasharray:3\n ses --> x & y\n class ses faint"),
        ("a.dot", 'digraph { ses [style="rounded,dashed"]; ses -> {x y} }'),
        ("a.R", "grViz('digraph { node [style=dotted]; ses; node [style=solid]; ses -> {x y} }')"),
    ],
)
def test_a_dashed_variable_is_named(name, text):
    document, said = read(name, text)
    assert edges(document) == "ses -> x, ses -> y"
    assert said.count("is drawn dashed") == said.count("“ses” is drawn dashed") == 1


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.mmd", "graph LR\n x -.-> y"),
        ("a.mmd", "graph LR\n x -. confounded .- y"),
        ("a.dot", "digraph { x -> y [style=dashed, dir=none] }"),
    ],
)
def test_a_dashed_edge_is_named(name, text):
    assert "“x” and “y” is dashed" in read(name, text)[1]


def test_dashes_that_are_accounted_for_pass(tmp_path):
    document, said = read("a.mmd", "graph LR\n u:::latent -.-> x\n x <-.-> y\n x -->|e.g.| y")
    assert not said
    for name in ("a.mmd", "a.dot"):
        dagstudio.write(document, tmp_path / name)
        assert not read(name, (tmp_path / name).read_text(encoding="utf-8"))[1]


def test_two_nodes_with_one_text_are_named():
    assert "both show “Smoking”" in read("a.mmd", "graph TD\n A[Smoking] --> B\n C[Smoking] --> D")[1]


@pytest.mark.parametrize(
    ("line", "cause"), [("age---obesity", "for a circle"), ("A[BMI (kg/m2)] --> B", "needs quotes")]
)
def test_mermaid_slips_are_refused_by_name(line, cause):
    with pytest.raises(FormatError, match=cause):
        read("a.mmd", f"graph TD\n {line}")


def test_labels_under_the_graph_are_put_in():
    script = "grViz(\"digraph { a [label='@@1']; a -> b }\n[1]: %s\n\")"
    assert read("a.R", script % "'Smoking'")[0].caption("a") == "Smoking"
    with pytest.raises(FormatError, match="@@1 is R code"):
        read("a.R", script % "names(d)[1]")
