"""The functions that describe data, simulate them and check a model against them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from dagstudio.analysis import Analysis
from dagstudio.api.loading import load
from dagstudio.api.options import Choice, opened
from dagstudio.checks.check import Checks
from dagstudio.present.checks import method_text, summary
from dagstudio.present.threats import Violation, Violations
from dagstudio.present.words import Words
from dagstudio.project import Document, mechanisms
from dagstudio.project.learned import is_learned
from dagstudio.project.settings import CheckSettings, overridden
from dagstudio.simulation.model import StructuralModel
from dagstudio.tables.summary import Description
from dagstudio.tables.table import Table


def describe(data: Any, **reading: Any) -> Description:
    """Lists the rows and columns of a table, as they are read.

    Args:
        data: A pandas data frame, or the path of a file.
        **reading: `categorical` and `continuous` name columns. `missing` lists codes for all columns, and
            `missing_in` and `real_in` pairs of a column and a code. `sheet`, `encoding`, `separator`, `decimal`
            and `header_row` overrule what is worked out from the file. `derive` lists pairs of a new column's name
            and its expression, and `where` is a condition that the rows must meet, or a list of them.
            `measure` lists pairs of a variable and a column that measures it; a variable may come several times.

    Returns:
        The number of `rows`, the `columns` with their kinds, gaps and problems, and `notes` on the reading.

    Raises:
        DagStudioError: If the file cannot be read, or could be read in several ways.

    Example:
        >>> import pandas
        >>> described = dagstudio.describe(pandas.DataFrame({"smokes": ["yes", "no", None, "no"]}))
        >>> described.columns[0].kind, described.columns[0].missing
        ('binary', 1)
    """
    return load(data, **reading).describe()


def simulate(
    model: Document,
    rows: int = 1000,
    seed: int = 1,
    do: Mapping[str, float] | None = None,
    *,
    diagram: Choice = None,
) -> Any:
    """Draws a sample from the diagram, taken as a structural model.

    Args:
        model: A document whose diagram is a DAG. Edges may have a `beta`, and variables a `family`, `eps` and `intercept`.
        rows: How many to draw.
        seed: The same seed gives the same sample.
        do: Variables to set by intervention, with their values.
        diagram: Which of the document's, by name or by number from 1.

    Returns:
        A pandas data frame, without the unobserved and the selected variables.

    Raises:
        DagStudioError: If the diagram is no DAG, or its numbers make a variable grow without bound.

    Example:
        >>> frame = dagstudio.simulate(dagstudio.parse("x -> y [beta=2]"), rows=5000, do={"x": 3})
        >>> round(frame["y"].mean())
        6
    """
    from dagstudio.tables.writing import to_frame

    return to_frame(simulated_table(opened(model, diagram), rows, seed, do))


def simulated_table(model: Document, rows: int, seed: int, do: Mapping[str, float] | None) -> Table:
    checked = mechanisms.simulation(model, rows, seed)
    return StructuralModel(checked.model).sample(checked.rows, checked.seed, do)


@dataclass(frozen=True)
class CheckResult(Checks):
    summary: str
    method: str
    violations: list[Violation]


def check(
    model: Document,
    data: Any = None,
    *,
    test: str | None = None,
    seed: int = 1,
    diagram: Choice = None,
    **reading: Any,
) -> CheckResult:
    """Tests the independences that the diagram implies against data.

    Args:
        model: A document from `read` or `parse`.
        data: A pandas data frame or the path of a file. Without it, the model's linked or simulated data.
        test: "flexible" (the default), "fisherz", "chisq", "gsq", "regression" or "kci".
        seed: For the rows that the flexible and kernel tests draw from a long table.
        diagram: Which of the document's, by name or by number from 1.
        **reading: How to read a file, as for `describe`.

    Returns:
        A `summary` sentence and the `tests`, worst first, each with its size, interval, p-value and `finding`.
        `method` says what was done, and each of the `violations` whether it `threatens` the adjustment set.

    Raises:
        DagStudioError: If fewer than two variables have a column, or a column has a problem to settle.

    Example:
        >>> frame = dagstudio.simulate(dagstudio.parse("a -> b -> c  a -> c"), rows=2000)
        >>> dagstudio.check(dagstudio.parse("a -> b -> c"), frame).tests[0].finding
        'violated'
    """
    chosen = overridden(CheckSettings(), {"test": test or model.test, "seed": seed})
    document = replace(opened(model, diagram), test=chosen.test)
    analysis = Analysis(document, load(data, document, **reading))
    checks = analysis.checks(chosen.seed)
    violations = Violations(analysis.causal, checks, Words(), is_learned(document))
    return CheckResult(
        **vars(checks),
        summary=f"{summary(checks.tests)} {violations.summary}".strip(),
        method=method_text(checks),
        violations=violations.all,
    )
