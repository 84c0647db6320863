"""Groups of variables. They change how a diagram is drawn, and never what follows from it."""

import math
from collections.abc import Collection, Iterable
from dataclasses import replace

from dagstudio.graph import GraphError, Kind
from dagstudio.graph.errors import joined
from dagstudio.project import edits, tiers
from dagstudio.project.diagram import Diagram
from dagstudio.project.model import Document

SMALLEST_SUGGESTION = 2


def members(document: Document) -> dict[str, list[str]]:
    """Of each group in the open diagram."""
    found: dict[str, list[str]] = {}
    for name in document.graph.nodes:
        if group := document.variables[name].group:
            found.setdefault(group, []).append(name)
    return dict(sorted(found.items()))


def in_time_order(document: Document) -> dict[str, list[str]]:
    """The members of each group, by its earliest tier. Groups with no tier come last."""

    def earliest(names: list[str]) -> float:
        numbers = (document.variables[name].tier for name in names)
        return min((number for number in numbers if number is not None), default=math.inf)

    return dict(sorted(members(document).items(), key=lambda item: earliest(item[1])))


def touched(document: Document, names: Iterable[str]) -> set[str]:
    """The groups that any of these variables are in."""
    return {document.variables[name].group for name in names} - {""}


def assign(document: Document, names: Collection[str], group: str) -> Document:
    """No name takes them out of their groups.

    A whole group under a new name is renamed in every version, and stays collapsed where it was.
    """
    group = edits.tidy_name(group)
    renamed = {old for old, own in members(document).items() if set(own) == set(names)}
    elsewhere = (name for name, variable in document.variables.items() if group and variable.group in renamed)
    result = edits.update_variables(document, {*names, *elsewhere}, group=group)
    before, after = touched(document, document.variables), touched(result, result.variables)

    def following(diagram: Diagram) -> Diagram:
        collapsed = diagram.collapsed & before
        return replace(diagram, collapsed=(collapsed | {group} if renamed & collapsed else collapsed) & after)

    return replace(result, diagrams=tuple(map(following, result.diagrams)))


def apart_from_collapsed(document: Document, piece: Document) -> Document:
    """The piece, whose new variables would be out of sight in a collapsed group, with other groups for them."""
    taken = touched(document, document.variables) | members(piece).keys()
    for group, names in members(piece).items():
        if group in document.diagram.collapsed:
            title = edits.free_name(taken, f"{group} ", first=2)
            taken.add(title)
            piece = edits.update_variables(piece, names - document.variables.keys(), group=title)
    return piece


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


def by_tier(document: Document) -> Document:
    """A collapsed group for each time tier. The exposure, the outcome and variables that have a group stay out."""
    roles = document.graph.roles
    for number, names in tiers.groups(document).items():
        free = (
            {name for name in names if not document.variables[name].group} - roles.exposures - roles.outcomes
        )
        if len(free) >= SMALLEST_SUGGESTION:
            title = edits.tidy_name(tiers.title(document, number))
            document = collapse(assign(document, free, title), [title])
    return document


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
