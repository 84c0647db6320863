import random
from itertools import combinations

import pytest

import dagstudio
from dagstudio.analysis import CausalAnalysis
from dagstudio.drawing.figure import drawn_statuses, figure, statuses
from dagstudio.drawing.frames import frames
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.marks import Text
from dagstudio.drawing.paint import Status
from dagstudio.drawing.sketch import sketch_of
from dagstudio.graph import DagStudioError, Edge, Kind
from dagstudio.project import Document, Point, arrange, connecting, edits, groups
from tests import oracle
from tests.drawing.diagrams import overlaps


def grouped(seed):
    rng, document = random.Random(seed), Document.of(oracle.random_graph(seed, (4, 9), bidirected=0.1))
    document = arrange.place(
        document, {name: Point(170 * (n % 3), 120 * (n // 3)) for n, name in enumerate(document.nodes)}
    )
    for name in document.graph.nodes:
        document = groups.assign(document, [name], rng.choice(["", "one", "two", document.graph.nodes[0]]))
    return groups.collapse(document, groups.members(document))


def test_a_sketch_accounts_for_every_variable_and_edge_and_hides_no_bias():
    for seed in range(150):
        document = grouped(seed)
        outline, colouring = sketch_of(document), CausalAnalysis.of(document).colouring
        drawn = outline.document
        assert sorted(name for node in drawn.nodes for name in outline.variables([node])) == sorted(
            document.nodes
        )
        between = [
            edge for edge in document.edges if outline.node_for(edge.tail) != outline.node_for(edge.head)
        ]
        assert sorted(edge for own in drawn.edges for edge in outline.edges(own)) == sorted(between)
        assert not overlaps(Geometry.of(drawn).nodes.values())
        shown = drawn_statuses(outline, statuses(document, colouring))
        for edge, behind in outline.bundles.items():
            pairs = len(outline.variables([edge.tail])) * len(outline.variables([edge.head]))
            assert bool(drawn.edges[edge].label) == (len(behind) < pairs)
            if colouring:
                assert (shown[edge] in (Status.BIASING, Status.BOTH)) == bool(colouring.biasing & set(behind))
                assert (shown[edge] in (Status.CAUSAL, Status.BOTH)) == bool(colouring.causal & set(behind))


def test_laying_out_a_collapsed_diagram_changes_nothing_else():
    for seed in range(6):
        document = grouped(seed)
        result = laid_out(document, quick=True)
        assert (result.graph, result.variables) == (document.graph, document.variables)
        assert not overlaps(Geometry.of(sketch_of(result).document).nodes.values())


def test_suggestions_are_exactly_the_variables_that_can_be_swapped():
    for seed in range(300):
        graph = oracle.random_graph(seed, (3, 6), bidirected=0.15)
        plain = set(graph.nodes) - graph.roles.exposures - graph.roles.outcomes
        suggested = {
            pair
            for names in groups.suggestions(Document.of(graph))
            for pair in combinations(sorted(names), 2)
        }
        expected = set()
        for a, b in combinations(sorted(plain), 2):
            swap = {a: b, b: a}
            swapped = {Edge.of(swap.get(t, t), kind, swap.get(h, h)) for t, kind, h in graph.edges}
            alike = all(
                (a in holders) == (b in holders) for holders in (graph.roles.latent, graph.roles.selected)
            )
            has_arrow = any(
                edge.kind is Kind.DIRECTED and a in (edge.tail, edge.head) for edge in graph.edges
            )
            if swapped == set(graph.edges) and alike and has_arrow:
                expected.add((a, b))
        assert suggested == expected, seed


def test_connecting_many_is_connecting_each_or_nothing():
    for seed in range(300):
        rng, document = random.Random(seed), Document.of(oracle.random_graph(seed, (4, 7), bidirected=0.1))
        names, kind = rng.sample(document.graph.nodes, 4), rng.choice([Kind.DIRECTED, Kind.BIDIRECTED])
        new = [
            edge for a in names[:2] for b in names[2:] if (edge := Edge.of(a, kind, b)) not in document.edges
        ]
        try:
            expected = document
            for edge in new or [Edge(names[0], kind, names[2])]:
                expected = edits.add_edge(expected, edge)
        except DagStudioError:
            with pytest.raises(DagStudioError):
                connecting.connect(document, names[:2], kind, names[2:])
        else:
            assert connecting.connect(document, names[:2], kind, names[2:]).graph == expected.graph


def test_what_bears_on_the_question_gives_the_same_answers():
    for seed in range(120):
        document = Document.of(oracle.random_graph(seed, (4, 8), bidirected=0.1))
        if document.graph.roles.exposures and document.graph.roles.outcomes:
            whole, part = (CausalAnalysis.of(one) for one in (document, dagstudio.view(document, "relevant")))
            assert whole.colouring == part.colouring
    model = dagstudio.parse("x [e] y [o] i -> x -> y -> d; x -> c <- y")
    assert dagstudio.view(model, "relevant").graph.nodes == ("i", "x", "y")


def test_nhefs_becomes_one_box_with_two_arrows_out(example, tmp_path, cli):
    model = example("nhefs")
    (covariates,) = groups.suggestions(model)
    model = groups.assign(model, covariates, "Baseline")
    drawn = sketch_of(groups.collapse(model, ["Baseline"])).document
    assert {edge.head for edge in drawn.edges if edge.tail == "Baseline"} == {"qsmk", "wt82_71"}
    assert drawn.graph.roles.adjusted == {"Baseline"}

    dagstudio.write(model, tmp_path / "m.dagitty")
    assert cli("convert", "m.dagitty", "m.svg", "--collapse", "Baseline", "--layout", "auto")[0] == 0
    picture = (tmp_path / "m.svg").read_text("utf-8")
    assert "Baseline (9)" in picture and "Education" not in picture
    status, _, errors = cli("convert", "m.dagitty", "m.svg", "--collapse", "Base")
    assert status and "The groups are Baseline." in errors


def test_a_figure_says_when_only_some_of_a_group_are_adjusted():
    model = dagstudio.parse("x [e] y [o] a [group=G,adjusted] b [group=G] {a b} -> x -> y a -> y")
    texts = {mark.text for mark in figure(groups.collapse(model, ["G"])).marks if isinstance(mark, Text)}
    assert {"G (2)", "1 adjusted", "1 of 2"} <= texts


def test_a_groups_frame_sets_maths_and_is_gone_when_it_is_collapsed():
    model = dagstudio.parse('x [e,group="$L_t$"] a [group="$L_t$"] a -> x')
    (frame,) = frames(Geometry.of(laid_out(model, quick=True)))
    assert all(mark.runs for mark in frame.title_marks())
    outline = sketch_of(laid_out(groups.collapse(model, ["$L_t$"]), quick=True))
    assert "x" in outline.document.nodes and not frames(Geometry.of(outline.document))


def test_a_group_is_renamed_in_every_version():
    model = groups.collapse(dagstudio.parse("a [group=G] b [group=G] {a b} -> x"), ["G"])
    model = edits.remove(edits.with_diagrams(model, [model.diagram] * 2), nodes={"b"})
    renamed = groups.assign(model, ["a"], "Baseline")
    assert renamed.variables["b"].group == "Baseline"
    assert [diagram.collapsed for diagram in renamed.diagrams] == [{"Baseline"}] * 2


def test_the_title_of_a_scattered_group_keeps_clear_of_nodes():
    places = {"above": Point(0, -45), "a": Point(0, 0), "between": Point(150, 50), "b": Point(300, 100)}
    geometry = Geometry.of(
        arrange.place(dagstudio.parse("dag { a [group=G] b [group=G] above; between }"), places)
    )
    (frame,) = frames(geometry)
    assert len(frame.boxes) == 2 and geometry.node_at(frame.title, 6) is None
