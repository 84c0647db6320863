"""Names, sets, paths and statements, written out."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from dagstudio.causal.path import Junction, Path
from dagstudio.causal.versions import RoleChange
from dagstudio.drawing.maths import plain_text
from dagstudio.graph import Edge, Kind, Role
from dagstudio.graph.direction import fenced
from dagstudio.graph.errors import joined

_FORWARD = {
    Kind.DIRECTED: "→",
    Kind.BIDIRECTED: "↔",
    Kind.UNDIRECTED: "—",
    Kind.CIRCLE_ARROW: "o→",
    Kind.CIRCLES: "o—o",
    Kind.CIRCLE_TAIL: "o—",
}
_BACKWARD = _FORWARD | {Kind.DIRECTED: "←", Kind.CIRCLE_ARROW: "←o", Kind.CIRCLE_TAIL: "—o"}
TEST_TITLES = {
    "flexible": "Flexible, for any shape",
    "fisherz": "Partial correlation",
    "chisq": "Chi-square",
    "gsq": "G²",
    "regression": "Regression, for mixed kinds",
    "kci": "Kernel, for nonlinear relations",
}
Package = Literal["dagitty", "ggdag", "statsmodels", "dowhy", "pgmpy"]
SCRIPTS: dict[Package, str] = {
    "dagitty": "R, with dagitty",
    "ggdag": "R, with ggdag",
    "statsmodels": "Python, with statsmodels",
    "dowhy": "Python, with DoWhy",
    "pgmpy": "Python, with pgmpy",
}
PATH_KINDS = {"causal": "causal", "backdoor": "back-door", "other": "non-causal"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, length: int = 24) -> str:
    """Long names tend to differ at their ends."""
    return text if len(text) <= length else f"{text[: length // 2 - 1]}…{text[-length // 2 :]}"


@dataclass(frozen=True)
class Words:
    """Calls each variable by its label, as the canvas does."""

    labels: Mapping[str, str] = field(default_factory=dict)
    in_full: bool = False  # No list is cut short.

    def label(self, name: str) -> str:
        """As it was typed, for editing."""
        return " ".join(self.labels.get(name, name).split())

    def caption(self, name: str) -> str:
        """On its own, as in a list. Any maths in a label is turned into plain characters."""
        return self.label(name) if self.labels.get(name, name) == name else plain_text(self.label(name))

    def name(self, name: str | None) -> str:
        """For use among other text."""
        return fenced(self.caption(name or ""))

    def names(self, names: Iterable[str], most: int = 1000) -> str:
        return self.listed(sorted(map(self.name, names), key=str.casefold), most)

    def listed(self, items: Iterable[str], most: int) -> str:
        items = list(items)
        return joined(items, len(items) if self.in_full else most)

    def set(self, names: Iterable[str]) -> str:
        return ", ".join(sorted(map(self.name, names), key=str.casefold))

    def edge(self, edge: Edge) -> str:
        return f"{self.name(edge.tail)} {_FORWARD[edge.kind]} {self.name(edge.head)}"

    def path(self, path: Path, most: int = 1000) -> str:
        steps = [
            f"{(_FORWARD if edge.head == node else _BACKWARD)[edge.kind]} {self.name(node)}"
            for edge, node in zip(path.edges, path.nodes[1:], strict=True)
        ]
        if len(steps) >= most:
            steps[most - 3 : -1] = [steps[most - 3].split()[0] + " …"]
        return " ".join([self.name(path.nodes[0]), *steps])

    def independence(self, first: Iterable[str], second: Iterable[str], given: Iterable[str]) -> str:
        conditions = self.set(given)
        return f"{self.set(first)} ⊥ {self.set(second)}" + (conditions and f" | {conditions}")

    def junction(self, junction: Junction) -> str:
        name = self.name(junction.node)
        if junction.kind != "collider":
            return f"{name}, a {junction.kind} that is conditioned on"
        if junction.opened_by is None:
            return f"{name}, a collider that is not conditioned on"
        if junction.opened_by == junction.node:
            return f"conditioning on the collider {name}"
        return f"conditioning on {self.name(junction.opened_by)}, a descendant of the collider {name}"

    def state(self, path: Path) -> str:
        """Whether the path is open, and which node decides that."""
        kind = PATH_KINDS[path.kind].capitalize()
        if path.deciders:
            causes = "; and by ".join(map(self.junction, path.deciders))
            return f"{kind} path, {'opened' if path.open else 'closed'} by {causes}."
        passed = joined((f"{self.name(junction.node)} ({junction.kind})" for junction in path.junctions), 4)
        return f"{kind} path, open" + (
            f" through {passed}." if passed else ": nothing lies between its ends."
        )


def figure(value: float, scale: float | None = None) -> str:
    """Three significant digits or, given the size of its error, the decimals that the error supports."""
    if not math.isfinite(value):
        return "∞" if value > 0 else "−∞" if value < 0 else "undefined"
    size = scale if scale and math.isfinite(scale) and scale > 1e-7 * abs(value) else abs(value) / 10 or 1
    decimals = 1 - math.floor(math.log10(size))
    return (
        f"{value:.3g}" if decimals > 8 else f"{round(value, max(decimals, 0)) + 0.0:,.{max(decimals, 0)}f}"
    ).replace("-", "−")


def with_interval(value: float, interval: tuple[float, float] | None) -> str:
    if interval is None:
        return figure(value)
    scale = (interval[1] - interval[0]) / 4
    return f"{figure(value, scale)} (95% CI {figure(interval[0], scale)} to {figure(interval[1], scale)})"


class Estimated(Protocol):
    @property
    def estimate(self) -> float: ...

    @property
    def ci(self) -> tuple[float, float] | None: ...

    @property
    def pieces(self) -> Sequence[tuple[float, float]]: ...


def numbers(found: Estimated) -> str:
    """An estimate with its confidence set, which for a weak instrument may come in pieces."""
    if not found.pieces:
        return with_interval(found.estimate, found.ci)
    pieces = " or ".join(f"{figure(low)} to {figure(high)}" for low, high in found.pieces)
    return f"{figure(found.estimate)} (95% CI {pieces})"


def p_text(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.3f}"


def role_change_text(change: RoleChange, words: Words) -> str:
    if change.role is Role.LATENT:
        return f"{words.name(change.variable)} is {'unobserved' if change.gained else 'observed'}"
    return f"{words.name(change.variable)} is {'selected on' if change.gained else 'not selected on'}"
