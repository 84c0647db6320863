"""Graphviz's DOT. Roles travel in a `role` attribute, and edge kinds in `dir` and the arrow shapes."""

import html
import math
import re
from collections.abc import Hashable, Mapping
from functools import cache
from typing import Any

from lark import Lark, Token

from dagstudio.drawing import maths
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.shapes import EdgeShape
from dagstudio.drawing.theme import LIGHT
from dagstudio.formats import phrases
from dagstudio.formats.attributes import of_diagram, of_edge, of_node
from dagstudio.formats.draft import Attributes, Draft, described, pair, read_point, role_words
from dagstudio.formats.nesting import Boxes, boxed_lines
from dagstudio.formats.roles import (
    mark_dowhy_confounders,
    observed_for_dowhy,
    take_roles,
    warn_of_dashed_edges,
    warn_of_dashed_variable,
)
from dagstudio.formats.statements import Chain, Expansion, Group, Name, Statements, located, parse_statements
from dagstudio.graph import Edge, FormatError, GraphType, Kind, Role
from dagstudio.project import Document, Point

_GRAMMAR = r"""
    ?start: "strict"i? ("digraph"i | "graph"i) _name? group -> last
    group: "{" _statement* "}"
    _statement: chain | assignment | defaults | ";"
    assignment: _name "=" _name -> setting
    !defaults: ("graph"i | "node"i | "edge"i) attributes
    chain: _term (ARROW _term)* attributes?
    _term: node | group | subgraph
    !node: _name (":" _name)* ("," _name (":" _name)*)*
    subgraph: "subgraph"i _name? group
    attributes: ("[" (setting | "," | ";")* "]")+
    setting: _name ("=" _name)?
    _name: bare | quoted
    bare: BARE
    quoted: QUOTED ("+" QUOTED)*
    ARROW: "->" | "--"
    BARE: /-?(\.[0-9]+|[0-9]+\.?[0-9]*)(?![\w.])|([\w.]|[^\x00-\x7f\s])+(-([\w.]|[^\x00-\x7f\s])+)*/
    QUOTED: /"(\\(.|\n)|[^"\\])*+"|'(\\(.|\n)|[^'\\])*+'|<([^<>]|<[^<>]*+>)*+>/
    %ignore /\s+/
    %ignore /(?<![\w.])#[^\n]*|\/\/[^\n]*|\/\*(.|\n)*?\*\//
"""
_KEYWORDS = re.compile("node|edge|graph|digraph|subgraph|strict", re.I)
_FOOTNOTE = re.compile(r"^[ \t]*+\[(\d++)\]:(.*)", re.M)
_ARROW_SHAPES = {">": "normal", "@": "odot", "-": "none"}
_LAYOUT_OUTPUT = ("pos", "lp", "xlp", "head_lp", "tail_lp", "bb")  # stale as soon as anything moves
_PINNED = {"layout": "neato", "inputscale": "72", "splines": "true"}  # makes Graphviz keep the positions


class _Subgraph(Group):
    name = ""


class _DotStatements(Statements):
    def subgraph(self, parts: list[Any]) -> Group:
        subgraph = _Subgraph(*parts[-1])
        subgraph.name = parts[0].text if len(parts) > 1 else ""
        return subgraph

    def last(self, parts: list[Any]) -> Any:
        return parts[-1]

    def node(self, parts: list[Name | Token]) -> Name | Group:
        """Drops the ports. A list of nodes with commas is a group."""
        before: list[object] = [None, *parts]
        names = [
            part for part, mark in zip(parts, before, strict=False) if isinstance(part, Name) and mark != ":"
        ]
        return names[0] if len(names) == 1 else Group([Chain([name], [], {}) for name in names], 0)

    def defaults(self, parts: list[Any]) -> Chain:
        return Chain([], [parts[0]], parts[1])


@cache
def _parser() -> Lark:
    def unquoted(token: str) -> str:
        if token.startswith("<"):
            text = token[1:-1]
            return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split()) if "<" in text else text
        return re.sub(
            r"\\(.)", lambda m: {token[0]: token[0], "\n": ""}.get(m[1], m[0]), token[1:-1], flags=re.S
        )

    return Lark(_GRAMMAR, parser="lalr", transformer=_DotStatements(unquoted))


