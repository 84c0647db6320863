"""The numbers that turn a diagram into a structural model. They are attributes, so they travel in dagitty text."""

import math
import zlib

from dagstudio.graph import Edge, GraphError, Kind
from dagstudio.project.model import Document

FAMILIES = {
    "gaussian": "Linear, Gaussian noise",
    "uniform": "Linear, uniform noise",
    "skewed": "Linear, skewed noise",
    "binary": "Binary, logistic",
    "count": "Count, Poisson",
}
NODE_KEYS = ("family", "eps", "intercept")


def _number(text: str, what: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise GraphError(f"{what} is “{text}”, which is not a number.")
    return value


def coefficient(document: Document, edge: Edge) -> float:
    """Where none is given, one that follows from the names: uneven, so that paths do not cancel."""
    if "beta" in document.edges[edge].attributes:
        return _number(document.edges[edge].attributes["beta"], f"The coefficient of {' '.join(edge)}")
    structure = document.graph.structure
    rivals = structure.parents[structure.index[edge.head]].bit_count() if edge.kind is Kind.DIRECTED else 1
    return round((0.5 + zlib.crc32(" ".join(edge).encode()) % 41 / 100) / max(rivals, 1) ** 0.5, 2)


def family(document: Document, name: str) -> str:
    chosen = document.nodes[name].attributes.get("family", "gaussian").lower()
    if chosen not in FAMILIES:
        raise GraphError(f"The family of “{name}” is “{chosen}”. Use one of {', '.join(FAMILIES)}.")
    return chosen


def noise_variance(document: Document, name: str) -> float:
    variance = _number(document.nodes[name].attributes.get("eps", "1"), f"The noise variance of “{name}”")
    if variance < 0:
        raise GraphError(f"The noise variance of “{name}” is negative.")
    return variance


def intercept(document: Document, name: str) -> float:
    return _number(document.nodes[name].attributes.get("intercept", "0"), f"The intercept of “{name}”")
