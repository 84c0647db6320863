import ctypes
import json
import random
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln

import dagstudio
from benchmarks.studies import Study, errors, true_class
from dagstudio.api.data import load
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery import experiments
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.order import climbing
from dagstudio.discovery.order.moves import MOVES
from dagstudio.discovery.order.scoring import scoring
from dagstudio.discovery.order.terms import own_terms, terms_of
from dagstudio.discovery.result import links_of
from dagstudio.discovery.searches import fci, pc
from dagstudio.discovery.testing import independence_test
from dagstudio.graph import DataError, Edge, Graph, GraphType, Kind, Structure, members
from dagstudio.stats import compiled
from dagstudio.stats.independence import TESTS
from tests import oracle
from tests.causal.test_equivalence import mag_of
from tests.discovery.test_discovery import Oracle, dag

SCORES = {
    "bic": Study(5, 3, 300),
    "mixed": Study(5, 3, 300, discrete=0.6),
    "curved": Study(5, 3, 400, curved=1, discrete=0.2),
    "discrete": Study(5, 3, 1500, discrete=1),
}


def columns_of(frame):
    return list(load(frame).columns.values())


def climber_of(score, columns, left_alone=None):
    count = len(columns)
    return climbing.Climber(scoring(score, columns, left_alone or [None] * count), Constraints.none(count), 1)


def likelihood(score, columns, node, parents, rows):
    """From the definition, up to a constant of the node."""
    own = columns[node]
    if score == "discrete":
        shares = [np.bincount(column.codes) / len(column.codes) for column in columns]
        total = 0
        for levels in product(*(range(len(shares[parent])) for parent in parents)):
            inside, prior = rows.copy(), shares[node]
            for parent, level in zip(parents, levels, strict=True):
                inside, prior = inside & (columns[parent].codes == level), prior * shares[parent][level]
            counts = np.bincount(own.codes[inside], minlength=len(prior))
            total += (gammaln(prior + counts) - gammaln(prior)).sum()
            total -= gammaln(prior.sum() + counts.sum()) - gammaln(prior.sum())
        return total
    terms = terms_of(own, False)
    target = terms[: own_terms(own, terms), rows].T
    design = np.vstack(
        [np.ones(len(rows)), *(terms_of(columns[one], score == "curved") for one in parents)]
    ).T[rows]
    left = target - design @ np.linalg.lstsq(design, target)[0]
    return -rows.sum() / 2 * np.linalg.slogdet(left.T @ left)[1]


@pytest.mark.parametrize("score", SCORES)
def test_each_score_and_its_gains_follow_the_definition(score):
    columns = columns_of(SCORES[score].draw(1)[0])
    rows = np.arange(len(columns[0].values))
    masks = [rows % 3 > 0, None, None, rows % 4 > 0, None]
    climber = climber_of(score, columns, masks)
    for node, mask in enumerate(masks):
        sets = [parents for parents in range(32) if not parents >> node & 1]
        exact = {
            parents: likelihood(
                score, columns, node, list(members(parents)), rows >= 0 if mask is None else mask
            )
            - climber.scoring.penalties[node, list(members(parents))].sum()
            for parents in sets
        }
        found = {
            parents: climber.fits([parents * (one == node) for one in range(5)])[node] for parents in sets
        }
        for parents in sets:
            assert found[parents] - found[0] == pytest.approx(exact[parents] - exact[0], abs=1e-4)
            gains = [max(exact.get(parents ^ 1 << other, -np.inf) - exact[parents], 0) for other in range(5)]
            assert climber.gains(node, parents) == pytest.approx(gains, abs=1e-4)


@pytest.mark.parametrize(("score", "seed"), list(product(SCORES, range(3))))
def test_the_search_reaches_the_best_score_of_any_dag(score, seed):
    climber = climber_of(score, columns_of(SCORES[score].draw(seed)[0]))
    fits = [climber.fits([parents & ~(1 << node) for node in range(5)]) for parents in range(32)]

    def best_for(order):
        earlier = np.cumsum([0, *(1 << node for node in order)])
        return sum(
            max(fits[parents][node] for parents in range(32) if not parents & ~allowed)
            for node, allowed in zip(order, earlier, strict=False)
        )

    *_, (_, summit) = climber.restarts(climber.start_at(climber.first_order()), 20, 200, np.inf)
    assert summit.score == pytest.approx(max(map(best_for, permutations(range(5)))))


def test_forgetting_families_changes_nothing():
    columns, ends = columns_of(Study(70, 3, 500).draw(1)[0]), []
    for is_cramped in (False, True):
        climber = climber_of("bic", columns)
        if is_cramped:
            climber._forget(16)
        ends.append(
            list(climber.restarts(climber.start_at(climber.first_order()), 3, 3, np.inf))[-1][1].parents
        )
    assert ends[0] == ends[1]


