"""Why an effect cannot be recovered for everyone: the path to blame, and the cases where that is proved.

A proof is a part of the diagram on which two models agree in all that is recorded, but differ in the
effect. The rest of the diagram can do nothing in both. As in Mohan and Pearl (2021), variables may have
any number of levels, so further assumptions, such as a binary outcome or a linear model, can still help.
"""

from dagstudio.causal.gaps import Gaps
from dagstudio.causal.path import Path, open_path
from dagstudio.graph import NodeSet, members, union


def proof_of_loss(gaps: Gaps) -> Path | None:
    """The path from a variable to its own indicator, if it rules out every method."""
    question, structure = gaps.question, gaps.question.structure
    if not question.is_simple or question.effect != "total" or not question.causal_nodes:
        return None
    exposure, outcome = question.exposures, question.outcomes
    hidden = question.latent & ~(question.indicators | question.selected)

    def drives(cause: NodeSet, effect: NodeSet) -> bool:
        """By an arrow, or through unobserved variables alone."""
        return bool(union(structure.children, structure.descendants(cause, avoid=~hidden)) & effect)

    def own_path(variable: NodeSet) -> Path | None:
        """A path without colliders on which nothing is observed."""
        indicator = gaps.indicators(variable)
        unseen = structure.restricted_to(hidden | variable | indicator)
        return open_path(unseen, variable, indicator, 0) if indicator else None

    if question.selected & question.causal_nodes:
        return None
    if path := own_path(outcome):
        return path
    if not drives(exposure, outcome):
        return None
    for variable in (1 << node for node in members(gaps.drawn & ~question.selected)):
        indicator = gaps.indicators(variable)
        confounds = drives(variable, exposure) and drives(variable, outcome)
        if drives(variable, indicator) and (
            drives(outcome, indicator) if variable == exposure else confounds
        ):
            return own_path(variable)
    return None


def path_to_blame(gaps: Gaps, used: NodeSet) -> Path | None:
    """A path from a variable to an indicator that the fully recorded variables leave open."""
    question, structure = gaps.question, gaps.question.structure
    incomplete = used & gaps.drawn
    indicators = gaps.indicators(incomplete)
    relevant = structure.ancestors(used | indicators | question.selected) & (gaps.measured | used)
    hiding = incomplete & gaps.hiding_themselves
    for suspects in (hiding & question.outcomes, hiding & ~question.ends, hiding):
        for variable in (1 << node for node in members(suspects)):
            if path := open_path(
                structure, variable, gaps.indicators(variable), relevant | question.selected
            ):
                return path
    return open_path(structure, incomplete, indicators, relevant & ~gaps.drawn | question.selected)
