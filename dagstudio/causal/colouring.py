"""Exactly the edges that lie on an open simple path, in linear time.

After Textor and Liśkiewicz (2011). Among the ancestors of the conditioning set (the *core*) every
collider is open, so direction does not matter. Outside it a path can only run down arrows to its
end. So an open path is a stretch in the core with two disjoint legs, and by Menger's theorem two
legs can be disjoint unless all their ways out share a *bottleneck*. With each outer node replaced by
its bottleneck, the open paths are the cycles through one extra node joined to all bottlenecks, and
the edges on those cycles are its biconnected components.
"""

from collections import defaultdict
from typing import NamedTuple

from dagstudio.causal.mediation import Mediation
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, Kind, NodeSet, Structure, members

Link = tuple[int, Kind, int]
_ROOT, _SOURCE, _TARGET = -1, -2, -3


class Colouring(NamedTuple):
    causal: frozenset[Edge] = frozenset()
    biasing: frozenset[Edge] = frozenset()
    direct: frozenset[Edge] = frozenset()  # the causal edges on a path round the chosen mediators
    indirect: frozenset[Edge] = frozenset()  # and those on a path through one


def colour(question: Question, given: NodeSet | None = None) -> Colouring:
    """The edges on open causal and open non-causal paths; `given` replaces the conditioning set.

    If a descendant of the exposure is conditioned on, a causal edge that also serves a non-causal
    path out of the exposure's front door is reported as causal only.
    """
    graph, exposures, outcomes = question.structure, question.exposures, question.outcomes
    given = question.given if given is None else given
    core = graph.ancestors(given)
    causal = causal_links(graph, exposures, outcomes, given)
    biasing = open_links(graph, exposures, outcomes, given, core, front_door=False)
    if question.effect == "direct":
        rest = question.backdoor_graph
        causal -= (indirect := causal_links(rest, exposures, outcomes, given))
        biasing = indirect | open_links(rest, exposures, outcomes, given, core, front_door=True)
    elif core & exposures:
        biasing |= open_links(graph, exposures, outcomes, given, core, front_door=True) - causal
    return Colouring(_edges(graph, causal), _edges(graph, biasing))


def colour_mediation(mediation: Mediation) -> Colouring:
    """An edge is biasing if it confounds any two of the exposure, the mediators and the outcome."""
    question, mediators = mediation.question, mediation.mediators
    graph, exposure, outcome = question.structure, question.exposures, question.outcomes
    given = (mediation.adjusted | question.selected) & ~(question.ends | mediators)
    causal = causal_links(graph, exposure, outcome, given)
    direct = causal_links(graph, exposure, outcome, given | mediators)
    passed = mediators & sum({1 << head for _, _, head in causal})
    before, after = graph.ancestors(passed, avoid=given), graph.descendants(passed, avoid=given)
    indirect = {(tail, kind, head) for tail, kind, head in causal if before >> head & 1 or after >> tail & 1}
    biasing = [
        colour(mediation.as_question(one)).biasing for one in mediation.conditions(given) if not one.holds
    ]
    # The two ways on from a witness are shown as the direct and the indirect path that they are.
    confounding = frozenset[Edge]().union(*biasing) - _edges(graph, causal if mediation.witnesses else set())
    return Colouring(_edges(graph, causal), confounding, _edges(graph, direct), _edges(graph, indirect))


def _edges(graph: Structure, links: set[Link]) -> frozenset[Edge]:
    return frozenset([Edge(graph.names[tail], kind, graph.names[head]) for tail, kind, head in links])


def causal_links(graph: Structure, sources: NodeSet, targets: NodeSet, given: NodeSet) -> set[Link]:
    heads = graph.ancestors(targets, avoid=given | sources)
    tails = graph.descendants(sources, avoid=~heads)
    return {
        (tail, Kind.DIRECTED, head)
        for tail in members(tails)
        for head in members(graph.children[tail] & heads)
    }


def open_links(
    graph: Structure,
    sources: NodeSet,
    targets: NodeSet,
    given: NodeSet,
    core: NodeSet,
    *,
    front_door: bool,
    avoid: NodeSet = 0,
) -> set[Link]:
    """Edges on open paths that start with an arrowhead or, with `front_door`, lead into the core."""
    relevant = (graph.ancestors(sources | targets, avoid=avoid | core) | core) & ~avoid
    outer = relevant & ~(core | sources)
    stand_in = {node: node for node in members(core & relevant)} | dict.fromkeys(members(sources), _SOURCE)
    neighbours: defaultdict[int, list[int]] = defaultdict(list)
    forks = 0
    for node in reversed(graph.order):
        if outer >> node & 1:
            ways = {stand_in[child] for child in members(graph.children[node] & relevant)}
            if targets >> node & 1:
                ways.add(_TARGET)
            stand_in[node] = ways.pop() if len(ways) == 1 else node
            if stand_in[node] == node:
                forks |= 1 << node

    links: list[Link] = []
    directed = Kind.DIRECTED
    for tail in members(core & relevant & ~(given | sources)):
        links += [(tail, directed, head) for head in members(graph.children[tail] & relevant)]
    for tail in members(sources if front_door else 0):
        links += [(tail, directed, head) for head in members(graph.children[tail] & core & relevant)]
    for tail in members(graph.confounded & relevant):
        later = graph.siblings[tail] & relevant & -(1 << tail)
        links += [(tail, Kind.BIDIRECTED, head) for head in members(later)]
    pairs = [(stand_in[tail], stand_in[head]) for tail, _, head in links]
    pairs += [(target, _TARGET) for target in members(targets & core & relevant)]
    pairs += [(_ROOT, bottleneck) for bottleneck in (_SOURCE, _TARGET, *members(forks))]
    for first, second in pairs:
        neighbours[first].append(second)
        neighbours[second].append(first)

    usable = _on_cycles_through(_ROOT, neighbours)
    found = {
        link for link, (a, b) in zip(links, pairs, strict=False) if a != b and a in usable and b in usable
    }
    entered = forks | sum({1 << end for tail, _, head in found for end in (tail, head)}) & outer
    for tail in members(graph.descendants(entered, avoid=~outer)):
        found.update((tail, directed, head) for head in members(graph.children[tail] & relevant))
    return found


def _on_cycles_through(root: int, neighbours: dict[int, list[int]]) -> set[int]:
    """Hopcroft and Tarjan's low points. Importing networkx for this would double the start-up time."""
    depth, low, parents = {root: 0}, {root: 0}, {}
    stack = [(root, iter(neighbours[root]))]
    while stack:
        node, unseen = stack[-1]
        for other in unseen:
            if other not in depth:
                depth[other] = low[other] = len(stack)
                parents[other] = node
                stack.append((other, iter(neighbours[other])))
                break
            if depth[other] < low[node]:
                low[node] = depth[other]
        else:
            stack.pop()
            if stack and low[node] < low[stack[-1][0]]:
                low[stack[-1][0]] = low[node]
    found = {root}
    for node, parent in parents.items():
        if parent == root or (parent in found and low[node] < depth[parent]):
            found.add(node)
    return found
