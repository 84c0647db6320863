"""What Tennant et al. (2021) ask of a paper that uses a DAG. Every result is worked out afresh."""

import platform
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import msgspec

import dagstudio
from dagstudio.causal import adjustment
from dagstudio.causal.robustness import NEAREST, Robustness
from dagstudio.causal.strategies import Strategies, adjustment_formula
from dagstudio.causal.verdict import judge
from dagstudio.checks.check import CheckResult
from dagstudio.disk import write_bytes
from dagstudio.document import Document, edits, tiers
from dagstudio.document.study import revised
from dagstudio.drawing.chart import chart
from dagstudio.drawing.figure import figure
from dagstudio.drawing.plot import Plot
from dagstudio.estimation.estimate import EstimateResult
from dagstudio.estimation.plan import BY_ADJUSTMENT
from dagstudio.explain.identify import Report as Identification
from dagstudio.explain.rows import Row
from dagstudio.explain.verdict import headline, posed
from dagstudio.explain.words import TEST_TITLES, Words, counted, joined, p_text, with_interval
from dagstudio.formats import dagitty
from dagstudio.formats.draft import role_words
from dagstudio.graph import DagStudioError, FormatError
from dagstudio.studies import check_rows, estimate_plots, estimate_rows
from dagstudio.studies.dataset import Dataset
from dagstudio.writeup.blocks import Block, Formula, Grid, Heading, Paragraph, Picture, Verbatim
from dagstudio.writeup.html_page import as_html

_LISTED = 30
_METHODS = {
    "regression": "regression with standardisation",
    "ipw": "normalised inverse-probability weighting",
    "aipw": "augmented inverse-probability weighting",
    "matching": "bias-corrected propensity-score matching",
    "frontdoor": "the front-door formula",
    "iv": "two-stage least squares",
    "formula": "the identifying formula",
}
_FORMS = {
    "linear": "linearly",
    "quadratic": "with linear and squared terms",
    "spline": "as restricted cubic splines",
}


def _prose(rows: Iterable[Row]) -> Iterator[Block]:
    for row in rows:
        if row.text or row.detail:
            yield Paragraph(row.detail, row.text and row.text.rstrip(".") + ".")
        if row.formula:
            yield Formula(row.formula)