def read(text: str) -> Document:
    text = _substituted(text)
    reader = _Reader()
    body = parse_statements(_parser(), text)
    reader.group(body, {"graph": reader.draft.attributes, "node": {}, "edge": {}})
    phrases.check(body, text, wrapped=True)
    return reader.document()


class _Reader:
    def __init__(self) -> None:
        self.draft, self._expansion = Draft(), Expansion()
        self._clusters = Boxes()
        self._cluster: Hashable = None  # the one being read

    def group(self, group: Group, defaults: Mapping[str, Attributes]) -> list[str]:
        names: list[str] = []
        for statement in group.statements:
            if not isinstance(statement, Chain):
                defaults["graph"].update(statement)
            elif not statement.terms:
                defaults[statement.arrows[0].lower()].update(statement.attributes)
            else:
                names += self._chain(statement, defaults)
        return list(dict.fromkeys(names))

    def _chain(self, chain: Chain, defaults: Mapping[str, Attributes]) -> list[str]:
        terms = [self._term(term, defaults) for term in chain.terms]
        for name in () if chain.arrows else terms[0]:
            self.draft.add_node(name, chain.attributes)
        for arrow, left, right in zip(chain.arrows, terms, terms[1:], strict=False):
            attributes = defaults["edge"] | chain.attributes
            if "invis" in attributes.get("style", ""):
                continue  # It only steers Graphviz's layout.
            marks = _take_marks(attributes, "forward" if arrow == "->" else "none")
            if marks == Kind.BIDIRECTED.marks and attributes.get("style") == "dashed":
                del attributes["style"]
            with located(arrow):
                for a, b in self._expansion.pairs(left, right):
                    self.draft.add_edge(Edge.between(a, *marks, b), attributes)
        return [name for term in terms for name in term]

    def _term(self, term: Name | Group, defaults: Mapping[str, Attributes]) -> list[str]:
        if isinstance(term, Group):
            return self._subgraph(term, {scope: dict(values) for scope, values in defaults.items()})
        with located(term):
            name = self.draft.add_node(term.text, None if term.text in self.draft.nodes else defaults["node"])
        self._clusters.put(name, self._cluster)
        return [name]

    def _subgraph(self, group: Group, defaults: Mapping[str, Attributes]) -> list[str]:
        name, own = group.name if isinstance(group, _Subgraph) else "", _own_attributes(group)
        outer = self._cluster
        if name.lower().startswith("cluster") or own.get("cluster", "").lower() == "true":
            self._cluster = name or object()
            self._clusters.add(self._cluster, outer)
            stem = re.sub(r"(?i)^cluster[\W_]*(\d+$)?", "", name)
            self._clusters.name(self._cluster, _unescaped(own.get("label", ""), name), stem)
        names = self.group(group, defaults)
        self._cluster = outer
        return names

    def document(self) -> Document:
        draft = self.draft
        mark_dowhy_confounders(draft.nodes)
        for name, group in self._clusters.groups().items():
            draft.nodes[name]["group"] = group
        for name, attributes in draft.nodes.items():
            if attributes.get("pos"):
                draft.positions[name] = _flipped(read_point(attributes["pos"]))
            for key, value in _looks(take_roles(dict(attributes))).items():
                if attributes.get(key) == value:
                    del attributes[key]
        for edge, attributes in draft.edges.items():
            if "xlabel" in attributes and "label" not in attributes:
                attributes["label"] = attributes.pop("xlabel")
            if bend := attributes.pop("bend", None):
                draft.bends[edge] = tuple(map(read_point, bend.split()))
            elif attributes.get("pos"):
                self._follow_spline(edge, attributes["pos"])
        for owner, attributes in (*draft.nodes.items(), *draft.edges.items(), ("", draft.attributes)):
            for key in _LAYOUT_OUTPUT:
                attributes.pop(key, None)
            for key in attributes.keys() & {"label", "notes", "title"}:
                attributes[key] = _unescaped(attributes[key], owner if isinstance(owner, str) else "")
        draft.type = next((entry for entry in GraphType if entry == draft.attributes.get("graphtype")), None)
        draft.attributes = {
            k: v for k, v in draft.attributes.items() if k != "graphtype" and _PINNED.get(k) != v
        }
        document = draft.document()
        latent = document.graph.roles.latent
        for name, info in document.variables.items():
            if _is_dashed(info.attributes) and name not in latent:
                warn_of_dashed_variable(name)
        warn_of_dashed_edges(
            [edge for edge, info in document.edges.items() if _is_dashed(info.attributes)], latent
        )
        return document

    def _follow_spline(self, edge: Edge, spline: str) -> None:
        """One quadratic through the middle of a spline that Graphviz laid out, unless it is straight."""
        points = [_flipped(read_point(word)) for word in spline.split(";")[0].split() if word[0] not in "se"]
        if len(points) < 4 or not {edge.tail, edge.head} <= self.draft.positions.keys():
            return
        start, end = self.draft.positions[edge.tail], self.draft.positions[edge.head]
        across = max((point.relative_to(start, end).y for point in points), key=abs)
        if abs(across) * math.dist(start, end) > 12:
            self.draft.bends[edge] = (Point(0.5, 1.7 * across),)


