"""GraphML. A node is named by its `name` if it has one, as igraph writes it, and otherwise by its id."""

import io
import re
import warnings
from xml.etree.ElementTree import ParseError

import networkx as nx

from dagstudio.document import Document
from dagstudio.formats.networks import from_networkx, to_networkx
from dagstudio.graph import FormatError


def read(text: str) -> Document:
    if "<!ENTITY" in text:
        raise FormatError("The file declares XML entities, which GraphML has no use for.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return from_networkx(nx.parse_graphml(re.sub(r"^\s*<\?xml.*?\?>", "", text)), "name")
    except ParseError as error:
        raise FormatError(
            f"This is not valid XML: {error.msg.partition(':')[0]}.", error.position[0], error.position[1] + 1
        ) from None
    except (nx.NetworkXError, RecursionError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise FormatError(f"This is not valid GraphML: {error}.") from None


def write(document: Document) -> bytes:
    buffer = io.BytesIO()
    nx.write_graphml_xml(to_networkx(document), buffer, named_key_ids=False)
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b" ", buffer.getvalue())  # XML cannot hold these.
