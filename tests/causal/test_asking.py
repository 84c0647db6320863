"""Formulas from several sources are checked as numbers, on the exact distributions of random models."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import dagstudio
from dagstudio.causal.asking.answer import Outcome, Problem, solve
from dagstudio.causal.asking.further import enough
from dagstudio.causal.asking.query import read_query
from dagstudio.causal.asking.search import Closure, search
from dagstudio.causal.asking.steps import Law
from dagstudio.causal.calculus import Term
from dagstudio.causal.expression import Probability, probabilities
from dagstudio.graph import DagStudioError, Edge, Graph, Kind, Roles
from tests.causal.test_identification import ExactModel

KINDS = ("plain", "experiment", "selection", "transport", "mixed")


class Sources(ExactModel):
    """Our population is the one in which a mark without causes is 0."""

    def __init__(self, graph, seed):
        super().__init__(graph, seed)
        caused = {edge.head for edge in graph.edges} | {e.tail for e in graph.edges if e.kind == "<->"}
        self.selected = graph.roles.selected
        self.populations = self.selected - caused

    def term(self, of, done, given):
        table = self.probability(of, done, {*given, *self.populations})
        for name in self.selected & {*given, *self.populations}:
            table = np.take(table, [int(name in given)], self.names.index(name))
        return table

    def evaluate(self, expression):
        if isinstance(expression, Probability):
            return self.term(
                expression.of, expression.origin.done, expression.given | expression.origin.given
            )
        return super().evaluate(expression)


def random_problem(seed, kind, size=(3, 5), arrows=0.45, bidirected=0.17):
    rng = random.Random(seed)
    names = [f"v{number}" for number in range(rng.randint(*size))]
    rng.shuffle(names)
    pairs = [(a, b) for place, a in enumerate(names) for b in names[place + 1 :]]
    edges = [Edge(a, Kind.DIRECTED, b) for a, b in pairs if rng.random() < arrows]
    edges += [Edge(a, Kind.BIDIRECTED, b) for a, b in pairs if rng.random() < bidirected]
    x, y = sorted(rng.sample(names[len(names) // 3 :], 2), key=names.index)
    others = [name for name in names if name not in (x, y)]
    edges.append(Edge(x, Kind.DIRECTED, y if rng.random() < 0.6 else rng.choice(names[names.index(x) + 1 :])))

    def some(among, chance):
        return [name for name in among if rng.random() < chance] or [rng.choice(among)]

    def source(of, done=(), given=()):
        conditions = [*(f"do({name})" for name in done), *given]
        of = [name for name in of if name not in (*done, *given)] or [y]
        return f"P({','.join(of)}{'|' if conditions else ''}{','.join(conditions)})"

    marks = {"selection": "s", "transport": "t", "mixed": "st"}.get(kind, "")
    if "s" in marks:
        edges += [Edge(name, Kind.DIRECTED, "s") for name in rng.sample(names, rng.randint(1, 2))]
    if "t" in marks:
        edges += [Edge("t", Kind.DIRECTED, name) for name in rng.sample(names, rng.randint(1, 2))]
    if kind == "mixed":
        known = [
            source(
                some(names, 0.8),
                some([x, *others], 0.1)[: rng.randint(0, 2)],
                rng.choice(["", "s", "t", "st"]),
            )
            for _ in range(2)
        ]
        known.append(source(some(names, 0.7), given=others[-1:] * rng.randint(0, 1)))
    else:
        known = {
            "plain": [source(names)],
            "experiment": [source(names), source(names, [rng.choice(others)])],
            "selection": [source(names, given="s"), source(some(others, 0.6))],
            "transport": [source(names, [x], "t"), source(some(others, 0.7) if seed % 3 else names)],
        }[kind]
    graph = Graph.of(names, edges, Roles(selected=frozenset(marks)))
    query = source([y], [x], others[:1] if seed % 4 == 0 else [])
    return graph, Problem.of(graph, read_query(query), [read_query(one) for one in known])


def check(graph, answer, seed=0):
    problem, names = answer.problem, answer.problem.graph.decode
    model = Sources(graph, seed)
    assert np.allclose(model.evaluate(answer.formula), model.term(*map(names, problem.goal))), graph
    for term in probabilities(answer.formula):
        of, done, given = map(set, map(names, problem.sources[term.origin.source]))
        assert term.of | term.given <= of and (term.origin.done, term.origin.given) == (done, given)
    assert answer.derivation.term == problem.goal
    for step in answer.derivation.in_order():
        assert step.law is not Law.RULE or problem.drawn.rule(step).obstacle() is None


def follows_by_the_rules(problem):
    """In the whole graph, with no short cut."""
    whole = replace(problem)
    vars(whole)["relevant"] = problem.graph.everything
    closure = Closure(whole.calculus, whole.relevant, whole.goal)
    return any(step.term == problem.goal for step in closure.terms(whole.starts))


@pytest.mark.parametrize("kind", KINDS)
def test_formulas_are_right_and_refusals_agree_with_the_whole_search(kind):
    outcomes = Counter()
    for seed in range(100):
        graph, problem = random_problem(seed, kind)
        answer = solve(problem)
        outcomes[answer.identifiable] += 1
        if answer.identifiable:
            check(graph, answer, seed)
        else:
            assert not follows_by_the_rules(problem), graph
    assert min(outcomes[True], outcomes[False]) > 10 and not outcomes[None]


@pytest.mark.parametrize("kind", KINDS)
def test_the_search_alone_finds_right_formulas(kind):
    for seed in range(30):
        graph, problem = random_problem(seed, kind)
        answer = solve(problem)
        found = search(problem.calculus, problem.starts, problem.goal, 10**6).derivation
        assert bool(found) == answer.identifiable
        if found:
            check(graph, replace(answer, derivation=found), seed)


def any_problem(seed):
    """Any sets on either side of the bar, with variables that no source names."""
    rng = random.Random(seed)
    graph, problem = random_problem(seed, "mixed", (4, 5), bidirected=0.08)
    marks = graph.roles.selected

    def term(chances):
        sides = [set(), set(), set(), set()]
        for name in graph.nodes:
            sides[rng.choice((2, 3, 3)) if name in marks else rng.choices(range(4), chances)[0]].add(name)
        return Term(*map(graph.structure.encode, sides[:3])) if sides[0] else term(chances)

    sources = tuple(term((8, 1, 1, 2)) for _ in range(rng.randint(1, 3)))
    return graph, replace(problem, goal=term((2, 2, 1, 3)), sources=sources)


def test_any_term_from_any_terms():
    outcomes = Counter()
    for seed in range(150):
        graph, problem = any_problem(seed)
        answer = solve(problem)
        outcomes[answer.outcome] += 1
        if answer.identifiable:
            check(graph, answer, seed)
        else:
            assert not follows_by_the_rules(problem), seed
    assert min(outcomes[one] for one in Outcome if one is not Outcome.STOPPED) > 5


def test_what_is_said_to_be_enough_is_enough():
    for seed in range(60):
        graph, problem = random_problem(seed, KINDS[seed % 5])
        if not solve(problem).identifiable:
            suggestions = list(enough(problem, 0))
            assert suggestions
            for further in suggestions:
                check(graph, solve(replace(problem, sources=(*problem.sources, further.term))), seed)


def asked(text, query, *known, **options):
    graph = dagstudio.parse(text).graph
    return solve(Problem.of(graph, read_query(query), [read_query(one) for one in known]), **options)


def test_stopping_is_not_a_refusal():
    case = ("x -> y  z -> x  z -> y", "P(y | do(x))", "P(x,y)", "P(x,z)", "P(y,z)")
    assert asked(*case).outcome is Outcome.EXHAUSTED
    assert asked(*case, limit=5).identifiable is None


def test_a_selected_sample_is_not_summed_over_its_selection():
    model = "dag { s [selected]  x -> y -> s }"
    assert asked(model, "P(y | do(x))", "P(x,y | s)", "P(s)").identifiable is False
    assert asked(model, "P(y | do(x))", "P(x,y,s)").identifiable


@pytest.mark.parametrize(
    ("known", "complaint"),
    [
        ("P(y | do(x=1))", "one value"),
        ("P(y | s=0)", "no value"),
        ("P(y | do(s))", "after the bar"),
        ("P(y[x=0] | x)", "several worlds"),
    ],
)
def test_sources_that_make_no_sense_are_refused(known, complaint):
    with pytest.raises(DagStudioError, match=complaint):
        asked("dag { s [selected]  x -> y -> s }", "P(y | do(x))", known)
