"""Bounds for an analysis, and whether an estimate stands beside them."""

from dagstudio.analysis.study import Analysis
from dagstudio.estimation.bounds.bounding import Bounding
from dagstudio.estimation.bounds.results import Bounds
from dagstudio.estimation.plan import Biased
from dagstudio.graph import DagStudioError


def _bounding(analysis: Analysis) -> Bounding:
    return analysis.computed(Bounding, analysis.estimation)


def bounds_of(analysis: Analysis) -> Bounds:
    return _bounding(analysis).bounds


def wants_bounds(analysis: Analysis) -> bool:
    return analysis.document.question.settings.bounds


def could_bound(analysis: Analysis) -> bool:
    try:
        _bounding(analysis).require_possible()
    except DagStudioError:
        return False
    return True


def could_have_defiers(analysis: Analysis) -> bool:
    return _bounding(analysis).could_have_defiers


def has_only_bounds(analysis: Analysis) -> bool:
    """An instrument's estimate is of another effect, so it stands beside the bounds only if it is asked for."""
    estimation = analysis.estimation
    named = estimation.planner.named
    is_insisted = estimation.allow_biased or (named is not None and named.strategy == "iv")
    if not (is_insisted or _bounding(analysis).is_identified):
        return True
    return analysis.refusal is not None and not isinstance(analysis.refusal, Biased)
