"""A probability that is asked of a diagram, with the distributions at hand."""

from dataclasses import dataclass
from functools import cached_property

from dagstudio.analysis.causal import NotPosed
from dagstudio.causal.asking.answer import SEARCH_LIMIT, Answer, Problem, solve
from dagstudio.causal.asking.query import Query, read_query
from dagstudio.causal.asking.templates import Filled, Template
from dagstudio.causal.counterfactuals.identify import Clash, Counterfactual, identify_counterfactual
from dagstudio.graph import Graph, QuestionError, Role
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
        """For a query that compares worlds. Its formula draws on one observational table."""
        if not self.known:
            return identify_counterfactual(self.graph, self.query)
        graph, asked = self.graph, self.query.variables
        sources = Problem.of(graph, Query(()), self.known).sources

        def measuring(names: frozenset[str]) -> Counterfactual:
            hidden = set(graph.nodes) - names - graph.roles.selected
            return identify_counterfactual(
                graph.with_roles(graph.roles.assign(Role.LATENT, hidden)), self.query
            )

        tables = (frozenset(graph.structure.decode(one.of)) for one in sources if not one.done | one.given)
        for table in tables:
            if asked <= table and ((found := measuring(table)).identifiable or len(sources) == 1):
                return found
        found = measuring(asked.union(*(one.variables for one in self.known)))
        if isinstance(found.obstacle, Clash):  # No experiment would help.
            return found
        raise QuestionError(
            "A counterfactual is worked out from one observational table of the target population, and none "
            "at hand is enough by itself. Whether the sources would do together is left open."
        )
