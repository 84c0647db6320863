from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import judge
from tests import oracle

GRAPHS = [
    oracle.random_graph(seed, (4, 8), bidirected=0.06, several=seed % 3 == 0, selected=0.2 * (seed % 5 == 0))
    for seed in range(500)
]
CASES = [(Question(graph), oracle.valid_sets(graph)) for graph in GRAPHS]


def test_the_criterion_agrees_with_its_definition_on_every_set():
    for question, valid in CASES:
        for nodes in oracle.subsets(
            question.names(~(question.ends | question.selected) & question.structure.everything)
        ):
            assert adjustment.blocks_bias(question, question.structure.encode(nodes)) == (nodes in valid)


def test_minimal_sets_with_and_without_pins():
    for question, valid in CASES:
        assert oracle.named(question, adjustment.minimal_sets(question)) == oracle.minimal(valid)
        spare = question.candidates & ~question.adjusted
        pins = Pins(question.adjusted, spare & -spare)
        include, exclude = (set(question.names(nodes)) for nodes in pins)
        expected = oracle.minimal({nodes for nodes in valid if include <= nodes and not exclude & nodes})
        assert oracle.named(question, adjustment.minimal_sets(question, pins)) == expected


def test_smallest_canonical_and_efficient_sets_are_valid_whenever_a_set_is():
    for question, valid in CASES:
        smallest, efficient = adjustment.smallest_set(question), adjustment.efficient_set(question)
        found = [smallest, adjustment.canonical_set(question), efficient and efficient.nodes]
        if valid:
            assert oracle.named(question, set(found)) <= valid
            assert smallest.bit_count() == min(map(len, valid))
        else:
            assert found == [None] * 3


def test_the_verdict_has_a_true_reason_and_a_fix_that_works():
    for question, valid in CASES:
        verdict, roles = judge(question), question.graph.roles
        assert verdict.valid == (roles.adjusted in valid and question.representative_sample)
        if roles.adjusted in valid:
            continue
        assert frozenset(verdict.fix) in valid if valid else verdict.fix is None
        if verdict.path:
            path = (verdict.path.nodes, verdict.path.edges)
            ancestors = question.structure.ancestors(question.ends | question.selected) & question.candidates
            adjusted = roles.adjusted if valid else set(question.names(ancestors))
            assert oracle.is_open(question.graph.edges, path, adjusted | roles.selected)
            assert not oracle.is_causal(path)
        else:
            assert verdict.node in roles.adjusted | roles.selected


def test_pearls_criterion_is_the_stricter_case():
    for question, valid in CASES:
        graph = question.graph
        if not question.is_simple or question.selected:
            continue
        (exposure,) = graph.roles.exposures
        paths = oracle.simple_paths(graph.edges, [exposure], graph.roles.outcomes)
        back_doors = [path for path in paths if oracle.points_at(path[1][0], exposure)]
        for nodes in oracle.subsets(question.names(question.observed & ~question.ends)):
            expected = not nodes & oracle.descendants(graph.edges, [exposure]) and not any(
                oracle.is_open(graph.edges, path, nodes) for path in back_doors
            )
            assert adjustment.meets_backdoor_criterion(question, question.structure.encode(nodes)) == expected
            assert nodes in valid or not expected
