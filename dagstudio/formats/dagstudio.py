"""The `.dagstudio` document: versioned JSON that holds everything, in a stable order."""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from dagstudio.formats import records
from dagstudio.formats.records import Coordinates, Scale
from dagstudio.graph import Edge, FormatError, GraphType, Kind, Roles
from dagstudio.project import (
    DEFAULT_SCALE,
    Diagram,
    Document,
    EdgeInfo,
    Point,
    StudyQuestion,
    Variable,
    edits,
)
from dagstudio.project.assignment import Assignment
from dagstudio.project.report_sections import Section
from dagstudio.project.settings import (
    Annotation,
    DataLink,
    Discovery,
    FigureSettings,
    Saved,
    Simulation,
    TestName,
    revised,
)
from dagstudio.project.slides import Slide
from dagstudio.project.variable import Colour

VERSION = 2
_Place = Annotated[int, Meta(ge=0)]


class _Node(Saved, frozen=True):
    name: str
    position: Coordinates | None = None
    latent: bool = False
    selected: bool = False


class _Edge(Saved, frozen=True):
    tail: str
    kind: Kind
    head: str
    bend: tuple[Coordinates, ...] = ()
    notes: str = ""
    coefficient: float | None = None
    discovered: bool = False
    label: str = ""
    colour: Colour = ""
    width: Annotated[float, Meta(gt=0)] | None = None
    attributes: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)


class _Diagram(Saved, frozen=True, kw_only=True):
    name: str
    type: GraphType
    scale: Scale = DEFAULT_SCALE
    attributes: dict[str, str] = {}  # noqa: RUF012
    nodes: tuple[_Node, ...]
    edges: tuple[_Edge, ...]
    annotations: tuple[Annotation, ...] = ()
    collapsed: tuple[str, ...] = ()
    slides: tuple[Slide, ...] = ()


class _File(Saved, frozen=True, kw_only=True):
    format: str
    version: int
    title: str = ""
    notes: str = ""
    lesson: str = ""
    exercise: Assignment | None = None
    tier_names: dict[str, str] = {}  # noqa: RUF012
    variables: dict[str, Variable] = {}  # noqa: RUF012 (those of which anything is known)
    diagrams: Annotated[tuple[_Diagram, ...], Meta(min_length=1)]
    open_diagram: _Place = 0
    questions: Annotated[tuple[StudyQuestion, ...], Meta(min_length=1)]
    open_question: _Place = 0
    data: DataLink | None = None
    simulation: Simulation | None = None
    test: TestName | None = None
    discovery: Discovery = Discovery()
    figure: FigureSettings = FigureSettings()
    report_omits: tuple[Section, ...] = ()


# These are the same in the file as in the document.
_SHARED_FIELDS = [
    key
    for key in _File.__struct_fields__
    if key not in ("format", "version", "tier_names", "variables", "diagrams")
]
_EDGE_FIELDS = _Edge.__struct_fields__[4:]


def read(text: str) -> Document:
    content = records.load(text)
    if not isinstance(content, dict) or content.get("format") != "dagstudio":
        raise FormatError("This is not a DAG Studio document.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise FormatError(
            f"It has format version {version}, from a newer DAG Studio. This one reads up to version {VERSION}."
        )
    if version == 1:
        from dagstudio.formats import version_1  # It needs the dagitty reader, which is slow to load.

        return version_1.migrated(content)
    file = records.check(content, _File)
    if file.open_diagram >= len(file.diagrams) or file.open_question >= len(file.questions):
        raise FormatError("The open diagram or question is not among those listed.")
    diagrams = tuple(map(_read_diagram, file.diagrams))
    records.refuse_repeats((diagram.name for diagram in diagrams), "diagram")
    document = Document(
        variables=file.variables,
        tier_names=records.check(file.tier_names, dict[int, str], keys_are_text=True),
        **{key: getattr(file, key) for key in _SHARED_FIELDS},
    )
    drawn = {name for diagram in diagrams for name in diagram.positions}
    asked = {
        name
        for one in file.questions
        for name in (*one.exposures, *one.outcomes, *one.adjusted, *one.include, *one.exclude)
    }
    if strangers := (asked | file.variables.keys()) - drawn:
        raise FormatError(f"The variable “{min(strangers)}” is in no diagram.")
    return edits.with_diagrams(document, diagrams)


def _read_diagram(saved: _Diagram) -> Diagram:
    records.check_ends(
        [node.name for node in saved.nodes], (end for e in saved.edges for end in (e.tail, e.head))
    )
    positions = {node.name: node.position and Point(*node.position) for node in saved.nodes}
    edges = {
        Edge(edge.tail, edge.kind, edge.head): EdgeInfo(
            tuple(Point(*pair) for pair in edge.bend), **{key: getattr(edge, key) for key in _EDGE_FIELDS}
        )
        for edge in saved.edges
    }
    roles = Roles(
        latent=frozenset(node.name for node in saved.nodes if node.latent),
        selected=frozenset(node.name for node in saved.nodes if node.selected),
    )
    blank = Diagram(
        saved.name,
        annotations=saved.annotations,
        collapsed=frozenset(saved.collapsed),
        slides=saved.slides,
        scale=saved.scale,
        attributes=saved.attributes,
    )
    return blank.redrawn(positions, edges, saved.type, roles)


def write(document: Document) -> str:
    variables = {
        name: revised(variable, attributes=dict(sorted(variable.attributes.items())))
        for name, variable in sorted(document.variables.items())
        if variable != Variable()
    }
    file = _File(
        format="dagstudio",
        version=VERSION,
        tier_names={str(number): name for number, name in sorted(document.tier_names.items())},
        variables=variables,
        diagrams=tuple(map(_saved_diagram, document.diagrams)),
        **{key: getattr(document, key) for key in _SHARED_FIELDS},
    )
    return records.dump(msgspec.to_builtins(_without_defaults(file)))


@cache
def _defaults(kind: type[Saved]) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        for field in msgspec.structs.fields(kind)
    }


def _without_defaults(value: Any) -> Any:
    """msgspec leaves out only the default object itself, so equal documents would be written differently."""
    if isinstance(value, Saved):
        defaults = _defaults(type(value))
        fields = msgspec.structs.asdict(value).items()
        return {key: _without_defaults(field) for key, field in fields if field != defaults[key]}
    if isinstance(value, tuple) and value and isinstance(value[0], Saved):
        return list(map(_without_defaults, value))
    return value


def _saved_diagram(diagram: Diagram) -> _Diagram:
    roles = diagram.graph.roles
    nodes = (
        _Node(name, position and _rounded(position, 6), name in roles.latent, name in roles.selected)
        for name, position in sorted(diagram.positions.items())
    )
    edges = []
    for edge, info in sorted(diagram.edges.items()):
        fields: dict[str, Any] = {key: getattr(info, key) for key in _EDGE_FIELDS} | {
            "attributes": dict(sorted(info.attributes.items()))
        }
        edges.append(_Edge(*edge, tuple(_rounded(point, 9) for point in info.bend), **fields))
    return _Diagram(
        name=diagram.name,
        type=diagram.graph.type,
        scale=diagram.scale,
        attributes=dict(sorted(diagram.attributes.items())),
        nodes=tuple(nodes),
        edges=tuple(edges),
        annotations=diagram.annotations,
        collapsed=tuple(sorted(diagram.collapsed)),
        slides=diagram.slides,
    )


def _rounded(point: Point, digits: int) -> tuple[float, float]:
    return round(point.x, digits) + 0.0, round(point.y, digits) + 0.0
