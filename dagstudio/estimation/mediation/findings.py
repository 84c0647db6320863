"""What a reader of a direct or an indirect effect should know."""

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class PoorMediatorOverlap:
    """In this share of the rows at `reference`, the mediators have values that hardly occur at `level`."""

    share: float
    exposure: str
    level: str
    reference: str


@dataclass(frozen=True)
class MediatorInteraction:
    """The controlled direct effect differs with the value that this variable is held at."""

    mediator: str
    p_value: float


MediationFinding: TypeAlias = PoorMediatorOverlap | MediatorInteraction
