"""python -m benchmarks.discovery [COLUMNS ...]

Discovery against stock causal-learn at 10,000 rows, with accuracy beside time. The peer takes many minutes.
"""

import contextlib
import io
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges

import dagstudio
from benchmarks.measure import random_dag, seconds
from dagstudio.api.data import load
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.result import Link, link_of
from dagstudio.discovery.scores import Bic
from dagstudio.graph import Edge, Graph
from dagstudio.project import Document

PEERS: dict[str, Callable] = {
    "pc": lambda data, test: pc(data, indep_test=test, show_progress=False).G,
    "fci": lambda data, test: fci(data, test, show_progress=False)[0],
    "ges": lambda data, test: ges(data)["G"],
}


def links_in(marks: np.ndarray) -> list[Link]:
    """From causal-learn's matrix, in which marks[i, j] is the mark at i."""
    ends = {-1: "-", 1: ">", 2: "@"}
    pairs = np.argwhere(np.triu(marks != 0)).tolist()
    return [link_of(a, ends[marks[a, b]], ends[marks[b, a]], b) for a, b in pairs]


def by_pair(edges) -> dict[frozenset[str], Edge]:
    return {frozenset(edge[::2]): Edge.of(*edge) for edge in edges}


def errors(found: dict, truth: dict, algorithm: str) -> int:
    """The structural Hamming distance from the true class. For FCI, of the skeleton alone."""
    return len(found.keys() ^ truth.keys()) + sum(
        found[pair] != truth[pair] for pair in found.keys() & truth.keys() if algorithm != "fci"
    )


def bic(frame, edges) -> float:
    score, dag = (
        Bic(list(load(frame).columns.values())),
        Pattern.of(Graph.of(frame.columns, edges).structure).extension(),
    )
    return sum(score.local(node, parents) for node, parents in enumerate(dag.parents))


def compare(title: str, frame, truth: Graph, algorithm: str, test: str = "fisherz") -> None:
    frame = frame.sort_index(axis=1)
    search = partial(
        dagstudio.discover, frame, algorithm=algorithm, test=None if algorithm == "ges" else test
    )
    mine, ours, start = seconds(search, 1), by_pair(search().graph.edges), time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()):
        marks = PEERS[algorithm](frame.to_numpy(), test).graph
    peer, theirs = (
        time.perf_counter() - start,
        by_pair((frame.columns[a], kind, frame.columns[b]) for a, kind, b in links_in(marks)),
    )
    true = by_pair(edges_of(Pattern.class_of(truth.structure).structure))
    agreement = f"{len(ours.keys() ^ theirs.keys())} pairs differ"
    if algorithm == "ges":
        agreement = f"BIC higher by {bic(frame, ours.values()) - bic(frame, theirs.values()):.1f}"
    cells = (
        f"{algorithm.upper()}, {title}",
        f"{mine:.3f} s",
        f"{peer:.1f} s",
        f"{peer / mine:,.0f}",
        errors(ours, true, algorithm),
        errors(theirs, true, algorithm),
        agreement,
    )
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main(sizes: list[int]) -> None:
    print(
        "| Search | DAG Studio | causal-learn | Peer ÷ ours | Our errors | "
        "Its errors | Against it |\n| --- | --: | --: | --: | --: | --: | --- |"
    )
    for size in sizes:
        truth = random_dag(size, 1, 1.5)
        frame = dagstudio.simulate(Document.of(truth), 10_000)
        for algorithm in PEERS:
            compare(f"{size} columns", frame, truth, algorithm)
    truth = random_dag(30, 1, 1.5)
    binary = dagstudio.parse(
        f"{{{' '.join(truth.nodes)}}} [family=binary] "
        + " ".join(f"{' '.join(edge)} [beta=1]" for edge in truth.edges)
    )
    for test in ("chisq", "gsq"):
        compare(f"{test}, 30 binary columns", dagstudio.simulate(binary, 10_000), truth, "pc", test)
    frame = dagstudio.simulate(Document.of(random_dag(500, 1, 1.5)), 10_000)
    tracemalloc.start()
    dagstudio.discover(frame, algorithm="pc")
    share = tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum()
    print(f"\nPC at 500 columns: peak memory {share:.1f} times the frame.")


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])) or [50, 100])
