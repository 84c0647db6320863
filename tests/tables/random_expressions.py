"""Random expressions, each with the answer that pandas gives."""

import operator

import numpy as np
import pandas as pd

_RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "a": _RANDOM.integers(-3, 4, 60).astype(float),
        "b c": _RANDOM.integers(-40, 40, 60) / 4,
        "group": _RANDOM.choice(["red", "green", "blue"], 60),
    }
).mask(_RANDOM.random((60, 3)) < 0.1)
FRAME["row"] = range(60)

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_ARITHMETIC |= {"%%": operator.mod, "//": operator.floordiv}
_COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_LOGIC = {"and": operator.and_, "&": operator.and_, "or": operator.or_, "|": operator.or_}


def _finite(values):
    floats = pd.Series(values.to_numpy(float, na_value=np.nan))
    return floats.where(np.isfinite(floats)).astype("Float64")


class RandomExpression:
    def __init__(self, chance, functions=("log", "sqrt", "abs", "floor", "ceil"), signs=tuple(_ARITHMETIC)):
        self.chance, self.functions, self.signs = chance, functions, signs

    def number(self, depth):
        form = self.chance.randrange(8) if depth else 0
        if form == 0:
            leaf = self.chance.choice(["a", "b c", "a", "b c", 0, 2, -1.5])
            if isinstance(leaf, str):
                return f"`{leaf}`", FRAME[leaf].astype("Float64")
            return f"({leaf})", pd.Series(leaf, FRAME.index, "Float64")
        if form == 1:
            text, truth = self.condition(depth - 1)
            return text, truth.astype("Float64")
        (left, first), (right, second) = self.number(depth - 1), self.number(depth - 1)
        with np.errstate(all="ignore"):
            if form == 2:
                name = self.chance.choice(self.functions)
                return f"{name}({left})", _finite(getattr(np, name)(first))
            if form == 3:
                text, truth = self.condition(depth - 1)
                return f"ifelse({text}, {left}, {right})", first.where(truth.fillna(True), second).mask(
                    truth.isna()
                )
            if form == 4:
                if self.chance.random() < 0.5:
                    return f"coalesce({left}, {right})", first.fillna(second)
                return f"pmax({left}, {right})", np.maximum(first, second)
            sign = self.chance.choice(self.signs)
            return f"({left} {sign} {right})", _finite(_ARITHMETIC[sign](first, second))

    def condition(self, depth):
        form = self.chance.randrange(7 if depth else 4)
        if form == 0:
            level = self.chance.choice(["red", "blue"])
            return f"(group == '{level}')", FRAME.group.astype("string").eq(level).astype("boolean")
        if form < 4:
            (left, first), (right, second) = self.number(max(depth - 1, 0)), self.number(max(depth - 1, 0))
            if form == 1 and self.chance.random() < 0.5:
                return f"is.na({left})", first.isna().astype("boolean")
            if form == 1:
                return f"({left} %in% c(0, 1, -2))", first.isin([0, 1, -2]).astype("boolean").mask(
                    first.isna()
                )
            sign = self.chance.choice(list(_COMPARISONS))
            return f"({left} {sign} {right})", getattr(first, _COMPARISONS[sign])(second)
        (left, first), (right, second) = self.condition(depth - 1), self.condition(depth - 1)
        if form == 4:
            return f"({self.chance.choice(['not ', '!', '~'])}{left})", ~first
        word = self.chance.choice(list(_LOGIC))
        return f"({left} {word} {right})", _LOGIC[word](first, second)
