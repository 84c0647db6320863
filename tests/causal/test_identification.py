"""Formulas are checked as numbers, on the exact distributions of random binary models."""

import random
from itertools import product

import numpy as np
import pytest

import dagstudio
from dagstudio.causal import calculus, frontdoor
from dagstudio.causal.expression import Fraction, Probability, Sum
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Strategies, frontdoor_formula
from dagstudio.graph import Edge, Graph, Kind
from tests import oracle


class ExactModel:
    """Tables have an axis a variable; each bidirected edge is one more, hidden, variable."""

    def __init__(self, graph, seed):
        rng = np.random.default_rng(seed)
        hidden = {f"hidden{n}": edge for n, edge in enumerate(e for e in graph.edges if e.kind == "<->")}
        self.names = [*graph.nodes, *hidden]
        self.tables = {}
        for name in self.names:
            parents = {e.tail for e in graph.edges if e.kind == "->" and e.head == name}
            parents |= {cause for cause, edge in hidden.items() if name in (edge.tail, edge.head)}
            table = rng.uniform(0.1, 1, [2 if other in parents | {name} else 1 for other in self.names]) ** 2
            self.tables[name] = table / table.sum(self.names.index(name), keepdims=True)

    def total(self, table, names):
        shape = [2 if name in names else size for name, size in zip(self.names, table.shape, strict=True)]
        return np.broadcast_to(table, shape).sum(tuple(map(self.names.index, names)), keepdims=True)

    def probability(self, of, do=(), given=()):
        joint = np.ones([2] * len(self.names))
        for name in set(self.names) - set(do):
            joint = joint * self.tables[name]
        margin = self.total(joint, set(self.names) - {*of, *do, *given})
        return margin / self.total(margin, of)

    def evaluate(self, expression):
        if isinstance(expression, Probability):
            return self.probability(expression.of, given=expression.given)
        if isinstance(expression, Sum):
            return self.total(self.evaluate(expression.term), expression.over)
        if isinstance(expression, Fraction):
            return self.evaluate(expression.numerator) / self.evaluate(expression.denominator)
        result = np.ones([1] * len(self.names))
        for factor in expression.factors:
            result = result * self.evaluate(factor)
        return result


def graphs(count, **options):
    for seed in range(count):
        graph = oracle.random_graph(seed, (4, 7), **{"bidirected": 0.18, "latent": 0.1, **options})
        if sum(edge.kind == "<->" for edge in graph.edges) <= 5:
            yield seed, graph


def test_every_formula_equals_the_effect():
    beyond_adjustment = 0
    for seed, graph in [*graphs(700), *graphs(400, several=True)]:
        question, roles = Question(graph), graph.roles
        given = roles.adjusted if seed % 3 == 0 else frozenset()
        strategies = Strategies(question, given=question.structure.encode(given))
        if strategies.identifiable:
            model = ExactModel(graph, seed)
            truth = model.probability(roles.outcomes, roles.exposures, given)
            for formula in (
                strategies.formula,
                strategies.general.formula(),
                strategies.identification.formula(),
            ):
                assert np.allclose(model.evaluate(formula), truth), graph
                assert not formula.free & roles.latent
            beyond_adjustment += strategies.best != "adjustment"
    assert beyond_adjustment > 100


def has_hedge(graph):
    """Shpitser and Pearl (2006), by trying every pair of node sets."""
    exposures, outcomes = graph.roles.exposures, graph.roles.outcomes

    def is_forest(nodes, roots):
        inside = [edge for edge in graph.edges if {edge.tail, edge.head} <= nodes]
        both_ways = [Edge(a, "->", b) for e in inside if e.kind == "<->" for a, b in (e[::2], e[::-2])]
        tied = oracle.descendants(both_ways, [min(nodes)]) == nodes
        return tied and all(oracle.descendants(inside, [node]) & roots for node in nodes)

    cut = [edge for edge in graph.edges if edge.head not in exposures]
    relevant = {n for n in graph.nodes if oracle.descendants(cut, [n]) & outcomes} - exposures
    return any(
        is_forest(small, small) and small < large and large & exposures and is_forest(large, small)
        for small in oracle.subsets(relevant)[1:]
        for large in oracle.subsets(graph.nodes)
    )


def test_an_effect_is_refused_exactly_when_there_is_a_hedge():
    for _, graph in graphs(150, several=True, latent=0):
        assert Strategies(Question(graph)).identifiable != has_hedge(graph), graph


