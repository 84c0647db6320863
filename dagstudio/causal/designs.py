"""What a selected sample still gives where it does not stand for the population by itself."""

from typing import NamedTuple

from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import NO_PINS, Pins
from dagstudio.causal.asking.answer import MAX_VARIABLES, Answer, Problem, solve
from dagstudio.causal.calculus import Term
from dagstudio.causal.expression import Expression, Probability, rebuilt
from dagstudio.causal.halving import fewest
from dagstudio.causal.question import Question
from dagstudio.graph import NodeSet, Role, members, union
from dagstudio.graph.reach import separated

SEARCHED = 1000  # terms. The polynomial methods find nearly all that one selected sample can give.


def from_the_sample(question: Question, observed: NodeSet, given: NodeSet = 0) -> Answer | None:
    """The effect in the population, from the selected sample alone. None where that is not worked out."""
    selected = question.selected
    if not (question.is_dag and selected and question.effect == "total") or selected & (
        question.ends | given
    ):
        return None
    goal, sample = Term(question.outcomes, question.exposures, given), Term(observed & ~selected, 0, selected)
    problem = Problem(question.structure, selected, goal, (sample,))
    return solve(problem, SEARCHED) if problem.relevant.bit_count() <= MAX_VARIABLES else None


def within_sample(formula: Expression, question: Question) -> Expression:
    """The formula as it is applied to the sample's own rows, where selection goes without saying."""
    return rebuilt(formula, lambda term: Probability(term.of, term.given - question.graph.roles.selected))


class Transport(NamedTuple):
    """The generalised adjustment criterion (Correa, Tian and Bareinboim 2018)."""

    adjusted: NodeSet  # in the sample
    carried: NodeSet  # those of them whose distribution is taken from the target population


class InTarget(NamedTuple):
    """The variables that a sample of the target population records."""

    always: frozenset[str]
    ever: frozenset[str]


def transport_to(target: InTarget, question: Question, pins: Pins, within: NodeSet = 0) -> Transport | None:
    """By variables without gaps, if those will do. What is adjusted for now stays in the set."""
    pins = Pins(pins.include | question.adjusted, pins.exclude)
    options = (transport(question, pins, question.structure.encode(names), within) for names in target)
    return next(filter(None, options), None)


def transport(
    question: Question, pins: Pins = NO_PINS, in_target: NodeSet = -1, within: NodeSet = 0
) -> Transport | None:
    """As few are carried as will do, since each makes it harder for the sample to cover the target.

    For an effect `within` levels of some variables, those are carried too.
    """
    if not question.is_dag or question.effect != "total" or question.hopeless:
        return None
    allowed = question.candidates & ~(question.affected | pins.exclude) & in_target
    if within & ~allowed:
        return None
    allowed &= question.structure.ancestors(question.ends | question.selected | within) & ~within

    def shields(nodes: NodeSet) -> bool:
        return separated(question.backdoor_graph, question.outcomes, question.selected, nodes | within)

    if not shields(allowed):
        return None
    carried = within | fewest([node for node in question.structure.order if allowed >> node & 1], shields)
    found = adjustment.efficient_set(question, Pins(pins.include | carried, pins.exclude))
    return Transport(found.nodes | carried, carried) if found else None


class OddsRatio:
    """The causal odds ratio within levels of a set is that of the sample (Didelez, Kreiner and Keiding 2010)

    if the set is valid in the population, and if selection is independent of the exposure given it and the outcome.
    """

    def __init__(self, question: Question, pins: Pins = NO_PINS) -> None:
        self._question, self._pins = question, pins
        roles = question.graph.roles.assign(Role.SELECTED, ())
        self._population = Question(question.graph.with_roles(roles), question.structure)

    @property
    def applies(self) -> bool:
        question = self._question
        follows = question.structure.descendants(question.outcomes) & question.selected
        is_total = question.is_simple and question.effect == "total"
        return bool(is_total and follows and not question.selected & question.ends)

    def holds(self, nodes: NodeSet) -> bool:
        question = self._question
        return (
            not nodes & question.selected
            and adjustment.blocks_bias(self._population, nodes)
            and separated(
                question.structure, question.exposures, question.selected, nodes | question.outcomes
            )
        )

    def recommended(self) -> NodeSet | None:
        """A minimal set: each further variable would change which odds ratio it is."""
        if not self.applies:
            return None
        question, graph, include = self._question, self._question.structure, self._pins.include
        usable = question.candidates & ~(self._pins.exclude | include)
        causes = graph.ancestors(question.ends | include)
        matched = union(graph.parents, question.selected)
        for nodes in (graph.ancestors(causes | question.selected), causes | matched, causes):
            if self.holds(nodes & usable | include):
                near = union(graph.parents, question.outcomes)
                order = sorted(members(nodes & usable), key=lambda node: near >> node & 1)
                return fewest(order, lambda some: self.holds(some | include)) | include
        return None
