"""Every formula against the exact probabilities of random structural models, found by enumerating their noise."""

import itertools
import math
import random

import numpy as np
import pytest

import dagstudio
from dagstudio.causal.asking.query import Event, Query, read_query
from dagstudio.causal.counterfactuals.identify import Clash, Hedge, identify_counterfactual
from dagstudio.causal.counterfactuals.network import Value
from dagstudio.causal.counterfactuals.sources import counterfactual_from
from dagstudio.causal.expression import Probability, Sum, parts
from dagstudio.causal.identify import Identification
from dagstudio.graph import QuestionError
from dagstudio.present.counterfactuals import CounterfactualWords
from dagstudio.present.notation import plain_text
from dagstudio.present.words import Words
from tests.oracle import random_graph


class Model:
    """Each variable has noise of its own, and each bidirected edge a coin. Arrays have an entry for each outcome of all that."""

    def __init__(self, graph, seed):
        rng, structure = np.random.default_rng(seed), graph.structure
        self.order = [structure.names[node] for node in structure.order]
        self.levels = {name: 2 + int(rng.random() < 0.4) for name in self.order}
        coins = [edge for edge in graph.edges if edge.kind == "<->"]
        sizes = {**{name: self.levels[name] + 1 for name in self.order}, **dict.fromkeys(coins, 2)}
        self.noise = dict(zip(sizes, np.indices(list(sizes.values())).reshape(len(sizes), -1), strict=True))
        self.chance = math.prod(rng.dirichlet([2] * size)[self.noise[key]] for key, size in sizes.items())
        self.mechanisms = {}
        for name in self.order:
            parents = [edge.tail for edge in graph.edges if edge.kind == "->" and edge.head == name]
            shared = [edge for edge in coins if name in edge[::2]]
            shape = [*(self.levels[one] for one in parents), *[2] * len(shared), sizes[name]]
            every_level = np.broadcast_to(np.arange(sizes[name]), shape)
            self.mechanisms[name] = parents, shared, rng.permuted(every_level, axis=-1) % self.levels[name]
        self.seen = self.solve((), {})

    def solve(self, world, letters, done=()):
        values, settings = {}, {one.variable: one for one in (*done, *world)}
        for name in self.order:
            parents, shared, table = self.mechanisms[name]
            setting = settings.get(name)
            if setting is None:
                values[name] = table[
                    (*(values[one] for one in parents), *(self.noise[one] for one in [*shared, name]))
                ]
            elif setting.world:
                values[name] = self.solve(setting.world, letters, done)[name]
            else:
                values[name] = np.full(len(self.chance), level(Value(name, setting.value), letters))
        return values

    def probability(self, events, values, letters, done):
        holds = np.ones(len(self.chance), bool)
        for event, value in zip(events, values, strict=True):
            holds &= self.solve(event.world, letters, done)[event.variable] == level(value, letters)
        return self.chance[holds].sum()

    def evaluate(self, formula, letters):
        if isinstance(formula, Probability):
            world = tuple(
                Event(one.variable, str(level(one, letters))) for one in map(Value.named, formula.origin.done)
            )
            seen, given = self.solve(world, {}) if world else self.seen, formula.given | formula.origin.given
            return self._share(seen, formula.of | given, letters) / self._share(seen, given, letters)
        if isinstance(formula, Sum):
            over = list(map(Value.named, formula.over))
            return sum(
                self.evaluate(formula.term, letters | dict(zip(over, levels, strict=True)))
                for levels in itertools.product(*(range(self.levels[one.variable]) for one in over))
            )
        above, below = (math.prod(self.evaluate(one, letters) for one in side) for side in parts(formula))
        return above / below

    def _share(self, seen, symbols, letters):
        holds = np.ones(len(self.chance), bool)
        for value in map(Value.named, symbols):
            holds &= seen[value.variable] == level(value, letters)
        return self.chance[holds].sum()


def level(value, letters):
    return letters[value] if value.level is None else int(value.level)


def check_against_a_model(graph, query, found, seed):
    """Returns whether the conditions could happen, so that there was something to compare."""
    model, rng = Model(graph, seed), random.Random(seed)
    free = found.values + ([] if found.is_zero else sorted(map(Value.named, found.formula.free), key=str))
    letters = {value: rng.randrange(model.levels[value.variable]) for value in free}
    asked, given = ([claim.value for claim in claims] for claims in (found.asked, found.given))
    evidence = model.probability(query.given, given, letters, query.done)
    if not evidence:
        return False
    truth = model.probability([*query.of, *query.given], [*asked, *given], letters, query.done) / evidence
    possible = not found.is_zero and all(level(a, letters) == level(b, letters) for a, b in found.only_where)
    assert (model.evaluate(found.formula, letters) if possible else 0) == pytest.approx(truth), (
        str(query),
        graph.edges,
    )
    return True


