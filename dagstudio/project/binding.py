"""Which column of the data stands for which variable."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from dagstudio.graph import Graph
from dagstudio.project import edits, waves
from dagstudio.project.model import Document


def loosely(name: str) -> str:
    return "".join(
        character for character in unicodedata.normalize("NFKC", name).casefold() if character not in " _.-"
    )


def alike(spellings: Mapping[str, str], others: Iterable[str]) -> dict[str, str]:
    """Matches names to `others` by their spellings, apart from case and separators, where only one of each is so spelt."""
    ours, theirs = defaultdict(list), defaultdict(list)
    for name, spelling in spellings.items():
        ours[loosely(spelling)].append(name)
    for other in others:
        theirs[loosely(other)].append(other)
    return {names[0]: theirs[key][0] for key, names in ours.items() if len(names) == len(theirs[key]) == 1}


def _by_hand(document: Document) -> tuple[dict[str, tuple[str, ...]], set[str]]:
    """The columns that were chosen for variables, and the observed variables that are left."""
    observed = document.nodes - document.graph.roles.latent - document.graph.indicated.keys()
    chosen = {name: own for name in observed if (own := document.variables[name].columns) is not None}
    return chosen, set(observed).difference(chosen)


def waves_of(document: Document, columns: Collection[str]) -> waves.Waves:
    by_hand, left = _by_hand(document)
    return waves.match(document, left, set(columns).difference(*by_hand.values()), loosely)


def measures(document: Document, columns: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Each variable's columns: by hand, by the number of their time, by name, or by a name or a label that is `alike`.

    One that lacks any of its columns has none, as adjusting for the rest would not be adjusting for it.
    """
    by_hand, left = _by_hand(document)
    numbered = waves_of(document, columns)
    left -= numbered.decided
    taken = {*numbered.columns.values(), *(column for own in by_hand.values() for column in own)}
    matched = numbered.columns | {name: name for name in left if name in columns and name not in taken}
    for spelling in (str, document.caption):
        free = {name: spelling(name) for name in left - matched.keys()}
        matched |= alike(free, set(columns).difference(taken, matched.values()))
    found = by_hand | {name: (column,) for name, column in matched.items()}
    return {name: own for name, own in sorted(found.items()) if own and all(one in columns for one in own)}


def bind(document: Document, columns: Collection[str]) -> dict[str, str]:
    """The first column of each variable that has any."""
    return {name: own[0] for name, own in measures(document, columns).items()}


def measured_by(document: Document, name: str, columns: Iterable[str]) -> Document:
    """A column stands for one variable, so any other that had one of these gives it up."""
    columns = tuple(dict.fromkeys(columns))
    for other, variable in document.variables.items():
        if other != name and other in document.nodes and set(variable.columns or ()) & set(columns):
            left = tuple(one for one in variable.columns or () if one not in columns)
            document = edits.update_variables(document, [other], columns=left or None)
    return edits.update_variables(document, [name], columns=columns)


def with_measures(document: Document, chosen: Mapping[str, Iterable[str]]) -> Document:
    for name in chosen.keys() & document.variables.keys():
        document = measured_by(document, name, chosen[name])
    return document


def unbound(graph: Graph, bound: Collection[str]) -> list[str]:
    """Observed variables with no column. An indicator needs none, and nor does a selected variable."""
    exempt = (graph.roles.latent | graph.roles.selected).union(graph.indicated)
    return [name for name in graph.nodes if name not in bound and name not in exempt]