def test_damaged_machine_code_is_not_loaded_and_whole_code_needs_no_compiler(tmp_path, monkeypatch):
    MOVES.load()
    content, kernel = MOVES.file_content(), compiled.Kernel(MOVES.function)
    monkeypatch.setattr(compiled, "_object_code", None)
    kernel._paths = [tmp_path / "damaged.o", tmp_path / "whole.o"]
    kernel._paths[0].write_bytes(content[:500] + bytes(64) + content[564:])
    assert kernel._stored() is None
    kernel._paths[1].write_bytes(content)
    kernel.load()
    assert ctypes.cast(kernel._address, ctypes.c_void_p).value


@pytest.mark.parametrize(
    ("study", "score"),
    [
        (Study(30, 5, 2000), "bic"),
        (Study(15, 3, 1000, noise="skewed"), "bic"),
        (Study(12, 3, 2000, uneven=True), "bic"),
        (Study(15, 3, 2000, discrete=0.4), "mixed"),
        (Study(12, 3, 1000, curved=1), "curved"),
        (Study(12, 3, 1500, curved=0.5, noise="skewed"), "curved"),
        (Study(12, 3, 1000, exponentiated=True), "ranks"),
    ],
)
def test_the_default_picks_its_score_and_finds_the_class(study, score):
    frame, truth = study.draw(11)
    result = dagstudio.discover(frame)
    assert (result.algorithm, result.score) == ("order", score)
    assert errors(result.graph.edges, true_class(truth)) <= 2
    assert {(one.cause, "->", one.effect) for one in result.directions} <= set(truth.edges)


def test_tables_are_picked_where_effects_do_not_add_up():
    a, b, slip = np.random.default_rng(0).integers(0, [[3], [3], [5]], (3, 2000))
    frame = pd.DataFrame({"a": a, "b": b, "c": np.where(slip, a * b % 3, 0)}).map(lambda code: "xyz"[code])
    result = dagstudio.discover(frame)
    assert (result.score, result.graph.edges) == ("discrete", (("a", "->", "c"), ("b", "->", "c")))


def test_a_direction_says_what_it_rests_on():
    rng = np.random.default_rng(0)
    normal, flat = rng.normal(size=(2, 2000)), rng.uniform(-2, 2, (2, 2000))

    def grounds(cause, effect):
        found = dagstudio.discover(pd.DataFrame({"x": cause, "w": effect}))
        assert found.graph.edges == (("w", "--", "x"),)
        return [(one.cause, one.rests_on) for one in found.directions]

    assert grounds(normal[0], 2 * abs(normal[0]) + normal[1]) == [("x", "curve")]
    assert grounds(flat[0], flat.sum(0)) == [("x", "noise")]
    assert grounds(normal[0], normal.sum(0)) == []
    assert grounds((2 * normal[0]).round(), normal.sum(0)) == []


def test_true_knowledge_does_no_harm():
    for seed in range(4):
        frame, truth = Study(25, 6, 1000).draw(seed)
        rng, arrows = random.Random(seed), [edge[::2] for edge in truth.edges]
        known = {"forbid": [pair[::-1] for pair in rng.sample(arrows, 8)], "require": rng.sample(arrows, 3)}

        def wrong(graph, truth=truth):
            skeleton = {frozenset(edge[::2]) for edge in graph.edges} ^ {
                frozenset(e[::2]) for e in truth.edges
            }
            return len(skeleton) + sum(
                (b, "->", a) in truth.edges for a, kind, b in graph.edges if kind == "->"
            )

        assert wrong(dagstudio.discover(frame, **known).graph) <= wrong(dagstudio.discover(frame).graph)


def colliders(parents):
    return {
        (a, node, b)
        for node, own in enumerate(parents)
        for a, b in combinations(members(own), 2)
        if not (parents[a] >> b | parents[b] >> a) & 1
    }


def equivalents(graph, targets):
    """Hauser and Bühlmann's definition: after each experiment, the same skeleton and the same colliders."""

    def signature(parents):
        cut = [[0 if target >> node & 1 else own for node, own in enumerate(parents)] for target in targets]
        return [
            ({frozenset((a, b)) for b, own in enumerate(one) for a in members(own)}, colliders(one))
            for one in cut
        ]

    wanted = signature(graph.structure.parents)
    for edges in product(*((edge, Edge(edge.head, Kind.DIRECTED, edge.tail)) for edge in graph.edges)):
        other = Structure.of(graph.nodes, edges)
        if not other.cycle and signature(other.parents) == wanted:
            yield other


