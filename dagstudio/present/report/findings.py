"""The results that a report is about, each worked out afresh and once."""

from functools import cached_property

from dagstudio.analysis.dataset import Dataset
from dagstudio.causal import adjustment
from dagstudio.causal.strategies import Strategies
from dagstudio.checks.check import CheckResult
from dagstudio.estimation.estimate import EstimateResult
from dagstudio.estimation.plan import BY_ADJUSTMENT
from dagstudio.graph import DagStudioError
from dagstudio.present.verdict import posed
from dagstudio.present.words import Words
from dagstudio.project import Document


class Findings:
    def __init__(self, document: Document, dataset: Dataset | None) -> None:
        self.document, self.dataset, self.words = document, dataset, Words(document.labels)
        self.question = posed(document.graph, document.study.effect)
        encode = self.question.structure.encode
        self.strategies = Strategies(
            self.question, adjustment.Pins(encode(document.pinned("in")), encode(document.pinned("out")))
        )
        self.estimation = dataset.estimation(document.study.estimate) if dataset else None
        for name in dataset.columns if dataset else ():
            dataset.usable(name)  # type: ignore[union-attr]  # The message would quote a cell, which a report must not.

    @cached_property
    def result(self) -> EstimateResult | DagStudioError | None:
        try:
            return self.estimation.result if self.estimation else None
        except DagStudioError as refusal:
            return refusal

    @cached_property
    def checks(self) -> CheckResult | DagStudioError | None:
        try:
            return self.dataset.check(self.document.study.test) if self.dataset else None
        except DagStudioError as refusal:
            return refusal

    @cached_property
    def used(self) -> tuple[int, str] | None:
        """The adjustment set that the report is about, and why."""
        question, result = self.question, self.result
        if isinstance(result, EstimateResult):
            return (
                (question.structure.encode(result.adjusted) & ~question.selected, result.reason)
                if result.method in BY_ADJUSTMENT
                else None
            )
        if adjustment.blocks_bias(question, question.adjusted):
            return question.adjusted, "The adjusted variables close every biasing path."
        efficient = adjustment.efficient_set(question, self.strategies.pins)
        return (efficient.nodes, "It is the recommended set.") if efficient else None

    def effect(self) -> str:
        roles, words = self.document.graph.roles, self.words
        return f"the {self.question.effect} effect of {words.names(roles.exposures)} on {words.names(roles.outcomes)}"
