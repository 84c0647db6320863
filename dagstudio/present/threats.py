"""The changes that would invalidate a set, in words."""

from dagstudio.causal.robustness import NEAREST, Threat
from dagstudio.graph import Edge, Graph
from dagstudio.present.words import Words


def threat_text(threat: Threat, words: Words) -> str:
    tail, kind, head = threat.edge
    reversal = f", not {words.edge(Edge(head, kind, tail))}" if threat.change == "reversed_arrow" else ""
    return words.edge(threat.edge) + reversal


def scope_note(graph: Graph) -> str:
    if len(graph.nodes) <= NEAREST:
        return ""
    return f" Only the {NEAREST} variables nearest to the question were tried."