def random_query(graph, rng):
    names = sorted(set(graph.nodes) - graph.roles.latent)

    def value():
        return rng.choice(["0", "1", "0", "1", None])

    def world(depth):
        chosen = rng.sample(names, min(len(names), rng.choice([0, 1, 1, 1, 2])))
        inner = [world(depth + 1) if depth < 2 and rng.random() < 0.3 else () for _ in chosen]
        return tuple(
            Event(name, None if own else value(), own) for name, own in zip(chosen, inner, strict=True)
        )

    def events(counts):
        return tuple(Event(rng.choice(names), value(), world(0)) for _ in range(rng.choice(counts)))

    done = (Event(rng.choice(names), value()),) if rng.random() < 0.1 else ()
    return Query(events([1, 1, 2]), done, events([0, 1, 1, 2, 3]))


def test_formulas_are_exact_in_random_models():
    compared = refused = 0
    for seed in range(600):
        graph = random_graph(seed, size=(3, 5), bidirected=0.2, latent=0.1)
        query = random_query(graph, random.Random(seed))
        try:
            found = identify_counterfactual(graph, query)
        except QuestionError:
            continue
        worded = CounterfactualWords(found, graph, Words())
        assert worded.derivation and worded.answer() and bool(worded.formula_latex) == found.identifiable
        refused += not found.identifiable
        compared += found.identifiable and check_against_a_model(graph, query, found, seed)
    assert compared > 270 and refused > 70


def test_formulas_from_experiments_are_exact():
    compared = 0
    for seed in range(250):
        graph, rng = random_graph(seed, size=(3, 5), bidirected=0.25, latent=0), random.Random(seed)
        x, m, y = rng.sample(graph.nodes, 3)
        query = read_query(rng.choice([f"P({y}[{x}=1, {m}[{x}=0]])", f"P({y}[{x}=0] | {x}=1)"]))
        known = [
            Query(tuple(Event(name) for name in graph.nodes if name != one), (Event(one),)) for one in (x, m)
        ]
        found = counterfactual_from(graph, query, known, limit=2000)
        assert CounterfactualWords(found, graph, Words()).derivation
        compared += found.identifiable and check_against_a_model(graph, query, found, seed)
    assert compared > 100


@pytest.mark.parametrize(
    ("model", "known", "formula"),
    [
        ("x <-> m", ["P(m, y | do(x))"], "Σ_{m} P(y | do(x=1), m) P(m | do(x=0))"),
        ("s [selected] x -> s", [], "Σ_{m} P(y | s, x=1, m) P(m | s, x=0)"),
        ("s [selected] y -> s", [], None),
        ("s [selected] s -> m", ["P(x, m, y | s)", "P(x, m)"], "Σ_{m} P(y | s, x=1, m) P(m | x=0)"),
    ],
)
def test_the_data_at_hand_decide(model, known, formula):
    graph = dagstudio.parse(f"dag {{ x -> m -> y x -> y {model} }}").graph
    found = counterfactual_from(graph, read_query("P(y[x=1, m[x=0]])"), list(map(read_query, known)))
    assert CounterfactualWords(found, graph, Words()).formula == formula


def test_in_one_world_it_agrees_with_idc():
    verdicts = set()
    for seed in range(400):
        graph = random_graph(seed, size=(4, 7), bidirected=0.25, several=True)
        roles, structure = graph.roles, graph.structure
        world = tuple(map(Event, sorted(roles.exposures)))
        of, given = (
            tuple(Event(name, None, world) for name in sorted(one))
            for one in (roles.outcomes, roles.adjusted)
        )
        observed = structure.everything & ~structure.encode(roles.latent)
        expected = Identification.of(structure, observed, *map(structure.encode, roles[:3])).hedge() is None
        assert identify_counterfactual(graph, Query(of, (), given)).identifiable == expected, seed
        verdicts.add(expected)
    assert verdicts == {True, False}


