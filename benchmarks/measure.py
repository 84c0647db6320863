"""Timing, random graphs and tables, for all the benchmarks."""

import random
import statistics
import time
from collections.abc import Callable

from dagstudio.graph import Edge, Graph, Kind, Roles


def cpu_time() -> float:
    """Of this process, and of those that it has waited for. It is the clock to use on a busy machine."""
    import resource  # Windows has none, and the tests import this module.

    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(
    run: Callable[[], object],
    budget: float = 0.5,
    warm: bool = True,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The median of as many runs as fit in the budget."""
    if warm:
        run()
    samples: list[float] = []
    while sum(samples) < budget and len(samples) < 200:
        start = clock()
        run()
        samples.append(clock() - start)
    return statistics.median(samples)


def random_dag(count: int, seed: int, edges_a_node: float = 2.5, bidirected: int = 0) -> Graph:
    rng, names = random.Random(seed), [f"v{number:04}" for number in range(count)]
    pairs: set[tuple[str, ...]] = set()
    while len(pairs) < edges_a_node * count:
        pairs.add(tuple(sorted(rng.sample(names, 2))))
    edges = [Edge(tail, Kind.DIRECTED, head) for tail, head in pairs]
    edges += [
        Edge(tail, Kind.BIDIRECTED, head) for tail, head in (rng.sample(names, 2) for _ in range(bidirected))
    ]
    return with_question(Graph.of(names, edges))


def with_question(graph: Graph) -> Graph:
    """The outcome is the node with the most ancestors, and the exposure one of its later ancestors."""
    structure = graph.structure
    ancestors = max((structure.ancestors(1 << node) for node in structure.order), key=int.bit_count)
    lineage = [graph.nodes[node] for node in structure.order if ancestors >> node & 1]
    return graph.with_roles(Roles(frozenset([lineage[len(lineage) * 3 // 4]]), frozenset(lineage[-1:])))


def report(task: str, ours: float, peer: float) -> None:
    print(
        f"| {task} | {ours * 1000:,.1f} ms | {peer * 1000:,.1f} ms | {ours / peer:.2f} | {peer / ours:,.1f} |",
        flush=True,
    )


def heading(peer: str) -> None:
    print(f"\n| Task | DAG Studio | {peer} | Ours ÷ peer | Peer ÷ ours |\n| --- | --: | --: | --: | --: |")
