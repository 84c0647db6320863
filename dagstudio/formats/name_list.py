"""A list of variables' names, as it is copied from a document or a spreadsheet."""

import re

from dagstudio.project.edits import tidy_name

_LONGEST_NAME = 120
_MODEL_SYNTAX = re.compile(r"->|<-|--|[→←↔{}~]|\[\s*\w+\s*=|\[(exposure|outcome|adjusted|latent)")
_MATHS = re.compile(r"\$[^$]*\$")
_VECTOR = re.compile(r"\s*(?:c\((.*)\)|\[(.*)\])\s*", re.DOTALL)  # of R or Python
_QUOTED = re.compile(r"""(["'])(.+)\1""")
_BULLET = re.compile(r"^\s*(?:[-*•·–◦▪]\s+|\(?\d{1,3}[.)]\s+)")
_SEPARATOR = re.compile(r"[\t;]|,(?![^(]*\))")  # A comma in brackets is part of the name.


def _items(line: str) -> list[str]:
    """Of a sentence's list, a row of a spreadsheet or the terms of a formula."""
    items = _SEPARATOR.split(line)
    if len(items) == 1:
        return line.split(" + ")
    return [*items[:-1], re.sub(r"^\s*and\s+", "", items[-1])]


def _unquoted(text: str) -> str:
    return quoted[2] if (quoted := _QUOTED.fullmatch(text)) else text.strip('"“”')


def names_in_list(text: str) -> list[str]:
    """One name on each line, or all on one line. Nothing, if the text is something else, such as a table."""
    if vector := _VECTOR.fullmatch(text[:20_000]):
        text = " ".join((vector[1] or vector[2] or "").split())
    lines = [_BULLET.sub("", line).strip(" \t,;") for line in text[:1_000_000].splitlines()]
    lines = [line for line in lines if line.strip()]
    if (
        not lines
        or len(text) > 1_000_000
        or any(len(line) > 20_000 or _MODEL_SYNTAX.search(_MATHS.sub("", line)) for line in lines)
    ):
        return []
    if len(lines) == 1:
        lines = _items(lines[0])
    elif all(map(_SEPARATOR.search, lines)) or any("\t" in line for line in lines):
        return []
    names = [name for line in lines if (name := tidy_name(_unquoted(line.strip())))]
    if any(len(name) > _LONGEST_NAME or not name.isprintable() for name in names):
        return []
    return list(dict.fromkeys(names))
