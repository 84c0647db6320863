"""From an expression's text to its operations, with every name found in a table."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from itertools import islice
from typing import Any

from dagstudio.graph import DataError
from dagstudio.project.binding import loosely
from dagstudio.tables.preparing import building as build
from dagstudio.tables.preparing.building import Misuse
from dagstudio.tables.preparing.operation import MISSING, Operation, constant
from dagstudio.tables.preparing.syntax import MAX_DEPTH, Syntax, mistake, parse
from dagstudio.tables.serials import EXCEL_ORIGIN
from dagstudio.tables.table import Table

MAX_OPERATIONS = 5000
_MANY = MAX_OPERATIONS

_CONSTANTS = {
    **dict.fromkeys(("TRUE", "True", "true", "T"), constant(1.0, "condition")),
    **dict.fromkeys(("FALSE", "False", "false", "F"), constant(0.0, "condition")),
    **dict.fromkeys(("NA", "None", "NaN", "nan"), MISSING),
    **dict.fromkeys(("Inf", "inf"), constant(math.inf)),
}
_SYNONYMS = {
    "**": "^",
    "%%": "%",
    "%/%": "//",
    "~=": "!=",
    "ln": "log",
    "ceiling": "ceil",
    "inrange": "between",
    "pmin": "min",
    "pmax": "max",
    "minimum": "min",
    "maximum": "max",
    "as.Date": "date",
    **dict.fromkeys(("as.numeric", "as.double", "float", "I"), "number"),
    **dict.fromkeys(("if_else", "cond", "where"), "ifelse"),
    **dict.fromkeys(("is.na", "isna", "isnan", "isnull", "mi"), "missing"),
}
_ADVICE = {
    **dict.fromkeys(
        ("factor", "as.factor", "C"), " To treat a column as categories, click its kind in the Data panel."
    ),
    **dict.fromkeys(
        ("mean", "median", "sd", "std", "sum", "scale", "quantile"),
        " An expression sees one row at a time, so type the number that you need.",
    ),
}
_OF_A_NUMBER = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "floor", "ceil")
# The fewest and the most arguments, and what is made of them.
_FUNCTIONS: dict[str, tuple[int, int, Callable[..., Operation]]] = {
    **{name: (1, 1, build.of_number(name)) for name in _OF_A_NUMBER},
    "number": (1, 1, lambda operand: build.arithmetic("*", constant(1.0), operand)),
    "round": (1, 2, build.rounded),
    "mod": (2, 2, partial(build.arithmetic, "%")),
    "min": (2, _MANY, partial(build.extreme, "min")),
    "max": (2, _MANY, partial(build.extreme, "max")),
    "ifelse": (3, 3, build.ifelse),
    "coalesce": (2, 2, build.coalesce),
    "missing": (1, 1, build.is_missing),
    "excel_date": (1, 1, partial(build.counted_from, origin=constant(EXCEL_ORIGIN))),
}
_SPECIAL = {"cut": (2, 4), "date": (1, 2), "recode": (3, MAX_DEPTH), "inlist": (2, _MANY), "between": (3, 3)}


def checked(text: str, table: Table, is_filter: bool = False) -> Operation:
    checker, tree = _Checker(text, table), parse(text)
    operation = checker.operation(tree)
    if next(islice(operation.parts(), MAX_OPERATIONS, None), None) or _is_too_deep(operation):
        raise mistake(text, 0, "The expression is too involved. Derive a column for a part.")
    if any(part.name == "constant" and part.value in (math.inf, -math.inf) for part in operation.parts()):
        raise mistake(text, max(0, text.lower().find("inf")), "Inf can only be a cut point.")
    if not is_filter:
        return operation
    with checker.placed_at(tree):
        return build.condition(operation)


def _is_too_deep(operation: Operation) -> bool:
    """Functions such as `recode` unfold into several operations."""
    level = [operation]
    for _ in range(MAX_DEPTH + 10):
        level = [operand for part in level for operand in part.operands]
    return bool(level)


def _suggestion(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, 1)
    return f" Did you mean “{close[0]}”?" if close else ""


class _Checker:
    def __init__(self, text: str, table: Table) -> None:
        self._text, self._table = text, table

    @contextmanager
    def placed_at(self, tree: Syntax) -> Iterator[None]:
        try:
            yield
        except Misuse as misuse:
            raise mistake(self._text, getattr(tree.meta, "start_pos", 0), str(misuse)) from None

    def operation(self, tree: Syntax) -> Operation:
        with self.placed_at(tree):
            operation = self._built(str(tree.data), tree.children)
            build.require_one_calendar(operation, self._table)
            return operation

    def _built(self, rule: str, parts: list[Any]) -> Operation:
        match rule:
            case "number":
                return build.number(parts[0])
            case "text":
                return constant(str(parts[0][1:-1]))
            case "dot":
                return MISSING
            case "name" if parts[0] in _CONSTANTS and parts[0] not in self._table.columns:
                return _CONSTANTS[parts[0]]
            case "name":
                return self._column(str(parts[0]))
            case "quoted_name":
                return self._column(parts[0][1:-1].replace("``", "`"))
            case "either" | "both":
                conditions = [build.condition(self.operation(part)) for part in parts]
                return build.folded("or" if rule == "either" else "and", "condition", conditions)
            case "negated":
                return build.negated(self.operation(parts[0]))
            case "comparison":
                return self._chain([_SYNONYMS.get(sign, str(sign)) for sign in parts[1::2]], parts[::2])
            case "among" | "not_among":
                test = build.among(self.operation(parts[0]), self._listed(parts[1]), self._table)
                return test if rule == "among" else build.negated(test)
            case "arithmetic":
                sign = _SYNONYMS.get(parts[1], str(parts[1]))
                return build.arithmetic(sign, self.operation(parts[0]), self.operation(parts[2]))
            case "sign":
                operand, factor = build.numeric(self.operation(parts[1])), -1.0 if parts[0] == "-" else 1.0
                if operand.name == "constant":
                    return constant(factor * operand.value)
                return build.arithmetic("*", constant(factor), operand)
            case "call":
                return self._call(str(parts[0]), parts[1:])
            case "option":
                raise Misuse(f"There is no option “{parts[0]}” here. Use == to compare.")
        raise Misuse("A list can only follow in, or be given to cut or recode.")

    def _column(self, name: str) -> Operation:
        titles = list(self._table.columns)
        if f"{name} (1)" not in titles and loosely(name) not in map(loosely, titles):
            raise Misuse(f"The data have no column “{name}”.{_suggestion(name, titles)}")
        try:
            column = self._table.usable(name)
        except DataError as problem:
            raise Misuse(str(problem)) from None
        if column.is_text:
            levels = tuple(map(column.level_name, column.levels))
            return Operation("column", "text", value=column.name, levels=levels)
        return Operation("column", "date" if column.is_date else "number", value=column.name)

    def _listed(self, tree: Syntax) -> list[Operation]:
        """One value is a list of one."""
        members: list[Any] = [tree]
        if tree.data == "listing":
            members = tree.children
        elif tree.data == "call" and tree.children[0] == "c" and tree.children[1:]:
            members = tree.children[1:]
        return list(map(self.operation, members))

    def _chain(self, signs: list[str], trees: list[Syntax]) -> Operation:
        sides = list(map(self.operation, trees))
        tests = [build.compared(*test, self._table) for test in zip(signs, sides, sides[1:], strict=False)]
        return build.folded("and", "condition", tests)

    def _call(self, spelling: str, arguments: list[Any]) -> Operation:
        name = spelling.removeprefix("np.").removeprefix("pd.")
        name = _SYNONYMS.get(name, name)
        if name == "c":
            return self._built("listing", arguments)
        if name not in _FUNCTIONS and name not in _SPECIAL:
            known = sorted([*_FUNCTIONS, *_SPECIAL])
            hint = _ADVICE.get(name) or _suggestion(name, known) or f" The functions are {', '.join(known)}."
            raise Misuse(f"There is no function “{spelling}”.{hint}")
        fewest, most = _SPECIAL.get(name) or _FUNCTIONS[name][:2]
        if not fewest <= len(arguments) <= most:
            bound = f"at least {fewest}" if len(arguments) < fewest else f"at most {most}"
            raise Misuse(
                f"The number of arguments of {spelling} must be {most if fewest == most else bound}."
            )
        match name:
            case "cut":
                return self._cut(*arguments)
            case "date":
                return self._date(*arguments)
            case "recode":
                return self._recode(self.operation(arguments[0]), arguments[1:])
            case "inlist":
                subject, *choices = map(self.operation, arguments)
                return build.among(subject, choices, self._table)
            case "between":
                return self._chain(["<=", "<="], [arguments[1], arguments[0], arguments[2]])
        return _FUNCTIONS[name][2](*map(self.operation, arguments))

    def _date(self, subject: Syntax, origin: Any = None) -> Operation:
        if origin is None:
            return build.as_date(self.operation(subject))
        if origin.data == "option" and origin.children[0] == "origin":
            origin = origin.children[1]
        return build.counted_from(self.operation(subject), self.operation(origin))

    def _cut(self, subject: Syntax, breaks: Any, *others: Any) -> Operation:
        if breaks.data == "option" and breaks.children[0] in ("breaks", "bins"):
            breaks = breaks.children[1]
        options = {str(one.children[0]): one.children[1] for one in others if one.data == "option"}
        right = self.operation(options["right"]) if "right" in options else _CONSTANTS["TRUE"]
        known = options.keys() & {"right", "labels"}
        if len(known) < len(others) or (right.name, right.type) != ("constant", "condition"):
            raise Misuse(
                "The cut points go in one list, which only right = FALSE and labels = c(…) may follow."
            )
        labels = self._listed(options["labels"]) if "labels" in options else []
        return build.cut(self.operation(subject), self._listed(breaks), bool(right.value), labels)

    def _recode(self, subject: Operation, rules: list[Syntax]) -> Operation:
        """Pairs of old levels and a new one, and perhaps a last value for all the others."""
        result = subject
        if len(rules) % 2:
            result = self.operation(rules[-1])
        for old, new in reversed(list(zip(rules[::2], rules[1::2], strict=False))):
            test = build.among(subject, self._listed(old), self._table)
            result = build.ifelse(test, self.operation(new), result)
        return result
