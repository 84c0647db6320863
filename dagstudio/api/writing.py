"""The report, and scripts that repeat the analysis."""

import os
from pathlib import Path
from typing import Any

from dagstudio.analysis.dataset import Dataset
from dagstudio.api.data import load
from dagstudio.disk import refuse_overwrite
from dagstudio.formats.files import spare_linked_data
from dagstudio.graph import FormatError
from dagstudio.present.report.sections import write_report
from dagstudio.present.scripts import python_code, r_code
from dagstudio.present.scripts.recipe import recipe_for
from dagstudio.present.words import SCRIPTS
from dagstudio.project import Document


def _dataset(model: Document, data: Any, reading: dict[str, Any]) -> Dataset | None:
    if data is None and not reading:
        return Dataset(model) if model.study.source else None
    return Dataset(model, load(data, model, **reading))


def report(model: Document, path: str | os.PathLike[str], data: Any = None, **reading: Any) -> None:
    """HTML or PDF, by the extension. Without `data`, it uses the data that the model is linked to, if any."""
    spare_linked_data(model, Path(path))
    dataset = _dataset(model, data, reading)
    refuse_overwrite(path, dataset.table.path if dataset else None, "the data file")
    write_report(model, dataset, Path(path))


def code(model: Document, package: str, data: Any = None, **reading: Any) -> str:
    if package not in SCRIPTS:
        raise FormatError(f"There is no script for “{package}”. Use one of {', '.join(SCRIPTS)}.")
    script = getattr(r_code if SCRIPTS[package].startswith("R") else python_code, f"{package}_script")
    dataset = _dataset(model, data, reading)
    preface = ["# Save the simulated data as data.csv first."] * bool(dataset and dataset.simulation)
    return "\n".join([*preface, *script(model, recipe_for(dataset)), ""])