def _own_attributes(group: Group) -> Attributes:
    attributes: Attributes = {}
    for statement in group.statements:
        if not isinstance(statement, Chain):
            attributes |= statement
        elif not statement.terms and statement.arrows[0].lower() == "graph":
            attributes |= statement.attributes
    return attributes


def _is_dashed(attributes: Mapping[str, str]) -> bool:
    return bool(re.search("dashed|dotted", attributes.get("style", "")))


def _substituted(text: str) -> str:
    """DiagrammeR's `@@1` stands for the value of the line `[1]: …` under the graph."""
    if "@@" not in text:
        return text
    values = {}
    for footnote in _FOOTNOTE.finditer(text):
        plain = re.fullmatch(r"""(["'])([^"']{0,200})\1""", footnote[2].strip())
        if not plain:
            raise FormatError(
                f"The text for @@{footnote[1]} is R code, which is never run. Write it in the label itself.",
                text.count("\n", 0, footnote.start()) + 1,
            )
        values[footnote[1]] = plain[2]
    return re.sub(r"@@(\d+)", lambda mark: values.get(mark[1], mark[0]), _FOOTNOTE.sub("", text))


def _take_marks(attributes: Attributes, default: str) -> tuple[str, str]:
    direction = attributes.pop("dir", default).lower()
    marks = []
    for key, drawn in (("arrowtail", ("back", "both")), ("arrowhead", ("forward", "both"))):
        mark = {"odot": "@", "none": "-"}.get(attributes.get(key, ""), ">")
        if attributes.get(key) in _ARROW_SHAPES.values():
            del attributes[key]
        marks.append(mark if direction in drawn else "-")
    return marks[0], marks[1]


def _flipped(point: Point) -> Point:
    return Point(point.x, -point.y)


def _looks(roles: set[Role] | frozenset[Role]) -> Attributes:
    """How Graphviz should draw a node with these roles."""
    looks = {"shape": "box"} if roles & {Role.ADJUSTED, Role.SELECTED} else {}
    if roles & {Role.EXPOSURE, Role.OUTCOME}:
        looks |= {"style": "filled", "fillcolor": LIGHT.exposure if Role.EXPOSURE in roles else LIGHT.outcome}
    return looks | ({"style": "dashed"} if Role.LATENT in roles else {})


