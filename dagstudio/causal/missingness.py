"""Whether an effect can be recovered from data with gaps, for whom, and how (Mohan and Pearl 2021).

How an estimator reads a `Recovery`
-----------------------------------
Take the first of `ways` that you can carry out. If the user chose the adjustment set, skip those with
`other_set`. If none is left, give no number: `blame` is the path at fault, and `impossible` says that no
method could do better. Otherwise do the steps of the `Way` in this order. Any of them may be empty.

1. Leave out the rows that lack any variable in `dropped`.
2. For each of `imputations` in turn, fill in its `variables` from one another and from all of `needs`.
   Any of `may_use` can be added. No other variable is safe to add.
3. For each of `weights` in turn, model the chance that its `variables` are all recorded, from `given`.
   Fit it, unweighted, on the rows that have `given` and the `variables` of all earlier weights. Then keep
   the rows that have the `variables` of every weight, and weight each by one over the product of its
   chances. `given` may follow the exposure, so it belongs in these models and not in the adjustment set.
4. Estimate as if nothing were missing, adjusting for `adjusted`.

The number is the effect for `population`: everyone that it would be for without gaps, or only those who
have `dropped` recorded. Where an estimate uses no variable with gaps, the one way has no steps.

A step that is `assumed` deals with gaps that have no indicator. They are taken to be missing at random:
explained by what is recorded of the other measured variables, mediators and the outcome included. If the
way goes on to further steps, then `needs` has variables that still have gaps. Use them where they are
recorded, together with whether they are.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from dagstudio.causal import adjustment
from dagstudio.causal.adjustment import NO_PINS, Pins
from dagstudio.causal.gaps import Gaps
from dagstudio.causal.path import Path
from dagstudio.causal.question import Question
from dagstudio.causal.remedies import Method, Population, Remedies, Way
from dagstudio.causal.unrecoverable import path_to_blame, proof_of_loss
from dagstudio.graph import NodeSet, members

_SETS_TRIED = 8  # minimal sets, in the search for one that rescues the effect


@dataclass(frozen=True)
class Recovery:
    ways: tuple[Way, ...]  # best first
    incomplete: tuple[str, ...] = ()  # the variables in use that have gaps
    assumed: tuple[str, ...] = ()  # those of them that have no indicator
    blame: Path | None = None  # from a variable to an indicator, where the set in use does not serve everyone
    impossible: bool = False  # It is proved that no method gives the effect for everyone in every such model.

    @property
    def best(self) -> Way | None:
        return self.ways[0] if self.ways else None

    @property
    def own_ways(self) -> tuple[Way, ...]:
        """Those that keep the adjustment set in use."""
        return tuple(way for way in self.ways if not way.other_set)

    @property
    def serves_everyone(self) -> bool:
        """With the set in use."""
        return any(way.population is Population.EVERYONE for way in self.own_ways)


def recover(
    question: Question,
    adjusted: Collection[str] = (),
    *,
    uses: Collection[str] | None = None,
    incomplete: Collection[str] | None = None,
    pins: Pins = NO_PINS,
    by: Collection[str] = (),
    treated: bool = False,
) -> Recovery:
    """The ways to an effect that would be identified if nothing were missing.

    Args:
        question: Its graph holds the indicators.
        adjusted: The adjustment set in use.
        uses: For any estimate but one by adjustment alone, its other variables, such as instruments or
            mediators. The joint distribution of all the variables in use is then recovered.
        incomplete: The variables that have gaps in the data, with or without an indicator. Without data,
            each variable with an indicator is taken to have gaps.
        pins: Excluded variables, which should include those without a column, are used in no way.
        by: The effect is also wanted within levels of these.
        treated: The effect is wanted among the treated.
    """
    encode = question.structure.encode
    gaps = Gaps.of(question, pins.exclude, incomplete)
    subgroups = encode(by)

    def remedies(nodes: NodeSet) -> Remedies:
        others = None if uses is None else encode(uses)
        return Remedies(gaps, nodes | subgroups, others, subgroups, treated)

    own = remedies(encode(adjusted))
    ways = own.ways()
    recovery = Recovery(
        tuple(ways),
        incomplete=tuple(question.names(own.used & (gaps.drawn | gaps.undrawn))),
        assumed=tuple(question.names(own.used & gaps.undrawn)),
    )
    if _reach(ways) == _EVERYONE:
        return recovery
    proof = None if treated else proof_of_loss(gaps)
    if uses is None:
        others = (
            remedies(nodes).ways()
            for nodes in _other_sets(gaps, Pins(pins.include | subgroups, pins.exclude))
        )
        rescue = max(others, key=_reach, default=[])
        if _reach(rescue) > _reach(ways):
            ways = [*(replace(way, other_set=True) for way in rescue), *ways]
    return replace(
        recovery,
        ways=tuple(ways),
        blame=proof or path_to_blame(gaps, own.used),
        impossible=proof is not None,
    )


_NOBODY, _SOME, _EVERYONE = range(3)


def _reach(ways: list[Way]) -> int:
    if not ways:
        return _NOBODY
    return _EVERYONE if ways[0].population is Population.EVERYONE else _SOME


def _other_sets(gaps: Gaps, pins: Pins) -> Iterator[NodeSet]:
    """Valid sets that may fare better: those with fewer gaps, and those that also block paths to indicators."""
    question = gaps.question
    avoidable = gaps.drawn & ~(question.ends | pins.include)
    options: list[NodeSet] = []
    for avoided in (
        avoidable,
        gaps.hiding_themselves & avoidable,
        *(1 << node for node in members(avoidable)),
        0,
    ):
        narrowed = Pins(pins.include, pins.exclude | avoided)
        if efficient := adjustment.efficient_set(question, narrowed):
            options.append(efficient.nodes)
            among_complete = gaps.selecting(gaps.drawn & (question.ends | efficient.nodes))
            if wider := adjustment.efficient_set(among_complete, narrowed):
                options.append(wider.nodes)
    options += islice(adjustment.minimal_sets(question, pins), _SETS_TRIED)
    return (nodes for nodes in dict.fromkeys(options) if adjustment.blocks_bias(question, nodes))


__all__ = ["Method", "Population", "Recovery", "Way", "recover"]
