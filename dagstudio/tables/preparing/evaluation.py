"""The values of a checked expression. Conditions are 1, 0 or missing, and follow three-valued logic."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dagstudio.tables.preparing.operation import Bands, Operation
from dagstudio.tables.table import Floats, Table

# These are missing wherever an operand is.
_STRICT: dict[str, Callable[..., Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "^": np.power,
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "not": np.logical_not,
    "min": np.minimum,
    "max": np.maximum,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "floor": np.floor,
    "ceil": np.ceil,
    "round": np.rint,
}
_LENIENT: dict[str, Callable[..., Any]] = {
    "and": lambda left, right: np.where((left == 0) | (right == 0), 0.0, left * right),
    "or": lambda left, right: np.where((left == 1) | (right == 1), 1.0, left + right),
    "ifelse": lambda test, yes, no: np.where(np.isnan(test), np.nan, np.where(test == 1, yes, no)),
    "coalesce": lambda first, second: np.where(np.isnan(first), second, first),
    "missing": lambda operand: np.where(np.isnan(operand), 1.0, 0.0),
}


class Evaluated(NamedTuple):
    values: Floats  # Text is the place of each value among the operation's levels.
    undefined: int  # the rows that are missing for a reason such as the log of 0


def evaluate(operation: Operation, table: Table) -> Evaluated:
    evaluator = _Evaluator(table, operation.levels)
    with np.errstate(all="ignore"):
        values = np.array(np.broadcast_to(evaluator.values(operation), table.rows), float)
    return Evaluated(values + 0.0, int((evaluator.undefined & np.isnan(values)).sum()))  # -0 becomes 0.


def _looked_up(values: Floats, keys: Floats, answers: list[float]) -> Floats:
    """`keys` are sorted. A missing value sorts after them all."""
    return np.array([*answers, np.nan])[np.searchsorted(keys, values)]


class _Evaluator:
    def __init__(self, table: Table, levels: tuple[str, ...]) -> None:
        self._table = table
        # All text shares one set of codes, so that it is compared and chosen as numbers are.
        self._codes = {level: float(code) for code, level in enumerate(levels)}
        self.undefined = np.zeros(table.rows, bool)

    def _code(self, value: str | float) -> float:
        return self._codes.setdefault(value, float(len(self._codes))) if isinstance(value, str) else value

    def values(self, operation: Operation) -> Floats:
        operands = list(map(self.values, operation.operands))
        match operation.name:
            case "constant":
                return np.array(self._code(operation.value))
            case "column":
                column = self._table.columns[operation.value]
                if not column.is_text:
                    return column.values
                return _looked_up(column.values, column.levels, list(map(self._code, operation.levels)))
            case "lower":
                lowered = [self._code(text.lower()) for text in list(self._codes)]
                return _looked_up(operands[0], np.arange(len(lowered), dtype=float), lowered)
            case "in":
                return self._strict(np.isin(operands[0], list(map(self._code, operation.value))), operands)
            case "cut":
                return self._strict(self._bands(operands[0], operation.value), operands)
            case name if name in _LENIENT:
                return _LENIENT[name](*operands)
        return self._strict(_STRICT[operation.name](*operands), operands)

    def _bands(self, values: Floats, bands: Bands) -> Floats:
        codes = np.array([np.nan, *map(self._code, bands.labels), np.nan])
        return codes[np.searchsorted(bands.breaks, values, "left" if bands.right else "right")]

    def _strict(self, result: np.typing.ArrayLike, operands: list[Floats]) -> Floats:
        lacking = np.isnan(operands[0]) | np.isnan(operands[-1])
        undefined = ~np.isfinite(result) & ~lacking
        self.undefined |= undefined
        return np.where(lacking | undefined, np.nan, result)
