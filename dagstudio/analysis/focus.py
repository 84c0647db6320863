"""The part of a diagram that a focus leaves out."""

from dagstudio.analysis.causal import CausalAnalysis
from dagstudio.causal.views import relevant_nodes
from dagstudio.graph import Edge
from dagstudio.project.focus import Focus


def out_of_focus(analysis: CausalAnalysis, focus: Focus) -> frozenset[str | Edge]:
    """Variables and edges. It is empty where the focus has nothing to go by, such as a question."""
    graph = analysis.graph
    roles = graph.roles
    is_posed = bool(roles.exposures and roles.outcomes)
    if focus.on == "neighbours" and (nodes := set(focus.around).intersection(graph.nodes)):
        edges = {edge for edge in graph.edges if edge.tail in nodes or edge.head in nodes}
    elif focus.on == "question" and is_posed:
        nodes = set(relevant_nodes(graph))
        edges = {edge for edge in graph.edges if edge.tail in nodes and edge.head in nodes}
    elif focus.on == "open" and is_posed and analysis.colouring:
        # What is conditioned on stays, so that it can be released again.
        nodes = set(roles.exposures | roles.outcomes | roles.adjusted | roles.selected)
        edges = set(analysis.colouring.causal | analysis.colouring.biasing)
    else:
        return frozenset()
    nodes.update(end for edge in edges for end in (edge.tail, edge.head))
    return frozenset(graph.nodes).difference(nodes).union(set(graph.edges) - edges)
