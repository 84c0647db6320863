import json
import operator
import random
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from causallearn.score.LocalScoreFunction import local_score_BDeu
from causallearn.search.ConstraintBased.PC import pc as reference_pc
from causallearn.search.ScoreBased.GES import ges as reference_ges

import dagstudio
from benchmarks.discovery import links_in
from dagstudio.api.data import load
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import causal_learn
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.discover import discover
from dagstudio.discovery.result import links_of
from dagstudio.discovery.scores import Bdeu
from dagstudio.discovery.searches import fci, pc
from dagstudio.graph import DataError, Edge, Kind, Structure
from dagstudio.graph.reach import separated
from dagstudio.project import Document, proposals
from dagstudio.project.settings import DiscoverySettings, Knowledge
from dagstudio.stats import independence, resampling
from dagstudio.tables.table import Column
from tests import oracle
from tests.causal.test_equivalence import mag_of


class Oracle(independence.Test):
    def __init__(self, structure):
        self.structure = structure

    def p_value(self, a, b, given):
        return float(separated(self.structure, 1 << a, 1 << b, sum(1 << node for node in given)))


def with_oracle(search, graph):
    return search(Oracle(graph.structure), list(graph.nodes), 0.5, Constraints.of(Knowledge(), graph.nodes))


def dag(seed, size=(5, 8)):
    return oracle.random_graph(seed, size, bidirected=0, latent=0)


def sample(seed, rows=300, size=(5, 8)):
    return dagstudio.simulate(Document.of(dag(seed, size)), rows, seed)


def test_pc_with_an_oracle_returns_the_true_class():
    for graph in map(dag, range(80)):
        assert with_oracle(pc.search, graph).links == links_of(Pattern.class_of(graph.structure))


def true_marks(mag):
    """The marks that all equivalent MAGs share."""
    count = len(mag.nodes)
    queries = [
        (1 << a, 1 << b, z)
        for a, b in combinations(range(count), 2)
        for z in range(1 << count)
        if not z & (1 << a | 1 << b)
    ]
    holding = [query for query in queries if separated(mag.structure, *query)]
    failing, marks = set(queries).difference(holding), {}
    for edges in product(
        *(
            (Edge(a, Kind.DIRECTED, b), Edge(b, Kind.DIRECTED, a), Edge(a, Kind.BIDIRECTED, b))
            for a, _, b in mag.edges
        )
    ):
        other = Structure.of(mag.nodes, edges)
        if other.cycle or any(other.ancestors(1 << node) & other.siblings[node] for node in range(count)):
            continue
        if all(separated(other, *query) for query in holding) and not any(
            separated(other, *query) for query in failing
        ):
            for a, kind, b in edges:
                for pair, mark in zip(((a, b), (b, a)), kind.marks, strict=True):
                    marks[pair] = mark if marks.get(pair, mark) == mark else "@"
    return marks


def test_fci_with_an_oracle_returns_the_true_class():
    # causal-learn's FCI misses a mark on the last two.
    for seed in (*range(30), 104, 257):
        mag = mag_of(oracle.random_graph(seed, (5, 6), latent=0, bidirected=0.15))
        if len(mag.edges) <= 7 or seed > 100:
            links = [(mag.nodes[a], kind, mag.nodes[b]) for a, kind, b in with_oracle(fci.search, mag).links]
            assert {
                pair: mark
                for a, kind, b in links
                for pair, mark in zip(((a, b), (b, a)), kind.marks, strict=True)
            } == true_marks(mag)


def test_pc_and_ges_agree_with_causal_learn():
    for seed in range(4):
        frame = sample(seed, 1000).sort_index(axis=1)
        names = list(frame)
        marks = reference_pc(frame.to_numpy(), show_progress=False).G.graph
        skeleton = {frozenset(edge[::2]) for edge in dagstudio.discover(frame, algorithm="pc").graph.edges}
        assert skeleton == {frozenset((names[a], names[b])) for a, b in np.argwhere(marks)}
        expected = {
            Edge.of(names[a], kind, names[b])
            for a, kind, b in links_in(reference_ges(frame.to_numpy())["G"].graph)
        }
        assert set(dagstudio.discover(frame, algorithm="ges").graph.edges) == expected


def test_bdeu_agrees_with_causal_learn():
    data = np.random.default_rng(0).integers(0, 3, (200, 3))
    ours = Bdeu([Column(str(place), 1.0 * data[:, place]) for place in range(3)]).local(0, 0b110)
    flat = {"sample_prior": 1, "structure_prior": 1, "r_i_map": dict.fromkeys(range(3), 3)}
    assert ours == pytest.approx(-abs(local_score_BDeu(data, 0, [1, 2], flat)) - 2 * np.log(0.5))


