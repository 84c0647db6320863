"""A counterfactual's formula, its derivation, or the reason why there is none."""

import html
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from dagstudio.causal.asking.query import Event
from dagstudio.causal.counterfactuals.formulas import with_fewest_primes
from dagstudio.causal.counterfactuals.identify import Clash, Counterfactual, Obstacle, Underived
from dagstudio.causal.counterfactuals.network import Claim, Factor, Network, Response, Value
from dagstudio.causal.counterfactuals.sources import FromSources
from dagstudio.causal.expression import Expression
from dagstudio.drawing.text import latex_text
from dagstudio.graph import Edge, Graph, Kind
from dagstudio.graph.errors import joined
from dagstudio.present.actions import Copy
from dagstudio.present.notation import LATEX, PLAIN, Notation, abbreviated, rich, typeset
from dagstudio.present.rows import Parts, Row, Section
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words

_CAUSES_NAMED = 3


@dataclass(frozen=True)
class _Writer:
    """A notation in which a variable has a world and a value."""

    base: Notation
    level: Callable[[str], str]
    world: str

    def value(self, value: Value, world: Iterable[str] = ()) -> str:
        settings = ", ".join(world)
        name = self.base.name(value.variable) + self.base.prime * value.primes
        name = self.world.format(name, settings) if settings else name
        return name if value.level is None else f"{name}={self.level(value.level)}"

    def _setting(self, event: Event) -> str:
        return self.value(Value(event.variable, event.value), map(self._setting, event.world))

    def claims(self, asked: Sequence[Claim], given: Sequence[Claim] = ()) -> str:
        sides = (
            ", ".join(self.value(one.value, map(self._setting, one.world)) for one in side)
            for side in (asked, given)
        )
        return self.base.probability.format(self.base.bar.join(filter(None, sides)))

    def response(self, response: Response) -> str:
        return self.value(response.value, map(self.value, response.parents))

    def joint(self, responses: Iterable[Response]) -> str:
        return self.base.probability.format(", ".join(map(self.response, responses)))

    @property
    def notation(self) -> Notation:
        return replace(self.base, name=lambda symbol: self.value(Value.named(symbol)))

    def experiment(self, factor: Factor) -> str:
        return self.notation.term([one.symbol for one in factor.own], [one.symbol for one in factor.held])

    def network(self, network: Network, factored: bool) -> str:
        letters = self.notation.names(value.symbol for value in network.summed)
        groups = [factor.responses for factor in network.factors]
        if not factored and groups:
            groups = [tuple(one for group in groups for one in group)]
        return (letters and self.base.sum.format(letters)) + (
            self.base.times.join(map(self.joint, groups)) or "1"
        )


def _latex_level(level: str) -> str:
    return level if level.isascii() and level.isdigit() else rf"\text{{{latex_text(level)}}}"


_LATEX = _Writer(LATEX, _latex_level, "{}_{{{}}}")


