"""A document being read: nodes and edges with attributes as text, and what the usual ones mean."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from dagstudio.formats.attributes import edge_from, take_pin, take_tier_names, variable_from
from dagstudio.formats.notices import notify
from dagstudio.formats.roles import ROLE_WORDS, take_roles, warn_of_lost_roles
from dagstudio.graph import Edge, FormatError, GraphError, GraphType, Role, Roles
from dagstudio.graph.model import UNPRINTABLE, check_size
from dagstudio.project import DEFAULT_SCALE, Diagram, Document, Point, edits
from dagstudio.project.diagram import MAX_COORDINATE

Attributes = dict[str, str]


def number(value: float, digits: int = 6) -> str:
    """Without an exponent, which DAGitty cannot read."""
    return f"{round(value, digits) + 0.0:.{digits}f}".rstrip("0").rstrip(".")


def pair(point: Point, digits: int = 6) -> str:
    return f"{number(point.x, digits)},{number(point.y, digits)}"


def read_point(text: str) -> Point:
    try:
        x, y = map(float, text.strip().rstrip("!").split(",")[:2])
    except ValueError:
        x = y = math.nan
    if not (abs(x) < MAX_COORDINATE / 1000 and abs(y) < MAX_COORDINATE / 1000):
        raise FormatError(f'“{text[:40]}” is not a position: it takes two numbers, as in "1.5,2".')
    return Point(x, y)


def role_words(document: Document, name: str) -> list[str]:
    return [words[0] for role, words in ROLE_WORDS.items() if name in document.graph.roles.holders(role)]


def described(**texts: str) -> Attributes:
    return {key: text for key, text in texts.items() if text}


def names_for_serial_ids(captions: Mapping[str, str]) -> dict[str, str]:
    """Where a program numbered the nodes n0, n1, …, their captions are the names, if they can be."""
    numbered = all(re.fullmatch(r"n\d+(::n\d+)*", node) for node in captions)
    names = {
        node: UNPRINTABLE.sub(" ", caption) if caption.strip() else node for node, caption in captions.items()
    }
    return names if numbered and len(set(names.values())) == len(names) else {}


@dataclass
class Draft:
    """Edges keep the direction in which they were first written, as their bends depend on it."""

    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: dict[Edge, Attributes] = field(default_factory=dict)
    attributes: Attributes = field(default_factory=dict)
    type: GraphType | None = None
    positions: dict[str, Point] = field(default_factory=dict)
    bends: dict[Edge, tuple[Point, ...]] = field(default_factory=dict)
    bare_words_are_roles: bool = False  # as in dagitty's brackets

    def add_node(self, name: str, attributes: Mapping[str, str] | None = None) -> str:
        """Returns the name as the graph will have it: on one line."""
        if name not in self.nodes:
            name = UNPRINTABLE.sub(" ", name)
            if not name.strip():
                raise GraphError("A variable needs a name.")
            self.nodes.setdefault(name, {})
            check_size(len(self.nodes), 0)
        self.nodes[name].update(attributes or {})
        return name

    def add_edge(self, edge: Edge, attributes: Mapping[str, str] | None = None) -> Edge:
        edge = Edge(self.add_node(edge.tail), edge.kind, self.add_node(edge.head))
        if edge.kind.symmetric and (other := Edge(edge.head, edge.kind, edge.tail)) in self.edges:
            edge = other
        self.edges.setdefault(edge, {}).update(attributes or {})
        check_size(0, len(self.edges))
        return edge

    def bend_through(self, edge: Edge, control: Point) -> None:
        if edge.tail in self.positions and edge.head in self.positions:
            start, end = self.positions[edge.tail], self.positions[edge.head]
            if math.dist(start, end) > 1e-6 * math.dist(start, control):
                self.bends[edge] = (control.relative_to(start, end),)

    def document(self, scale: float = DEFAULT_SCALE) -> Document:
        holders: dict[Role, set[str]] = {role: set() for role in Role}
        variables, pins = {}, {}
        for name, attributes in self.nodes.items():
            for role in take_roles(attributes):
                holders[role].add(name)
            warn_of_lost_roles(name, attributes, self.bare_words_are_roles)
            label, notes = attributes.pop("label", ""), attributes.pop("notes", "")
            pins[name] = take_pin(attributes)
            variables[name] = variable_from(attributes, "" if label == name else label, notes)
            if (indicated := variables[name].indicates) and (
                indicated not in self.nodes or indicated == name
            ):
                notify(f"“{name}” indicates “{indicated}”, but no other variable has that name.")
        edges = {}
        for edge, attributes in self.edges.items():
            notes = attributes.pop("notes", "")
            edges[edge] = edge_from(attributes, self.bends.get(edge, ()), notes)
        blank = Document(
            variables,
            title=self.attributes.pop("title", ""),
            notes=self.attributes.pop("notes", ""),
            tier_names=take_tier_names(self.attributes),
        )
        diagram = Diagram(scale=scale, attributes=self.attributes).redrawn(
            {name: self.positions.get(name) for name in variables},
            edges,
            self.type or GraphType.holding(edges),
        )
        document = edits.with_roles(blank.with_diagram(diagram), Roles(*map(frozenset, holders.values())))
        return edits.pin(
            document, *([name for name, pin in pins.items() if pin == side] for side in ("in", "out"))
        )
