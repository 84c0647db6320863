"""Operations from their operands, with the rules on what may be combined with what."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import date
from itertools import pairwise

from dagstudio.tables import serials
from dagstudio.tables.preparing.operation import Bands, Operation, ValueType, constant
from dagstudio.tables.table import Table

_EPOCH = date(1970, 1, 1)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Misuse(Exception):
    """A reason that still lacks its place in the expression."""


def _subject(operand: Operation) -> str:
    return f"“{operand.value}”" if operand.name in ("column", "constant") else "This"


def numeric(operand: Operation) -> Operation:
    if operand.type == "text":
        raise Misuse(f"{_subject(operand)} is text, where a number is needed.")
    return operand


def condition(operand: Operation) -> Operation:
    """Any number but 0 is true."""
    if operand.type == "condition":
        return operand
    if operand.type == "text":
        raise Misuse(f"{_subject(operand)} is text, where a condition is needed. Compare it with ==.")
    return Operation("!=", "condition", (operand, constant(0.0)))


def negated(operand: Operation) -> Operation:
    return Operation("not", "condition", (condition(operand),))


def folded(name: str, value_type: ValueType, operands: Sequence[Operation]) -> Operation:
    """Pairs are joined by halves, so that a long list does not nest deeply."""
    if len(operands) == 1:
        return operands[0]
    middle = len(operands) // 2
    halves = folded(name, value_type, operands[:middle]), folded(name, value_type, operands[middle:])
    return Operation(name, value_type, halves)


def arithmetic(name: str, left: Operation, right: Operation) -> Operation:
    dates = [numeric(operand).type == "date" for operand in (left, right)]
    is_shifted_date = (name == "+" and sum(dates) == 1) or (name == "-" and dates == [True, False])
    return Operation(name, "date" if is_shifted_date else "number", (left, right))


def as_date(operand: Operation) -> Operation:
    if operand.type == "date":
        return operand
    if operand.type == "number":
        raise _no_date(operand)
    try:
        return constant(float((date.fromisoformat(operand.value) - _EPOCH).days), "date")
    except (TypeError, ValueError):
        raise Misuse(f'{_subject(operand)} is not a date. Write one as "2020-01-31".') from None


def counted_from(days: Operation, origin: Operation) -> Operation:
    """Dates from numbers of days."""
    return days if days.type == "date" else arithmetic("+", numeric(days), as_date(origin))


def _no_date(operand: Operation) -> Misuse:
    if operand.name == "column":
        return Misuse(f"{_subject(operand)} holds numbers, not dates. {serials.advice(operand.value)}")
    if operand.name == "constant":
        return Misuse('A number is not a date. Write one in quotation marks, as in "2020-01-31".')
    return Misuse(
        "This is a number, not a date. If it is one of Excel's day numbers, put it in excel_date()."
    )


def require_one_calendar(operation: Operation, table: Table) -> None:
    """Day numbers from a spreadsheet start in 1900, so beside a date they would be out by 70 years."""
    operands = operation.operands[1:] if operation.name == "ifelse" else operation.operands
    if operation.name == "+" or not any(operand.type == "date" for operand in operands):
        return
    for operand in (one for one in operands if one.type == "number"):
        is_shift = operation.name == "-" and operand is operands[1]
        is_suspect = operand.name == "column" and serials.may_be_serials(table.columns[operand.value])
        if is_suspect or (operation.name == "-" and not is_shift):
            raise _no_date(operand)


def _shared_type(operands: Sequence[Operation]) -> ValueType:
    types = {operand.type for operand in operands} - {"missing"}
    if "text" in types and len(types) > 1:
        raise Misuse("The results must be all text or all numbers.")
    return types.pop() if len(types) == 1 else "number"


def _choice(name: str, operands: tuple[Operation, ...], results: Sequence[Operation]) -> Operation:
    levels = sorted({level for result in results for level in result.levels})
    return Operation(name, _shared_type(results), operands, levels=tuple(levels))


def ifelse(test: Operation, yes: Operation, no: Operation) -> Operation:
    return _choice("ifelse", (condition(test), yes, no), (yes, no))


def coalesce(first: Operation, second: Operation) -> Operation:
    return _choice("coalesce", (first, second), (first, second))


def extreme(name: str, *operands: Operation) -> Operation:
    return folded(name, _shared_type(list(map(numeric, operands))), operands)


def is_missing(operand: Operation) -> Operation:
    return Operation("missing", "condition", (operand,))


def of_number(name: str) -> Callable[[Operation], Operation]:
    return lambda operand: Operation(name, "number", (numeric(operand),))


def rounded(operand: Operation, digits: Operation | None = None) -> Operation:
    if digits is None:
        return of_number("round")(operand)
    scale = arithmetic("^", constant(10.0), digits)
    return arithmetic("/", rounded(arithmetic("*", operand, scale)), scale)


def cut(
    operand: Operation, breaks: Sequence[Operation], right: bool, labels: Sequence[Operation] = ()
) -> Operation:
    points = tuple(point.value for point in breaks if point.name == "constant" and point.type != "text")
    if len(points) < max(2, len(breaks)) or not all(low < high for low, high in pairwise(points)):
        raise Misuse("The cut points must be a list of rising numbers, such as c(-Inf, 25, 40, Inf).")
    names = tuple(label.value for label in labels if (label.name, label.type) == ("constant", "text"))
    if labels and not len(labels) == len(set(names)) == len(points) - 1:
        raise Misuse(f"The {len(points) - 1} bands need as many different labels, in quotation marks.")
    bands = Bands(points, right, names)
    return Operation("cut", "text", (numeric(operand),), bands, bands.labels)


def _is_caseless(operand: Operation) -> bool:
    """No two of its levels differ by case alone."""
    return len({level.lower() for level in operand.levels}) == len(operand.levels)


def _lowered(operand: Operation) -> Operation:
    if operand.name == "constant":
        return constant(operand.value.lower())
    return Operation("lower", "text", (operand,))


def _value_of(subject: Operation, given: Operation, table: Table) -> Operation:
    """What a constant means beside `subject`. A misspelt level would silently match no row."""
    if given.name != "constant" or subject.name == "constant":
        return given
    if subject.type == "date":
        return as_date(given)
    if subject.type == "number" and given.type == "text" and _ISO_DATE.fullmatch(given.value):
        labels = table.columns[subject.value].value_labels if subject.name == "column" else {}
        if given.value not in labels.values():
            raise _no_date(subject)
    meanings: dict[str, float | str] = {level: level for level in subject.levels}
    if subject.type != "text":
        if given.type != "text" or subject.name != "column":
            return given
        meanings = {text: code for code, text in table.columns[subject.value].value_labels.items()}
    if not meanings:
        return given
    spelling = given.value if given.type == "text" else f"{given.value:.15g}"
    if given.type == "condition":
        spelling = str(bool(given.value))
    alike = [level for level in meanings if level.lower() == spelling.lower()]
    if not alike:
        listed = ", ".join(list(meanings)[:12]) + (", …" if len(meanings) > 12 else "")
        raise Misuse(f"{_subject(subject)} has no value “{spelling}”. It has {listed}.")
    return constant(meanings[spelling if spelling in alike else alike[0]])


def compared(name: str, left: Operation, right: Operation, table: Table) -> Operation:
    if left.type == "missing" and name in ("==", "!="):
        left, right = right, left
    if right.type == "missing" and name in ("==", "!=", "<"):  # as in Stata's x < .
        return is_missing(left) if name == "==" else negated(is_missing(left))
    if "missing" in (left.type, right.type):
        raise Misuse("Nothing can be compared with a missing value. Use missing(x).")
    left, right = _value_of(right, left, table), _value_of(left, right, table)
    if {left.type, right.type} == {"date", "number"}:
        raise _no_date(left if left.type == "number" else right)
    if left.type != "text" or right.type != "text":
        return Operation(name, "condition", (numeric(left), numeric(right)))
    if name not in ("==", "!="):
        raise Misuse("Text has no order. Compare it with ==, != or in.")
    if _is_caseless(left) and _is_caseless(right):
        left, right = _lowered(left), _lowered(right)
    return Operation(name, "condition", (left, right))


def among(subject: Operation, choices: Sequence[Operation], table: Table) -> Operation:
    if any(choice.name != "constant" or choice.type == "missing" for choice in choices):
        raise Misuse("The list must hold numbers or quoted text. For missing values, use missing(x).")
    choices = [_value_of(subject, choice, table) for choice in choices]
    if subject.type != "text" or any(choice.type != "text" for choice in choices):
        subject, choices = numeric(subject), list(map(numeric, choices))
    elif _is_caseless(subject):
        subject, choices = _lowered(subject), list(map(_lowered, choices))
    return Operation("in", "condition", (subject,), tuple(choice.value for choice in choices))


def number(spelling: str) -> Operation:
    if math.isinf(value := float(spelling)):
        raise Misuse("The number is too large.")
    return constant(value)