def essential(graph, targets):
    arrows = {
        (a, b)
        for one in equivalents(graph, targets)
        for b, own in enumerate(one.parents)
        for a in members(own)
    }
    return {
        (min(a, b), Kind.UNDIRECTED, max(a, b)) if (b, a) in arrows else (a, Kind.DIRECTED, b)
        for a, b in arrows
    }


def test_the_interventional_class_follows_its_definition():
    for seed in range(80):
        graph, rng = dag(seed, (4, 6)), random.Random(seed)
        count = len(graph.nodes)
        if len(graph.edges) <= 8:
            first = rng.getrandbits(count) & rng.getrandbits(count)
            # Each variable must be left alone somewhere, but no regime need be observational.
            targets = {first, rng.getrandbits(count) & ~first if seed % 2 else 0, 1 << rng.randrange(count)}
            found = experiments.class_of(
                graph.nodes, graph.structure.parents, targets, Constraints.none(count)
            )
            assert set(links_of(found)) == essential(graph, list(targets))


def test_the_next_experiment_orients_as_many_edges_as_it_says():
    for graph in (graph for seed in range(25) if len((graph := dag(seed, (4, 6))).edges) <= 6):
        pdag = Graph.of(graph.nodes, true_class(graph), type=GraphType.PDAG)
        loose = sum(edge.kind == "--" for edge in pdag.edges)
        ranked = experiments.next_experiments(pdag)
        assert bool(ranked) == bool(loose)
        assert [one.at_least for one in ranked] == sorted((one.at_least for one in ranked), reverse=True)
        for one in ranked:
            counts = []
            for member in Pattern.class_of(graph.structure).members():
                edges = [
                    Edge(graph.nodes[a], kind, graph.nodes[b]) for a, kind, b in links_of(Pattern.of(member))
                ]
                after = essential(Graph.of(graph.nodes, edges), [0, 1 << member.index[one.variable]])
                counts.append(loose - sum(kind == "--" for _, kind, _ in after))
            assert (one.at_least, one.at_most) == (min(counts), max(counts))


def test_experiments_and_a_start_on_the_command_line(cli, tmp_path):
    model = dagstudio.parse("a -> b -> c")
    parts = [dagstudio.simulate(model, 1000), dagstudio.simulate(model, 1000, seed=2, do={"a": 1})]
    pd.concat(parts).assign(arm=[0] * 1000 + [1] * 1000).to_csv("d.csv", index=False)
    dagstudio.write(dagstudio.parse("a -> b; c"), "m.dagitty")
    arguments = ("discover", "d.csv", "--regime", "arm", "--intervened", "1", "a", "--start", "m.dagitty")
    result = json.loads(cli(*arguments, "--bootstrap", 4, "--json")[1])
    assert result["graph"]["edges"] == [["a", "->", "b"], ["b", "->", "c"]]
    assert [(one["change"], one["cause"], one["effect"]) for one in result["changes"]] == [("add", "b", "c")]
    assert result["stability"][0]["edges"] == {"->": 1}
    assert "add b → c" in cli(*arguments)[1]
    for options, words in (
        ({"intervened": [(1, "a")]}, "also name the column"),
        ({"regime": "arm", "intervened": [(7, "a")]}, "not a value of “arm”"),
        ({"regime": "arm", "intervened": [(1, "nobody")]}, "no column “nobody”"),
        ({"regime": "arm", "algorithm": "pc"}, "cannot take rows from experiments"),
    ):
        with pytest.raises(DataError, match=words):
            dagstudio.discover("d.csv", **options)


def test_no_change_is_wanted_for_a_hidden_cause_that_is_drawn():
    model = dagstudio.parse("u [latent] a <- u -> b  b -> c")
    assert dagstudio.discover(dagstudio.simulate(model, 2000), start=model).changes == []


def test_a_drawn_arrow_that_a_single_test_supports_is_not_to_be_removed():
    a, b, c = np.linalg.qr(np.random.default_rng(0).normal(size=(1000, 3)))[0].T
    frame = pd.DataFrame({"a": a, "b": b + 0.09 * a, "c": c})  # 2.8 standard errors
    result = dagstudio.discover(frame, start=dagstudio.parse("b <- a -> c"))
    assert [(one.change, one.cause, one.effect) for one in result.changes] == [("remove", "a", "c")]


def test_better_graphs_are_shown_as_they_are_found(monkeypatch):
    monkeypatch.setattr("dagstudio.discovery.discover._FIRST_LOOK", 0)
    seen, (frame, _) = [], Study(30, 8, 1000).draw(1)
    result = dagstudio.discover(frame, watch=seen.append)
    assert seen[0].stopped and not result.stopped
    assert len(seen[0].graph.edges) > len(result.graph.edges)
    assert seen[-1].graph == result.graph == dagstudio.discover(frame).graph


