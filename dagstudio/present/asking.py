"""The answer to a probability that was asked: its formula, sources and derivation, or what is lacking."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

from dagstudio.analysis.asking import Asking
from dagstudio.causal.asking.answer import MAX_SEARCH_LIMIT, Outcome
from dagstudio.causal.asking.further import Further, enough
from dagstudio.causal.asking.query import Query, Rung
from dagstudio.causal.asking.steps import Law, Step, mentioned
from dagstudio.causal.asking.templates import events
from dagstudio.causal.calculus import Rule, Summation, Term
from dagstudio.causal.expression import probabilities
from dagstudio.graph import Graph, Kind, NodeSet
from dagstudio.present.actions import Copy, Edit
from dagstudio.present.cells import Column
from dagstudio.present.counterfactuals import CounterfactualWords
from dagstudio.present.derivation import RULES, mutilated_view, statement
from dagstudio.present.notation import LATEX, PLAIN, abbreviated, rich, typeset
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Stroke, Tone
from dagstudio.present.words import Words
from dagstudio.project import edits
from dagstudio.project.settings import revised

RUNGS = {
    Rung.SEEING: "Rung 1 of the ladder: seeing",
    Rung.DOING: "Rung 2 of the ladder: doing",
    Rung.IMAGINING: "Rung 3 of the ladder: imagining",
}


def source_text(source: Query, graph: Graph, words: Words, most: int = 4) -> str:
    """A distribution at hand, in plain words."""
    source = source.in_one_world() or source
    of, done, given = ({one.variable for one in side} for side in (source.of, source.done, source.given))
    marks, measured = given & graph.roles.selected, words.names(of, most)
    text = (
        f"Experiment on {words.names(done, most)}, measuring {measured}" if done else f"Table of {measured}"
    )
    if strata := given - marks:
        text += f", within levels of {words.names(strata, most)}"
    return text + (f", in {words.names(marks)}" if marks else "")


class AnswerWords:
    def __init__(self, asking: Asking, words: Words) -> None:
        self._asking, self._graph, self._words = asking, asking.graph, words
        self._answer, self._problem = asking.answer, asking.answer.problem
        self._names = self._problem.graph.decode
        self._outer = self._names(mentioned(self._problem.goal))
        self._rich = replace(rich(words.name), leading=frozenset(self._outer))

    @property
    def identifiable(self) -> bool | None:
        return self._answer.identifiable

    @property
    def formula(self) -> str | None:
        """The right side of the equation, in the variables' names."""
        return PLAIN.expression(self._answer.formula, self._outer) if self._answer.formula else None

    @property
    def formula_latex(self) -> str | None:
        return LATEX.expression(self._answer.formula, self._outer) if self._answer.formula else None

    def written(self, term: Term) -> Query:
        return Query(*(events(self._names(nodes)) for nodes in term))

    def _named(self, nodes: NodeSet) -> str:
        return self._words.names(self._names(nodes), 8)

    def _term(self, term: Term) -> str:
        return self._rich.line(self._problem.graph, [term])

    def _lit(self, nodes: NodeSet, ringed: NodeSet = 0) -> Spotlight:
        return Spotlight.on(self._names(nodes), ringed=self._names(ringed))

    def _source_text(self, term: Term) -> str:
        return source_text(self.written(term), self._graph, self._words)

    def answer(self) -> Row:
        row = self._found() if self._answer.identifiable else self._not_found()
        return replace(row, answer=True)

    def _found(self) -> Row:
        formula, words, goal = self._answer.formula, self._words, self._problem.goal
        assert formula is not None
        marks = self._graph.roles.selected
        short, letters = abbreviated(
            formula, {*self._outer, *marks}, {*self._graph.nodes, *words.labels.values()}
        )
        legend = [f"{letter} is {words.names(names)}." for letter, names in letters.items()]
        latex = f"{LATEX.line(self._problem.graph, [goal])} = {self.formula_latex}"
        return Row(
            "Identifiable from the data at hand",
            " ".join([*legend, *self.remarks()]),
            Tone.GOOD,
            actions=(Copy("Copy as LaTeX", latex),),
            formula=typeset(self._term(goal), short, self._rich, self._outer),
        )

    def remarks(self) -> Iterator[str]:
        formula, marks = self._answer.formula, self._graph.roles.selected
        if formula and (spare := formula.free.difference(self._outer, marks)):
            yield f"It gives the same result for any value of {self._words.names(spare)}."
        if any(one.value is not None and one.variable not in marks for one in self._asking.query.walk()):
            yield "It holds at every value, and so at those that you named."

    def _not_found(self) -> Row:
        answer, inquiry = self._answer, self._asking.inquiry
        if answer.outcome is Outcome.STOPPED:
            longer = min(max(self._asking.limit, 10_000) * 10, MAX_SEARCH_LIMIT)
            more = Edit("Look longer", partial(edits.update_question, ask=revised(inquiry, limit=longer)))
            return Row(
                "Stopped looking",
                f"No formula turned up in {answer.terms:,} terms. One may still exist.",
                Tone.WARNING,
                actions=(more,) if longer > self._asking.limit else (),
            )
        inside = set(self._names(answer.obstacle))
        edges = [edge for edge in self._graph.edges if {edge.tail, edge.head} <= inside]
        lit = Spotlight.on(inside, edges, inside, Tone.WARNING)
        marks = answer.obstacle & self._problem.selected
        if answer.outcome is Outcome.EXHAUSTED:
            detail = (
                f"Every rule was tried. It fails already among {self._named(answer.obstacle)}, "
                "and the rest of the diagram cannot help."
            )
        elif marks and (tied := answer.obstacle & ~marks):
            detail = (
                f"{self._named(tied)} is seen only in {self._named(marks)}, "
                "and nothing at hand separates the two."
            )
        else:
            detail = (
                f"It needs to know how {self._named(answer.obstacle)} would respond if everything else were set. "
                "No source gives that: each lacks a variable, sets it, confounds it or differs there."
            )
            return Row("Not identifiable from the data at hand", detail, Tone.IMPOSSIBLE, lit)
        return Row("No formula exists by these rules", detail, Tone.IMPOSSIBLE, lit)

    @property
    def terms(self) -> list[tuple[str, int]]:
        """Each probability in the formula, with the place of its source."""
        found = probabilities(self._answer.formula) if self._answer.formula else ()
        return list(dict.fromkeys((PLAIN.expression(one, self._outer), one.origin.source) for one in found))

    def _term_rows(self) -> Iterator[Row]:
        prose = replace(PLAIN, name=self._words.name)
        assert self._answer.formula is not None
        for term in dict.fromkeys(probabilities(self._answer.formula)):
            place = term.origin.source
            yield Row(
                f"From source {place + 1}",
                f"{self._source_text(self._problem.sources[place])}.",
                spotlight=Spotlight.on(term.free, ringed=term.of),
                cells=(prose.expression(term, self._outer), str(place + 1)),
            )

    @cached_property
    def derivation(self) -> list[Row]:
        last = self._answer.derivation
        steps = [one for one in last.in_order() if one.premises or one is last] if last else []
        rows: dict[tuple[Term, ...], Row] = {}
        for step in steps:
            rows.setdefault((step.term, *(one.term for one in step.premises)), self._step(step))
        return [replace(row, text=f"{number}. {row.text}") for number, row in enumerate(rows.values(), 1)]

    def _step(self, step: Step) -> Row:
        term, left = step.term, self._term(step.term)
        lit = self._lit(mentioned(term), term.of)
        whole = step.premises[0] if step.premises else step
        if step.law is Law.RULE:
            rule = self._problem.drawn.rule(step)
            return Row(
                f"Rule {rule.number}: {RULES[rule.number]}",
                statement(rule, self._words),
                spotlight=self._cuts(rule),
                actions=(mutilated_view(self._graph, rule, self._words),),
                formula=f"{left} = {self._term(whole.term)}",
            )
        if step.law is Law.PRODUCT:
            factors = self._rich.line(self._problem.graph, [one.term for one in step.premises])
            return Row("Multiply", "The chain rule.", spotlight=lit, formula=f"{left} = {factors}")
        if whole.law is Law.SOURCE:
            source = f"{self._source_text(whole.term)}."
            return Row(f"Read from source {whole.source + 1}", source, spotlight=lit, formula=left)
        summed, added = whole.term.of & ~mentioned(term), term.given & ~whole.term.given
        above, below = (
            self._rich.line(self._problem.graph, [Summation(over), whole.term] if over else [whole.term])
            for over in (summed, summed | term.of)
        )
        moves = [f"sum over {self._named(summed)}"] if summed else []
        moves += [f"condition on {self._named(added)}"] if added else []
        title = ", and ".join(moves)
        return Row(
            title[0].upper() + title[1:],
            spotlight=self._lit(mentioned(whole.term), summed | added),
            formula=f"{left} = {self._rich.fraction.format(above, below) if added else above}",
        )

    def _cuts(self, rule: Rule) -> Spotlight:
        """The two sides of the separation, and the arrows that are removed first."""
        into, out_of = (set(self._names(nodes)) for nodes in (rule.incoming_cut, rule.outgoing_cut))
        cut = [
            edge
            for edge in self._graph.edges
            if edge.head in into or edge.tail in (into if edge.kind is Kind.BIDIRECTED else out_of)
        ]
        shown = set(self._names(rule.outcomes | rule.done | rule.given | rule.moved))
        kept = [edge for edge in self._graph.edges if {edge.tail, edge.head} <= shown and edge not in cut]
        lit = Spotlight.on(shown, kept, self._names(rule.moved))
        return replace(lit, strokes=tuple(Stroke(edge, Tone.BAD, "✕", dotted=True) for edge in cut))

    def further(self) -> Iterator[Further]:
        structure = self._problem.graph
        return enough(self._problem, structure.encode({*self._graph.roles.latent, *self._graph.indicated}))

    def further_row(self, further: Further) -> Row:
        sources, inquiry = self._problem.sources, self._asking.inquiry
        known = list(inquiry.known) or [str(self.written(one)) for one in sources]
        term, new = further.term, further.term.of
        if further.extends is not None:
            new &= ~sources[further.extends].of
            text = f"Measure {self._named(new)} too, in source {further.extends + 1}"
            known[further.extends] = str(self.written(term))
        else:
            text = self._source_text(term)
            if self._problem.selected & ~term.given:
                text += ", in the whole target population"
            known.append(str(self.written(term)))
        suppose = Edit(
            "Suppose I had it", partial(edits.update_question, ask=revised(inquiry, known=tuple(known)))
        )
        return Row(text, spotlight=self._lit(new, term.done or new), actions=(suppose,))

    def rows(self) -> Parts:
        yield self.answer()
        if not self._answer.identifiable:
            yield Section(
                "Any one of these would be enough",
                lambda: map(self.further_row, self.further()),
                Row("Nothing simple was found.", tone=Tone.MUTED),
                size=5,
            )
            return
        if len(self._problem.sources) > 1:
            columns = (Column("Term"), Column("Source", "number"))
            yield Section("Where each term comes from", self._term_rows, columns=columns)
        yield Section("Derivation", lambda: self.derivation, size=40, count=len(self.derivation))


def worded(asking: Asking, words: Words) -> AnswerWords | CounterfactualWords:
    if asking.query.rung is Rung.IMAGINING:
        return CounterfactualWords(asking.counterfactual, asking.graph, words)
    return AnswerWords(asking, words)


def ask_sections(asking: Asking, words: Words) -> Parts:
    return worded(asking, words).rows()
