"""Whether a failed test threatens the adjustment set."""

from itertools import combinations, permutations

import numpy as np
import pytest

import dagstudio
from dagstudio.causal import adjustment
from dagstudio.causal.implications import implications
from dagstudio.causal.question import Question
from dagstudio.checks.stakes import Stakes
from dagstudio.graph import Edge, Graph, Kind, Roles
from dagstudio.graph.reach import separated


def neighbours(graph):
    """Every acyclic diagram that is one added edge or one reversal away."""
    for a, b in combinations(graph.nodes, 2):
        yield Graph.of(graph.nodes, [*graph.edges, Edge(a, Kind.BIDIRECTED, b)], graph.roles)
    for a, b in permutations(graph.nodes, 2):
        rest = Graph.of(graph.nodes, set(graph.edges) - {Edge(b, Kind.DIRECTED, a)})
        structure = rest.structure
        if not structure.descendants(structure.encode([b])) & structure.encode([a]):
            yield Graph.of(graph.nodes, [*rest.edges, Edge(a, Kind.DIRECTED, b)], graph.roles)


def test_a_threat_is_a_change_that_explains_the_failure_and_opens_a_bias():
    rng, answers = np.random.default_rng(0), []
    for _ in range(60):
        edges = [Edge(a, Kind.DIRECTED, b) for a, b in combinations("pqxrys", 2) if rng.random() < 0.4]
        adjusted = frozenset(name for name in "pqrs" if rng.random() < 0.5)
        graph = Graph.of("pqxrys", edges, Roles(frozenset("x"), frozenset("y"), adjusted))
        question = Question(graph)
        if not adjustment.blocks_bias(question, question.adjusted):
            continue
        changed = map(Question, neighbours(graph))
        broken = [one.structure for one in changed if not adjustment.blocks_bias(one, one.adjusted)]
        stakes = Stakes(question)
        for statement in implications(question):
            sets = [
                graph.structure.encode(names) for names in ([statement.a], [statement.b], statement.given)
            ]
            expected = any(not separated(structure, *sets) for structure in broken)
            assert bool(stakes.threat(statement.a, statement.b, statement.given)) == expected
            answers.append(expected)
    assert min(answers.count(True), answers.count(False)) > 20


DRAWN = "x [exposure] y [outcome] {x y} <- c <- p; c <- q; i -> x -> y"


@pytest.mark.parametrize(
    ("roles", "missing", "pair", "threatens", "words"),
    [
        ("c [adjusted]", "p -> q", ("p", "q"), False, "does not threaten the current set"),
        ("c [adjusted]", "i -> y", ("i", "y"), True, "threatens the current set"),
        ("", "i -> y", ("i", "y"), True, "threatens the recommended set"),
        ("c [latent]", "p -> q", ("p", "q"), None, "No adjustment set is valid"),
    ],
)
def test_each_violation_says_what_it_means_for_the_set(roles, missing, pair, threatens, words):
    frame = dagstudio.simulate(dagstudio.parse(f"dag {{ {DRAWN}; {missing} [beta=0.6] }}"), 1000)
    result = dagstudio.check(dagstudio.parse(f"dag {{ {DRAWN}; {roles} }}"), frame)
    violation = next(one for one in result.violations if (one.a, one.b) == pair)
    assert violation.threatens is threatens
    assert words in violation.reason


def test_the_command_and_the_report_name_the_threat(cli, model_file, tmp_path):
    frame = dagstudio.simulate(dagstudio.parse(f"dag {{ {DRAWN}; i -> y [beta=0.6] }}"), 1000)
    frame.to_csv("d.csv", index=False)
    model = model_file(f"dag {{ {DRAWN}; c [adjusted] }}")
    printed = " ".join(cli("check", model, "d.csv")[1].split())
    assert "biased if the explanation is i → y" in printed
    assert "Each test correlates ranks" in printed
    cli("report", model, "d.csv", "-o", str(tmp_path / "r.html"))
    assert "Yes, if i → y" in (tmp_path / "r.html").read_text(encoding="utf-8")
