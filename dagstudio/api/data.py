"""The functions that take data: a data frame, or the path of a file."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from dagstudio.analysis.dataset import Dataset, table_of
from dagstudio.api.analysis import Names, names_in, with_roles
from dagstudio.checks.check import CheckResult
from dagstudio.estimation.estimate import EstimateResult
from dagstudio.graph import DataError, Graph
from dagstudio.project import Document, edits, proposals
from dagstudio.project.settings import DiscoverySettings, Knowledge, Reading, Run, Simulation, overridden
from dagstudio.simulation.model import StructuralModel
from dagstudio.tables.summary import Description
from dagstudio.tables.table import Table

READING_OPTIONS = (*Reading.__struct_fields__, "categorical", "continuous")


def load(
    data: Any,
    model: Document | None = None,
    *,
    categorical: Names = None,
    continuous: Names = None,
    **options: Any,
) -> Table:
    """Where `data` is the model's own linked file, or None, the model's reading choices are the defaults."""
    link = model.study.data if model else None
    is_path = isinstance(data, str | os.PathLike)
    own = link if link and (data is None or (is_path and os.path.abspath(data) == link.path)) else None
    missing = tuple(map(str, names_in(options.pop("missing", None)))) or None
    missing_in, real_in = (_column_codes(key, options.pop(key, None)) for key in ("missing_in", "real_in"))
    reading = overridden(own.reading if own else Reading(), options | {"missing": missing})
    reading = reading.settling(missing_in, real_in)
    if data is None and model and not (own and not model.study.simulation):
        table = table_of(model.study.simulation)
    elif own or is_path:
        from dagstudio.tables.loading import load as load_file

        table = load_file(Path(own.path if own else data), reading)
        table = table.with_kinds(kind for kind in (own.kinds if own else ()) if kind[0] in table.columns)
        if own and own.fingerprint not in ("", table.fingerprint):
            table = replace(
                table, notes=[*table.notes, "The data file has changed since the document was linked to it."]
            )
    elif isinstance(data, Table):
        table = data
    elif hasattr(data, "iloc") and hasattr(data, "columns"):
        from dagstudio.tables.binary_files import from_frame

        table = from_frame(data, reading)
    else:
        raise DataError("The data must be a pandas data frame or the path of a file.")
    for name, _ in (*missing_in, *real_in):
        table.find(name)  # A misspelt column would leave its codes in.
    return table.with_kinds(
        [
            *((name, "categorical") for name in names_in(categorical)),
            *((name, "continuous") for name in names_in(continuous)),
        ]
    )  # type: ignore[list-item,unused-ignore]


def _column_codes(option: str, pairs: Any) -> list[tuple[str, str]]:
    pairs = list(pairs or ())
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise DataError(f"{option} must be a list of pairs of a column and a code, such as [('age', 99)].")
    return [(str(column), str(code)) for column, code in pairs]


def _reading(options: dict[str, Any]) -> dict[str, Any]:
    """Takes the options that are about reading out of `options`."""
    return {key: options.pop(key) for key in READING_OPTIONS if key in options}


def describe(data: Any, **reading: Any) -> Description:
    return load(data, **reading).describe()


def simulate(model: Document, rows: int = 1000, seed: int = 1, do: Mapping[str, float] | None = None) -> Any:
    """A pandas data frame."""
    from dagstudio.tables.writing import to_frame

    return to_frame(simulated_table(model, rows, seed, do))


def simulated_table(model: Document, rows: int, seed: int, do: Mapping[str, float] | None) -> Table:
    checked = overridden(Simulation(""), {"rows": rows, "seed": seed})
    return StructuralModel(model).sample(checked.rows, checked.seed, do)


def check(
    model: Document, data: Any = None, *, test: str | None = None, seed: int = 1, **reading: Any
) -> CheckResult:
    chosen = overridden(DiscoverySettings(), {"test": test or model.study.test, "seed": seed})
    return Dataset(model, load(data, model, **reading)).check(chosen.test, chosen.seed)


def estimate(
    model: Document,
    data: Any = None,
    *,
    exposure: Names = None,
    outcome: Names = None,
    adjust: Names = None,
    effect: str | None = None,
    instrument: Names = None,
    hold: Mapping[str, object] | None = None,
    reference: object = None,
    event: object = None,
    allow_biased: bool = False,
    refute: bool = False,
    sensitivity: bool = False,
    **options: Any,
) -> EstimateResult:
    """Options that are left out take the model's saved settings."""
    table = load(data, model, **_reading(options))
    model = replace(
        edits.with_roles(model, with_roles(model, exposure, outcome, adjust).roles),
        study=overridden(model.study, {"effect": effect}),
    )
    held = hold and tuple((name, str(value)) for name, value in hold.items())
    options |= {
        "instrument": tuple(names_in(instrument)) or None,
        "hold": held or None,
        **{
            key: str(level)
            for key, level in (("reference", reference), ("event", event))
            if level is not None
        },
    }
    estimation = Dataset(model, table).estimation(
        overridden(model.study.estimate, options), adjust is not None, allow_biased
    )
    result = replace(estimation.result, refutations=estimation.refutations if refute else [])
    if sensitivity:
        result = replace(
            result,
            sensitivity=estimation.sensitivity,
            robustness_value=estimation.sensitivity.robustness_value,
        )
    return result


