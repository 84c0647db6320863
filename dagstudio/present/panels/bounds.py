"""Bounds in the Estimate panel."""

from collections.abc import Iterable, Iterator
from functools import partial

from dagstudio.analysis import Analysis
from dagstudio.analysis.bounds import (
    bounds_of,
    could_bound,
    could_have_defiers,
    has_only_bounds,
    wants_bounds,
)
from dagstudio.graph import DagStudioError
from dagstudio.present.actions import Edit
from dagstudio.present.bounds import NEVER, SHARPNESS, BoundedContrast, BoundsLine, bounds_result, span_text
from dagstudio.present.cells import Column, Whisker, forest_column
from dagstudio.present.findings import refusal_text
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words
from dagstudio.project import Document, edits
from dagstudio.project.settings import revised


def _set(document: Document, **changes: object) -> Document:
    return edits.update_question(document, settings=revised(document.question.settings, **changes))


def offer_of_bounds(analysis: Analysis) -> tuple[Edit, ...]:
    is_open = not wants_bounds(analysis) and could_bound(analysis)
    return (Edit("Give bounds", partial(_set, bounds=True)),) if is_open else ()


def bounds_stand_alone(analysis: Analysis) -> bool:
    """They take the place of the estimate, or of its refusal."""
    return wants_bounds(analysis) and could_bound(analysis) and has_only_bounds(analysis)


def _whisker(line: BoundsLine) -> Whisker:
    return Whisker(line.bounds[0], line.ci or line.bounds, up_to=line.bounds[1])


def _table(title: str, first: str, lines: Iterable[BoundsLine]) -> Section:
    lines = list(lines)
    rows = [
        Row(
            f"95% CI {span_text(one.ci)}" if one.ci else "",
            f"{one.meaning} {SHARPNESS[one.sharp]}",
            cells=(one.title, span_text(one.bounds), _whisker(one)),
        )
        for one in lines
    ]
    return Section(
        title,
        lambda: rows,
        columns=(Column(first), Column("Bounds", "number"), forest_column(map(_whisker, lines))),
    )


def _contrast_parts(contrast: BoundedContrast, suffix: str) -> Iterator[Section]:
    yield _table(f"Assuming{suffix}", "Assumed", contrast.effect)
    if contrast.tests:
        rows = [
            Row(
                "",
                one.meaning,
                Tone.BAD if one.refuted else Tone.PLAIN,
                cells=(one.title, "Refuted" if one.refuted else "Not refuted"),
            )
            for one in contrast.tests
        ]
        yield Section(f"Tests{suffix}", lambda: rows, columns=(Column("Test"), Column("Result", "number")))
    yield _table(f"Arms{suffix}", "Level", contrast.arms)
    if contrast.causation:
        yield _table("Causation", "Probability", contrast.causation.values())


def _choices(analysis: Analysis) -> Iterator[Edit]:
    settings = analysis.document.question.settings
    if settings.no_defiers:
        yield Edit("Allow defiers", partial(_set, no_defiers=False))
    elif could_have_defiers(analysis):
        yield Edit("Assume no defiers", partial(_set, no_defiers=True))
    if settings.monotonic:
        yield Edit("Drop monotonicity", partial(_set, monotonic=None))
    else:
        yield from (Edit(f"Assume it {never}", partial(_set, monotonic=way)) for way, never in NEVER.items())


def bounds_parts(analysis: Analysis, words: Words, is_answer: bool) -> Parts:
    hide = Edit("Hide bounds", partial(_set, bounds=False))
    try:
        result = bounds_result(analysis, words)
    except DagStudioError as error:
        yield Row("No bounds", str(error), Tone.IMPOSSIBLE, actions=(hide,), answer=is_answer)
        return
    interval = f"95% CI {span_text(result.ci)}. " if result.ci else ""
    yield Row(
        f"Bounds: {span_text(result.bounds)}",
        f"{interval}{result.estimand} {result.method}",
        spotlight=Spotlight.on(ringed=[*result.instruments, *result.given]) if result.instruments else None,
        actions=(*_choices(analysis), hide),
        answer=is_answer,
    )
    if is_answer and bounds_of(analysis).identified and analysis.refusal:
        yield Row("", f"There is no estimate. {refusal_text(analysis.refusal, words)}", Tone.WARNING)
    yield from (Row("", warning, Tone.WARNING) for warning in result.warnings)
    yield from (Row("", note, Tone.MUTED) for note in result.notes)
    for contrast in result.contrasts:
        if len(result.contrasts) > 1:
            yield Row(f"For {contrast.contrast}")
        yield from _contrast_parts(contrast, f": {contrast.level}" if len(result.contrasts) > 1 else "")
