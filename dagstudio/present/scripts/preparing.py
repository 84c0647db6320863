"""Derived columns and filters in Python and in R. Users' names and text appear only as string literals."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from dagstudio.formats.ggdag import r_string
from dagstudio.present.scripts.recipe import Recipe
from dagstudio.tables.preparing.operation import Operation

_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_PARTIAL = ("log", "log2", "log10", "log1p", "exp", "sqrt")
_SIGNS = {sign: f"({{}} {sign} {{}})" for sign in "+-*"}


@dataclass(frozen=True)
class _Language:
    string: Callable[[str], str]
    words: Mapping[str, str]  # for the constants that are not finite, and for truth
    listing: str
    templates: Mapping[str, str]
    helpers: Mapping[str, str]  # the definitions that templates call, by name

    def literal(self, value: str | float) -> str:
        if isinstance(value, str):
            return self.string(value)
        spelling = self.words.get(str(value), repr(float(value)))
        return f"({spelling})" if value < 0 and math.isfinite(value) else spelling

    def literals(self, values: tuple[str | float, ...]) -> str:
        return self.listing.format(", ".join(map(self.literal, values)))

    def written(self, operation: Operation, logical: set[str]) -> str:
        parts = [self.written(operand, logical) for operand in operation.operands]
        match operation.name:
            case "constant":
                return self.literal(operation.value)
            case "column":
                name = "logical" if operation.value in logical else "column"
                return self.templates[name].format(self.string(operation.value))
            case "in":
                parts.append(self.literals(operation.value))
            case "cut":
                bands = operation.value
                parts += [
                    self.literals(bands.breaks),
                    self.literals(bands.labels),
                    self.words[str(bands.right)],
                ]
        return self.templates[operation.name].format(*parts)

    def with_helpers(self, lines: list[str]) -> list[str]:
        """A helper calls only those listed before it."""
        for name, definition in reversed(list(self.helpers.items())):
            if any(f"{name}(" in line for line in lines):
                lines = [definition, *lines]
        return lines


_PYTHON = _Language(
    repr,
    {"nan": "np.nan", "inf": "np.inf", "-inf": "-np.inf", "True": "True", "False": "False"},
    "[{}]",
    {
        **_SIGNS,
        **{sign: f"compare({{}}, '{method}', {{}})" for sign, method in _COMPARISONS.items()},
        **{name: f"finite(np.{name}({{}}))" for name in _PARTIAL},
        **{name: f"np.{name}({{}})" for name in ("abs", "floor", "ceil", "round")},
        "column": "d[{}]",
        "logical": "d[{}].str.lower().map({{'true': 1, '1': 1, '1.0': 1, 'false': 0, '0': 0, '0.0': 0}}).astype(float)",
        "/": "finite(np.divide({}, {}))",
        "//": "finite(full({}) // {})",
        "%": "finite(full({}) % {})",
        "^": "power({}, {})",
        "min": "np.minimum({}, {})",
        "max": "np.maximum({}, {})",
        "not": "(1 - {})",
        "and": "both({}, {})",
        "or": "either({}, {})",
        "ifelse": "ifelse({}, {}, {})",
        "coalesce": "coalesce({}, {})",
        "missing": "full({}).isna().astype(float)",
        "lower": "full({}).astype('string').str.lower()",
        "in": "among({}, {})",
        "cut": "pd.cut(full({}), {}, labels={}, right={}).astype(object)",
    },
    {
        "full": "def full(x):\n    return pd.Series(x, index=d.index)\n",
        "finite": "def finite(x):\n    return full(x).where(np.isfinite(full(x)))\n",
        "power": "def power(a, b):\n    return finite(np.power(a, b)).where(full(a).notna() & full(b).notna())\n",
        "compare": (
            "def compare(a, how, b):\n    a, b = full(a), full(b)\n    known = a.notna() & b.notna()\n"
            "    return getattr(a[known], how)(b[known]).astype(float).reindex(d.index)\n"
        ),
        "among": "def among(x, values):\n    return full(x).isin(values).astype(float).where(full(x).notna())\n",
        "both": "def both(a, b):\n    return full(a * b).mask(full(a).eq(0) | full(b).eq(0), 0)\n",
        "either": "def either(a, b):\n    return 1 - both(1 - a, 1 - b)\n",
        "ifelse": (
            "def ifelse(test, yes, no):\n"
            "    return full(np.where(full(test).eq(1), full(yes), full(no))).where(full(test).notna())\n"
        ),
        "coalesce": "def coalesce(a, b):\n    return ifelse(full(a).isna().astype(float), b, a)\n",
    },
)
_R = _Language(
    r_string,
    {"nan": "NA_real_", "inf": "Inf", "-inf": "-Inf", "True": "TRUE", "False": "FALSE"},
    "c({})",
    {
        **_SIGNS,
        **{sign: f"({{}} {sign} {{}})" for sign in _COMPARISONS},
        **{name: f"finite({name}({{}}))" for name in _PARTIAL},
        **{name: f"{name}({{}})" for name in ("abs", "floor", "round")},
        "ceil": "ceiling({})",
        "column": "columns[[{}]]",
        "logical": "as.logical(toupper(columns[[{}]]))",
        "/": "finite({} / {})",
        "//": "finite({} %/% {})",
        "%": "finite({} %% {})",
        "^": "power({}, {})",
        "min": "pmin({}, {})",
        "max": "pmax({}, {})",
        "not": "(!{})",
        "and": "({} & {})",
        "or": "({} | {})",
        "ifelse": "ifelse(full({}), {}, {})",
        "coalesce": "coalesce({}, {})",
        "missing": "is.na({})",
        "lower": "tolower({})",
        "in": "among({}, {})",
        "cut": "as.character(cut(as.numeric({}), {}, {}, right = {}))",
    },
    {
        "full": "full <- function(x) rep_len(x, length(columns[[1]]))",
        "finite": "finite <- function(x) suppressWarnings(replace(x, !is.finite(x), NA))",
        "power": "power <- function(a, b) finite(a^b + 0 * a + 0 * b)",
        "among": "among <- function(x, values) ifelse(is.na(x), NA, x %in% values)",
        "coalesce": "coalesce <- function(a, b) ifelse(full(is.na(a)), b, a)",
    },
)
_HEADING = "# The derived columns and the filters. What is missing stays missing."


def python_steps(recipe: Recipe) -> Iterator[str]:
    lines = [_HEADING]
    for step in recipe.steps:
        values = _PYTHON.written(step.operation, recipe.logical_columns)
        lines.append(f"d[{step.name!r}] = {values}" if step.name else f"d = d[full({values}).eq(1)]")
    yield "np.seterr(divide='ignore', invalid='ignore', over='ignore')\n"
    yield from _PYTHON.with_helpers(lines)


def r_steps(recipe: Recipe) -> Iterator[str]:
    lines = [_HEADING]
    for step in recipe.steps:
        values = f"full({_R.written(step.operation, recipe.logical_columns)})"
        if step.name is None:
            lines.append(f'columns <- lapply(columns, "[", which({values} == 1))')
        else:
            converter = "as.character" if step.operation.type == "text" else "as.numeric"
            lines.append(f"columns[[{r_string(step.name)}]] <- {converter}({values})")
    yield from _R.with_helpers(lines)
