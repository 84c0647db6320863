import random
from itertools import combinations

import numpy as np
import pytest

import dagstudio
from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import adjustment
from dagstudio.drawing.plot import Plot, Series
from dagstudio.estimation.planner import Planner
from dagstudio.present.panels.identify import identify_sections
from dagstudio.present.panels.set_grid import NEEDED, SPARE
from dagstudio.present.rows import page, section_of
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import awaits_search, verdict_row
from dagstudio.present.words import Words
from dagstudio.tables.table import Column

WORDS = Words()


def random_document(seed):
    rng = random.Random(seed)
    names = list("abcdefg")
    exposure, outcome = sorted(rng.sample(names[1:], 2))
    edges = [f"{a} -> {b}" for a, b in combinations(names, 2) if rng.random() < 0.4]
    edges += [f"{a} <-> {b}" for a, b in combinations(names, 2) if rng.random() < 0.08]
    return dagstudio.parse(
        f"dag {{ {' '.join(names)} {exposure} [exposure] {outcome} [outcome] {' '.join(edges)} }}"
    )


def identify_rows(causal):
    return page(lambda: identify_sections(causal, WORDS), {"Variables": 100})


def test_the_bar_the_panel_and_the_estimate_recommend_the_same():
    seen = set()
    for seed in range(250):
        document = random_document(seed)
        causal = CausalAnalysis.of(document)
        recommendation = causal.strategies.recommendation
        bar, answer = verdict_row(causal, WORDS), identify_rows(causal)[0]
        seen.add(recommendation.strategy)
        if recommendation.strategy is None:
            assert bar.text.startswith("Not identified") and answer.text == "Not identified"
            continue
        if recommendation.strategy != "adjustment":
            assert (bar.text, bar.tone) == (f"{answer.text}.", answer.tone)
        elif not causal.verdict.valid:
            fixed = bar.actions[0].change(document)
            assert fixed == answer.actions[0].change(document)
            assert fixed.graph.roles.adjusted == set(recommendation.variables)
            assert CausalAnalysis.of(fixed).verdict.valid
        if seed < 40 or recommendation.strategy != "adjustment":
            result = planned(document)
            assert result.estimator.strategy == recommendation.strategy
            assert (
                tuple(result.instruments or result.mediators or result.adjusted) == recommendation.variables
            )
    assert seen == {"adjustment", "frontdoor", "formula", "iv", None}


def planned(document):
    causal, question = CausalAnalysis.of(document), document.question
    # Too few rows to tell one instrument's strength from another's, so the graph alone decides.
    columns = {name: Column(name, np.linspace(0, 1, 5)) for name in document.nodes}
    return Planner(causal.question, causal.pins, question.estimand, question.settings, columns).plan()


def test_the_grid_marks_a_variable_as_needed_just_where_its_set_fails_without_it():
    marks_seen = set()
    for seed in range(150):
        causal = CausalAnalysis.of(random_document(seed))
        question, sets = causal.question, [one.names for one in causal.sets()]
        for row in section_of(identify_rows(causal), "Variables")[1:]:
            name, *marks = row.cells
            for names, mark in zip(sets, marks, strict=False):
                rest = question.structure.encode(set(names) - {name})
                is_spare = adjustment.blocks_bias(question, rest)
                assert mark == ("" if name not in names else SPARE if is_spare else NEEDED)
                marks_seen.add(mark)
            assert row.spotlight.ringed == {name}
            if next(filter(None, marks)) == NEEDED:
                assert {name, *question.names(question.ends)} <= row.spotlight.nodes
                assert row.spotlight.edges <= set(question.graph.edges)
    assert marks_seen == {"", NEEDED, SPARE}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("front-door", "through the front door, by Tar"),
        ("napkin", "by a general formula"),
        ("instrument", "by the instrument"),
    ],
)
def test_the_command_line_and_the_report_give_the_same_way(name, words, example, cli, tmp_path):
    dagstudio.write(example(name), model := tmp_path / "model.dagstudio")
    assert words in cli("analyze", model)[1].splitlines()[0]
    assert dagstudio.analyze(example(name)).valid is False
    cli("report", model, "-o", tmp_path / "report.html")
    assert words in (tmp_path / "report.html").read_text("utf-8")


def test_a_set_that_spoils_the_front_door_is_called_biased():
    document = dagstudio.parse("x [exposure] y [outcome] m [adjusted] x -> m -> y x <-> y")
    row = verdict_row(CausalAnalysis.of(document), WORDS)
    assert row.tone is Tone.BAD and "front door" in row.text
    assert verdict_row(CausalAnalysis.of(row.actions[0].change(document)), WORDS).tone is Tone.GOOD


def test_a_pin_that_no_set_can_hold_is_named_as_the_obstacle():
    document = dagstudio.parse("x [exposure] y [outcome] m [pin=in] x -> m -> y")
    answer = identify_rows(CausalAnalysis.of(document))[0]
    assert "No set can hold m" in answer.detail


def test_the_bar_searches_no_large_graph_itself():
    causal = CausalAnalysis.of(
        dagstudio.parse("x [exposure] y [outcome] x -> m -> y x <-> y; a -> b -> c -> d -> f -> g")
    )
    assert awaits_search(causal) and "front door" not in verdict_row(causal, WORDS).text
    assert "strategies" not in vars(causal)
    assert "front door" in verdict_row(causal, WORDS, 5).text


def test_the_tags_of_crowded_lines_keep_apart():
    xs = [step / 40 for step in range(41)]
    lines = [Series("line", xs, [0.5 + gap / 500] * 41, tag="1.23") for gap in range(4)]
    plot = Plot("", "", "", [*lines, Series("points", [0, 0.5, 1], [0, 0.5, 1])])
    places = sorted([0.5, *(x for _, x, _ in plot.tags(400, 200))])
    assert len(places) == 5 and min(b - a for a, b in combinations(places, 2)) * 400 > 27
