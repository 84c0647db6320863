"""python -m benchmarks.discovery [PART ...]

Discovery with accuracy beside time. The parts are order, hidden, sachs=FOLDER, stability, discrete and classic.
`order` needs flopsearch, which is no dependency. `classic` is against causal-learn, which takes many minutes.
"""

import contextlib
import io
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from causallearn.search.ConstraintBased.FCI import fci
from causallearn.search.ConstraintBased.PC import pc
from causallearn.search.ScoreBased.GES import ges

import dagstudio
from benchmarks.measure import random_dag
from benchmarks.studies import Study, true_class
from benchmarks.studies import errors as differences
from dagstudio.api.data import load
from dagstudio.causal.equivalence import edges_of
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.kernels import load_all
from dagstudio.discovery.result import Link, link_of
from dagstudio.discovery.scores import Bic
from dagstudio.discovery.searches import fci as own_fci
from dagstudio.graph import Edge, Graph
from dagstudio.graph.reach import separated
from dagstudio.project import Document
from dagstudio.stats.testing import Test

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
    ours, mine, start = by_pair(search().graph.edges), timed(search)[1], time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        marks = PEERS[algorithm](frame.to_numpy(), test).graph
    peer, theirs = (
        time.process_time() - start,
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


STUDIES = {
    "40 columns, 1,000 rows": Study(40, 4, 1000),
    "50 dense columns, 2,000 rows": Study(50, 8, 2000),
    "100 columns, 5,000 rows": Study(100, 4, 5000),
    "500 columns, 1,000 rows": Study(500, 2, 1000),
    "500 columns, 200 rows": Study(500, 2, 200),
    "50 columns, 200 rows": Study(50, 4, 200),
    "Weak edges": Study(50, 4, 2000, weights=(0.08, 0.3)),
    "Skewed noise": Study(40, 4, 1000, noise="skewed"),
    "Uneven noise": Study(25, 3, 2000, uneven=True),
    "Log-normal columns": Study(20, 3, 1000, exponentiated=True),
    "Curves": Study(30, 3, 1000, curved=1),
    "Half curves, skewed noise": Study(20, 3, 1000, curved=0.5, noise="skewed"),
    "Mixed kinds": Study(30, 3, 2000, discrete=0.4),
    "Categories only": Study(25, 3, 2000, discrete=1),
    "60 mixed columns, 10% gaps": Study(60, 3, 2000, discrete=0.3, gaps=0.1),
}
SEEDS = (21, 22, 23)  # None of them was used in tuning.


def timed(work: Callable):
    start = time.process_time()
    return work(), time.process_time() - start


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def flop(frame) -> list[Edge]:
    import flopsearch

    numbers = frame.apply(lambda one: one if one.dtype.kind in "fi" else pd.factorize(one, sort=True)[0])
    marks, names = flopsearch.flop(numbers.to_numpy(float), 2.0, restarts=20), frame.columns
    return [(names[a], "->" if marks[a, b] == 1 else "--", names[b]) for a, b in np.argwhere(marks)]


def order() -> None:
    line("Three graphs of", "True edges", "Our errors", "FLOP's", "Our seconds", "FLOP's")
    for title, study in STUDIES.items():
        has_peer = study.columns <= 100 and not study.gaps
        totals = np.zeros(5)
        for frame, dag in map(study.draw, SEEDS):
            truth = true_class(dag)
            ours, mine = timed(partial(dagstudio.discover, frame))
            theirs, peer = timed(partial(flop, frame)) if has_peer else (truth, 0)
            totals += len(truth), differences(ours.graph.edges, truth), differences(theirs, truth), mine, peer
        edges, wrong, peer_wrong = (f"{count:,.0f}" for count in totals[:3])
        line(title, edges, wrong, peer_wrong * has_peer, f"{totals[3]:.2f}", f"{totals[4]:.2f}" * has_peer)


class _Oracle(Test):
    def __init__(self, dag: Graph, names: list[str]) -> None:
        self._structure, self._nodes = dag.structure, [1 << dag.structure.index[name] for name in names]

    def p_value(self, a, b, given) -> float:
        return separated(self._structure, self._nodes[a], self._nodes[b], sum(self._nodes[c] for c in given))


def hidden() -> None:
    """The truth is the PAG that FCI gives when no test errs."""
    line("Five graphs of", "True edges", "Order search with FCI: errors", "FCI's", "Seconds", "FCI's")
    for study in (Study(12, 2, 500, hidden=2), Study(12, 3, 5000, hidden=2), Study(16, 2, 2000, hidden=3)):
        totals = np.zeros(5)
        for frame, dag in map(study.draw, range(5)):
            names = sorted(frame)
            links = own_fci.search(_Oracle(dag, names), names, 0.5, Constraints.none(len(names))).links
            truth = [(names[a], kind, names[b]) for a, kind, b in links]
            totals[0] += len(truth)
            for place, algorithm in enumerate(("order-fci", "fci"), 1):
                found, spent = timed(partial(dagstudio.discover, frame, algorithm=algorithm))
                totals[[place, place + 2]] += differences(found.graph.edges, truth), spent
        title = f"{study.columns} columns, {study.hidden} hidden, {study.rows:,} rows"
        line(title, *(f"{count:.0f}" for count in totals[:3]), *(f"{spent:.2f}" for spent in totals[3:]))


def sachs(folder: str) -> None:
    """The folder holds data/sachs.csv and graphs/sachs.tetrad.txt."""
    reference = by_pair(dagstudio.read(f"{folder}/graphs/sachs.tetrad.txt").graph.edges).keys()
    frame = pd.read_csv(f"{folder}/data/sachs.csv")
    searches = {
        name: lambda name=name: dagstudio.discover(frame, algorithm=name).graph.edges
        for name in ("order", "order-fci", "pc", "ges")
    }
    for name, search in (searches | {"FLOP": partial(flop, frame)}).items():
        edges, spent = timed(search)
        found = {frozenset(edge[::2]) for edge in edges}
        line(name, f"{len(found & reference)} of {len(reference)}", len(found - reference), f"{spent:.2f} s")


def stability() -> None:
    for degree in (4, 8):
        frame, dag = Study(50, degree, 2000).draw(SEEDS[0])
        result, spent = timed(partial(dagstudio.discover, frame, bootstrap=100))
        stable = {frozenset((one.a, one.b)) for one in result.stability if one.frequency >= 0.5}
        line(
            f"100 halves of 50 columns, {len(dag.edges)} edges",
            f"{spent:.1f} s",
            f"{len(stable ^ by_pair(dag.edges).keys())} pairs wrong",
        )


def discrete() -> None:
    truth = random_dag(30, 1, 1.5)
    binary = dagstudio.parse(
        f"{{{' '.join(truth.nodes)}}} [family=binary] "
        + " ".join(f"{' '.join(edge)} [beta=1]" for edge in truth.edges)
    )
    for test in ("chisq", "gsq"):
        compare(f"{test}, 30 binary columns", dagstudio.simulate(binary, 10_000), truth, "pc", test)
    frame, truth = Study(30, 3, 5000, discrete=1, levels=(4,)).draw(SEEDS[0])
    compare("chisq, 30 columns of four levels", frame, truth, "pc", "chisq")


def classic() -> None:
    line("Search", "DAG Studio", "causal-learn", "Peer ÷ ours", "Our errors", "Its errors", "Against it")
    for size in (50, 100):
        truth = random_dag(size, 1, 1.5)
        frame = dagstudio.simulate(Document.of(truth), 10_000)
        for algorithm in PEERS:
            compare(f"{size} columns", frame, truth, algorithm)
    frame = dagstudio.simulate(Document.of(random_dag(500, 1, 1.5)), 10_000)
    tracemalloc.start()
    dagstudio.discover(frame, algorithm="pc")
    share = tracemalloc.get_traced_memory()[1] / frame.memory_usage().sum()
    print(f"\nPC at 500 columns: peak memory {share:.1f} times the frame.")


def main(parts: list[str]) -> None:
    load_all()
    dagstudio.discover(Study(5, 2, 200).draw(0)[0])
    measures = {one.__name__: one for one in (order, hidden, sachs, stability, discrete, classic)}
    for name, *arguments in (part.split("=", 1) for part in parts):
        measures[name](*arguments)
        print()


if __name__ == "__main__":
    main(sys.argv[1:] or ["order", "hidden", "stability", "discrete", "classic"])
