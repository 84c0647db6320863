"""The rows that the filters keep, for a reader who has not seen the filters."""

import re

from dagstudio.analysis import Analysis
from dagstudio.present.words import Words
from dagstudio.tables.table import Table

_SIGNS = {"==": "=", "!=": "≠", "~=": "≠", "<=": "≤", ">=": "≥", "%in%": "in"}
_SIGNS |= {"&": "and", "&&": "and", "|": "or", "||": "or"}
_TOKEN = re.compile(
    r""""[^"]*"|'[^']*'|`(?:[^`]|``)+`|(?<![\w.])[^\W\d][\w.]*+(?!\()|[=!~<>]=|%in%|&&?|\|\|?"""
)


def condition_text(expression: str, analysis: Analysis, words: Words) -> str:
    """With the variables' names for their columns', and the usual signs."""
    titles = {own[0]: words.name(name) for name, own in analysis.dataset.measures.items() if len(own) == 1}

    def spelt_out(match: re.Match[str]) -> str:
        token = match[0]
        if token in ("&", "&&", "|", "||", "%in%"):
            return f" {_SIGNS[token]} "
        column = token[1:-1].replace("``", "`") if token.startswith("`") else token
        return _SIGNS.get(token) or titles.get(column, column)

    return re.sub(" +", " ", _TOKEN.sub(spelt_out, expression)).strip()


def filters_text(analysis: Analysis, words: Words, table: Table | None = None) -> str:
    """It follows the name of a population, and is empty if every row is kept."""
    filters = (table or analysis.dataset.table).filters
    conditions = [condition_text(one.expression, analysis, words) for one in filters]
    if len(conditions) > 1:
        conditions = [f"({text})" if " or " in text else text for text in conditions]
    return f", in the rows where {' and '.join(conditions)}" if conditions else ""
