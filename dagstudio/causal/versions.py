"""Versions of a diagram side by side: how they differ, which differences matter, and the sets valid in all."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, product

from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import Pins
from dagstudio.causal.question import Question, ask
from dagstudio.graph import Edge, Graph, GraphType, NodeSet, Role, Roles, members

_MOST_PAIRS = 400  # Versions with more are hardly of one diagram.
_ALIKE = 0.5  # Two variables are less alike than this if they share few edges, and little of their names.


@dataclass(frozen=True)
class EdgeChange:
    """An edge that is added, removed or, with both, reversed."""

    before: Edge | None
    after: Edge | None


@dataclass(frozen=True)
class RoleChange:
    variable: str
    role: Role
    gained: bool


@dataclass(frozen=True)
class VariableChange:
    """A variable that only one version draws. Its edges go with it, as a confounder needs both of its arrows to matter."""

    variable: str
    added: bool
    edges: tuple[Edge, ...]


Difference = EdgeChange | RoleChange | VariableChange


def edge_changes(first: Graph, second: Graph) -> list[EdgeChange]:
    removed = set(first.edges).difference(second.edges)
    added = set(second.edges).difference(first.edges)
    changes = []
    for edge in sorted(removed):
        turned = Edge(edge.head, edge.kind, edge.tail)
        changes.append(EdgeChange(edge, turned if turned in added else None))
        added.discard(turned)
    return [*changes, *(EdgeChange(None, edge) for edge in sorted(added))]


def role_changes(first: Graph, second: Graph) -> list[RoleChange]:
    """Among the variables that both have."""
    shared = set(first.nodes).intersection(second.nodes)
    return [
        RoleChange(name, role, name in second.roles.holders(role))
        for role in (Role.LATENT, Role.SELECTED)
        for name in sorted((first.roles.holders(role) ^ second.roles.holders(role)) & shared)
    ]


def differences(first: Graph, second: Graph) -> list[Difference]:
    """Accepting them all turns the first into the second."""
    unshared = set(first.nodes).symmetric_difference(second.nodes)
    found: list[Difference] = []
    for owner in (second, first):
        for name in sorted(unshared.intersection(owner.nodes)):
            edges = tuple(edge for edge in owner.edges if name in (edge.tail, edge.head))
            found.append(VariableChange(name, owner is second, edges))
    for change in edge_changes(first, second):
        edge = change.before or change.after
        if edge and unshared.isdisjoint((edge.tail, edge.head)):
            found.append(change)
    return [*found, *role_changes(first, second)]


def likeliest_pair(
    first: Graph, second: Graph, caption: Callable[[str], str] = str
) -> tuple[str, str] | None:
    """A variable of each that may be one under two names, by their neighbours and their spellings."""

    def surroundings(graph: Graph, other: Graph) -> dict[str, set[Edge]]:
        """The edges of each variable that `other` lacks, with its own name left blank."""
        found: dict[str, set[Edge]] = {
            name: set() for name in graph.nodes if name not in other.structure.index
        }
        for tail, kind, head in graph.edges:
            if tail in found:
                found[tail].add(Edge.of("", kind, head))
            if head in found:
                found[head].add(Edge.of(tail, kind, ""))
        return found

    ours, theirs = surroundings(first, second), surroundings(second, first)

    def likeness(pair: tuple[str, str]) -> float:
        one, other = pair
        if (one in first.roles.latent) != (other in second.roles.latent):
            return 0.0
        spellings = product(
            {one.casefold(), caption(one).casefold()}, {other.casefold(), caption(other).casefold()}
        )
        spelt = max(SequenceMatcher(None, *texts).ratio() for texts in spellings)
        # Squared, as any two names share some letters.
        return len(ours[one] & theirs[other]) / max(len(ours[one] | theirs[other]), 1) + spelt**2

    pairs = product(
        sorted(ours.keys() - first.indicated.keys()), sorted(theirs.keys() - second.indicated.keys())
    )
    best = max(islice(pairs, _MOST_PAIRS), key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None


def after(graph: Graph, differences: Iterable[Difference], source: Graph) -> Graph:
    """With these differences accepted. A variable that is new comes with the roles that `source` draws it with."""
    nodes, edges, roles = set(graph.nodes), set(graph.edges), graph.roles
    for change in differences:
        if isinstance(change, RoleChange):
            holders = roles.holders(change.role)
            roles = roles.assign(
                change.role, holders | {change.variable} if change.gained else holders - {change.variable}
            )
        elif isinstance(change, VariableChange) and change.added:
            nodes.add(change.variable)
            edges.update(change.edges)
        elif isinstance(change, VariableChange):
            nodes.discard(change.variable)
            edges.difference_update(change.edges)
        else:
            edges.difference_update([change.before])
            edges.update([change.after] if change.after else [])
    nodes.update(end for edge in edges for end in (edge.tail, edge.head))
    new = nodes.difference(graph.nodes)
    roles = Roles(*(holders & nodes for holders in roles))
    roles = roles._replace(
        latent=roles.latent | source.roles.latent & new, selected=roles.selected | source.roles.selected & new
    )
    if edges == set(source.edges):  # The same arrows mean less in a MAG than in a DAG.
        return Graph.of(nodes, edges, roles, source.type)
    fits = {edge.kind for edge in edges} <= graph.type.kinds
    return Graph.of(nodes, edges, roles, graph.type if fits else GraphType.holding(edges))


def common_sets(
    graphs: Sequence[Graph],
    ends: Roles,
    effect: str = "total",
    include: Collection[str] = (),
    exclude: Collection[str] = (),
) -> Iterator[list[str]]:
    """The minimal sets that are valid in every graph. A variable that a graph lacks is unconnected in it."""
    names = {name for graph in graphs for name in graph.nodes}
    questions = []
    for graph in graphs:
        roles = graph.roles._replace(exposures=ends.exposures, outcomes=ends.outcomes, adjusted=frozenset())
        questions.append(ask(Graph.of(names, graph.edges, roles, graph.type), effect))
    if any(question.hopeless or not question.representative_sample for question in questions):
        return
    structure = questions[0].structure
    required, allowed = structure.encode(include), structure.everything & ~structure.encode(exclude)
    for question in questions:
        allowed &= question.candidates | question.selected
    seen = set()
    for nodes in _valid_in_all(questions, required, allowed):
        for node in members(nodes & ~required):
            if nodes >> node & 1:
                nodes = next(_valid_in_all(questions, required, nodes & ~(1 << node)), nodes)
        if nodes not in seen:
            seen.add(nodes)
            yield structure.decode(nodes)


def _valid_in_all(questions: Sequence[Question], required: NodeSet, allowed: NodeSet) -> Iterator[NodeSet]:
    """Every minimal one, and perhaps others. A set that fails in one graph grows by each least addition that mends it there."""
    tried = set()
    stack: list[Iterator[NodeSet]] = [iter([required])]
    while stack:
        nodes = next(stack[-1], None)
        if nodes is None:
            stack.pop()
        elif nodes not in tried:
            tried.add(nodes)
            failing = [question for question in questions if not adjustment.blocks_bias(question, nodes)]
            pins = Pins(nodes, ~allowed)
            if not failing:
                yield nodes
            elif all(adjustment.canonical_set(question, pins) is not None for question in failing):
                stack.append(adjustment.minimal_sets(failing[0], pins))
