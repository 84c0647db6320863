"""A list of variables' names, as it is copied from a document or a spreadsheet."""

import re

from dagstudio.project.edits import tidy_name

_LONGEST_NAME = 120
_MODEL_SYNTAX = re.compile(r"->|<-|--|[→←↔{}~]|\[\s*\w+\s*=|\[(exposure|outcome|adjusted|latent)")
_BULLET = re.compile(r"^\s*(?:[-*•·–◦▪]\s+|\(?\d{1,3}[.)]\s+)")
_SEPARATOR = re.compile(r"[\t;]|,(?![^(]*\))")  # A comma in brackets is part of the name.


def names_in_list(text: str) -> list[str]:
    """One name on each line, or all on one line. Nothing, if the text is something else, such as a table."""
    lines = [_BULLET.sub("", line).strip(" \t,;") for line in text[:1_000_000].splitlines()]
    lines = [line for line in lines if line.strip()]
    if (
        not lines
        or len(text) > 1_000_000
        or any(len(line) > 20_000 or _MODEL_SYNTAX.search(line) for line in lines)
    ):
        return []
    if len(lines) == 1:
        lines = _SEPARATOR.split(lines[0])
        lines[-1] = re.sub(r"^\s*and\s+", "", lines[-1])
    elif all(map(_SEPARATOR.search, lines)) or any("\t" in line for line in lines):
        return []
    names = [name for line in lines if (name := tidy_name(line.strip().strip('"“”')))]
    if any(len(name) > _LONGEST_NAME or not name.isprintable() for name in names):
        return []
    return list(dict.fromkeys(names))
