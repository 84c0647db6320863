"""From rows with gaps to the complete samples that an estimator is given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dagstudio import progress
from dagstudio.causal.missingness import Population, Way
from dagstudio.causal.question import Question
from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.estimators.flexible import FLEXIBLE
from dagstudio.estimation.estimators.flexible_formula import FLEXIBLE_FORMULA
from dagstudio.estimation.estimators.ipw import IPW
from dagstudio.estimation.findings import Finding
from dagstudio.estimation.missing import findings
from dagstudio.estimation.missing.helpers import chosen_helpers
from dagstudio.estimation.missing.weights import Factor, Unrecorded, Weigher, design_columns, having
from dagstudio.estimation.plan import Plan, Task
from dagstudio.estimation.sequential.dropout import Rows
from dagstudio.estimation.survival.follow_up import CENSORED, ENDING, TIME, follow_up_names, named_gaps
from dagstudio.graph import DataError
from dagstudio.stats.imputation.clusters import FEWEST_CLUSTERS, clustered_imputations, own_values
from dagstudio.stats.sample import Sample
from dagstudio.tables.table import Column

_FEWEST_RECORDED = 5  # outcomes in each arm
_FEWEST_IMPUTATIONS = 5
_MANY_ROWS = 5000
_MOSTLY = 0.6
_NEARLY_ALL = 0.9


@dataclass(frozen=True, eq=False)
class Completion:
    recorded: Sample  # the rows that are used, with their gaps
    samples: Sequence[Sample]  # one for each imputation, or just one
    findings: Sequence[Finding] = ()
    unrecorded: Unrecorded | None = (
        None  # With it, the samples' outcome is coded and corrected for those rows.
    )

    @staticmethod
    def of(sample: Sample, *found: Finding) -> "Completion":
        return Completion(sample, [sample], found)

    @property
    def fills_gaps(self) -> bool:
        """Whether it uses rows that are not complete."""
        return self.samples[0] is not self.recorded

    @property
    def confined_to(self) -> tuple[str, ...]:
        """The effect is that among the rows that have these variables."""
        confining = (one for one in self.findings if isinstance(one, findings.AmongRecorded))
        return tuple(name for one in confining for name in one.variables)

    def gaps(self, plan: Plan) -> dict[str, int]:
        """How many of the rows that are used lack each of its columns."""
        columns = self.recorded.columns
        names = [*plan.variables, *(name for name in (ENDING, TIME) if name in columns)]
        counts = {name: int(np.isnan(columns[name].values).sum()) for name in names}
        return named_gaps({name: count for name, count in counts.items() if count}, plan.outcome)

    def tasks(self, task: Task) -> list[Task]:
        return [replace(task, sample=one, is_coded=self.unrecorded is not None) for one in self.samples]


def imputation_count(rows: int, incomplete: float) -> int:
    """One for each per cent of the rows that is incomplete (White et al. 2011), within what a long table can afford."""
    most = 20 if rows <= 2000 else 10 if rows <= 50_000 else _FEWEST_IMPUTATIONS
    return min(max(round(100 * incomplete), _FEWEST_IMPUTATIONS), most)


def as_read(names: Iterable[str], task: Task) -> tuple[str, ...]:
    """A timed outcome may be missing though its own column is not, for want of a time."""
    lacks_time = bool(task.estimand.time) and not having(task.sample, [TIME]).all()
    return tuple("the follow-up" if lacks_time and name == task.plan.outcome else name for name in names)


def _is_slow(task: Task) -> bool:
    """Whether each further imputation would add much to the wait."""
    plan = task.plan
    learns_mediators = bool(plan.mediators) and plan.estimator.name == FLEXIBLE.name
    return plan.estimator is FLEXIBLE_FORMULA or (learns_mediators and task.sample.rows > _MANY_ROWS)


def can_correct(task: Task) -> bool:
    """A corrected outcome may lie outside 0 to 1, so it suits only estimates that are linear in the outcome."""
    estimator = task.plan.estimator
    if task.estimand.time or estimator.strategy not in ("adjustment", "iv") or task.plan.mediators:
        return False
    has_model = "family" in estimator.options and bool(task.plan.adjusted)
    return not has_model or outcome_family(task.sample, task.plan.outcome, task.settings) == "linear"


@dataclass
class Completer:
    """`task` has the plan, and a sample of all rows with every column that the way may draw on."""

    task: Task
    way: Way
    question: Question
    parts: Mapping[str, Sequence[str]]  # the columns of each variable
    found: list[Finding] = field(default_factory=list)

    def _columns(self, variables: Iterable[str]) -> list[str]:
        return [name for variable in variables for name in self.parts.get(variable, ())]

    def _with_gaps(self, names: Iterable[str]) -> list[str]:
        return [name for name in dict.fromkeys(names) if not having(self.task.sample, [name]).all()]

    @property
    def _used(self) -> list[str]:
        return list(dict.fromkeys([*self.task.plan.variables, *dict(self.task.estimand.hold)]))

    def completed(self, lost: Mapping[str, Rows]) -> Completion:
        """The cells in `lost` stay missing."""
        way, task, recorded = self.way, self.task, self.task.sample
        outcome = task.plan.outcome
        self._check_gaps()
        factors = [
            (tuple(self._columns(one.variables)), tuple(self._columns(one.given))) for one in way.weights
        ]
        filled = self._with_gaps(self._columns(name for one in way.imputations for name in one.variables))
        known = self._columns(name for one in way.imputations for name in (*one.needs, *one.may_use))
        # Of a variable's several columns, the complete ones say much about the others.
        own = self._columns(name for one in way.imputations for name in one.variables)
        known += [name for name in own if name not in filled]
        if any(one.assumed for one in way.steps):
            filled, known, factors = self._narrowed(filled, known, factors)
        if outcome in filled and (task.estimand.time or (not factors and can_correct(task))):
            filled.remove(outcome)
            # What later weights are for still has its gaps.
            whole = [name for name in (*self._used, *known) if not (factors and self._with_gaps([name]))]
            given = tuple(name for name in dict.fromkeys([*whole, *filled]) if name != outcome)
            factors.insert(0, ((outcome,), given))
        corrects = [names for names, _ in factors] == [(outcome,)] and can_correct(task)
        if corrects and self._with_gaps(name for name in factors[0][1] if name not in filled):
            corrects = False
        if way.population is not Population.EVERYONE:
            self.found.append(findings.AmongRecorded(way.dropped))
        samples = self._imputed(filled, known, lost) if filled else [recorded]
        if not factors:
            return Completion(recorded, samples, self.found)
        return self._weighted(samples, factors, corrects)

    def _narrowed(
        self, filled: list[str], known: list[str], factors: list[Factor]
    ) -> tuple[list[str], list[str], list[Factor]]:
        """Where gaps are only assumed to be explained by everything else, most of that is of no help."""
        drawn = [one for one in self.way.weights if not one.assumed]
        needed = {*self._used, *self._columns(name for one in drawn for name in one.given)}
        for step in self.way.imputations:
            needed.update(() if step.assumed else self._columns([*step.variables, *step.needs]))
        given = [name for _, names in factors for name in names]
        offered = [name for name in dict.fromkeys([*filled, *known, *given]) if name not in needed]
        kept = needed | set(chosen_helpers(self.task.sample, offered, self._with_gaps(self._used)))

        def narrow(names: Iterable[str]) -> list[str]:
            return [name for name in names if name in kept]

        return narrow(filled), narrow(known), [(names, tuple(narrow(given))) for names, given in factors]

    def _check_gaps(self) -> None:
        task, exposure = self.task, self.task.exposure
        arms = exposure.levels[:30] if exposure.is_factor else ()
        for name in self._with_gaps(self._used):
            present = having(task.sample, [name])
            if name != task.plan.outcome and _clusters_lack(task.sample, name):
                self.found.append(findings.ClustersLack(name))
            if is_sparse := present.mean() < 1 - _MOSTLY:
                self.found.append(findings.MostlyMissing(name, float(1 - present.mean())))
            for level in arms:
                own, title = present[exposure.values == level], exposure.level_name(level)
                is_scarce = own.mean() < 1 - _NEARLY_ALL
                if (is_scarce or name == task.plan.outcome) and own.sum() < min(_FEWEST_RECORDED, len(own)):
                    count = f"Only {own.sum()}" if own.any() else "None"
                    raise DataError(
                        f"{count} of the rows with “{exposure.name}” = {title} {'have' if own.sum() > 1 else 'has'} "
                        f"“{name}”, so nothing shows what it is like in that arm."
                    )
                if is_scarce and not is_sparse:
                    self.found.append(findings.MostlyMissing(name, float(1 - own.mean()), title))
        if task.estimand.time and task.estimand.horizon:
            endings = task.sample.columns[ENDING].values[
                task.sample.columns[TIME].values < task.estimand.horizon
            ]
            if np.isnan(endings).any() and not (endings == CENSORED).any():
                self.found.append(findings.BlanksTakenAsEvents(int(np.isnan(endings).sum())))

    def _in_causal_order(self, names: Iterable[str]) -> list[str]:
        """What is complete, and follows neither the exposure nor a gap, needs no model, so it comes first. The outcome comes last."""
        question, task = self.question, self.task
        variable_of = {name: variable for variable, parts in self.parts.items() for name in parts}
        structure = question.structure
        names = [name for name in dict.fromkeys(names) if name != task.plan.outcome]
        gaps = structure.encode(variable_of[name] for name in self._with_gaps(names))
        later = structure.descendants(question.exposures)
        # A cause that acts through a curve is modelled badly from its effect, and an instrument is such an effect.
        modelled = structure.descendants(gaps) | structure.encode(
            task.plan.variables_of(task.plan.instruments)
        )

        def place(name: str) -> tuple[bool, bool, bool, int]:
            node, is_instrument = structure.encode([variable_of[name]]), name in task.plan.instruments
            return (
                bool(node & later),
                bool(node & modelled),
                is_instrument,
                structure.ancestors(node).bit_count(),
            )

        causes = sorted(names, key=place)
        return [*causes, *(follow_up_names(task.estimand)[::-1] or [task.plan.outcome])]

    def _imputed(self, filled: list[str], known: list[str], lost: Mapping[str, Rows]) -> list[Sample]:
        task, sample = self.task, self.task.sample
        count = imputation_count(sample.rows, 1 - float(having(sample, filled).mean()))
        samples = [sample] * (_FEWEST_IMPUTATIONS if _is_slow(task) else count)
        steps = [self._columns((*one.variables, *one.needs, *one.may_use)) for one in self.way.imputations]
        # A later step may use less than an earlier one did, as more would make its gaps informative.
        for step, allowed in zip(self.way.imputations, steps, strict=True):
            own = [name for name in self._columns(step.variables) if name in filled]
            if not own:
                continue
            order = self._in_causal_order(name for name in allowed if name in (*filled, *known))
            groups = [samples] if samples[0] is samples[-1] else [[one] for one in samples]
            samples = [
                _filled(group[0], {name: fills[name] for name in own}, lost)
                for number, group in enumerate(groups)
                for fills in clustered_imputations(
                    _inputs(group[0], order),
                    task.plan.exposures[0],
                    len(group),
                    task.settings.seed + number,
                    sample.clusters,
                )
            ]
        helpers = [name for name in dict.fromkeys([*filled, *known]) if name not in self._used]
        kept = tuple(
            name for name in filled if name not in lost or (~having(sample, [name]) & ~lost[name]).any()
        )
        self.found.append(findings.Imputed(kept or tuple(filled), len(samples), tuple(helpers)))
        return samples

    def _weighted(self, samples: list[Sample], factors: list[Factor], corrects: bool) -> Completion:
        task = self.task
        outcome, exposure = task.plan.outcome, task.plan.exposures[0]
        given = [name for _, names in factors for name in names]
        # The textbook's weighting has logistic weights for dropout too. Its form says nothing of further variables.
        is_textbook = task.plan.estimator is IPW and set(given) <= set(self._used)
        is_textbook &= not task.estimand.time
        timed = outcome if task.estimand.time else None
        weigher = Weigher(task.settings.seed, task.settings.form if is_textbook else None, timed)
        counted: Iterator[Sample] = progress.counting("Weighting for the gaps", samples)
        unrecorded = None
        if corrects:
            given = [name for name in dict.fromkeys([*self._used, *given]) if name != outcome]
            pairs = [
                weigher.corrected(replace(task, sample=one).coded().sample, outcome, exposure, given)
                for one in counted
            ]
            samples, unrecorded = [sample for sample, _ in pairs], pairs[0][1]
        else:
            samples = [weigher.weighted(one, factors) for one in counted]
        weighted = tuple(name for names, _ in factors for name in names)
        if timed in weighted:
            halves = {"the status": (ENDING, TIME), "the follow-up time": (TIME, ENDING)}
            for title, (known, lacking) in halves.items():
                if (having(task.sample, [known]) & ~having(task.sample, [lacking])).any():
                    given.insert(0, title)
        remark = findings.Reweighted(
            as_read(weighted, task), tuple(dict.fromkeys(given)), corrects and not is_textbook
        )
        return Completion(task.sample, samples, [*self.found, remark, *weigher.doubts.values()], unrecorded)


def _clusters_lack(sample: Sample, name: str) -> bool:
    """Whether it is a property of the cluster that some lack, and too few have for a model of the clusters."""
    values = None if sample.clusters is None else own_values(sample.columns[name], sample.clusters)
    return values is not None and bool(np.isnan(values).any() and np.isfinite(values).sum() < FEWEST_CLUSTERS)


def _inputs(sample: Sample, order: Sequence[str]) -> list[Column]:
    return [*design_columns(sample), *(sample.columns[name] for name in order)]


def _filled(sample: Sample, fills: Mapping[str, np.ndarray], lost: Mapping[str, Rows]) -> Sample:
    for name, drawn in fills.items():
        values = sample.columns[name].values.copy()
        values[np.isnan(values)] = drawn
        if name in lost:
            values[lost[name]] = np.nan
        sample = sample.with_column(replace(sample.columns[name], values=values))
    return sample
