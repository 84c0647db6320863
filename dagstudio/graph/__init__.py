"""The immutable mixed graph, its roles, and the one reachability routine."""

from dagstudio.graph.errors import (
    CycleError,
    DagStudioError,
    DataError,
    FormatError,
    GraphError,
    QuestionError,
)
from dagstudio.graph.model import Edge, Graph, GraphType, Indicator, Kind, Role, Roles
from dagstudio.graph.structure import NodeSet, Structure, members, union

__all__ = [
    "CycleError",
    "DagStudioError",
    "DataError",
    "Edge",
    "FormatError",
    "Graph",
    "GraphError",
    "GraphType",
    "Indicator",
    "Kind",
    "NodeSet",
    "QuestionError",
    "Role",
    "Roles",
    "Structure",
    "members",
    "union",
]
