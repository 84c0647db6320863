"""Advice on each variable, on the assumptions that matter, and on what can be tested."""

from collections.abc import Iterator
from functools import partial

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal import adjustment
from dagstudio.causal.controls import Consequence, Control, Label, controls
from dagstudio.causal.implications import MAX_FACTORISATION, factorisation, factors, implications
from dagstudio.causal.question import Question
from dagstudio.causal.robustness import Robustness
from dagstudio.graph import Graph, QuestionError, Role
from dagstudio.present.actions import (
    Copy,
    Edit,
    Show,
)
from dagstudio.present.notation import LATEX, rich
from dagstudio.present.rows import Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.threats import scope_note, threat_text
from dagstudio.present.words import Words, counted
from dagstudio.project import edits

_CONSEQUENCES = {
    Consequence.NEEDED: "With it, every biasing path is closed; without it, {path} is open.",
    Consequence.CLOSES: "It closes a biasing path, though others stay open.",
    Consequence.FORBIDDEN: "It lies on a causal path or descends from one, so it distorts the effect whatever else is in the set.",
    Consequence.OPENS: "Conditioning on it opens {path}.",
    Consequence.AMPLIFIES: "It adds no bias of its own, but it amplifies the bias that remains and hurts precision.",
    Consequence.CLOSES_BUT_AMPLIFIES: "It closes one biasing path, but amplifies the bias from another that no set can close.",
    Consequence.PROXY: "It closes no path, but as a proxy for a confounder it usually removes part of the bias.",
    Consequence.MIXED: "It closes one biasing path and opens another, and no set that holds it closes both.",
    Consequence.HELPS_PRECISION: "It changes no bias, and helps precision.",
    Consequence.HURTS_PRECISION: "It adds no bias, but hurts precision and would amplify any bias from a wrong graph.",
    Consequence.NONE: "With the current set, it opens and closes nothing that matters.",
}
_GRADES = {"good": Tone.GOOD, "bad": Tone.BAD, "neutral": Tone.MUTED}
_CHANGES = {
    "missing_arrow": "Missing arrows",
    "hidden_cause": "Hidden common causes",
    "reversed_arrow": "Reversed arrows",
}


def dag_question(graph: Graph, subject: str) -> Question:
    question = CausalAnalysis(graph).posed()
    if not question.is_dag:
        raise QuestionError(
            f"{subject} for a DAG, and this graph is a {graph.type.upper()}. Decide its edges first."
        )
    return question


def control_row(control: Control, question: Question, words: Words) -> Row:
    name, tone, roles = control.variable, _GRADES[control.grade], question.graph.roles
    why = _CONSEQUENCES[control.consequence].format(
        path=words.path(control.path) if control.path else "a biasing path"
    )
    if control.consequence is Consequence.FORBIDDEN and control.path:
        why = f"Conditioning on it opens {words.path(control.path)}, and no valid set can hold it."
    if control.grade == "neutral" and control.label in (Label.COLLIDER, Label.COLLIDER_DESCENDANT):
        why = f"The path that it would open is blocked elsewhere. {why}"
    adjusted = name in roles.adjusted
    grade = f"{control.grade.capitalize()} control{'' if control.observed else ' if it could be measured'}"
    toggle = Edit(
        "Stop adjusting" if adjusted else "Adjust",
        partial(edits.toggle_role, names=[name], role=Role.ADJUSTED),
    )
    path = control.path
    return Row(
        f"{words.name(name)}: {control.label}",
        f"{grade}. {why}",
        tone,
        Spotlight.on(roles.exposures | roles.outcomes, path.edges if path else (), [name], Tone.BAD),
        (toggle,) if adjusted or (control.observed and control.grade != "bad") else (),
    )


def control_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = dag_question(graph, "Controls are graded")
    yield Row("", "What each variable would do to the total effect, given the rest of the current set.")
    rows = (control_row(control, question, words) for control in controls(question))
    yield Section("Variables", lambda: rows, Row("There are no other variables.", tone=Tone.MUTED), 30)


def what_if_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = dag_question(graph, "Changes are tried")
    if not adjustment.is_valid(question, question.adjusted):
        raise QuestionError(
            "Apply a valid adjustment set first. This then lists the mistakes in the diagram that would break it."
        )
    robustness = Robustness(question)
    threats = robustness.threats
    ghosts = Spotlight.on(graph.nodes, (threat.edge for threat in threats), tone=Tone.WARNING)
    scope = scope_note(graph)
    yield Row(
        f"{counted(len(threats), 'single change')} would invalidate the current set",
        f"Your conclusion assumes that none of them is true.{scope}",
        Tone.WARNING,
        actions=(
            Show(
                "Draw them as ghosts",
                graph,
                "Each dotted edge alone would invalidate the current set.",
                ghosts,
            ),
        ),
    )

    def listed(change: str) -> Iterator[Row]:
        for threat in threats:
            if threat.change == change:
                yield Row(
                    threat_text(threat, words), spotlight=Spotlight.on(edges=[threat.edge], tone=Tone.WARNING)
                )

    def survivors() -> Iterator[Row]:
        for nodes, survives in robustness.survivors():
            names = question.names(nodes)
            detail = f"Valid now, and still valid after {survives} of those {len(threats)} changes."
            yield Row(
                words.set(names) or "Nothing: the empty set",
                detail,
                spotlight=Spotlight.on(ringed=names),
                actions=(Edit.adjusting(names),),
            )

    yield Section(
        "Sets that survive more",
        survivors,
        Row("None of the sets tried survives any of them.", tone=Tone.MUTED),
        3,
    )
    for change, title in _CHANGES.items():
        yield Section(title, partial(listed, change), size=8)


def implication_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = Question(graph)
    names = question.names

    def row(first: list[str], second: list[str], given: list[str]) -> Row:
        return Row(
            words.independence(first, second, given), spotlight=Spotlight.on(given, ringed=first + second)
        )

    def unselected() -> None:
        if question.selected:
            raise QuestionError("Under selection, only the statements for pairs above are known to hold.")

    def basis() -> Iterator[Row]:
        unselected()
        return (
            row(names(1 << node), names(screened), names(given))
            for node, given, screened in factors(question)
            if screened
        )

    def joint_distribution() -> Iterator[Row]:
        unselected()
        if (joint := factorisation(question)) is None:
            raise QuestionError(
                f"It would take more than {MAX_FACTORISATION:,} names to write, which is the limit."
            )
        copy = Copy("Copy as LaTeX", LATEX.expression(joint))
        detail = "" if question.is_dag else "One of several equivalent ones."
        yield Row("", detail, formula=rich(words.name).expression(joint), actions=(copy,))

    among = " They hold among the selected." if question.selected else ""
    yield Row(
        "",
        f"If the graph is right, the data must show these independences. “⊥” is independence, “|” is “given”.{among}",
    )
    nothing = Row("None: no data could contradict this graph by an independence.", tone=Tone.MUTED)
    yield Section(
        "Each pair, with its minimal separators",
        lambda: (row([i.a], [i.b], i.given) for i in implications(question)),
        nothing,
    )
    yield Section("Local Markov basis", basis, nothing, 0)
    yield Section("Markov factorisation", joint_distribution, size=0)