class CounterfactualWords:
    """`graph` is the diagram that the question was put to."""

    def __init__(self, found: Counterfactual, graph: Graph, words: Words) -> None:
        self._found = found
        self._graph = graph
        self._words = words
        self._rich = _Writer(rich(words.name), html.escape, "{}[{}]")
        self._prose = _Writer(replace(PLAIN, name=words.name), str, "{}[{}]")
        self._outer = [value.symbol for value in (*found.values, *map(Value, found.marks))]

    @property
    def identifiable(self) -> bool | None:
        """None if a search stopped at its limit."""
        obstacle = self._found.obstacle
        return None if isinstance(obstacle, Underived) and obstacle.stopped else obstacle is None

    def _right_side(self, writer: _Writer, indicator: str) -> str | None:
        found = self._found
        if not found.identifiable:
            return None
        if found.is_zero:
            return "0"
        tests = [
            indicator.format(writer.value(one), self._bare(other, writer)) for one, other in self._equalities
        ]
        formula = writer.notation.expression(found.formula, self._outer)
        return writer.base.times.join(tests if tests and formula == "1" else [*tests, formula])

    @property
    def _equalities(self) -> list[list[Value]]:
        return [sorted(pair, key=lambda value: value.level is not None) for pair in self._found.only_where]

    @staticmethod
    def _bare(value: Value, writer: _Writer) -> str:
        return writer.value(value) if value.level is None else writer.level(value.level)

    @property
    def formula(self) -> str | None:
        """The right side of the equation, in the variables' names."""
        return self._right_side(_Writer(PLAIN, str, "{}[{}]"), "I({} = {})")

    @property
    def formula_latex(self) -> str | None:
        return self._right_side(_LATEX, r"\mathbb{{1}}({} = {})")

    @cached_property
    def _equation(self) -> str:
        found, writer = self._found, self._rich
        left = writer.claims(found.asked, found.given)
        if not found.identifiable:
            return left
        if found.is_zero or found.only_where:
            return f"{left} = {self._right_side(writer, 'I({} = {})')}"
        short, letters = self._abbreviated
        spelt = writer.notation
        notation = replace(
            spelt, name=lambda name: writer.base.name(name) if name in letters else spelt.name(name)
        )
        return typeset(left, short, notation, self._outer)

    @cached_property
    def _abbreviated(self) -> tuple[Expression, dict[str, list[str]]]:
        return abbreviated(
            self._found.formula, self._outer, {*self._graph.nodes, *self._words.labels.values()}
        )

    def _legend(self) -> Iterator[str]:
        if not (self._found.is_zero or self._found.only_where):
            for letter, symbols in self._abbreviated[1].items():
                yield f"{letter} is {joined([self._prose.value(Value.named(one)) for one in symbols])}."

    def _lit(
        self, responses: Iterable[Response], ringed: Iterable[str] = (), tone: Tone = Tone.PLAIN
    ) -> Spotlight:
        """Their variables, with the drawn arrows into them and the hidden causes that they share."""
        responses = list(responses)
        own = {one.value.variable for one in responses}
        inputs = {value.variable for one in responses for value in one.parents}
        hidden = self._graph.roles.latent
        edges = [
            edge
            for edge in self._graph.edges
            if edge.head in own and edge.tail in (own if edge.kind is Kind.BIDIRECTED else inputs | hidden)
        ]
        return Spotlight.on(own | inputs, edges, ringed, tone)

    def _in_brief(self, response: Response, telling: Collection[Value]) -> str:
        """Of many causes, only a few of those that tell it from another response."""
        if len(response.parents) <= _CAUSES_NAMED:
            return self._prose.response(response)
        causes = sorted(
            (one for one in response.parents if one in telling), key=lambda one: one.level is None
        )
        return self._prose.value(response.value, [*map(self._prose.value, causes[:_CAUSES_NAMED]), "…"])

    def _clash_text(self, clash: Clash) -> str:
        name, variable = self._words.name, clash.values[0].variable
        first, second = (
            next(one for one in clash.factor.responses if value in (one.value, *one.parents))
            for value in clash.values
        )
        if twins := clash.factor.twins:
            twin = twins[0].value.variable
            is_witness = twin not in self._found.query.variables
            apart = set(twins[0].parents) ^ set(twins[1].parents)
            one, other = (self._in_brief(response, apart) for response in twins)
            return (
                f"It needs {name(twin)} in two worlds at once, as {one} and as {other}. "
                "Nobody is seen in both, so no data show how the two go together, not even those of an experiment."
            ) + (f" {name(twin)} is what is called a recanting witness." if is_witness else "")
        one, other = (self._in_brief(response, clash.values) for response in (first, second))
        return (
            f"It needs {one} together with {other}, which take {name(variable)} at two values. "
            f"Hidden causes join {name(first.value.variable)} to {name(second.value.variable)}, so the two cannot be "
            f"worked out apart, and no experiment gives {name(variable)} two values at once."
        )

    def _obstacle_row(self, obstacle: Obstacle, title: str) -> Row:
        if isinstance(obstacle, Clash):
            lit = self._lit(obstacle.factor.responses, [obstacle.values[0].variable], Tone.BAD)
            return Row(title, self._clash_text(obstacle), Tone.IMPOSSIBLE, lit)
        if isinstance(obstacle, Underived):
            ending = "before it stopped at its limit" if obstacle.stopped else "by the rules of do-calculus"
            term = self._prose.experiment(obstacle.factor)
            detail = f"It needs {term}, which the search did not derive from the data at hand {ending}."
            return Row(
                title,
                detail,
                Tone.WARNING if obstacle.stopped else Tone.IMPOSSIBLE,
                self._lit(obstacle.factor.responses),
            )
        inside = set(obstacle.variables)
        edges: list[Edge] = [edge for edge in self._graph.edges if {edge.tail, edge.head} <= inside]
        return Row(
            title,
            f"It needs {self._prose.experiment(obstacle.factor)}. An experiment would give that, but observation "
            f"cannot, as hidden causes join {self._words.names(inside, 8)} into a hedge.",
            Tone.IMPOSSIBLE,
            Spotlight.on(inside, edges, tone=Tone.BAD),
        )

    def _remarks(self) -> Iterator[str]:
        found = self._found
        if found.identifiable and not found.is_zero:
            if spare := [
                self._prose.value(Value.named(one)) for one in found.formula.free.difference(self._outer)
            ]:
                yield f"Any value of {joined(sorted(spare))} gives the same result."
            if found.only_where:
                yield "I(…) is 1 where its two sides are equal, and otherwise 0."
        elif isinstance(found.obstacle, Clash) and found.obstacle.factor.twins:
            if len(found.query.variables) == 2 and len({one.value.variable for one in found.asked}) == 1:
                yield "With data on a binary exposure and outcome, Estimate can bound necessity and sufficiency."
        elif found.obstacle and found.would_do_if_binary:
            (outcome, (setting,)), had = found.asked[0], found.given[0].value
            result, level, own = map(
                self._prose.value, (outcome, Value(setting.variable, setting.value), had)
            )
            yield (
                f"If {self._words.name(had.variable)} has no third level, there is a formula after all, as its effect "
                f"is identified: [P({result} | do({level})) − P({result}, {level})] / P({own})."
            )

    def answer(self) -> Row:
        if obstacle := self._found.obstacle:
            row = self._obstacle_row(
                obstacle, "No formula was found" if isinstance(obstacle, Underived) else "Not identifiable"
            )
            return replace(row, detail=" ".join([row.detail, *self._remarks()]), answer=True)
        detail = " ".join([*self._legend(), *self._remarks()])
        latex = f"{_LATEX.claims(self._found.asked, self._found.given)} = {self.formula_latex}"
        copy = Copy("Copy as LaTeX", latex)
        return Row(
            "Identifiable from the data at hand",
            detail,
            Tone.GOOD,
            actions=(copy,),
            formula=self._equation,
            answer=True,
        )

    def _ratio(self, above: Network, below: Network, factored: bool) -> str:
        top, bottom = (self._rich.network(side, factored) for side in (above, below))
        if below.summed or (factored and len(below.factors) > 1):
            return f"= ({top}) ∕ ({bottom})"  # Square brackets would read as a world.
        return f"= {top} ∕ {bottom}" if below.factors else f"= {top}"

    def _rewriting_steps(self) -> Iterator[Row]:
        found, writer = self._found, self._rich
        left = writer.claims(found.asked, found.given) + " "
        if found.given:
            ratio = f"{writer.claims([*found.asked, *found.given])} ∕ {writer.claims(found.given)}"
            yield Row(
                "Divide by the conditions",
                "This is what a conditional probability is.",
                formula=f"{left}= {ratio}",
            )
            left = ""
        if clash := found.above.contradiction:
            detail = f"{self._words.name(clash[0].variable)} would have to take two values in the same circumstances."
            yield Row("The events exclude each other", detail, formula=f"{left}= 0")
            return
        sentences = [
            "A variable feels its world only through its direct causes, whose values now stand in its brackets."
        ]
        if summed := {value.variable for value in found.above.summed | found.below.summed}:
            sentences.append(f"We sum over what {self._words.names(summed, 8)} would be.")
        if found.cancelled:
            terms = joined([self._prose.joint(factor.responses) for factor in found.cancelled], 4)
            sentences.append(
                f"{terms} is independent of the rest and stands on both sides of the line, so it cancels."
            )
        if found.only_where:
            sentences.append("Events in the same circumstances are one event, and must have the same value.")
        yield Row(
            "Write each variable as a response to its causes",
            " ".join(sentences),
            spotlight=self._lit(one for factor in found.factors for one in factor.responses),
            formula=left + self._ratio(found.above, found.below, factored=False),
        )
        if max(len(found.above.factors), len(found.below.factors)) > 1:
            yield Row(
                "Separate what shares no noise",
                "Responses are independent unless they are of the same variable, or hidden causes join them.",
                formula=self._ratio(found.above, found.below, factored=True),
            )

    def _factor_step(self, factor: Factor, kernel: Expression) -> Row:
        writer, names = self._rich, self._words.names(value.variable for value in factor.own)
        kernel = with_fewest_primes(kernel, [*map(Value.named, self._outer), *factor.values])
        sides = [
            writer.joint(factor.responses),
            writer.experiment(factor),
            writer.notation.expression(kernel),
        ]
        graph = self._found.graph
        if isinstance(self._found, FromSources):
            detail = "Each variable has one value here, so this is an experiment. Ask for it alone to see its derivation."
        elif not graph.confounded & graph.encode(value.variable for value in factor.own):
            detail = f"{names} has no hidden cause in common with another variable, so setting its causes is like seeing them."
        else:
            detail = "Each variable has one value here, so this is an experiment. The ID algorithm turns it into observations."
        return Row(
            f"Identify the term for {names}",
            detail,
            spotlight=self._lit(factor.responses, (one.variable for one in factor.own)),
            formula=" = ".join(dict.fromkeys(sides)),
        )

    def _steps(self) -> Iterator[Row]:
        found = self._found
        yield from self._rewriting_steps()
        if found.obstacle:
            row = self._obstacle_row(found.obstacle, "One term cannot be identified")
            yield replace(row, formula=self._rich.joint(found.obstacle.factor.responses))
        elif not found.is_zero:
            yield from (
                self._factor_step(factor, kernel)
                for factor, kernel in found.kernels.items()
                if factor.held or isinstance(found, FromSources)
            )
            yield Row(
                "Put the terms together",
                " ".join(["Where they can, the laws of probability shorten the result.", *self._legend()]),
                formula=self._equation,
            )

    @cached_property
    def derivation(self) -> list[Row]:
        """Where there is no formula, it goes as far as the obstacle."""
        return [replace(row, text=f"{number}. {row.text}") for number, row in enumerate(self._steps(), 1)]

    def rows(self) -> Parts:
        yield self.answer()
        yield Section("Derivation", lambda: self.derivation, size=100)
