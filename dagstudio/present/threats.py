"""The changes that would invalidate a set, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

from dagstudio import progress
from dagstudio.analysis import CausalAnalysis
from dagstudio.analysis.cache import remembered
from dagstudio.causal import adjustment
from dagstudio.causal.question import ask
from dagstudio.causal.robustness import NEAREST, Threat
from dagstudio.checks.stakes import Stakes
from dagstudio.graph import Edge, Graph, GraphError, Kind, QuestionError
from dagstudio.present.words import Words

if TYPE_CHECKING:  # It needs numpy, which a question about the graph alone must not wait for.
    from dagstudio.checks.check import Checks, TestResult

_LONGEST_SET = 60  # letters
RELATED = "The confounders are related to each other"
HARMLESS = "The diagram does not show that. It does not bias an estimate that adjusts for all of them."


def threat_text(threat: Threat, words: Words) -> str:
    tail, kind, head = threat.edge
    reversal = f", not {words.edge(Edge(head, kind, tail))}" if threat.change == "reversed_arrow" else ""
    return words.edge(threat.edge) + reversal


def scope_note(graph: Graph) -> str:
    if len(graph.nodes) <= NEAREST:
        return ""
    return f" Only the {NEAREST} variables nearest to the question were tried."


@dataclass(frozen=True)
class Violation:
    """A test that detects a dependence. `threatens` is None where there is no set to threaten."""

    a: str
    b: str
    given: list[str]
    threatens: bool | None
    change: str  # one that would explain the dependence and bias the estimate
    reason: str
    indirectly: bool = False  # No edge between the pair would bias it, but a change elsewhere would.


def _stakes(graph: Graph, effect: str) -> Stakes:
    return Stakes(ask(graph, effect))


class Violations:
    """What the failed tests mean for the current set or, if that is biased already, for the recommended one."""

    def __init__(self, causal: CausalAnalysis, checks: "Checks", words: Words, is_learned: bool) -> None:
        self._is_learned = is_learned
        self._words, self._title, self._obstacle = words, "the current set", ""
        self._stakes = self._at_stake(causal)
        detected = [test for test in checks.tests if test.p_adjusted < 0.05]
        self._found = {
            (test.a, test.b, *test.given): self._judged(test)
            for test in progress.counting("Looking for threats", detected)
        }
        self.all = list(self._found.values())
        self.judged = bool(self.all and self._stakes)
        self.related = self._related_confounders(detected)

    def _related_confounders(self, detected: Sequence["TestResult"]) -> frozenset[str]:
        """The adjusted variables that depend on each other, if that is all that fails and the set survives it."""
        if self._stakes is None:
            return frozenset()
        question = self._stakes.question
        adjusted = set(question.names(question.adjusted))
        violated = [test for test in detected if test.finding == "violated"]
        if not violated or not all(adjusted >= {test.a, test.b, *test.given} for test in violated):
            return frozenset()
        related = frozenset(name for test in detected for name in (test.a, test.b)) & adjusted
        graph = question.graph
        shared = (Edge.of(a, Kind.BIDIRECTED, b) for a, b in combinations(sorted(related), 2))
        wider = ask(Graph.of(graph.nodes, {*graph.edges, *shared}, graph.roles), question.effect)
        return related if adjustment.blocks_bias(wider, wider.adjusted) else frozenset()

    def of(self, test: "TestResult") -> Violation | None:
        return self._found.get((test.a, test.b, *test.given))

    @property
    def summary(self) -> str:
        if not self.all:
            return ""
        if self._stakes is None:
            return self._obstacle
        if self.related:
            return f"{RELATED}. {HARMLESS}"
        question = self._stakes.question
        names = self._words.names(question.names(question.adjusted), 6) or "no adjustment"
        named = f"{self._title} ({names})" if len(names) <= _LONGEST_SET else self._title
        count = sum(bool(one.threatens) for one in self.all)
        remote = sum(one.indirectly for one in self.all)
        if len(self.all) == 1:
            verb = "may threaten" if remote else "threatens" if count else "does not threaten"
            return f"The dependence detected {verb} {named}."
        opening, direct = f"Of the {len(self.all):,} dependences detected", count - remote
        sentence = f"{opening}, {direct or 'none'} {'threaten' if direct > 1 else 'threatens'} {named}"
        if remote:
            some = f"Another {remote}" if direct else f"But {remote}"
            return f"{sentence} directly. {some} could come from a mistake elsewhere that biases it."
        return f"{sentence}."

    def _at_stake(self, causal: CausalAnalysis) -> Stakes | None:
        try:
            question = causal.question
            if not question.is_dag:
                self._obstacle = "Threats to an adjustment set are worked out only in a DAG."
            elif not question.posed:
                self._obstacle = "Without an exposure and an outcome, there is no adjustment set to threaten."
            elif causal.mediation:
                self._obstacle = (
                    "Threats to the set are not worked out for natural or interventional effects."
                )
            elif adjustment.blocks_bias(question, question.adjusted):
                return remembered(_stakes, question.graph, question.effect)
            elif causal.recommended:
                self._title = "the recommended set"
                return remembered(
                    _stakes, question.adjusting(causal.recommended.nodes).graph, question.effect
                )
            else:
                self._obstacle = "No adjustment set is valid, so there is none to threaten."
        except (GraphError, QuestionError) as error:
            self._obstacle = str(error)
        return None

    def _judged(self, test: "TestResult") -> Violation:
        if self._stakes is None:
            return Violation(test.a, test.b, test.given, None, "", self._obstacle)
        threat = self._stakes.threat(test.a, test.b, test.given)
        roles = self._stakes.question.graph.roles
        is_at_ends = not (roles.exposures | roles.outcomes).isdisjoint([test.a, test.b, *test.given])
        if threat is None and self._is_learned and is_at_ends:
            # Only single changes were tried, and a search that errs turns several arrows round together.
            reason = (
                f"It may threaten {self._title}: it involves the exposure or the outcome, and the search may "
                "have turned several arrows round. Give time tiers, and search again."
            )
            return Violation(test.a, test.b, test.given, True, "", reason, indirectly=True)
        change = threat_text(threat, self._words) if threat else ""
        indirectly = threat is not None and {threat.edge.tail, threat.edge.head} != {test.a, test.b}
        if indirectly:
            reason = (
                f"An edge between the two would do no harm. It threatens {self._title} if the explanation "
                f"is {change} instead."
            )
        elif threat:
            reason = f"It threatens {self._title}, which would be biased if the explanation is {change}."
        else:
            reason = (
                f"It does not threaten {self._title}: no single change that would explain it biases the "
                f"estimate.{scope_note(self._stakes.question.graph)}"
            )
        return Violation(test.a, test.b, test.given, threat is not None, change, reason, indirectly)