@pytest.mark.parametrize("algorithm", ["pc", "fci", "ges", "order", "order-fci"])
def test_no_cycle_no_dependence_on_order_and_knowledge_is_honoured(algorithm):
    for seed in range(12):
        frame, rng = sample(seed, 60), random.Random(seed)
        plain = dagstudio.discover(frame, algorithm=algorithm).graph
        assert not plain.structure.cycle
        assert dagstudio.discover(frame.iloc[:, ::-1], algorithm=algorithm).graph == plain
        order = rng.sample(list(frame), frame.shape[1])
        pairs = rng.sample(list(combinations(order, 2)), 6)
        tiers = [order[:2], order[3:]] if seed % 2 else []
        forbidden = [*pairs[2:], *(pair[::-1] for pair in pairs[3:5])]
        graph = dagstudio.discover(
            frame, algorithm=algorithm, require=pairs[:2], forbid=forbidden, tier=tiers
        ).graph
        assert not graph.structure.cycle
        assert {(a, "->", b) for a, b in pairs[:2]} <= set(graph.edges)
        possible = {edge[::2] for edge in graph.edges if edge.kind != "<->"} | {
            edge[::-2] for edge in graph.edges if edge.kind in ("--", "@-@")
        }
        assert not possible & {*forbidden, *(product(*tiers[::-1]) if tiers else ())}


def test_lingam_gives_directions_only_where_the_noise_is_not_gaussian():
    def found(family, algorithm):
        model = dagstudio.parse(f"{{a b c}} [family={family}] a -> b -> c")
        return dagstudio.discover(dagstudio.simulate(model, 2000) * [1, 1e6, 1e-3], algorithm=algorithm)

    assert (
        found("skewed", "lingam").graph.edges
        == found("uniform", "ica-lingam").graph.edges
        == (("a", "->", "b"), ("b", "->", "c"))
    )
    assert {edge.kind for edge in found("gaussian", "lingam").graph.edges} == {"--"}


def test_additive_noise_finds_a_nonlinear_direction():
    rng = np.random.default_rng(0)
    cause = rng.uniform(-2, 2, 200)
    forward, backward = causal_learn.additive_noise(
        Column("x", cause), Column("y", cause**3 + rng.uniform(-2, 2, 200)), 1
    )
    assert forward > 0.05 > backward


def test_boss_is_seeded_and_leaves_the_global_state_alone():
    frame, state = sample(3), random.getstate()
    assert len({dagstudio.discover(frame, algorithm="boss").graph for _ in range(2)}) == 1
    assert random.getstate() == state


def test_discrete_and_mixed_columns_get_suitable_defaults():
    frame = dagstudio.simulate(
        dagstudio.parse("{a b c} [family=binary] a -> c [beta=2] b -> c [beta=2] d"), 3000
    )
    for data, expected in (
        (frame.drop(columns="d"), ("ges", None, "discrete")),
        (frame.assign(e=list("xyz") * 1000), ("ges", None, "mixed")),
        (frame.assign(e=list("xyz") * 1000), ("pc", "guarded", None)),
    ):
        result = dagstudio.discover(data, algorithm=expected[0], alpha=0.01)
        assert (result.algorithm, result.test, result.score) == expected
        assert result.graph.edges == (("a", "->", "c"), ("b", "->", "c"))


def test_unfit_columns_are_set_aside_by_name():
    frame = sample(1)
    frame.iloc[0, 0] = None
    result = dagstudio.discover(
        frame.assign(flat=3, number=range(300), who=[f"p{n}" for n in range(300)]), algorithm="pc"
    )
    assert (result.graph.nodes, result.dropped) == (tuple(sorted(frame)), 0)
    assert all(name in " ".join(result.notes) for name in ("flat", "number", "who"))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"algorithm": "boss", "forbid": [("A", "B")]}, "cannot take background knowledge"),
        ({"require": [("A", "B")], "forbid": [("A", "B")]}, "both required and forbidden"),
        ({"require": [("A", "B"), ("B", "C")], "tier": [["C"], ["A"]]}, "“A” back in time to “C”"),
        ({"require": [("A", "B"), ("B", "A")]}, "cycle"),
        ({"forbid": [("A", "nobody")]}, "no column “nobody”"),
    ],
)
def test_knowledge_that_cannot_be_honoured_is_refused(options, words):
    with pytest.raises(DataError, match=words):
        dagstudio.discover(sample(1), **options)


