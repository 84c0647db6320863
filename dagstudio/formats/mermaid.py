"""A Mermaid flowchart, for Markdown."""

import re

from dagstudio.document import Document
from dagstudio.drawing.theme import LIGHT
from dagstudio.graph import Kind, Role

_LINKS = {Kind.DIRECTED: "-->", Kind.BIDIRECTED: "<-.->", Kind.UNDIRECTED: "---", Kind.CIRCLES: "o--o"}
_CLASSES = {
    Role.EXPOSURE: f"fill:{LIGHT.exposure}",
    Role.OUTCOME: f"fill:{LIGHT.outcome}",
    Role.LATENT: "stroke-dasharray:4 3",
}


def write(document: Document) -> str:
    graph, index, lines = document.graph, document.graph.structure.index, ["flowchart LR"]
    for name in graph.nodes:
        text = re.sub(
            r"[^\w ]|_", lambda match: f"#{ord(match[0])};", " ".join(document.caption(name).split())
        )
        boxed = name in graph.roles.adjusted | graph.roles.selected
        lines.append(f'n{index[name]}["{text}"]' if boxed else f'n{index[name]}(["{text}"])')
    for tail, kind, head in graph.edges:
        if kind in _LINKS:
            lines.append(f"n{index[tail]} {_LINKS[kind]} n{index[head]}")
        else:  # Mermaid cannot mix two marks on one link, so the label says it.
            lines.append(
                f'n{index[tail]} {"-->" if kind is Kind.CIRCLE_ARROW else "---"}|"circle at the start"| n{index[head]}'
            )
    for role, style in _CLASSES.items():
        if names := sorted(graph.roles.holders(role)):
            lines += [
                f"classDef {role} {style}",
                f"class {','.join(f'n{index[name]}' for name in names)} {role}",
            ]
    return "\n  ".join(lines) + "\n"