def write(document: Document) -> str:
    graph = document.graph
    pinned = bool(graph.nodes) and document.placed
    geometry = (
        Geometry.of(document) if pinned and any(info.bend for info in document.edges.values()) else None
    )
    own = {**(_PINNED if pinned else {}), **of_diagram(document)}
    own.pop("bb", None)
    if graph.type is not GraphType.holding(graph.edges):
        own["graphtype"] = graph.type
    lines = [f"graph{_brackets(own)};"] if own else []
    for name, position in sorted(document.diagram.positions.items()):
        info = document.variables[name]
        roles = graph.roles.of(name)
        attributes = described(
            role=" ".join(role_words(document, name)),
            observed=observed_for_dowhy(name, info.label, Role.LATENT in roles),
            label=info.label or (name if _escaped(name) != name or name[0] == "%" else ""),
            notes=info.notes,
            pos=f"{pair(_flipped(position), 3)}!" if position else "",
        )
        settings = {**_looks(roles), **of_node(document, name), **attributes}
        settings.pop("group", None)  # Its cluster says so. To Graphviz this attribute means something else.
        lines.append(f"{word(name)}{_brackets(settings)};")
    lines += boxed_lines(document, _cluster_opening, lambda name: f"{word(name)};", "}")
    for edge, link in sorted(document.edges.items()):
        attributes = described(
            notes=link.notes,
            bend=" ".join(map(pair, link.bend)),
            pos=_spline(geometry.edges[edge]) if geometry and link.bend else "",
        )
        looks = {"style": "dashed"} if edge.kind is Kind.BIDIRECTED else {}
        settings = {**looks, **of_edge(link), **_kind_settings(edge.kind), **attributes}
        lines.append(f"{word(edge.tail)} -> {word(edge.head)}{_brackets(settings)};")
    return "digraph {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _cluster_opening(number: int, title: str) -> list[str]:
    return [f"subgraph cluster_{number} {{", f"  label={word(_escaped(title))};"]


def _kind_settings(kind: Kind) -> Attributes:
    plain = {Kind.DIRECTED: {}, Kind.BIDIRECTED: {"dir": "both"}, Kind.UNDIRECTED: {"dir": "none"}}
    tail, head = (_ARROW_SHAPES[mark] for mark in kind.marks)
    return plain.get(kind, {"dir": "both", "arrowtail": tail, "arrowhead": head})


def _spline(shape: EdgeShape) -> str:
    """As cubics, which `neato -n2` draws as they are."""
    points = [shape.points[0]]
    for index in range(0, len(shape.points) - 2, 2):
        start, control, end = shape.points[index : index + 3]
        points += [start.towards(control, 2 / 3), end.towards(control, 2 / 3), end]
    tips = [
        f"{side},{pair(_flipped(end.tip), 2)}"
        for side, end in zip("se", shape.ends, strict=True)
        if end.mark != "-"
    ]
    return " ".join([*tips, *(pair(_flipped(point), 2) for point in points)])


def _escaped(text: str) -> str:
    """Graphviz gives backslashes and entities in a label a meaning."""
    return re.sub(r"&(?=#?\w+;)", "&amp;", text).replace("\\", "\\\\").replace("\n", "\\n")


def _unescaped(text: str, name: str) -> str:
    text = re.sub(r"&#?\w+;", lambda match: html.unescape(match[0]), text)
    meanings = {"n": "\n", "l": "\n", "r": "\n", "N": name, "\\": "\\"}
    # People write $\lambda$ with one backslash, and mean no line break by it.
    return "".join(
        typed if formula else re.sub(r"\\(.)", lambda match: meanings.get(match[1], match[0]), typed)
        for typed, formula in maths.parts(text)
    )


def _brackets(attributes: Mapping[str, str]) -> str:
    settings = (
        f"{word(key)}={word(_escaped(value) if key in ('label', 'notes', 'title') else value)}"
        for key, value in attributes.items()
    )
    return f" [{', '.join(settings)}]" if attributes else ""


def word(text: str) -> str:
    if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", text) and not _KEYWORDS.fullmatch(text):
        return text
    if not re.search(r'(?<!\\)(\\\\)*\\("|\n|\Z)', text):
        return '"' + text.replace('"', '\\"') + '"'
    if re.search("[<>]", text):
        raise FormatError(
            f"DOT cannot spell “{text}”, with both an angle bracket and that backslash. Rename it."
        )
    return f"<{text}>"  # Quotes cannot hold a lone backslash before a quotation mark.
