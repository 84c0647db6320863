"""What a click with the condition tool would open and close."""

from dagstudio.analysis import CausalAnalysis
from dagstudio.drawing.geometry import Geometry
from dagstudio.drawing.marks import Box, Curve, Mark, Pen, Text
from dagstudio.drawing.theme import mix
from dagstudio.graph import GraphError, Role
from dagstudio.graph.errors import joined
from dagstudio.present.spotlight import Tone
from dagstudio.present.verdict import brief_verdict
from dagstudio.present.words import counted
from dagstudio.project import edits
from dagstudio.ui.session import Session

_SIGNS = 60  # More would only hide the diagram.


def conditioning_preview(
    session: Session, geometry: Geometry, name: str
) -> tuple[str, list[Mark], list[Mark]]:
    """A sentence, a glow to put under the edges that would change, and a sign to put on each."""
    document, theme = session.document, session.theme
    names = session.sketch.variables([name])
    try:
        then = CausalAnalysis.of(edits.toggle_role(document, names, Role.ADJUSTED), session.causal.gaps)
    except GraphError as error:
        return str(error), [], []
    verb = "adjust for" if names & then.graph.roles.adjusted else "stop adjusting for"
    invitation = f"Click to {verb} {session.words.names(names, 3)}"
    now = session.causal.colouring
    effects: list[str] = []
    glows: list[Mark] = []
    signs: list[Mark] = []
    if now and then.colouring:
        for kind, colour, before, after in zip(
            ("causal", "biasing"), (theme.causal, theme.biasing), now[:2], then.colouring[:2], strict=True
        ):
            for action, sign, edges in (("closes", "−", before - after), ("opens", "+", after - before)):
                if edges:
                    effects.append(f"{action} {counted(len(edges), f'{kind} edge')}")
                tint = colour if sign == "+" else theme.muted
                for shape in (geometry.edges[edge] for edge in session.sketch.edges_for(edges)):
                    glows.append(Curve(shape.points, Pen(mix(theme.paper, tint, 0.3), 12)))
                    signs += [
                        Box(shape.middle, 18, 18, 9, tint, None),
                        Text(shape.middle, sign, theme.paper, bold=True),
                    ]
        invitation += f": it {joined(effects) or 'opens and closes nothing'}"
    verdict, tone = brief_verdict(then)
    outcome = "" if tone is Tone.MUTED else f" Then: {verdict.lower()}."
    return f"{invitation}.{outcome}", glows, signs if len(signs) <= 2 * _SIGNS else []
