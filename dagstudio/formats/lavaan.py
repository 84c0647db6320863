"""lavaan's model syntax: a regression for each variable with parents, and a covariance for each bidirected edge."""

import re
from collections.abc import Iterable, Iterator

from dagstudio.causal.question import Question
from dagstudio.causal.views import observed_projection
from dagstudio.document import Document
from dagstudio.document.edits import free_name
from dagstudio.graph import Kind, Roles


def plain_names(names: Iterable[str]) -> dict[str, str]:
    """Names that R and Python both take as they are. Those that are plain already stay."""
    names, reserved = (
        list(names),
        {
            "if",
            "else",
            "for",
            "in",
            "while",
            "function",
            "repeat",
            "next",
            "break",
            "NA",
            "NULL",
            "TRUE",
            "FALSE",
            "Inf",
            "NaN",
            "graph",
            "node",
        },
    )
    found = {
        name: name for name in names if re.fullmatch("[A-Za-z][0-9A-Za-z_]*", name) and name not in reserved
    }
    taken = reserved | set(found)
    for name in names:
        if name not in found:
            stem = re.sub("[^0-9A-Za-z]+", "_", name).strip("_")
            found[name] = free_name(taken, stem if stem[:1].isalpha() else f"v{stem}")
            taken.add(found[name])
    return found


def caveats(document: Document) -> Iterator[str]:
    if changed := [
        (name, plain) for name, plain in plain_names(document.graph.nodes).items() if name != plain
    ]:
        yield "names such as “{}”, which becomes {}".format(*changed[0])
    if document.graph.roles.latent:
        yield "unobserved variables (the covariances that they cause stand for them)"


def write(document: Document) -> str:
    graph = observed_projection(
        Question(document.graph.with_roles(Roles(latent=document.graph.roles.latent)))
    )
    structure, plain = graph.structure, plain_names(graph.nodes)
    # lavaan ends a line at a semicolon, even in a comment.
    lines = [f"# {new} is {name.replace(';', ',')}" for name, new in plain.items() if name != new]
    for node, name in enumerate(graph.nodes):
        if parents := structure.decode(structure.parents[node]):
            lines.append(f"{plain[name]} ~ {' + '.join(plain[parent] for parent in parents)}")
    lines += [
        f"{plain[edge.tail]} ~~ {plain[edge.head]}" for edge in graph.edges if edge.kind is Kind.BIDIRECTED
    ]
    lines += [f"{plain[name]} ~~ {plain[name]}" for name in graph.nodes]
    return "\n".join(
        [
            "# Fit with lavaan(model, data, fixed.x = FALSE): sem() would add covariances that the graph lacks.",
            *lines,
            "",
        ]
    )
