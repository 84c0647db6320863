"""What the sources that Ask lists add to the verdict, which is about one table."""

from dataclasses import replace
from functools import lru_cache

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.asking.answer import Problem
from dagstudio.causal.asking.query import read_query
from dagstudio.causal.asking.templates import Filled, Template
from dagstudio.causal.verdict import Reason
from dagstudio.graph import DagStudioError, Graph, Role
from dagstudio.present.actions import Choose, MenuItem
from dagstudio.present.missingness import brief_loss
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Tone
from dagstudio.present.words import counted

_SOLVED_AT_ONCE = 30  # variables that bear on it; with more, it could hold up an edit


@lru_cache(maxsize=8)
def _is_solved(graph: Graph, sources: tuple[str, ...]) -> bool:
    effect = Filled(Template.EFFECT, graph.roles.outcomes, graph.roles.exposures).query
    try:
        problem = Problem.of(graph, effect, [read_query(text, graph) for text in sources])
        return problem.relevant.bit_count() <= _SOLVED_AT_ONCE and problem.is_quickly_solved
    except DagStudioError:
        return False


def with_sources(row: Row, causal: CausalAnalysis) -> Row:
    """A set that is biased stays so, whatever else is at hand."""
    if not causal.sources or row.tone not in (Tone.WARNING, Tone.IMPOSSIBLE):
        return row
    is_plain = causal.effect == "total" and not (causal.given or causal.subgroups or causal.treated)
    is_selection = causal.verdict.reason is Reason.SELECTION
    if (
        not is_plain
        or causal.verdict.valid
        or (brief_loss(causal) if is_selection else causal.question.adjusted)
    ):
        return row
    graph = causal.graph
    if not _is_solved(graph.with_roles(graph.roles.assign(Role.ADJUSTED, ())), causal.sources):
        return row
    alone = "The selected sample alone gives the effect among the selected only."
    return replace(
        row,
        text=f"Identified from the {counted(len(causal.sources), 'source')} listed in Identify › Ask.",
        detail=alone
        if is_selection
        else "One table of the observed variables would not be enough by itself.",
        tone=Tone.GOOD,
        spotlight=None,
        actions=(Choose("See how", MenuItem.ASK),),
    )
