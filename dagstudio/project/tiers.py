"""Time tiers. A variable's tier is a whole number, and earlier tiers have smaller ones."""

from dagstudio.graph import Edge, Kind
from dagstudio.project.model import Document


def groups(document: Document) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for name in document.graph.nodes:
        if (number := document.variables[name].tier) is not None:
            found.setdefault(number, []).append(name)
    return dict(sorted(found.items()))


def title(document: Document, number: int) -> str:
    return document.tier_names.get(number) or f"Tier {number}"


def backward_arrows(document: Document) -> list[Edge]:
    when = {name: number for number, names in groups(document).items() for name in names}
    timed = (edge for edge in document.graph.edges if edge.tail in when and edge.head in when) if when else ()
    return [edge for edge in timed if edge.kind is Kind.DIRECTED and when[edge.tail] > when[edge.head]]
