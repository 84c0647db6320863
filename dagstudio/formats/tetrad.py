"""Tetrad's text graphs. Names cannot hold spaces or separators, so those are percent-encoded."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from dagstudio.formats.draft import Draft
from dagstudio.graph import Edge, FormatError
from dagstudio.project import Document

_EDGE = re.compile(r"(?:\d+\.\s+)?(\S+)\s+([-<o])-([->o])\s+(\S+)")
_AWKWARD = re.compile(r"[\s;,()%]|:$")


def read(text: str) -> Document:
    draft, section = Draft(), ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if heading := re.match(
            r"(graph (nodes|edges|attributes|node attributes)|[\w ]*triples[^:]*):\s*", line, re.I
        ):
            section, line = heading[1].lower(), line[heading.end() :]
        if line and section == "graph nodes":
            for name in filter(None, re.split(r"[;,\s]+", line)):
                hidden = re.fullmatch(r"\((.+)\)", name)
                draft.add_node(unquote(hidden[1] if hidden else name), {"latent": ""} if hidden else {})
        elif line and section == "graph edges":
            if not (edge := _EDGE.match(line)):
                raise FormatError("Expected an edge such as “1. A --> B”.", number, 1)
            first, second = unquote(edge[1]), unquote(edge[4])
            if strangers := [name for name in (first, second) if name not in draft.nodes]:
                raise FormatError(f"“{strangers[0]}” is not among the graph's nodes.", number, 1)
            at_first, at_second = (mark.replace("o", "@").replace("<", ">") for mark in edge.group(2, 3))
            draft.add_edge(Edge.between(first, at_first, at_second, second))
    if not section:
        raise FormatError("A Tetrad graph starts with “Graph Nodes:”.", 1, 1)
    return draft.document()


def _spelled(name: str) -> str:
    return _AWKWARD.sub(lambda match: quote(match[0], safe=""), name)


def caveats(document: Document) -> Iterator[str]:
    if awkward := [name for name in document.graph.nodes if _AWKWARD.search(name)]:
        yield f"the spelling of names such as “{awkward[0]}” (Tetrad will show “{_spelled(awkward[0])}”)"


def write(document: Document) -> str:
    graph = document.graph
    nodes = ";".join(
        f"({_spelled(name)})" if name in graph.roles.latent else _spelled(name) for name in graph.nodes
    )
    edges = (
        f"{number}. {_spelled(tail)} {f'{kind[0]}-{kind[-1]}'.replace('@', 'o')} {_spelled(head)}\n"
        for number, (tail, kind, head) in enumerate(graph.edges, 1)
    )
    return f"Graph Nodes:\n{nodes}\n\nGraph Edges:\n{''.join(edges)}"
