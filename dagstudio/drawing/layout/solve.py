"""Chooses how to lay a problem out, and how much work to spend on it.

The work is counted and never timed, so that the same problem always has the same solution.
"""

import math
from typing import NamedTuple

import numpy as np

from dagstudio.drawing.layout.costs import Costs
from dagstudio.drawing.layout.curves import Curves
from dagstudio.drawing.layout.lattice import lattice_for
from dagstudio.drawing.layout.layers import Floats, in_layers, on_a_ring
from dagstudio.drawing.layout.order import order_of
from dagstudio.drawing.layout.problem import STRAIGHT, Direction, Link, Pair, Problem, Solution
from dagstudio.drawing.layout.repair import repaired
from dagstudio.drawing.layout.search import FINAL_SWEEPS, Search
from dagstudio.drawing.layout.sketch import sketches

_SEARCHED_NODES, _SEARCHED_LINKS = 80, 250
_FIXED_NODES = 200
_RING_NODES = 250
_ROUTED_LINKS = 3000  # Beyond this, edges are straight: steering round the nodes takes too long.
_DENSE = 6  # links a node
_TEXTBOOK_NODES = 8
_FEW_LINKS = 68
_FINALIST_LINKS = 100  # in all the drafts that are given curves
_MOVES = 2140  # of one node; about half a second's worth
_MOST_STARTS = 8
_STARTING_SHARE = 0.4  # of the moves, spent on finding out which start is best
_SHORT_RUN, _LONG_RUN, _QUICK_SWEEPS = 6, 14, 50  # sweeps over the nodes
_WARM, _HOT = 0.2, 0.9
_MENDINGS = 8

# Costs, in crossings.
_DOWNWARDS = 0.6  # for reading down the page, so that it is chosen only for a reason
_TEXTBOOK = 2.0  # in favour of the textbook's arrangement
_SHRINKING = 14.0  # for each e-fold by which the text must shrink to fit the box


class _Plan:
    """One way to run the flow. Sizes are (along it, across it)."""

    def __init__(self, problem: Problem, down: bool, textbook: bool = False) -> None:
        self.down = down
        self.textbook = textbook
        self.sizes = _turned(problem.sizes, down)
        self.box = _turned(problem.box, down)
        order = order_of(problem, causal_only=textbook)
        lattice = lattice_for(problem, order, self.sizes, self.box)
        self.frame = lattice.frame
        costs = Costs(problem, order, self.sizes, lattice, textbook)
        fixed = np.zeros_like(self.sizes)
        for node, centre in problem.fixed.items():
            fixed[node] = _turned(centre, down)
        self.search = Search(problem, order, lattice, costs, fixed)
        self.sketches = sketches(costs.pairs, order, problem.ends)
        self.handicap = _SHRINKING * math.log(self.frame[0] / self.box[0])
        if textbook:
            self.handicap -= _TEXTBOOK
        elif down:
            self.handicap += _DOWNWARDS


class _Draft(NamedTuple):
    cost: float
    plan: _Plan
    centres: Floats


