import random
from itertools import combinations, product

import pytest

import dagstudio
from dagstudio.causal import adjustment, views
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Graph, GraphError, GraphType, Kind
from tests import oracle

DAGS = [
    oracle.random_graph(seed, (4, 6), bidirected=0, latent=0, several=seed % 4 == 0) for seed in range(260)
]
DAGS = [dag for dag in DAGS if len(dag.edges) <= 9]


def colliders(edges):
    pairs = {frozenset(edge[::2]) for edge in edges}
    return {
        (frozenset((a.tail, b.tail)), a.head)
        for a, b in combinations(edges, 2)
        if a.head == b.head and frozenset((a.tail, b.tail)) not in pairs
    }


def equivalent_dags(dag):
    for edges in product(*((edge, Edge(edge.head, edge.kind, edge.tail)) for edge in dag.edges)):
        if colliders(edges) == colliders(dag.edges):
            if not (member := Graph.of(dag.nodes, edges, dag.roles)).structure.cycle:
                yield member


def test_members_of_a_class_and_sets_valid_in_all_of_them():
    for seed, dag in enumerate(DAGS):
        known = set(random.Random(seed).sample(dag.edges, min(seed % 3, len(dag.edges))))
        members = [member for member in equivalent_dags(dag) if known <= set(member.edges)]
        pattern = Pattern.class_of(dag.structure)
        for edge in known:
            pattern.orient(dag.structure.index[edge.tail], dag.structure.index[edge.head])
        assert sorted(sorted(edges_of(member)) for member in pattern.members()) == sorted(
            list(m.edges) for m in members
        )
        question = Question(views.with_edges(dag, edges_of(pattern.structure), GraphType.PDAG))
        valid = set.intersection(*map(oracle.valid_sets, members))
        assert oracle.named(question, adjustment.minimal_sets(question)) == oracle.minimal(valid), (
            question.graph
        )
        for nodes in oracle.subsets(question.names(question.observed & ~question.ends)):
            assert adjustment.is_valid(question, dag.structure.encode(nodes)) == (nodes in valid)


def mag_of(dag):
    observed = set(dag.nodes) - dag.roles.latent
    edges = []
    for a, b in combinations(sorted(observed), 2):
        if not any(
            oracle.separated(dag.edges, [a], [b], given) for given in oracle.subsets(observed - {a, b})
        ):
            a, b = (b, a) if a in oracle.descendants(dag.edges, [b]) else (a, b)
            edges.append(
                Edge(a, Kind.DIRECTED if b in oracle.descendants(dag.edges, [a]) else Kind.BIDIRECTED, b)
            )
    return Graph.of(observed, edges, dag.roles._replace(latent=frozenset()), GraphType.MAG)


def test_a_set_for_a_mag_is_valid_in_the_dag_behind_it():
    found = 0
    for dag in (oracle.random_graph(seed, (4, 6), latent=0.3) for seed in range(200)):
        sets = set(map(frozenset, dagstudio.analyze(mag_of(dag)).minimal_sets))
        assert sets <= oracle.valid_sets(dag)
        found += bool(sets)
    assert found > 30


@pytest.mark.parametrize(
    ("text", "sets", "undecided"),
    [
        ("mag { x -> y }", [], [("x", "->", "y")]),
        ("mag { v -> x -> y }", [[]], []),
        ("pag { v @-> x <-@ w  x -> y  w -> y }", [["w"]], []),
        ("pag { x @-@ v @-@ y }", [], [("v", "@-@", "x")]),
        ("pag { x @-> c <-@ y }", [[]], []),
    ],
)
def test_amenability(text, sets, undecided):
    analysis = dagstudio.analyze(dagstudio.parse(text), exposure="x", outcome="y")
    assert (analysis.minimal_sets, analysis.undecided_edges) == (sets, undecided)
    assert analysis.frontdoor_sets is analysis.instruments is analysis.direct_sets is None


@pytest.mark.parametrize(
    "text", ["pdag { a -- b -- c -- d -- a }", "mag { a -> b -> c a <-> c }", "dag { a -- b }"]
)
def test_a_graph_that_is_not_of_its_type_is_refused(text):
    with pytest.raises(GraphError):
        dagstudio.analyze(dagstudio.parse(text))


def test_the_projection_keeps_every_separation_among_observed_variables():
    for graph in (oracle.random_graph(seed, (4, 6), latent=0.5) for seed in range(100)):
        projected = views.observed_projection(Question(graph))
        for a, b in combinations(projected.nodes, 2):
            for given in oracle.subsets(set(projected.nodes) - {a, b}):
                assert oracle.separated(graph.edges, [a], [b], given) == oracle.separated(
                    projected.edges, [a], [b], given
                )


def test_intervention_and_moral_views():
    model = dagstudio.parse("x [e] a -> x -> y <- b  x <-> b")
    assert dagstudio.view(model, "do").graph.edges == (("b", "->", "y"), ("x", "->", "y"))
    assert {edge.tail + edge.head for edge in dagstudio.view(model, "moral").graph.edges} == {
        "ab",
        "ax",
        "bx",
        "by",
        "xy",
    }
