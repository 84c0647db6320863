"""The best DAG that the order search finds, under whichever score suits the data."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from time import monotonic
from typing import NamedTuple

import numpy as np

from dagstudio import progress
from dagstudio.causal.orientation import Pattern
from dagstudio.discovery.constraints import Constraints
from dagstudio.discovery.experiments import class_of
from dagstudio.discovery.order.climbing import Climber, Summit
from dagstudio.discovery.order.curves import count_edges, with_curved_edges
from dagstudio.discovery.order.directions import best_member, leanings
from dagstudio.discovery.order.leniency import discount
from dagstudio.discovery.order.likelihood import Likelihoods
from dagstudio.discovery.order.moves import TIE
from dagstudio.discovery.order.polishing import polished
from dagstudio.discovery.order.scoring import Scoring, scoring
from dagstudio.discovery.order.shapes import Shapes
from dagstudio.discovery.order.terms import are_lopsided, on_scale, shares_recorded
from dagstudio.discovery.result import Leaning, SearchResult
from dagstudio.discovery.search import Problem
from dagstudio.graph import DataError, NodeSet, members
from dagstudio.graph.structure import closure
from dagstudio.project.settings import ScoreName


class Stamina(NamedTuple):
    patience: int  # restarts in a row that bring nothing
    most: int
    effort: float


_THOROUGH = Stamina(20, 200, 10.0)
_BRIEF = Stamina(4, 12, 1.0)  # for a resample, a second start, and a score that may not be chosen
_FEW_COLUMNS = 20  # With so few, restarts cost almost nothing.
_ONE_LOST_IN = 20  # edges, as the curved score asks more of each
_TABLES = ("discrete", "bdeu")
_CLEARLY_BETTER = 5.0  # the log-likelihood by which another score must beat the first


def _order_of(parents: Sequence[NodeSet]) -> np.ndarray:
    ancestors = [closure(parents, 1 << node).bit_count() for node in range(len(parents))]
    return np.argsort(ancestors, kind="stable").astype(np.int64)


class Attempt:
    """The search under one score."""

    def __init__(self, problem: Problem, score: ScoreName) -> None:
        self.problem, self.score, self.restarts = problem, score, 0
        self.columns = on_scale(score, problem.filled)
        self.climber = self._climber(self._scoring)
        self.summit = self.climber.start_at(self.climber.first_order())
        self._is_news, self._told = True, monotonic()

    def _climber(self, scored: Scoring) -> Climber:
        problem = self.problem
        most_parents = max(own.bit_count() for own in problem.drawn.parents) + 5 if problem.drawn else 0
        return Climber(scored, problem.constraints, problem.settings.seed, most_parents)

    @cached_property
    def _scoring(self) -> Scoring:
        found = scoring(self.score, self.columns, self.problem.left_alone)
        if self.problem.filled is self.problem.columns:
            return found
        with np.errstate(divide="ignore"):  # Filled cells add noise, and no evidence.
            return found.with_penalties(found.penalties / shares_recorded(self.problem.columns))

    @cached_property
    def likelihoods(self) -> Likelihoods:
        return Likelihoods(self.columns, self.problem.left_alone, curved=self.score == "curved")

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.likelihoods)

    def pattern(self, parents: Sequence[NodeSet]) -> Pattern:
        return class_of(self.problem.names, parents, self.problem.targets, self.problem.constraints)

    def _stamina(self) -> Stamina:
        if (count := self.problem.settings.restarts) is not None:
            return Stamina(count, count, np.inf)
        if self.problem.is_resample:
            return _BRIEF
        return _THOROUGH._replace(patience=60) if len(self.columns) <= _FEW_COLUMNS else _THOROUGH

    def improve(self, start: Summit, stamina: Stamina, is_shown: bool) -> None:
        """Keeps the better of what it had and what restarts from here reach."""
        before = self.restarts
        if self.problem.settings.restarts is not None:
            stamina = stamina._replace(most=min(stamina.most, self.problem.settings.restarts))
        for restart, summit in self.climber.restarts(start, *stamina):
            self.restarts = before + restart
            if summit.score > self.summit.score + TIE:
                self.summit, self._is_news = summit, True
            if is_shown:
                self.show(can_wait=True)
            self._tell(restart / stamina.most if stamina.patience == stamina.most > 0 else None)

    def show(self, can_wait: bool = False) -> None:
        if self._is_news and self.problem.improved:
            self._is_news = not self.problem.improved(lambda: self.result(self.supported_parents()), can_wait)

    def supported_parents(self) -> list[NodeSet]:
        return self.problem.supported(self.summit.parents, self.score)

    def result(self, parents: Sequence[NodeSet]) -> SearchResult:
        return replace(self.problem.result(parents), score=self.score, restarts=self.restarts)

    def finish(self, is_trial: bool = False) -> None:
        self.improve(self.summit, _BRIEF if is_trial else self._stamina(), is_shown=True)
        for start in self._other_starts():
            self.improve(start, _BRIEF, is_shown=True)
        self.show()
        self.polish()
        self.show()

    def admit_weak_edges(self) -> None:
        if self.score in _TABLES or not (less := discount(self.climber, self.summit)):
            return
        self.climber = self._climber(self._scoring.with_penalties(self._scoring.penalties - less))
        self.summit = self.climber.start_at(self.summit.order, self.summit.parents)
        self.improve(self.summit, _THOROUGH, is_shown=False)
        self.polish()

    def polish(self) -> None:
        if self.score in _TABLES or self.score == "ranks":  # Ranks have lost the shape of the noise.
            return
        has_discrete = any(column.discrete for column in self.columns) and not self.problem.is_resample
        if has_discrete or not self.looks_normal():
            before, self.summit = self.summit, polished(self.climber, self.likelihoods, self.summit)
            self._is_news |= self.summit is not before

    def looks_normal(self) -> bool:
        return self.shapes.look_normal(self.summit.parents)

    def _tell(self, share: float | None) -> None:
        if monotonic() - self._told > 0.1:
            progress.report(progress.Progress(f"Improving the graph: restart {self.restarts:,}", share))
            self._told = monotonic()

    def _other_starts(self) -> Iterator[Summit]:
        problem, climber = self.problem, self.climber
        if problem.drawn:
            yield climber.start_at(_order_of(problem.drawn.parents), problem.drawn.parents)
        if problem.constraints:
            # Knowledge bars moves, and so can trap a search that would have agreed with it in the end.
            free = Climber(self._scoring, Constraints.none(len(problem.columns)), problem.settings.seed)
            stamina = _BRIEF if problem.is_resample else _THOROUGH
            _, summit = deque(free.restarts(free.start_at(free.first_order()), *stamina), 1).pop()
            parents = self._agreeable(summit.parents)
            yield climber.start_at(_order_of(parents), parents)

    def _agreeable(self, parents: Sequence[NodeSet]) -> Sequence[NodeSet]:
        """An equivalent DAG that agrees with as much of the knowledge as it can."""
        pattern = class_of(self.problem.names, parents, self.problem.targets, Constraints.none(len(parents)))
        for tail in range(len(parents)):
            for head in members(pattern.undirected[tail]):
                if pattern.undirected[tail] >> head & 1 and not self.problem.constraints.allows(head, tail):
                    pattern = pattern.with_arrow(tail, head)
        return pattern.extension().parents

    def member(self) -> list[NodeSet]:
        parents = self.summit.parents
        return best_member(self.likelihoods, self.pattern(parents), parents)


@dataclass(frozen=True)
class Best:
    attempt: Attempt
    parents: list[NodeSet]
    is_plain: bool = False  # The noise is known to look normal, and the relations straight.
    curved_parents: Sequence[NodeSet] = ()  # those added to a graph of straight lines

    @property
    def curved_edges(self) -> int:
        return count_edges(self.curved_parents)

    def leanings(self) -> list[Leaning]:
        attempt, problem = self.attempt, self.attempt.problem
        if self.is_plain or attempt.score == "ranks" or all(column.discrete for column in problem.columns):
            return []
        recorded = [
            ~np.isnan(column.values) & (True if mask is None else mask)
            for column, mask in zip(problem.columns, problem.left_alone, strict=True)
        ]
        # Curves are always allowed here, or a slight one would pass for noise of another shape.
        likelihoods = Likelihoods(attempt.columns, recorded, curved=True)
        return list(leanings(likelihoods, attempt.pattern(self.parents), self.parents))


def _straight_score(problem: Problem) -> ScoreName:
    return "mixed" if any(column.kind == "categorical" for column in problem.columns) else "bic"


def _rivals(first: Attempt) -> tuple[list[ScoreName], bool]:
    """The other scores that are worth a search, and whether the data look plain."""
    if first.score == "discrete":  # Effects that add up need far fewer rows than full tables do.
        return [_straight_score(first.problem)], False
    is_normal = first.looks_normal()
    # Skewed noise makes a straight relation look curved from the wrong end.
    is_curved = first.shapes.look_curved(first.summit.parents if is_normal else first.member())
    rivals: list[ScoreName] = ["ranks"] if not is_normal and are_lopsided(first.columns) else []
    return [*rivals, "curved"] if is_curved else rivals, is_normal and not is_curved


def _lead(rival: Attempt, holder: Attempt) -> float:
    """How much better the rival's graph fits, by the fairer likelihoods."""
    are_alike = {rival.score, holder.score} <= {"discrete", "bic", "mixed"}
    judge = holder.likelihoods if are_alike else rival.likelihoods
    ours, theirs = (one.summit.parents if are_alike else one.member() for one in (rival, holder))
    return sum(
        judge.gain(node, ours[node]) - holder.likelihoods.gain(node, theirs[node])
        for node in progress.counting("Comparing scores", range(len(ours)))
        if not (are_alike and ours[node] == theirs[node])
    )


