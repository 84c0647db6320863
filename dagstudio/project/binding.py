"""Which column of the data stands for which variable."""

import unicodedata
from collections.abc import Collection

from dagstudio.graph import Graph
from dagstudio.project.model import Document

COLUMN = "column"  # the node attribute that binds by hand


def loosely(name: str) -> str:
    return "".join(
        character for character in unicodedata.normalize("NFKC", name).casefold() if character not in " _.-"
    )


def bind(document: Document, columns: Collection[str]) -> dict[str, str]:
    """By hand, by name, or by name or label apart from case and separators, if only one of each is so named."""
    observed = {
        name: info for name, info in document.nodes.items() if name not in document.graph.roles.latent
    }
    bound = {name: info.attributes[COLUMN] for name, info in observed.items() if COLUMN in info.attributes}
    taken = set(bound.values())
    bound |= {name: name for name in observed.keys() - bound.keys() if name in columns and name not in taken}
    for spelling in (str, document.caption):
        rivals: dict[str, tuple[list[str], list[str]]] = {}
        for side, names in enumerate(
            (observed.keys() - bound.keys(), set(columns).difference(bound.values()))
        ):
            for name in names:
                rivals.setdefault(loosely(name if side else spelling(name)), ([], []))[side].append(name)
        bound |= {names[0]: found[0] for names, found in rivals.values() if len(names) == len(found) == 1}
    return {name: column for name, column in bound.items() if column in columns}


def unbound(graph: Graph, bound: Collection[str]) -> list[str]:
    """Observed variables with no column. A selected one needs none, as it is the same in every row."""
    roles = graph.roles
    return [name for name in graph.nodes if name not in bound and name not in roles.latent | roles.selected]
