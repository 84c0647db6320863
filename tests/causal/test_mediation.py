"""Direct and indirect effects, against every unit of small structural models."""

import random
from itertools import combinations, pairwise, product

import networkx as nx
import numpy as np
import pytest

import dagstudio
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.colouring import colour_mediation
from dagstudio.causal.mediation import Mediation, NotAMediator
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import Reason
from dagstudio.graph import Edge, Graph, Kind, Roles


def mediation_in(text, mediators="m", interventional=False):
    graph = dagstudio.parse(f"dag {{ x [exposure] y [outcome] {text} }}").graph
    return Mediation(Question(graph), list(mediators), interventional)


def random_mediation(seed, interventional):
    rng = random.Random(seed)
    while True:
        order = rng.sample("abcd", 4)
        order.insert(rng.randrange(3), "x")
        order.insert(rng.randrange(4, 6), "y")
        edges = [Edge(a, Kind.DIRECTED, b) for a, b in combinations(order, 2) if rng.random() < 0.55]
        edges += [
            Edge.of(a, Kind.BIDIRECTED, b) for a, b in rng.sample(list(combinations(order, 2)), seed % 3)
        ]
        latent = frozenset(name for name in "abcd" if rng.random() < 0.15)
        question = Question(Graph.of(order, edges, Roles(frozenset("x"), frozenset("y"), latent=latent)))
        if offered := question.names(question.mediators & question.observed):
            chosen = rng.sample(offered, rng.randint(1, min(2, len(offered))))
            return Mediation(question, chosen, interventional)


class Units:
    """Every combination of noise, with its chance. Noise 0 and 1 set a variable outright, so nothing is impossible."""

    def __init__(self, graph, seed):
        rng = np.random.default_rng(seed)
        self.order = [graph.nodes[node] for node in graph.structure.order]
        hidden = [edge for edge in graph.edges if edge.kind is Kind.BIDIRECTED]
        sizes = dict.fromkeys(self.order, 4) | dict.fromkeys(hidden, 2)
        self.noise = dict(zip(sizes, np.indices(sizes.values()).reshape(len(sizes), -1), strict=True))
        self.chance = np.prod([rng.dirichlet([4] * size)[self.noise[one]] for one, size in sizes.items()], 0)
        self.causes, self.tables = {}, {}
        for name in self.order:
            causes = [edge.tail for edge in graph.edges if edge.kind is Kind.DIRECTED and edge.head == name]
            self.causes[name] = causes + [edge for edge in hidden if name in (edge.tail, edge.head)]
            self.tables[name] = rng.integers(0, 2, (4, *[2] * len(self.causes[name])))
            self.tables[name][0], self.tables[name][1] = 0, 1
        self.seen = self.world({})

    def world(self, do):
        values = dict(self.noise)
        for name in self.order:
            own = self.tables[name][(self.noise[name], *(values[cause] for cause in self.causes[name]))]
            values[name] = 0 * own + do[name] if name in do else own
        return values

    def where(self, setting, world=None):
        return np.all(
            [self.chance > 0, *((world or self.seen)[name] == at for name, at in setting.items())], 0
        )

    def mean(self, values, given):
        rows = self.where(given)
        return self.chance[rows] @ values[rows] / self.chance[rows].sum()


def settings(names):
    return [dict(zip(names, values, strict=True)) for values in product((0, 1), repeat=len(names))]


def by_formula(units, covariates, later, mediators):
    """The exposure is 1 for the outcome, and 0 for the mediators."""
    return sum(
        units.mean(units.where(z), {})
        * units.mean(units.where(w), z | {"x": 1})
        * units.mean(units.where(m), z | {"x": 0})
        * units.mean(units.seen["y"], z | w | m | {"x": 1})
        for z, w, m in product(*map(settings, (covariates, later, mediators)))
    )


def by_definition(units, covariates, mediators, interventional):
    unexposed = units.world({"x": 0})
    if not interventional:
        return units.mean(units.world({"x": 1} | {name: unexposed[name] for name in mediators})["y"], {})
    return sum(
        units.mean(units.where(z), {})
        * units.mean(units.where(m, unexposed), z)
        * units.mean(units.world(m | {"x": 1})["y"], z)
        for z, m in product(*map(settings, (covariates, mediators)))
    )


