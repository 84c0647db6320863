"""Changes to variables, edges and roles. Each returns a new document or raises a `GraphError`."""

import unicodedata
from collections.abc import Collection, Container, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from dagstudio.graph import CycleError, Edge, Graph, GraphError, GraphType, Kind, Role, Roles
from dagstudio.project.diagram import Diagram, EdgeInfo
from dagstudio.project.model import Document
from dagstudio.project.point import Point
from dagstudio.project.settings import Annotation, Pair, revised
from dagstudio.project.variable import Variable, indicator_title

_ENDS = {Role.EXPOSURE, Role.OUTCOME}
_CONDITIONS = {Role.ADJUSTED, Role.SELECTED}


def with_diagrams(document: Document, diagrams: Iterable[Diagram]) -> Document:
    """A variable exists for as long as some diagram draws it."""
    diagrams = tuple(diagrams)
    names = dict.fromkeys(name for diagram in diagrams for name in diagram.positions)
    if names.keys() == document.variables.keys():
        return replace(document, diagrams=diagrams)

    def still_there(name: str) -> str | None:
        return name if name in names else None

    return replace(
        document,
        variables={name: document.variables.get(name) or Variable() for name in names},
        diagrams=diagrams,
        questions=tuple(question.renamed(still_there) for question in document.questions),
        discovery=document.discovery.renamed(still_there),
    )


def redrawn(
    document: Document,
    positions: Mapping[str, Point | None] | None = None,
    edges: Mapping[Edge, EdgeInfo] | None = None,
    type: GraphType | None = None,
) -> Document:
    """The open diagram with these nodes, edges or type in place of its own."""
    old = document.diagram
    new = old.redrawn(
        old.positions if positions is None else positions, old.edges if edges is None else edges, type
    )
    return with_diagrams(document, document.with_diagram(new).diagrams)


def with_graph(document: Document, graph: Graph) -> Document:
    """Another graph and its roles, with the geometry and notes of the parts that it shares."""
    bends = {
        (edge.tail, edge.head): EdgeInfo(info.bend)
        for edge, info in document.edges.items()
        if edge.kind is not Kind.BIDIRECTED
    }
    bends |= {(head, tail): info.flipped() for (tail, head), info in bends.items()}
    edges = {
        edge: document.edges.get(edge)
        or (edge.kind is not Kind.BIDIRECTED and bends.get((edge.tail, edge.head)))
        or EdgeInfo()
        for edge in graph.edges
    }
    positions = {name: document.diagram.positions.get(name) for name in graph.nodes}
    return with_roles(redrawn(document, positions, edges, graph.type), graph.roles)


def free_name(taken: Container[str], stem: str, first: int = 1) -> str:
    candidates = (f"{stem}{number if number > 1 else ''}" for number in count(first))
    return next(name for name in candidates if name not in taken)


