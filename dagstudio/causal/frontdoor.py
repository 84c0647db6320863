"""Front-door sets (Pearl 1995), with covariates as in Fulcher et al. (2020).

The sets that meet the second and third conditions are closed under union, so there is a largest one
(Wienöbst, van der Zander and Liśkiewicz 2024). Its last members before the outcome contain exactly
one minimal set. That makes minimal sets the borders of regions round the outcome, which are listed
with polynomial delay as minimal separators are.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dagstudio.causal.halving import fewest
from dagstudio.causal.path import Path, describe, open_path
from dagstudio.causal.question import Question
from dagstudio.causal.separators import Region, borders
from dagstudio.causal.views import project
from dagstudio.graph import NodeSet, Structure, members, union
from dagstudio.graph.reach import Arrival, Step, connected, separated

_ENOUGH_PLAIN = 20  # With this many doors that need no covariates, the search for others stops.


class FrontDoor(NamedTuple):
    mediators: NodeSet
    covariates: NodeSet = 0


def applies(question: Question) -> bool:
    return question.is_simple and not question.selected and not question.latent & question.ends


def violations(question: Question, door: FrontDoor) -> tuple[Path | None, Path | None, Path | None]:
    """For each of the three conditions, a path that breaks it."""
    graph, exposure, outcome = question.structure, question.exposures, question.outcomes
    around = graph.directed_path(exposure, outcome, avoid=door.mediators)
    return (
        describe(graph, [Step(node, Arrival.CAUSAL) for node in around], 0, 0) if around else None,
        open_path(graph.without_outgoing(exposure), exposure, door.mediators, door.covariates),
        open_path(
            graph.without_outgoing(door.mediators), door.mediators, outcome, exposure | door.covariates
        ),
    )


def _among_causes(question: Question, covariates: NodeSet) -> Structure:
    """No open path between the variables in question leaves their ancestors."""
    return project(question.structure, question.structure.ancestors(question.ends | covariates))


def minimal_sets(question: Question, covariates: NodeSet = 0, exclude: NodeSet = 0) -> Iterator[NodeSet]:
    graph, exposure, outcome = _among_causes(question, covariates), question.exposures, question.outcomes
    confounded = connected(graph.without_outgoing(exposure), exposure, covariates)
    candidates = question.observed & ~(question.ends | confounded | covariates | exclude)
    candidates &= graph.ancestors(outcome)
    if covariates:
        candidates &= question.affected

    def largest(allowed: NodeSet) -> Region | None:
        """The part of the largest set within `allowed` that is nearest to the outcome."""
        while spoiled := allowed & connected(graph.without_outgoing(allowed), outcome, exposure | covariates):
            allowed &= ~spoiled
        inside = graph.ancestors(outcome, avoid=allowed)
        return None if inside & exposure else Region(inside, union(graph.parents, inside) & ~inside)

    def move(region: Region, node: NodeSet) -> Region | None:
        found = largest(candidates & ~(region.inside | node))
        for member in members(found.border) if found else ():
            if found and found.border >> member & 1:
                found = largest(found.border & ~(1 << member)) or found
        return found

    return borders(move(Region(0, 0), 0), move)


def with_covariates(question: Question, exclude: NodeSet = 0) -> Iterator[FrontDoor]:
    """Doors that need covariates. If any covariates work, the usable ancestors do."""
    usable = question.structure.ancestors(question.ends) & question.observed
    usable &= ~(question.affected | question.ends | exclude)
    plain = 0
    for mediators in minimal_sets(question, usable, exclude) if usable else ():
        if not any(violations(question, FrontDoor(mediators))):
            plain += 1
            if plain > _ENOUGH_PLAIN:
                return
            continue
        yield FrontDoor(mediators, _needed_covariates(question, mediators, usable))


def _needed_covariates(question: Question, mediators: NodeSet, covariates: NodeSet) -> NodeSet:
    graph, exposure = _among_causes(question, covariates), question.exposures
    first_leg = graph.without_outgoing(exposure)
    second_leg = graph.without_outgoing(mediators)

    def works(nodes: NodeSet) -> bool:
        return separated(first_leg, exposure, mediators, nodes) and separated(
            second_leg, mediators, question.outcomes, exposure | nodes
        )

    # Dropping a collider can make another covariate needless, so this repeats.
    while (fewer := fewest(list(members(covariates)), works)) != covariates:
        covariates = fewer
    return covariates