@dataclass(frozen=True)
class Stability:
    a: str
    b: str
    frequency: float  # of any edge between them
    edges: dict[str, float]  # by kind, read from a to b


@dataclass(frozen=True)
class DiscoveryResult:
    graph: Graph
    algorithm: str | None
    test: str | None
    score: str | None
    n: int
    dropped: int
    notes: list[str]
    conflicts: list[tuple[str, str]]
    stability: list[Stability] | None
    run: Run = field(repr=False)


def discover(
    data: Any,
    *,
    forbid: Iterable[Sequence[str]] | None = None,
    require: Iterable[Sequence[str]] | None = None,
    tier: Iterable[Names] | None = None,
    columns: Names = None,
    scheduler: str | None = None,
    **options: Any,
) -> DiscoveryResult:
    from dagstudio.discovery.discover import discover as search

    table = load(data, **_reading(options))

    def found(groups: Iterable[Names] | None) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(table.find(name).name for name in names_in(group)) for group in groups or ())

    knowledge = overridden(
        Knowledge(), {"tiers": found(tier), "required": found(require), "forbidden": found(forbid)}
    )
    run = search(
        table,
        overridden(DiscoverySettings(), options | {"columns": found([columns])[0]}),
        knowledge,
        scheduler,
    )
    ways: dict[tuple[str, str], dict[str, float]] = {}
    for tail, kind, head, share in run.stability:
        spelled = str(kind) if tail < head else kind[::-1].replace(">", "<")
        ways.setdefault((min(tail, head), max(tail, head)), {})[spelled] = share
    stability = sorted(
        (Stability(*pair, round(sum(kinds.values()), 12), kinds) for pair, kinds in ways.items()),
        key=lambda s: -s.frequency,
    )
    settings = run.settings
    return DiscoveryResult(
        proposals.graph_of(run), settings.algorithm, settings.test, settings.score, run.rows, table.rows - run.rows,
        list(run.notes), list(run.conflicts), stability if settings.bootstrap else None, run,
    )  # fmt: skip


def effect_range(
    graph: Graph | Document, data: Any, exposure: str, outcome: str, **reading: Any
) -> list[Any]:
    """The effect in each member of a CPDAG, as `parents` of the exposure and an `estimate`."""
    from dagstudio.discovery.ida import possible_effects

    dataset = Dataset(graph if isinstance(graph, Document) else Document.of(graph), load(data, **reading))
    return possible_effects(
        dataset.document.graph,
        {name: dataset.usable(name) for name in dataset.document.nodes},
        exposure,
        outcome,
    )
