"""Where the results came from: the searches, the software, the data and the settings."""

import platform
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import msgspec

import dagstudio
from dagstudio.analysis.dataset import Dataset
from dagstudio.formats import dagitty
from dagstudio.present.report.blocks import Block, Grid, Heading, Paragraph, Verbatim
from dagstudio.present.report.methods import searched
from dagstudio.present.words import counted, run_title
from dagstudio.project import Document
from dagstudio.project.settings import Pair, Run, revised


def _knowledge(run: Run) -> str:
    known = run.knowledge
    parts = {
        "Time order": " before ".join(", ".join(tier) for tier in known.tiers) * (len(known.tiers) > 1),
        "Required": ", ".join(map(" → ".join, known.required)),
        "Forbidden": ", ".join(map(" → ".join, known.forbidden)),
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
            _knowledge(run),
        )
        for run in document.study.runs
    ]
    if rows:
        yield Grid(["Search", "Result", "Background knowledge"], rows)


def _by_column(pairs: tuple[Pair, ...]) -> str:
    codes: dict[str, list[str]] = {}
    for column, code in pairs:
        codes.setdefault(column, []).append(code)
    return "; ".join(f"{', '.join(listed)} in {column}" for column, listed in codes.items())


def repeating(document: Document, dataset: Dataset | None) -> Iterator[Block]:
    study = document.study
    yield Heading("To repeat this analysis")
    facts = [("Software", f"DAG Studio {dagstudio.__version__}, Python {platform.python_version()}")]
    if dataset:
        facts[0] = (
            "Software",
            facts[0][1] + "".join(f", {name} {version(name)}" for name in ("numpy", "scipy", "statsmodels")),
        )
        source = (
            f"Simulated with seed {dataset.simulation.seed}"
            if dataset.simulation
            else Path(dataset.table.path).name or "A data frame"
        )
        reading = dataset.table.reading
        choices = msgspec.to_builtins(revised(reading, missing_in=(), real_in=()))
        chosen = ", ".join(f"{key} = {value!r}" for key, value in choices.items())
        facts += [
            ("Data", f"{source}; {counted(dataset.table.rows, 'row')}"),
            ("Fingerprint", dataset.table.fingerprint),
            ("Read with", chosen),
            ("Missing codes", _by_column(reading.missing_in)),
            ("Confirmed as real values", _by_column(reading.real_in)),
            ("Notes on reading", " ".join(dataset.table.notes)),
        ]
        facts.append(
            (
                "Settings",
                ", ".join(
                    f"{key} = {value}"
                    for key, value in msgspec.structs.asdict(study.estimate).items()
                    if value or key == "seed"
                ),
            )
        )
    yield Grid(["", ""], [fact for fact in facts if fact[1]])
    bare = {name: replace(info, notes="") for name, info in document.nodes.items()}
    links = {edge: replace(info, notes="") for edge, info in document.edges.items()}
    yield Verbatim(dagitty.write(replace(document, nodes=bare, edges=links, notes="")))
    if dataset and dataset.simulation and dataset.simulation.model != dagitty.mechanism_text(document):
        yield from (
            Paragraph("The data were simulated from this model:"),
            Verbatim(dataset.simulation.model),
        )