def test_the_range_of_effects_across_a_class():
    frame = dagstudio.simulate(dagstudio.parse("x -> y [beta=2]"), 5000)
    effects = dagstudio.effect_range(dagstudio.discover(frame, algorithm="pc").graph, frame, "x", "y")
    assert [one.estimate for one in effects] == pytest.approx([0, 2], abs=0.05)


def test_stability_is_the_same_here_and_on_a_cluster(cli):
    from distributed import LocalCluster

    sample(2).to_csv("d.csv", index=False)
    arguments = ("discover", "d.csv", "--algorithm", "pc", "--bootstrap", 8, "--json")
    here = json.loads(cli(*arguments)[1])["stability"]
    with LocalCluster(
        n_workers=1,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        processes=False,
        protocol="tcp://",
    ) as cluster:
        assert json.loads(cli(*arguments, "--scheduler", cluster.scheduler_address)[1])["stability"] == here
    assert here[0]["frequency"] == 1


def test_a_rare_value_does_not_stop_the_resampling():
    frame = dagstudio.simulate(dagstudio.parse("a -> b [beta=1]"), 200)
    frame["rare"] = np.arange(200) == 7
    run = discover(load(frame), DiscoverySettings(algorithm="pc", bootstrap=20), Knowledge())
    assert sum(share for a, _, b, share in run.stability if {a, b} == {"a", "b"}) == pytest.approx(1)


def test_accepting_an_arrow_keeps_a_hidden_cause_and_borrows_no_justification():
    model = dagstudio.parse('dag { x <-> y; y -> x [notes="a trial"] }')
    found = Edge("x", Kind.DIRECTED, "y")
    accepted = proposals.accept(model, [(model.graph.edges, found)])
    assert set(accepted.edges) == {found, Edge("x", Kind.BIDIRECTED, "y")}
    assert accepted.edges[found].notes == "It replaces y -> x, noted: a trial"
    assert [edge for edge, info in accepted.edges.items() if info.discovered] == [found]


def test_a_hub_does_not_make_the_search_endless():
    star = dagstudio.parse(" ".join(f"hub -> v{number} [beta=0.5]" for number in range(40)))
    run = discover(load(dagstudio.simulate(star, 3000)), DiscoverySettings("pc", alpha=0.001), Knowledge())
    assert sum("hub" in edge for edge in run.edges) == 40
    assert any("tried for hub," in note for note in run.notes)


def test_resampling_in_the_bundles_processes_gives_the_same_draws(monkeypatch):
    draw = operator.methodcaller("random")
    here = resampling.resample("", draw, 8, 1, cells=1)
    monkeypatch.setattr(resampling, "WORTH_PROCESSES", 0)
    monkeypatch.setattr(resampling, "sys", SimpleNamespace(frozen=True))
    assert resampling.resample("", draw, 8, 1, cells=1) == here


@pytest.mark.parametrize("algorithm", ["boss", "order"])
def test_a_search_over_orders_is_not_swayed_by_rounding(algorithm):
    for seed in range(8):
        frame = sample(seed)
        assert (
            len({dagstudio.discover(one, algorithm=algorithm).graph for one in (frame, frame * 1.1 + 0.1)})
            == 1
        )


def test_boss_finds_the_true_class():
    frame = dagstudio.simulate(dagstudio.parse("a -> b -> c -> e <- d e -> f"), 3000)
    assert (
        dagstudio.discover(frame, algorithm="boss").graph
        == dagstudio.parse("pdag { a -- b -- c -> e <- d e -> f }").graph
    )


@pytest.mark.parametrize("algorithm", ["pc", "fci", "order"])
def test_columns_that_are_never_recorded_together_make_no_collider(algorithm):
    frame = dagstudio.simulate(dagstudio.parse("a -> b -> c"), 2000)
    frame.loc[:999, "a"] = frame.loc[1000:, "c"] = np.nan
    result = dagstudio.discover(frame, algorithm=algorithm)
    assert [(a + b, ">" in kind) for a, kind, b in result.graph.edges] == [("ab", False), ("bc", False)]
    assert "Too few rows record “a” with “c”" in result.notes[-1]


def test_the_tests_after_an_order_search_keep_a_curve_that_has_no_trend():
    x, first, second = np.random.default_rng(0).normal(size=(3, 1500))
    frame = pd.DataFrame({"x": x, "y": 2 * abs(x) + first, "z": 2 * abs(x) + first + x + second})
    result = dagstudio.discover(frame, hidden_causes=True)
    assert (result.score, len(result.graph.edges)) == ("curved", 3)
