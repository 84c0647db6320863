"""python -m benchmarks.analysis PATH/TO/dagitty-alg.js

Graph analysis against DAGitty's engine (run by Node.js) and, if it is installed, y0.
The times against DAGitty are CPU times. Its engine is a file of its R package: dagitty/js/dagitty-alg.js.
"""

import importlib.util
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import fmean

import msgspec

import dagstudio
from benchmarks.measure import heading, random_dag, report, seconds
from dagstudio.formats import dagitty
from dagstudio.graph import Graph
from dagstudio.project import Document

SEEDS = (1, 2, 3)
TASKS = {
    "live": (
        "Colouring, verdict and 20 sets",
        (100, 200, 500, 1000),
        20,
        ("biasing_edges", "verdict", "minimal_sets"),
    ),
    "instruments": ("All instruments", (100, 200, 500), 0, ("instruments",)),
    "implications": ("Ten implications", (100, 200, 500), 10, ("implications",)),
}
CHECKED = {
    "live": ("valid", "biasing_edges", "minimal_sets"),
    "instruments": ("instruments",),
    "implications": ("implications",),
}


def ours(graph: Graph, limit: int, keys: tuple[str, ...]) -> None:
    analysis = dagstudio.analyze(graph, limit=limit)
    for key in keys:
        getattr(analysis, key)


def by_dagitty(engine: str, task: str, graph: Graph, limit: int) -> tuple[float, bool]:
    """Its seconds, and whether it agrees with our answers."""
    analysis = dagstudio.analyze(graph, limit=limit)
    answers = {key: msgspec.to_builtins(getattr(analysis, key)) for key in CHECKED[task]}
    request = json.dumps({"model": dagitty.write(Document.of(graph)), "ours": answers})
    command = ["node", str(Path(__file__).with_name("time_dagitty.js")), engine, task]
    return tuple(json.loads(subprocess.check_output(command, input=request, text=True)))


def y0_seconds(graph: Graph) -> float:
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    directed, bidirected = (
        [edge[::2] for edge in graph.edges if edge.kind == kind] for kind in ("->", "<->")
    )
    mixed = NxMixedGraph.from_str_edges(nodes=graph.nodes, directed=directed, undirected=bidirected)
    exposures, outcomes = (set(map(Variable, names)) for names in graph.roles[:2])
    return seconds(partial(identify_outcomes, mixed, exposures, outcomes))


def main(engine: str) -> None:
    print("| Task | Variables | DAG Studio | DAGitty | Times faster | Graphs with the same answers |")
    print("| --- | --: | --: | --: | --: | --: |")
    for task, (title, sizes, limit, keys) in TASKS.items():
        for size in sizes:
            graphs = [random_dag(size, seed) for seed in SEEDS]
            mine = fmean(
                seconds(partial(ours, graph, limit, keys), clock=time.process_time) for graph in graphs
            )
            times, agreed = zip(*(by_dagitty(engine, task, graph, limit) for graph in graphs), strict=True)
            peer = fmean(times)
            print(
                f"| {title} | {size:,} | {mine * 1000:,.1f} ms | {peer * 1000:,.1f} ms | {peer / mine:.0f} "
                f"| {sum(agreed)} of {len(graphs)} |",
                flush=True,
            )
    if importlib.util.find_spec("y0"):
        heading("y0")
        for size in (10, 30, 100):
            graphs = [random_dag(size, seed, 2, size // 3) for seed in range(8)]
            mine = sum(seconds(partial(ours, graph, 20, ("formula",)), 0.1) for graph in graphs)
            report(
                f"ID with its formula, {size} nodes",
                mine / len(graphs),
                sum(map(y0_seconds, graphs)) / len(graphs),
            )


if __name__ == "__main__":
    main(sys.argv[1])
