"""Questions about sets that the caller chooses."""

from dataclasses import dataclass

from dagstudio.analysis import CausalAnalysis
from dagstudio.api.options import Choice, Names, graph_of, names_in, opened
from dagstudio.causal import frontdoor
from dagstudio.causal.path import Path
from dagstudio.causal.queries import checked_door, checked_rule, separation_witness
from dagstudio.graph import Graph, QuestionError
from dagstudio.present import views
from dagstudio.project import Document


@dataclass(frozen=True)
class Answer:
    """True if the statement holds. If not, `witness` is a path that breaks it."""

    holds: bool
    witness: Path | None

    def __bool__(self) -> bool:
        return self.holds


def separated(
    model: Document | Graph, first: Names, second: Names, given: Names = None, *, diagram: Choice = None
) -> Answer:
    """Says whether two sets of variables are d-separated, and so independent, given a third.

    A path is closed by a chain or a fork that is conditioned on, and by a collider unless it or a
    descendant is conditioned on. The sets are separated if every path between them is closed (Pearl 1988).

    Args:
        model: A document from `read` or `parse`. Its selected variables count as conditioned on.
        first, second, given: Each a name or a list of names.
        diagram: Which of the document's, by name or by number from 1.

    Returns:
        An answer that is true or false. If it is false, its `witness` is a shortest open path.

    Raises:
        DagStudioError: If a name is unknown or is in two of the sets, or the arrows form a cycle.

    Example:
        >>> model = dagstudio.parse("rain -> wet <- hose")
        >>> bool(dagstudio.separated(model, "rain", "hose"))
        True
        >>> dagstudio.separated(model, "rain", "hose", given="wet").witness.nodes
        ['rain', 'wet', 'hose']
    """
    witness = separation_witness(graph_of(model, diagram), names_in(first), names_in(second), names_in(given))
    return Answer(witness is None, witness)


def check_rule(
    model: Document | Graph,
    rule: int,
    outcome: Names,
    moved: Names,
    do: Names = None,
    given: Names = None,
    *,
    diagram: Choice = None,
) -> Answer:
    """Says whether a rule of do-calculus (Pearl 1995) applies to P(outcome | do(do), given, moved).

    Args:
        model: A document from `read` or `parse`, whose diagram is a DAG.
        rule: 1 drops the observation of `moved`, 2 exchanges setting it for observing it, and 3 drops setting it.
        outcome, moved, do, given: Each a name or a list of names.
        diagram: Which of the document's, by name or by number from 1.

    Returns:
        An answer that is true or false. If it is false, its `witness` is a path that the rule needs closed.

    Raises:
        DagStudioError: If there is no such rule, or a name is unknown or is in two of the sets.

    Example:
        >>> model = dagstudio.parse("x <- z -> y  x -> y")
        >>> bool(dagstudio.check_rule(model, 2, "y", "x")), bool(dagstudio.check_rule(model, 2, "y", "x", given="z"))
        (False, True)
    """
    witness = checked_rule(
        graph_of(model, diagram), rule, *map(names_in, (outcome, moved, do, given))
    ).obstacle()
    return Answer(witness is None, witness)


def check_frontdoor(
    model: Document | Graph,
    mediators: Names,
    given: Names = None,
    *,
    diagram: Choice = None,
    question: Choice = None,
) -> list[Answer]:
    """Checks mediators against the three front-door conditions (Pearl 1995).

    Every causal path passes through them; no back-door path from the exposure to them is open; and,
    given the exposure, no back-door path from them to the outcome is open.

    Args:
        model: A document whose question has one exposure and one outcome.
        mediators, given: Each a name or a list of names. `given` are covariates.
        diagram, question: Which of the document's, by name or by number from 1.

    Returns:
        An answer for each condition, in that order. One that is false has a `witness` path.

    Raises:
        DagStudioError: If a variable is unobserved, is exposure or outcome, or is a covariate that follows the exposure.

    Example:
        >>> model = dagstudio.parse("dag { x [exposure] y [outcome]  x -> m -> y  x <-> y }")
        >>> all(dagstudio.check_frontdoor(model, "m"))
        True
    """
    posed = CausalAnalysis(graph_of(model, diagram, question)).posed()
    broken = frontdoor.violations(posed, checked_door(posed, names_in(mediators), names_in(given)))
    return [Answer(witness is None, witness) for witness in broken]


def view(model: Document, name: str, *, diagram: Choice = None, question: Choice = None) -> Document:
    """Gives a graph that follows from the diagram, with the same positions.

    Args:
        model: A document from `read` or `parse`.
        name: "do" after an intervention on the exposure, "moral", "class" for the equivalence class,
            "observed" for the projection onto the observed variables, "relevant" for what bears on the question,
            "swig" for the single-world intervention graph, or "twin" for the twin network.
        diagram, question: Which of the document's, by name or by number from 1.

    Returns:
        The document with that graph as its open diagram.

    Raises:
        DagStudioError: If there is no such view, or it is not defined for this kind of graph.

    Example:
        >>> moral = dagstudio.view(dagstudio.parse("a -> c <- b"), "moral")
        >>> [" ".join(edge) for edge in moral.graph.edges]
        ['a -- b', 'a -- c', 'b -- c']
    """
    if name not in views.VIEWS:
        raise QuestionError(f"There is no view “{name}”. Use one of {', '.join(views.VIEWS)}.")
    document = opened(model, diagram, question)
    return views.view(document.graph, name).in_place_of(document)
