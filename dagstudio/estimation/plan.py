"""What passes between the graph and an estimator: the plan, the task that it sets, and the effects that come back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TYPE_CHECKING, Protocol

import numpy as np

from dagstudio.causal.expression import Expression
from dagstudio.causal.mediation import Mediation
from dagstudio.causal.question import Question
from dagstudio.causal.sequential import Stage
from dagstudio.causal.strategies import Strategy
from dagstudio.causal.verdict import Verdict
from dagstudio.estimation.contrasts import Contrast, Interval, Quantity, event_level
from dagstudio.estimation.designs.values import Design
from dagstudio.estimation.findings import Finding
from dagstudio.estimation.mediation.decomposition import Decomposition
from dagstudio.estimation.sequential.dropout import Rows, lost_cells
from dagstudio.estimation.sequential.results import Course
from dagstudio.estimation.survival.results import Survival
from dagstudio.graph import DataError, QuestionError
from dagstudio.project.question import Estimand, EstimateSettings
from dagstudio.stats.sample import MIN_ROWS, Sample
from dagstudio.stats.stacking import Learning
from dagstudio.tables.table import Column, Floats, require_variation

if TYPE_CHECKING:
    from dagstudio.estimation.adjustment import Adjustment


@dataclass(frozen=True)
class Estimator:
    """A row of the table of estimators. Menus, help, refusals and the methods paragraph come from it."""

    name: str  # on the command line and in saved documents
    title: str
    phrase: str  # completes “We estimated the effect by”
    citation: str
    strategy: Strategy
    estimate: Callable[["Task"], "Effects"]
    options: tuple[str, ...]  # the fields of `EstimateSettings` that it reads, besides weights and clusters
    interval: str = "robust (sandwich)"  # The fields of the settings can be named in braces.
    needs_levels: bool = False  # The exposure must be binary or categorical.
    needs_strata: bool = False  # No covariate may be continuous.
    serves_treated: bool = False
    serves_overlap: bool = False
    serves_direct: bool = False  # by the single-door criterion
    over_time: Callable[["Task"], "Effects"] | None = None  # for a time to an event
    place: int = 100  # in menus

    def serves(self, estimand: Estimand) -> bool:
        targets = {"all": True, "treated": self.serves_treated, "overlap": self.serves_overlap}
        return targets[estimand.target] and bool(self.over_time or not estimand.time)


class Grounds(Enum):
    """Why a plan is right."""

    NONE = auto()
    CHOSEN_SET = auto()
    OPTIMAL_SET = auto()
    EFFICIENT_SET = auto()
    SET_WITHOUT_GAPS = auto()
    SET_FOR_GAPS = auto()
    MEDIATION_SET = auto()
    INSTRUMENT = auto()
    FRONT_DOOR = auto()
    FORMULA = auto()
    SEQUENTIAL = auto()
    DESIGN = auto()
    DESPITE_SELECTION = auto()


@dataclass(frozen=True)
class BiasedSet:
    question: Question
    verdict: Verdict


@dataclass(frozen=True)
class NoInstrument:
    variable: str
    given: list[str]


class Biased(QuestionError):
    """The chosen set or instrument does not identify the effect."""

    def __init__(self, bias: BiasedSet | NoInstrument) -> None:
        super().__init__(bias)
        self.bias = bias


@dataclass(eq=False)
class NotIdentified(QuestionError):
    strategy: Strategy | None  # None if no strategy would do
    obstacle: BiasedSet | None
    lacking: list[str]  # variables with no column, with which it might be
    better: Strategy | None = None
    with_covariates: bool = False
    mediation: Mediation | None = None  # if the effect is a natural or an interventional one


@dataclass(frozen=True)
class Plan:
    estimator: Estimator
    exposures: list[str]
    outcome: str
    grounds: Grounds
    adjusted: list[str] = field(default_factory=list)
    instruments: list[str] = field(default_factory=list)
    formula: Expression | None = None
    stages: tuple[Stage, ...] = ()  # of the g-formula, held mediators among them
    mediators: list[str] = field(default_factory=list)  # of a front door, or of an indirect effect
    others: list[str] = field(default_factory=list)  # the formula's other variables, mediators included
    aftermath: list[str] = field(
        default_factory=list
    )  # what follows the stages and may explain a lost outcome
    bias: BiasedSet | NoInstrument | None = None
    among_selected: bool = False
    design: Design | None = None  # of a trial that is carried to a population, or of a case-control study
    part_of: Mapping[str, str] = field(default_factory=dict)  # the variable of each of several columns

    @property
    def is_crude(self) -> bool:
        """It is the plain comparison that is shown for contrast, and so must use no other variable at all."""
        return isinstance(self.bias, BiasedSet) and not self.adjusted

    def variables_of(self, names: Iterable[str]) -> list[str]:
        """In a task, a variable with several columns has given way to them."""
        return list(dict.fromkeys(self.part_of.get(name, name) for name in names))

    @property
    def variables(self) -> list[str]:
        return list(
            dict.fromkeys([*self.exposures, self.outcome, *self.adjusted, *self.instruments, *self.others])
        )

    @property
    def drawn_stages(self) -> list[Stage]:
        """In terms of the diagram's variables."""
        return [Stage(one.exposure, tuple(self.variables_of(one.covariates))) for one in self.stages]

    @property
    def followed_stages(self) -> tuple[Stage, ...]:
        """With the aftermath as one more, in which nothing is set."""
        if not self.aftermath:
            return self.stages
        return (*self.stages, Stage(self.aftermath[-1], tuple(self.aftermath[:-1])))

    def dropout(self, columns: Mapping[str, Column]) -> dict[str, Rows]:
        """The gaps that the estimator allows for by itself. They are neither filled nor a reason to drop a row."""
        return (
            lost_cells(self.followed_stages, self.outcome, columns)
            if self.stages and len(self.exposures) > 1
            else {}
        )


