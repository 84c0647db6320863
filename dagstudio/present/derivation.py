"""Why a formula holds, step by step, and the rule checker."""

from collections.abc import Collection, Iterator

from dagstudio.causal.calculus import Line, Rule, Summation, Term, backdoor_derivation, frontdoor_derivation
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.identify import Identification
from dagstudio.causal.queries import checked_rule
from dagstudio.causal.simplify import Simplifier
from dagstudio.causal.strategies import Strategies
from dagstudio.causal.views import with_edges
from dagstudio.graph import Graph, Kind, NodeSet, Roles
from dagstudio.present.actions import (
    Show,
)
from dagstudio.present.notation import rich
from dagstudio.present.rows import Parts, Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.verdict import path_row
from dagstudio.present.words import Words

RULES = {1: "ignore an observation", 2: "exchange action and observation", 3: "ignore an action"}


def steps(strategies: Strategies, words: Words) -> Iterator[Row]:
    question, lines = strategies.question, list[Line]()
    if strategies.best == "adjustment":
        lines = backdoor_derivation(question, strategies.minimal_set or 0)
    elif strategies.best == "frontdoor" and strategies.door:
        lines = frontdoor_derivation(question, strategies.door)
    if not lines and strategies.general:
        yield from _algorithm(strategies, strategies.general, words)
    notation, graph = rich(words.name), question.structure
    left = notation.line(graph, [Term(question.outcomes, question.exposures)]) + " "
    for number, (pieces, rule) in enumerate(lines, 1):
        formula = (
            f"{left if number == 1 else ''}= {notation.line(graph, pieces, question.names(question.ends))}"
        )
        if rule is None:
            over = [piece.over for piece in pieces if isinstance(piece, Summation)][-1]
            yield Row(
                f"{number}. Split by {words.names(question.names(over))}",
                "The law of total probability.",
                formula=formula,
            )
        else:
            show = mutilated_view(question.graph, rule, words)
            yield Row(
                f"{number}. Rule {rule.number}: {RULES[rule.number]}",
                statement(rule, words),
                actions=(show,),
                formula=formula,
            )


def statement(rule: Rule, words: Words) -> str:
    names = rule.graph.decode
    cuts = [
        f"{direction} {words.names(names(nodes))}"
        for direction, nodes in (("into", rule.incoming_cut), ("out of", rule.outgoing_cut))
        if nodes
    ]
    where = f"once the arrows {' and '.join(cuts)} are removed" if cuts else "in the graph itself"
    return f"{words.independence(names(rule.outcomes), names(rule.moved), names(rule.done | rule.given))} {where}."


def mutilated_view(graph: Graph, rule: Rule, words: Words) -> Show:
    """The mutilated graph, with the roles that pose the rule's separation statement."""
    sets = (rule.moved, rule.outcomes, rule.done | rule.given)
    roles = Roles(*(frozenset(rule.graph.decode(nodes)) for nodes in sets), graph.roles.latent)  # type: ignore[call-arg]
    caption = ("It is not so that " if rule.obstacle() else "") + statement(rule, words)
    return Show(
        "Show this graph",
        with_edges(graph, edges_of(rule.mutilated)).with_roles(roles),
        f"{caption} E and O mark its two sides.",
    )


def rule_check(
    graph: Graph,
    words: Words,
    number: int,
    outcomes: Collection[str],
    moved: Collection[str],
    done: Collection[str],
    given: Collection[str],
) -> Parts:
    if not (outcomes and moved):
        yield Row("Choose the outcomes, and the variables that the rule should drop or exchange.")
        return
    rule = checked_rule(graph, number, outcomes, moved, done, given)
    notation, obstacle, show = rich(words.name), rule.obstacle(), mutilated_view(graph, rule, words)
    before, after = (notation.line(rule.graph, [term]) for term in (rule.before, rule.after))
    if obstacle is None:
        yield Row(
            f"Rule {number} applies",
            statement(rule, words),
            Tone.GOOD,
            actions=(show,),
            formula=f"{before} = {after}",
            answer=True,
        )
    else:
        yield Row(
            f"Rule {number} does not apply",
            f"It is not so that {statement(rule, words)}",
            Tone.BAD,
            actions=(show,),
            formula=f"{before} ≠ {after}, in general",
            answer=True,
        )
        yield path_row(obstacle, words, Tone.PLAIN)


