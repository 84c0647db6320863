"""A Mermaid flowchart. Roles travel as classes."""

import html
import re
from collections import defaultdict

from dagstudio.drawing.theme import LIGHT
from dagstudio.formats.colours import read_colour
from dagstudio.formats.draft import Attributes, Draft, described, names_for_serial_ids, number
from dagstudio.formats.nesting import Boxes, boxed_lines
from dagstudio.formats.notices import notify
from dagstudio.formats.roles import (
    ROLES_IN_FULL,
    role_meant_by,
    warn_of_dashed_edges,
    warn_of_dashed_variable,
    warn_of_unknown_role,
)
from dagstudio.formats.statements import Expansion, error_at
from dagstudio.graph import Edge, FormatError, Kind, Role
from dagstudio.graph.model import check_size
from dagstudio.project import Document, EdgeInfo

_LINKS = {Kind.DIRECTED: "-->", Kind.BIDIRECTED: "<-.->", Kind.UNDIRECTED: "---", Kind.CIRCLES: "o--o"}
_CIRCLE = "circle at the start"
_MOST_COPIED = 5_000_000  # characters
_USUAL_WIDTH = 2  # pixels
_CLASSES = {
    Role.EXPOSURE: f"fill:{LIGHT.exposure}",
    Role.OUTCOME: f"fill:{LIGHT.outcome}",
    Role.ADJUSTED: "stroke-width:2px",
    Role.LATENT: "stroke-dasharray:4 3",
    Role.SELECTED: "stroke-width:2px",
}
_ROLE_OF_CLASS = {word: word for word in ROLES_IN_FULL} | {"exposures": "exposure", "outcomes": "outcome"}

_HEADER = re.compile(
    r"\s*+(?:---[ \t]*+\n.*?\n---[ \t]*+\n)?+(?:\s++|%%\{(?:(?!%%\{).)*?\}%%|%%[^\n]*+)*+"
    r"(?:flowchart(?:-elk)?|graph)\b[ \t]*+(?:(?:TB|TD|BT|RL|LR)\b)?",
    re.S | re.I,
)
_ID = r"\w++(?:[-.]\w++)*+"
_GAP = re.compile(r"[\s;]++")
_NAME_COMMENT = re.compile(r'%% (n\d+) is "([^"\n]*+)"')
_IGNORED = re.compile(
    r"%%[^\n]*+|accDescr\s*+\{[^}]*+\}?|acc(?:Title|Descr)\s*+:[^\n]*+"
    r'|(?:classDef|style|linkStyle|click|direction)[ \t]++(?=\w)(?:"[^"\n]*+"|[^;\n])*+'
)
_STYLE = re.compile(rf"(classDef|style)[ \t]++({_ID}(?:,{_ID})*+)[ \t]([^;\n]*+)")
_DASHES = re.compile(r"stroke-dasharray\s*+:[\s0]*+\.?[1-9]")
_SUBGRAPH = re.compile(r'subgraph\b[ \t]*+((?:"[^"\n]*+"|(?!%%)[^;\n])*+)')
_ID_AND_TITLE = re.compile(rf"({_ID})[ \t]*+(?:\[(.*)\])?")
_END_OF_SUBGRAPH = re.compile(r"end(?=[ \t]*+(?:[;\n]|%%|\Z))")
_LINK_STYLE = re.compile(r"linkStyle[ \t]++(default|\d{1,9}(?:[ \t]*+,[ \t]*+\d{1,9})*+)[ \t]([^;\n]*+)")
_CLASS = re.compile(rf"class[ \t]++({_ID}(?:[ \t]*+,[ \t]*+{_ID})*+)[ \t]++({_ID}(?:,{_ID})*+)")
_NODE = re.compile(
    rf"""\s*+(?P<id>{_ID})
    (?:[ \t]*+(?P<open>[\[({{]++|>)(?:[/\\]?\s*+"(?P<quoted>[^"]*+)"\s*+[/\\]?|(?P<text>[^\[\](){{}}"]*+))[\])}}]++
      |@\{{(?P<settings>(?:"[^"]*+"|[^"{{}}])*+)\}})?
    (?::::(?P<class>{_ID}))?""",
    re.X,
)
_AND = re.compile(r"[ \t]*+&")
_LINK = re.compile(
    r"""\s*+(?:(?P<edge>\w++)@)?(?P<start>[<ox])?
    (?:(?P<invisible>~{3,}+)
      |(?:-{2,}+|={2,}+|-?\.++-)(?P<end>[>ox])
      |-{3,}+|={3,}+|-?\.++-
      |(?:--|==|-\.)(?P<inline>(?:"[^"\n]*+"|(?!--|==|\.-)[^\n"])++)(?:-{2,}+|={2,}+|\.-)(?P<inline_end>[>ox])?)
    (?:[ \t]*+\|(?P<text>(?:"[^"]*+"|[^|"])*+)\|)?""",
    re.X,
)
_END_OF_STATEMENT = re.compile(r"[ \t]*+(?:[;\n]|(?=%%)|\Z)")
_MARKS = {"<": ">", ">": ">", "o": "@", None: "-"}


