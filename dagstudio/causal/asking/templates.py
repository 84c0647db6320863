"""The usual questions, each as a probability to be filled in with variables."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from dagstudio.causal.asking.query import Event, Query


class Template(StrEnum):
    EFFECT = "effect"
    ASSOCIATION = "association"
    TREATED = "treated"
    PATH = "path"
    NECESSITY = "necessity"
    SUFFICIENCY = "sufficiency"
    BOTH = "both"


def events(
    names: Iterable[str], value: str | None = None, world: tuple[Event, ...] = ()
) -> tuple[Event, ...]:
    return tuple(Event(name, value, world) for name in sorted(names))


class Filled(NamedTuple):
    template: Template
    outcomes: frozenset[str]
    exposures: frozenset[str]
    others: frozenset[str] = frozenset()  # the mediators of a path-specific effect, and otherwise strata

    @property
    def query(self) -> Query:
        template, outcomes, exposures, others = self
        strata, treated, untreated = events(others), events(exposures, "1"), events(exposures, "0")
        if template is Template.EFFECT:
            return Query(events(outcomes), events(exposures), strata)
        if template is Template.ASSOCIATION:
            return Query(events(outcomes), given=events(exposures) + strata)
        if template is Template.TREATED:
            return Query(events(outcomes, world=untreated), given=treated + strata)
        if template is Template.PATH:
            return Query(events(outcomes, world=treated + events(others, world=untreated)))
        spared, harmed = events(outcomes, "0", untreated), events(outcomes, "1", treated)
        if template is Template.NECESSITY:
            return Query(spared, given=treated + events(outcomes, "1") + strata)
        if template is Template.SUFFICIENCY:
            return Query(harmed, given=untreated + events(outcomes, "0") + strata)
        return Query(harmed + spared, given=strata)

    @staticmethod
    def matching(query: Query, likely_exposures: frozenset[str] = frozenset()) -> "Filled | None":
        """The template that gives this query, if any does. An association does not say which is the exposure."""
        outcomes = frozenset(event.variable for event in query.of)
        settings = (*query.done, *query.of[0].world)
        exposures = frozenset(one.variable for one in settings if not one.world)
        if not settings:
            conditions = [one.variable for one in query.given]
            exposures = likely_exposures.intersection(conditions) or frozenset(conditions[:1])
        others = query.variables - outcomes - exposures
        options = (Filled(template, outcomes, exposures, others) for template in Template)
        return next((one for one in options if _unordered(one.query) == _unordered(query)), None)


def _unordered(query: Query) -> list[frozenset[Event]]:
    return [frozenset(side) for side in (query.of, query.done, query.given)]
