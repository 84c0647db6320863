"""Graphs that a Python script builds call by call, with networkx, pgmpy, graphviz and their like."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dagstudio.formats.dot import word as dot_word
from dagstudio.formats.scripts.candidate import BUILT_BY_CODE, Candidate, Findings, SetRole, Unfollowed
from dagstudio.formats.scripts.excerpt import Excerpt
from dagstudio.graph import FormatError, Role

GRAPH_CLASSES = (
    "DiGraph",
    "Digraph",
    "DAG",
    "BayesianNetwork",
    "BayesianModel",
    "DiscreteBayesianNetwork",
    "LinearGaussianBayesianNetwork",
    "CausalGraphicalModel",
    "StructureModel",
)
_ROLES = {"latents": Role.LATENT, "exposures": Role.EXPOSURE, "outcomes": Role.OUTCOME}
_EDGE_LISTS = ("ebunch", "ebunch_to_add", "edges", "incoming_graph_data")
_CHANGING = ("add_", "remove_", "clear", "update", "subgraph", "with_role")
_HARMLESS = ("add_cpds", "remove_cpds")


class Call(NamedTuple):
    """Its arguments are strings, lists and dictionaries, with None for what is not known."""

    function: str
    values: Sequence[object]
    named: Mapping[str, object]
    line: int


class _NotWrittenOut(Exception):
    pass


def plain_strings(value: object) -> list[str] | None:
    values = value if isinstance(value, list) else [value]
    texts = [entry for entry in values if isinstance(entry, str)]
    return texts if len(texts) == len(values) else None


class GraphObject:
    """Writes each call as a line of DOT, which holds the same attributes."""

    def __init__(self, findings: Findings, block: object) -> None:
        self.block = block
        self._findings = findings
        self._statements: list[str] = []
        self._lines: list[int] = []
        self.candidate = Candidate(Excerpt("", self._lines), "dot", statements=self._statements)

    def construct(self, call: Call) -> None:
        self._lines.append(call.line)
        if call.function == "Digraph":  # graphviz's, whose arguments are about the drawing
            return
        order = (
            ("nodes", "edges", "latent_edges")
            if call.function == "CausalGraphicalModel"
            else ("edges", "latents")
        )
        for key, value in (*zip(order, call.values, strict=False), *call.named.items()):
            if key in _EDGE_LISTS and value is None and call.function == "DAG":
                continue  # Airflow has a class of that name too.
            if key in _EDGE_LISTS and not isinstance(value, str):
                self.follow(Call("add_edges_from", [value], {}, call.line))
            elif key == "latent_edges":
                self.follow(Call("add_edges_from", [value], {"dir": "both"}, call.line))
            elif key == "nodes":
                self.follow(Call("add_nodes_from", [value], {}, call.line))
            elif key == "roles":
                self.candidate.change(Unfollowed("“roles”", call.line))
            else:
                self.set_attribute(key, value, call.line)

    def copy(self, block: object) -> "GraphObject":
        """It counts as a diagram of its own only once it is changed."""
        self._findings.spend(sum(map(len, self._statements)) + len(self.candidate.changes))
        twin = GraphObject(self._findings, block)
        twin._statements += self._statements
        twin._lines += self._lines
        twin.candidate.changes += self.candidate.changes
        twin.candidate.problem = self.candidate.problem
        return twin

    def set_attribute(self, key: str, value: object, line: int) -> None:
        if key in _ROLES:
            names = plain_strings(value)
            self.candidate.change(
                Unfollowed(f"“{key}”", line) if names is None else SetRole(_ROLES[key], names, line)
            )

    def follow(self, call: Call, certain: bool = True) -> None:
        changes = call.function.startswith(_CHANGING) or call.function in ("node", "edge", "edges")
        if not changes or call.function in _HARMLESS or (call.function == "edges" and not call.values):
            return
        if call.function == "subgraph" and call.values:  # networkx's, which only looks
            return
        self._findings.add(self.candidate)
        try:
            if not certain or "**" in call.named:
                raise _NotWrittenOut
            self._write(call)
        except _NotWrittenOut:
            self.candidate.problem = self.candidate.problem or FormatError(BUILT_BY_CODE, call.line)

    def _write(self, call: Call) -> None:
        match call.function, call.values:
            case "add_node" | "node", [name]:
                self._add([name], call.named, call.line)
            case "node", [name, label]:
                self._add([name], {"label": label, **call.named}, call.line)
            case "add_edge" | "edge", [tail, head, *_]:
                self._add([tail, head], call.named, call.line)
            case "add_nodes_from", [list() as nodes]:
                for node in nodes:
                    name, own = node if isinstance(node, list) and len(node) == 2 else (node, {})
                    self._add([name], _merged(call.named, own), call.line)
            case "add_edges_from", [dict() as children]:
                for parent, own in children.items():
                    self._add([parent], {}, call.line)
                    self._write(call._replace(values=[[[parent, child] for child in _sequence(own)]]))
            case "add_edges_from" | "edges" | "add_weighted_edges_from", [list() as edges]:
                for edge in edges:
                    ends = list(edge) if isinstance(edge, str) and len(edge) == 2 else _sequence(edge)
                    if len(ends) < 2:
                        raise _NotWrittenOut
                    own = ends[2] if len(ends) > 2 and isinstance(ends[2], dict) else {}
                    self._add(ends[:2], _merged(call.named, own), call.line)
            case _:
                raise _NotWrittenOut

    def _add(self, names: Sequence[object], attributes: Mapping[str, object], line: int) -> None:
        settings = []
        for key, value in attributes.items():
            if isinstance(value, str):
                settings.append(f"{_quoted(key)}={_quoted(value)}")
            elif key in ("latent", "observed", "dir", "style"):
                self.candidate.change(Unfollowed(f"“{key}”", line))
        statement = f"{' -> '.join(map(_quoted, names))} [{', '.join(settings)}];"
        self._findings.spend(len(statement))
        self._statements.append(statement)
        self._lines.append(line)


def _merged(shared: Mapping[str, object], own: object) -> Mapping[str, object]:
    if not isinstance(own, dict):
        raise _NotWrittenOut
    return {**shared, **own}


def _sequence(value: object) -> list[object]:
    if not isinstance(value, list):
        raise _NotWrittenOut
    return value


def _quoted(text: object) -> str:
    if not isinstance(text, str):
        raise _NotWrittenOut
    return dot_word(" ".join(text.split("\n")))