class Report:
    def __init__(self, document: Document, dataset: Dataset | None) -> None:
        self._document, self._dataset, self._words = document, dataset, Words(document.labels)
        self._question = posed(document.graph, document.study.effect)
        encode = self._question.structure.encode
        self._strategies = Strategies(
            self._question, adjustment.Pins(encode(document.pinned("in")), encode(document.pinned("out")))
        )
        self._estimation = dataset.estimation(document.study.estimate) if dataset else None
        for name in dataset.columns if dataset else ():
            dataset.usable(name)  # type: ignore[union-attr]  # The message would quote a cell, which a report must not.

    @cached_property
    def _result(self) -> EstimateResult | DagStudioError | None:
        try:
            return self._estimation.result if self._estimation else None
        except DagStudioError as refusal:
            return refusal

    @cached_property
    def _checks(self) -> CheckResult | DagStudioError | None:
        try:
            return self._dataset.check(self._document.study.test) if self._dataset else None
        except DagStudioError as refusal:
            return refusal

    @cached_property
    def _used(self) -> tuple[int, str] | None:
        """The adjustment set that the report is about, and why."""
        question, result = self._question, self._result
        if isinstance(result, EstimateResult):
            return (
                (question.structure.encode(result.adjusted) & ~question.selected, result.reason)
                if result.method in BY_ADJUSTMENT
                else None
            )
        if adjustment.blocks_bias(question, question.adjusted):
            return question.adjusted, "The adjusted variables close every biasing path."
        efficient = adjustment.efficient_set(question, self._strategies.pins)
        return (
            (efficient.nodes, "It is the recommended set; the one marked in the diagram is not valid.")
            if efficient
            else None
        )

    def blocks(self) -> Iterator[Block]:
        # An example's lesson is addressed to the user, not to a reviewer.
        yield from (
            Paragraph(text)
            for text in self._document.notes.split("\n\n")
            if text and not text.startswith("Try this:")
        )
        for part in (
            self._estimand,
            self._diagram,
            self._identification,
            self._assumptions,
            self._tests,
            self._estimates,
        ):
            yield from part()
        yield from (Heading("Methods paragraph"), Paragraph(" ".join(self._methods())))
        yield from self._repeating()

    def _effect(self) -> str:
        roles, words = self._document.graph.roles, self._words
        return f"the {self._question.effect} effect of {words.names(roles.exposures)} on {words.names(roles.outcomes)}"

    def _estimand(self) -> Iterator[Block]:
        yield Heading("Estimand")
        yield Paragraph(
            self._result.estimand
            if isinstance(self._result, EstimateResult)
            else f"The question is {self._effect()}."
        )

    def _diagram(self) -> Iterator[Block]:
        document, words, bound = self._document, self._words, self._dataset.bound if self._dataset else {}
        shown = edits.adjust_for(document, self._question.names(self._used[0])) if self._used else document
        shown = edits.update_study(shown, figure=revised(shown.study.figure, legend=True, transparent=False))
        yield Heading("The diagram")
        yield Picture(
            figure(shown),
            f"The assumed causal structure: {counted(len(document.nodes), 'variable')} and {counted(len(document.edges), 'edge')}.",
        )
        yield Heading("Variables")
        table = {
            "Variable": [words.name(name) for name in document.graph.nodes],
            "Role": [
                ", ".join(role_words(shown, name)).replace("latent", "unobserved")
                for name in document.graph.nodes
            ],
            "Time": [
                "" if (tier := tiers.tier(document, name)) is None else tiers.title(document, tier)
                for name in document.graph.nodes
            ],
            "Column": [
                f"{bound[name]} ({self._dataset.columns[name].kind})"
                if self._dataset and name in bound
                else ""
                for name in document.graph.nodes
            ],
            "Notes": [document.nodes[name].notes for name in document.graph.nodes],
        }
        table = {title: cells for title, cells in table.items() if any(cells)}
        yield Grid(list(table), list(zip(*table.values(), strict=True)))
        yield Heading("Edges and their justification")
        justified: dict[str, list[str]] = {}
        for edge in document.graph.edges:
            justified.setdefault(document.edges[edge].notes, []).append(words.edge(edge))
        bare = justified.pop("", [])
        if justified:
            yield Grid(
                ["Edges", "Justification"],
                [("\n".join(edges), reason) for reason, edges in justified.items()],
            )
        if bare:
            yield Paragraph("; ".join(bare) + ".", "No justification is recorded for:")
        if backward := tiers.backward_arrows(document):
            yield Paragraph(joined(map(words.edge, backward)) + ".", "These arrows run back in time:")

    def _identification(self) -> Iterator[Block]:
        question, words, result = self._question, self._words, self._result
        identification = Identification(self._strategies, words)
        yield Heading("Identification")
        if self._used:
            variant = question.adjusting(self._used[0])
            verdict = headline(variant, judge(variant), words, 1000)
            yield Paragraph(f"{verdict.text} {verdict.detail} {self._used[1]}")
            if question.effect == "total":
                yield from _prose([identification.formula_row(adjustment_formula(question, self._used[0]))])
        elif question.effect == "total":
            yield from _prose(identification.lead())
            if self._strategies.best in ("formula", "iv", None) and self._strategies.identification:
                yield from _prose(islice(identification.general(), 6))
        if isinstance(result, EstimateResult) and result.method not in BY_ADJUSTMENT:
            yield Paragraph(f"{result.reason} {result.formula or ''}", "The strategy used.")
        sets = list(islice(identification.adjustment(), _LISTED + 1))
        if sets:
            yield Grid(
                ["Valid adjustment sets", ""],
                [(row.text, row.detail.removeprefix("In use. ")) for row in sets[:_LISTED]],
            )
        if not sets or len(sets) > _LISTED:
            yield Paragraph("There are more sets than these." if sets else "No adjustment set is valid.")

    def _assumptions(self) -> Iterator[Block]:
        yield Heading("Absent edges that the conclusion rests on")
        question = self._question.adjusting(self._used[0]) if self._used else self._question
        if not (self._used and question.is_dag and question.representative_sample):
            yield Paragraph(
                "Every edge that the diagram lacks is an assumption. The critical ones are listed for adjustment in a DAG only."
            )
            return
        threats = Robustness(question).threats()
        scope = f" Only the {NEAREST} variables nearest to the question were tried." * (
            len(self._document.nodes) > NEAREST
        )
        yield Paragraph(
            f"Any one of these {counted(len(threats), 'change')} would invalidate the adjustment set.{scope}"
        )
        for change, lead in (
            ("hidden_cause", "Hidden common causes:"),
            ("missing_arrow", "Further arrows:"),
            ("reversed_arrow", "Arrows the other way round:"),
        ):
            if found := [self._words.edge(threat.edge) for threat in threats if threat.change == change]:
                yield Paragraph("; ".join(found) + ".", lead)

    def _plot(self, plot: Plot, caption: str) -> Picture:
        return Picture(
            chart(plot, revised(self._document.study.figure, legend=True, transparent=False)), caption
        )

    def _tests(self) -> Iterator[Block]:
        checks, words = self._checks, self._words
        if checks is None:
            return
        yield Heading("Consistency with the data")
        yield Paragraph(str(checks) if isinstance(checks, DagStudioError) else checks.summary)
        if isinstance(checks, DagStudioError):
            return
        if checks.unbound:
            yield Paragraph(f"With no column, and so treated as unobserved: {words.names(checks.unbound)}.")
        if checks.untested or checks.truncated:
            yield Paragraph("Not every implied independence could be tested.")
        if checks.tests:
            yield self._plot(
                check_rows.forest(checks, words),
                "Each independence that the diagram implies should show a correlation of zero.",
            )
            rows = [
                (
                    words.independence([t.a], [t.b], t.given),
                    TEST_TITLES[t.test].partition(",")[0],
                    f"{t.estimate:.2f} ({t.ci[0]:.2f} to {t.ci[1]:.2f})".replace("-", "−"),
                    p_text(t.p_adjusted),
                    f"{t.n:,}",
                )
                for t in checks.tests[:_LISTED]
            ]
            yield Grid(
                [
                    "Independence" + f" (the worst {_LISTED})" * (len(checks.tests) > _LISTED),
                    "Test",
                    "Size (95% CI)",
                    "Holm-adjusted",
                    "Rows",
                ],
                rows,
            )

    def _estimates(self) -> Iterator[Block]:
        result, estimation, words = self._result, self._estimation, self._words
        if result is None or estimation is None or self._dataset is None:
            return
        yield Heading("Estimates")
        if isinstance(result, DagStudioError):
            yield Paragraph(str(result), "There is no estimate.")
            return
        yield from _prose(estimate_rows.result_rows(result, words))
        alternatives, sample = estimation.comparison
        if sample and len(alternatives) > 1:
            yield self._plot(
                estimate_plots.forest(alternatives, None),
                f"Other sets and strategies, all on the same {counted(sample.rows, 'row')}.",
            )
            rows = (estimate_rows.alternative_row(one, words, frozenset()) for one in alternatives)
            yield Grid(["Analysis", "Estimate", ""], [(*row.text.split(": ", 1), row.detail) for row in rows])
        kept = [
            (one.summary, one.detail) for one in self._document.study.kept if one.basis == self._dataset.basis
        ]
        if kept:
            yield Grid(["Kept result", ""], kept)
        for title, make in (
            (
                (
                    "Overlap and balance"
                    if estimation.effects.adjuster and estimation.effects.adjuster.levels
                    else "Dose and response",
                    lambda: estimate_rows.diagnostic_rows(estimation, words),
                ),
                (
                    "Sensitivity to hidden confounding",
                    lambda: estimate_rows.sensitivity_rows(estimation.sensitivity, words),
                ),
            )
            if result.method in BY_ADJUSTMENT
            else ()
        ):
            yield Heading(title)
            try:
                for row in list(make()):
                    yield from _prose([row])
                    if row.plot:
                        yield self._plot(row.plot, row.plot.title + ".")
            except DagStudioError as refusal:
                yield Paragraph(str(refusal))

    def _methods(self) -> Iterator[str]:
        document, words, result, checks = self._document, self._words, self._result, self._checks
        hidden, settings = document.graph.roles.latent, document.study.estimate
        kind = "directed acyclic graph" if self._question.is_dag else document.graph.type.upper()
        yield (
            f"We set out our assumptions about {self._effect()} in a {kind} of {counted(len(document.nodes), 'variable')}"
            f"{f', {len(hidden)} of them unobserved' * bool(hidden)} (Figure 1), and analysed it with DAG Studio {dagstudio.__version__}."
        )
        if self._used:
            names = words.names(self._question.names(self._used[0]))
            criterion = "single-door" if self._question.effect == "direct" else "adjustment"
            among = "" if self._question.representative_sample else " among those selected"
            yield f"By the {criterion} criterion, " + (
                f"adjusting for {names} identifies the effect{among}."
                if names
                else f"the effect{among} is identified without adjustment."
            )
        elif self._question.effect == "total":
            lead = next(Identification(self._strategies, words).lead()).text.rstrip(".")
            yield f"Under these assumptions, the verdict on the effect is: {lead[0].lower()}{lead[1:]}."
        if isinstance(checks, CheckResult) and checks.tests:
            failed = sum(test.finding == "violated" for test in checks.tests)
            yield (
                f"We tested {counted(len(checks.tests), 'implied conditional independence')}; "
                f"{failed or 'none'} showed both a Holm-adjusted p below 0.05 and a correlation of 0.1 or more."
            )
        if not isinstance(result, EstimateResult):
            return
        form = f", with continuous covariates entered {_FORMS[settings.form]}" * bool(result.adjusted)
        by = f", with {words.names(result.instruments)} as instrument" * bool(result.instruments)
        dropped = f" after excluding {result.dropped:,} with missing values" * bool(result.dropped)
        yield f"We estimated the effect by {_METHODS[result.method]}{by}{form}, in {result.n:,} observations{dropped}."
        interval = (
            "Anderson–Rubin"
            if result.first_stage
            else f"bootstrap ({settings.bootstrap} resamples)"
            if result.formula
            else "robust (sandwich)"
        )
        design = f", weighted by {settings.weights}" * bool(
            settings.weights
        ) + f", clustered on {settings.cluster}" * bool(settings.cluster)
        yield f"The estimate was {with_interval(result.estimate, result.ci)}" + (
            f", with a {interval} interval{design}." if result.ci else "."
        )

    def _repeating(self) -> Iterator[Block]:
        study, dataset = self._document.study, self._dataset
        yield Heading("To repeat this analysis")
        facts = [("Software", f"DAG Studio {dagstudio.__version__}, Python {platform.python_version()}")]
        if dataset:
            facts[0] = (
                "Software",
                facts[0][1]
                + "".join(f", {name} {version(name)}" for name in ("numpy", "scipy", "statsmodels")),
            )
            source = (
                f"Simulated with seed {dataset.simulation.seed}"
                if dataset.simulation
                else Path(dataset.table.path).name or "A data frame"
            )
            chosen = ", ".join(
                f"{key} = {value!r}" for key, value in msgspec.to_builtins(dataset.table.reading).items()
            )
            facts += [
                ("Data", f"{source}; {counted(dataset.table.rows, 'row')}"),
                ("Fingerprint", dataset.table.fingerprint),
                ("Read with", chosen),
            ]
            facts.append(
                (
                    "Settings",
                    ", ".join(
                        f"{key} = {value}"
                        for key, value in msgspec.structs.asdict(study.estimate).items()
                        if value or key == "seed"
                    ),
                )
            )
        yield Grid(["", ""], [fact for fact in facts if fact[1]])
        bare = {name: replace(info, notes="") for name, info in self._document.nodes.items()}
        links = {edge: replace(info, notes="") for edge, info in self._document.edges.items()}
        yield Verbatim(dagitty.write(replace(self._document, nodes=bare, edges=links, notes="")))
        if (
            dataset
            and dataset.simulation
            and dataset.simulation.model != dagitty.mechanism_text(self._document)
        ):
            yield from (
                Paragraph("The data were simulated from this model:"),
                Verbatim(dataset.simulation.model),
            )


def write_report(document: Document, dataset: Dataset | None, path: Path) -> None:
    if path.suffix.lower() == ".pdf":
        from dagstudio.writeup.pdf_pages import as_pdf as set_in_pages
    elif path.suffix.lower() in (".html", ".htm"):
        set_in_pages = as_html  # type: ignore[assignment,unused-ignore]
    else:
        raise FormatError(f"“{path.name}” must end in .html or .pdf.")
    write_bytes(
        path, set_in_pages(document.title or "Causal diagram", list(Report(document, dataset).blocks()))
    )
