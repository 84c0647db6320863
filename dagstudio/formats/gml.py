"""GML, as DoWhy's users write it: a node's `label` is its name. igraph calls it `name`."""

import re
from collections.abc import Iterator

import networkx as nx

from dagstudio.formats.attributes import of_edge, of_node, yed_looks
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
        network = nx.parse_gml(text, label=None)
        for *_, data in network.edges(data=True):
            if isinstance(graphics := data.get("graphics"), dict):
                data |= yed_looks(graphics.get("fill"), graphics.get("width"))
        return from_networkx(network, "label", "name")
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
    keys = {key for name in document.nodes for key in of_node(document, name)}
    keys |= {key for info in document.edges.values() for key in of_edge(info)} - {"label"}
    for key in sorted(key for key in keys if not _KEY.fullmatch(key)):
        yield f"the attribute “{key}”"


def _drop_unspellable(attributes: dict[str, str], but: str = "") -> None:
    for key in [key for key in attributes if key != but and not _KEY.fullmatch(key)]:
        del attributes[key]


def write(document: Document) -> str:
    network = to_networkx(document)
    for attributes in (network.graph, *network.nodes.values()):
        _drop_unspellable(attributes)
    for attributes in network.edges.values():
        _drop_unspellable(attributes, but="label")
    return "\n".join([*nx.generate_gml(network), ""])
