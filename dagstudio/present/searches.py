"""Runs of discovery in words."""

from dagstudio.discovery.table import SEARCHES
from dagstudio.project.settings import Run

SCORE_TITLES = {"bic": "BIC", "bdeu": "BDeu"}


def run_title(run: Run) -> str:
    settings = run.settings
    name = settings.algorithm or ""
    title = SEARCHES[name].title if name in SEARCHES else name
    if settings.test:
        return f"{title} ({settings.test}, α = {settings.alpha:g})"
    return f"{title} ({SCORE_TITLES[settings.score]})" if settings.score else title
