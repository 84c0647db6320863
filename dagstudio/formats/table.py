"""The one list of formats. It feeds the file dialogs, the command line and the docs."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from dagstudio.formats.attributes import EDGE_LOOKS, of_edge, of_node
from dagstudio.formats.spreadsheet import looks_tabular
from dagstudio.graph import FormatError
from dagstudio.project import Document


class Part(Enum):
    """What a format may fail to hold."""

    ENDS = "exposures and outcomes"
    CONDITIONING = "which variables are adjusted or selected"
    UNOBSERVED = "which variables are unobserved"
    POSITIONS = "positions"
    CURVES = "curves"
    ROUTES = "the exact course of edges that the layout routed"
    LABELS = "labels"
    GROUPS = "groups"
    EDGE_LOOKS = "the labels, colours and widths of edges"
    NOTES = "notes"
    ATTRIBUTES = "attributes"
    ANNOTATIONS = "annotations"
    SLIDES = "slides"
    STUDY = "the link to data, settings and results"
    OTHERS = "the other questions and versions"


def _has_notes(document: Document) -> bool:
    parts = [
        *(document.variables[name].notes for name in document.nodes),
        *(e.notes for e in document.edges.values()),
    ]
    return any([document.title, document.notes, *parts])


def _has_attributes(document: Document) -> bool:
    return any(of_node(document, name).keys() - {"group"} for name in document.nodes) or any(
        of_edge(info).keys() - EDGE_LOOKS for info in document.edges.values()
    )


def _has_settings(document: Document) -> bool:
    blank, question = Document(), document.question
    return any(
        getattr(document, key) != getattr(blank, key) for key in ("source", "test", "discovery", "figure")
    ) or any(
        getattr(question, key) != getattr(blank.question, key)
        for key in ("name", "estimand", "settings", "kept")
    )


_PRESENT: dict[Part, Callable[[Document], object]] = {
    Part.ENDS: lambda document: any(document.graph.roles[:2]),
    Part.CONDITIONING: lambda document: document.graph.roles.adjusted | document.graph.roles.selected,
    Part.UNOBSERVED: lambda document: document.graph.roles.latent,
    Part.POSITIONS: lambda document: any(document.diagram.positions.values()),
    Part.CURVES: lambda document: any(len(info.bend) == 1 for info in document.edges.values()),
    Part.ROUTES: lambda document: any(len(info.bend) > 1 for info in document.edges.values()),
    Part.LABELS: lambda document: document.labels.keys() & document.nodes,
    Part.NOTES: _has_notes,
    Part.GROUPS: lambda document: any(document.variables[name].group for name in document.nodes),
    Part.EDGE_LOOKS: lambda document: any(of_edge(e).keys() & EDGE_LOOKS for e in document.edges.values()),
    Part.ATTRIBUTES: _has_attributes,
    Part.STUDY: _has_settings,
    Part.ANNOTATIONS: lambda document: document.diagram.annotations,
    Part.SLIDES: lambda document: document.diagram.slides,
    Part.OTHERS: lambda document: len(document.diagrams) > 1 or len(document.questions) > 1,
}
_COMMENTS = r"(?:\s|#[^\n]*|//[^\n]*|/\*.*?\*/)*+"


@dataclass(frozen=True)
class Format:
    """Its module has `read(text)` if there is a `signature`, `write(document)` if `writable`, and maybe `caveats(document)`."""

    name: str
    title: str
    extensions: tuple[str, ...]
    signature: str | None = None  # how its text begins
    drops: frozenset[Part] = frozenset()
    picture: bool = False  # Its `write` takes a `Figure`.
    writable: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"dagstudio.formats.{self.name}")

    def recognises(self, text: str) -> bool:
        return self.signature is not None and bool(re.match(_COMMENTS + self.signature, text, re.I | re.S))

    def losses(self, document: Document) -> list[str]:
        """What a reader of the written file would not get back."""
        lost = [part.value for part in Part if part in self.drops and _PRESENT[part](document)]
        return lost + list(getattr(self.module, "caveats", lambda _: ())(document))


_ALL, _STUDY = frozenset(Part), frozenset({Part.ANNOTATIONS, Part.SLIDES, Part.STUDY, Part.OTHERS})
FORMATS = {
    entry.name: entry
    for entry in (
        Format("dagstudio", "DAG Studio document", (".dagstudio",), r'\{\s*"format"\s*:'),
        Format(
            "json",
            "Graph object",
            (".json",),
            r'\{\s*"\w+"\s*:',
            _ALL - {Part.ENDS, Part.CONDITIONING, Part.UNOBSERVED},
        ),
        Format(
            "mermaid",
            "Mermaid flowchart",
            (".mmd", ".mermaid"),
            r"(?:---[ \t]*+\n.*?\n---)?+(?:\s|%%\{(?:(?!%%\{).)*?\}%%|%%[^\n]*+)*+"
            r"(flowchart\b(?!\s*+(,|->|<-))|graph([ \t]++(TB|TD|BT|RL|LR)\b(?!\s*+\{)|[ \t]*+[;\n][^{]*?-->))",
            _ALL - {Part.ENDS, Part.CONDITIONING, Part.UNOBSERVED, Part.LABELS, Part.GROUPS, Part.EDGE_LOOKS},
        ),
        Format(
            "bif",
            "Bayesian network",
            (".bif",),
            r"""network\s*+("[^"\n]*+"|[^\s{]++)?\s*+\{""",
            writable=False,
        ),
        Format(
            "bnlearn",
            "bnlearn model string",
            (".bnlearn",),
            r"""(\[1\] )?["']?\[[^\[\],\n]++\]\s*+(\[(?!\s*+\d*+,)|["']?\s*+$)""",
            writable=False,
        ),
        Format(
            "dot", "Graphviz DOT", (".dot", ".gv"), r"(strict\s+)?(di)?graph\b[^{\[]*\{(?!.*<-[>\s])", _STUDY
        ),
        Format("gml", "GML", (".gml",), r"""(\w+\s+("[^"]*"|[\d.]+)\s+)*graph\s*\[""", _STUDY),
        Format("graphml", "GraphML", (".graphml",), r"<(\?xml|graphml|!--)", _STUDY),
        Format(
            "dagitty",
            "DAGitty model text",
            (".dagitty", ".dag", ".txt"),
            r"(p?dag|mag|pag|digraph|graph)\b[^{\[\n>-]*\s*\{",
            _STUDY | {Part.ROUTES},
        ),
        Format(
            "tetrad",
            "Tetrad text graph",
            (".tetrad.txt", ".tetrad"),
            "graph nodes:",
            _ALL - {Part.UNOBSERVED},
        ),
        Format(
            "ggdag",
            "ggdag call",
            (".r",),
            r"([\w.]++\s*+(<-|=)\s*+)?(ggdag::)?dagify\s*+\(",
            _ALL - {Part.ENDS, Part.UNOBSERVED, Part.POSITIONS, Part.LABELS},
        ),
        Format(
            "lavaan",
            "lavaan model",
            (".lav", ".lavaan"),
            r"(?:(?:level|group)\s*+:[^\n]*+|![^\n]*+|#[^\n]*+|\s)*+[\w.]++(?:\s*+\+\s*+[\w.]++)*+\s*+[=<]?\s*+~",
            _ALL - {Part.UNOBSERVED},
        ),
        Format(
            "edges",
            "Edge list",
            (".csv", ".tsv"),
            r"""(sep=.\s+)?((""|'')?[,;\t])?["']?(from|source|parent|cause)["']? *[,;\t]""",
            _ALL,
        ),
        Format(
            "matrix",
            "Adjacency matrix",
            (".matrix.csv",),
            r"""(""|(?<=\t))?[,;]?[^\n{>]*\n([^\n,;\t]*([,;\t] *"?(-?\d[\d.]*+(e-?\d+)?|true|false)"?)+(\n|$))+\s*$""",
            _ALL,
        ),
        Format("svg", "SVG picture", (".svg",), picture=True),
        Format("pdf", "PDF picture", (".pdf",), picture=True),
        Format("png", "PNG picture", (".png",), picture=True),
        Format("tikz", "TikZ picture", (".tex", ".tikz"), picture=True),
    )
}
NATIVE = FORMATS["dagstudio"]
WRITABLE = {name: entry for name, entry in FORMATS.items() if entry.writable}
# Files that hold diagrams among other things, and the language of each.
SCRIPT_EXTENSIONS = {
    ".r": "r",
    ".rmd": "markdown",
    ".qmd": "markdown",
    ".md": "markdown",
    ".markdown": "markdown",
    ".py": "python",
    ".ipynb": "notebook",
}