def solve(problem: Problem, direction: Direction = "auto", quick: bool = False) -> Solution:
    """`quick` settles for less in a small diagram."""
    too_many = len(problem.free) > _SEARCHED_NODES or len(problem.fixed) > _FIXED_NODES
    if too_many or len(problem.links) > _SEARCHED_LINKS:
        return _without_search(problem, direction)
    plans = _plans(problem, direction)
    drafts = sorted(_drafts(problem, plans, quick), key=lambda draft: draft.cost)
    finalists = max(1, min(4, _FINALIST_LINKS // max(len(problem.links), 1)))
    return min((_finished(problem, draft) for draft in drafts[:finalists]), key=lambda pair: pair[0])[1]


def _turned(pairs: object, down: bool) -> Floats:
    """From (x, y) to (along, across), and back."""
    array = np.array(pairs, float)
    return array[..., ::-1].copy() if down else array


def _plans(problem: Problem, direction: Direction) -> list[_Plan]:
    if direction != "auto" or problem.tiers:
        return [_Plan(problem, down=direction == "down")]
    plans = [_Plan(problem, down=False), _Plan(problem, down=True)]
    if problem.ends and len(problem.sizes) <= _TEXTBOOK_NODES and not problem.fixed:
        plans.insert(0, _Plan(problem, down=False, textbook=True))
    return plans


def _drafts(problem: Problem, plans: list[_Plan], quick: bool) -> list[_Draft]:
    """Short runs from several starts. The best of them then run for longer."""
    count = len(problem.free)
    crowding = 1 + len(problem.links) ** 2 / count / 400  # A move takes longer among many edges.
    crowding *= max(1, len(problem.links) / _FEW_LINKS) ** 1.5  # Their curves need some of the time too.
    sweeps = min(_MOVES / crowding / count, 14 * count)
    if quick and count > _TEXTBOOK_NODES:
        sweeps = min(sweeps, _QUICK_SWEEPS)
    if sweeps < _SHORT_RUN * len(
        plans
    ):  # There is no time to compare, so the flow takes the box's longer side.
        plans = [max(plans, key=lambda plan: plan.box[0])]
    starts = max(1, min(_MOST_STARTS, round(sweeps * _STARTING_SHARE / _SHORT_RUN / len(plans))))
    drafts = []
    for plan in plans:
        for seed, sketch in enumerate(plan.sketches[:starts]):
            plan.search.start_from(sketch)
            drafts.append(_draft(plan, seed, _SHORT_RUN - FINAL_SWEEPS, _WARM))
    drafts.sort(key=lambda draft: draft.cost)
    sweeps -= _SHORT_RUN * len(drafts)
    runs = max(1, int(sweeps / _LONG_RUN))
    for seed, draft in enumerate(drafts[:runs]):
        draft.plan.search.resume_at(draft.centres)
        drafts.append(_draft(draft.plan, seed, max(3, int(min(sweeps / runs, 4 * count))), _HOT))
    return drafts


def _draft(plan: _Plan, seed: int, sweeps: int, heat: float) -> _Draft:
    cost, centres = plan.search.run(seed, sweeps, heat)
    # An edge is in the cost of both its ends, and a crossing in that of four nodes.
    return _Draft(cost / 3 + plan.handicap, plan, centres)


def _finished(problem: Problem, draft: _Draft) -> tuple[float, Solution]:
    plan = draft.plan
    centres = repaired(problem, draft.centres, plan.sizes)
    if not (plan.textbook or problem.fixed) and centres[:, 1].sum() > 0:
        centres[:, 1] *= -1  # Most of the diagram goes above the line from exposure to outcome.
    own = [number for number, link in enumerate(problem.links) if _moves(problem, link)]
    curves = _curves(problem, plan, centres, own)
    centres = curves.centres
    extent = (centres + plan.sizes / 2).max(axis=0) - (centres - plan.sizes / 2).min(axis=0)
    shrinking = math.log(max(1.0, *(extent / plan.box)))
    # Swapping the axes is a reflection, which puts each bend on the other side of its chord.
    bends = curves.bends.conj() if plan.down else curves.bends
    solution = Solution(_pairs(centres, plan.down), [(bend.real, bend.imag) for bend in bends.tolist()])
    return draft.cost / 2 + curves.cost + _SHRINKING * shrinking, solution


def _moves(problem: Problem, link: Link) -> bool:
    return link.tail not in problem.fixed or link.head not in problem.fixed


def _curves(problem: Problem, plan: _Plan, centres: Floats, links: list[int]) -> Curves:
    """Chooses the edges' curves, and makes small changes to the nodes' places where that helps them."""
    curves = Curves(problem, centres, plan.sizes, plan.frame)
    movable = [] if problem.groups else [node for node in problem.free if node not in (problem.ends or ())]
    few = len(links) <= _FEW_LINKS

    def make_way() -> None:
        for node in movable:
            curves.step_aside(node, along_too=not (problem.tiers or plan.textbook))

    for _ in range(2 if few else 1):
        curves.spread_ends()
        curves.improve(links)
        make_way()
    for remaining in reversed(range(_MENDINGS if few else 4)):
        curves.spread_ends()
        if not curves.mend(links) or not remaining:
            break
        make_way()
        if (
            remaining < _MENDINGS - 1 and not problem.fixed
        ):  # While there is room to spare, spreading out may open a way.
            curves.stretch()
    return curves


def _pairs(centres: Floats, down: bool) -> list[Pair]:
    return [(x, y) for x, y in _turned(centres, down).tolist()]


def _without_search(problem: Problem, direction: Direction) -> Solution:
    """For a diagram too large to search. Among fixed nodes, the free ones are laid out by themselves."""
    if problem.fixed:
        return _among_the_fixed(
            problem, np.array(solve(problem.restricted_to(problem.free), direction).centres)
        )
    order, count = order_of(problem), len(problem.sizes)
    dense = len(problem.links) > _DENSE * count and count <= _RING_NODES

    def arranged(down: bool) -> Floats:
        sizes = _turned(problem.sizes, down)
        if dense and not (problem.tiers or problem.groups):
            return _turned(on_a_ring(order, sizes), down)
        return _turned(in_layers(problem, order, sizes, _turned(problem.box, down)), down)

    options = [arranged(down=direction == "down")]
    if direction == "auto" and not (problem.tiers or dense):
        options.append(arranged(down=True))
    solution = _among_the_fixed(
        problem, min(options, key=lambda centres: (np.ptp(centres, axis=0) / problem.box).max())
    )
    if dense or len(problem.links) > _ROUTED_LINKS:
        return solution._replace(bends=[None if link.arched else STRAIGHT for link in problem.links])
    return solution


def _among_the_fixed(problem: Problem, centres: Floats) -> Solution:
    """Puts the free nodes, laid out by themselves, in the middle of the box."""
    centres = np.round(centres - (centres.min(axis=0) + centres.max(axis=0)) / 2, 3)
    spots = dict(zip(problem.free, _pairs(centres, down=False), strict=True)) | dict(problem.fixed)
    return Solution([spots[node] for node in range(len(spots))], [None] * len(problem.links))
