"""What the verdict says must be true of the diagram."""

import random
from collections import Counter
from itertools import combinations

import networkx as nx

import dagstudio
from dagstudio.analysis import CausalAnalysis
from dagstudio.present.overview import estimate_text, short_verdict
from dagstudio.present.panels import compare
from dagstudio.present.rows import page
from dagstudio.present.verdict import verdict_row
from dagstudio.present.words import Words
from dagstudio.project import edits, versions
from dagstudio.project.question import Estimand


def model(text):
    return dagstudio.parse(f"x [exposure] y [outcome] {text}")


def sentence(text):
    return verdict_row(CausalAnalysis.of(model(text)), Words(), 10).text


def test_selection_on_a_colliders_descendant_is_named():
    said = sentence("u [latent] s [selected]  x -> c <- u -> y  x -> y  c -> s")
    assert "selection on s, a descendant of the collider c, opens x → c ← u → y" in said


def junctions(graph, path):
    """Its colliders, and its other inner nodes."""
    inner = zip(path, path[1:], path[2:], strict=False)
    colliders = {b for a, b, c in inner if graph.has_edge(a, b) and graph.has_edge(c, b)}
    return colliders, set(path[1:-1]) - colliders


def test_the_reason_why_no_set_works_is_true():
    rng, seen = random.Random(1), Counter()
    for _ in range(600):
        order = rng.sample("xyabcs", 6)
        graph = nx.DiGraph(pair for pair in combinations(order, 2) if rng.random() < 0.3)
        graph.add_nodes_from(order)
        graph.add_edges_from((hidden, end) for hidden in "uv" for end in rng.sample(order, 2))
        drawn = "; ".join([*order, *(f"{tail} -> {head}" for tail, head in graph.edges)])
        causal = CausalAnalysis.of(model(f"u [latent] v [latent] s [selected] {drawn}"))
        verdict = causal.verdict
        if verdict.reason != "open_path" or verdict.fix is not None or not verdict.path.deciders:
            continue
        row = verdict_row(causal, Words(), 10)
        said, usable = f"{row.text} {row.detail}", set(causal.question.names(causal.question.candidates))
        opened = nx.ancestors(graph, "s") | {"s"}
        closers = {}  # of each biasing path that is open with no adjustment
        for path in nx.all_simple_paths(graph.to_undirected(), "x", "y"):
            colliders, others = junctions(graph, path)
            if not nx.is_path(graph, path) and colliders <= opened and "s" not in others:
                closers[tuple(path)] = others & usable
        if "is needed to close" in said:
            seen["needed"] += 1
            assert {verdict.needed} in closers.values(), drawn
            assert verdict.needed in junctions(graph, verdict.path.nodes)[0] - opened, drawn
        elif "selection on s" in said:
            seen["selection"] += 1
            assert closers[tuple(verdict.path.nodes)] == set(), drawn
        elif "closing some paths" in said:
            assert closers and all(closers.values()), drawn
    assert seen["needed"] and seen["selection"]


def test_an_effect_against_the_arrow_is_said_to_be_zero():
    backwards = model("y -> x  x <- z -> y")
    assert sentence("y -> x") == "No causal path: the diagram says that this effect is zero."
    (row,) = dagstudio.questions(backwards, dagstudio.simulate(backwards, 200))
    assert (row.verdict, estimate_text(row)) == ("No causal path", "No estimate")
    assert "from the diagram alone" in row.remark


def test_a_brief_verdict_does_not_suggest_a_set_where_the_gaps_rule_one_out():
    lost = model("u [latent] r [indicates=y]  x <- z -> y  x -> y  y <- u -> r <- x")
    assert short_verdict(CausalAnalysis.of(lost))[0] == "Not recovered from the gaps"


def test_compare_speaks_of_a_cycle_only_where_there_is_one():
    ours = model("x -> y  x -> w  r [indicates=y]")
    theirs = dagstudio.parse("x -> y  w; y -> x  r [indicates=y]  again [indicates=y]")
    both = versions.take_in(ours, theirs, "Theirs")
    details = {row.text: row.detail for row in page(lambda: compare.rows(both, 1), {})}
    assert [text for text, detail in details.items() if "cycle" in detail] == ["Added: y → x"]


def test_the_table_names_the_subgroups_that_it_compares():
    study = model("x -> y  x <- z -> y")
    data = dagstudio.simulate(study, 300)
    data["z"] = (data["z"] > 0).astype(int)
    study = edits.update_question(study, estimand=Estimand(by="z"))
    (row,) = dagstudio.questions(study, data)
    assert row.lines[-1].title == "z = 1 less z = 0" and ", p " in row.lines[-1].contrast
