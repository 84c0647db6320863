"""What a selected sample is said to give, on the exact distributions of random models."""

import numpy as np

from dagstudio.causal.designs import OddsRatio, transport
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Strategies
from tests import oracle
from tests.causal.test_asking import Sources


def selected_questions(count, **options):
    for seed in range(count):
        graph = oracle.random_graph(seed, (4, 7), selected=0.25, latent=0.1, **options)
        roles = graph.roles
        is_small = sum(edge.kind == "<->" for edge in graph.edges) <= 4
        if is_small and roles.selected and not roles.selected & roles.latent:
            yield Question(graph), Sources(graph, seed), roles


def test_a_formula_under_selection_is_the_effect_in_the_population():
    beyond_adjustment = 0
    for question, model, roles in selected_questions(1500, several=True):
        found = Strategies(question).despite_selection
        if found and found.identifiable:
            assert np.allclose(model.evaluate(found.formula), model.term(roles.outcomes, roles.exposures, ()))
            assert not found.formula.free & roles.latent
            beyond_adjustment += Strategies(question).minimal_set is None
        elif found:
            assert Strategies(question).minimal_set is None or not question.representative_sample
    assert beyond_adjustment > 10


def test_transport_gives_the_effect_in_the_population():
    carried = 0
    for question, model, roles in selected_questions(900):
        if found := transport(question):
            adjusted, shared = (set(question.names(nodes)) for nodes in found)
            terms = (
                model.term(roles.outcomes, (), roles.exposures | adjusted | roles.selected)
                * model.term(adjusted - shared, (), shared | roles.selected)
                * model.term(shared, (), ())
            )
            assert np.allclose(model.total(terms, adjusted), model.term(roles.outcomes, roles.exposures, ()))
            carried += bool(shared)
    assert carried > 10


def test_the_sample_has_the_causal_odds_ratio():
    checked = 0
    for question, model, roles in selected_questions(900):
        if (nodes := OddsRatio(question).recommended()) is not None:
            strata = set(question.names(nodes))
            seen = model.term(roles.outcomes, (), roles.exposures | strata | roles.selected)
            caused = model.term(roles.outcomes, roles.exposures, strata)
            x, y = (model.names.index(min(role)) for role in (roles.exposures, roles.outcomes))
            assert np.allclose(*(np.diff(np.diff(np.log(one), axis=x), axis=y) for one in (seen, caused)))
            checked += 1
    assert checked > 10
