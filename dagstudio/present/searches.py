"""Runs of discovery in words."""

from dagstudio.discovery.experiments import NextExperiment
from dagstudio.discovery.table import SEARCHES
from dagstudio.present.words import TEST_TITLES, counted
from dagstudio.project.settings import Ground, Run, ScoreName

SCORE_TITLES: dict[ScoreName, str] = {
    "bic": "BIC",
    "mixed": "mixed BIC",
    "ranks": "BIC of ranks",
    "curved": "curved BIC",
    "discrete": "BDe",
    "bdeu": "BDeu",
}
SCORE_CHOICES: dict[ScoreName, str] = {
    "bic": "Straight lines (BIC)",
    "mixed": "Straight lines and categories",
    "ranks": "Straight lines between ranks",
    "curved": "Curves",
    "discrete": "Tables (BDe)",
    "bdeu": "Tables, with a uniform prior (BDeu)",
}
SEARCH_TEST_TITLES = {"guarded": "Guarded, for any kinds and rare events", **TEST_TITLES}
_WHY_PICKED: dict[ScoreName, str] = {
    "bic": "straight lines, as nothing more flexible gave a better graph",
    "mixed": "straight lines and categories, as nothing more flexible gave a better graph",
    "ranks": "straight lines between ranks, as some columns have long tails",
    "curved": "curves, as they fitted better than straight lines",
    "discrete": "tables, as every column is discrete",
}
GROUNDS: dict[Ground, str] = {"curve": "a curve", "noise": "non-normal noise"}
_GROUND_REASONS: dict[Ground, str] = {
    "curve": "A curve with independent noise fits this way round",
    "noise": "The noise is not normal, and looks independent of the cause this way round",
}
EITHER_WAY = ", or its reverse"
NO_DAG_FITS = (
    "No DAG fits this result: its undecided edges cannot all be given directions without a cycle or a new collider. "
    "A hidden cause, or a test that erred, can do that."
)


def run_title(run: Run) -> str:
    settings = run.settings
    name = settings.algorithm or ""
    title = SEARCHES[name].title if name in SEARCHES else name
    details = [SCORE_TITLES[settings.score]] if settings.score else []
    if settings.test:
        details.append(f"{settings.test}, α = {settings.alpha:g}")
    if run.stopped:
        details.append("stopped early")
    return f"{title} ({', '.join(details)})" if details else title


def score_text(run: Run) -> str:
    """Which score the search picked, if it did."""
    if not (run.picked_score and run.settings.score in _WHY_PICKED):
        return ""
    if run.stopped:
        return f"It was scoring by {SCORE_CHOICES[run.settings.score].partition(' (')[0].lower()} when it was stopped."
    return f"It picked {_WHY_PICKED[run.settings.score]}."


def experiments_text(run: Run) -> str:
    settings = run.settings
    if not settings.intervened:
        return ""
    variables = counted(len({name for _, name in settings.intervened}), "variable")
    return f"It used the experiments in “{settings.regime}”, which set {variables}, and assumes that they changed nothing else."


def direction_reason(ground: Ground, clarity: float) -> str:
    return (
        f"{_GROUND_REASONS[ground]}, better than the reverse by {clarity:g} standard errors. "
        "This assumes that noise adds to the effect, and that nothing hidden confounds the pair."
    )


def reach_text(experiment: NextExperiment) -> str:
    if experiment.at_least == experiment.at_most:
        return counted(experiment.at_least, "edge")
    return f"{experiment.at_least} to {experiment.at_most} edges"