def read(text: str) -> Document:
    header = _HEADER.match(text)
    if not header:
        raise FormatError(
            "Of Mermaid's diagrams only a flowchart can be read. It starts like “flowchart LR”."
        )
    reader = _Reader(text, header.end())
    reader.read_statements()
    return reader.document()


class _Reader:
    def __init__(self, text: str, offset: int) -> None:
        self._text = text
        self._offset = offset
        self._captions: dict[str, str] = {}  # by id, for every node
        self._names: dict[str, str] = {}
        self._openings: dict[str, str] = {}
        self._classes: defaultdict[str, set[str]] = defaultdict(set)
        self._links: list[tuple[Edge | None, str, int]] = []  # An invisible link has a number too.
        self._link_looks: defaultdict[str, Attributes] = defaultdict(dict)  # by number, or “default”
        self._boxes = Boxes()
        self._open_boxes: list[int | None] = [None]
        self._subgraphs: set[str] = set()
        self._edge_ids: set[str] = set()
        self._looks: defaultdict[str, set[str]] = defaultdict(set)  # classes, whether or not they are roles
        self._dashed: dict[str, set[str]] = {"style": set(), "classDef": set()}
        self._dotted_links: list[Edge] = []
        self._expansion = Expansion()
        self._copied = 0

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._offset)
        if match:
            self._offset = match.end()
        return match

    def _error(self, reason: str) -> FormatError:
        return error_at(self._text, self._offset, reason)

    def read_statements(self) -> None:
        while self._offset < len(self._text):
            if comment := self._take(_NAME_COMMENT):
                self._names[comment[1]] = _decoded(comment[2])
            elif subgraph := self._take(_SUBGRAPH):
                self._open_subgraph(subgraph[1].strip())
            elif self._take(_END_OF_SUBGRAPH):
                del self._open_boxes[max(1, len(self._open_boxes) - 1) :]
            elif style := self._take(_LINK_STYLE):
                looks_of_links = _read_link_style(style[2])
                for place in style[1].split(","):
                    self._link_looks[place.strip()].update(looks_of_links)
            elif classes := self._take(_CLASS):
                looks = classes[2].split(",")[:20]
                roles = {name for name in looks if role_meant_by(name) in ROLES_IN_FULL}
                for node in classes[1].split(","):
                    self._classes[node.strip()] |= roles
                    self._looks[node.strip()].update(looks)
            elif style := self._take(_STYLE):
                if _DASHES.search(style[3]):
                    self._dashed[style[1]].update(style[2].split(","))
            elif not self._take(_GAP) and not self._take(_IGNORED):
                self._chain()

    def _open_subgraph(self, heading: str) -> None:
        title = heading
        if named := _ID_AND_TITLE.fullmatch(heading):
            self._subgraphs.add(named[1])
            title = named[2] or named[1]
        self._boxes.add(self._offset, self._open_boxes[-1])
        self._boxes.name(self._offset, _decoded(title.strip().strip('"')))
        self._open_boxes.append(self._offset)

    def _chain(self) -> None:
        left = self._nodes()
        while link := self._take(_LINK):
            start, end = link["start"], link["end"] or link["inline_end"]
            if "x" in (start, end):
                raise self._error("A link that ends in a cross has no meaning in a causal diagram.")
            label = _decoded((link["text"] or link["inline"] or "").strip().strip('"'))
            if label.partition(": ")[0] == _CIRCLE:
                start, label = "o", label.partition(": ")[2]
            if link[0].endswith("-o") and self._text[link.end() : link.end() + 1].isalpha():
                raise self._error(
                    "Mermaid takes an “o” that touches a link for a circle. Put a space before or after it."
                )
            is_dotted = bool(re.match(r"\s*+(?:\w++@)?[<o]?-?\.", link[0]))
            self._edge_ids.add(link["edge"])
            right = self._nodes()
            self._copied += len(label) * (len(left) * len(right) - 1)
            if self._copied > _MOST_COPIED:
                raise self._error(
                    f"Labels that & copies to many links may have {_MOST_COPIED:,} characters in all."
                )
            for first, second in self._expansion.pairs(left, right):
                edge = Edge.between(first, _MARKS[start], _MARKS[end], second)
                self._links.append((None if link["invisible"] else edge, label, link.end()))
                if is_dotted:
                    self._dotted_links.append(edge)
            left = right
        if self._text.startswith(("[", "(", "{"), self._offset):
            raise self._error(
                'Close this bracket. Text that holds brackets needs quotes: bmi["BMI (kg/m²)"].'
            )
        if not self._take(_END_OF_STATEMENT):
            raise self._error(
                "Expected a link such as --> or the end of the line. Text with spaces goes in brackets: bp[Blood pressure]."
            )

    def _nodes(self) -> list[str]:
        nodes = [self._node()]
        while self._take(_AND):
            nodes.append(self._node())
        return nodes

    def _node(self) -> str:
        match = self._take(_NODE)
        if not match:
            raise self._error("A node should stand here.")
        node = match["id"]
        if node in self._edge_ids:
            return node
        setting = re.search(r'\blabel:\s*+(?:"([^"]*+)"|([^,\n]*+))', match["settings"] or "")
        caption = (
            (setting[1] or setting[2]) if setting else match["quoted"] or (match["text"] or "").strip("/\\ ")
        )
        self._captions[node] = _decoded(caption or "") or self._captions.get(node, "")
        check_size(len(self._captions), 0)
        self._boxes.put(node, self._open_boxes[-1])
        if match["open"]:
            self._openings[node] = match["open"]
        if match["class"]:
            self._looks[node].add(match["class"])
        if match["class"] and role_meant_by(match["class"]) in ROLES_IN_FULL:
            self._classes[node].add(match["class"])
        return node

    def document(self) -> Document:
        captions = {node: caption for node, caption in self._captions.items() if node not in self._subgraphs}
        serial = names_for_serial_ids({node: self._names.get(node, text) for node, text in captions.items()})
        draft = Draft()
        names, groups = {}, self._boxes.groups()
        for node, caption in captions.items():
            names[node] = draft.add_node(
                serial.get(node, node), described(label=caption, group=groups.get(node, ""))
            )
            for word in sorted(self._classes[node]):
                if word.lower() in _ROLE_OF_CLASS:
                    draft.add_node(names[node], {_ROLE_OF_CLASS[word.lower()]: ""})
                else:
                    warn_of_unknown_role(names[node], word)
        for place, (edge, label, offset) in enumerate(self._links):
            if edge is None:
                continue
            tail, kind, head = edge
            if tail not in names or head not in names:
                raise error_at(
                    self._text, offset, "This link joins a whole subgraph. Link its variables one by one."
                )
            looks = self._link_looks["default"] | self._link_looks[str(place)]
            draft.add_edge(Edge(names[tail], kind, names[head]), looks | described(label=label))
        if serial and "([" in self._openings.values():
            for node in names:
                if self._openings.get(node) == "[" and not self._classes[node] & {"adjusted", "selected"}:
                    notify(
                        f"“{names[node]}” is boxed, but the file does not say if it is adjusted or selected."
                    )
        document = draft.document()
        self._warn_of_looks(names, document)
        return document

    def _warn_of_looks(self, names: dict[str, str], document: Document) -> None:
        """What the picture tells a reader, and the graph does not."""
        latent = document.graph.roles.latent
        first_with_caption: dict[str, str] = {}
        for node, name in names.items():
            is_dashed = node in self._dashed["style"] or self._looks[node] & self._dashed["classDef"]
            if is_dashed and name not in latent:
                warn_of_dashed_variable(name)
            caption = document.caption(name)
            if (first := first_with_caption.setdefault(caption, name)) != name and not self._names:
                notify(f"“{first}” and “{name}” both show “{caption}”, but were read as two variables.")
        dotted = [Edge(names[tail], kind, names[head]) for tail, kind, head in self._dotted_links]
        warn_of_dashed_edges(dotted, latent)


