"""The packages that a script can be written for."""

from collections.abc import Callable, Iterator

from dagstudio.analysis import Analysis
from dagstudio.present.estimate_result import result_of
from dagstudio.present.scripts import calling, python_code, r_code
from dagstudio.present.scripts.recipe import Recipe, comment
from dagstudio.present.scripts.scope import recipe_for
from dagstudio.present.words import Package, Words
from dagstudio.project import Document

_WRITERS: dict[Package, Callable[[Document, Recipe | str], Iterator[str]]] = {
    "dagitty": r_code.dagitty_script,
    "ggdag": r_code.ggdag_script,
    "statsmodels": python_code.statsmodels_script,
    "dowhy": python_code.dowhy_script,
    "pgmpy": python_code.pgmpy_script,
}
_IN_R = ("dagitty", "ggdag")


def script(analysis: Analysis, package: Package) -> str:
    preface = ["# Save the simulated data as data.csv first."] if analysis.simulation else []
    recipe = recipe_for(analysis)
    lines = [*preface, *_WRITERS[package](analysis.document, recipe)]
    if analysis.has_estimate and (isinstance(recipe, str) or not recipe.is_shown):
        estimate: float | None = result_of(analysis, Words()).estimate
        if package in _IN_R:
            number = "" if estimate is None else f", {estimate:.7g},"
            lines.append(
                comment(f"The estimate that DAG Studio shows{number} is repeated by its Python scripts.")
            )
        else:
            lines += calling.call(analysis, estimate)
    return "\n".join([*lines, ""])