def _is_needless(curved: Attempt, straight: Attempt) -> bool:
    """Whether straight lines, with the edges that only curves show, need fewer edges than curves throughout.

    Skewed noise and piles of zeros let curves fit better from the wrong end, by any likelihood. But a wrong order
    takes more edges to account for the same dependences (Raskutti and Uhler 2018).
    """
    completed = with_curved_edges(curved.climber, straight.member())
    found = count_edges(curved.summit.parents)
    return count_edges(completed) < found + found // _ONE_LOST_IN


def _completed(straight: Attempt, curved: Attempt) -> Best:
    member = straight.member()
    kept = straight.problem.supported(member, straight.score)
    more = straight.problem.supported(with_curved_edges(curved.climber, member), "curved")
    parents = [own | (more[node] & ~member[node]) for node, own in enumerate(kept)]
    return Best(
        straight, parents, curved_parents=[own & ~before for own, before in zip(parents, kept, strict=True)]
    )


def best_dag(problem: Problem) -> Best:
    all_discrete = all(column.discrete for column in problem.columns)
    first = Attempt(
        problem, problem.settings.score or ("discrete" if all_discrete else _straight_score(problem))
    )
    # A number of restarts that the user asks for may be large, so the score is picked before they are spent.
    is_trial = problem.settings.restarts is not None and not problem.settings.score
    first.finish(is_trial)
    chosen, (rivals, is_plain) = first, ([], False) if problem.settings.score else _rivals(first)
    curves = Attempt(problem, "curved") if problem.adds_curves else None
    for score in rivals:
        try:
            rival = Attempt(problem, score)
        except DataError:  # It would have too many terms.
            continue
        rival.improve(rival.summit, _BRIEF, is_shown=False)
        rival.improve(rival.climber.start_at(chosen.summit.order), _BRIEF, is_shown=False)
        rival.polish()
        is_better = _lead(rival, chosen) > _CLEARLY_BETTER
        if score == "curved" and (not is_better or _is_needless(rival, chosen)):
            curves = rival
        elif is_better:
            chosen = rival
    if chosen is not first or is_trial:
        chosen.restarts = 0
        chosen.finish()
    if not problem.is_resample:
        chosen.admit_weak_edges()
    return _completed(chosen, curves) if curves else Best(chosen, chosen.supported_parents(), is_plain)