def _read_link_style(style: str) -> Attributes:
    colour = re.search(r"(?<![\w-])stroke\s*+:\s*+(#?\w++)", style)
    pixels = re.search(r"stroke-width\s*+:\s*+(\d{1,3}(?:\.\d++)?)", style)
    return described(
        color=(colour and read_colour(colour[1], css=True)) or "",
        penwidth=str(float(pixels[1]) / _USUAL_WIDTH) if pixels else "",
    )


def _link_style(info: EdgeInfo) -> str:
    settings = [f"stroke:{info.colour}"] if info.colour else []
    if info.width:
        settings.append(f"stroke-width:{number(info.width * _USUAL_WIDTH)}px")
    return ",".join(settings)


def _decoded(text: str) -> str:
    if text.startswith("`") and text.endswith("`"):  # Markdown
        text = text[1:-1].replace("**", "")
    text = re.sub(r"</?(?:b|i|em|strong|sub|sup)>", "", re.sub(r"<br\s*+/?>", "\n", text))
    return re.sub(
        r"&?#(\d{1,7});|[#&]([A-Za-z]{2,10});",
        lambda entity: html.unescape(f"&#{entity[1]};" if entity[1] else f"&{entity[2]};"),
        text,
    )


def _encoded(text: str) -> str:
    return "<br>".join(
        re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", line) for line in text.split("\n")
    )


