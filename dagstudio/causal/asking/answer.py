"""A probability from the distributions at hand: its formula and derivation, or why there is none."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, reduce
from operator import or_

from dagstudio.causal.asking.obstacles import out_of_reach, tied_to_selection
from dagstudio.causal.asking.query import Event, Query
from dagstudio.causal.asking.search import search
from dagstudio.causal.asking.shortcuts import Shortcuts, quick_derivation
from dagstudio.causal.asking.steps import Calculus, Law, Step, mentioned
from dagstudio.causal.calculus import Term
from dagstudio.causal.expression import Expression, Origin, Probability, product
from dagstudio.causal.question import Question
from dagstudio.causal.simplify import Simplifier
from dagstudio.causal.views import project
from dagstudio.graph import Graph, NodeSet, QuestionError, Roles, Structure

SEARCH_LIMIT = 100_000  # terms, which take a few seconds
MAX_SEARCH_LIMIT = 1_000_000  # Each term is kept, and this many take most of a gigabyte.
MAX_SOURCES = 12
MAX_VARIABLES = 200


class Outcome(StrEnum):
    FOUND = "found"
    IMPOSSIBLE = "impossible"  # by a theorem
    EXHAUSTED = "exhausted"  # None follows by these rules.
    STOPPED = "stopped"


@dataclass(frozen=True)
class Problem:
    """`selected` variables stand at one value wherever they follow the bar."""

    graph: Structure
    selected: NodeSet
    goal: Term
    sources: tuple[Term, ...]

    @staticmethod
    def of(graph: Graph, query: Query, known: Sequence[Query] = ()) -> "Problem":
        """With nothing `known`, the observed variables are known jointly, among the selected if any are."""
        question = Question(graph.with_roles(Roles(latent=graph.roles.latent, selected=graph.roles.selected)))
        if not question.is_dag:
            raise QuestionError(f"This needs a DAG, and the graph is a {graph.type.upper()}.")
        if len(known) > MAX_SOURCES:
            raise QuestionError(f"{MAX_SOURCES} distributions may be at hand at most.")
        rules = Calculus(question.structure, question.selected)
        sample = Term(question.observed & ~question.selected, 0, question.selected)
        sources = tuple(_term(graph, rules, one, is_known=True) for one in known) or (sample,)
        return Problem(question.structure, question.selected, _term(graph, rules, query), sources)

    @cached_property
    def relevant(self) -> NodeSet:
        """What follows from the rest, and is nowhere a condition, can tell nothing."""
        conditions = reduce(or_, (one.done | one.given for one in self.sources), 0)
        named = reduce(or_, map(mentioned, self.sources), mentioned(self.goal))
        return self.graph.ancestors(mentioned(self.goal) | conditions) & named

    @cached_property
    def drawn(self) -> Calculus:
        return Calculus(self.graph, self.selected)

    @cached_property
    def calculus(self) -> Calculus:
        """Among the relevant variables."""
        if self.relevant.bit_count() > MAX_VARIABLES:
            raise QuestionError(f"More than {MAX_VARIABLES} variables bear on this, which is the limit.")
        populations = self.drawn.populations
        graph = project(self.graph.without_outgoing(populations & ~self.relevant), self.relevant)
        calculus = Calculus(graph, self.selected & self.relevant)
        calculus.populations = populations & self.relevant
        return calculus

    @cached_property
    def starts(self) -> list[Step]:
        steps = (Step(term, Law.SOURCE, source=place) for place, term in enumerate(self.sources))
        return [one.read(one.term.of & self.relevant) for one in steps if one.term.of & self.relevant]

    @cached_property
    def obstacle(self) -> NodeSet:
        """The variables in a quick proof that there is no formula, or 0."""
        terms = [one.term for one in self.starts]
        return tied_to_selection(self.calculus, terms, self.goal) or out_of_reach(
            self.calculus, terms, self.goal
        )

    @property
    def is_quickly_solved(self) -> bool:
        shortcuts = Shortcuts(self.calculus, self.starts, self.relevant)
        return not self.obstacle and shortcuts.derive(self.goal) is not None


def _term(graph: Graph, rules: Calculus, query: Query, is_known: bool = False) -> Term:
    graph.require(sorted(query.variables))
    plain = query.in_one_world()
    if plain is None:
        raise QuestionError(f"{query} speaks of several worlds, so no study could have measured it.")
    for event in plain.walk():
        if event.variable in graph.roles.selected and event.value not in (None, "1"):
            raise QuestionError(f"“{event.variable}” is selected on. Write it with no value, or with 1.")
        if is_known and event.value is not None and event.variable not in graph.roles.selected:
            mend = (
                "If the sample was restricted to that value, mark the variable as selected. "
                if event in plain.given
                else ""
            )
            raise QuestionError(
                f"{query} is known at one value of “{event.variable}” only. {mend}"
                "Leave the value out if the source covers them all."
            )
    of, done, given = (rules.graph.encode(_names(side)) for side in (plain.of, plain.done, plain.given))
    if misplaced := rules.graph.decode(done & rules.selected | of & rules.populations):
        raise QuestionError(
            f"“{misplaced[0]}” marks a sample or a population. Put it after the bar, outside do()."
        )
    return Term(of, done, given)


def _names(events: Sequence[Event]) -> Iterator[str]:
    return (event.variable for event in events)


@dataclass(frozen=True)
class Answer:
    problem: Problem
    outcome: Outcome
    derivation: Step | None = None
    obstacle: NodeSet = 0  # the variables among which it fails
    terms: int = 0  # how many the search derived; 0 if there was no need of one

    @property
    def identifiable(self) -> bool | None:
        return None if self.outcome is Outcome.STOPPED else self.outcome is Outcome.FOUND

    @cached_property
    def formula(self) -> Expression | None:
        """A free variable besides those asked about may take any value."""
        if self.derivation is None:
            return None
        calculus = self.problem.calculus
        simplifier, names = (
            Simplifier(calculus.graph.without_outgoing(calculus.populations)),
            calculus.graph.decode,
        )
        formulas: dict[Step, Expression] = {}
        for step in self.derivation.in_order():
            of, done, given = (frozenset(names(nodes)) for nodes in step.term)
            if step.law is Law.SOURCE:
                formula: Expression = Probability(of, origin=Origin(step.source, done, given))
            elif step.law is Law.READ:
                (whole,) = step.premises
                added = step.term.given & ~whole.term.given
                if whole.law is Law.SOURCE:
                    origin = Origin(whole.source, done, frozenset(names(whole.term.given)))
                    formula = simplifier.conditional(of, names(added), origin)
                else:
                    formula = simplifier.total(names(whole.term.of & ~mentioned(step.term)), formulas[whole])
                    if added:
                        formula = simplifier.ratio(formula, simplifier.total(of, formula))
            else:
                formula = product(formulas[one] for one in step.premises)
            formulas[step] = formula
        return simplifier.gathered(formulas[self.derivation])


def solve(problem: Problem, limit: int = SEARCH_LIMIT) -> Answer:
    """`limit` is how many terms the search may derive, if the polynomial methods do not settle it."""
    if not 0 <= limit <= MAX_SEARCH_LIMIT:
        raise QuestionError(f"The limit of the search must lie between 0 and {MAX_SEARCH_LIMIT:,}.")
    if problem.obstacle:
        return Answer(problem, Outcome.IMPOSSIBLE, obstacle=problem.obstacle)
    if found := quick_derivation(problem.calculus, problem.starts, problem.goal):
        return Answer(problem, Outcome.FOUND, found)
    searched = search(problem.calculus, problem.starts, problem.goal, limit)
    if searched.derivation:
        return Answer(problem, Outcome.FOUND, searched.derivation, terms=searched.terms)
    if searched.exhausted:
        return Answer(problem, Outcome.EXHAUSTED, obstacle=searched.part, terms=searched.terms)
    return Answer(problem, Outcome.STOPPED, terms=searched.terms)