def test_fci_from_any_sound_dag_returns_what_fci_does():
    for seed in range(40):
        mag = mag_of(oracle.random_graph(seed, (5, 6), latent=0, bidirected=0.15))
        test, names, count = Oracle(mag.structure), list(mag.nodes), len(mag.nodes)
        order, parents = random.Random(seed).sample(range(count), count), [0] * count
        for place, node in enumerate(order):
            for other in order[:place]:
                parents[node] |= (not test.p_value(node, other, set(order[:place]) - {other})) << other
        arguments = (test, names, 0.5, Constraints.none(count))
        assert fci.from_dag(*arguments, parents).links == fci.search(*arguments).links


def rare_events(seed, mixed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"e{number}": 1 * (rng.random(1000) < 0.01) for number in range(8)})
    return frame.assign(cost=rng.lognormal(size=1000)) if mixed else frame


@pytest.mark.parametrize("mixed", [False, True])
def test_rare_events_make_no_edges_and_the_tests_hold_their_level(mixed):
    frames = [rare_events(seed, mixed) for seed in range(15)]
    assert (
        sum(
            len(dagstudio.discover(one, algorithm=name).graph.edges)
            for one in frames
            for name in ("order", "ges")
        )
        <= 1
    )
    for given in ([], [7]):
        tests = [independence_test("guarded", columns_of(frame), 1) for frame in frames]
        p_values = np.array(
            [test.p_value(a, b, given) for test in tests for a, b in combinations(range(7), 2)]
        )
        assert np.mean(p_values < 0.05) <= 0.07 and np.mean(p_values < 0.01) <= 0.02
    linked = frames[0].assign(e1=frames[0].e0 * (np.arange(1000) % 5 > 0) | frames[0].e1)
    for algorithm in ("order", "pc"):
        assert ("e0", "e1") in {
            tuple(sorted(edge[::2])) for edge in dagstudio.discover(linked, algorithm=algorithm).graph.edges
        }


@pytest.mark.parametrize("name", ["chisq", "gsq", "fisherz"])
def test_each_test_takes_the_rows_that_are_complete_for_it(name):
    frame, _ = Study(7, 2, 400, discrete=name != "fisherz", levels=(2, 3, 5), gaps=0.1).draw(1)
    columns = columns_of(frame)
    test = independence_test(name, columns, 1)
    for size in range(5):
        for a, b, *given in random.Random(size).choices(list(permutations(range(7), size + 2)), k=8):
            rows = frame.iloc[:, [a, b, *given]].notna().all(axis=1).to_numpy()
            plain = TESTS[name]([column.taken(rows) for column in columns])
            if name == "fisherz":
                plain = TESTS[name]([columns[place].taken(rows) for place in (a, b, *given)])
            expected = (
                plain.p_value(0, 1, range(2, size + 2)) if name == "fisherz" else plain.p_value(a, b, given)
            )
            assert test.p_value(a, b, given) == pytest.approx(expected)


@pytest.mark.parametrize(("algorithm", "most"), [("order", 3), ("ges", 12), ("pc", 14)])
def test_a_table_with_almost_no_complete_row_is_searched(algorithm, most):
    frame, truth = Study(30, 2, 1000, discrete=0.3, gaps=0.18).draw(1)
    assert len(frame.dropna()) < 10
    result = dagstudio.discover(frame, algorithm=algorithm, alpha=0.01)
    assert result.n == 1000
    assert (
        len({frozenset(edge[::2]) for edge in result.graph.edges} ^ {frozenset(e[::2]) for e in truth.edges})
        <= most
    )


def test_more_columns_than_rows_give_few_edges_in_noise():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 150))).add_prefix("v")
    assert len(dagstudio.discover(noise).graph.edges) <= 4


def test_a_result_that_no_dag_fits_says_so_and_can_be_reported(tmp_path):
    ring = dagstudio.parse("pdag { a -- b -- c -- d -- a }").graph
    neighbours = np.roll(np.eye(4), 1, 0) + np.roll(np.eye(4), -1, 0)
    values = np.random.default_rng(0).multivariate_normal(
        [0] * 4, np.linalg.inv(np.eye(4) + 0.4 * neighbours), 3000
    )
    frame = pd.DataFrame(values, columns=list("abcd"))
    result = dagstudio.discover(frame, algorithm=pc.PC.name)
    assert result.graph == ring and "No DAG fits" in result.notes[-1] and not result.next_experiments
    for data in (None, frame):
        dagstudio.report(result.graph, tmp_path / "r.html", data)
        assert "No DAG fits" in (tmp_path / "r.html").read_text("utf-8")