def by_extension(path: PurePath) -> Format | None:
    """The longest that fits, so that .tetrad.txt wins over .txt."""
    endings = {
        ending: entry
        for entry in FORMATS.values()
        for ending in entry.extensions
        if path.name.lower().endswith(ending)
    }
    return endings[max(endings, key=len)] if endings else None


def format_for(path: PurePath, name: str | None = None) -> Format:
    """The format to write: the one named, or else the extension's."""
    found = FORMATS.get(name.lower()) if name else by_extension(path)
    if found is None:
        subject = f"There is no format “{name}”" if name else f"The name “{path.name}” does not tell a format"
        choices = WRITABLE if name else [entry.extensions[0] for entry in WRITABLE.values()]
        raise FormatError(f"{subject}. Use one of {', '.join(choices)}.")
    if not found.writable:
        raise FormatError(f"A {found.title} can be opened, but not written.")
    return found


def format_of_text(text: str, path: PurePath | None = None) -> Format:
    """The content decides, as people save any text under any name. The extension breaks ties."""
    hinted = by_extension(path) if path else None
    hinted = None if path and hinted is FORMATS["dagitty"] and path.suffix.lower() == ".txt" else hinted
    if hinted and hinted.signature is None:
        raise FormatError(f"A {hinted.title} can be written, but not opened.")
    choices = [hinted, *FORMATS.values()] if hinted else FORMATS.values()
    if recognised := next((entry for entry in choices if entry.recognises(text)), None):
        return recognised
    if hinted and hinted.name not in ("dagitty", "ggdag"):
        return hinted
    return FORMATS["edges" if looks_tabular(text) else "dagitty"]