def tidy_name(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _new_name(document: Document, name: str) -> str:
    name = tidy_name(name)
    if name in document.nodes:
        raise GraphError(f"There is already a variable named “{name}”.")
    return name


def add_node(document: Document, name: str, position: Point | None, role: Role | None = None) -> Document:
    """A name that another version draws brings that variable in."""
    name = _new_name(document, name)
    added = redrawn(document, {**document.diagram.positions, name: position})
    return set_role(added, [name], role) if role else added


def rename(document: Document, old: str, new: str) -> Document:
    """In every version. Taking the name of a variable that only other versions draw merges the two."""
    if tidy_name(new) == old or new == old:
        return document
    names = {old: _new_name(document, new)}
    usual = document.variables.get(indicator_title(old))
    if usual and usual.indicates == old and indicator_title(names[old]) not in document.variables:
        names[indicator_title(old)] = indicator_title(names[old])
    return renamed(document, names)


def renamed(document: Document, names: Mapping[str, str]) -> Document:
    """Variables that end up with one name become one, with what was known of either. So do their indicators."""
    names = {**names, **_twin_indicators(document, names)}

    def new(name: str) -> str:
        return names.get(name, name)

    variables: dict[str, Variable] = {}
    for name in sorted(document.variables, key=names.__contains__):
        variables[new(name)] = combined(variables.get(new(name), Variable()), document.variables[name])
    for name, variable in variables.items():
        variable = variable.renamed(new)
        # A variable that is merged with its own indicator is an ordinary one.
        variables[name] = revised(variable, indicates="") if variable.indicates == name else variable
    return replace(
        document,
        variables=variables,
        diagrams=tuple(diagram.renamed(new) for diagram in document.diagrams),
        questions=tuple(question.renamed(new) for question in document.questions),
        discovery=document.discovery.renamed(new),
    )


def _twin_indicators(document: Document, names: Mapping[str, str]) -> dict[str, str]:
    """New names for the indicators that different versions would have for one variable."""
    indicated = {name: one.indicates for name, one in document.variables.items() if one.indicates}
    kept: dict[str, str] = {}
    twins = {}
    for name in sorted(indicated, key=lambda name: indicated[name] in names):
        first = kept.setdefault(names.get(indicated[name], indicated[name]), name)
        if not any({name, first} <= diagram.positions.keys() for diagram in document.diagrams):
            twins[name] = names.get(first, first)
    return twins


def combined(ours: Variable, theirs: Variable) -> Variable:
    """Ours, with its gaps filled from theirs and the notes of both."""
    blank = Variable()
    if ours == blank:
        return theirs
    gaps = {
        key: getattr(theirs, key)
        for key in ours.__struct_fields__
        if getattr(ours, key) == getattr(blank, key)
    }
    gaps["notes"] = ours.notes if theirs.notes in ours.notes else f"{ours.notes}\n{theirs.notes}".strip()
    gaps["attributes"] = theirs.attributes | ours.attributes
    return revised(ours, **gaps)


def remove(document: Document, nodes: Container[Any] = (), edges: Container[Any] = ()) -> Document:
    """From the open diagram only."""
    return redrawn(
        document,
        {name: position for name, position in document.diagram.positions.items() if name not in nodes},
        {edge: info for edge, info in document.edges.items() if edge not in edges},
    )


def delete(document: Document, nodes: Collection[str], edges: Container[Edge] = ()) -> Document:
    """As `remove`, but a variable takes its indicator with it."""
    indicators = {one.name for one in document.graph.indicators if one.variable in nodes}
    return remove(document, indicators.union(nodes), edges)


def check_edge(graph: Graph, edge: Edge) -> None:
    """Raises the reason why the edge cannot be added, if there is one."""
    tail, kind, head = edge
    if tail == head:
        raise GraphError("An edge joins two different variables.")
    structure = graph.structure
    if kind is Kind.DIRECTED and (
        back := structure.directed_path(structure.encode([head]), structure.encode([tail]))
    ):
        raise CycleError([tail, *(structure.names[node] for node in back[:-1])])
    for other in graph.edges:
        if other.tail in (tail, head) and {other.tail, other.head} == {tail, head}:
            if graph.type is not GraphType.DAG or {kind, other.kind} != {Kind.DIRECTED, Kind.BIDIRECTED}:
                raise GraphError(f"“{tail}” and “{head}” are already joined. Change that edge instead.")


def add_edge(document: Document, edge: Edge, info: EdgeInfo | None = None) -> Document:
    """An edge of a kind that the graph's type lacks changes the type."""
    graph = document.graph
    check_edge(graph, edge)
    edges = {**document.edges, edge: info or EdgeInfo()}
    graph_type = graph.type if edge.kind in graph.type.kinds else GraphType.holding(edges)
    if graph_type is not graph.type and graph_type is GraphType.MAG:
        raise GraphError(
            "Undirected and bidirected edges cannot be mixed here. For a hidden common cause, "
            "add an unobserved variable."
        )
    return redrawn(document, edges=edges, type=graph_type)


def reverse(document: Document, edges: Collection[Edge]) -> Document:
    result = remove(document, edges=edges)
    for edge in edges:
        result = add_edge(result, Edge(edge.head, edge.kind, edge.tail), document.edges[edge].flipped())
    return result


def retype(document: Document, edges: Collection[Edge], kind: Kind) -> Document:
    result = remove(document, edges=edges)
    for edge in edges:
        result = add_edge(result, edge._replace(kind=kind), document.edges[edge])
    return result


def split(document: Document, edge: Edge, name: str, position: Point) -> Document:
    """Puts a mediator on an arrow, or the unobserved common cause on a bidirected edge."""
    hidden = edge.kind is Kind.BIDIRECTED
    result = add_node(remove(document, edges=[edge]), name, position, Role.LATENT if hidden else None)
    kind = Kind.DIRECTED if hidden else edge.kind
    first = Edge(name, kind, edge.tail) if hidden else Edge(edge.tail, kind, name)
    info = EdgeInfo(notes=document.edges[edge].notes)
    return redrawn(result, edges={**result.edges, first: info, Edge(name, kind, edge.head): info})


def set_type(document: Document, graph_type: GraphType) -> Document:
    return redrawn(document, type=graph_type)


def set_role(document: Document, names: Collection[str], role: Role, on: bool = True) -> Document:
    """Gives or takes a role, and takes away the roles that contradict a new one."""
    roles = document.graph.roles
    if not on:
        return with_roles(document, roles.assign(role, roles.holders(role).difference(names)))
    if indicators := sorted(document.graph.indicated.keys() & names):
        raise GraphError(
            f"“{indicators[0]}” is an indicator, so it takes no role. The verdict allows for it by itself."
        )
    if role is Role.ADJUSTED and (ends := sorted((roles.exposures | roles.outcomes).intersection(names))):
        which = "exposure" if ends[0] in roles.exposures else "outcome"
        raise GraphError(f"“{ends[0]}” is the {which}, so it cannot be adjusted for.")
    rivals = set(Role) if role in _ENDS else _CONDITIONS | ({Role.LATENT} if role is Role.SELECTED else set())
    for rival in rivals:
        roles = roles.assign(rival, roles.holders(rival).difference(names))
    return with_roles(document, roles.assign(role, document.graph.roles.holders(role).union(names)))


def toggle_role(document: Document, names: Collection[str], role: Role) -> Document:
    roles = document.graph.roles
    if (
        role is Role.ADJUSTED
    ):  # A selection that takes in the exposure or an unobserved variable toggles the rest.
        unfit = (roles.exposures | roles.outcomes | roles.latent).union(document.graph.indicated)
        names = set(names) - (unfit - roles.adjusted) or names
    return set_role(document, names, role, on=not roles.holders(role).issuperset(names))


def adjust_for(document: Document, names: Iterable[str]) -> Document:
    names = sorted(set(names))
    document.graph.require(names)
    return update_question(document, adjusted=tuple(names))


def with_roles(document: Document, roles: Roles) -> Document:
    """Being unobserved or selected goes to the open diagram, and the other roles to the open question."""
    document.graph.require(frozenset().union(*roles))
    old, question, diagram = document.graph.roles, document.question, document.diagram
    if (roles.latent, roles.selected) != (old.latent, old.selected):
        drawn = diagram.graph.with_roles(Roles(latent=roles.latent, selected=roles.selected))
        document = document.with_diagram(replace(diagram, graph=drawn))
    elsewhere = set(question.adjusted) - document.nodes  # Only other versions draw these.
    estimand = question.estimand
    outcomes = question.outcomes if roles.outcomes == old.outcomes else tuple(sorted(roles.outcomes))
    if old.exposures - roles.exposures:
        estimand = revised(estimand, reference=None)
    question = revised(
        question,
        estimand=estimand,
        exposures=question.exposures if roles.exposures == old.exposures else tuple(sorted(roles.exposures)),
        adjusted=tuple(sorted(roles.adjusted | elsewhere)),
    )
    return document.with_question(question.with_outcomes(outcomes))


def pin(document: Document, include: Iterable[str] = (), exclude: Iterable[str] = ()) -> Document:
    """Adds pins, each in place of the variable's earlier one."""
    include, exclude, question = set(include), set(exclude), document.question
    document.graph.require(include | exclude)
    return update_question(
        document,
        include=tuple(sorted(set(question.include) - exclude | include)),
        exclude=tuple(sorted(set(question.exclude) - include | exclude)),
    )


def update_variables(document: Document, names: Iterable[str], **changes: Any) -> Document:
    changed = {name: revised(document.variables[name], **changes) for name in names}
    if "label" in changes:  # An indicator's label follows its variable's, until it is given its own.
        label = changes["label"] and indicator_title(changes["label"])
        for name, one in document.variables.items():
            old = document.variables[one.indicates].label if one.indicates in changed else None
            if old is not None and name not in changed and one.label == (old and indicator_title(old)):
                changed[name] = revised(one, label=label)
    return replace(document, variables={**document.variables, **changed})


def update_edges(document: Document, edges: Iterable[Edge], **changes: Any) -> Document:
    changed = {edge: replace(document.edges[edge], **changes) for edge in edges}
    return update_diagram(document, edges={**document.edges, **changed})


def update_diagram(document: Document, **changes: Any) -> Document:
    return document.with_diagram(replace(document.diagram, **changes))


def update_question(document: Document, **changes: Any) -> Document:
    return document.with_question(revised(document.question, **changes))


def update_discovery(document: Document, **changes: Any) -> Document:
    return replace(document, discovery=revised(document.discovery, **changes))


def annotate(document: Document, place: int, text: str, position: Point) -> Document:
    """Replaces the annotation at `place`, or adds one past the end. An empty text removes it."""
    notes = document.diagram.annotations
    new = [Annotation(text, *position)] if text else []
    return update_diagram(document, annotations=(*notes[:place], *new, *notes[place + 1 :]))


def toggle_knowledge(
    document: Document, arrows: Collection[Pair], kind: Literal["required", "forbidden"]
) -> Document:
    """For discovery. An arrow is never both."""
    known = {"required": set(document.discovery.required), "forbidden": set(document.discovery.forbidden)}
    adding = not known[kind].issuperset(arrows)
    known = {key: pairs.difference(arrows) for key, pairs in known.items()}
    known[kind].update(arrows if adding else ())
    return update_discovery(document, **{key: tuple(sorted(pairs)) for key, pairs in known.items()})
