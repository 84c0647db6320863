"""The Compare panel: how another version differs from the open one, and the sets that all versions allow."""

from collections.abc import Iterator, Sequence
from functools import partial

from dagstudio.analysis import CausalAnalysis, overview
from dagstudio.causal.versions import Difference, EdgeChange, Impact, Impacts, edge_changes, role_changes
from dagstudio.graph import GraphError
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words, counted, role_change_text
from dagstudio.project import Document, edits, versions

_IMPACTS = {
    Impact.VERDICT: "Change the verdict",
    Impact.SETS: "Change the sets",
    Impact.NOT_ALONE: "Close a cycle, unless others go with them",
    Impact.NONE: "Make no difference to this question",
}


def _stroke(change: EdgeChange) -> Stroke:
    if change.before and change.after:
        return Stroke(change.after, Tone.WARNING, "⇄")
    if change.after:
        return Stroke(change.after, Tone.PLAIN, "+")
    assert change.before
    return Stroke(change.before, Tone.BAD, "−", dotted=True)


def _difference_row(difference: Difference, document: Document, other: int, words: Words) -> Row:
    accept = Edit("Accept", partial(versions.accept, differences=[difference], source=other))
    if not isinstance(difference, EdgeChange):
        return Row(
            role_change_text(difference, words),
            spotlight=Spotlight.on(ringed=[difference.variable]),
            actions=(accept,),
        )
    stroke = _stroke(difference)
    verb = (
        "Reversed:"
        if difference.before and difference.after
        else "Added:"
        if difference.after
        else "Removed:"
    )
    lit = Spotlight(frozenset(document.nodes & {stroke.edge.tail, stroke.edge.head}), strokes=(stroke,))
    return Row(f"{verb} {words.edge(stroke.edge)}", spotlight=lit, actions=(accept,))


def _by_impact(
    document: Document, other: int, differences: Sequence[Difference]
) -> dict[str, list[Difference]]:
    causal = CausalAnalysis.of(document)
    try:
        impacts = Impacts(causal.posed(), causal.include, causal.exclude, document.diagrams[other].graph)
    except GraphError:
        return {"Differences": list(differences)}
    groups: dict[str, list[Difference]] = {title: [] for title in _IMPACTS.values()}
    for difference in differences:
        groups[_IMPACTS[impacts.of(difference)]].append(difference)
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
    changes = edge_changes(ours.graph, theirs.graph)
    differences: list[Difference] = [*changes, *role_changes(ours.graph, theirs.graph)]
    if differences:
        yield Row(
            f"{counted(len(differences), 'difference')} in “{theirs.name}”",
            f"Accepting one changes “{ours.name}”.",
            actions=(Edit("Accept all", partial(versions.accept, differences=differences, source=other)),),
            backdrop=Spotlight(frozenset(document.nodes), strokes=tuple(map(_stroke, changes))),
        )
    else:
        yield Row(f"“{theirs.name}” has the same edges.", tone=Tone.GOOD)
    nothing = Row(
        "No set is valid in them all.", "Settle the differences that change the sets.", Tone.IMPOSSIBLE
    )
    yield Section(
        "Sets that are valid in every version", partial(_common_sets, document, words), nothing, size=3
    )
    row = partial(_difference_row, document=document, other=other, words=words)
    for title, group in _by_impact(document, other, differences).items():
        if group:
            yield Section(title, partial(map, row, group), size=10, count=len(group))
    for version, names in (
        (theirs, theirs.positions.keys() - document.nodes),
        (ours, document.nodes - theirs.positions.keys()),
    ):
        if names:
            yield Row("", f"Only in “{version.name}”: {words.names(names, 12)}.", Tone.MUTED)
