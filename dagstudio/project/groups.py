"""Groups of variables. They change how a diagram is drawn, and never what follows from it."""

from collections.abc import Collection, Iterable

from dagstudio.graph import GraphError, Kind
from dagstudio.graph.errors import joined
from dagstudio.project import edits
from dagstudio.project.model import Document

SMALLEST_SUGGESTION = 2


def members(document: Document) -> dict[str, list[str]]:
    """Of each group in the open diagram."""
    found: dict[str, list[str]] = {}
    for name in document.graph.nodes:
        if group := document.variables[name].group:
            found.setdefault(group, []).append(name)
    return dict(sorted(found.items()))


def touched(document: Document, names: Iterable[str]) -> set[str]:
    """The groups that any of these variables are in."""
    return {document.variables[name].group for name in names} - {""}


def assign(document: Document, names: Collection[str], group: str) -> Document:
    """No name takes them out of their groups. A whole group under a new name stays collapsed if it was."""
    group, before = edits.tidy_name(group), members(document)
    renamed = {old for old, own in before.items() if set(own) == set(names)}
    result = edits.update_variables(document, names, group=group)
    collapsed = document.diagram.collapsed
    if renamed & collapsed:
        collapsed |= {group}
    elif group not in before:
        collapsed -= {group}
    return edits.update_diagram(result, collapsed=collapsed.intersection(members(result)))


def collapse(document: Document, groups: Collection[str], on: bool = True) -> Document:
    known = members(document)
    for group in groups:
        if group not in known:
            advice = f"The groups are {joined(known, 10)}." if known else "The diagram has no groups."
            raise GraphError(f"There is no group “{group}”. {advice}")
    collapsed = document.diagram.collapsed
    return edits.update_diagram(
        document, collapsed=collapsed.union(groups) if on else collapsed.difference(groups)
    )


def suggestions(document: Document) -> list[list[str]]:
    """Ungrouped variables that have the same edges to all the others, the largest set first.

    They may be joined to each other too, as long as every pair is and no edge among them is an arrow.
    """
    graph = document.graph
    structure, roles = graph.structure, graph.roles
    others = [0] * len(structure.names)  # those joined to it by anything but an arrow
    for tail, kind, head in graph.edges:
        if kind is not Kind.DIRECTED:
            others[structure.index[tail]] |= 1 << structure.index[head]
            others[structure.index[head]] |= 1 << structure.index[tail]
    apart: dict[tuple[object, ...], list[str]] = {}
    for node, name in enumerate(structure.names):
        arrows = structure.parents[node], structure.children[node]
        is_end = name in roles.exposures or name in roles.outcomes
        if any(arrows) and not is_end and not document.variables[name].group:
            for joined_to in (others[node], others[node] | 1 << node):
                apart.setdefault(
                    (arrows, joined_to, name in roles.latent, name in roles.selected), []
                ).append(name)
    found = (names for names in apart.values() if len(names) >= SMALLEST_SUGGESTION)
    return sorted(found, key=lambda names: (-len(names), names))
