"""The valid adjustment sets in the order in which they are offered, each with what sets it apart."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import Efficient, Pins
from dagstudio.causal.path import Path, open_path
from dagstudio.causal.question import Question
from dagstudio.causal.verdict import as_drawn
from dagstudio.graph import NodeSet

_COMPARED = 50  # With fewer minimal sets than this, the smallest is found among them.


@dataclass(frozen=True)
class ListedSet:
    names: list[str]
    minimal: bool
    smallest: bool
    recommended: bool
    optimal: bool
    canonical: bool
    backdoor: bool | None  # Pearl's criterion; None where it does not apply


def listed_sets(question: Question, pins: Pins, preferred: NodeSet | None = None) -> Iterator[ListedSet]:
    """`preferred` is recommended in place of the most efficient set."""
    efficient = adjustment.efficient_set(question, pins) if preferred is None else Efficient(preferred, False)
    if efficient is None:
        return
    later = adjustment.minimal_sets(question, pins)
    first = sorted(islice(later, _COMPARED), key=int.bit_count)
    smallest = first[0] if len(first) < _COMPARED else adjustment.smallest_set(question, pins) or 0
    canonical = adjustment.canonical_set(question, pins) or 0
    total = question.effect == "total"
    leading = dict.fromkeys([efficient.nodes, smallest, *first[:3], canonical])
    pearl_applies = total and question.is_dag and question.representative_sample
    for nodes in chain(leading, (nodes for nodes in chain(first, later) if nodes not in leading)):
        recommended = nodes == efficient.nodes
        yield ListedSet(
            question.names(nodes),
            minimal=nodes not in leading or adjustment.is_minimal(question, nodes, pins),
            smallest=nodes.bit_count() == smallest.bit_count(),
            recommended=recommended,
            optimal=total and recommended and efficient.optimal,
            canonical=nodes == canonical,
            backdoor=adjustment.meets_backdoor_criterion(question, nodes) if pearl_applies else None,
        )


def path_only_closed_by(question: Question, names: Collection[str], name: str) -> Path | None:
    """A biasing path that opens if `name` alone leaves a valid set. With none, the set can do without it."""
    rest = question.structure.encode(names) & ~question.structure.encode([name])
    path = open_path(question.backdoor_graph, question.exposures, question.outcomes, rest | question.selected)
    return path and as_drawn(question, path)