def answer(model, text):
    graph = dagstudio.parse(f"dag {{ {model} }}").graph
    found = identify_counterfactual(graph, read_query(text))
    return graph, found, CounterfactualWords(found, graph, Words())


@pytest.mark.parametrize(
    ("model", "text", "formula"),
    [
        ("x <- z -> y x -> y", "P(y[x=0] | x=1)", "Σ_{z} P(y | x=0, z) P(z | x=1)"),
        ("x -> m -> y x <-> y", "P(y[x=0] | x=1)", "Σ_{m} P(y | x=1, m) P(m | x=0)"),
        ("x -> m -> y x -> y", "P(y[x=1, m[x=0]])", "Σ_{m} P(y | x=1, m) P(m | x=0)"),
        (
            "x -> w -> y d -> z -> y x <-> y",
            "P(y[x=0]=1 | x=1, z[d=0]=1, d=0)",
            "Σ_{w} P(y=1 | x=1, z=1, w) P(w | x=0)",
        ),
        ("x -> y x <-> y", "P(y[x=1] | x=1)", "P(y | x=1)"),
        ("x -> y", "P(y[x=1]=0 | x=1, y=1)", "0"),
        ("x -> y", "P(y[x=1] | x=1, y=1)", "I(y = 1)"),
    ],
)
def test_textbook_formulas(model, text, formula):
    graph, found, worded = answer(model, text)
    assert worded.formula == formula
    assert all(check_against_a_model(graph, read_query(text), found, seed) for seed in range(3))


@pytest.mark.parametrize(
    ("model", "text", "kind", "words"),
    [
        ("x -> y x <-> y", "P(y[x=0] | x=1)", Clash, "Hidden causes join y to x"),
        ("x -> y", "P(y[x=0]=0 | x=1, y=1)", Clash, "y in two worlds"),
        ("w -> z -> x -> y w <-> x w <-> y", "P(y[x=0] | x=1)", Clash, "If x has no third level"),
        ("x -> y", "P(y[x=0]=0, y[x=1]=1)", Clash, "y in two worlds"),
        (
            "x -> l -> m -> y l -> y x -> y",
            "P(y[x=1, m[x=0]])",
            Clash,
            "l is what is called a recanting witness",
        ),
        ("x -> m -> y x -> y m <-> y", "P(y[x=1, m[x=0]])", Clash, "Hidden causes join y to m"),
        ("x -> m -> y x -> y x <-> m", "P(y[x=1, m[x=0]])", Hedge, "P(m | do(x=0))"),
    ],
)
def test_the_reason_for_no_formula(model, text, kind, words):
    _, found, worded = answer(model, text)
    assert isinstance(found.obstacle, kind) and worded.formula is None and words in worded.answer().detail


def test_the_derivation_ends_in_the_formula_and_escapes_names():
    _, _, worded = answer('"<b>" -> y "<b>" <- z -> y', 'P(y["<b>"="<i>"] | "<b>"=1)')
    assert "<b>" not in "".join(row.formula for row in worded.derivation)
    assert plain_text(worded.derivation[-1].formula).endswith("P(y | <b>=<i>, z) P(z | <b>=1)")


@pytest.mark.parametrize(
    ("model", "text"),
    [("x -> y u [latent] u -> y", "P(y[x=0] | u=1)"), ("x -> y", "P(x[y=0] | x=1, y=1, y[x=1]=0)")],
)
def test_questions_that_make_no_sense_are_refused(model, text):
    with pytest.raises(QuestionError):
        answer(model, text)


def test_a_trial_and_a_survey_give_the_effect_on_the_treated_for_two_levels():
    model = dagstudio.parse("dag { x -> y  x <-> y }")
    for known, is_said in ((["P(x, y)", "P(y | do(x))"], True), (["P(x)", "P(y | do(x))"], False)):
        assert ("no third level" in dagstudio.identify(model, "P(y[x=0] | x=1)", known).reason) == is_said


def test_many_confounders_do_not_fill_the_answer():
    causes = " ".join(f"x <- cause{n} -> y" for n in range(9))
    model = dagstudio.parse(f"dag {{ x -> y  {causes} }}")
    assert "y[x=0]=0 and as y[x=1]=1" in dagstudio.identify(model, "P(y[x=0]=0 | x=1, y=1)").reason
    last = dagstudio.identify(model, "P(y[x=0] | x=1)").derivation[-1]
    assert "cause" not in last.equation and "Z is cause0, cause1" in last.reason
