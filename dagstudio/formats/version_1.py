"""The migration from format version 1, which held one diagram and one question, and kept typed values as attributes."""

import hashlib
from dataclasses import replace
from typing import Any, Literal

from dagstudio.formats import attributes, dagitty, records
from dagstudio.formats.notices import collecting
from dagstudio.formats.records import Coordinates, Scale
from dagstudio.graph import DagStudioError, Edge, GraphType, Kind, Role, Roles
from dagstudio.project import (
    DEFAULT_SCALE,
    Diagram,
    Document,
    EdgeInfo,
    Point,
    StudyQuestion,
    edits,
    mechanisms,
)
from dagstudio.project.question import Effect, Estimand, EstimateSettings, KeptEstimate
from dagstudio.project.settings import (
    Annotation,
    ColumnKind,
    DataLink,
    Discovery,
    DiscoverySettings,
    FigureSettings,
    Pair,
    Run,
    Saved,
    Simulation,
    TestName,
    overridden,
    revised,
)

_DISCOVERED = "Proposed by causal discovery, from the data."  # how an edge's notes said so


class _Node(Saved, frozen=True):
    name: str
    roles: tuple[Role, ...] = ()
    position: Coordinates | None = None
    label: str = ""
    notes: str = ""
    attributes: dict[str, str] = {}  # noqa: RUF012 (msgspec copies it)


class _Edge(Saved, frozen=True):
    tail: str
    kind: Kind
    head: str
    bend: tuple[Coordinates, ...] = ()
    notes: str = ""
    attributes: dict[str, str] = {}  # noqa: RUF012


class _Simulation(Saved, frozen=True):
    model: str  # as dagitty text
    rows: int = 2000
    seed: int = 1
    kinds: tuple[tuple[str, ColumnKind], ...] = ()


class _Kept(Saved, frozen=True):
    summary: str
    detail: str
    settings: dict[str, Any]
    basis: str


class _Study(Saved, frozen=True):
    effect: Effect = "total"
    annotations: tuple[Annotation, ...] = ()
    figure: FigureSettings = FigureSettings()
    data: DataLink | None = None
    simulation: _Simulation | None = None
    test: TestName | None = None
    estimate: dict[str, Any] = {}  # noqa: RUF012 (the estimand and its settings, mixed)
    kept: tuple[_Kept, ...] = ()
    discovery: DiscoverySettings = DiscoverySettings()
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    runs: tuple[Run, ...] = ()


class _File(Saved, frozen=True, kw_only=True):
    format: str
    version: Literal[1]
    title: str = ""
    notes: str = ""
    type: GraphType
    scale: Scale = DEFAULT_SCALE
    attributes: dict[str, str] = {}  # noqa: RUF012
    nodes: tuple[_Node, ...]
    edges: tuple[_Edge, ...]
    study: _Study = _Study()


def migrated(content: Any) -> Document:
    file = records.check(content, _File)
    study = file.study
    records.check_ends(
        [node.name for node in file.nodes], (end for e in file.edges for end in (e.tail, e.head))
    )
    pins = {node.name: attributes.take_pin(node.attributes) for node in file.nodes}
    estimand, settings = _split(study.estimate, study.effect)
    question = StudyQuestion(
        include=tuple(sorted(name for name, pin in pins.items() if pin == "in")),
        exclude=tuple(sorted(name for name, pin in pins.items() if pin == "out")),
        estimand=estimand,
        settings=settings,
        kept=tuple(_kept(kept) for kept in study.kept),
    )
    tier_names = attributes.take_tier_names(file.attributes)
    diagram = Diagram(annotations=study.annotations, scale=file.scale, attributes=file.attributes).redrawn(
        {node.name: node.position and Point(*node.position) for node in file.nodes},
        {Edge(edge.tail, edge.kind, edge.head): _edge(edge) for edge in file.edges},
        file.type,
    )
    document = Document(
        variables={n.name: attributes.variable_from(n.attributes, n.label, n.notes) for n in file.nodes},
        diagrams=(diagram,),
        questions=(question,),
        title=file.title,
        notes=file.notes,
        tier_names=tier_names,
        data=study.data,
        simulation=_simulation(study.simulation) if study.simulation else None,
        test=study.test,
        discovery=Discovery(study.discovery, study.required, study.forbidden, study.runs),
        figure=study.figure,
    )
    roles = Roles(*(frozenset(node.name for node in file.nodes if role in node.roles) for role in Role))
    return edits.with_roles(document, roles)


def _split(mixed: dict[str, Any], effect: Effect) -> tuple[Estimand, EstimateSettings]:
    what = {key: value for key, value in mixed.items() if key in Estimand.__struct_fields__}
    how = {key: value for key, value in mixed.items() if key not in what}
    return records.check(what | {"effect": effect}, Estimand), records.check(how, EstimateSettings)


def _kept(kept: _Kept) -> KeptEstimate:
    effect: Effect = (
        "direct" if kept.detail.startswith("The direct effect") else "total"
    )  # Only its words say.
    estimand, settings = _split(kept.settings, effect)
    # These settings must give its number again, and version 1 left out every row with a gap.
    settings = revised(settings, complete_cases=" dropped for missing" in kept.detail)
    return KeptEstimate(kept.summary, kept.detail, estimand, settings, kept.basis)


def _edge(edge: _Edge) -> EdgeInfo:
    info = attributes.edge_from(edge.attributes, tuple(Point(*pair) for pair in edge.bend), edge.notes)
    if _DISCOVERED not in edge.notes:
        return info
    return replace(info, notes=edge.notes.replace(_DISCOVERED, "").strip(), discovered=True)


def _simulation(old: _Simulation) -> Simulation | None:
    """None for a model that could never be simulated. The fingerprint stays, as kept results and runs refer to it."""
    try:
        with collecting():
            model = mechanisms.of(dagitty.read(old.model))
    except DagStudioError:
        return None
    fingerprint = hashlib.sha256(f"{old.rows} {old.seed} {old.model}".encode()).hexdigest()
    simulation = overridden(Simulation(model), {"rows": old.rows, "seed": old.seed})
    return revised(simulation, kinds=old.kinds, fingerprint=fingerprint)
