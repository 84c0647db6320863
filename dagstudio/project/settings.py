"""The records of a document that are not about one variable, diagram or question.

Every `Saved` record is part of the `.dagstudio` format. A new field needs a default; any other change needs
a new format version and a migration.
"""

from collections.abc import Callable, Iterable
from itertools import filterfalse
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from dagstudio.graph import DagStudioError, GraphType, Kind

ColumnKind = Literal["continuous", "binary", "ordinal", "categorical"]
TestName = Literal["flexible", "fisherz", "chisq", "gsq", "regression", "kci"]
NoiseFamily = Literal["gaussian", "uniform", "skewed", "binary", "count", "event"]
SearchTest = Literal[TestName, "guarded"]
ScoreName = Literal["bic", "mixed", "ranks", "curved", "discrete", "bdeu"]
Ground = Literal["curve", "noise"]  # on which a direction rests
ChangeKind = Literal["add", "remove", "reverse"]
# "legible" is as drawn, unless a layout for the page would be much easier to read.
Arrangement = Literal["legible", "drawn", "auto", "right", "down"]
COLUMN_KINDS = get_args(ColumnKind)
TESTS = get_args(TestName)
SEARCH_TESTS = get_args(SearchTest)
SCORES = get_args(ScoreName)
MAX_SIMULATED_ROWS = 10_000_000
Seed = Annotated[int, Meta(ge=0)]
Draws = Annotated[int, Meta(ge=0, le=100_000)]
Pair = tuple[str, str]
Link = tuple[str, Kind, str]
Renaming = Callable[[str], str | None]  # None for a variable that is gone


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


class Preparation(Saved, frozen=True):
    """What is done to a table once it is read: first the derived columns in order, then the filters."""

    derived: tuple[Pair, ...] = ()  # a name and its expression
    filters: tuple[str, ...] = ()  # A row must pass them all.

    @property
    def is_empty(self) -> bool:
        return not self.derived and not self.filters


class DataLink(Saved, frozen=True):
    path: Annotated[str, Meta(pattern="^[^\x00]+$")]
    fingerprint: str = ""
    reading: Reading = Reading()
    kinds: tuple[tuple[str, ColumnKind], ...] = ()
    preparation: Preparation = Preparation()


class Equation(Saved, frozen=True):
    """How one variable is simulated."""

    name: str
    family: NoiseFamily = "gaussian"
    noise_variance: Annotated[float, Meta(ge=0)] = 1.0
    intercept: float = 0.0
    recorded: bool = True
    selected: bool = False
    indicates: str = ""  # the variable that is left blank where this one is 0


class Mechanisms(Saved, frozen=True):
    """A diagram with all its numbers."""

    equations: tuple[Equation, ...]
    coefficients: tuple[tuple[str, Kind, str, float], ...]

    def __post_init__(self) -> None:
        ends = {end for tail, _, head, _ in self.coefficients for end in (tail, head)}
        if strangers := ends.difference(equation.name for equation in self.equations):
            raise ValueError(f"The simulation has no equation for “{min(strangers)}”")


class Simulation(Saved, frozen=True):
    model: Mechanisms  # as it was, so that the sample stays the same while the diagram is edited
    rows: Annotated[int, Meta(ge=1, le=MAX_SIMULATED_ROWS)] = 2000
    seed: Seed = 1
    kinds: tuple[tuple[str, ColumnKind], ...] = ()
    fingerprint: str = ""


class CheckSettings(Saved, frozen=True):
    """A caller's options for a check."""

    test: TestName | None = None
    seed: Seed = 1


class DiscoverySettings(Saved, frozen=True):
    algorithm: str | None = None  # the name of a row in the table of searches
    test: SearchTest | None = None
    score: ScoreName | None = None
    alpha: Annotated[float, Meta(gt=0, lt=1)] = 0.05
    bootstrap: Draws = 0
    seed: Seed = 1
    columns: tuple[str, ...] = ()
    restarts: Draws | None = None  # None goes on until they bring nothing
    hidden_causes: bool = False
    from_diagram: bool = False
    regime: str | None = None  # the column that says which experiment a row is from
    intervened: tuple[Pair, ...] = ()  # a level of it, and a column that was set there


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
    restarts: int = 0
    stopped: bool = False  # It is the best graph that had been found when the user stopped the search.
    picked_score: bool = False  # The search chose its score, not the user.
    leanings: tuple[tuple[str, str, Ground, float], ...] = ()  # directions for undecided edges, with their z
    changes: tuple[tuple[ChangeKind, str, str, float], ...] = ()  # to the diagram, with their gains


class Discovery(Saved, frozen=True):
    settings: DiscoverySettings = DiscoverySettings()
    required: tuple[Pair, ...] = ()  # arrows between variables
    forbidden: tuple[Pair, ...] = ()
    runs: tuple[Run, ...] = ()

    def renamed(self, new: Renaming) -> "Discovery":
        def arrows(pairs: Iterable[Pair]) -> tuple[Pair, ...]:
            mapped = ((new(tail), new(head)) for tail, head in pairs)
            return tuple(
                dict.fromkeys((tail, head) for tail, head in mapped if tail and head and tail != head)
            )

        required = arrows(self.required)
        # Merging two variables could leave one arrow both required and forbidden.
        forbidden = tuple(filterfalse(set(required).__contains__, arrows(self.forbidden)))
        return revised(self, required=required, forbidden=forbidden)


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
    arrangement: Arrangement = "legible"  # in the figure dialog
