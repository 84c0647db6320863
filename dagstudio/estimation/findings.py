"""What a reader of an estimate should know. Each is a value, which `present.findings` puts into words."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from dagstudio.estimation.contrasts import Contrast
from dagstudio.estimation.designs.values import CarriedOver, DesignDoubt
from dagstudio.estimation.mediation.findings import MediationFinding
from dagstudio.estimation.missing.findings import GapDoubt, GapRemark
from dagstudio.estimation.sequential.results import SequenceDoubt, SequenceRemark
from dagstudio.estimation.survival.findings import TimeDoubt
from dagstudio.graph import DataError
from dagstudio.stats.stacking import Shape


@dataclass(frozen=True)
class SeparatedRows:
    cause: str
    outcome: str
    rows: int


@dataclass(frozen=True)
class RedundantTerms:
    covariate: str


@dataclass(frozen=True)
class PoorOverlap:
    share: float  # of rows with under a 1% chance of the level
    exposure: str
    level: str
    cause: str


@dataclass(frozen=True)
class BorrowedEffect:
    rows: int
    covariate: str
    exposure: str


@dataclass(frozen=True)
class Condition:
    variable: str
    relation: Literal["<", ">", "in"]
    values: tuple[float, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class NoOverlap:
    """Of the `rows` that meet all the conditions, only `at_level` have this level of the exposure."""

    conditions: tuple[Condition, ...]
    exposure: str
    level: str
    rows: int
    at_level: int
    is_dose: bool = False  # It is then any dose but `level` that they lack.


@dataclass(frozen=True)
class Extrapolation:
    cause: str
    exposure: str


@dataclass(frozen=True)
class RareValues:
    exposures: tuple[str, ...]


@dataclass(frozen=True)
class WeakInstrument:
    instruments: tuple[str, ...]
    f_statistic: float


@dataclass(frozen=True)
class InstrumentsDisagree:
    pass


@dataclass(frozen=True)
class StandIn:
    """The default estimator was refused by the data, and regression was used."""

    refusal: DataError


@dataclass(frozen=True)
class SelectedSample:
    pass


@dataclass(frozen=True)
class FewClusters:
    count: int
    column: str


@dataclass(frozen=True)
class FewClustersAtLevel:
    count: int
    exposure: str
    level: str


@dataclass(frozen=True)
class WidenedForClusters:
    freedom: float


@dataclass(frozen=True)
class RepeatedIdentifier:
    column: str
    values: int
    rows: int


@dataclass(frozen=True)
class TakenAsCodes:
    variable: str
    values: int


@dataclass(frozen=True)
class TooManyCodes:
    variable: str
    values: int


@dataclass(frozen=True)
class NoEvents:
    """A binary outcome is the same in all the rows at this level."""

    exposure: str
    level: str


@dataclass(frozen=True)
class Learned:
    """The learners in each blend, the one with the largest share first."""

    folds: int
    outcome: tuple[Shape, ...]
    exposure: tuple[Shape, ...]


@dataclass(frozen=True)
class Contradicted:
    """The flexible estimate, from the same rows and covariates, is far from that of the chosen method."""

    flexible: Contrast


@dataclass(frozen=True)
class GuessedEvent:
    event: str
    other: str


@dataclass(frozen=True)
class OrdinalExposure:
    exposure: str
    levels: tuple[str, ...]


@dataclass(frozen=True)
class OrdinalCovariates:
    covariates: tuple[str, ...]


@dataclass(frozen=True)
class OneEffect:
    """The model lets the effect differ with no covariate."""

    has_levels: bool


@dataclass(frozen=True)
class FormulaEvaluated:
    on_table: bool


# A remark says how the estimate was made. A doubt may make it wrong.
Remark: TypeAlias = (
    OrdinalCovariates
    | OneEffect
    | FormulaEvaluated
    | Learned
    | WidenedForClusters
    | RepeatedIdentifier
    | GapRemark
    | TakenAsCodes
    | CarriedOver
    | SequenceRemark
)
Doubt: TypeAlias = (
    SeparatedRows
    | RedundantTerms
    | NoOverlap
    | PoorOverlap
    | BorrowedEffect
    | Extrapolation
    | RareValues
    | WeakInstrument
    | InstrumentsDisagree
    | StandIn
    | SelectedSample
    | FewClusters
    | FewClustersAtLevel
    | Contradicted
    | MediationFinding
    | GuessedEvent
    | OrdinalExposure
    | TimeDoubt
    | GapDoubt
    | TooManyCodes
    | NoEvents
    | DesignDoubt
    | SequenceDoubt
)
Finding: TypeAlias = Doubt | Remark