def write(document: Document) -> str:
    graph = document.graph
    index = graph.structure.index
    lines = ["flowchart LR"]
    for name in graph.nodes:
        if document.caption(name) != name:
            lines.append(f'%% n{index[name]} is "{_encoded(name)}"')
        text = _encoded(document.caption(name))
        boxed = name in graph.roles.adjusted or name in graph.roles.selected
        lines.append(f'n{index[name]}["{text}"]' if boxed else f'n{index[name]}(["{text}"])')
    lines += boxed_lines(
        document,
        lambda place, title: [f'subgraph g{place} ["{_encoded(title)}"]'],
        lambda name: f"n{index[name]}",
        "end",
    )
    styles = []
    for place, edge in enumerate(graph.edges):
        info = document.edges[edge]
        link, label = _LINKS.get(edge.kind), info.label
        if link is None:  # Mermaid cannot mix two marks on one link, so the label says it.
            link = "-->" if edge.kind is Kind.CIRCLE_ARROW else "---"
            label = f"{_CIRCLE}: {label}" if label else _CIRCLE
        if label:
            link += f'|"{_encoded(label)}"|'
        lines.append(f"n{index[edge.tail]} {link} n{index[edge.head]}")
        if style := _link_style(info):
            styles.append(f"linkStyle {place} {style}")
    lines += styles
    for role, style in _CLASSES.items():
        if names := sorted(graph.roles.holders(role)):
            lines += [
                f"classDef {role} {style}",
                f"class {','.join(f'n{index[name]}' for name in names)} {role}",
            ]
    return "\n  ".join(lines) + "\n"
