from itertools import combinations, permutations

import numpy as np

import dagstudio
from dagstudio.graph import Edge, Graph, Kind
from tests import oracle

GRAPHS = [oracle.random_graph(seed, (4, 7), bidirected=0.08) for seed in range(250)]


def as_sets(lists):
    return set(map(frozenset, lists))


def test_direct_sets_meet_the_single_door_criterion():
    for graph in GRAPHS:
        (x,), (y,) = graph.roles[:2]
        rest = set(graph.edges) - {Edge(x, Kind.DIRECTED, y)}
        usable = set(graph.nodes) - oracle.descendants(graph.edges, [y]) - {x} - graph.roles.latent
        valid = {nodes for nodes in oracle.subsets(usable) if oracle.separated(rest, [x], [y], nodes)}
        if x not in oracle.descendants(graph.edges, [y]):
            assert as_sets(dagstudio.analyze(graph, limit=0).direct_sets) == oracle.minimal(valid)


def test_instruments_are_sound_and_miss_no_ancestral_one():
    for graph in [*GRAPHS, *(oracle.random_graph(seed, (5, 7), selected=0.2) for seed in range(150))]:
        (x,), (y,) = graph.roles[:2]
        causal = list(filter(oracle.is_causal, oracle.simple_paths(graph.edges, [x], [y])))
        rest = set(graph.edges) - {edges[0] for _, edges in causal}
        after = oracle.descendants(graph.edges, {node for nodes, _ in causal for node in nodes[1:]})
        selected = graph.roles.selected
        usable = (
            set() if selected & after else set(graph.nodes) - after - {x, y} - graph.roles.latent - selected
        )
        allowed = {
            (z, given)
            for z in usable
            for given in oracle.subsets(usable - {z})
            if oracle.separated(rest, [z], [y], given | selected)
            and not oracle.separated(rest, [z], [x], given | selected)
        }
        found = {
            (one.variable, frozenset(one.given)) for one in dagstudio.analyze(graph, limit=0).instruments
        }
        ancestral = {z for z, given in allowed if all(oracle.descendants(rest, [w]) & {z, y} for w in given)}
        assert found <= allowed
        assert ancestral <= {z for z, _ in found}


def test_implications_are_all_minimal_separators_and_the_basis_holds():
    for graph in GRAPHS[:120]:
        observed, analysis = set(graph.nodes) - graph.roles.latent, dagstudio.analyze(graph, limit=0)
        expected = {
            (a, b, given)
            for a, b in combinations(sorted(observed), 2)
            for given in oracle.minimal(
                {z for z in oracle.subsets(observed - {a, b}) if oracle.separated(graph.edges, [a], [b], z)}
            )
        }
        assert {(i.a, i.b, frozenset(i.given)) for i in analysis.implications} == expected
        for statement in analysis.markov_basis:
            assert oracle.separated(
                graph.edges, [statement.variable], statement.independent_of, statement.given
            )


def test_no_valid_set_has_less_variance_than_the_optimal_one():
    compared = 0
    for seed, graph in enumerate(GRAPHS):
        optimal = dagstudio.analyze(graph).optimal_set
        if optimal is None:
            continue
        rng, index, count = np.random.default_rng(seed), graph.structure.index, len(graph.nodes)
        weights, noise = np.zeros((count, count)), np.eye(count) * 3
        for tail, kind, head in graph.edges:
            if kind == "->":
                weights[index[head], index[tail]] = rng.uniform(0.3, 1.5)
            else:
                noise[index[head], index[tail]] = noise[index[tail], index[head]] = 0.6
        mixing = np.linalg.inv(np.eye(count) - weights)
        covariance = mixing @ noise @ mixing.T

        def residual(name, given, covariance=covariance, index=index):
            places = [index[other] for other in (name, *given)]
            return 1 / np.linalg.inv(covariance[np.ix_(places, places)])[0, 0]

        (x,), (y,) = graph.roles[:2]
        variances = {z: residual(y, [x, *z]) / residual(x, z) for z in oracle.valid_sets(graph)}
        assert variances[frozenset(optimal)] <= min(variances.values()) + 1e-9
        compared += 1
    assert compared > 80


def test_the_grade_of_a_control_follows_the_criterion():
    for graph in GRAPHS:
        valid, adjusted = oracle.valid_sets(graph), graph.roles.adjusted
        for control in dagstudio.analyze(graph).controls:
            states = (adjusted - {control.variable} in valid, adjusted | {control.variable} in valid)
            if any(states) and control.observed:
                assert (
                    control.grade
                    == {(True, True): "neutral", (False, True): "good", (True, False): "bad"}[states]
                )


def test_labels():
    model = dagstudio.parse(
        "x [e] y [o] i -> x -> m -> y <- p  x <- c -> y  x -> k <- y  k -> d  m -> n  y -> o  x -> f  lone"
    )
    assert {control.variable: control.label for control in dagstudio.analyze(model).controls} == {
        "i": "cause of the exposure only",
        "p": "cause of the outcome only",
        "m": "mediator",
        "c": "confounder",
        "k": "collider",
        "d": "descendant of a collider",
        "n": "descendant of a mediator",
        "o": "descendant of the outcome",
        "f": "descendant of the exposure",
        "lone": "irrelevant",
    }


def test_threats_are_exactly_the_single_changes_that_break_the_set():
    for graph in (oracle.random_graph(seed, (4, 5), bidirected=0.05) for seed in range(60)):
        threats = dagstudio.analyze(graph, limit=0).threats
        if threats is None:
            continue
        expected = set()
        for (a, b), kind in (
            (pair, kind) for pair in permutations(graph.nodes, 2) for kind in (Kind.DIRECTED, Kind.BIDIRECTED)
        ):
            dropped = {Edge(b, kind, a)} if kind is Kind.DIRECTED else set()
            variant = Graph.of(graph.nodes, {*graph.edges, Edge(a, kind, b)} - dropped, graph.roles)
            if not variant.structure.cycle and graph.roles.adjusted not in oracle.valid_sets(variant):
                expected.add(Edge.of(a, kind, b))
        assert {threat.edge for threat in threats} == expected


def test_selection_says_how_far_the_effect_is_recovered():
    def recovered(edges):
        return dagstudio.analyze(dagstudio.parse(f"x [e] y [o] s [s] x -> y {edges}")).selection.recovered

    assert [recovered(edges) for edges in ("x -> s", "x -> s <- f -> y", "y -> s")] == [
        "population",
        "strata",
        "none",
    ]
