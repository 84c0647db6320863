"""What a document holds besides the diagram: its link to data, its settings and its kept results.

These records are the `.dagstudio` format. A new field needs a default; any other change needs a new
format version and a migration.
"""

from collections.abc import Callable, Container, Iterable
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from dagstudio.graph import DagStudioError, GraphType, Kind

ColumnKind = Literal["continuous", "binary", "ordinal", "categorical"]
TestName = Literal["fisherz", "chisq", "gsq", "regression", "kci"]
Method = Literal["regression", "ipw", "aipw", "matching", "frontdoor", "iv", "formula"]
Form = Literal["linear", "quadratic", "spline"]
Family = Literal["linear", "logistic", "poisson"]
Algorithm = Literal["pc", "fci", "ges", "boss", "lingam", "ica-lingam"]
COLUMN_KINDS, TESTS, METHODS, ALGORITHMS = map(get_args, (ColumnKind, TestName, Method, Algorithm))

MAX_SIMULATED_ROWS = 10_000_000
Seed = Annotated[int, Meta(ge=0)]
Draws = Annotated[int, Meta(ge=0, le=100_000)]
Pair = tuple[str, str]
Link = tuple[str, Kind, str]


class Saved(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A record in a `.dagstudio` file. An unknown field is refused, or saving would drop it."""


Record = TypeVar("Record", bound=Saved)


def revised(record: Record, **changes: Any) -> Record:
    return msgspec.structs.replace(record, **changes)


def overridden(record: Record, options: dict[str, Any]) -> Record:
    """The record with a caller's options, checked. None leaves a field as it is."""
    given = {
        key: value.item() if getattr(value, "ndim", None) == 0 else value
        for key, value in options.items()
        if value is not None
    }
    try:
        return msgspec.convert(msgspec.structs.asdict(record) | given, type(record))
    except msgspec.ValidationError as error:
        raise DagStudioError(f"An option is wrong: {str(error).replace('$.', '')}.") from None


class Reading(Saved, frozen=True):
    """How to read a data file. What is None is worked out from the file."""

    encoding: str | None = None
    separator: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    decimal: Literal[".", ","] | None = None
    header_row: Annotated[int, Meta(ge=0)] | None = None  # counted from 1; 0 if the columns have no names
    sheet: str | None = None  # or the object in an R workspace
    missing: tuple[str, ...] = ()  # besides the usual spellings
    missing_in: tuple[Pair, ...] = ()  # a column, and a code that is missing in that column only
    real_in: tuple[Pair, ...] = ()  # a column, and a value that only looks like a missing code

    def settling(self, missing: Iterable[Pair] = (), real: Iterable[Pair] = ()) -> "Reading":
        """With these codes declared missing or real, whatever was said of them before."""
        missing, real = tuple(missing), tuple(real)
        still_missing = [pair for pair in self.missing_in if pair not in real]
        still_real = [pair for pair in self.real_in if pair not in missing]
        return revised(
            self,
            missing_in=tuple(dict.fromkeys([*still_missing, *missing])),
            real_in=tuple(dict.fromkeys([*still_real, *real])),
        )


class DataLink(Saved, frozen=True):
    path: Annotated[str, Meta(pattern="^[^\x00]+$")]
    fingerprint: str = ""
    reading: Reading = Reading()
    kinds: tuple[tuple[str, ColumnKind], ...] = ()


class Simulation(Saved, frozen=True):
    model: str  # as dagitty text, so that the sample stays the same while the diagram is edited
    rows: Annotated[int, Meta(ge=1, le=MAX_SIMULATED_ROWS)] = 2000
    seed: Seed = 1
    kinds: tuple[tuple[str, ColumnKind], ...] = ()


class EstimateSettings(Saved, frozen=True):
    method: Method | None = None
    form: Form = "linear"
    family: Family | None = None
    interactions: bool = False
    target: Literal["all", "treated"] = "all"
    reference: str | None = None
    event: str | None = None  # the level of a binary outcome whose risk is estimated
    instrument: tuple[str, ...] = ()
    by: str | None = None
    hold: tuple[Pair, ...] = ()  # mediators, and the values that they are held at
    benchmark: str | None = None
    weights: str | None = None  # This and `cluster` are columns; the other names are variables.
    cluster: str | None = None
    seed: Seed = 1
    bootstrap: Draws = 200


class KeptEstimate(Saved, frozen=True):
    summary: str
    detail: str
    settings: EstimateSettings
    basis: str  # a fingerprint of the graph and the data


class DiscoverySettings(Saved, frozen=True):
    algorithm: Algorithm | None = None
    test: TestName | None = None
    score: Literal["bic", "bdeu"] | None = None
    alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    bootstrap: Draws = 0
    seed: Seed = 1
    columns: tuple[str, ...] = ()


class Knowledge(Saved, frozen=True):
    tiers: tuple[tuple[str, ...], ...] = ()
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()


class Run(Saved, frozen=True):
    """One run of discovery. Its names are columns."""

    settings: DiscoverySettings
    knowledge: Knowledge
    type: GraphType
    nodes: tuple[str, ...]
    edges: tuple[Link, ...]
    rows: int
    data: str = ""  # the data's fingerprint
    notes: tuple[str, ...] = ()
    conflicts: tuple[Pair, ...] = ()
    separators: tuple[tuple[str, str, tuple[str, ...]], ...] = ()  # those that are not empty
    stability: tuple[tuple[str, Kind, str, float], ...] = ()
    rejected: tuple[Pair, ...] = ()
    decided: tuple[Pair, ...] = ()  # arrows that the user chose for undecided edges


class Annotation(Saved, frozen=True):
    text: str
    x: Annotated[float, Meta(ge=-1e9, le=1e9)]
    y: Annotated[float, Meta(ge=-1e9, le=1e9)]


class FigureSettings(Saved, frozen=True):
    style: Literal["screen", "journal", "plain"] = "screen"
    paths: bool = True  # Edges show whether they are on open paths.
    legend: bool = True
    transparent: bool = False
    dpi: Annotated[int, Meta(ge=30, le=2400)] = 300
    width: Annotated[float, Meta(ge=10, le=5000)] | None = None  # millimetres, at most
    height: Annotated[float, Meta(ge=10, le=5000)] | None = None
    font_size: Annotated[float, Meta(ge=2, le=200)] | None = None  # points, at most
    font: Literal["sans", "serif"] = "sans"


class Study(Saved, frozen=True):
    effect: Literal["total", "direct"] = "total"
    annotations: tuple[Annotation, ...] = ()
    figure: FigureSettings = FigureSettings()
    data: DataLink | None = None
    simulation: Simulation | None = None  # used in place of `data` while it is there
    test: TestName | None = None
    estimate: EstimateSettings = EstimateSettings()
    kept: tuple[KeptEstimate, ...] = ()
    discovery: DiscoverySettings = DiscoverySettings()
    required: tuple[Pair, ...] = ()
    forbidden: tuple[Pair, ...] = ()
    runs: tuple[Run, ...] = ()

    @property
    def source(self) -> Simulation | DataLink | None:
        return self.simulation or self.data

    def among(self, names: Container[str]) -> "Study":
        """Without what it says of variables that are gone."""
        old = self.estimate
        estimate = revised(
            old,
            instrument=tuple(name for name in old.instrument if name in names),
            by=old.by if old.by in names else None,
            hold=tuple(pair for pair in old.hold if pair[0] in names),
            benchmark=old.benchmark if old.benchmark in names else None,
        )
        required, forbidden = (
            tuple((a, b) for a, b in pairs if a in names and b in names)
            for pairs in (self.required, self.forbidden)
        )
        return revised(self, estimate=estimate, required=required, forbidden=forbidden)

    def renamed(self, new: Callable[[str], str]) -> "Study":
        old = self.estimate
        estimate = revised(
            old,
            instrument=tuple(map(new, old.instrument)),
            by=old.by and new(old.by),
            hold=tuple((new(name), value) for name, value in old.hold),
            benchmark=old.benchmark and new(old.benchmark),
        )
        required, forbidden = (
            tuple((new(a), new(b)) for a, b in pairs) for pairs in (self.required, self.forbidden)
        )
        return revised(self, estimate=estimate, required=required, forbidden=forbidden)
