"""GraphML. A node is named by its `name` if it has one, as igraph writes it, and otherwise by its id.

networkx writes it. Its reader leaves out keys' defaults, yEd's arrowheads and nested graphs, so it does not read it.
"""

import io
import re
from xml.etree.ElementTree import Element, ParseError, fromstring

import networkx as nx

from dagstudio.formats.attributes import yed_looks
from dagstudio.formats.draft import Attributes, names_for_serial_ids
from dagstudio.formats.nesting import Boxes
from dagstudio.formats.networks import from_networkx, to_networkx
from dagstudio.graph import FormatError
from dagstudio.graph.model import check_size
from dagstudio.project import Document

_MAX_KEYS = 200  # Each default is copied to every node and edge.


def read(text: str) -> Document:
    if "<!ENTITY" in text:
        raise FormatError("The file declares XML entities, which GraphML has no use for.")
    try:
        root = fromstring(re.sub(r"^\s*+<\?xml.*?\?>", "", text))
    except ParseError as error:
        raise FormatError(
            f"This is not valid XML: {error.msg.partition(':')[0]}.", error.position[0], error.position[1] + 1
        ) from None
    except ValueError as error:
        raise FormatError(f"This is not valid XML: {error}.") from None
    graphs = root.findall("{*}graph")
    if len(graphs) != 1:
        raise FormatError(f"A GraphML file must hold one graph, and this holds {len(graphs)}.")
    if root.find(".//{*}hyperedge") is not None:
        raise FormatError("GraphML's hyperedges cannot be read.")
    return from_networkx(_network(graphs[0], _Keys(root)), "name")


class _Keys:
    def __init__(self, root: Element) -> None:
        self._names: dict[str | None, str] = {}
        self._defaults: dict[str, Attributes] = {"graph": {}, "node": {}, "edge": {}}
        for key in root.iterfind("{*}key"):
            name = self._names[key.get("id")] = key.get("attr.name") or key.get("id", "")
            default = key.findtext("{*}default", "").strip()
            for owner, defaults in self._defaults.items():
                if default and key.get("for", "all") in (owner, "all"):
                    defaults[name] = default
        if any(len(defaults) > _MAX_KEYS for defaults in self._defaults.values()):
            raise FormatError(f"More than {_MAX_KEYS} keys have a default, which is the limit.")

    def attributes(self, element: Element, owner: str) -> Attributes:
        attributes = dict(self._defaults[owner])
        for data in element.iterfind("{*}data"):
            if data.get("key") not in self._names:
                raise FormatError(f"This is not valid GraphML: there is no key “{data.get('key')}”.")
            if len(data) == 0 and data.text:  # An empty value would read as a role's “yes”.
                attributes[self._names[data.get("key")]] = data.text
        label = element.findtext(f"{{*}}data/*/{{*}}{owner.title()}Label", "").strip()
        return attributes | {"label": label} if label else attributes


def _network(graph: Element, keys: _Keys) -> nx.MultiDiGraph:
    network = nx.MultiDiGraph()
    network.graph.update(keys.attributes(graph, "graph"))
    # A node with a graph inside is a group.
    nodes = [node for node in graph.iterfind(".//{*}node") if node.find("{*}graph") is None]
    edges = graph.findall(".//{*}edge")
    check_size(len(nodes), 0)
    check_size(0, len(edges) // 2)  # We write some edges as two.
    for node in nodes:
        if node.get("id", "") in network:
            raise FormatError(f"Two nodes have the id “{node.get('id', '')}”.")
        attributes = keys.attributes(node, "node")
        if (geometry := node.find("{*}data/*/{*}Geometry")) is not None:
            attributes |= {axis: geometry.get(axis, "0") for axis in "xy"}
        network.add_nodes_from([(node.get("id", ""), attributes)])
    nx.set_node_attributes(network, _groups(graph, keys), "group")
    labels = {key: " ".join(label.split()) for key, label in network.nodes(data="label", default="")}
    for key, name in names_for_serial_ids(labels).items():
        network.nodes[key].setdefault("name", name)
    for edge in edges:
        ends = edge.get("source", ""), edge.get("target", "")
        for end in ends:
            if end not in network:
                raise FormatError(f"An edge ends at “{end}”, which is a group or is not among the nodes.")
        data: dict[str, object] = {**keys.attributes(edge, "edge")}
        if (line := edge.find("{*}data/*/{*}LineStyle")) is not None:
            data |= yed_looks(line.get("color"), line.get("width"))
        directed = edge.get("directed", str(graph.get("edgedefault") == "directed")).lower() in ("true", "1")
        if (arrows := edge.find("{*}data/*/{*}Arrows")) is not None:
            data["graphics"] = {"sourceArrow": arrows.get("source"), "targetArrow": arrows.get("target")}
        elif not directed:
            data["graphics"] = {"arrow": "none"}
        network.add_edges_from([(*ends, data)])
    return network


def _groups(graph: Element, keys: _Keys) -> dict[str, str]:
    boxes = Boxes()
    waiting: list[tuple[Element, Element | None]] = [(graph, None)]
    for inner, box in waiting:
        for node in inner.iterfind("{*}node"):
            if (nested := node.find("{*}graph")) is None:
                boxes.put(node.get("id", ""), box)
                continue
            boxes.add(node, box)
            title = keys.attributes(node, "node").get("label", "")
            boxes.name(node, title, node.findtext("{*}data//{*}NodeLabel", ""))
            waiting.append((nested, node))
    return boxes.groups()


def write(document: Document) -> bytes:
    buffer = io.BytesIO()
    nx.write_graphml_xml(to_networkx(document), buffer, named_key_ids=False)
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", buffer.getvalue())  # XML cannot hold these.
