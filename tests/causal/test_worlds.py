"""The single-world intervention graph and the twin network, as graphs and as figures."""

import pytest

import dagstudio
from dagstudio import formats
from dagstudio.causal import adjustment
from dagstudio.causal.question import Question
from dagstudio.causal.worlds import single_world, twin_network
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.layout import laid_out
from dagstudio.graph import QuestionError
from dagstudio.graph.reach import separated
from tests.oracle import random_graph

CONFOUNDED = "dag { X [exposure] Y [outcome] X <- Z -> Y X -> M -> Y X <-> W M <-> Y }"


@pytest.mark.parametrize("build", [single_world, twin_network])
def test_exchangeability_is_the_back_door_criterion(build):
    verdicts = set()
    for seed in range(300):
        question = Question(random_graph(seed))
        if question.adjusted & question.affected or not question.outcomes & question.affected:
            continue
        graph = build(question).graph
        is_exchangeable = separated(graph.structure, *map(graph.structure.encode, graph.roles[:3]))
        assert is_exchangeable == adjustment.blocks_bias(question, question.adjusted), seed
        verdicts.add(is_exchangeable)
    assert verdicts == {True, False}


def test_a_split_node_keeps_its_causes_and_hands_on_its_effects():
    split = dagstudio.view(dagstudio.parse(CONFOUNDED), "swig")
    edges = {" ".join(edge) for edge in split.graph.edges}
    assert edges == {"Z -> X", "Z -> Y", "do(X) -> M", "M -> Y", "W <-> X", "M <-> Y"}
    assert split.labels == {"do(X)": "x", "M": "M(x)", "Y": "Y(x)"}
    with pytest.raises(QuestionError, match="split already"):
        dagstudio.view(split, "swig")


def test_labels_name_only_the_interventions_that_reach_a_variable():
    model = dagstudio.parse("dag { A0 [exposure] A1 [exposure] Y [outcome] A0 -> L -> A1 -> Y }")
    split = dagstudio.view(model, "swig")
    assert [split.caption(name) for name in ("L", "A1", "Y")] == ["L(a0)", "A1(a0)", "Y(a1)"]
    assert split.graph.roles.adjusted == {"do(A0)", "do(A1)"}


def test_the_halves_stay_side_by_side_through_a_layout_and_a_file():
    split = dagstudio.view(dagstudio.parse(CONFOUNDED), "swig")
    written = dagstudio.parse(formats.render(split, formats.FORMATS["dagitty"]).decode())
    for document in (split, laid_out(split, "down", quick=True), written):
        left, right = (Geometry.of(document).nodes[name] for name in ("X", "do(X)"))
        assert (left.half, right.half) == (-1, 1) and left.centre.y == pytest.approx(right.centre.y)
        assert 0 < right.bounds.left - left.bounds.right < 8
    for name in ("svg", "tikz"):
        assert formats.render(split, formats.FORMATS[name])


def test_twins_share_their_noise_and_what_the_exposure_does_not_affect():
    both = dagstudio.view(dagstudio.parse(CONFOUNDED), "twin")

    def parents(name):
        return {edge.tail for edge in both.graph.edges if edge.head == name}

    assert parents("Y*") == {"M*", "Z", "U(Y)", "U(M, Y)"} and parents("Y") == {"M", "Z", "U(Y)", "U(M, Y)"}
    assert not parents("X*") and both.caption("X*") == "X = x" and "U(Y)" in both.graph.roles.latent
    assert both.position("Y*") == (both.position("Y").x, -both.position("Y").y)
