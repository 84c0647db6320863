"""The report, and scripts that repeat the analysis."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dagstudio.analysis import Analysis, overview
from dagstudio.api.loading import load_if_given
from dagstudio.api.options import Choice, Names, names_in, opened
from dagstudio.disk import refuse_overwrite
from dagstudio.formats.files import spare_linked_data
from dagstudio.graph import FormatError
from dagstudio.present.report.contents import write_report
from dagstudio.present.scripts.table import script
from dagstudio.present.words import SCRIPTS, Package
from dagstudio.project import Document
from dagstudio.project.report_sections import SECTIONS


def report(
    model: Document,
    path: str | os.PathLike[str],
    data: Any = None,
    *,
    diagram: Choice = None,
    question: Choice | Sequence[str | int] = None,
    section: Names = None,
    **reading: Any,
) -> None:
    """Writes the diagram, its assumptions and, with data, the checks and estimates as one self-contained file.

    Args:
        model: A document from `read` or `parse`.
        path: It ends in .html, .pdf or .docx.
        data: A pandas data frame or the path of a file. Without it, the model's linked or simulated data, if any.
        diagram: Which of the document's, by name or by number from 1.
        question: One or a list. Without it, those that are ticked for the report.
        section: The sections to write, such as ["participants", "estimates"]. Without it, the document's choice.
        **reading: How to read a file, as for `describe`.

    Raises:
        DagStudioError: If there is no exposure or outcome, or `path` is the data file or cannot be written.

    Example:
        >>> dagstudio.report(dagstudio.parse("dag { x [exposure] y [outcome] x -> y }"), "study.html")
        >>> "Methods paragraph" in open("study.html", encoding="utf-8").read()
        True
    """
    document = opened(model, diagram)
    if sections := names_in(section):
        if unknown := sorted(set(sections) - SECTIONS.keys()):
            raise FormatError(f"The report has no section “{unknown[0]}”. Use any of {', '.join(SECTIONS)}.")
        document = replace(document, report_omits=tuple(key for key in SECTIONS if key not in sections))
    spare_linked_data(document, Path(path))
    table = load_if_given(data, document, reading)
    refuse_overwrite(path, table.path if table else None, "the data file")
    analysis = Analysis(document, table)
    wanted = [question] if isinstance(question, str | int) else question or ()
    chosen = [analysis.of(opened(document, question=one)) for one in wanted]
    write_report(chosen or overview.reported(analysis), Path(path))


def code(
    model: Document,
    package: Package,
    data: Any = None,
    *,
    diagram: Choice = None,
    question: Choice = None,
    **reading: Any,
) -> str:
    """Writes a script that rebuilds the diagram and repeats the estimate with other software.

    Args:
        model: A document from `read` or `parse`.
        package: "dagitty" or "ggdag" for R, and "statsmodels", "dowhy" or "pgmpy" for Python.
        data: A pandas data frame or the path of a file. Without it, the model's linked or simulated data, if any.
        diagram, question: Which of the document's, by name or by number from 1.
        **reading: How to read a file, as for `describe`.

    Returns:
        The script. Where it cannot repeat the estimate, a comment in it says why.

    Raises:
        DagStudioError: If there is no such package, or the data cannot be read.

    Example:
        >>> dagstudio.code(dagstudio.parse("x -> y"), "dagitty").splitlines()[0]
        "g <- dagitty::dagitty('dag {"
    """
    if package not in SCRIPTS:
        raise FormatError(f"There is no script for “{package}”. Use one of {', '.join(SCRIPTS)}.")
    document = opened(model, diagram, question)
    return script(Analysis(document, load_if_given(data, document, reading)), package)
