"""A probability that is asked of a diagram, with the distributions at hand."""

from dataclasses import dataclass
from functools import cached_property

from dagstudio.analysis.causal import NotPosed
from dagstudio.causal.asking.answer import SEARCH_LIMIT, Answer, Problem, solve
from dagstudio.causal.asking.query import Query, read_query
from dagstudio.causal.asking.templates import Filled, Template
from dagstudio.causal.counterfactuals.identify import Counterfactual
from dagstudio.causal.counterfactuals.sources import counterfactual_from
from dagstudio.graph import Graph
from dagstudio.project.inquiry import Inquiry


@dataclass(frozen=True)
class Asking:
    graph: Graph
    inquiry: Inquiry

    @cached_property
    def query(self) -> Query:
        if self.inquiry.query:
            return read_query(self.inquiry.query, self.graph)
        roles = self.graph.roles
        if not (roles.exposures and roles.outcomes):
            raise NotPosed("Choose an exposure and an outcome, or write a probability such as P(y | do(x)).")
        effect = Filled(Template.EFFECT, roles.outcomes, roles.exposures).query
        return read_query(str(effect))  # which refuses a variable that has both roles

    @cached_property
    def known(self) -> list[Query]:
        return [read_query(text, self.graph) for text in self.inquiry.known]

    @property
    def limit(self) -> int:
        return SEARCH_LIMIT if self.inquiry.limit is None else self.inquiry.limit

    @cached_property
    def answer(self) -> Answer:
        return solve(Problem.of(self.graph, self.query, self.known), self.limit)

    @cached_property
    def counterfactual(self) -> Counterfactual:
        """For a query that compares worlds."""
        return counterfactual_from(self.graph, self.query, self.known, self.limit)
