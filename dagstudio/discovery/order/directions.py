"""What the shapes of relations and of noise say about the edges that independences leave undecided.

With additive noise, a curve (Hoyer et al. 2009) or noise that is not normal (Shimizu et al. 2006) fits one
direction better than the other.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from math import sqrt

import numpy as np
from scipy import special

from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.order.likelihood import FamilyFit, Likelihoods, least_squares_residuals
from dagstudio.discovery.order.scoring import Mask
from dagstudio.discovery.order.terms import standardised
from dagstudio.discovery.result import Leaning
from dagstudio.graph import NodeSet, members
from dagstudio.tables.table import Floats

_CLEAR = 3.0  # standard errors by which one direction must fit better
_MISFIT = 0.001  # the p-value below which noise depends on the cause
_FEWEST_ROWS = 100


def best_member(likelihoods: Likelihoods, pattern: Pattern, parents: Sequence[NodeSet]) -> list[NodeSet]:
    """Reverses undecided edges, one at a time and within the class, for as long as the fit improves."""
    best, gain, improved = list(parents), likelihoods.gain, True
    while improved:
        improved = False
        for head, loose in enumerate(pattern.undirected):
            for tail in members(best[head] & loose):
                common = best[tail]
                if best[head] == common | 1 << tail and (
                    gain(head, common) + gain(tail, common | 1 << head)
                    > gain(tail, common) + gain(head, best[head]) + 1e-3
                ):
                    best[head], best[tail], improved = common, common | 1 << head, True
    return best


def _ranks(values: Floats) -> Floats:
    _, places, counts = np.unique(values.round(9), return_inverse=True, return_counts=True)
    return standardised((counts.cumsum() - counts / 2)[places][None])[0]


def _additivity(cause: Floats, noise: Floats) -> float:
    """The p-value for the noise keeping its place and spread across the cause."""
    first, second = _ranks(cause), _ranks(noise)
    spread = standardised(np.array([first, first**2])) @ standardised(second[None] ** 2)[0]
    bend = standardised(first[None] ** 2)[0] @ second
    return float(special.chdtrc(3, (spread @ spread + bend**2) / len(cause)))


def _leaning(likelihoods: Likelihoods, tail: int, head: int, given: NodeSet, rows: Mask) -> Leaning | None:
    def way(cause: int, effect: int) -> tuple[FamilyFit, FamilyFit]:
        fit = partial(likelihoods.best_fit, rows=rows, even=True)
        return fit(cause, given), fit(effect, given | 1 << cause)

    (cause, effect), (other_cause, other_effect) = way(tail, head), way(head, tail)
    lead = cause.log_densities + effect.log_densities - other_cause.log_densities - other_effect.log_densities
    extra = cause.coefficients + effect.coefficients - other_cause.coefficients - other_effect.coefficients
    clarity = (lead.sum() - extra) / max(lead.std() * sqrt(len(lead)), 1e-9)  # Vuong's (1989) statistic
    # A hidden cause or a wrong scale makes both ways misfit, and a few shapes make both fit.
    forward, backward = (
        _additivity(one.residuals, two.residuals)
        for one, two in ((cause, effect), (other_cause, other_effect))
    )
    if clarity < _CLEAR or not backward < _MISFIT < forward:
        return None
    own, parents = likelihoods.terms(head, False)[0, rows], given | 1 << tail
    straight = least_squares_residuals(
        own, likelihoods.design(parents, likelihoods.bent(head, parents) & given, rows)
    )
    is_curved = len(own) * np.log(straight.var() / effect.residuals.var()) > 20
    return Leaning(tail, head, "curve" if is_curved else "noise", round(float(clarity), 1))


def leanings(likelihoods: Likelihoods, pattern: Pattern, parents: Sequence[NodeSet]) -> Iterator[Leaning]:
    """All agree with one member of the class. The likelihoods' `left_alone` must leave out rows that were filled in."""
    member = best_member(likelihoods, pattern, parents)
    for head, loose in enumerate(pattern.undirected):
        for tail in members(member[head] & loose):
            rows = likelihoods.left_alone[tail] & likelihoods.left_alone[head]
            is_continuous = not (likelihoods.columns[tail].discrete or likelihoods.columns[head].discrete)
            if is_continuous and likelihoods.lumpy.isdisjoint((tail, head)) and rows.sum() >= _FEWEST_ROWS:
                if found := _leaning(likelihoods, tail, head, member[head] ^ 1 << tail, rows):
                    yield found
