"""The functions that look across a project's questions, or across versions of its diagram."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from dagstudio.analysis import Analysis, overview
from dagstudio.api.options import Choice, Names, opened, with_roles
from dagstudio.causal import versions as comparing
from dagstudio.graph import Edge, Graph, QuestionError
from dagstudio.present.overview import QuestionResult, question_result
from dagstudio.present.words import Words
from dagstudio.project import Document, versions


def questions(
    model: Document,
    data: Any = None,
    *,
    every_exposure: bool = False,
    regression: overview.Regression = "question",
    diagram: Choice = None,
    question: Choice = None,
    **reading: Any,
) -> list[QuestionResult]:
    """Gives every question's verdict, set and estimate.

    Args:
        model: A document from `read` or `parse`.
        data: A pandas data frame or the path of a file. Without it, the model's linked or simulated data, if any.
        every_exposure: Ask instead about each variable as the exposure, for the outcome of the open question.
            Each row then says what its `coefficient` in a single regression would mean (the Table 2 fallacy).
        regression: "question" for the regression on the question's exposure and set, or "everything".
        diagram, question: Which of the document's, by name or by number from 1.
        **reading: How to read a file, as for `describe`.

    Returns:
        A row for each, with its `question`, `verdict`, `adjusted`, `estimate` and `ci`.

    Raises:
        DagStudioError: If the data cannot be read, or `every_exposure` finds no single outcome.

    Example:
        >>> model = dagstudio.parse("dag { x [exposure] y [outcome]  x <- z -> y  x -> y }")
        >>> [(row.question, row.coefficient.meaning) for row in dagstudio.questions(model, every_exposure=True)]
        [('x → y', 'total'), ('z → y', 'direct')]
    """
    document = opened(model, diagram, question)
    if regression not in ("question", "everything"):
        raise QuestionError(f"There is no regression “{regression}”. Use question or everything.")
    table = None
    if data is not None or reading or document.source:
        from dagstudio.api.loading import load

        table = load(data, document, **reading)
    analysis = Analysis(document, table)
    asked = (
        overview.every_exposure(analysis, regression) if every_exposure else overview.each_question(analysis)
    )
    return [question_result(one, Words(), recommend=every_exposure) for one in asked]


@dataclass(frozen=True)
class Comparison:
    """What changes in going from the first diagram to the second."""

    added: list[Edge]
    removed: list[Edge]
    reversed: list[Edge]  # as the first has them
    added_variables: list[str]
    removed_variables: list[str]
    changed_roles: list[comparing.RoleChange]
    common_sets: list[list[str]] | None
    truncated: list[str]


def compare(
    first: Document | Graph,
    second: Document | Graph,
    *,
    exposure: Names = None,
    outcome: Names = None,
    limit: int = 20,
    diagram: Choice = None,
    against: Choice = None,
    question: Choice = None,
) -> Comparison:
    """Sets two diagrams side by side. Variables match by name, whatever its case and separators.

    Args:
        first, second: Documents from `read` or `parse`. They may be the same one.
        exposure, outcome: In place of the question's own. That is the first's or, if it has none, the second's.
        limit: The most `common_sets`, or 0 for all.
        diagram, against: Which diagram of the first and of the second, by name or by number from 1.
        question: Which question of the first.

    Returns:
        The `added`, `removed` and `reversed` edges, and the `common_sets`: the minimal adjustment sets that are
        valid in both, or None without an exposure and an outcome that both draw.

    Raises:
        DagStudioError: If a name is unknown, or the arrows of either form a cycle.

    Example:
        >>> ours = dagstudio.parse("dag { x [exposure] y [outcome]  x -> y  x <- age -> y }")
        >>> theirs = dagstudio.parse("x -> y  x <- diet -> y")
        >>> dagstudio.compare(ours, theirs).common_sets
        [['age', 'diet']]
    """
    if limit < 0:
        raise QuestionError("The limit cannot be negative. Use 0 for no limit.")
    document = versions.take_in(opened(first, diagram, question), opened(second, against), "second")
    document = with_roles(document, exposure, outcome)
    ours, theirs = document.diagram.graph, document.diagrams[-1].graph
    changes = comparing.edge_changes(ours, theirs)
    sets = None
    if not overview.lacking_ends(document, [ours, theirs]):
        sets = list(islice(overview.common_sets(document, [ours, theirs]), limit + 1 if limit else None))
    is_cut = sets is not None and 0 < limit < len(sets)
    return Comparison(
        added=[change.after for change in changes if change.after and not change.before],
        removed=[change.before for change in changes if change.before and not change.after],
        reversed=[change.before for change in changes if change.before and change.after],
        added_variables=sorted(set(theirs.nodes).difference(ours.nodes)),
        removed_variables=sorted(set(ours.nodes).difference(theirs.nodes)),
        changed_roles=comparing.role_changes(ours, theirs),
        common_sets=sets and sorted(sets[: limit or None], key=lambda names: (len(names), names)),
        truncated=["common_sets"] if is_cut else [],
    )
