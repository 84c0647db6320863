"""What `analyze` says of natural and interventional effects."""

from dataclasses import dataclass

from dagstudio.causal.colouring import colour_mediation
from dagstudio.causal.mediation import Mediation
from dagstudio.graph import Edge


@dataclass(frozen=True)
class MediationSummary:
    mediators: list[str]
    valid: bool  # the current set
    identifiable: bool | None
    recommended_set: list[str] | None
    witnesses: list[str]
    later_confounders: list[str]  # beside the recommended set
    direct_edges: list[Edge]
    indirect_edges: list[Edge]

    @staticmethod
    def of(mediation: Mediation) -> "MediationSummary":
        names, nodes, colouring = mediation.question.names, mediation.recommended, colour_mediation(mediation)
        return MediationSummary(
            names(mediation.mediators),
            mediation.verdict.valid,
            mediation.identifiable,
            None if nodes is None else names(nodes),
            names(mediation.witnesses),
            [] if nodes is None else names(mediation.intermediate(nodes)),
            sorted(colouring.direct),
            sorted(colouring.indirect),
        )
