"""DAGitty's model text. It reads more than DAGitty does, and writes only what DAGitty reads."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from urllib.parse import quote, unquote

from lark import Lark

from dagstudio.drawing.marks import Bounds
from dagstudio.formats import phrases, two_block
from dagstudio.formats.attributes import of_diagram, of_edge, of_node
from dagstudio.formats.draft import Attributes, Draft, described, pair, read_point, role_words
from dagstudio.formats.roles import ROLES_IN_FULL
from dagstudio.formats.statements import (
    Chain,
    Expansion,
    Group,
    Name,
    Statements,
    blank,
    located,
    parse_statements,
)
from dagstudio.graph import Edge, FormatError, GraphError, GraphType, Kind
from dagstudio.graph.model import UNPRINTABLE
from dagstudio.project import DEFAULT_SCALE, Document, EdgeInfo, Point, Variable, mechanisms
from dagstudio.project.edits import free_name, rename, update_diagram
from dagstudio.project.pasting import replaced_by
from dagstudio.project.settings import Mechanisms

_GRAMMAR = r"""
    start: _statement* -> group
    group: "{" _statement* "}"
    _statement: chain | assignment | ";" | ","
    assignment: _name "=" _value -> setting
    chain: _term (ARROW _term)* attributes?
    _term: _name | group
    attributes: ("[" (setting | "," | ";")* "]")+
    setting: _name ("=" _value)?
    _name: bare | quoted
    _value: _name | signed
    bare: BARE
    signed: SIGNED -> bare
    quoted: QUOTED ("+" QUOTED)*
    ARROW: /<-+>|<-+@|@-+>|@-@|@--|--@|[-–—]+>|<[-–—]+|--|[→←↔]/
    LETTER: /[0-9A-Za-z_.]|[^\x00-\x7f\s→←↔–—“”„]/
    BARE: LETTER+ (/[-–]/ LETTER+)*
    SIGNED: /[-+][0-9.]+([eE][-+]?[0-9]+)?/
    QUOTED: /"([\\]["\n]|[^"\n])*+"|[“„][^“”\n]*[”“]/
    %ignore /\s+/
    %ignore /(?<![\w.])#[^\n]*|\/\/[^\n]*|\/\*(.|\n)*?\*\//
"""
_SPACE = r"(?:\s|#[^\n]*|//[^\n]*|/\*.*?\*/)*+"
_HEADER = re.compile(
    rf'{_SPACE}((?:strict\s+)?(p?dag|mag|pag|digraph|graph)\b\s*(?:"[^"\n]*"|[\w.]+)?){_SPACE}\{{',
    re.I | re.S,
)
_BARE = re.compile("[0-9A-Za-z_.]+")
_BACKWARD = {"<-": Kind.DIRECTED, "<-@": Kind.CIRCLE_ARROW, "--@": Kind.CIRCLE_TAIL}
_TYPOGRAPHIC = str.maketrans({"→": "->", "←": "<-", "↔": "<->", "–": "-", "—": "-"})
# DAGitty refuses the first two, and trips over the rest, which every JavaScript object has.
_RESERVED = re.compile(
    "graph|node|constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf|propertyIsEnumerable"
    "|__(proto|(define|lookup)[GS]etter)__"
)
_PROSE = ("label", "notes", "title")  # may span lines, so they are percent-encoded where needed


@cache
def _parser() -> Lark:
    def unquoted(token: str) -> str:
        return re.sub(r'\\(")|\\\n', r"\1", token[1:-1])

    return Lark(_GRAMMAR, parser="lalr", transformer=Statements(unquoted))


def read(text: str, scale: float = DEFAULT_SCALE) -> Document:
    if two_block.recognises(text):
        return two_block.read(text, scale)
    reader = _Reader(scale)
    if header := _HEADER.match(text):
        text = text[: header.start(1)] + blank(header[1]) + text[header.end(1) :]
        reader.draft.type = next((entry for entry in GraphType if entry == header[2].lower()), None)
    body = parse_statements(_parser(), text)
    reader.group(body)
    if not header and not reader.draft.edges:
        raise FormatError("This is not a model: it has neither “dag { … }” nor an arrow such as “a -> b”.")
    phrases.check(body, text, wrapped=bool(header))
    return reader.document()


def revise(document: Document, text: str) -> Document:
    """The document with its text edited. What the text cannot say, or says no differently, is kept."""
    revised = read(text, document.diagram.scale)

    def same(first: Point | None, second: Point | None) -> bool:
        return (
            first is not None
            and second is not None
            and math.dist(first, second) < 1e-4 * document.diagram.scale
        )

    positions, edges = dict(revised.diagram.positions), dict(revised.edges)
    for name in revised.nodes & document.nodes:
        if positions[name] is None or same(positions[name], document.position(name)):
            positions[name] = document.diagram.positions[name]
    for edge in edges.keys() & document.edges.keys():
        if same(control_point(revised, edge), control_point(document, edge)):
            edges[edge] = replace(edges[edge], bend=document.edges[edge].bend)
    attributes = dict(revised.diagram.attributes)
    if attributes.get("bb") == _frame(document) and "bb" not in document.diagram.attributes:
        del attributes["bb"]
    return replaced_by(
        document, update_diagram(revised, positions=positions, edges=edges, attributes=attributes)
    )


class _Reader:
    def __init__(self, scale: float) -> None:
        self.draft = Draft(bare_words_are_roles=True)
        self._scale = scale
        self._expansion = Expansion()
        self._controls: dict[Edge, Point] = {}

    def group(self, group: Group) -> list[str]:
        names: list[str] = []
        for statement in group.statements:
            if isinstance(statement, Chain):
                names += self._chain(statement)
            else:
                self.draft.attributes |= _decoded(statement)
        return list(dict.fromkeys(names))

    def _chain(self, chain: Chain) -> list[str]:
        first, attributes = chain.terms[0], _decoded(chain.attributes)
        if (
            isinstance(first, Name)
            and not first.quoted
            and attributes
            and not chain.arrows
            and first.text == "graph"
        ):
            self.draft.attributes |= attributes
            return []
        terms = [self._term(term) for term in chain.terms]
        position = attributes.pop("pos", None)
        for arrow, left, right in zip(chain.arrows, terms, terms[1:], strict=False):
            with located(arrow):
                if role := next((key for key in attributes if key.lower() in ROLES_IN_FULL), None):
                    raise GraphError(
                        f"“{role}” is for a variable, not an edge. Give it a line of its own: x [{role}]"
                    )
                spelled = arrow.translate(_TYPOGRAPHIC)
                spelled = re.sub("-+", "-", spelled) if re.search("[<>]", spelled) else spelled
                for a, b in self._expansion.pairs(left, right):
                    edge = (
                        Edge(b, _BACKWARD[spelled], a) if spelled in _BACKWARD else Edge(a, Kind(spelled), b)
                    )
                    edge = self.draft.add_edge(edge, attributes)
                    if position:
                        self._controls[edge] = read_point(position).scaled(self._scale)
        for name in () if chain.arrows else terms[0]:
            self.draft.add_node(name, attributes)
            if position and isinstance(first, Name):
                with located(first):
                    self.draft.positions[name] = read_point(position).scaled(self._scale)
        return [name for term in terms for name in term]

    def _term(self, term: Name | Group) -> list[str]:
        if isinstance(term, Group):
            return self.group(term)
        with located(term):
            return [self.draft.add_node(term.text)]

    def document(self) -> Document:
        for edge, control in self._controls.items():
            self.draft.bend_through(edge, control)
        originals = {
            name: attributes.pop("name")
            for name, attributes in self.draft.nodes.items()
            if _RESERVED.fullmatch(attributes.get("name", "")) and name.startswith(attributes["name"] + "_")
        }
        document = self.draft.document(self._scale)
        for name, original in originals.items():
            document = rename(document, name, free_name(document.nodes, original))
        return document


def _decoded(attributes: Attributes) -> Attributes:
    return {
        key: re.sub("(%[0-9A-F]{2})+", _percent_decoded, value) if key in _PROSE else value
        for key, value in attributes.items()
    }


def _percent_decoded(match: re.Match[str]) -> str:
    text = unquote(match[0])
    return match[0] if "\ufffd" in text else text  # “100%BE” is not an escape.


def caveats(document: Document) -> Iterator[str]:
    for name, stand_in in _stand_ins(document).items():
        yield f"the name “{name}”, which DAGitty cannot read (it will show “{stand_in}”)"


def _stand_ins(document: Document) -> dict[str, str]:
    return {
        name: free_name(document.nodes, f"{name}_") for name in document.nodes if _RESERVED.fullmatch(name)
    }


def write(document: Document) -> str:
    stand_ins = _stand_ins(document)

    def spelled(name: str) -> str:
        return _word(stand_ins.get(name, name))

    def at(point: Point | None) -> Attributes:
        return {"pos": pair(point.scaled(1 / document.diagram.scale))} if point else {}

    own = of_diagram(document)
    own.pop("bb", None)
    if any(document.diagram.positions.values()):
        own = {"bb": _frame(document), **own}
    lines = [f"{document.graph.type} {{", *_settings(own)]
    for name, position in sorted(document.diagram.positions.items()):
        info = document.variables[name]
        original = {"name": name} if name in stand_ins else {}
        attributes = {
            **at(position),
            **described(label=info.label, notes=info.notes),
            **of_node(document, name),
            **original,
        }
        lines.append(spelled(name) + _brackets([*role_words(document, name), *_settings(attributes)]))
    for edge, link in sorted(document.edges.items()):
        attributes = {**at(control_point(document, edge)), **described(notes=link.notes), **of_edge(link)}
        lines.append(
            f"{spelled(edge.tail)} {edge.kind} {spelled(edge.head)}{_brackets(_settings(attributes))}"
        )
    return "\n".join([*lines, "}\n"])


def mechanism_text(model: Mechanisms) -> str:
    document = Document.of(mechanisms.graph_of(model))
    variables = {
        own.name: Variable(family=own.family, noise_variance=own.noise_variance, intercept=own.intercept)
        for own in model.equations
    }
    edges = {
        Edge(tail, kind, head): EdgeInfo(coefficient=beta) for tail, kind, head, beta in model.coefficients
    }
    return write(update_diagram(replace(document, variables=variables), edges=edges))


def control_point(document: Document, edge: Edge) -> Point | None:
    """DAGitty has one for an edge, so a longer route is stood for by its furthest point."""
    bend = document.edges[edge].bend
    start, end = document.diagram.positions[edge.tail], document.diagram.positions[edge.head]
    if not (bend and start and end):
        return None
    control = bend[0] if len(bend) == 1 else Point(0.5, 2 * max((point.y for point in bend), key=abs))
    return control.placed_on(start, end)


def _frame(document: Document) -> str:
    """The file's own `bb` while everything is inside it, or else a new one."""
    points = [
        point.scaled(1 / document.diagram.scale) for point in document.diagram.positions.values() if point
    ]
    own = document.diagram.attributes.get("bb", "")
    if corners := re.fullmatch(r"(-?\d*\.?\d+)" + r",\s*(-?\d*\.?\d+)" * 3, own):
        frame = Bounds(*map(float, corners.groups()))
        if all(map(frame.holds, points)):
            return own
    frame = Bounds.around(points).padded(80 / document.diagram.scale)
    return f"{pair(Point(frame.left, frame.top))},{pair(Point(frame.right, frame.bottom))}"


def _settings(attributes: Mapping[str, str]) -> list[str]:
    found = []
    for key, value in attributes.items():
        if key in _PROSE:
            value = re.sub("%(?=[0-9A-F]{2})", "%25", value)
        found.append(f"{_word(key)}={_quoted(value)}")
    return found


def _brackets(entries: list[str]) -> str:
    return f" [{','.join(entries)}]" if entries else ""


def _word(text: str) -> str:
    return text if _BARE.fullmatch(text) else _quoted(text)


def _quoted(text: str) -> str:
    text = UNPRINTABLE.sub(lambda match: quote(match[0], errors="replace"), text).replace('"', '\\"')
    # A line continuation keeps a final backslash from escaping the quotation mark.
    return f'"{text}\\\n"' if text.endswith("\\") else f'"{text}"'
