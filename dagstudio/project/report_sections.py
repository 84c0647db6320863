"""The parts of a report that can be left out."""

from typing import Literal

Section = Literal[
    "estimand",
    "diagram",
    "gaps",
    "identification",
    "participants",
    "estimates",
    "diagnostics",
    "assumptions",
    "checks",
    "methods",
    "repeating",
]
SECTIONS: dict[Section, str] = {
    "estimand": "Estimand",
    "diagram": "Diagram, variables and edges",
    "gaps": "Pattern of missing values",
    "identification": "Identification",
    "participants": "Flow of rows and Table 1",
    "estimates": "Estimates",
    "diagnostics": "Diagnostics and sensitivity",
    "assumptions": "Critical absent edges",
    "checks": "Checks against the data",
    "methods": "Methods paragraph",
    "repeating": "How to repeat it",
}
NEEDING_DATA: frozenset[Section] = frozenset({"gaps", "participants", "estimates", "diagnostics", "checks"})
