"""The numbers that turn a diagram into a structural model."""

import hashlib
import zlib
from collections.abc import Mapping

import msgspec

from dagstudio.graph import Edge, Graph, GraphError, GraphType, Kind, QuestionError, Roles
from dagstudio.project.model import Document
from dagstudio.project.settings import Equation, Mechanisms, NoiseFamily, Simulation, overridden, revised

FAMILIES: dict[NoiseFamily, str] = {
    "gaussian": "Linear, Gaussian noise",
    "uniform": "Linear, uniform noise",
    "skewed": "Linear, skewed noise",
    "binary": "Binary, logistic",
    "count": "Count, Poisson",
    "event": "Time to event, censored",
}
STUDY_END = 10.0  # of a simulated follow-up
INDICATOR_INTERCEPT = 1.0  # About seven values in ten are then recorded.
_WANTED = {
    "family": f"one of {', '.join(FAMILIES)}",
    "eps": "a number that is not negative",
    "intercept": "a number",
    "beta": "a number",
}


def time_column(name: str) -> str:
    """Of a simulated event."""
    return f"{name}_time"


def _refuse_unread(attributes: Mapping[str, str], owner: str) -> None:
    """A value that could not be read must not give way to a default in silence."""
    for key in sorted(_WANTED.keys() & attributes.keys()):
        raise GraphError(f"The {key} of {owner} is “{attributes[key]}”. It must be {_WANTED[key]}.")


def coefficient(document: Document, edge: Edge) -> float:
    """Where none is given, one that follows from the names: uneven, so that paths do not cancel."""
    info = document.edges[edge]
    if info.coefficient is not None:
        return info.coefficient
    _refuse_unread(info.attributes, " ".join(edge))
    structure = document.graph.structure
    rivals = structure.parents[structure.index[edge.head]].bit_count() if edge.kind is Kind.DIRECTED else 1
    return round((0.5 + zlib.crc32(" ".join(edge).encode()) % 41 / 100) / max(rivals, 1) ** 0.5, 2)


def _equation(document: Document, name: str) -> Equation:
    variable, roles = document.variables[name], document.graph.roles
    typed = {"family": variable.family, "eps": variable.noise_variance, "intercept": variable.intercept}
    _refuse_unread(
        {key: text for key, text in variable.attributes.items() if typed.get(key, 0) is None}, f"“{name}”"
    )
    if variable.indicates:
        intercept = INDICATOR_INTERCEPT if variable.intercept is None else variable.intercept
        return Equation(name, "binary", intercept=intercept, recorded=False, indicates=variable.indicates)
    asked_about = name in roles.exposures or name in roles.outcomes
    return Equation(
        name,
        variable.family or "gaussian",
        1.0 if variable.noise_variance is None else variable.noise_variance,
        variable.intercept or 0.0,
        recorded=name not in roles.latent and (name not in roles.selected or asked_about),
        selected=name in roles.selected,
    )


def of(document: Document) -> Mechanisms:
    graph = document.graph
    if not graph.nodes or graph.type is not GraphType.DAG:
        raise QuestionError(
            "Simulation needs a DAG with at least one variable. Decide the direction of every edge."
        )
    return Mechanisms(
        tuple(_equation(document, name) for name in graph.nodes),
        tuple((*edge, coefficient(document, edge)) for edge in graph.edges),
    )


def are_current(model: Mechanisms, document: Document) -> bool:
    try:
        return model == of(document)
    except GraphError:
        return False


def graph_of(model: Mechanisms) -> Graph:
    selected = frozenset(equation.name for equation in model.equations if equation.selected)
    hidden = frozenset(equation.name for equation in model.equations if not equation.recorded)
    return Graph.of(
        (equation.name for equation in model.equations),
        (Edge(tail, kind, head) for tail, kind, head, _ in model.coefficients),
        Roles(latent=hidden - selected, selected=selected),
        GraphType.DAG,
    )


def simulation(document: Document, rows: int | None = None, seed: int | None = None) -> Simulation:
    """Of the open diagram. What is not given stays as in the document's last simulation."""
    model = of(document)
    last = revised(document.simulation or Simulation(model), model=model)
    new = overridden(last, {"rows": rows, "seed": seed})
    return revised(
        new, fingerprint=hashlib.sha256(msgspec.json.encode([new.rows, new.seed, model])).hexdigest()
    )
