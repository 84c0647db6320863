"""A run of discovery set against the drawn graph, and the edits that accept what it proposes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.graph import CycleError, Edge, Graph, GraphError, GraphType, Kind, Roles
from dagstudio.project import edits, learned, tiers
from dagstudio.project.diagram import EdgeInfo
from dagstudio.project.model import Document
from dagstudio.project.settings import Knowledge, Run, revised


class Agreement(StrEnum):
    NEW = "new"
    REQUIRED = "required"
    REVERSED = "reversed"
    CONFOUNDED = "possibly confounded"
    UNDECIDED = "undecided"
    MISSING = "missing"
    AGREES = "agrees"


@dataclass(frozen=True)
class Proposal:
    """About one pair of variables."""

    pair: tuple[str, str]  # its columns, in order
    agreement: Agreement
    found: Edge | None
    drawn: tuple[Edge, ...]
    shares: Mapping[Edge, float]  # of the resamples
    conflict: bool = False
    separator: tuple[str, ...] | None = None

    @property
    def stability(self) -> float:
        return sum(self.shares.values())


def knowledge_of(document: Document, bound: Mapping[str, str]) -> Knowledge:
    """What has been set on the canvas, about the variables that have a column."""
    discovery, groups = document.discovery, tiers.groups(document)
    required, forbidden = (
        tuple((bound[a], bound[b]) for a, b in pairs if a in bound and b in bound)
        for pairs in (discovery.required, discovery.forbidden)
    )
    return Knowledge(
        tuple(tier for names in groups.values() if (tier := tuple(bound[n] for n in names if n in bound))),
        required,
        forbidden,
    )


def knew_the_same(run: Run, document: Document, bound: Mapping[str, str]) -> bool:
    """The order within a tier follows the names of the variables, and means nothing."""

    def unordered(known: Knowledge) -> tuple[object, ...]:
        return [set(tier) for tier in known.tiers], set(known.required), set(known.forbidden)

    return unordered(run.knowledge) == unordered(knowledge_of(document, bound))


def graph_of(run: Run) -> Graph:
    """With the user's decisions, and what Meek's rules make of them."""
    graph = Graph.of(run.nodes, (Edge(*link) for link in run.edges), type=run.type)
    if not run.decided or run.type is not GraphType.PDAG:
        return graph
    pattern, index = Pattern.of(graph.structure), graph.structure.index
    for tail, head in run.decided:
        if tail in index and head in index and pattern.undirected[index[tail]] >> index[head] & 1:
            pattern.orient(index[tail], index[head])
            propagated = pattern.completed()
            # Data that contradicted themselves can leave a pattern in which the rules do too.
            pattern = pattern if propagated.structure.cycle else propagated
    return Graph.of(run.nodes, edges_of(pattern.structure), type=run.type)


def variables_of(run: Run, bound: Mapping[str, str]) -> dict[str, str]:
    return {column: name for name, column in bound.items() if column in run.nodes}


def pair_of(first: str, second: str) -> tuple[str, str]:
    return min(first, second), max(first, second)


def shares_of(run: Run, bound: Mapping[str, str]) -> defaultdict[tuple[str, str], dict[Edge, float]]:
    """For each pair of columns, how often each edge between their variables came back."""
    variable, shares = variables_of(run, bound), defaultdict[tuple[str, str], dict[Edge, float]](dict)
    for tail, kind, head, share in run.stability:
        if tail in variable and head in variable:
            shares[pair_of(tail, head)][Edge.of(variable[tail], kind, variable[head])] = share
    return shares


def compare(document: Document, run: Run, bound: Mapping[str, str]) -> list[Proposal]:
    """Edges are in the names of variables. Pairs that were rejected are left out."""
    variable = variables_of(run, bound)
    found: dict[tuple[str, str], Edge] = {}
    drawn: defaultdict[tuple[str, str], list[Edge]] = defaultdict(list)
    shares = shares_of(run, bound)

    for tail, kind, head in graph_of(run).edges:
        if tail in variable and head in variable:
            found[pair_of(tail, head)] = Edge.of(variable[tail], kind, variable[head])
    for edge in document.graph.edges:
        if bound.get(edge.tail) in variable and bound.get(edge.head) in variable:
            drawn[pair_of(bound[edge.tail], bound[edge.head])].append(edge)
    separators = {(a, b): tuple(variable.get(name, name) for name in given) for a, b, given in run.separators}
    proposals = []
    for pair in sorted((found.keys() | drawn.keys()).difference(run.rejected)):
        separator = separators.get(pair, ()) if run.settings.test and pair not in found else None
        agreement = _agreement(found.get(pair), drawn[pair])
        if agreement is Agreement.NEW and not {pair, pair[::-1]}.isdisjoint(run.knowledge.required):
            agreement = Agreement.REQUIRED
        proposals.append(
            Proposal(
                pair,
                agreement,
                found.get(pair),
                tuple(drawn[pair]),
                shares[pair],
                pair in run.conflicts,
                separator,
            )
        )
    return proposals


def _agreement(found: Edge | None, drawn: list[Edge]) -> Agreement:
    if found is None:
        return Agreement.MISSING
    if found in drawn:
        return Agreement.UNDECIDED if found.kind is Kind.UNDIRECTED else Agreement.AGREES
    if found.kind in (Kind.UNDIRECTED, Kind.CIRCLES):
        return Agreement.AGREES if drawn else Agreement.UNDECIDED
    if Edge(found.head, Kind.DIRECTED, found.tail) in drawn and found.kind is not Kind.BIDIRECTED:
        return Agreement.REVERSED
    if found.kind is Kind.CIRCLE_ARROW and drawn:
        return Agreement.AGREES
    return Agreement.NEW if found.kind is Kind.DIRECTED else Agreement.CONFOUNDED


def with_run(document: Document, place: int, run: Run | None) -> Document:
    runs = document.discovery.runs
    return edits.update_discovery(document, runs=(*runs[:place], *filter(None, [run]), *runs[place + 1 :]))


def accept(document: Document, changes: Iterable[tuple[tuple[Edge, ...], Edge | None]]) -> Document:
    """Replaces the drawn edges of each pair with the found one, which is marked as discovered unless it was required."""
    edges = dict(document.edges)
    for drawn, found in changes:
        if found and found.kind is Kind.DIRECTED and document.graph.type is GraphType.DAG:
            # An arrow is no evidence against a hidden cause: most searches assume that there is none.
            drawn = tuple(edge for edge in drawn if edge.kind is not Kind.BIDIRECTED)
        replaced = {edge: edges.pop(edge).notes for edge in drawn if edge in edges}
        earlier = [
            f"It replaces {' '.join(edge)}, noted: {notes}" for edge, notes in replaced.items() if notes
        ]
        if found:
            edges[found] = EdgeInfo(
                notes=" ".join(earlier), discovered=not learned.is_required(document, found)
            )
    graph_type = GraphType.holding(edges)
    if graph_type is GraphType.MAG:
        raise GraphError("Undirected and bidirected edges cannot be mixed. Choose a direction for this edge.")
    graph_type = document.graph.type if document.graph.type in (GraphType.MAG, GraphType.PAG) else graph_type
    result = edits.redrawn(document, edges=edges, type=graph_type)
    if result.graph.structure.cycle and not document.graph.structure.cycle:
        raise CycleError(result.graph.structure.cycle)
    return result


def decide(document: Document, place: int, bound: Mapping[str, str], arrow: Edge) -> Document:
    """Draws an undecided edge this way, along with the arrows that then follow."""
    run = document.discovery.runs[place]
    before = {proposal.pair: proposal for proposal in compare(document, run, bound)}
    run = revised(run, decided=(*run.decided, (bound[arrow.tail], bound[arrow.head])))
    changes = {
        tuple(e for e in document.edges if {e.tail, e.head} == {arrow.tail, arrow.head}) or (arrow,): arrow
    }
    for proposal in compare(document, run, bound):
        if (
            proposal.found
            and before[proposal.pair].agreement is Agreement.UNDECIDED
            and proposal.found != before[proposal.pair].found
        ):
            changes[proposal.drawn or (proposal.found,)] = proposal.found
    return accept(with_run(document, place, run), changes.items())


def undecided(document: Document, run: Run, bound: Mapping[str, str]) -> list[Edge]:
    """The edges that the run found without a direction, and that the diagram lacks."""
    return [
        proposal.found
        for proposal in compare(document, run, bound)
        if proposal.found and proposal.agreement is Agreement.UNDECIDED and not proposal.drawn
    ]


def settle(document: Document, place: int, bound: Mapping[str, str]) -> Document:
    """Draws the undecided edges as in one member of the class, which keeps to the arrows drawn and the shapes seen."""
    run = document.discovery.runs[place]
    drawn = [
        (bound[tail], bound[head])
        for tail, kind, head in document.graph.edges
        if kind is Kind.DIRECTED and tail in bound and head in bound
    ]
    favoured = [(tail, head) for tail, head, _, _ in run.leanings]
    found = result_graph(document, revised(run, decided=(*run.decided, *drawn, *favoured)), bound)
    arrows = set(edges_of(Pattern.of(found.structure).extension()))
    changes: list[tuple[tuple[Edge, ...], Edge]] = []
    for first, _, second in undecided(document, run, bound):
        arrow = Edge(first, Kind.DIRECTED, second)
        changes.append(((), arrow if arrow in arrows else Edge(second, Kind.DIRECTED, first)))
    return accept(document, changes)


def forbid(document: Document, arrow: Edge) -> Document:
    if (arrow.tail, arrow.head) in document.discovery.forbidden:
        return document
    return edits.toggle_knowledge(document, [(arrow.tail, arrow.head)], "forbidden")


def reject(document: Document, place: int, pairs: Iterable[tuple[str, str]]) -> Document:
    run = document.discovery.runs[place]
    return with_run(document, place, revised(run, rejected=(*run.rejected, *pairs)))


def result_graph(document: Document, run: Run, bound: Mapping[str, str]) -> Graph:
    """The result as a graph of its own, with the document's names and roles."""
    variable, graph = variables_of(run, bound), graph_of(run)
    edges = (
        Edge(variable[a], kind, variable[b]) for a, kind, b in graph.edges if a in variable and b in variable
    )
    roles = Roles(*(names.intersection(variable.values()) for names in document.graph.roles))
    return Graph.of(variable.values(), edges, roles, graph.type)


def with_variables(document: Document, columns: Iterable[str], bound: Mapping[str, str]) -> Document:
    """A variable for each column that has none."""
    positions, taken = dict(document.diagram.positions), set(bound.values())
    taken.update(column for name in bound for column in document.variables[name].columns or ())
    elsewhere = {own[0]: name for name, variable in document.variables.items() if (own := variable.columns)}
    renamed = {}
    for column in columns:
        if column not in taken:
            name = edits.free_name(positions, elsewhere.get(column, column))
            positions[name] = None
            if name != column:
                renamed[name] = column
    document = edits.redrawn(document, positions)
    for name, column in renamed.items():
        document = edits.update_variables(document, [name], columns=(column,))
    return document