def test_measuring_what_is_suggested_is_enough():
    for _, graph in graphs(200, latent=0.3):
        hedge = dagstudio.analyze(graph).hedge
        for needed in hedge.measure if hedge else ():
            causes = [one for one in needed if isinstance(one, Edge)]
            arrows = [Edge(str(edge), Kind.DIRECTED, end) for edge in causes for end in edge[::2]]
            roles = graph.roles._replace(latent=graph.roles.latent - set(needed))
            measured = Graph.of(graph.nodes, {*graph.edges, *arrows} - set(causes), roles)
            assert dagstudio.analyze(measured).identifiable


def front_doors(graph, covariates=frozenset()):
    roles = graph.roles

    def without_arrows_from(nodes):
        return [edge for edge in graph.edges if edge.kind != "->" or edge.tail not in nodes]

    causal = list(filter(oracle.is_causal, oracle.simple_paths(graph.edges, roles.exposures, roles.outcomes)))
    return {
        nodes
        for nodes in oracle.subsets(
            set(graph.nodes) - roles.exposures - roles.outcomes - roles.latent - covariates
        )
        if all(nodes & set(path[0]) for path in causal)
        and oracle.separated(without_arrows_from(roles.exposures), roles.exposures, nodes, covariates)
        and oracle.separated(without_arrows_from(nodes), nodes, roles.outcomes, roles.exposures | covariates)
    }


def mediated_graphs(count):
    """Exposure first, outcome last, confounded and not adjacent."""
    for seed, graph in graphs(count, bidirected=0.06):
        order = [graph.nodes[node] for node in graph.structure.order]
        x, y = order[seed % 2], order[-1]
        edges = {*graph.edges, Edge.of(x, Kind.BIDIRECTED, y)} - {Edge(x, Kind.DIRECTED, y)}
        roles = graph.roles._replace(exposures=frozenset(x), outcomes=frozenset(y), adjusted=frozenset())
        yield seed, Graph.of(graph.nodes, edges, roles._replace(latent=roles.latent - {x, y}))


def test_front_door_sets_are_the_minimal_ones():
    for _, graph in mediated_graphs(500):
        question = Question(graph)
        assert oracle.named(question, frontdoor.minimal_sets(question)) == oracle.minimal(front_doors(graph))


def test_a_front_door_with_covariates_is_found_if_there_is_one_and_gives_the_effect():
    with_covariates = 0
    for seed, graph in mediated_graphs(600):
        question, model = Question(graph), ExactModel(graph, seed)
        doors = [door for door in Strategies(question).doors() if door.mediators]
        usable = question.names(question.observed & ~(question.affected | question.ends))
        if question.causal_nodes:
            assert bool(doors) == any(front_doors(graph, covariates) for covariates in oracle.subsets(usable))
        for door in doors:
            truth = model.probability(graph.roles.outcomes, graph.roles.exposures)
            assert np.allclose(model.evaluate(frontdoor_formula(question, door)), truth)
            assert calculus.frontdoor_derivation(question, door)
            with_covariates += bool(door.covariates)
    assert with_covariates > 10


def test_a_rule_applies_only_where_its_equation_holds():
    applied = 0
    for (seed, graph), number in product(graphs(200, latent=0), (1, 2, 3)):
        names = random.Random(seed).sample(graph.nodes, len(graph.nodes))
        rule = calculus.Rule(
            graph.structure, number, *(graph.structure.encode(names[n::5]) for n in range(4))
        )
        if rule.obstacle() is None:
            model = ExactModel(graph, seed)
            sides = (
                model.probability(*map(graph.structure.decode, term)) for term in (rule.before, rule.after)
            )
            assert np.allclose(*sides)
            applied += 1
    assert applied > 150


@pytest.mark.parametrize(
    ("edges", "formula"),
    [
        ("z -> x -> y <- z", "Σ_{z} P(y | x, z) P(z)"),
        ("x -> m -> y x <-> y", "Σ_{m} P(m | x) Σ_{x′} P(y | x′, m) P(x′)"),
        ("w -> z -> x -> y w <-> x w <-> y", "[Σ_{w} P(x, y | w, z) P(w)] / [Σ_{w} P(x | w, z) P(w)]"),
    ],
)
def test_textbook_graphs_give_textbook_formulas(edges, formula):
    assert dagstudio.analyze(dagstudio.parse(f"x [e] y [o] {edges}")).formula.text == formula