@dataclass(frozen=True)
class FirstStage:
    f_statistic: float
    wald_ci: Interval  # the usual interval, which is too narrow when the instrument is weak


class Weighting(Protocol):
    """Each row's chance of each level of the exposure, and the weights that follow from it."""

    adjustment: "Adjustment"
    chances: dict[float, Floats]

    def weights(self, level: float, treated: float | None) -> Floats: ...


@dataclass(frozen=True, eq=False)
class Correction:
    """How a cross-fitted estimate was reached: a mean prediction, plus `weights` times the outcome's `residuals`."""

    effect: Quantity
    weights: Floats
    residuals: Floats


@dataclass(frozen=True)
class Effects:
    """What an estimator returns. All but the contrasts are optional."""

    contrasts: list[Contrast]
    findings: list[Finding] = field(default_factory=list)
    first_stage: FirstStage | None = None
    adjustment: "Adjustment | None" = None  # for diagnostics and sensitivity
    weighting: Weighting | None = None  # for diagnostics, if its weights are not the usual ones
    placebos: Callable[[int], Floats] | None = (
        None  # a short cut to that many estimates with the exposure shuffled
    )
    correction: Correction | None = None  # of the first contrast, for refutations and sensitivity
    decompositions: list[Decomposition] = field(
        default_factory=list
    )  # one a contrast, if there are mediators
    pseudo_outcomes: Callable[[], Floats] | None = None  # whose regression on the dose is its curve
    learning: Learning | None = None  # for the task of the next imputation
    survival: Survival | None = None  # for a time to an event
    courses: tuple[Course, ...] = ()  # the sequences that were compared, the reference first
    means: Mapping[float, tuple[float, Interval]] | None = None  # in place of those of `adjustment`
    of_first_imputation: "Effects | None" = None  # if these are pooled

    @property
    def arm_means(self) -> Mapping[float, tuple[float, Interval]]:
        """The standardised mean at each level, with its interval."""
        return self.means or (self.adjustment.means if self.adjustment else {})


@dataclass(frozen=True)
class Task:
    """What an estimator is given. By then the rows are complete, and a binary outcome is 1 for the event."""

    sample: Sample
    plan: Plan
    estimand: Estimand
    settings: EstimateSettings
    intervals: bool = True  # Without it, only the estimates are wanted.
    is_coded: bool = False  # A binary outcome is 1 for the event already.
    learning: Learning | None = None  # from an earlier imputation of the same rows

    @property
    def exposure(self) -> Column:
        return self.sample.columns[self.plan.exposures[0]]

    @property
    def outcome(self) -> Column:
        return self.sample.columns[self.plan.outcome]

    @property
    def covariates(self) -> list[Column]:
        return [self.sample.columns[name] for name in self.plan.adjusted]

    def coded(self) -> "Task":
        """With a binary outcome as 1 for the event, and 0 for the other level."""
        outcome = self.outcome
        if self.is_coded or outcome.kind != "binary" or len(outcome.levels) < 2:
            return self
        is_event = outcome.values == event_level(outcome, self.estimand.event)
        events = outcome.with_values(np.where(np.isnan(outcome.values), np.nan, is_event))
        return replace(self, sample=self.sample.with_column(events), is_coded=True)

    def run(self) -> Effects:
        self._check_requirements()
        estimator = self.plan.estimator
        estimate = estimator.over_time if self.estimand.time else estimator.estimate
        if estimate is None:
            raise DataError(
                f"The method “{estimator.name}” does not allow for censoring. A time to an event is analysed by "
                "adjustment, with the method “flexible”, “aipw” or “ipw”, and the Cox hazard ratio comes with each."
            )
        return estimate(self.coded())

    def _check_requirements(self) -> None:
        plan, estimator, exposure = self.plan, self.plan.estimator, self.exposure
        for name in (*plan.exposures, plan.outcome, *plan.instruments):
            require_variation(self.sample.columns[name])
        if self.outcome.kind != "binary" and self.estimand.event is not None:
            raise DataError(f"“{plan.outcome}” is not binary, so it has no event level.")
        target = self.estimand.target
        if target == "treated" and not estimator.serves_treated:
            raise DataError(
                f"The method “{estimator.name}” does not estimate the effect on the treated. Use adjustment."
            )
        all_overlap = estimator.strategy == "adjustment" and not plan.adjusted
        if target == "overlap" and not (estimator.serves_overlap or all_overlap):
            raise DataError(f"The method “{estimator.name}” has no overlap weights. Use “flexible” or “ipw”.")
        if (
            (estimator.needs_levels or target != "all")
            and not exposure.is_factor
            and self.estimand.reference is None
        ):
            population = "on the treated" if target == "treated" else "with overlap weights"
            subject = (
                f"The method “{estimator.name}”" if estimator.needs_levels else f"The effect {population}"
            )
            raise DataError(
                f"{subject} needs a binary or categorical exposure, and “{exposure.name}” is {exposure.kind}."
                + (" Choose a reference level to compare its levels." if exposure.discrete else "")
            )
        for name in plan.adjusted if estimator.needs_strata else ():
            if self.sample.columns[name].kind == "continuous":
                raise DataError(
                    f"The method “{estimator.name}” needs discrete covariates, and “{name}” is continuous."
                )
        if plan.formula is None and self.sample.rows < MIN_ROWS:
            raise DataError(
                f"{self.sample.rows} complete rows are too few to estimate an effect on “{plan.outcome}”."
            )
