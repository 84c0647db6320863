"""The Compare panel: how another version differs from the open one, and the sets that all versions allow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import starmap

from dagstudio.analysis import overview
from dagstudio.analysis.versions import Consequence, Impact, Impacts
from dagstudio.causal.versions import (
    Difference,
    EdgeChange,
    RoleChange,
    VariableChange,
    differences,
    edge_changes,
)
from dagstudio.graph import CycleError
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.overview import short_verdict
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words, counted, role_change_text
from dagstudio.project import Document, edits, questions, versions
from dagstudio.project.indicators import DataGaps

_IMPACTS = {
    None: "Differences",
    Impact.VERDICT: "Change a verdict",
    Impact.SETS: "Change what to adjust or weight for",
    Impact.NOT_ALONE: "Cannot be accepted on their own",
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


def _variable_row(change: VariableChange, document: Document, other: int, words: Words) -> Row:
    strokes = tuple(
        _stroke(EdgeChange(None, edge) if change.added else EdgeChange(edge, None)) for edge in change.edges
    )
    ends = {change.variable, *(end for edge in change.edges for end in (edge.tail, edge.head))}
    roles = (document.diagrams[other] if change.added else document.diagram).graph.roles
    hidden = " (unobserved)" if change.variable in roles.latent else ""
    return Row(
        f"{'Added' if change.added else 'Removed'} variable: {words.name(change.variable)}{hidden}",
        f"With {joined(map(words.edge, change.edges), 3)}." if change.edges else "",
        spotlight=Spotlight(frozenset(document.nodes & ends), strokes=strokes),
    )


def _edge_row(change: EdgeChange, document: Document, words: Words) -> Row:
    stroke = _stroke(change)
    lit = Spotlight(frozenset(document.nodes & {stroke.edge.tail, stroke.edge.head}), strokes=(stroke,))
    return Row(f"{_VERBS[stroke.sign]} {words.edge(stroke.edge)}", spotlight=lit)


def _consequence_text(consequences: Sequence[Consequence], document: Document, words: Words) -> str:
    """Questions that fare alike share a sentence."""
    places: dict[str, list[int]] = {}
    for one in consequences:
        if one.obstacle:
            return "It would close a cycle." if isinstance(one.obstacle, CycleError) else str(one.obstacle)
        verdict = short_verdict(one.then)[0] if one.impact is Impact.VERDICT else ""
        places.setdefault(verdict, []).append(one.question)
    sentences = []
    for verdict, own in places.items():
        if len(own) == len(document.questions):
            which = " for every question" if len(own) > 1 else ""
        else:
            titles = (f"“{questions.title(document.questions[place], words.name)}”" for place in own)
            which = f" for {joined(titles, 2)}"
        if verdict:
            sentences.append(f"The verdict would be “{verdict}”{which}.")
        elif which:
            sentences.append(f"It matters{which}.")
    return " ".join(sentences)


def _difference_row(
    difference: Difference, consequences: Sequence[Consequence], document: Document, other: int, words: Words
) -> Row:
    match difference:
        case RoleChange():
            row = Row(
                role_change_text(difference, words), spotlight=Spotlight.on(ringed=[difference.variable])
            )
        case VariableChange():
            row = _variable_row(difference, document, other, words)
        case EdgeChange():
            row = _edge_row(difference, document, words)
    return replace(
        row,
        detail=f"{row.detail} {_consequence_text(consequences, document, words)}".strip(),
        actions=(Edit("Accept", partial(versions.accept, differences=[difference], source=other)),),
    )


def _sections(
    document: Document, other: int, found: Sequence[Difference], gaps: DataGaps | None, words: Words
) -> dict[Impact | None, Section]:
    """The gravest first. Under None, if there is no question to judge them by."""
    impacts = Impacts(document, versions.switch(document, other).graph, gaps)
    groups: dict[Impact | None, list[tuple[Difference, list[Consequence]]]] = {}
    for difference in found:
        impact, consequences = impacts.of(difference)
        groups.setdefault(impact if impacts.asked else None, []).append((difference, consequences))
    row = partial(_difference_row, document=document, other=other, words=words)
    return {
        impact: Section(title, partial(starmap, row, groups[impact]), size=10, count=len(groups[impact]))
        for impact, title in _IMPACTS.items()
        if impact in groups
    }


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


def rows(document: Document, other: int | None, gaps: DataGaps | None = None) -> Parts:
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
            answer=True,
            actions=(Edit("Accept all", partial(versions.accept, differences=found, source=other)),),
            backdrop=Spotlight(frozenset(document.nodes), strokes=strokes),
        )
    else:
        yield Row(f"“{theirs.name}” has the same variables and edges.", tone=Tone.GOOD)
    sections = _sections(document, other, found, gaps, words)
    harmless = sections.pop(Impact.NONE, None)
    yield from sections.values()
    nothing = Row("No set is valid in them all.", "Settle the differences above first.", Tone.IMPOSSIBLE)
    yield Section(
        "Sets that are valid in every version", partial(_common_sets, document, words), nothing, size=3
    )
    if harmless:
        yield harmless
