"""What keeps large graphs quick must not change an answer."""

import random
from itertools import pairwise

import dagstudio
from dagstudio.causal import halving, identify, paths, robustness
from dagstudio.causal.question import Question
from tests import oracle


def test_blocks_find_what_one_at_a_time_would():
    for seed in range(100):
        rng = random.Random(seed)
        nodes = rng.sample(range(20), 12)
        remedies = [sum(1 << node for node in rng.sample(nodes, rng.randint(1, 3))) for _ in range(4)]

        def works(chosen, remedies=remedies):
            return any(chosen & remedy == remedy for remedy in remedies)

        kept = sum(1 << node for node in nodes)
        for node in nodes:
            kept = kept & ~(1 << node) if works(kept & ~(1 << node)) else kept
        assert halving.fewest(nodes, works) == kept
        assert list(halving.each_enough(nodes, works)) == [node for node in nodes if works(1 << node)]


def test_threats_among_the_nearest_are_those_of_the_whole_graph(monkeypatch):
    graphs = [oracle.random_graph(seed, (7, 10), bidirected=0.04) for seed in range(300)]
    valid = [graph for graph in graphs if dagstudio.analyze(graph).valid]
    everything = [robustness.Robustness(Question(graph)).threats for graph in valid]
    monkeypatch.setattr(robustness, "NEAREST", 5)
    assert len(valid) > 20
    for graph, threats in zip(valid, everything, strict=True):
        near = robustness.Robustness(Question(graph))
        scope = {graph.nodes[node] for node in near.scope}
        assert set(near.threats) == {one for one in threats if {one.edge.tail, one.edge.head} <= scope}


def test_no_path_is_lost_when_long_ones_go_unordered(monkeypatch):
    monkeypatch.setattr(paths, "ORDERED", 3)
    for seed in range(60):
        graph = oracle.random_graph(seed)
        expected = [list(edges) for _, edges in oracle.simple_paths(graph.edges, *graph.roles[:2])]
        assert sorted(path.edges for path in dagstudio.analyze(graph, limit=0).paths) == sorted(expected)


def chain(length, extra):
    names = [f"v{number}" for number in range(length)]
    arrows = " ".join(f"{a} -> {b}" for a, b in pairwise(names))
    return dagstudio.parse(f"dag {{ v0 [exposure] {names[-1]} [outcome] {arrows} {extra} }}")


def test_a_long_chain_gets_a_short_formula():
    assert len(dagstudio.analyze(chain(500, "v0 <-> v499")).formula.text) < 80


def test_a_formula_past_the_limit_is_said_to_exist(monkeypatch):
    monkeypatch.setattr(identify, "MAX_FORMULA_VARIABLES", 5)
    analysis = dagstudio.analyze(chain(30, " ".join(f"v{n} <-> v{n + 2}" for n in range(28))))
    assert analysis.to_json(["identifiable", "formula"]) == {
        "identifiable": True,
        "formula": None,
        "truncated": ["formula"],
    }
