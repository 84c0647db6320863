"""Any probability, from the distributions at hand."""

from dataclasses import dataclass
from itertools import islice

from dagstudio.analysis.asking import Asking
from dagstudio.api.options import Choice, Names, names_in, opened
from dagstudio.graph import Graph
from dagstudio.present.asking import AnswerWords, worded
from dagstudio.present.notation import plain_text
from dagstudio.present.words import Words
from dagstudio.project import Document
from dagstudio.project.inquiry import Inquiry
from dagstudio.project.settings import overridden

_MOST_SUGGESTIONS = 10


@dataclass(frozen=True)
class DerivationStep:
    step: str
    reason: str
    equation: str


@dataclass(frozen=True)
class SourcedTerm:
    term: str
    source: int  # its number in `known`, from 1


@dataclass(frozen=True)
class Suggestion:
    text: str
    known: str  # the distribution that would be enough, beside those at hand


@dataclass(frozen=True)
class Identified:
    query: str
    rung: int
    identifiable: bool | None
    verdict: str
    reason: str
    formula: str | None
    formula_latex: str | None
    derivation: list[DerivationStep]
    known: list[str]
    terms: list[SourcedTerm]
    enough: list[Suggestion]


def identify(
    model: Document | Graph,
    query: str | None = None,
    known: Names = None,
    *,
    limit: int | None = None,
    diagram: Choice = None,
    question: Choice = None,
) -> Identified:
    """Looks for a formula that gives a probability from the tables and experiments at hand.

    It tries adjustment and the ID algorithm across the sources, and then searches the rules of do-calculus
    (Tikka, Hyttinen and Karvanen 2021). A query that compares worlds goes to ID* (Shpitser and Pearl 2008).

    Args:
        model: A document from `read` or `parse`, whose diagram is a DAG.
        query: Such as "P(y | do(x))" or "P(y[x=0] | x=1)". Without it, the one that is saved in the
            document, with its `known`, or else the effect of the exposure on the outcome.
        known: The distributions at hand, such as "P(x, y, z | s)". A selected variable after the bar marks a
            selected sample or another population. By default, the joint one of the observed variables.
        limit: How many terms the search may derive before it stops. By default, 100,000.
        diagram, question: Which of the document's, by name or by number from 1.

    Returns:
        `identifiable` is True, False, or None if the search stopped. With True come `formula`, `formula_latex`,
        the `derivation` and the source of each of the `terms`. Otherwise `enough` lists further data that
        would do. `rung` is 1 for seeing, 2 for doing and 3 for imagining.

    Raises:
        DagStudioError: If a probability cannot be read or names an unknown variable, or the graph is no DAG.

    Example:
        >>> model = dagstudio.parse("dag { s [selected]  s -> z -> y  x -> y }")
        >>> dagstudio.identify(model, "P(y | do(x))", known=["P(y, z | do(x), s)", "P(z)"]).formula
        'Σ_{z} P(y | do(x), s, z) P(z)'
    """
    document = opened(model, diagram, question)
    inquiry = document.question.ask if query is None else Inquiry(query or " ")
    inquiry = overridden(inquiry, {"known": tuple(names_in(known)) or None, "limit": limit})
    asking = Asking(document.graph, inquiry)
    found = worded(asking, Words())
    answer, sources, terms, enough = found.answer(), [], [], []
    reason = answer.detail
    if isinstance(found, AnswerWords):
        reason = " ".join(found.remarks()) if found.identifiable else reason
        sources = [str(found.written(one)) for one in asking.answer.problem.sources]
        terms = [SourcedTerm(term, place + 1) for term, place in found.terms]
        for further in islice(found.further(), 0 if found.identifiable else _MOST_SUGGESTIONS):
            enough.append(Suggestion(found.further_row(further).text, str(found.written(further.term))))
    return Identified(
        str(asking.query),
        int(asking.query.rung),
        found.identifiable,
        answer.text,
        reason,
        found.formula,
        found.formula_latex,
        [DerivationStep(row.text, row.detail, plain_text(row.formula)) for row in found.derivation],
        sources,
        terms,
        enough,
    )