@pytest.mark.parametrize("interventional", [False, True])
def test_every_valid_set_gives_the_true_effect_and_one_is_found_if_there_is_any(interventional):
    checked = with_later = 0
    for seed in range(250):
        mediation = random_mediation(seed, interventional)
        question, names = mediation.question, mediation.question.names
        valid = [nodes for nodes in range(64) if mediation.blocks_bias(nodes)]
        assert mediation.recommended in valid if valid else mediation.recommended is None, seed
        fix = mediation.verdict.fix
        assert fix is None or question.structure.encode(fix) in valid
        assert mediation.verdict.valid or mediation.verdict.path.open
        units = Units(question.graph, seed) if valid else None
        for nodes in valid:
            later, mediators = names(mediation.intermediate(nodes)), names(mediation.mediators)
            # A covariate that the exposure affects is harmless at best, and defines no stratum to draw from.
            truth = by_definition(units, names(nodes & ~question.affected), mediators, interventional)
            assert by_formula(units, names(nodes), later, mediators) == pytest.approx(truth, abs=1e-12), seed
            checked += 1
            with_later += bool(later)
    assert checked > 100
    assert with_later > 10 if interventional else not with_later


def test_colours_and_witnesses_follow_the_paths():
    for seed in range(150):
        mediation = random_mediation(seed, False)
        question, mediators = mediation.question, set(mediation.question.names(mediation.mediators))
        arrows = nx.DiGraph(
            (edge.tail, edge.head) for edge in question.graph.edges if edge.kind is Kind.DIRECTED
        )
        paths = list(nx.all_simple_paths(arrows, "x", "y"))
        direct = [path for path in paths if mediators.isdisjoint(path)]
        indirect = [path for path in paths if path not in direct]
        found = colour_mediation(mediation)
        for edges, own in ((found.direct, direct), (found.indirect, indirect)):
            assert {(edge.tail, edge.head) for edge in edges} == {
                pair for path in own for pair in pairwise(path)
            }
        before = {name for path in indirect for name in path[1 : min(map(path.index, mediators & {*path}))]}
        assert set(question.names(mediation.witnesses)) == before & {name for path in direct for name in path}


def test_a_witness_spoils_the_formula_for_natural_effects():
    mediation = mediation_in("x -> w -> m -> y  w -> y  x -> {m y}")
    models = [Units(mediation.question.graph, seed) for seed in range(10)]
    for later in ([], ["w"]):
        errors = [by_formula(one, [], later, ["m"]) - by_definition(one, [], ["m"], False) for one in models]
        assert max(map(abs, errors)) > 1e-3
    assert mediation.identifiable is False
    assert mediation.question.names(mediation.enlarged) == ["w"]


@pytest.mark.parametrize(
    ("text", "identifiable"),
    [
        ("x -> m -> y  x -> y  m <-> y", False),
        ("x -> m -> y  x -> y  x <-> m", False),
        ("u [latent]  x -> u -> m -> y  u -> y", False),
        ("x -> m -> y  m <-> y", True),
        ("x -> m -> y  x -> d -> y  x <-> y", True),
        ("m [latent]  x -> m -> y  x -> y", None),
    ],
)
def test_impossibility_is_claimed_only_where_it_is_proved(text, identifiable):
    mediation = mediation_in(text)
    assert mediation.recommended is None
    assert mediation.identifiable is identifiable


def test_adjusting_for_a_mediator_is_harmless_only_if_it_is_a_chosen_one():
    assert mediation_in("m [adjusted]  x -> m -> y  x -> y").verdict.valid
    verdict = mediation_in("d [adjusted]  x -> {m d} -> y").verdict
    assert (verdict.reason, verdict.node, verdict.fix) == (Reason.MEDIATOR, "d", [])


def test_pins_and_selection():
    mediation = mediation_in("x -> m -> y  m <- c -> y")
    pins = Pins(exclude=mediation.question.structure.encode("c"))
    assert mediation.verdict.fix == ["c"]
    assert mediation.asking(mediation.mediators, False, pins).verdict.pinned
    assert mediation_in("s [selected]  x -> m -> y  s -> m").verdict.reason is Reason.SELECTION
    assert mediation_in("s [selected]  x -> m -> y  m -> s").recommended is None


def test_a_variable_off_the_causal_paths_is_refused():
    with pytest.raises(NotAMediator, match="“m” is on no causal path"):
        mediation_in("x -> {m y}")
