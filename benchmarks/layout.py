"""python -m benchmarks.layout [MODEL ...]    (needs Graphviz's dot on the PATH)

Layouts for a page of 180 × 230 mm, against dot with wrapped names, tight spacing and whichever direction serves
each measure better. Text size is counted up to 9 points. Then the time that large graphs take.
"""

import json
import random
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

import dagstudio
from benchmarks.measure import random_dag
from dagstudio import formats
from dagstudio.drawing.layout import laid_out
from dagstudio.drawing.page import POINTS_A_MILLIMETRE, laid_out_for_page
from dagstudio.formats.files import restyled
from dagstudio.graph import Edge, Graph, Kind
from dagstudio.project import Document

PAGE = {"width": 180, "height": 230}
WORDS = ("baseline", "blood", "pressure", "smoking", "history", "income", "prior", "kidney", "age", "visits")


class Quality(NamedTuple):
    points: float
    crossings: int


def polyline(path: str) -> np.ndarray:
    points: list[complex] = []
    for command, numbers in re.findall(r"([MLQC])([^MLQC]*)", path):
        controls = [complex(float(x), float(y)) for x, y in re.findall(r"(-?[\d.]+),(-?[\d.]+)", numbers)]
        degree = {"M": 1, "L": 1, "Q": 2, "C": 3}[command]
        for first in range(0, len(controls), degree):
            curve = np.array([*points[-1:], *controls[first : first + degree]])[:, None]
            while len(curve) > 1:  # de Casteljau
                curve = curve[:-1] + np.diff(curve, axis=0) * np.linspace(0, 1, 13)[1:]
            points += list(curve[0])
    return np.array(points)


def crossings(first: np.ndarray, second: np.ndarray) -> int:
    def parts(line: np.ndarray, other: np.ndarray) -> np.ndarray:
        left = ((other - line[:-1, None]) * np.diff(line).conj()[:, None]).imag > 0
        return left[:, :-1] != left[:, 1:]

    return int((parts(first, second) & parts(second, first).T).sum())


def quality(svg: str | bytes) -> Quality:
    root = ElementTree.fromstring(svg)
    size = np.array(root.attrib["viewBox"].split()[2:], float)
    edges = [polyline(path.attrib["d"]) for path in root.findall(".//{*}path") if path.get("fill") == "none"]
    scale = (np.array(list(PAGE.values())) * POINTS_A_MILLIMETRE / size).min()
    crossed = sum(crossings(edge, other) for place, edge in enumerate(edges) for other in edges[:place])
    return Quality(min(9, 14 * scale), crossed)  # Both set their text at 14 units.


def by_dot(graph: Graph, direction: str) -> str:
    lines = [
        f"digraph {{ rankdir={direction}; nodesep=.15; ranksep=.4; node [shape=box, fontname=Helvetica];"
    ]
    for number, name in enumerate(graph.nodes):
        label = "\n".join(textwrap.wrap(name.replace("_", " "), 18))
        lines.append(f"{number} [label={json.dumps(label, ensure_ascii=False)}];")
    lines += [f"{graph.nodes.index(tail)} -> {graph.nodes.index(head)};" for tail, _, head in graph.edges]
    text = "\n".join([*lines, "}"])
    return subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, text=True, check=True).stdout


def with_long_names(count: int, pairs: list[tuple[int, int]]) -> Graph:
    rng = random.Random(count)
    names = [f"{'_'.join(rng.sample(WORDS, rng.randint(1, 3)))}_{number}" for number in range(count)]
    return Graph.of(names, [Edge(names[tail], Kind.DIRECTED, names[head]) for tail, head in set(pairs)])


def made_up_graphs() -> dict[str, Graph]:
    rng, graphs = random.Random(0), {}
    for count in (20, 35, 50):
        tails = [rng.randrange(count - 1) for _ in range(count * 8 // 5)]
        pairs = [(tail, min(count - 1, tail + rng.randint(1, 12))) for tail in tails]
        graphs[f"Random, {count}"] = with_long_names(count, pairs)
    confounded = [(cause, effect) for cause in range(15) for effect in (15, 16)]
    graphs["15 confounders"] = with_long_names(17, [*confounded, (15, 16)])
    graphs["Chain of 40"] = with_long_names(40, [(node, node + 1) for node in range(39)])
    return graphs


def main() -> None:
    graphs = {Path(path).stem: dagstudio.read(path).graph for path in sys.argv[1:]} | made_up_graphs()
    laid_out(dagstudio.parse("a -> b"))  # The first layout imports numpy.
    print("| Diagram | Variables | Edges | Points | dot's | Crossings | dot's | Seconds |")
    print("| --- | --: | --: | --: | --: | --: | --: | --: |")
    for title, graph in graphs.items():
        start = time.process_time()
        document = laid_out_for_page(restyled(Document.of(graph), {**PAGE, "legend": False, "paths": False}))
        seconds = time.process_time() - start
        ours = quality(formats.render(document, formats.FORMATS["svg"]))
        theirs = [quality(by_dot(graph, direction)) for direction in ("LR", "TB")]
        print(
            f"| {title} | {len(graph.nodes)} | {len(graph.edges)} "
            f"| {ours.points:.1f} | {max(each.points for each in theirs):.1f} "
            f"| {ours.crossings} | {min(each.crossings for each in theirs)} | {seconds:.2f} |"
        )
    print("\n| Variables | Edges | Seconds |\n| --: | --: | --: |")
    for count, edges_a_node in ((1000, 2.5), (10_000, 2.5), (1000, 10), (10_000, 10)):
        document = Document.of(random_dag(count, 1, edges_a_node))
        start = time.process_time()
        laid_out(document)
        print(f"| {count:,} | {len(document.edges):,} | {time.process_time() - start:.2f} |")


if __name__ == "__main__":
    main()
