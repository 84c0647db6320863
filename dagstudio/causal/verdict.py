"""Whether the conditioning set identifies the effect, why not, and the least change that would."""

from dataclasses import dataclass, replace
from enum import StrEnum

from dagstudio.causal.adjustment import NO_PINS, Pins, blocks_bias, meets_backdoor_criterion, minimal_sets
from dagstudio.causal.path import Path, describe, open_path
from dagstudio.causal.question import Question
from dagstudio.graph import Edge, NodeSet
from dagstudio.graph.reach import Walker


class Reason(StrEnum):
    VALID = "valid"
    OPEN_PATH = "open_path"
    MEDIATOR = "mediator"
    OUTCOME_DESCENDANT = "outcome_descendant"
    MEDIATOR_DESCENDANT = "mediator_descendant"
    POSSIBLE_DESCENDANT = "possible_descendant"
    UNOBSERVED = "unobserved"
    CONDITIONED_END = "conditioned_end"
    UNDECIDED = "undecided"
    SELECTION = "selection"  # unbiased among the selected, but they differ from the population


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    node: str | None = None  # the conditioned node at fault
    ancestor: str | None = None  # the mediator or outcome that `node` descends from
    path: Path | None = None
    undecided: tuple[Edge, ...] = ()
    fix: list[str] | None = None  # the nodes to adjust for instead; None if no set would do
    pinned: bool = False  # Only the pins stand in the way of a fix.
    at_best: bool = False  # `path` is what stays open once every usable ancestor is adjusted for.
    needed: str | None = None  # a collider on that path, which alone can close another
    backdoor_criterion: bool = False
    no_effect: bool = False  # no causal path leads from exposure to outcome

    @property
    def valid(self) -> bool:
        return self.reason is Reason.VALID


def judge(question: Question, pins: Pins = NO_PINS) -> Verdict:
    if not blocks_bias(question, question.adjusted):
        verdict = _fault(question)
        fix = _least_change(question, verdict.path, pins)
        if fix is None and any(pins) and next(minimal_sets(question), None) is not None:
            verdict = replace(verdict, pinned=True)
        elif fix is None and verdict.reason is not Reason.UNOBSERVED:
            verdict = _obstacle(question)
        path = verdict.path and as_drawn(question, verdict.path)
        return replace(verdict, path=path, fix=None if fix is None else question.names(fix))
    if not question.representative_sample:
        link = open_path(question.backdoor_graph, question.selected, question.outcomes, 0)
        return Verdict(
            Reason.SELECTION, link.nodes[0] if link else None, path=link and as_drawn(question, link)
        )
    return Verdict(
        Reason.VALID,
        backdoor_criterion=question.is_dag and meets_backdoor_criterion(question, question.adjusted),
        no_effect=not question.causal_nodes,
    )


def as_drawn(question: Question, path: Path) -> Path:
    """The path with the graph's own edge marks in place of the representative's."""
    if question.is_dag:
        return path
    drawn = {frozenset((edge.tail, edge.head)): edge for edge in question.graph.edges}
    return replace(path, edges=[drawn[frozenset((edge.tail, edge.head))] for edge in path.edges])


def _fault(question: Question) -> Verdict:
    graph = question.structure
    if question.undecided:
        return Verdict(Reason.UNDECIDED, undecided=tuple(question.undecided))
    for reason, nodes in (
        (Reason.CONDITIONED_END, (question.adjusted | question.selected) & question.ends),
        (Reason.UNOBSERVED, (question.adjusted & ~question.selected | question.ends) & question.latent),
        (Reason.POSSIBLE_DESCENDANT, 0 if question.is_dag else question.given & question.forbidden),
        (Reason.MEDIATOR, question.given & question.mediators),
    ):
        if nodes:
            return Verdict(reason, question.names(nodes)[0])
    path = open_path(question.backdoor_graph, question.exposures, question.outcomes, question.given)
    spoiled = question.given & question.forbidden
    if not spoiled or (
        path and any(junction.opened_by in question.names(spoiled) for junction in path.deciders)
    ):
        return Verdict(Reason.OPEN_PATH, path=path)
    descent = graph.directed_path(question.outcomes & question.forbidden, spoiled)
    reason = Reason.OUTCOME_DESCENDANT if descent else Reason.MEDIATOR_DESCENDANT
    descent = descent or graph.directed_path(question.mediators, spoiled)
    return Verdict(reason, graph.names[descent[-1]], graph.names[descent[0]])


def _obstacle(question: Question) -> Verdict:
    """Why no set works: what remains after every usable ancestor has been adjusted for."""
    usable = question.structure.ancestors(question.ends | question.selected) & question.candidates
    verdict = _fault(question.adjusting(usable))
    if verdict.reason is not Reason.OPEN_PATH or not (verdict.path and verdict.path.deciders):
        return verdict
    if path := _open_despite(question, usable):
        return Verdict(Reason.OPEN_PATH, path=path)
    for junction in verdict.path.deciders:
        collider = question.structure.encode([junction.node])
        if collider & usable and _open_despite(question, usable & ~collider):
            return replace(verdict, at_best=True, needed=junction.node)
    return replace(verdict, at_best=True)


def _open_despite(question: Question, closers: NodeSet) -> Path | None:
    """A biasing path that is open before any adjustment, and that none of `closers` can close."""
    graph, selected, outcomes = question.backdoor_graph, question.selected, question.outcomes
    core = graph.ancestors(selected)
    walker = Walker(graph, closers | selected, core)
    steps = walker.shortest((0, 0, 0, question.exposures), (0, outcomes, outcomes, outcomes))
    return describe(graph, steps, selected, core) if steps else None


def _least_change(question: Question, path: Path | None, pins: Pins) -> NodeSet | None:
    """Keeps the user's harmless choices where it can, and prefers dropping a node to adding one."""
    harmless = question.adjusted & question.candidates & ~pins.exclude
    openers = question.structure.encode(j.opened_by for j in path.deciders if j.opened_by) if path else 0
    options = [
        nodes
        for kept in {harmless, harmless & ~openers, 0}
        if (nodes := next(minimal_sets(question, Pins(kept | pins.include, pins.exclude)), None)) is not None
    ]
    return min(
        options,
        key=lambda nodes: ((nodes ^ question.adjusted).bit_count(), nodes.bit_count(), nodes),
        default=None,
    )
