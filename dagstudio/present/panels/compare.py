"""The Compare panel: how another version differs from the open one, and the sets that all versions allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from dagstudio.analysis import CausalAnalysis, overview
from dagstudio.causal.versions import (
    Difference,
    EdgeChange,
    Impact,
    Impacts,
    RoleChange,
    VariableChange,
    differences,
    edge_changes,
)
from dagstudio.graph import GraphError
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words, counted, role_change_text
from dagstudio.project import Document, edits, versions
from dagstudio.project.question import is_mediated

_IMPACTS = {
    None: "Differences",
    Impact.VERDICT: "Change the verdict",
    Impact.SETS: "Change the sets",
    Impact.NOT_ALONE: "Close a cycle, unless others go with them",
    Impact.NONE: "Make no difference on their own",
}
_VERBS = {"⇄": "Reversed, to", "+": "Added:", "−": "Removed:"}


def _stroke(change: EdgeChange) -> Stroke:
    if change.before and change.after:
        return Stroke(change.after, Tone.WARNING, "⇄")
    if change.after:
        return Stroke(change.after, Tone.PLAIN, "+")
    assert change.before
    return Stroke(change.before, Tone.BAD, "−", dotted=True)


def _variable_row(change: VariableChange, document: Document, words: Words) -> Row:
    strokes = tuple(
        _stroke(EdgeChange(None, edge) if change.added else EdgeChange(edge, None)) for edge in change.edges
    )
    ends = {change.variable, *(end for edge in change.edges for end in (edge.tail, edge.head))}
    return Row(
        f"{'Added' if change.added else 'Removed'} variable: {words.name(change.variable)}",
        f"With {joined(map(words.edge, change.edges), 3)}." if change.edges else "",
        spotlight=Spotlight(frozenset(document.nodes & ends), strokes=strokes),
    )


def _edge_row(change: EdgeChange, document: Document, words: Words) -> Row:
    stroke = _stroke(change)
    lit = Spotlight(frozenset(document.nodes & {stroke.edge.tail, stroke.edge.head}), strokes=(stroke,))
    return Row(f"{_VERBS[stroke.sign]} {words.edge(stroke.edge)}", spotlight=lit)


def _difference_row(difference: Difference, document: Document, other: int, words: Words) -> Row:
    match difference:
        case RoleChange():
            row = Row(
                role_change_text(difference, words), spotlight=Spotlight.on(ringed=[difference.variable])
            )
        case VariableChange():
            row = _variable_row(difference, document, words)
        case EdgeChange():
            row = _edge_row(difference, document, words)
    return replace(
        row, actions=(Edit("Accept", partial(versions.accept, differences=[difference], source=other)),)
    )


def _by_impact(
    document: Document, other: int, found: Sequence[Difference]
) -> dict[Impact | None, list[Difference]]:
    """The gravest first. Under None, if there is no question to judge them by."""
    causal = CausalAnalysis.of(document)
    if is_mediated(causal.effect):  # The impacts are those on the total effect.
        return {None: list(found)}
    try:
        impacts = Impacts(causal.posed(), causal.include, causal.exclude, document.diagrams[other].graph)
    except GraphError:
        return {None: list(found)}
    groups: dict[Impact | None, list[Difference]] = {impact: [] for impact in Impact}
    for difference in found:
        groups[impacts.of(difference)].append(difference)
    return groups


def _common_sets(document: Document, words: Words) -> Iterator[Row]:
    for names in overview.common_sets(document, [diagram.graph for diagram in document.diagrams]):
        absent = set(names) - document.nodes
        current = tuple(names) == document.question.adjusted
        yield Row(
            words.set(names) or "Nothing: the empty set",
            f"This version does not draw {words.names(absent, 4)}, which is taken to be harmless in it."
            if absent
            else "",
            Tone.GOOD if current else Tone.PLAIN,
            Spotlight.on(ringed=document.nodes & names),
            () if current else (Edit("Apply", partial(edits.update_question, adjusted=tuple(names))),),
        )


def rows(document: Document, other: int | None) -> Parts:
    if other is None:
        starts = (
            Choose("Compare with a file…", MenuItem.COMPARE_FILE),
            Choose("Duplicate this one…", MenuItem.DUPLICATE_VERSION),
        )
        yield Row(
            "There is only one version.",
            "Bring in a co-author's, in any format, or try a change on a copy.",
            actions=starts,
        )
        return
    words, ours, theirs = Words(document.labels), document.diagram, document.diagrams[other]
    if found := differences(ours.graph, theirs.graph):
        strokes = tuple(map(_stroke, edge_changes(ours.graph, theirs.graph)))
        yield Row(
            f"{counted(len(found), 'difference')} in “{theirs.name}”",
            f"Accepting one changes “{ours.name}”.",
            actions=(Edit("Accept all", partial(versions.accept, differences=found, source=other)),),
            backdrop=Spotlight(frozenset(document.nodes), strokes=strokes),
        )
    else:
        yield Row(f"“{theirs.name}” has the same variables and edges.", tone=Tone.GOOD)
    row = partial(_difference_row, document=document, other=other, words=words)
    sections = {
        impact: Section(_IMPACTS[impact], partial(map, row, group), size=10, count=len(group))
        for impact, group in _by_impact(document, other, found).items()
        if group
    }
    harmless = sections.pop(Impact.NONE, None)
    yield from sections.values()
    nothing = Row(
        "No set is valid in them all.", "Settle the differences that change the sets.", Tone.IMPOSSIBLE
    )
    yield Section(
        "Sets that are valid in every version", partial(_common_sets, document, words), nothing, size=3
    )
    if harmless:
        yield harmless
