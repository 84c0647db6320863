"""A checked expression, in the few operations that the evaluator and the scripts all know."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

ValueType = Literal["number", "condition", "text", "date", "missing"]


@dataclass(frozen=True)
class Bands:
    breaks: tuple[float, ...]
    right: bool  # A band includes its upper end, not its lower one.
    names: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        if self.names:
            return self.names
        opening, closing = "(]" if self.right else "[)"
        ends = zip(self.breaks, self.breaks[1:], strict=False)
        return tuple(f"{opening}{low:.15g}, {high:.15g}{closing}" for low, high in ends)


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    type: ValueType
    operands: tuple["Operation", ...] = ()
    value: Any = None  # a constant, a column's name, the constants of `in`, or the bands of `cut`
    levels: tuple[str, ...] = ()  # the values that text can take

    def parts(self) -> Iterator["Operation"]:
        waiting = [self]
        while waiting:
            yield (part := waiting.pop())
            waiting.extend(reversed(part.operands))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(part.value for part in self.parts() if part.name == "column"))


def constant(value: float | str, value_type: ValueType = "number") -> Operation:
    if isinstance(value, str):
        return Operation("constant", "text", value=value, levels=(value,))
    return Operation("constant", value_type, value=value)


MISSING = constant(float("nan"), "missing")


@dataclass(frozen=True)
class Step:
    """A derived column or, with no name, a filter."""

    name: str | None
    expression: str
    operation: Operation
