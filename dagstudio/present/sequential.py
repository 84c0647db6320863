"""The sequential back-door criterion in words: a set for each time, or the time at which none works."""

from collections.abc import Iterator, Sequence

from dagstudio.causal import sequential
from dagstudio.causal.sequential import Stage
from dagstudio.causal.strategies import Strategies
from dagstudio.present.cells import Column
from dagstudio.present.rows import Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words

WHY_NOT_ONE_SET = "No single set works, but each time has one that meets the sequential back-door criterion."
_CUMULATIVE = "Each time also keeps the earlier exposures and their sets."


def stages_text(stages: Sequence[Stage], words: Words) -> str:
    """Completes “adjusting…”."""
    clauses = [
        f"{words.name(one.exposure)} for {words.names(one.covariates) or 'nothing more'}" for one in stages
    ]
    clauses[0] = f"{words.name(stages[0].exposure)} for {words.names(stages[0].covariates) or 'nothing'}"
    return "; ".join(clauses)


def g_formula_sentence(stages: Sequence[Stage], words: Words) -> str:
    return (
        "By the sequential back-door criterion (Pearl and Robins 1995), the g-formula identifies the effect, "
        f"adjusting {stages_text(stages, words)}. {_CUMULATIVE}"
    )


def stage_rows(stages: Sequence[Stage], outcomes: Sequence[str], words: Words) -> Iterator[Row]:
    history: list[str] = []
    for stage in stages:
        history += stage.covariates
        exposure = words.name(stage.exposure)
        given = f"Given {words.names(history, 12)}" if history else "With no adjustment"
        later = "" if stage is stages[-1] else ", once the later exposures are set"
        yield Row(
            "",
            f"{given}, no back door is open from {exposure} to the outcome{later}.",
            spotlight=Spotlight.on([stage.exposure, *outcomes], ringed=history),
            cells=(exposure, words.set(stage.covariates) or ("nothing more" if history else "nothing")),
        )
        history = [*history, stage.exposure]


def stage_section(stages: Sequence[Stage], outcomes: Sequence[str], words: Words) -> Section:
    rows = list(stage_rows(stages, outcomes, words))
    columns = (Column("Exposure"), Column("Also adjust for"))
    return Section("A set for each time", rows.copy, count=len(rows), columns=columns)


def sequential_parts(strategies: Strategies, words: Words) -> Iterator[Row | Section]:
    """Nothing unless there are several exposures."""
    question = strategies.question
    if strategies.stages:
        yield stage_section(strategies.stages, question.names(question.outcomes), words)
    elif strategies.is_sequence and (found := sequential.first_open_stage(question, strategies.pins)):
        yield Row(
            "The g-formula does not apply",
            f"No set works at {words.name(found.exposure)}: with every usable earlier cause adjusted for, "
            f"{words.path(found.path, 8)} is open.",
            Tone.MUTED if strategies.best else Tone.BAD,
            Spotlight.on_path(found.path, Tone.BAD),
        )
