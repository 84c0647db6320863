"""The files and variables of the study that is swept. This module is light, as the window's process imports it."""

import re
from pathlib import Path
from typing import NamedTuple

from dagstudio.graph import Roles

TREATMENT, SECOND_TREATMENT = "First_course_of_treatment", "Second_course_of_treatment"
MEDIATOR, OUTCOME, DEATH = (
    "Blood_pressure_at_six_months",
    "Quality_of_life_at_one_year",
    "Death_from_any_cause",
)
EXERCISE, RELAPSE = "Takes_regular_exercise", "Relapse_within_one_year"
INSTRUMENT, HIDDEN, SEX = "Offered_a_gym_membership", "Motivation_to_stay_healthy", "Sex_recorded_at_birth"
# Each of these features is an estimate of the saved question of that name.
QUESTIONS = (
    "Estimate",
    "Subgroups",
    "Time to an event",
    "Mediation",
    "Repeated treatment",
    "Instrument",
    "Bounds",
)
DERIVED, FILTER = ("Change", f"{OUTCOME} - {MEDIATOR}"), f"{MEDIATOR} > -3"
RESAMPLES = 10  # for the stability of a search
PATIENCE = 20  # seconds, after which a feature is given up
BUSY_PATIENCE = 200  # the same on a busy machine


class Case(NamedTuple):
    """Without rows, only the features that need no data are run. With `data_only`, only the others are."""

    folder: Path
    rows: int = 0
    data_only: bool = False

    @property
    def project(self) -> Path:
        return self.folder / "study.dagstudio"

    @property
    def unplaced(self) -> Path:
        return self.folder / "unplaced.dagitty"

    @property
    def other_version(self) -> Path:
        return self.folder / "other.dagitty"

    @property
    def data(self) -> Path:
        return self.folder / "complete.csv"

    @property
    def data_with_gaps(self) -> Path:
        return self.folder / "gaps.csv"


def queries(roles: Roles) -> dict[str, str]:
    exposure, outcome = min(roles.exposures), min(roles.outcomes)
    return {
        "Ask": f'P("{outcome}" | do("{exposure}"))',
        "Counterfactual": f'P("{outcome}"["{exposure}"=0] | "{exposure}"=1)',
    }


def is_wanted(title: str, pattern: str) -> bool:
    return bool(re.search(pattern, title, re.IGNORECASE))
