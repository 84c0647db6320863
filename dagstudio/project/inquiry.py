"""What the Ask topic saves: a probability, and the distributions at hand, as they are written."""

from typing import Annotated

from msgspec import Meta

from dagstudio.causal.asking.query import read_query
from dagstudio.graph import QuestionError
from dagstudio.project.settings import Renaming, Saved


class Inquiry(Saved, frozen=True):
    query: str = ""  # Without one, it is the effect of the exposure on the outcome.
    known: tuple[str, ...] = ()  # With none, the observed variables are known jointly.
    limit: Annotated[int, Meta(ge=0)] | None = None  # of the terms that the search may derive

    def renamed(self, new: Renaming) -> "Inquiry":
        known = filter(None, (_renamed(text, new) for text in self.known))
        return Inquiry(_renamed(self.query, new), tuple(known), self.limit)


def _renamed(text: str, new: Renaming) -> str:
    """Empty if nothing is left before the bar. Text that cannot be read stays, for its author to mend."""
    try:
        query = read_query(text)
    except QuestionError:
        return text
    renamed = query.renamed(new)
    if not renamed.of:
        return ""
    return text if renamed == query else str(renamed)
