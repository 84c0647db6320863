"""Each feature as a command, and as a call of the API."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

import dagstudio
from benchmarks.sweep.names import DERIVED, FILTER, QUESTIONS, RESAMPLES, Case, queries


class Feature(NamedTuple):
    title: str
    command: tuple[object, ...]
    call: Callable[[], object]


def features(case: Case) -> Iterator[Feature]:
    if not case.data_only:
        yield from _of_the_diagram(case)
    if case.rows:
        yield from _of_the_data(case)


def _of_the_diagram(case: Case) -> Iterator[Feature]:
    path, model = case.project, dagstudio.read(case.project)

    def converting(title: str, name: str, *options: str, **keywords: object) -> Feature:
        target = case.folder / name
        return Feature(
            title, ("convert", path, target, *options), partial(dagstudio.write, model, target, **keywords)
        )

    yield converting("Lay out", "again.dagitty", "--layout", "auto", layout="auto")
    yield converting("Save", "again.dagstudio")
    yield converting("Export as DOT", "study.dot")
    for kind in ("SVG", "PDF", "PNG"):
        yield converting(f"Figure as {kind}", f"figure.{kind.lower()}")
    yield Feature(
        "Everything the diagram implies",
        ("analyze", path, "--json"),
        lambda: dagstudio.analyze(model).to_json(),
    )
    yield Feature(
        "Derived graph", ("convert", path, "-", "--view", "moral"), partial(dagstudio.view, model, "moral")
    )
    for title, query in queries(model.graph.roles).items():
        yield Feature(title, ("identify", path, query), partial(dagstudio.identify, model, query))
    yield Feature(
        "Compare versions",
        ("compare", path, case.other_version),
        partial(dagstudio.compare, model, dagstudio.read(case.other_version)),
    )
    yield Feature("Table of questions", ("questions", path), partial(dagstudio.questions, model))
    yield Feature(
        "Every variable as the exposure",
        ("questions", path, "--every-exposure"),
        partial(dagstudio.questions, model, every_exposure=True),
    )


def _of_the_data(case: Case) -> Iterator[Feature]:
    """A command reads the file each time, while the API is mostly given a frame."""
    path, data, model = case.project, case.data, dagstudio.read(case.project)

    def estimating(title: str, *options: str, **keywords: object) -> Feature:
        return Feature(
            title, ("estimate", path, data, *options), partial(dagstudio.estimate, model, frame, **keywords)
        )

    frame = pd.read_csv(data, engine="pyarrow")
    yield Feature(
        "Simulate",
        ("simulate", path, "--rows", case.rows, "-o", case.folder / "simulated.csv"),
        partial(dagstudio.simulate, model, case.rows),
    )
    yield Feature("Read the data", ("describe", data), partial(dagstudio.describe, data))
    yield Feature(
        "Prepare the data",
        ("describe", data, "--derive", *DERIVED, "--where", FILTER),
        partial(dagstudio.describe, frame, derive=[DERIVED], where=FILTER),
    )
    yield Feature("Check", ("check", path, data), partial(dagstudio.check, model, frame))
    for title in QUESTIONS:
        yield estimating(title, "--question", title, question=title)
    yield estimating("Refute", "--refute", refute=True)
    yield estimating("Sensitivity", "--sensitivity", sensitivity=True)
    gaps = pd.read_csv(case.data_with_gaps, engine="pyarrow")
    yield Feature(
        "Missing values", ("estimate", path, case.data_with_gaps), partial(dagstudio.estimate, model, gaps)
    )
    yield Feature("Discover", ("discover", data), partial(dagstudio.discover, frame))
    yield Feature(
        "Stability",
        ("discover", data, "--bootstrap", RESAMPLES),
        partial(dagstudio.discover, frame, bootstrap=RESAMPLES),
    )
    for kind, name in (("HTML", "report.html"), ("PDF", "report.pdf"), ("Word", "report.docx")):
        target = case.folder / name
        yield Feature(
            f"Report as {kind}",
            ("report", path, data, "-o", target),
            partial(dagstudio.report, model, target, frame),
        )
    yield Feature(
        "Script",
        ("code", path, data, "--for", "statsmodels"),
        partial(dagstudio.code, model, "statsmodels", data),
    )
