"""The object that every front end asks."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from dagstudio.analysis.cache import Arguments, Result, remembered
from dagstudio.analysis.causal import CausalAnalysis
from dagstudio.causal import adjustment
from dagstudio.causal.designs import InTarget
from dagstudio.graph import DagStudioError
from dagstudio.project import Document, binding
from dagstudio.project.settings import Simulation

if TYPE_CHECKING:  # These need numpy, which a question about the graph alone must not wait for.
    from dagstudio.analysis.dataset import Dataset
    from dagstudio.checks.check import Checks
    from dagstudio.estimation.designs.values import TargetRows
    from dagstudio.estimation.estimate import Estimation
    from dagstudio.tables.table import Column, Table

_FEWEST_PEOPLE = 100


class Analysis:
    """Of a document's open diagram and question. `table` stands in for the document's own data."""

    def __init__(
        self,
        document: Document,
        table: "Table | None" = None,
        explicit: bool = False,
        allow_biased: bool = False,
    ) -> None:
        """With `explicit`, an empty adjusted set is a choice too."""
        self.document = binding.with_measures(document, table.measures) if table else document
        self._table = table
        self._explicit = explicit
        self._allow_biased = allow_biased

    @cached_property
    def causal(self) -> CausalAnalysis:
        """It knows which variables have gaps, if the data can be read."""
        gaps = None
        if self.has_data:
            with suppress(DagStudioError):
                gaps = self.dataset.gaps(self.document)
                gaps = gaps and gaps._replace(target=self.in_target)
        return CausalAnalysis.of(self.document, gaps)

    @property
    def in_target(self) -> InTarget | None:
        """What the table records of the target population, if it has rows of that beside a study's."""
        from dagstudio.analysis.target import target_rows

        rows = target_rows(self)
        return rows.recorded if rows else None

    def of(self, document: Document) -> "Analysis":
        """Of another question or version, with the same data."""
        return Analysis(document, self._table)

    def computed(
        self, function: Callable[Arguments, Result], *values: Arguments.args, **named: Arguments.kwargs
    ) -> Result:
        """A table that was passed in will not come again, so results from it are not kept."""
        return function(*values, **named) if self._table else remembered(function, *values, **named)

    @property
    def has_data(self) -> bool:
        return bool(self._table or self.document.source)

    @property
    def simulation(self) -> Simulation | None:
        """The model that the data were drawn from, if it is known."""
        return None if self._table else self.document.simulation

    @cached_property
    def whole_table(self) -> "Table":
        """With the rows that are not selected."""
        from dagstudio.analysis.marks import kept_rows
        from dagstudio.analysis.sources import table_of

        table, filters = self._table or table_of(self.document.source), self.document.question.filters
        return self.computed(kept_rows, table, filters) if filters and not table.simulated else table

    @cached_property
    def dataset(self) -> "Dataset":
        from dagstudio.analysis.dataset import Dataset

        document, table = self.document, self.whole_table
        bound = binding.measures(document, table.columns)
        roles = document.graph.roles
        if bound.keys() & roles.selected:
            from dagstudio.analysis.marks import kept_rows, marks_of

            marks = marks_of(document, table)
            table = self.computed(kept_rows, table, tuple(mark.expression for mark in marks.values()))
            # Such a column is then the same in every row, and of no further use.
            bound = {name: titles for name, titles in bound.items() if name not in marks}
        by_hand = frozenset(name for name in bound if document.variables[name].columns)
        unbound = frozenset(document.nodes - bound.keys() - roles.latent)
        pairs = tuple((name, title) for name, titles in bound.items() for title in titles)
        captions = tuple((name, document.caption(name)) for name in bound if len(bound[name]) > 1)
        return self.computed(Dataset, table, pairs, by_hand, unbound, captions)

    def checks(self, seed: int = 1) -> "Checks":
        from dagstudio.checks.check import check

        # The diagram's own graph has none of the question's roles, so a toggle tests nothing again.
        columns = self.dataset.all_usable
        graph = self.document.diagram.graph.with_indicators(self.document.graph.indicators)
        cluster = self._cluster
        # With few clusters, a row of each would leave nothing to test.
        person = cluster if cluster and _FEWEST_PEOPLE <= len(cluster.levels) < len(cluster.values) else None
        return self.computed(check, graph, columns, self.document.test, seed, person)

    @property
    def _cluster(self) -> "Column | None":
        from dagstudio.estimation.repeats import repeated_identifier

        chosen, dataset = self.document.question.settings.cluster, self.dataset
        if chosen is None:
            return self.computed(repeated_identifier, dataset.table, frozenset(dataset.bound.values()))
        return dataset.table.usable(chosen) if chosen else None

    @cached_property
    def estimation(self) -> "Estimation":
        from dagstudio.analysis.target import target_rows

        return self._estimation(target_rows(self))

    @property
    def in_the_study(self) -> "Estimation":
        """Without regard to any rows of the target population."""
        return self._estimation(None)

    def _estimation(self, target: "TargetRows | None") -> "Estimation":
        from dagstudio.analysis.follow_up import with_follow_up
        from dagstudio.estimation.estimate import Estimation

        question, table = self.document.question, self.dataset.table
        settings = question.settings
        columns, estimand = with_follow_up(self)
        return self.computed(
            Estimation,
            self.causal.graph,
            self.causal.pins,
            estimand,
            settings,
            columns,
            weights=table.usable(settings.weights) if settings.weights else None,
            cluster=self._cluster,
            explicit=self._explicit,
            allow_biased=self._allow_biased,
            target=target,
        )

    @cached_property
    def refusal(self) -> DagStudioError | None:
        """Why the data give no estimate, if they give none."""
        try:
            self.estimation.subgroups  # noqa: B018 (asking for them runs the whole estimate)
            self.estimation.effects  # noqa: B018
        except DagStudioError as refusal:
            return refusal
        return None

    @property
    def has_estimate(self) -> bool:
        return self.has_data and self.refusal is None

    @cached_property
    def used_set(self) -> list[str] | None:
        """That of the estimate, or else the current set if it is valid, or else the recommended one."""
        question = self.causal.posed()
        if self.has_estimate:
            plan = self.estimation.task.plan
            adjusts = plan.estimator.strategy == "adjustment"
            return (
                sorted(set(plan.variables_of(plan.adjusted)) - question.graph.roles.selected)
                if adjusts
                else None
            )
        if mediation := self.causal.mediation:
            if mediation.blocks_bias(mediation.adjusted):
                return question.names(mediation.adjusted)
        elif adjustment.blocks_bias(question, question.adjusted):
            return question.names(question.adjusted)
        return question.names(self.causal.recommended.nodes) if self.causal.recommended else None

    @property
    def basis(self) -> str:
        """A fingerprint of all that a kept estimate rests on. What is adjusted now is not part of it."""
        from dagstudio.analysis.dataset import digest

        graph = self.causal.graph.to_json() | {"adjusted": None}
        return digest(repr((self.dataset.basis, graph, list(self.dataset.pairs))))

    def true_effect(self) -> float | None:
        """In the model that the data were simulated from, where that is the same contrast."""
        from dagstudio.simulation.model import StructuralModel

        estimand, roles = self.document.question.estimand, self.causal.graph.roles
        if estimand.time:
            from dagstudio.analysis.follow_up import true_effect_by_horizon

            return true_effect_by_horizon(self)
        other_contrast = estimand.reference or estimand.event or estimand.effect != "total"
        other_contrast = other_contrast or estimand.target == "overlap"
        if self.simulation is None or other_contrast or self.document.question.settings.weights:
            return None
        if self.has_estimate and self.estimation.completion.confined_to:
            return None
        model = StructuralModel(self.simulation.model)
        exposures = [self.dataset.bound[name] for name in sorted(roles.exposures)]
        bound, seed = self.dataset.bound, self.simulation.seed
        outcome = bound[min(roles.outcomes)]
        if estimand.sequence or estimand.against:
            means = [
                model.true_mean(outcome, {bound[name]: float(level) for name, level in course.levels}, seed)
                for course in self.estimation.effects.courses
            ]
            return means[1] - means[0] if means else None
        held = {bound[name]: float(level) for name, level in estimand.hold}
        treated = estimand.target == "treated"
        if treated and model.families[exposures[0]] != "binary":
            return None
        return model.true_effect(exposures, outcome, seed, treated, held)
