"""A graph with its roles, checked and prepared for analysis.

The sets here are those of the complete adjustment criterion (Shpitser, VanderWeele and Robins 2010)
in the constructive form of van der Zander, Liśkiewicz and Textor (2019): a set is valid if it holds
nothing *forbidden* and separates exposures from outcomes in the *proper back-door graph*.
"""

from functools import cached_property
from typing import Self

from dagstudio.causal import equivalence
from dagstudio.graph import Edge, Graph, GraphType, NodeSet, QuestionError, Role, Structure, union
from dagstudio.graph.reach import separated


class Question:
    """What is the total effect of the exposures on the outcomes?"""

    effect = "total"

    def __init__(self, graph: Graph, structure: Structure | None = None) -> None:
        self.graph = graph
        self.structure = structure or equivalence.representative(graph)
        self.exposures, self.outcomes, self.adjusted, self.latent, self.selected = map(
            self.structure.encode, graph.roles
        )
        if both := self.names(self.exposures & self.outcomes):
            raise QuestionError(f"“{both[0]}” is both an exposure and an outcome. Give it one of the roles.")
        self.ends = self.exposures | self.outcomes
        self.given = (self.adjusted | self.selected) & ~self.ends
        # An indicator says which rows can be used. It is not one of the variables that an estimate draws on.
        self.indicators = self.structure.encode(graph.indicated)
        self.visible = self.structure.everything & ~self.latent
        self.observed = self.visible & ~self.indicators

    def on(self, structure: Structure) -> Self:
        """The same question about other edges among the same nodes."""
        return type(self)(self.graph, structure)

    def adjusting(self, nodes: NodeSet) -> Self:
        roles = self.graph.roles.assign(Role.ADJUSTED, self.names(nodes))
        return type(self)(self.graph.with_roles(roles), self.structure)

    def names(self, nodes: NodeSet) -> list[str]:
        return self.structure.decode(nodes)

    @property
    def posed(self) -> bool:
        return bool(self.exposures and self.outcomes)

    @property
    def is_dag(self) -> bool:
        return self.graph.type is GraphType.DAG

    @property
    def has_paths(self) -> bool:
        """Where some edge marks are undecided, so is whether a path is open or causal."""
        return self.posed and self.graph.type in (GraphType.DAG, GraphType.MAG)

    @property
    def is_simple(self) -> bool:
        """One exposure and one outcome in a DAG, as the direct effect and instruments need."""
        return self.is_dag and self.exposures.bit_count() == self.outcomes.bit_count() == 1

    @cached_property
    def affected(self) -> NodeSet:
        """The exposures and their descendants."""
        return self.structure.descendants(self.exposures)

    @cached_property
    def causal_nodes(self) -> NodeSet:
        """The nodes after the exposure on a proper causal path, outcomes included."""
        return self.affected & self.structure.ancestors(self.outcomes, avoid=self.exposures) & ~self.exposures

    @property
    def has_no_effect(self) -> bool:
        """The graph says that the effect is zero, whatever is adjusted for."""
        return self.posed and self.is_dag and not self.causal_nodes

    @cached_property
    def forbidden(self) -> NodeSet:
        if self.is_dag:
            return self.structure.descendants(self.causal_nodes, avoid=self.exposures)
        return equivalence.forbidden(self.graph, self.exposures, self.outcomes)

    @cached_property
    def undecided(self) -> list[Edge]:
        """Edges at an exposure that must be settled before any set can be valid."""
        return [] if self.is_dag else equivalence.undecided(self.graph, self.exposures, self.outcomes)

    @cached_property
    def backdoor_graph(self) -> Structure:
        """The graph without the first edge of each proper causal path."""
        return self.structure.without_arrows(self.exposures, self.causal_nodes)

    @cached_property
    def candidates(self) -> NodeSet:
        """The nodes that a valid set may hold."""
        return self.observed & ~(self.forbidden | self.ends | self.selected)

    @cached_property
    def mediators(self) -> NodeSet:
        return self.causal_nodes & ~self.outcomes

    @cached_property
    def hopeless(self) -> bool:
        """Something other than an open path rules out every set."""
        spoiled = self.selected & (self.forbidden | self.ends) | self.latent & self.ends
        return bool(spoiled or self.undecided)

    @cached_property
    def representative_sample(self) -> bool:
        """The effect among the selected is the effect in the population."""
        return separated(self.backdoor_graph, self.outcomes, self.selected, 0)


class DirectQuestion(Question):
    """What does the arrow from exposure to outcome carry by itself? (Pearl's single-door criterion.)"""

    effect = "direct"

    def __init__(self, graph: Graph, structure: Structure | None = None) -> None:
        super().__init__(graph, structure)
        if self.posed and not self.is_simple:
            raise QuestionError("A controlled direct effect needs a DAG with one exposure and one outcome.")

    @cached_property
    def causal_nodes(self) -> NodeSet:
        return self.outcomes & union(self.structure.children, self.exposures)

    @cached_property
    def forbidden(self) -> NodeSet:
        return self.structure.descendants(self.outcomes) & ~self.exposures


def _check_indicators(graph: Graph) -> None:
    seen: dict[str, str] = {}
    for name, variable in graph.indicators:
        if graph.roles.of(name):
            raise QuestionError(
                f"“{name}” only says where “{variable}” is recorded, so it can have no role. Take its role away."
            )
        if seen.setdefault(variable, name) != name:
            raise QuestionError(
                f"“{variable}” has two indicators, “{seen[variable]}” and “{name}”. Keep one."
            )


def ask(graph: Graph, effect: str = "total") -> Question:
    _check_indicators(graph)
    return DirectQuestion(graph) if effect == "direct" else Question(graph)
