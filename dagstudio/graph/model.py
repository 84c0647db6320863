"""A causal diagram as a value: variables, edges and roles, with no geometry."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from dagstudio.graph.errors import GraphError
from dagstudio.graph.structure import Structure

MAX_NODES = 10_000
MAX_EDGES = 100_000
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


class Kind(StrEnum):
    """Edge kinds, spelled as in dagitty text. `@` is the circle mark of a PAG."""

    DIRECTED = "->"
    BIDIRECTED = "<->"
    UNDIRECTED = "--"
    CIRCLE_ARROW = "@->"
    CIRCLES = "@-@"
    CIRCLE_TAIL = "@--"

    @property
    def marks(self) -> tuple[str, str]:
        """What is drawn at the edge's two ends: `>`, `@` or `-` for nothing."""
        return self[0].replace("<", ">"), self[-1]

    @property
    def symmetric(self) -> bool:
        return self.marks[0] == self.marks[1]


class GraphType(StrEnum):
    DAG = "dag"
    PDAG = "pdag"
    MAG = "mag"
    PAG = "pag"

    @property
    def kinds(self) -> frozenset[Kind]:
        """The edge kinds that have a meaning in this type of graph."""
        if self is GraphType.PAG:
            return frozenset(Kind)
        if self is GraphType.MAG:
            return frozenset({Kind.DIRECTED, Kind.BIDIRECTED, Kind.UNDIRECTED})
        return frozenset({Kind.DIRECTED, Kind.UNDIRECTED if self is GraphType.PDAG else Kind.BIDIRECTED})

    @staticmethod
    def holding(edges: Iterable["Edge"]) -> "GraphType":
        """The plainest type in which all the edges have a meaning."""
        used = {edge.kind for edge in edges}
        return next(graph_type for graph_type in GraphType if used <= graph_type.kinds)


class Role(StrEnum):
    """The values are the fields of `Roles` and the keys of the graph object."""

    EXPOSURE = "exposures"
    OUTCOME = "outcomes"
    ADJUSTED = "adjusted"
    LATENT = "latent"
    SELECTED = "selected"


class Edge(NamedTuple):
    tail: str
    kind: Kind
    head: str

    @staticmethod
    def of(tail: str, kind: Kind, head: str) -> "Edge":
        """The edge with its ends in a fixed order where the kind has no direction."""
        return Edge(head, kind, tail) if head < tail and kind.symmetric else Edge(tail, kind, head)

    @staticmethod
    def between(first: str, at_first: str, at_second: str, second: str) -> "Edge":
        """From the marks at its two ends."""
        for kind in Kind:
            if kind.marks in ((at_first, at_second), (at_second, at_first)):
                return (
                    Edge(first, kind, second)
                    if kind.marks == (at_first, at_second)
                    else Edge(second, kind, first)
                )
        raise GraphError(f"No edge has the marks {at_first} and {at_second}.")


class Roles(NamedTuple):
    exposures: frozenset[str] = frozenset()
    outcomes: frozenset[str] = frozenset()
    adjusted: frozenset[str] = frozenset()
    latent: frozenset[str] = frozenset()
    selected: frozenset[str] = frozenset()

    def holders(self, role: Role) -> frozenset[str]:
        names: frozenset[str] = getattr(self, role)
        return names

    def of(self, name: str) -> frozenset[Role]:
        return frozenset(role for role, names in zip(Role, self, strict=True) if name in names)

    def changed_from(self, other: "Roles") -> frozenset[str]:
        """The variables whose roles differ."""
        return frozenset[str]().union(*map(frozenset.symmetric_difference, self, other))

    def assign(self, role: Role, names: Iterable[str]) -> "Roles":
        return self._replace(**{role.value: frozenset(names)})


class Indicator(NamedTuple):
    """The node `name` is 1 in the rows where `variable` is recorded."""

    name: str
    variable: str


@dataclass(frozen=True)
class Graph:
    """Build one with `Graph.of`, which sorts and checks its parts. It may hold a cycle."""

    type: GraphType = GraphType.DAG
    nodes: tuple[str, ...] = ()
    edges: tuple[Edge, ...] = ()
    roles: Roles = Roles()  # noqa: RUF009 (immutable)
    indicators: tuple[Indicator, ...] = ()

    @staticmethod
    def of(
        nodes: Iterable[str] = (),
        edges: Iterable[Edge] = (),
        roles: Roles = Roles(),  # noqa: B008 (immutable)
        type: GraphType | None = None,
    ) -> "Graph":
        links = sorted({Edge.of(*edge) for edge in edges})
        names = {*nodes, *(edge.tail for edge in links), *(edge.head for edge in links)}
        check_size(len(names), len(links))
        for name in names:
            if not name.strip() or UNPRINTABLE.search(name):
                raise GraphError(f"{name!r} cannot be a name: it is blank or holds a control character.")
        graph = Graph(type or GraphType.holding(links), tuple(sorted(names)), tuple(links), roles)
        graph.require(frozenset().union(*roles) - names)
        return graph

    @cached_property
    def structure(self) -> Structure:
        """The directed, bidirected and undirected edges, as sets of neighbours."""
        return Structure.of(self.nodes, self.edges)

    def with_roles(self, roles: Roles) -> "Graph":
        self.require(frozenset().union(*roles))
        graph = replace(self, roles=roles)
        vars(graph)["structure"] = self.structure  # A toggle should not index the edges again.
        return graph

    def with_indicators(self, indicators: Iterable[Indicator]) -> "Graph":
        """Those that this graph draws. Their variables need not be drawn."""
        drawn = sorted(one for one in indicators if one.name in self.structure.index)
        graph = replace(self, indicators=tuple(drawn))
        vars(graph)["structure"] = self.structure
        return graph

    @cached_property
    def indicated(self) -> dict[str, str]:
        """The variable of each indicator, by the indicator's name."""
        return dict(self.indicators)

    def require(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.structure.index:
                known = {node.casefold(): node for node in self.nodes}
                close = difflib.get_close_matches(name.casefold(), known, n=1)
                hint = f" Did you mean “{known[close[0]]}”?" if close else ""
                raise GraphError(f"The graph has no variable named “{name}”.{hint}")

    def to_json(self) -> dict[str, Any]:
        return {
            "type": str(self.type),
            "nodes": list(self.nodes),
            "edges": [[edge.tail, str(edge.kind), edge.head] for edge in self.edges],
            **{str(role): sorted(self.roles.holders(role)) for role in Role},
        }


def check_size(nodes: int, edges: int) -> None:
    if nodes > MAX_NODES:
        raise GraphError(f"The graph has more than {MAX_NODES:,} variables, which is the limit.")
    if edges > MAX_EDGES:
        raise GraphError(f"The graph has more than {MAX_EDGES:,} edges, which is the limit.")
