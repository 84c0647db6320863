"""The structure of a Bayesian network in the Interchange Format. Its probabilities are left out."""

import re
from collections.abc import Iterator

from dagstudio.formats.draft import Draft
from dagstudio.formats.statements import blank, error_at
from dagstudio.graph import Edge, FormatError, Kind
from dagstudio.project import Document

_STRING_OR_COMMENT = re.compile(r'"[^"\n]*+"|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.S)
_HEADING = re.compile(r'\s*+(network|variable|probability)\b((?:"[^"\n]*+"|[^{}"])*+)\{', re.I)
_BRACE = re.compile(r'"[^"\n]*+"|[{}]')
_NAME = re.compile(r'"([^"]*+)"|([^\s,|()"]++)')


def read(text: str) -> Document:
    text = _STRING_OR_COMMENT.sub(lambda match: match[0] if match[0][0] == '"' else blank(match[0]), text)
    draft = Draft()
    families = []
    for heading in _headings(text):
        keyword = heading[1].lower()
        names = [quoted or bare for quoted, bare in _NAME.findall(heading[2])]
        if keyword == "variable":
            if len(names) != 1:
                raise error_at(text, heading.start(1), "A variable needs one name.")
            draft.add_node(names[0])
        elif keyword == "probability":
            if not names or (len(_NAME.findall(heading[2].partition("|")[0])) > 1 and "|" in heading[2]):
                raise error_at(
                    text, heading.start(1), "Expected one variable and its parents, as in ( wet | rain )."
                )
            families.append((heading.start(1), names))
    for offset, names in families:
        for name in names:
            if name not in draft.nodes:
                raise error_at(text, offset, f"“{name}” is not among the network's variables.")
        for parent in names[1:]:
            draft.add_edge(Edge(parent, Kind.DIRECTED, names[0]))
    if not draft.nodes:
        raise FormatError("This Bayesian network has no variables.")
    described = {names[0] for _, names in families}
    for name in draft.nodes:
        if name not in described:
            raise error_at(text, len(text), f"“{name}” has no probability block, so its parents are unknown.")
    return draft.document()


def _headings(text: str) -> Iterator[re.Match[str]]:
    offset, end = 0, len(text.rstrip())
    while offset < end:
        heading = _HEADING.match(text, offset)
        if not heading:
            start = len(text) - len(text[offset:].lstrip())
            raise error_at(text, start, "Expected a network, variable or probability block.")
        yield heading
        offset = _end_of_block(text, heading.end())


def _end_of_block(text: str, start: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.end()
    raise error_at(text, start - 1, "This brace is never closed.")
