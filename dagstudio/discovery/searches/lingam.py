"""LiNGAM, which tells directions by the shape of the noise."""

from dataclasses import replace

from dagstudio.discovery import causal_learn
from dagstudio.discovery.result import SearchResult
from dagstudio.discovery.search import Problem, Search


def _direct(problem: Problem) -> SearchResult:
    return causal_learn.lingam(problem.columns, direct=True, seed=problem.settings.seed)


def _by_ica(problem: Problem) -> SearchResult:
    return causal_learn.lingam(problem.columns, direct=False, seed=problem.settings.seed)


DIRECT_LINGAM = Search(
    name="lingam",
    title="DirectLiNGAM",
    citation="Shimizu et al. 2011",
    assumptions="LiNGAM assumes linear effects, non-Gaussian noise and no hidden common cause.",
    run=_direct,
    needs_complete_rows=True,
    unfit_kinds=("categorical", "binary"),
    slowness=20,
    place=50,
)
ICA_LINGAM = replace(
    DIRECT_LINGAM,
    name="ica-lingam",
    title="ICA-LiNGAM",
    citation="Shimizu et al. 2006",
    run=_by_ica,
    place=60,
)
