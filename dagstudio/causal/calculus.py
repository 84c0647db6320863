"""The three rules of do-calculus (Pearl 1995), and derivations made of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dagstudio.causal.frontdoor import FrontDoor
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.graph import NodeSet, Structure


class Term(NamedTuple):
    """P(of | do(done), given)."""

    of: NodeSet
    done: NodeSet = 0
    given: NodeSet = 0


class Summation(NamedTuple):
    over: NodeSet


@dataclass(frozen=True)
class Rule:
    """Rule 1 drops the observation `moved`, rule 2 turns its action into an observation, rule 3 drops the action."""

    graph: Structure
    number: int
    outcomes: NodeSet
    moved: NodeSet
    done: NodeSet = 0
    given: NodeSet = 0

    @property
    def before(self) -> Term:
        if self.number == 1:
            return Term(self.outcomes, self.done, self.given | self.moved)
        return Term(self.outcomes, self.done | self.moved, self.given)

    @property
    def after(self) -> Term:
        return Term(self.outcomes, self.done, self.given | (self.moved if self.number == 2 else 0))

    @property
    def incoming_cut(self) -> NodeSet:
        if self.number != 3:
            return self.done
        return self.done | self.moved & ~self.graph.without_incoming(self.done).ancestors(self.given)

    @property
    def outgoing_cut(self) -> NodeSet:
        return self.moved if self.number == 2 else 0

    @property
    def mutilated(self) -> Structure:
        return self.graph.without_incoming(self.incoming_cut).without_outgoing(self.outgoing_cut)

    def obstacle(self) -> Path | None:
        """An open path in the mutilated graph. With none, the rule applies."""
        return open_path(self.mutilated, self.moved, self.outcomes, self.done | self.given)


class Line(NamedTuple):
    """The right-hand side after one step. A step without a rule is the law of total probability."""

    pieces: tuple[Term | Summation, ...]
    rule: Rule | None = None


def _rewritten(line: Line, *rules: tuple[Rule, bool]) -> Iterator[Line]:
    """Applies each rule in turn, backwards where its flag says so."""
    for rule, backwards in rules:
        old, new = (rule.after, rule.before) if backwards else (rule.before, rule.after)
        if rule.outcomes:
            line = Line(tuple(new if piece == old else piece for piece in line.pieces), rule)
            yield line


def backdoor_derivation(question: Question, nodes: NodeSet) -> list[Line]:
    """Empty if the two textbook steps do not cover this set, as can happen with several exposures."""
    graph, exposures, outcomes = question.structure, question.exposures, question.outcomes
    if nodes:
        lines = [Line((Summation(nodes), Term(outcomes, exposures, nodes), Term(nodes, exposures)))]
    else:
        lines = [Line((Term(outcomes, exposures),))]
    steps = (
        (Rule(graph, 3, nodes, exposures), False),
        (Rule(graph, 2, outcomes, exposures, given=nodes), False),
    )
    lines = [*(lines if nodes else []), *_rewritten(lines[0], *steps)]
    return [] if any(line.rule and line.rule.obstacle() for line in lines) else lines


def frontdoor_derivation(question: Question, door: FrontDoor) -> list[Line]:
    graph, x, y, (m, w) = question.structure, question.exposures, question.outcomes, door
    start = Line((Summation(m | w), *([Term(w, x)] if w else []), Term(m, x, w), Term(y, x, m | w)))
    lines = [
        start,
        *_rewritten(
            start,
            (Rule(graph, 3, w, x), False),
            (Rule(graph, 2, m, x, given=w), False),
            (Rule(graph, 2, y, m, x, w), True),
            (Rule(graph, 3, y, x, m, w), False),
        ),
    ]
    lines.append(Line((*lines[-1].pieces[:-1], Summation(x), Term(y, m, x | w), Term(x, m, w))))
    lines += _rewritten(
        lines[-1], (Rule(graph, 3, x, m, given=w), False), (Rule(graph, 2, y, m, given=x | w), False)
    )
    return [] if any(line.rule and line.rule.obstacle() for line in lines) else lines
