"""Names, sets, paths and statements, written out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from dagstudio.causal.path import Junction, Path
from dagstudio.graph import Edge, Kind

_FORWARD = {
    Kind.DIRECTED: "→",
    Kind.BIDIRECTED: "↔",
    Kind.UNDIRECTED: "—",
    Kind.CIRCLE_ARROW: "o→",
    Kind.CIRCLES: "o—o",
    Kind.CIRCLE_TAIL: "o—",
}
_BACKWARD = _FORWARD | {Kind.DIRECTED: "←", Kind.CIRCLE_ARROW: "←o", Kind.CIRCLE_TAIL: "—o"}
PATH_KINDS = {"causal": "causal", "backdoor": "back-door", "other": "non-causal"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(items: Iterable[str], most: int = 1000) -> str:
    """“a, b and c”; past `most`, “a, b and 5 more”."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


@dataclass(frozen=True)
class Words:
    """Calls each variable by its label, as the canvas does."""

    labels: Mapping[str, str] = field(default_factory=dict)

    def name(self, name: str | None) -> str:
        return " ".join(self.labels.get(name or "", name or "").split())

    def names(self, names: Iterable[str], most: int = 1000) -> str:
        return joined(sorted(map(self.name, names), key=str.casefold), most)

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
