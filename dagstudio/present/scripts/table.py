"""The packages that a script can be written for."""

from collections.abc import Callable, Iterator

from dagstudio.analysis import Analysis
from dagstudio.present.scripts import python_code, r_code
from dagstudio.present.scripts.recipe import Recipe, recipe_for
from dagstudio.present.words import Package
from dagstudio.project import Document

_WRITERS: dict[Package, Callable[[Document, Recipe | str], Iterator[str]]] = {
    "dagitty": r_code.dagitty_script,
    "ggdag": r_code.ggdag_script,
    "statsmodels": python_code.statsmodels_script,
    "dowhy": python_code.dowhy_script,
    "pgmpy": python_code.pgmpy_script,
}


def script(analysis: Analysis, package: Package) -> str:
    preface = ["# Save the simulated data as data.csv first."] if analysis.simulation else []
    return "\n".join([*preface, *_WRITERS[package](analysis.document, recipe_for(analysis)), ""])
