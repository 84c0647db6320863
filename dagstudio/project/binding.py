"""Which column of the data stands for which variable."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from dagstudio.graph import Graph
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


def bind(document: Document, columns: Collection[str]) -> dict[str, str]:
    """By hand, by name, or by a name or a label that is `alike`."""
    observed = document.nodes - document.diagram.graph.roles.latent
    by_hand = {name: own for name in observed if (own := document.variables[name].columns) is not None}
    bound = {name: own[0] for name, own in by_hand.items() if own}
    taken = set(bound.values())
    bound |= {name: name for name in observed - by_hand.keys() if name in columns and name not in taken}
    for spelling in (str, document.caption):
        free = {name: spelling(name) for name in observed - by_hand.keys() - bound.keys()}
        bound |= alike(free, set(columns).difference(bound.values()))
    return {name: bound[name] for name in sorted(bound) if bound[name] in columns}


def unbound(graph: Graph, bound: Collection[str]) -> list[str]:
    """Observed variables with no column. A selected one needs none, as it is the same in every row."""
    roles = graph.roles
    return [name for name in graph.nodes if name not in bound and name not in roles.latent | roles.selected]
