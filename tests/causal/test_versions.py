import random
from collections import Counter

import dagstudio
from dagstudio.analysis.versions import Impact, Impacts
from dagstudio.causal import versions
from dagstudio.causal.versions import EdgeChange, VariableChange
from dagstudio.graph import Edge, Graph, Kind, Roles
from dagstudio.project import StudyQuestion, edits, questions
from tests import oracle


def redraft(graph, seed):
    """A co-author's version: some edges dropped, added or reversed, and perhaps a variable hidden, dropped or added."""
    rng, roles = random.Random(seed), graph.roles
    others = sorted(set(graph.nodes) - roles.exposures - roles.outcomes)
    gone = set(rng.sample(others, 1)) if others and rng.random() < 0.3 else set()
    nodes = sorted(set(graph.nodes) - gone) + (["new"] if rng.random() < 0.4 else [])
    edges = [edge for edge in graph.edges if not gone & {edge.tail, edge.head} and rng.random() < 0.8]
    for _ in range(3):
        tail, head = rng.sample(nodes, 2)
        rest = [edge for edge in edges if {edge.tail, edge.head} != {tail, head}]
        if tail not in oracle.descendants(rest, [head]):
            edges = [*rest, Edge(tail, Kind.DIRECTED, head)]
    hidden = frozenset(name for name in others if name not in gone and rng.random() < 0.1)
    return Graph.of(nodes, edges, Roles(roles.exposures, roles.outcomes, latent=hidden))


def test_common_sets_are_the_minimal_ones_that_are_valid_in_every_version():
    counts = Counter()
    for seed in range(250):
        first = oracle.random_graph(
            seed, (4, 7), bidirected=0.03, latent=0.08, adjusted=0, several=seed % 7 == 0
        )
        graphs = [first, *(redraft(first, 10 * seed + number) for number in range(1 + seed % 2))]
        names = {name for graph in graphs for name in graph.nodes}
        free = sorted(names - first.roles.exposures - first.roles.outcomes)
        include, exclude = set(free[:1] if seed % 5 == 0 else ()), set(free[1:2] if seed % 3 == 0 else ())
        valid = set.intersection(
            *(oracle.valid_sets(Graph.of(names, one.edges, one.roles)) for one in graphs)
        )
        expected = oracle.minimal({nodes for nodes in valid if include <= nodes and not exclude & nodes})
        found = list(versions.common_sets(graphs, first.roles, "total", include, exclude))
        assert sorted(found) == sorted(map(sorted, expected)), seed
        counts[min(len(found), 2)] += 1
    assert min(counts[0], counts[1], counts[2]) > 0


def test_accepting_every_difference_gives_the_other_version():
    for seed in range(200):
        first = oracle.random_graph(seed, adjusted=0)
        second = redraft(first, seed)
        assert versions.after(first, versions.differences(first, second), second) == second
        assert versions.differences(second, second) == []


def test_accepting_every_difference_brings_the_kind_of_graph():
    ours, theirs = dagstudio.parse("pdag { a -- b }").graph, dagstudio.parse("dag { a -> b }").graph
    assert versions.after(ours, versions.differences(ours, theirs), theirs) == theirs


def impacts_of(ours, theirs):
    impacts = Impacts(ours, theirs.graph)
    return {change: impacts.of(change)[0] for change in versions.differences(ours.graph, theirs.graph)}


def test_differences_are_graded_by_what_they_change():
    ours = dagstudio.parse("x [exposure] y [outcome] z [adjusted]  x <- z -> y  x -> m -> y  a -> b  w -> x")
    theirs = dagstudio.parse("x <- z -> y  x -> m -> y  b -> a  w -> x  x <- diet -> y  a -> y  y -> w")
    found = impacts_of(ours, theirs)
    assert found == {
        VariableChange("diet", True, (("diet", "->", "x"), ("diet", "->", "y"))): Impact.VERDICT,
        EdgeChange(None, ("a", "->", "y")): Impact.SETS,
        EdgeChange(None, ("y", "->", "w")): Impact.NOT_ALONE,
        EdgeChange(("a", "->", "b"), ("b", "->", "a")): Impact.NONE,
    }


def test_a_difference_is_judged_by_every_question_and_by_the_gaps():
    drawn = "x -> y  x -> death  R [indicates=y]"
    ours = dagstudio.parse(f"x [exposure] y [outcome]  {drawn}")
    ours = questions.switch(questions.add(ours, StudyQuestion(exposures=("x",), outcomes=("death",))), 0)
    theirs = dagstudio.parse(f"{drawn}  y -> R  x <-> death").graph
    impacts = Impacts(ours, theirs)
    found = {}
    for change in versions.differences(ours.graph, theirs):
        impact, consequences = impacts.of(change)
        found[change.after.kind] = impact, [one.question for one in consequences]
    assert found == {"->": (Impact.VERDICT, [0]), "<->": (Impact.VERDICT, [1])}


def test_a_version_may_lack_a_pinned_variable_or_the_exposure():
    ours = edits.pin(dagstudio.parse("x [exposure] y [outcome] z [adjusted]  x <- z -> y  x -> y"), ["z"])
    found = {change.variable: one for change, one in impacts_of(ours, dagstudio.parse("dag { y }")).items()}
    assert found == {"x": Impact.VERDICT, "z": Impact.SETS}


def test_a_renamed_variable_is_known_by_its_neighbours():
    ours = dagstudio.parse("x <- weight -> y  age -> x  x -> y").graph
    theirs = dagstudio.parse("x <- mass -> y  diet -> y  x -> y").graph
    assert versions.likeliest_pair(ours, theirs) == ("weight", "mass")
    assert versions.likeliest_pair(ours, ours) is None


def test_spelling_tells_confounders_apart_and_unlike_variables_are_not_paired():
    ours = dagstudio.parse("{age income} -> {x y}").graph
    assert versions.likeliest_pair(ours, dagstudio.parse("{bmi incme} -> {x y}").graph) == ("income", "incme")
    assert versions.likeliest_pair(ours, dagstudio.parse("x -> stroke -> y").graph) is None
