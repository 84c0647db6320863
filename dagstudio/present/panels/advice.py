"""Advice on each variable, on the assumptions that matter, and on what can be tested."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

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
from dagstudio.present.cells import Column
from dagstudio.present.notation import LATEX, rich
from dagstudio.present.rows import Row, Section, count_text
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.threats import scope_note, threat_text
from dagstudio.present.verdict import at_a_glance, given_text
from dagstudio.present.views import equivalence_sections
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
_GRADED_AT_ONCE = 60  # variables
_COUNTED = 100  # statements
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
        "",
        f"{grade}. {why}",
        tone,
        Spotlight.on(roles.exposures | roles.outcomes, path.edges if path else (), [name], Tone.BAD),
        (toggle,) if adjusted or (control.observed and control.grade != "bad") else (),
        cells=(words.name(name), f"{control.label}, adjusted" if adjusted else str(control.label)),
    )


def control_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = dag_question(graph, "Controls are graded")
    later = controls(question)
    graded = sorted(
        islice(later, _GRADED_AT_ONCE), key=lambda control: words.label(control.variable).casefold()
    )
    groups = {grade: [control for control in graded if control.grade == grade] for grade in _GRADES}
    ungraded = (
        len(graph.nodes) - (question.ends | question.selected | question.indicators).bit_count() - len(graded)
    )
    among = f" These are of the first {len(graded)}." if ungraded else ""
    yield Row(
        f"{counted(len(groups['good']), 'good control')}, {len(groups['bad'])} bad and {len(groups['neutral'])} neutral"
        if graded
        else "There are no other variables",
        f"What each would do to the total effect, given the rest of the current set.{among}"
        if graded
        else "",
        answer=True,
    )
    line = partial(control_row, question=question, words=words)
    table = partial(Section, columns=(Column("Variable"), Column("Role")))
    for grade, group in groups.items():
        if group:
            yield table(f"{grade.capitalize()} controls", partial(map, line, group), count=len(group))
    if ungraded:
        yield table("Other variables", partial(map, line, later), size=0, count=ungraded)


def what_if_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = dag_question(graph, "Changes are tried")
    which = "current"
    if not adjustment.is_valid(question, question.adjusted):
        if (recommended := CausalAnalysis(graph).recommended) is None:
            raise QuestionError(
                "This tries changes against a valid adjustment set, and the diagram has none."
            )
        question, which = question.adjusting(recommended.nodes), "recommended"
    robustness = Robustness(question)
    threats = robustness.threats
    ghosts = Spotlight.on(graph.nodes, (threat.edge for threat in threats), tone=Tone.WARNING)
    scope = scope_note(graph)
    yield Row(
        f"{counted(len(threats), 'single change')} would invalidate the {which} set",
        f"Your conclusion about the total effect assumes that none of them is true.{scope}",
        Tone.WARNING,
        actions=(
            Show(
                "Draw them as ghosts",
                graph,
                f"Each dotted edge alone would invalidate the {which} set.",
                ghosts,
            ),
        ),
        answer=True,
    )

    def listed(change: str) -> Iterator[Row]:
        for threat in threats:
            if threat.change == change:
                lit = Spotlight.on(edges=[threat.edge], tone=Tone.WARNING)
                yield Row("", threat_text(threat, words), spotlight=lit, cells=(words.edge(threat.edge),))

    def survivors() -> Iterator[Row]:
        for nodes, survives in robustness.survivors():
            names = question.names(nodes)
            detail = f"Valid now, and still valid after {survives} of those {len(threats)} changes."
            yield Row(
                words.set(names) or "Nothing: the empty set",
                detail,
                spotlight=Spotlight.on(ringed=names),
                actions=(Edit.adjusting(names),),
                cells=(at_a_glance(names, words) or "Nothing", f"{survives:,}"),
            )

    yield Section(
        "Sets that survive more",
        survivors,
        Row("None of the sets tried survives any of them.", tone=Tone.MUTED),
        3,
        columns=(Column("Set"), Column("Survives", "number")),
    )
    for change, title in _CHANGES.items():
        count = sum(threat.change == change for threat in threats)
        yield Section(title, partial(listed, change), size=6, count=count, columns=(Column("Edge"),))


def implication_sections(graph: Graph, words: Words) -> Iterator[Row | Section]:
    question = Question(graph)
    names = question.names

    def row(first: list[str], second: list[str], given: list[str]) -> Row:
        return Row(
            "",
            words.independence(first, second, given),
            spotlight=Spotlight.on(given, ringed=first + second),
            cells=(f"{at_a_glance(first, words)} ⊥ {at_a_glance(second, words)}", given_text(given, words)),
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
    later = implications(question)
    first = list(islice(later, _COUNTED + 1))
    if first:
        yield Row(
            f"{count_text(len(first), _COUNTED)} testable independence{'' if len(first) == 1 else 's'}",
            f"If the graph is right, the data must show them, and Check tests that. “⊥” means “is independent of”.{among}",
            answer=True,
        )
    else:
        yield Row("Nothing to test", "No data could contradict this graph by an independence.", answer=True)
    columns = (Column("Independence"), Column("Given"))
    yield Section(
        "Each pair",
        lambda: (row([one.a], [one.b], one.given) for one in chain(first, later)),
        size=14,
        columns=columns,
        counted_to=_COUNTED,
    )
    yield from equivalence_sections(question, words)
    yield Section("Local Markov basis", basis, size=0, columns=columns)
    yield Section("Markov factorisation", joint_distribution, size=0)
