"""Where the results came from: the searches, the software, the data and the settings."""

import platform
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import msgspec

import dagstudio
from dagstudio.analysis import Analysis
from dagstudio.formats import dagitty
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Verbatim
from dagstudio.present.report.methods import searched
from dagstudio.present.searches import run_title
from dagstudio.present.selection import selection_warnings
from dagstudio.present.words import Words, counted
from dagstudio.project import Document, StudyQuestion, edits, mechanisms
from dagstudio.project.changed_settings import changed_settings
from dagstudio.project.origins import columns_of
from dagstudio.project.settings import Pair, Run, revised
from dagstudio.stats.learners import tree_library


def _knowledge(document: Document, run: Run) -> str:
    """A run speaks of columns, and the report of variables."""
    known, words = run.knowledge, Words(document.labels)
    names = {title: words.name(name) for name, title in columns_of(document, run).items()}

    def named(titles: Sequence[str], between: str) -> str:
        return between.join(names.get(title, title) for title in titles)

    parts = {
        "Time order": " before ".join(named(tier, ", ") for tier in known.tiers) * (len(known.tiers) > 1),
        "Experiments": ", ".join(
            f"{names.get(name, name)} set where {run.settings.regime} is {level}"
            for level, name in run.settings.intervened
        ),
        "Start": "the drawn diagram" if run.settings.from_diagram else "",
        "Required": ", ".join(named(arrow, " → ") for arrow in known.required),
        "Forbidden": ", ".join(named(arrow, " → ") for arrow in known.forbidden),
    }
    return "\n".join(f"{title}: {text}" for title, text in parts.items() if text) or "None"


def searches(document: Document) -> Iterator[Block]:
    if sentence := searched(document):
        yield from (Heading("Causal discovery"), Paragraph(sentence))
    rows = [
        (
            f"{run_title(run)}, seed {run.settings.seed}",
            f"{counted(len(run.edges), 'edge')} from {counted(run.rows, 'row')}"
            + f"; stability over {run.settings.bootstrap} half-samples" * bool(run.stability),
            _knowledge(document, run),
        )
        for run in document.discovery.runs
    ]
    if rows:
        yield Grid(["Search", "Result", "Background knowledge"], rows)


def _by_column(pairs: tuple[Pair, ...]) -> str:
    codes: dict[str, list[str]] = {}
    for column, code in pairs:
        codes.setdefault(column, []).append(code)
    return "; ".join(f"{', '.join(listed)} in {column}" for column, listed in codes.items())


def _software(with_data: bool) -> str:
    used = [f"DAG Studio {dagstudio.__version__}", f"Python {platform.python_version()}"]
    if with_data:
        libraries = ("numpy", "scipy", "lightgbm" if tree_library() else "scikit-learn")
        used += [f"{name} {version(name)}" for name in libraries]
    return ", ".join(used)


def _setting_text(value: object) -> str:
    match value:
        case bool():
            return "yes"
        case float():
            return f"{value:.15g}"
        case tuple():
            return ", ".join(" = ".join(part) if isinstance(part, tuple) else part for part in value)
    return str(value) or "none"


def _settings(question: StudyQuestion) -> str:
    """Those that differ from their defaults, and the seed."""
    chosen = changed_settings(question) | {"seed": question.settings.seed}
    return "; ".join(f"{key.replace('_', ' ')}: {_setting_text(value)}" for key, value in chosen.items())


def _preparation(analyses: Sequence[Analysis]) -> Iterator[tuple[str, str]]:
    table = analyses[0].dataset.table
    for step in table.steps:
        if step.name:
            yield "Derived column", f"{step.name} = {step.expression}"
    for name, titles in analyses[0].dataset.measures.items():
        if len(titles) > 1:
            yield "Several columns", f"{name} is measured by {', '.join(titles)}"
    for applied in table.filters:
        yield "Rows", applied.sentence
    warnings = (
        warning.text
        for analysis in analyses
        for warning in selection_warnings(analysis.document, analysis.dataset.bound, table.filters)
    )
    yield "Selection", " ".join(dict.fromkeys(warnings))


def repeating(analyses: Sequence[Analysis]) -> Iterator[Block]:
    document, simulation = analyses[0].document, analyses[0].simulation
    dataset = analyses[0].dataset if analyses[0].has_data else None
    yield Heading("To repeat this analysis")
    facts = [("Software", _software(dataset is not None))]
    if dataset:
        source = (
            f"Simulated with seed {simulation.seed}"
            if simulation
            else Path(dataset.table.path).name or "A data frame"
        )
        reading, filters = dataset.table.reading, dataset.table.filters
        choices = msgspec.to_builtins(revised(reading, missing_in=(), real_in=()))
        chosen = ", ".join(f"{key} = {value!r}" for key, value in choices.items())
        on_filters = [applied.sentence for applied in dataset.table.filters]
        facts += [
            ("Data", f"{source}; {counted(filters[0].before if filters else dataset.table.rows, 'row')}"),
            ("Fingerprint", dataset.table.fingerprint),
            ("Read with", chosen),
            ("Missing codes", _by_column(reading.missing_in)),
            ("Confirmed as real values", _by_column(reading.real_in)),
            *_preparation(analyses),
            ("Notes on reading", " ".join(note for note in dataset.table.notes if note not in on_filters)),
        ]
        for number, analysis in enumerate(analyses, 1):
            title = "Settings" if len(analyses) == 1 else f"Settings of question {number}"
            facts.append((title, _settings(analysis.document.question)))
    if len(document.diagrams) > 1:
        facts.append(("Version of the diagram", document.diagram.name))
    yield Grid(["", ""], [fact for fact in facts if fact[1]])
    bare = edits.update_edges(
        edits.update_variables(document, document.nodes, notes=""), document.edges, notes=""
    )
    yield Verbatim(dagitty.write(replace(bare, notes="")))
    if simulation and not mechanisms.are_current(simulation.model, document):
        yield Paragraph("The data were simulated from this model:")
        yield Verbatim(dagitty.mechanism_text(simulation.model))
