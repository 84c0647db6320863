"""Time tiers. A variable's tier is a whole number, and earlier tiers have smaller ones."""

import re

from dagstudio.graph import Edge, Kind
from dagstudio.project.model import Document

TIER = "tier"


def tier(document: Document, name: str) -> int | None:
    text = document.nodes[name].attributes.get(TIER, "")
    return int(text) if text and re.fullmatch("-?[0-9]{1,9}", text) else None


def groups(document: Document) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for name in document.graph.nodes:
        if (number := tier(document, name)) is not None:
            found.setdefault(number, []).append(name)
    return dict(sorted(found.items()))


def title(document: Document, number: int) -> str:
    return document.attributes.get(f"{TIER}{number}") or f"Tier {number}"


def backward_arrows(document: Document) -> list[Edge]:
    when = {name: number for number, names in groups(document).items() for name in names}
    timed = (edge for edge in document.graph.edges if edge.tail in when and edge.head in when) if when else ()
    return [edge for edge in timed if edge.kind is Kind.DIRECTED and when[edge.tail] > when[edge.head]]
