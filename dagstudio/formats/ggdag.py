"""ggdag's `dagify(…)`. It reads the formulas, once `scripts` has found the call and taken its other arguments."""

import re
from collections.abc import Iterator

from dagstudio.drawing.placement import placed
from dagstudio.formats.draft import Draft, number
from dagstudio.formats.statements import Expansion
from dagstudio.graph import Edge, FormatError, Kind
from dagstudio.project import Document

_NAME = r"`(?:\\.|[^`\\])*+`"
_SIDE = rf"{_NAME}(?: \+ {_NAME})*+"
_FORMULA = re.compile(rf"({_SIDE}) (~ ~|~) ({_SIDE}),?")
_ROLES = ("exposure", "outcome", "latent")
_KEYWORDS = re.compile("if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_.*_)?")


def read(text: str) -> Document:
    """Each line is a formula, with its names in backticks."""
    draft = Draft()
    expansion = Expansion()
    for line, spelled in enumerate(text.split("\n") if text else (), 1):
        formula = _FORMULA.fullmatch(spelled)
        if not formula:
            raise FormatError(
                "Expected a formula such as y ~ x + z. R code is not run, so it must be written out.", line
            )
        kind = Kind.DIRECTED if formula[2] == "~" else Kind.BIDIRECTED
        for effect, cause in expansion.pairs(_names(formula[1]), _names(formula[3])):
            draft.add_edge(Edge(cause, kind, effect))
    return draft.document()


def _names(side: str) -> list[str]:
    return [
        re.sub(r"\\(.)", lambda escape: escape[1].replace("n", " "), name[1:-1])
        for name in re.findall(_NAME, side)
    ]


def r_string(text: str, quote: str = '"') -> str:
    return (
        quote
        + text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n").replace("\r", "")
        + quote
    )


def _symbol(name: str) -> str:
    return (
        name
        if re.fullmatch("[A-Za-z][0-9A-Za-z_.]*", name) and not _KEYWORDS.fullmatch(name)
        else r_string(name, "`")
    )


def caveats(document: Document) -> Iterator[str]:
    if awkward := [name for name in document.graph.nodes if _symbol(name) != name]:
        yield f"names that ggdag itself can use, as it stumbles on “{awkward[0]}” (Copy as code avoids that)"


def write(document: Document) -> str:
    document = placed(document)  # The coordinates also name the variables that are in no formula.
    graph, structure = document.graph, document.graph.structure
    if odd := [edge for edge in graph.edges if edge.kind not in (Kind.DIRECTED, Kind.BIDIRECTED)]:
        raise FormatError(f"dagify cannot express the edge {' '.join(odd[0])}.")
    arguments = [
        f"{_symbol(name)} ~ {' + '.join(map(_symbol, structure.decode(parents)))}"
        for name, parents in zip(graph.nodes, structure.parents, strict=True)
        if parents
    ]
    arguments += [
        f"{_symbol(edge.tail)} ~~ {_symbol(edge.head)}"
        for edge in graph.edges
        if edge.kind is Kind.BIDIRECTED
    ]
    for role, names in zip(
        _ROLES, (graph.roles.exposures, graph.roles.outcomes, graph.roles.latent), strict=True
    ):
        arguments += [f"{role} = c({', '.join(map(r_string, sorted(names)))})"] * bool(names)
    if document.labels:
        arguments.append(
            f"labels = c({', '.join(f'{_symbol(name)} = {r_string(document.caption(name))}' for name in graph.nodes)})"
        )
    x, y = (
        ", ".join(f"{_symbol(name)} = {number(document.position(name)[axis] / unit)}" for name in graph.nodes)
        for axis, unit in ((0, 100), (1, -100))
    )
    arguments.append(f"coords = list(\n    x = c({x}),\n    y = c({y})\n  )")
    return "dag <- ggdag::dagify(\n  " + ",\n  ".join(arguments) + "\n)\n"
