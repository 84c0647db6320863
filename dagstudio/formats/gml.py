"""GML, as DoWhy's users write it: a node's `label` is its name. igraph calls it `name`."""

import re
from collections.abc import Iterator

import networkx as nx

from dagstudio.formats.attributes import of_parts
from dagstudio.formats.networks import from_networkx, to_networkx
from dagstudio.graph import FormatError
from dagstudio.project import Document

_KEY = re.compile("(?!(id|label|source|target|key|node|edge|directed|multigraph)$)[A-Za-z][0-9A-Za-z_]*")


def read(text: str) -> Document:
    # As a multigraph, since people list an edge twice and networkx would refuse it.
    text = (
        text
        if re.search(r"\bmultigraph\s+\d", text)
        else re.sub(r"\bgraph\s*\[", r"\g<0>multigraph 1 ", text, count=1)
    )
    try:
        return from_networkx(nx.parse_gml(text, label=None), "label", "name")
    except (
        nx.NetworkXError,
        RecursionError,
        AttributeError,
        IndexError,
        KeyError,
        TypeError,
        ValueError,
    ) as error:
        place = re.search(r" at \((\d+), (\d+)\)", str(error))
        reason = str(error)[: place.start() if place else 200]
        line, column = map(int, place.groups() if place else "00")
        raise FormatError(f"This is not valid GML: {reason}.", line, column) from None


def caveats(document: Document) -> Iterator[str]:
    for key in sorted(
        {key for attributes in of_parts(document) for key in attributes if not _KEY.fullmatch(key)}
    ):
        yield f"the attribute “{key}”"


def write(document: Document) -> str:
    network = to_networkx(document)
    for attributes in (network.graph, *network.nodes.values(), *network.edges.values()):
        for key in [key for key in attributes if not _KEY.fullmatch(key)]:
            del attributes[key]
    return "\n".join([*nx.generate_gml(network), ""])
