"""A diagram whose variables are there, and whose arrows are still to be drawn."""

from functools import partial

from dagstudio.graph import Graph
from dagstudio.present.actions import Choose, Edit, MenuItem
from dagstudio.present.rows import Row
from dagstudio.present.spotlight import Spotlight
from dagstudio.present.verdict import at_a_glance
from dagstudio.present.words import Words
from dagstudio.project import connecting, edits


def unfinished_row(graph: Graph, words: Words) -> Row | None:
    """Such a diagram says that nothing confounds the effect, which its author has not yet meant to say."""
    if not (loose := connecting.awaiting_arrows(graph)):
        return None
    has, them = ("has", "it") if len(loose) == 1 else ("have", "them")
    return Row(
        f"Draw the arrows next: {at_a_glance(loose, words)} {has} none.",
        spotlight=Spotlight.on(ringed=loose),
        actions=(
            Choose(
                "Make it a confounder" if len(loose) == 1 else "Make them confounders",
                MenuItem.CONFOUND_LOOSE,
            ),
            Edit(f"Delete {them}", partial(edits.delete, nodes=loose)),
        ),
    )
