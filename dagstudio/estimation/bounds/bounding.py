"""From a question and its data to bounds: which variables to use, and which assumptions the data leave standing."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dagstudio import progress
from dagstudio.causal import adjustment, bounding, instruments
from dagstudio.causal.question import Question
from dagstudio.causal.strategies import Strategies
from dagstudio.estimation.bounds.limits import Limits, Range
from dagstudio.estimation.bounds.results import Assumptions, Bounds, Causation, Comparison, Share, Stage, Test
from dagstudio.estimation.bounds.tally import Coded, Tally, TallyWithRisks
from dagstudio.estimation.contrasts import Step, event_level, exposure_levels
from dagstudio.estimation.estimate import Estimation
from dagstudio.estimation.estimators.two_stages import first_stage_strength
from dagstudio.estimation.missing.findings import AmongRecorded
from dagstudio.estimation.plan import Biased, NoInstrument
from dagstudio.graph import DagStudioError, DataError, NodeSet, QuestionError, union
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column, require_variation

MOST_LEVELS = 8  # of the exposure, of the outcome, and of the instruments together
MOST_CELLS = 64  # strata times arms, for a binary outcome
MOST_FOR_INTERVALS = 500  # comparisons, times the instruments' levels, times the square of the outcome's
_ROWS_TO_STRATIFY = (
    50  # in every arm, for a covariate that is not needed; with fewer, bounds shrink by chance
)
_COUNTLESS = 1e12  # the people behind a table of probabilities


@dataclass(frozen=True)
class Bounding:
    estimation: Estimation

    @property
    def _question(self) -> Question:
        return self.estimation.planner.question

    @cached_property
    def _columns(self) -> dict[str, Column]:
        usable = self._question.names(
            self._question.observed & ~self._question.selected | self._question.ends
        )
        return {one.name: one for one in self.estimation.columns if one.name in usable}

    @cached_property
    def _measured(self) -> NodeSet:
        return self._nodes(self._columns)

    def _nodes(self, names: Iterable[str]) -> NodeSet:
        return self._question.structure.encode(names)

    @cached_property
    def _ends(self) -> list[Column]:
        """The exposure and the outcome, or the reason why there are no bounds."""
        question, estimand = self._question, self.estimation.estimand
        is_other = estimand.by or estimand.hold or estimand.time or estimand.sequence or estimand.against
        if not question.is_simple or estimand.effect != "total" or estimand.target != "all" or is_other:
            raise QuestionError(
                "Bounds are given for the total effect of one exposure in everyone, in a DAG, "
                "without subgroups or a follow-up time."
            )
        if question.selected & (question.affected | question.outcomes):
            raise QuestionError("There are no bounds, as the exposure affects who is in the sample.")
        ends = [self._columns[question.names(nodes)[0]] for nodes in (question.exposures, question.outcomes)]
        for column in ends:
            if column.problem:
                raise DataError(column.problem)
            require_variation(column)
            if len(column.levels) > MOST_LEVELS:
                raise DataError(
                    f"Bounds need an exposure and an outcome with at most {MOST_LEVELS} levels, and "
                    f"“{column.name}” has {len(column.levels):,}. Derive a column that cuts it at a threshold."
                )
        if ends[1].kind != "binary" and (ends[1].is_factor or ends[1].is_text) and estimand.event is None:
            raise DataError(
                f"“{ends[1].name}” has several levels. Choose the event whose risk is to be bounded."
            )
        return ends

    def require_possible(self) -> None:
        self._ends  # noqa: B018 (it raises the reason)

    @cached_property
    def is_identified(self) -> bool:
        planner = self.estimation.planner
        return Strategies(planner.question, planner.pins).best not in (None, "iv")

    @cached_property
    def _event(self) -> float | None:
        outcome, event = self._ends[1], self.estimation.estimand.event
        return event_level(outcome, event) if outcome.kind == "binary" or event is not None else None

    @property
    def _scores(self) -> list[float]:
        return self._ends[1].levels.tolist() if self._event is None else [0.0, 1.0]

    def _sample(self, names: Iterable[str], keep_gaps: bool = True) -> Sample:
        columns = [*self._ends, *(self._columns[name] for name in names)]
        spared = {one.name: np.ones(len(one.values), bool) for one in columns if keep_gaps}
        return Sample.of(columns, self.estimation.weights, self.estimation.cluster, spared)

    @cached_property
    def _people(self) -> float | None:
        """The weights are counts if the rows are the cells of a table: no two alike, and most combinations there."""
        weights, columns = self.estimation.weights, list(self._columns.values())
        if weights is None or self.estimation.cluster:
            return None
        values = np.nan_to_num(np.column_stack([one.values for one in columns]), nan=np.inf)
        if math.prod(len(one.levels) for one in columns) > 2 * len(values):
            return None
        if len(np.unique(values, axis=0)) < len(values):
            return None
        counts = weights.values[~np.isnan(weights.values)]
        return _COUNTLESS if (counts % 1).any() else float(counts.sum())

    def _levels(self, names: Iterable[str]) -> float:
        columns = [self._columns[name] for name in names]
        return math.prod(math.inf if one.problem else len(one.levels) for one in columns)

    def _is_small_enough(self, arms: Sequence[str], given: Sequence[str]) -> bool:
        cells = self._levels([*arms, *given]) * (len(self._scores) / 2) ** 2
        return 1 < self._levels(arms) <= MOST_LEVELS and (not given or 0 < cells <= MOST_CELLS)

    def _offered(self) -> Iterator[Assumptions]:
        """The instruments that were chosen, or else each that the diagram offers, direct causes first."""
        question, excluded = self._question, self.estimation.planner.pins.exclude
        if chosen := self.estimation.settings.instrument:
            given = instruments.conditioning_set(question, self._nodes(chosen), excluded) or 0
            for name in chosen:
                if not bounding.is_valid_instrument(question, self._nodes([name]), given):
                    raise Biased(NoInstrument(name, question.names(given)))
            yield Assumptions(tuple(chosen), tuple(question.names(given)))
            return
        causes = question.names(union(question.structure.parents, question.exposures))
        for one in sorted(
            instruments.instruments(question, excluded), key=lambda one: one.variable not in causes
        ):
            if bounding.is_valid_instrument(question, self._nodes([one.variable]), self._nodes(one.given)):
                yield Assumptions((one.variable,), tuple(one.given))

    def _is_valid(self, assumed: Assumptions) -> bool:
        question, given = self._question, self._nodes(assumed.given)
        if assumed.unconfounded:
            return not given & question.affected and adjustment.blocks_bias(question, given)
        return bounding.is_valid_instrument(question, self._nodes(assumed.instruments), given)

    def _arms(self, assumed: Assumptions) -> tuple[str, ...]:
        """An exposure that is not confounded is its own instrument."""
        return (self._ends[0].name,) if assumed.unconfounded else assumed.instruments

    def _refined(self, assumed: Assumptions) -> Assumptions:
        """With the further instruments and covariates that the rows can bear. Each can only narrow the true bounds."""
        question = self._question
        causes = (
            question.structure.ancestors(question.ends)
            & self._measured
            & ~(question.affected | question.ends)
        )
        near = union(question.structure.parents, question.ends)
        may_add_instruments = assumed.instruments and not self.estimation.settings.instrument
        for name in question.names(causes & near & ~self.estimation.planner.pins.exclude):
            if name in (*assumed.instruments, *assumed.given) or np.isnan(self._columns[name].values).any():
                continue
            trials = (
                [replace(assumed, instruments=(*assumed.instruments, name))] if may_add_instruments else []
            )
            trials.append(replace(assumed, given=(*assumed.given, name)))
            assumed = next(filter(self._is_worthwhile, trials), assumed)
        return assumed

    def _is_worthwhile(self, assumed: Assumptions) -> bool:
        if not (self._is_small_enough(self._arms(assumed), assumed.given) and self._is_valid(assumed)):
            return False
        sample = self._sample([*assumed.instruments, *assumed.given])
        return bool(
            self._tally(sample, assumed, self._ends[0].levels[:2]).arm_sizes.min() >= _ROWS_TO_STRATIFY
        )

    @cached_property
    def _instrumental(self) -> Assumptions | None:
        usable = (one for one in self._offered() if self._is_small_enough(one.instruments, one.given))

        def strength(assumed: Assumptions) -> float:
            columns = (self._columns[name] for name in (*assumed.instruments[:1], *assumed.given))
            return first_stage_strength(self._ends[0], *columns)

        strongest = max(usable, key=strength, default=None)
        return strongest and self._refined(strongest)

    @cached_property
    def _adjusted(self) -> Assumptions | None:
        """For the probabilities of causation, which are not identified even where the effect is."""
        question, pins = self._question, self.estimation.planner.pins
        unfit = self._nodes(name for name in self._columns if not 0 < self._levels([name]) <= MOST_LEVELS)
        found = adjustment.efficient_set(question, pins._replace(exclude=pins.exclude | unfit))
        if found is None:
            return None
        assumed = Assumptions(given=tuple(question.names(found.nodes & self._measured)), unconfounded=True)
        is_usable = self._is_small_enough(self._arms(assumed), assumed.given) and self._is_valid(assumed)
        return self._refined(assumed) if is_usable else None

    def _tally(self, sample: Sample, assumed: Assumptions, pair: Iterable[float]) -> Tally:
        exposure, outcome = (sample.columns[one.name].values for one in self._ends)
        had = np.select([exposure == level for level in pair], [0, 1], 2)
        if self._event is not None:
            outcome = np.where(np.isnan(outcome), np.nan, outcome == self._event)
        got = np.searchsorted(self._scores, outcome)
        if len(self._ends[0].levels) > 2:  # The outcome at a third level says nothing of these two.
            got = np.where(had == 2, len(self._scores), got)
        strata, arms = (
            Coded.of([sample.columns[name] for name in names], sample.rows)
            for names in (assumed.given, self._arms(assumed))
        )
        axes = (strata, arms, Coded(had, 2), Coded(got, len(self._scores)))
        return Tally(sample, axes, self._people, self.estimation.settings.seed)

    def _is_sharp(self, assumed: Assumptions, tally: Tally, limits: Limits) -> bool:
        question, given = self._question, self._nodes(assumed.given)
        has_gaps = any(np.isnan(one.values).any() for one in tally.sample.columns.values())
        exposure, outcome = self._ends
        is_coarsened = len(exposure.levels) > 2 or len(outcome.levels) > len(self._scores)
        if assumed.estimated:
            return False
        if has_gaps and (self._arms(assumed) or question.indicators or is_coarsened):
            return False
        if not self._arms(assumed):
            # A further variable could tell which of the gaps are likely to hide an event.
            is_alone = self._measured == question.ends
            return bounding.manski_is_sharp(question, self._measured) and (is_alone or not has_gaps)
        if is_coarsened or not (limits.fits and tally.uses_every_arm):
            return False
        if assumed.unconfounded:
            return bounding.adjustment_is_sharp(question, self._measured, given)
        return bounding.instrument_is_sharp(question, self._measured, self._nodes(assumed.instruments), given)

    def _standing(
        self, tally: Tally, first: Assumptions, tests: list[Test]
    ) -> list[tuple[Assumptions, Limits, bool]]:
        """These assumptions, and then each further one that is chosen, as far as the data do not refute them."""
        settings = self.estimation.settings
        has_intervals = settings.bootstrap > 0 and self._people != _COUNTLESS and not self._is_too_large
        standing: list[tuple[Assumptions, Limits, bool]] = []

        def attempt(assumed: Assumptions) -> None:
            limits = Limits(tally, self._scores, assumed.monotonic, has_intervals, assumed.no_defiers)
            if tally.observed.shares.shape[1] > 1 and (assumed.instruments or assumed.monotonic):
                tests.append(Test(assumed, limits.fits, limits.p_value, limits.largest_sum))
                if tests[-1].refuted:
                    return
            standing.append((assumed, limits, self._is_sharp(assumed, tally, limits)))

        attempt(first)
        if standing and settings.no_defiers and first.instruments and self.could_have_defiers:
            attempt(replace(first, no_defiers=True))
        if standing and settings.monotonic:
            attempt(replace(standing[-1][0], monotonic=settings.monotonic))
        return standing

    @property
    def could_have_defiers(self) -> bool:
        return bool(self._instrumental) and len(self._ends[0].levels) == 2

    @property
    def _is_too_large(self) -> bool:
        """For intervals, which solve each programme many times over."""
        arms = self._levels(self._instrumental.instruments) if self._instrumental else 0
        return (len(self._ends[0].levels) - 1) * arms * len(self._scores) ** 2 > MOST_FOR_INTERVALS

    def _unconfounded(self, sample: Sample, pair: Sequence[float]) -> tuple[Tally, Assumptions] | None:
        """Strata in which the exposure is as good as random or, failing those, the estimate's two risks."""
        if self._adjusted:
            return self._tally(sample, self._adjusted, pair), self._adjusted
        if not self.is_identified:
            return None
        estimation = self.estimation
        try:
            means, plan = estimation.effects.arm_means, estimation.task.plan
        except DagStudioError:
            return None
        is_for_some = any(isinstance(one, AmongRecorded) for one in estimation.completion.findings)
        if plan.bias or plan.instruments or is_for_some or not all(level in means for level in pair):
            return None
        axes, risks = self._tally(sample, Assumptions(), pair).axes, tuple(means[level] for level in pair)
        return TallyWithRisks(sample, axes, self._people, estimation.settings.seed, risks), Assumptions(
            estimated=True
        )

    def _comparison(self, sample: Sample, pair: Sequence[float]) -> Comparison:
        tests: list[Test] = []
        standing = self._standing(self._tally(sample, Assumptions(), pair), Assumptions(), tests)
        unconfounded = self._unconfounded(sample, pair) if self._has_causation else None
        adjusted = self._standing(*unconfounded, tests) if unconfounded else []
        if used := self._instrumental:
            narrower = self._standing(self._tally(sample, used, pair), used, tests)
            standing = [standing[0], *narrower] if narrower else standing
        if any(test.refuted and test.assumptions.monotonic for test in tests):
            standing, adjusted = (
                [one for one in ones if not one[0].monotonic] for ones in (standing, adjusted)
            )
        low, high = min(self._scores), max(self._scores)
        stages: list[Stage] = []
        for assumed, limits, sharp in progress.counting("Bounding the effect", standing):
            possible = {
                None: (low - high, high - low),
                "increasing": (0, high - low),
                "decreasing": (low - high, 0),
            }
            effect = limits.mean(lambda _, without, treated: treated - without, possible[assumed.monotonic])
            stages.append(Stage(assumed, _within(effect, stages[0].effect) if stages else effect, sharp))
        limits = standing[-1][1]
        means = (
            limits.mean(lambda _, without, treated: without, (low, high)),
            limits.mean(lambda _, without, treated: treated, (low, high)),
        )
        exposure = self._ends[0]
        step = Step(exposure.name, exposure.level_name(pair[1]), exposure.level_name(pair[0]))
        causation = self._causation(*(adjusted or standing)[-1]) if self._has_causation else None
        return Comparison(step, stages, means, tests, causation)

    @property
    def _has_causation(self) -> bool:
        return self._event is not None and len(self._ends[0].levels) == 2

    def _causation(self, assumed: Assumptions, limits: Limits, sharp: bool) -> Causation:
        found: dict[Share, Range | None] = {
            "necessity": limits.share(
                lambda had, without, treated: had * treated * (1 - without),
                lambda had, without, treated: had * treated * without,
            ),
            "sufficiency": limits.share(
                lambda had, without, treated: (1 - had) * (1 - without) * treated,
                lambda had, without, treated: (1 - had) * (1 - without) * (1 - treated),
            ),
            "both": limits.mean(lambda _, without, treated: treated * (1 - without), (0.0, 1.0)),
        }
        shares = {name: one for name, one in found.items() if one}
        # The programme ties who had the exposure to everyone's arm only, and so may not use all that an instrument says.
        return Causation(assumed, shares, sharp and not assumed.instruments)

    @cached_property
    def bounds(self) -> Bounds:
        (exposure, outcome), estimation = self._ends, self.estimation
        used = filter(None, [self._instrumental, self._adjusted if self._has_causation else None])
        names = dict.fromkeys(name for one in used for name in (*one.instruments, *one.given))
        sample = self._sample(names, keep_gaps=not estimation.settings.complete_cases)
        as_factor = replace(exposure, declared="binary" if len(exposure.levels) == 2 else "categorical")
        reference, *others = exposure_levels(as_factor, estimation.estimand.reference) or []
        gaps = {name: int(np.isnan(column.values).sum()) for name, column in sample.columns.items()}
        return Bounds(
            outcome=outcome.name,
            event=None if self._event is None else outcome.level_name(self._event),
            possible=(min(self._scores), max(self._scores)),
            comparisons=[self._comparison(sample, (reference, level)) for level in others],
            n=sample.rows,
            dropped=sample.dropped,
            identified=self.is_identified,
            among_selected=bool(self._question.selected),
            people=int(self._people) if self._people and self._people != _COUNTLESS else None,
            gaps={name: count for name, count in gaps.items() if count},
            too_large=self._is_too_large,
            unusable=()
            if self._instrumental
            else tuple(name for one in self._offered() for name in one.instruments),
        )


def _within(found: Range, outer: Range) -> Range:
    """Gaps in its covariates can make an instrument's bounds the wider."""
    low, high = np.clip(found.bounds, *outer.bounds).tolist()
    return Range((low, high), found.ci and (min(found.ci[0], low), max(found.ci[1], high)))