def _algorithm(strategies: Strategies, solved: Identification, words: Words) -> Iterator[Row]:
    question, notation = strategies.question, rich(words.name)

    def named(nodes: NodeSet) -> str:
        return words.names(question.names(nodes), 12)

    def lit(nodes: NodeSet) -> Spotlight:
        return Spotlight.on(ringed=question.names(nodes))

    if exchanged := strategies.given & ~solved.given:
        yield Row(
            f"Treat {named(exchanged)} as set by intervention",
            "By rule 2, observing and setting it come to the same here.",
            spotlight=lit(exchanged),
        )
    if ignored := question.observed & ~solved.nodes:
        yield Row(
            f"Ignore {named(ignored)}", "The effect can be identified without them.", spotlight=lit(ignored)
        )
    yield Row(
        f"Under the intervention, only {named(solved.relevant)} can matter",
        "Their distribution is a product with one term for each group that hidden causes tie together.",
        spotlight=lit(solved.relevant),
    )
    for reduction in solved.reductions():
        stages = reduction.stages
        moves = [f"Start from the factors of {named(stages[1])} in the observed distribution"]
        for before, ancestors, district in zip(stages[1::2], stages[2::2], stages[3::2], strict=False):
            moves.append(f"sum out {named(before & ~ancestors)}, which the group no longer depends on")
            if district != ancestors:
                moves.append(f"divide out {named(ancestors & ~district)}, now free of shared hidden causes")
        kernel = solved.kernel(reduction, Simplifier(solved.graph))
        yield Row(
            f"The term for {named(reduction.district)}",
            "; ".join(moves) + ".",
            spotlight=lit(reduction.district),
            formula=notation.expression(kernel),
        )
    summed = solved.relevant & ~(solved.outcomes | solved.given)
    closing = ["Multiply the terms", *([f"sum over {named(summed)}"] if summed else [])]
    yield Row(
        ", ".join(closing + [f"condition on {named(solved.given)}"] * bool(solved.given)) + " and simplify."
    )


def hedge_row(strategies: Strategies, words: Words) -> Row:
    question, problem = strategies.question, strategies.identification
    hedge = problem.hedge() if problem else None
    assert hedge is not None
    graph, whole = question.structure, hedge.stages[-1]
    # Unobserved variables that make up the hedge's edges belong to the picture.
    behind = graph.ancestors(whole, avoid=strategies.observed)
    causes = graph.encode(
        name
        for name in graph.decode(behind & ~whole)
        if (graph.descendants(graph.encode([name]), avoid=~behind) & whole).bit_count() > 1
    )
    inside = set(
        graph.decode(
            whole | behind & graph.descendants(causes | whole | graph.confounded & behind, avoid=~behind)
        )
    )
    edges = [
        e
        for e in question.graph.edges
        if {e.tail, e.head} <= inside and e.kind in (Kind.DIRECTED, Kind.BIDIRECTED)
    ]
    causing, affected = (
        words.names(question.names(nodes), 8) for nodes in (whole & ~hedge.district, hedge.district)
    )
    return Row(
        f"The obstacle is a hedge: {causing} with {affected}",
        f"Hidden causes tie all of these together, and {causing} also affects {affected} within the group, "
        "so causation and confounding cannot be told apart.",
        Tone.IMPOSSIBLE,
        Spotlight.on(inside, edges, question.names(hedge.district), Tone.WARNING),
    )
