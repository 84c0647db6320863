"""Complete rows, weighting and imputation, each with the separations that justify it.

`missingness` says how an estimator reads a `Way`. Leaving rows out is selection, and is judged by the
adjustment criterion. Imputation needs the variables to be missing at random among the rows that are
left (Little and Zhang 2011). The weights follow Mohan and Pearl (2021).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from dagstudio.causal.gaps import Gaps
from dagstudio.graph import NodeSet, members
from dagstudio.graph.reach import connected, separated


class Method(StrEnum):
    COMPLETE_ROWS = "complete_rows"
    WEIGHTING = "weighting"
    IMPUTATION = "imputation"


class Population(StrEnum):
    EVERYONE = "everyone"
    COMPLETE_ROWS = "complete_rows"


@dataclass(frozen=True)
class Imputation:
    variables: tuple[str, ...]
    needs: tuple[str, ...]
    may_use: tuple[str, ...] = ()
    assumed: bool = False


@dataclass(frozen=True)
class Weight:
    variables: tuple[str, ...]
    given: tuple[str, ...]
    assumed: bool = False


@dataclass(frozen=True)
class Way:
    population: Population
    adjusted: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    imputations: tuple[Imputation, ...] = ()
    weights: tuple[Weight, ...] = ()
    other_set: bool = False  # `adjusted` is not the set in use.

    @property
    def method(self) -> Method:
        if self.weights:
            return Method.WEIGHTING
        return Method.IMPUTATION if self.imputations else Method.COMPLETE_ROWS

    @property
    def steps(self) -> tuple[Imputation | Weight, ...]:
        return (*self.imputations, *self.weights)

    @property
    def needs(self) -> tuple[str, ...]:
        """All that the weights and the imputations must draw on."""
        groups = [*(one.needs for one in self.imputations), *(one.given for one in self.weights)]
        return tuple(sorted({name for group in groups for name in group}))


class _Factor(NamedTuple):
    variables: NodeSet
    given: NodeSet


@dataclass(frozen=True)
class Remedies:
    """`others` is None for an estimate by adjustment, which needs less than the joint distribution."""

    gaps: Gaps
    adjusted: NodeSet
    others: NodeSet | None
    subgroups: NodeSet
    treated: bool

    @cached_property
    def used(self) -> NodeSet:
        return self.gaps.question.ends | self.adjusted | (self.others or 0)

    @cached_property
    def incomplete(self) -> NodeSet:
        return self.used & self.gaps.drawn

    def ways(self) -> list[Way]:
        """Best first, and for each method only the way that serves most people."""
        found = [final for way in self._for_drawn_gaps() for final in self._with_undrawn_gaps(way)]
        found.sort(key=self._rank)
        best: dict[Method, Way] = {}
        for way in found:
            best.setdefault(way.method, way)
        return list(best.values())

    def _rank(self, way: Way) -> tuple[bool, int]:
        """Imputation uses every recorded value, but a row without its outcome has little to give but its weight."""
        gaps, question = self.gaps, self.gaps.question
        handled = self.used & (gaps.drawn | gaps.undrawn) & ~question.structure.encode(way.dropped)
        if way.method is Method.COMPLETE_ROWS:
            place = 1
        else:
            suited = Method.IMPUTATION if handled & ~question.outcomes else Method.WEIGHTING
            place = 0 if way.method is suited else 2
        return way.population is not Population.EVERYONE, place

    def _names(self, nodes: NodeSet) -> tuple[str, ...]:
        return tuple(self.gaps.question.names(nodes))

    def _for_drawn_gaps(self) -> Iterator[Way]:
        for dropped in dict.fromkeys((0, self._not_imputable(), self.incomplete)):
            population = self._population(dropped)
            if population is None:
                continue
            way = Way(population, self._names(self.adjusted), self._names(dropped))
            if dropped == self.incomplete:
                yield way
                continue
            if imputation := self._imputation(dropped):
                yield replace(way, imputations=(imputation,))
            factors = self._factors(self.used, dropped)
            if factors is None and not dropped:
                factors = self._factors_for_covariates()
            if factors:
                weights = (Weight(self._names(one.variables), self._names(one.given)) for one in factors)
                yield replace(way, weights=tuple(weights))

    def _with_undrawn_gaps(self, way: Way) -> Iterator[Way]:
        gaps, outcomes = self.gaps, self.gaps.question.outcomes
        touched = self.used | gaps.question.structure.encode(way.needs)
        if not touched & gaps.undrawn:
            yield way
            return
        known = gaps.measured & ~gaps.drawn | touched
        unexplained = known & gaps.undrawn
        variables, explaining = self._names(unexplained), self._names(known & ~unexplained)
        if unexplained == outcomes and outcomes.bit_count() == 1 and way.method is Method.COMPLETE_ROWS:
            yield replace(way, weights=(Weight(variables, explaining, assumed=True),))
        yield replace(way, imputations=(Imputation(variables, explaining, assumed=True), *way.imputations))

    def _population(self, dropped: NodeSet) -> Population | None:
        """Whose effect the rows that have `dropped` give, if they give anyone's."""
        question, indicators = self.gaps.question, self.gaps.indicators(dropped)
        if self.gaps.apart(indicators, self.used, 0):
            return Population.EVERYONE
        graph, given = question.backdoor_graph, self.adjusted | question.selected | indicators
        if self.others is not None or given & question.forbidden:
            return None
        if not separated(graph, question.exposures, question.outcomes, given):
            return None
        within = question.selected | (question.exposures if self.treated else 0)
        typical = all(
            separated(graph, question.outcomes, indicators, within | strata) for strata in {0, self.subgroups}
        )
        return Population.EVERYONE if typical else Population.COMPLETE_ROWS

    def _helpers(self, dropped: NodeSet) -> Iterator[NodeSet]:
        """What a model may draw on: first without the variables whose own gaps would need an assumption."""
        gaps = self.gaps
        whole = (gaps.measured | self.used) & ~gaps.drawn | dropped
        return iter(dict.fromkeys((whole & ~(gaps.undrawn & ~self.used), whole)))

    def _not_imputable(self) -> NodeSet:
        """The variables that bear on the gaps, whatever else is known. Their rows must go for the rest to be imputed."""
        gaps, structure = self.gaps, self.gaps.question.structure
        relevant = structure.ancestors(self.used | gaps.indicators(self.incomplete) | gaps.question.selected)
        known = relevant & (gaps.measured | self.used) & ~gaps.drawn | gaps.question.selected
        dropped = self.incomplete & gaps.hiding_themselves
        while left := self.incomplete & ~dropped:
            given = known | dropped | gaps.indicators(dropped)
            telling = left & connected(structure, gaps.indicators(left), given)
            if not telling:
                break
            dropped |= telling
        return dropped

    def _imputation(self, dropped: NodeSet) -> Imputation | None:
        gaps, structure = self.gaps, self.gaps.question.structure
        filled = self.incomplete & ~dropped
        indicators, given = gaps.indicators(filled), self.used & ~filled | gaps.indicators(dropped)
        for helpers in self._helpers(dropped):
            shield = gaps.shield(indicators, filled, helpers, given)
            if shield is None:
                continue
            known = given | shield | filled | gaps.question.selected
            # Conditioning on an ancestor opens no path, and nor does a variable that no open path reaches.
            harmless = structure.ancestors(known | indicators) | ~connected(structure, indicators, known)
            optional = helpers & harmless & ~(known | gaps.undrawn)
            return Imputation(
                self._names(filled), self._names(self.used & ~filled | shield), self._names(optional)
            )
        return None

    def _factors(self, targets: NodeSet, dropped: NodeSet) -> list[_Factor] | None:
        """Weights that give the joint distribution of the targets, and of whatever the weights draw on."""
        factors: list[_Factor] = []
        done = dropped
        while waiting := targets & self.gaps.drawn & ~done:
            factor = self._next_factor(waiting, targets, done)
            if factor is None:
                return None
            if factor.given & ~targets:
                return self._factors(targets | factor.given, dropped)
            factors.append(factor)
            done |= factor.variables
        return factors

    def _next_factor(self, waiting: NodeSet, targets: NodeSet, done: NodeSet) -> _Factor | None:
        gaps, ancestors = self.gaps, self.gaps.question.structure.ancestors
        earlier = gaps.indicators(done)
        # An indicator comes after those that cause it.
        ready = [
            variable
            for variable in (1 << node for node in members(waiting))
            if not ancestors(gaps.indicators(variable)) & gaps.indicators(waiting & ~variable)
        ]
        widening = None
        for helpers in (*self._helpers(done), gaps.measured | targets):
            for variable in ready:
                indicator = gaps.indicators(variable)
                given = gaps.shield(indicator, targets, helpers & ~variable, earlier)
                if given is None:
                    continue
                # The model is fitted where `given` is recorded, and must hold for the other rows too.
                if gaps.apart(indicator, gaps.indicators(given), given | earlier):
                    return _Factor(variable, given)
                if (
                    given & ~targets
                ):  # As in dropout, it may do once `given` has weights of its own before it.
                    widening = widening or _Factor(variable, given)
        return widening

    def _factors_for_covariates(self) -> list[_Factor] | None:
        """The complete rows give the effect in each stratum, so the weights need only restore the strata's sizes.

        This serves where the exposure hides itself (Moreno-Betancur et al. 2018).
        """
        question = self.gaps.question
        strata = self.adjusted | (question.exposures if self.treated else 0)
        factors = self._factors(strata, 0) if self.others is None else None
        if factors is None:
            return None
        for factor in factors:
            strata |= factor.given
        rest = self.incomplete & ~strata
        telling = self.gaps.indicators(strata | rest) | strata
        if not rest or strata & question.outcomes:
            return None
        if not self.gaps.apart(question.outcomes, telling, question.exposures | self.adjusted):
            return None
        return [*factors, _Factor(rest, strata)]
