"""Where the diagram has no causal path from the exposure to the outcome."""

from dagstudio.analysis import Analysis
from dagstudio.causal.question import Question
from dagstudio.present.words import Words

ZERO = "The diagram says that this effect is zero"


def link_name(question: Question) -> str:
    return "arrow" if question.effect == "direct" else "causal path"


def zero_text(question: Question, words: Words) -> str:
    roles = question.graph.roles
    ends = f"from {words.names(roles.exposures, 3)} to {words.names(roles.outcomes, 3)}"
    return f"The diagram has no {link_name(question)} {ends}, so it says that this effect is zero."


def is_zero_unseen(analysis: Analysis) -> bool:
    """The formula then leaves the exposure out, so it gives zero whatever the data hold."""
    return analysis.causal.question.has_no_effect and analysis.estimation.task.plan.formula is not None


def zero_remark(analysis: Analysis, words: Words) -> str:
    """What an estimate of such an effect is worth."""
    question = analysis.causal.question
    if not question.has_no_effect:
        return ""
    if is_zero_unseen(analysis):
        return f"{zero_text(question, words)} That comes from the diagram alone, and not from the data."
    return f"{zero_text(question, words)} An estimate far from zero speaks against the diagram."
