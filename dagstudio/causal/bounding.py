"""What a diagram allows bounds on an effect to use, and when they can be called sharp.

Bounds are sharp if every value between them is the effect in some model that has this diagram and these data.
The conditions here are sufficient for that, so bounds that fail them are valid, and may or may not be sharp.
"""

from dagstudio.causal import instruments
from dagstudio.causal.question import Question
from dagstudio.causal.views import project
from dagstudio.graph import NodeSet, Structure, union


def is_valid_instrument(question: Question, variables: NodeSet, given: NodeSet) -> bool:
    """Within levels of `given`, they are independent of all the potential outcomes."""
    return not (variables | given) & question.affected and instruments.is_instrument(
        question, variables, given
    )


def manski_is_sharp(question: Question, measured: NodeSet) -> bool:
    """The outcome's mechanism can tell what the exposure would have been, and so is free wherever that is overruled."""
    exposure, outcome = question.exposures, question.outcomes

    def sees_every_cause(graph: Structure) -> bool:
        causes, siblings = union(graph.parents, exposure), union(graph.siblings, exposure)
        is_confounded = bool(siblings or causes & ~measured)
        unseen = (causes | exposure) & ~union(graph.parents, outcome) | siblings & ~outcome
        return is_confounded and not unseen

    graphs = (question.structure, project(question.structure, measured))
    return not question.selected and any(map(sees_every_cause, graphs))


def instrument_is_sharp(question: Question, measured: NodeSet, variables: NodeSet, given: NodeSet) -> bool:
    """The diagram says nothing more of the exposure and the outcome than the instrumental model does."""
    graph, exposure, outcome = project(question.structure, measured), question.exposures, question.outcomes
    return (
        not question.selected
        and union(graph.parents, exposure) == variables | given
        and union(graph.parents, outcome) == exposure | given
        and union(graph.siblings, exposure) == outcome
        and union(graph.siblings, outcome) == exposure
    )


def adjustment_is_sharp(question: Question, measured: NodeSet, given: NodeSet) -> bool:
    """Of the probabilities of causation: nothing else that is measured bears on how the outcome responds."""
    graph = project(question.structure, measured)
    return (
        not question.selected
        and union(graph.parents, question.outcomes) == question.exposures | given
        and not union(graph.siblings, question.outcomes)
    )
