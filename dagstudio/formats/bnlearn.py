"""bnlearn's model strings, such as `[rain][wet|rain:hose]`."""

import re

from dagstudio.formats.draft import Draft
from dagstudio.formats.statements import blank, error_at
from dagstudio.graph import Edge, Kind
from dagstudio.project import Document

_FAMILY = re.compile(r"\[([^\[\]|]*+)(?:\|([^\[\]|]*+))?\]\s*+")
# Comments, and the index and quotation marks that R prints round a string.
_DECORATION = re.compile(r"""^[ \t]*+(?:#.*|(?:\[1\] )?["'](?=\[))|(?<=\])["'][ \t]*+$""", re.M)


def read(text: str) -> Document:
    text = _DECORATION.sub(lambda match: blank(match[0]), text)
    draft = Draft()
    declared: set[str] = set()
    first_mention: dict[str, int] = {}
    offset = len(text) - len(text.lstrip())
    while offset < len(text):
        family = _FAMILY.match(text, offset)
        if not family:
            raise error_at(text, offset, "Expected a variable and its parents, as in [wet|rain:hose].")
        child = family[1].strip()
        parents = [] if family[2] is None else [parent.strip() for parent in family[2].split(":")]
        if not child or not all(parents):
            raise error_at(text, offset, "A name is missing in these brackets.")
        if child in declared:
            raise error_at(text, offset, f"“{child}” has two pairs of brackets.")
        declared.add(child)
        draft.add_node(child)
        for parent in parents:
            first_mention.setdefault(parent, offset)
            draft.add_edge(Edge(parent, Kind.DIRECTED, child))
        offset = family.end()
    for parent, mention in first_mention.items():
        if parent not in declared:
            reason = f"The parent “{parent}” has no brackets of its own. Colons separate parents."
            raise error_at(text, mention, reason)
    return draft.document()
