"""Questions about sets that the caller chooses."""

from dataclasses import dataclass

from dagstudio.api.analysis import Names, names_in, with_roles
from dagstudio.causal import frontdoor
from dagstudio.causal.path import Path
from dagstudio.graph import Graph, QuestionError
from dagstudio.present.panels import views
from dagstudio.present.panels.derivation import checked_rule
from dagstudio.present.panels.identify import checked_door
from dagstudio.present.panels.paths import separation_witness
from dagstudio.present.verdict import posed
from dagstudio.project import Document, edits


@dataclass(frozen=True)
class Answer:
    """True if the statement holds. If not, `witness` is a path that breaks it."""

    holds: bool
    witness: Path | None

    def __bool__(self) -> bool:
        return self.holds


def separated(model: Document | Graph, first: Names, second: Names, given: Names = None) -> Answer:
    witness = separation_witness(with_roles(model), *map(names_in, (first, second, given)))
    return Answer(witness is None, witness)


def check_rule(
    model: Document | Graph, rule: int, outcome: Names, moved: Names, do: Names = None, given: Names = None
) -> Answer:
    witness = checked_rule(with_roles(model), rule, *map(names_in, (outcome, moved, do, given))).obstacle()
    return Answer(witness is None, witness)


def check_frontdoor(model: Document | Graph, mediators: Names, given: Names = None) -> list[Answer]:
    """An answer for each of the three conditions."""
    question = posed(with_roles(model))
    broken = frontdoor.violations(question, checked_door(question, names_in(mediators), names_in(given)))
    return [Answer(witness is None, witness) for witness in broken]


def view(model: Document, name: str) -> Document:
    if name not in views.VIEWS:
        raise QuestionError(f"There is no view “{name}”. Use one of {', '.join(views.VIEWS)}.")
    return edits.with_graph(model, views.view(model.graph, name).graph)
