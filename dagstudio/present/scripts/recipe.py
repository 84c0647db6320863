"""What a script needs to know to repeat an estimate, in no particular language."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from dagstudio.analysis.dataset import Dataset
from dagstudio.estimation.adjustment import outcome_family
from dagstudio.estimation.contrasts import event_level, exposure_levels
from dagstudio.estimation.plan import Task
from dagstudio.estimation.table import estimator_named
from dagstudio.project.binding import loosely
from dagstudio.project.question import Family
from dagstudio.project.settings import Reading
from dagstudio.tables.cells import MISSING
from dagstudio.tables.formats import READERS
from dagstudio.tables.missing_codes import as_numbers
from dagstudio.tables.preparing.operation import Step
from dagstudio.tables.table import Column, Origin, Table


@dataclass(frozen=True)
class Term:
    """A column under a plain name of the script's own, so that no user's text gets into a formula."""

    symbol: str
    variable: str
    column: str
    factor: bool = False
    squared: bool = False
    one: str | float | None = None  # of a binary exposure or outcome: the value that counts as 1
    caseless: bool = False  # “South” and “south” are one level.
    logical: bool = False
    text: bool = False


@dataclass(frozen=True)
class Source:
    """A column of the file."""

    column: str
    place: int  # from 0
    is_text: bool
    missing: list[str] | list[float]
    is_date: bool = False

    @property
    def reader(self) -> str:
        """The script's function for it."""
        return "days" if self.is_date else "text" if self.is_text else "number"


@dataclass(frozen=True)
class Recipe:
    path: str
    reading: Reading
    origin: Origin
    method: str
    family: Family
    exposure: Term
    outcome: Term
    covariates: list[Term]
    instruments: list[Term]
    weights: str | None
    estimate: float
    steps: list[Step]
    inputs: list[Column]  # the file's columns that the steps use
    is_shown: bool = True  # Otherwise it is a cross-check of the estimate that DAG Studio shows.

    @property
    def title(self) -> str:
        return "The estimate" if self.is_shown else "The cross-check"

    @property
    def claim(self) -> Iterator[str]:
        """Comments that say which number the code under them gives."""
        method = estimator_named(self.method).phrase
        if self.is_shown:
            yield comment(
                f"This repeats the estimate that DAG Studio shows, {self.estimate:.7g}, by {method}."
            )
        else:
            yield comment("This is a cross-check, and does not repeat the estimate that DAG Studio shows.")
            yield comment(f"It uses the same variables on the complete rows, by {method}.")
            yield comment(f"With that method and those rows, DAG Studio gives {self.estimate:.7g}.")

    @property
    def logical_columns(self) -> set[str]:
        return {column.name for column in self.inputs if _is_logical(column)}

    @property
    def used_columns(self) -> list[str]:
        """Those that a row must have."""
        return list(dict.fromkeys(filter(None, [*(term.column for term in self.terms), self.weights])))

    @property
    def suffix(self) -> str:
        suffix = Path(self.path).suffix.lower()
        return ".csv" if READERS.get(suffix, READERS[".csv"]) == READERS[".csv"] else suffix

    @property
    def number_clutter(self) -> str:
        """A regular expression for what is written in a number and is no part of it."""
        return "[%$€£' .]" if self.reading.decimal == "," else "[%$€£' ,]"

    @property
    def sources(self) -> list[Source]:
        """Columns are taken by place, as the reader may have tidied their headers."""
        is_text = {term.column: term.text or term.logical for term in self.terms}
        if self.weights:
            is_text.setdefault(self.weights, False)
        for column in self.inputs:
            is_text.setdefault(column.name, column.is_text or column.is_date or _is_logical(column))
        derived = {step.name for step in self.steps}
        return [self._source(column, text) for column, text in is_text.items() if column not in derived]

    def _source(self, column: str, is_text: bool) -> Source:
        codes = self.origin.missing[column]
        if not is_text:
            return Source(column, self.origin.places[column], False, list(dict.fromkeys(as_numbers(codes))))
        real = [code for name, code in self.reading.real_in if loosely(name) == loosely(column)]
        usual = [spelling for spelling in MISSING if spelling not in real]
        is_date = any(one.is_date for one in self.inputs if one.name == column)
        return Source(
            column, self.origin.places[column], True, list(dict.fromkeys([*usual, *codes])), is_date
        )

    @property
    def terms(self) -> list[Term]:
        return [self.exposure, self.outcome, *self.covariates, *self.instruments]


def _is_logical(column: Column) -> bool:
    return not column.is_text and {label.lower() for label in column.value_labels.values()} == {
        "false",
        "true",
    }


def _inputs(table: Table) -> list[Column]:
    derived = {step.name for step in table.steps}
    used = dict.fromkeys(name for step in table.steps for name in step.operation.columns)
    return [table.columns[name] for name in used if name not in derived]


def _origin(table: Table) -> Origin:
    """Data with no file are taken to be saved as a plain CSV."""
    if table.path:
        return table.origin
    derived = {step.name for step in table.steps}
    places = {name: place for place, name in enumerate(table.columns) if name not in derived}
    missing = {name: table.origin.missing.get(name, ()) for name in table.columns}
    return Origin(places, missing, width=len(places), lines_above=1)


def recipe_of(dataset: Dataset, task: Task) -> Recipe:
    plan, sample, estimand, settings = task.plan, task.sample, task.estimand, task.settings
    exposure, outcome = sample.columns[plan.exposures[0]], sample.columns[plan.outcome]
    levels, family = (
        exposure_levels(exposure, estimand.reference),
        outcome_family(sample, plan.outcome, settings),
    )

    def term(symbol: str, column: Column, one: float | None = None, covariate: bool = False) -> Term:
        value = None if one is None else column.level_name(one) if column.is_text else one
        factor = one is None and column.is_factor
        squared = covariate and not factor and settings.form == "quadratic" and len(column.levels) > 2
        spellings = {label.lower() for label in column.value_labels.values()}
        caseless = column.is_text and len(spellings) == len(column.value_labels)
        return Term(
            symbol,
            *dataset.sources[column.name],
            factor,
            squared,
            value,
            caseless,
            _is_logical(column),
            column.is_text,
        )

    return Recipe(
        dataset.table.path or "data.csv",
        dataset.table.reading,
        _origin(dataset.table),
        plan.estimator.name,
        family,
        term("x", exposure, levels[1] if levels else None),
        term("y", outcome, event_level(outcome, estimand.event) if outcome.kind == "binary" else None),
        [
            term(f"z{number}", sample.columns[name], covariate=True)
            for number, name in enumerate(plan.adjusted, 1)
        ],
        [term(f"i{number}", sample.columns[name]) for number, name in enumerate(plan.instruments, 1)],
        settings.weights and dataset.table.find(settings.weights).name,
        task.run().contrasts[0].estimate,
        list(dataset.table.steps),
        _inputs(dataset.table),
    )


DIFFERS = (
    "This differs from the number in DAG Studio. Check that the data are the same, and are read the same way."
)


def comment(text: str) -> str:
    return "# " + " ".join(text.split())
