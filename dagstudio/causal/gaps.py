"""Which variables of a question have gaps, and the separations that their indicators obey."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from dagstudio.causal.question import Question
from dagstudio.causal.separators import MoralGraph
from dagstudio.graph import NodeSet, Role, members
from dagstudio.graph.reach import separated


@dataclass(frozen=True)
class Gaps:
    question: Question
    indicator_of: Mapping[int, int]  # for each variable with gaps and an indicator
    undrawn: NodeSet  # the variables with gaps and no indicator
    measured: NodeSet  # the variables that weights and imputations may draw on

    @staticmethod
    def of(question: Question, excluded: NodeSet, incomplete: Collection[str] | None) -> "Gaps":
        index = question.structure.index
        in_data = question.structure.encode(name for name in incomplete or () if name in index)
        with_gaps = question.observed if incomplete is None else question.observed & in_data
        indicator_of = {
            index[variable]: index[name]
            for name, variable in question.graph.indicators
            if variable in index and with_gaps >> index[variable] & 1
        }
        undrawn = in_data & question.observed & ~sum(1 << variable for variable in indicator_of)
        return Gaps(question, indicator_of, undrawn, question.observed & ~(excluded | question.selected))

    @cached_property
    def drawn(self) -> NodeSet:
        """The variables with gaps and an indicator."""
        return sum(1 << variable for variable in self.indicator_of)

    def indicators(self, variables: NodeSet) -> NodeSet:
        return sum(1 << self.indicator_of[variable] for variable in members(variables & self.drawn))

    def selecting(self, variables: NodeSet) -> Question:
        """The question among the rows that have these variables."""
        question = self.question
        selected = question.names(question.selected | self.indicators(variables))
        roles = question.graph.roles.assign(Role.SELECTED, selected)
        return type(question)(question.graph.with_roles(roles), question.structure)

    def apart(self, first: NodeSet, second: NodeSet, given: NodeSet) -> bool:
        """Separation within the sample."""
        given |= self.question.selected
        return separated(self.question.structure, first & ~given, second & ~given, given)

    def shield(
        self, indicators: NodeSet, targets: NodeSet, allowed: NodeSet, given: NodeSet
    ) -> NodeSet | None:
        """Few allowed variables that part the indicators from the targets. A target may be one of them."""
        structure = self.question.structure
        given |= self.question.selected
        moral = MoralGraph(structure, structure.ancestors(indicators | targets | given))
        nodes = moral.flood(indicators, moral.nodes & ~(allowed | targets | given)).border & ~given
        if nodes & ~allowed:
            return None
        for node in members(nodes):
            if self.apart(indicators, targets, nodes & ~(1 << node) | given):
                nodes &= ~(1 << node)
        return nodes

    @cached_property
    def hiding_themselves(self) -> NodeSet:
        """The variables that nothing measured parts from their own indicators."""
        others = self.measured | self.question.ends
        return sum(
            1 << variable
            for variable, node in self.indicator_of.items()
            if self.shield(1 << node, 1 << variable, others & ~(1 << variable), 0) is None
        )
