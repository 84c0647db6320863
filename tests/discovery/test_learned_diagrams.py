import numpy as np
import pandas as pd

import dagstudio
from dagstudio.analysis import CausalAnalysis
from dagstudio.graph import Edge, Kind
from dagstudio.project import binding, edits, groups, learned
from docs.cohort import EXPOSURE, Cohort


def pairs_of(result):
    return {frozenset((edge.tail, edge.head)) for edge in result.graph.edges}


def test_skewed_columns_do_not_turn_a_search_round_and_a_curve_is_still_found():
    cohort = Cohort(3000, 3)
    names = list(cohort.columns)[: list(cohort.columns).index(EXPOSURE) + 1]
    frame = pd.DataFrame({name: cohort.columns[name] for name in names})
    true = {frozenset(arrow) for arrow in cohort.arrows if arrow[1] in names}
    found = pairs_of(dagstudio.discover(frame))
    assert len(found ^ true) <= 7
    assert {"age_at_enrolment", "body_mass_index_baseline"} in found  # an arch, with no trend


def test_every_column_of_a_variable_is_searched():
    first, second, noise, other = np.random.default_rng(0).normal(size=(4, 1500))
    frame = pd.DataFrame({"income": first, "schooling": second, "health": second + noise, "w": other})
    model = binding.measured_by(
        dagstudio.parse("dag { status; health; w }"), "status", ["income", "schooling"]
    )
    result = dagstudio.discover(frame, start=model)
    assert len(result.graph.nodes) == 3
    assert [("health" in pair, "w" in pair) for pair in pairs_of(result)] == [(True, False)]


def discovered(text, **tiers):
    document = dagstudio.parse(text)
    for name, tier in tiers.items():
        document = edits.update_variables(document, [name], tier=tier)
    return edits.update_edges(document, document.edges, discovered=True)


def test_only_directions_that_nothing_known_settles_count_as_guessed():
    text = "dag { x [exposure] y [outcome] a -> x -> y  b -> x -> m  c -> x }"
    document = edits.toggle_knowledge(discovered(text, a=1, x=2, m=2), [("c", "x")], "required")
    assert learned.guessed_at_exposure(document) == [
        Edge("b", Kind.DIRECTED, "x"),
        Edge("x", Kind.DIRECTED, "m"),
    ]
    assert not learned.guessed_at_exposure(dagstudio.parse(text))


def test_a_learned_diagram_does_not_recommend_what_comes_after_the_exposure():
    def recommended(document):
        causal = CausalAnalysis.of(document)
        return causal.question.names(causal.recommended.nodes)

    document = discovered(
        "dag { x [exposure] y [outcome] x <- a -> y <- late  x -> y }", a=1, x=2, y=3, late=3
    )
    assert recommended(document) == ["a"]
    assert recommended(edits.adjust_for(document, ["a", "late"])) == ["a"]
    assert recommended(edits.update_edges(document, document.edges, discovered=False)) == ["a", "late"]


def test_grouping_by_tier_leaves_the_question_in_sight():
    document = discovered(
        "dag { x [exposure] y [outcome] a -> x  b -> x -> y  x -> m }", a=1, b=1, x=1, y=2, m=2
    )
    grouped = groups.by_tier(document)
    assert groups.members(grouped) == {"Tier 1": ["a", "b"]}
    assert grouped.diagram.collapsed == {"Tier 1"}
