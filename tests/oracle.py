"""Random graphs, and the textbook definitions computed by brute force on lists of paths."""

import random
from itertools import combinations, permutations

from dagstudio.graph import Edge, Graph, Kind, Roles


def random_graph(seed, size=(3, 8), bidirected=0.12, latent=0.15, adjusted=0.25, several=False, selected=0.0):
    rng = random.Random(seed)
    names = list("ABCDEFGHIJKLMN"[: rng.randint(*size)])
    rng.shuffle(names)
    density = rng.uniform(0.25, 0.6)
    edges = [Edge(a, Kind.DIRECTED, b) for a, b in combinations(names, 2) if rng.random() < density]
    edges += [Edge(a, Kind.BIDIRECTED, b) for a, b in combinations(names, 2) if rng.random() < bidirected]
    ends = rng.sample(names, min(len(names), rng.randint(2, 4)) if several else 2)
    if rng.random() < 0.8:
        ends.sort(key=names.index)
    split = rng.randint(1, len(ends) - 1)
    rest = [name for name in names if name not in ends]
    hidden = {name for name in rest if rng.random() < latent}
    chosen = {name for name in rest if name not in hidden and rng.random() < selected}
    given = {name for name in rest if name not in hidden | chosen and rng.random() < adjusted}
    return Graph.of(names, edges, Roles(*map(frozenset, (ends[:split], ends[split:], given, hidden, chosen))))


def subsets(names):
    return [
        frozenset(chosen) for size in range(len(names) + 1) for chosen in combinations(sorted(names), size)
    ]


def minimal(sets):
    return {one for one in sets if not any(other < one for other in sets)}


def descendants(edges, names):
    found = set(names)
    while more := {e.head for e in edges if e.kind == "->" and e.tail in found} - found:
        found |= more
    return found


def simple_paths(edges, sources, targets):
    """Proper paths, as (nodes, edges)."""
    stack = [((source,), ()) for source in sources]
    while stack:
        nodes, used = stack.pop()
        if nodes[-1] in targets:
            yield nodes, used
        for edge in edges:
            for here, there in permutations((edge.tail, edge.head)):
                if here == nodes[-1] and there not in nodes and there not in sources:
                    stack.append(((*nodes, there), (*used, edge)))


def points_at(edge, node):
    return edge.kind == "<->" or edge.head == node


def is_causal(path):
    return all(edge.kind == "->" and edge.tail == node for node, edge in zip(*path, strict=False))


def is_open(edges, path, given):
    nodes, used = path
    for node, before, after in zip(nodes[1:], used, used[1:], strict=False):
        if points_at(before, node) and points_at(after, node):
            if not descendants(edges, [node]) & set(given):
                return False
        elif node in given:
            return False
    return True


def separated(edges, first, second, given):
    return not any(is_open(edges, path, given) for path in simple_paths(edges, first, second))


def valid_sets(graph):
    """Shpitser, VanderWeele and Robins (2010), with selected nodes added to each set."""
    roles = graph.roles
    paths = list(simple_paths(graph.edges, roles.exposures, roles.outcomes))
    after_exposure = {node for path in paths if is_causal(path) for node in path[0][1:]}
    forbidden = descendants([e for e in graph.edges if e.head not in roles.exposures], after_exposure)
    usable = set(graph.nodes) - roles.exposures - roles.outcomes - roles.latent - roles.selected
    return {
        nodes
        for nodes in subsets(usable)
        if not (nodes | roles.selected) & forbidden
        and not any(
            is_open(graph.edges, path, nodes | roles.selected) for path in paths if not is_causal(path)
        )
    }


def named(question, sets):
    found = [frozenset(question.names(nodes)) for nodes in sets]
    assert len(found) == len(set(found)), "a set was listed twice"
    return set(found)
