from itertools import islice, pairwise

import pytest

from dagstudio.causal import paths
from dagstudio.causal.colouring import colour
from dagstudio.causal.path import open_path
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Graph, Kind, Roles
from dagstudio.graph.reach import separated
from tests import oracle

GRAPHS = [oracle.random_graph(seed, (3, 7), several=seed % 3 == 0) for seed in range(900)]


def by_definition(graph):
    every = list(oracle.simple_paths(graph.edges, graph.roles.exposures, graph.roles.outcomes))
    opened = [path for path in every if oracle.is_open(graph.edges, path, graph.roles.adjusted)]
    return every, [p for p in opened if oracle.is_causal(p)], [p for p in opened if not oracle.is_causal(p)]


def plain(found):
    return [(tuple(path.nodes), tuple(path.edges)) for path in found]


def test_colouring_marks_exactly_the_edges_of_open_simple_paths():
    for graph in GRAPHS:
        _, causal, biasing = by_definition(graph)
        causal, biasing = ({edge for _, edges in group for edge in edges} for group in (causal, biasing))
        question = Question(graph)
        found = colour(question)
        either_way = causal if question.given & question.affected else set()
        assert found.causal == causal, graph
        assert biasing - either_way <= found.biasing <= biasing, graph


def test_each_list_holds_its_paths_once_short_before_long():
    for graph in GRAPHS:
        question = Question(graph)
        listers = (paths.paths_by_length, paths.causal_paths, paths.biasing_paths)
        for lister, expected in zip(listers, by_definition(graph), strict=True):
            found = plain(lister(question))
            assert sorted(found) == sorted(expected), graph
            assert [len(nodes) for nodes, _ in found] == sorted(len(nodes) for nodes, _ in found)


def test_paths_know_their_kind_and_state():
    for graph in GRAPHS[:300]:
        for path in paths.all_paths(Question(graph)):
            raw = (path.nodes, path.edges)
            assert path.open == oracle.is_open(graph.edges, raw, graph.roles.adjusted)
            assert (path.kind == "causal") == oracle.is_causal(raw)
            assert (path.kind == "backdoor") == oracle.points_at(path.edges[0], path.nodes[0])


def test_no_path_is_lost_when_patience_runs_out(monkeypatch):
    monkeypatch.setattr(paths, "PATIENCE", 0)
    for graph in GRAPHS:
        assert sorted(plain(paths.biasing_paths(Question(graph)))) == sorted(by_definition(graph)[2])


def test_separation_and_its_witness():
    for graph in GRAPHS:
        question = Question(graph)
        query = (question.structure, question.exposures, question.outcomes, question.given)
        _, causal, biasing = by_definition(graph)
        witness = open_path(*query)
        assert separated(*query) == (not causal + biasing) == (witness is None)
        if witness:
            assert plain([witness])[0] in causal + biasing


@pytest.mark.parametrize("bridge", [False, True])
def test_a_billion_causal_paths_do_not_hide_the_biasing_ones(bridge):
    joints = [f"j{number}" for number in range(31)]
    arrows = [pair for a, b in pairwise(joints) for side in "lr" for pair in ((a, a + side), (a + side, b))]
    arrows += [("j30", "d")] + [("j29l", "j29r")] * bridge
    roles = Roles(frozenset({"j0"}), frozenset({"j30"}), frozenset({"d"}))
    question = Question(Graph.of(edges=[Edge(a, Kind.DIRECTED, b) for a, b in arrows], roles=roles))
    kinds = [path.kind for path in islice(paths.all_paths(question), 5)]
    assert kinds == ["other" if bridge else "causal"] * 5
