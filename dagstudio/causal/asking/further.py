"""What further variable, survey or experiment would be enough. Each suggestion has a derivation."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

from dagstudio.causal.asking.answer import Problem
from dagstudio.causal.asking.steps import mentioned
from dagstudio.causal.calculus import Term
from dagstudio.causal.halving import each_enough, fewest
from dagstudio.graph import NodeSet, members


class Further(NamedTuple):
    """A distribution to have as well or, if it `extends` one at hand, in place of that."""

    term: Term
    extends: int | None = None


def enough(problem: Problem, hidden: NodeSet) -> Iterator[Further]:
    """The cheapest kinds first. The `hidden` variables are proposed only where others will not do."""
    graph, goal = problem.graph, problem.goal
    candidates = graph.ancestors(mentioned(goal) | problem.selected) & ~problem.selected
    named = reduce(or_, map(mentioned, problem.sources))
    usable = candidates & (~hidden | named | mentioned(goal))

    def works(further: Further) -> bool:
        kept = [one for place, one in enumerate(problem.sources) if place != further.extends]
        return replace(problem, sources=(*kept, further.term)).is_quickly_solved

    def least(build: Callable[[NodeSet], Further], nodes: NodeSet, singles: bool = True) -> list[Further]:
        """Every single variable that does it or, if none does, one minimal set."""
        if not works(build(nodes)):
            return []
        # The goal's own variables are dropped first: a survey that needs the outcome is the dearer one.
        order = sorted(members(nodes), key=lambda node: not mentioned(goal) >> node & 1)
        alone = list(each_enough(order, lambda some: works(build(some)))) if singles else []
        return [build(1 << node) for node in alone] or [build(fewest(order, lambda some: works(build(some))))]

    def extended(place: int, nodes: NodeSet) -> Further:
        source = problem.sources[place]
        return Further(source._replace(of=source.of | nodes), place)

    def study(done: NodeSet, nodes: NodeSet) -> Further:
        return Further(Term(nodes, done, goal.given & problem.drawn.populations))

    for place, source in enumerate(problem.sources):
        build, lacking = partial(extended, place), ~mentioned(source)
        yield from least(build, usable & lacking) or least(build, candidates & lacking)
    surveys = least(partial(study, 0), usable)
    yield from surveys
    if not surveys:  # Where watching is enough, almost any experiment is.
        for node in members(usable & ~hidden & graph.ancestors(goal.of) & ~(goal.of | goal.done)):
            yield from least(partial(study, 1 << node), usable & ~(1 << node), singles=False)
    if goal.done:
        yield Further(goal)
