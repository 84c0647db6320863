"""What a trial elsewhere, a case-control study or another selected sample gives, in words."""

from dataclasses import replace

from dagstudio.analysis import CausalAnalysis
from dagstudio.causal.designs import OddsRatio, transport
from dagstudio.causal.verdict import Reason
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight, Tone
from dagstudio.present.words import Words


def odds_ratio_row(
    causal: CausalAnalysis, words: Words, most: int = 5, is_advice: bool = False
) -> Row | None:
    """Where selection follows the outcome, and yet an odds ratio survives it. Advice ignores the current set."""
    question, roles = causal.question, causal.graph.roles
    odds = OddsRatio(question, causal.pins)
    nodes = odds.recommended() if causal.effect == "total" and not causal.given else None
    if nodes is None:
        return None
    cause = f"{words.names(roles.selected, 3)} depends on the outcome, as in a case-control study"
    is_right = not is_advice and odds.holds(question.adjusted)
    names = roles.adjusted if is_right else question.names(nodes)
    listed, lit = words.names(names, most), Spotlight.on(question.names(question.ends), ringed=names)
    if is_right or is_advice:
        within = f", within levels of {listed}" if names else ""
        detail = f"{cause}. Risks and their difference are not recovered."
        stop = "" if is_advice else "."
        return Row(f"Only the odds ratio is recovered{within}{stop}", detail, Tone.WARNING, lit)
    way = f"adjusting for {listed}" if names else "with no adjustment"
    fix = Edit.adjusting(names, "Adjust for that set" if names else "Adjust for nothing")
    return Row(f"Biased, but the odds ratio can be recovered, {way}.", f"{cause}.", Tone.BAD, lit, (fix,))


def carried_row(causal: CausalAnalysis, words: Words, most: int = 5) -> Row | None:
    """Where the table has the rows of the target population that the effect needs."""
    if causal.transport is None:
        return None
    question = causal.question
    carried = question.names(causal.transport.carried)
    return Row(
        f"Identified in the target population, through {words.names(carried, most)}",
        f"The study gives the effect, and the table's other rows say how {words.names(carried, most)} "
        f"{'is' if len(carried) == 1 else 'are'} distributed there.",
        Tone.GOOD,
        Spotlight.on(question.names(question.ends), ringed=carried),
    )


def with_transport(row: Row, causal: CausalAnalysis, words: Words, most: int = 5) -> Row:
    """The verdict on an effect among the selected, with what would carry it to the population."""
    if causal.verdict.reason is not Reason.SELECTION or causal.effect != "total":
        return row
    if done := carried_row(causal, words, most):
        return replace(done, text=f"{done.text}.", actions=(Choose("See how", MenuItem.IDENTIFY_PANEL),))
    if (found := transport(causal.question, causal.pins)) is None:
        return row
    carried = words.names(causal.question.names(found.carried), most)
    return replace(
        row, detail=f"With {carried} from a sample of the target population, it can be carried over."
    )
