"""A question that a study asks of its diagram, with its own set, settings and results."""

from collections.abc import Iterable
from typing import Literal

from dagstudio.project.inquiry import Inquiry
from dagstudio.project.settings import Draws, Pair, Renaming, Saved, Seed, revised

Effect = Literal[
    "total",
    "direct",
    "natural-direct",
    "natural-indirect",
    "interventional-direct",
    "interventional-indirect",
]
Form = Literal["linear", "quadratic", "spline"]
Family = Literal["linear", "logistic", "poisson"]
Monotonic = Literal["increasing", "decreasing"]


def effect_name(effect: str) -> str:
    """Completes “the … effect”. There are several direct effects, so none goes by that word alone."""
    return "controlled direct" if effect == "direct" else effect.replace("-", " ")


def is_mediated(effect: str) -> bool:
    return effect not in ("total", "direct")


def is_interventional(effect: str) -> bool:
    return effect.startswith("interventional")


def is_indirect(effect: str) -> bool:
    return effect.endswith("indirect")


class Estimand(Saved, frozen=True):
    """What is to be estimated."""

    effect: Effect = "total"
    target: Literal["all", "treated", "overlap"] = "all"
    reference: str | None = None  # the exposure's level that the others are compared with
    event: str | None = None  # the level of a binary outcome whose risk is estimated
    by: str | None = None  # the variable whose levels are subgroups
    hold: tuple[Pair, ...] = ()  # mediators, and the values that they are held at
    time: str | None = None  # the column that says when follow-up ended
    entry: str | None = None  # the column that says when it began, if not at 0
    status: str | None = None  # the column that says how it ended, if not the outcome's own
    censored: str | None = None  # the level at which follow-up ended with no event
    horizon: float | None = None  # the time by which the risk is estimated
    untimed: bool = False  # The outcome only looks like a time to an event.
    mediator: tuple[str, ...] = ()  # of a natural or interventional effect; with none, all that are measured
    sequence: tuple[Pair, ...] = ()  # exposures and their levels, where these are not “always”
    against: tuple[Pair, ...] = ()  # the same for the sequence that it is compared with, which is “never”

    def with_outcome_of(self, other: "Estimand") -> "Estimand":
        """Takes from the other the settings that describe the outcome, and so belong to it."""
        names = ("event", "time", "entry", "status", "censored", "horizon", "untimed")
        return revised(self, **{name: getattr(other, name) for name in names})

    def renamed(self, new: Renaming) -> "Estimand":
        def pairs(given: tuple[Pair, ...]) -> tuple[Pair, ...]:
            return tuple({name: value for old, value in given if (name := new(old))}.items())

        return revised(
            self,
            by=self.by and new(self.by),
            hold=pairs(self.hold),
            sequence=pairs(self.sequence),
            against=pairs(self.against),
            mediator=tuple(sorted(set(filter(None, map(new, self.mediator))))),
        )


class EstimateSettings(Saved, frozen=True):
    """How it is to be estimated."""

    method: str | None = None  # the name of a row in the table of estimators
    form: Form = "linear"
    family: Family | None = None
    interactions: bool = False
    instrument: tuple[str, ...] = ()
    benchmark: str | None = None
    weights: str | None = None  # This and `cluster` are columns; the other names are variables.
    cluster: str | None = None
    complete_cases: bool = False  # Rows with gaps are left out.
    seed: Seed = 1
    bootstrap: Draws = 200
    bounds: bool = False
    monotonic: Monotonic | None = None  # For bounds, the exposure moves nobody's outcome the other way.
    no_defiers: bool = False  # For bounds, the instrument moves nobody's exposure the other way.

    def renamed(self, new: Renaming) -> "EstimateSettings":
        instruments = tuple(dict.fromkeys(filter(None, map(new, self.instrument))))
        return revised(self, instrument=instruments, benchmark=self.benchmark and new(self.benchmark))


class KeptEstimate(Saved, frozen=True):
    summary: str
    detail: str
    estimand: Estimand
    settings: EstimateSettings
    basis: str  # a fingerprint of the graph and the data


class StudyQuestion(Saved, frozen=True):
    """Its variables are the project's, so some may be absent from the diagram that is open."""

    name: str = ""  # Without one, it is called after its exposure and outcome.
    exposures: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
    adjusted: tuple[str, ...] = ()
    include: tuple[str, ...] = ()  # pinned into every adjustment set
    exclude: tuple[str, ...] = ()  # pinned out of every strategy
    estimand: Estimand = Estimand()
    settings: EstimateSettings = EstimateSettings()
    kept: tuple[KeptEstimate, ...] = ()
    reported: bool = True
    ask: Inquiry = Inquiry()
    filters: tuple[str, ...] = ()  # They keep the rows with overlap, for this question alone.

    def with_outcomes(self, outcomes: tuple[str, ...], new: Renaming = str) -> "StudyQuestion":
        """The estimand's follow-up and event describe the first outcome, which stays first or takes them with it."""
        plain = self.estimand.with_outcome_of(Estimand())
        if not self.outcomes or plain == self.estimand:
            return revised(self, outcomes=outcomes)
        described = new(self.outcomes[0])
        if described not in outcomes:
            return revised(self, outcomes=outcomes, estimand=plain)
        return revised(self, outcomes=tuple(sorted(outcomes, key=lambda name: name != described)))

    def renamed(self, new: Renaming) -> "StudyQuestion":
        """Where two variables become one, it keeps the more important of their roles."""

        def names(old: Iterable[str], *unless_among: Iterable[str]) -> tuple[str, ...]:
            return tuple(sorted(set(filter(None, map(new, old))).difference(*unless_among)))

        merged = len(names([*self.exposures, *self.outcomes, *self.adjusted])) < len(
            {name for name in (*self.exposures, *self.outcomes, *self.adjusted) if new(name)}
        )
        exposures = names(self.exposures)
        outcomes = names(self.outcomes, exposures if merged else ())
        include = names(self.include)
        question = self.with_outcomes(outcomes, new)
        return revised(
            question,
            exposures=exposures,
            adjusted=names(self.adjusted, exposures + outcomes if merged else ()),
            include=include,
            exclude=names(self.exclude, include),
            estimand=question.estimand.renamed(new),
            settings=self.settings.renamed(new),
            ask=self.ask.renamed(new),
        )
