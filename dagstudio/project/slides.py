"""The steps of a presentation."""

from typing import Annotated

from msgspec import Meta

from dagstudio.graph import Edge
from dagstudio.project.focus import Focus
from dagstudio.project.question import StudyQuestion
from dagstudio.project.settings import Link, Renaming, Saved, revised

_Coordinate = Annotated[float, Meta(ge=-1e12, le=1e12)]
Frame = tuple[_Coordinate, _Coordinate, _Coordinate, _Coordinate]  # left, top, right and bottom


class Slide(Saved, frozen=True):
    """It may name variables and edges that have since been deleted. They are passed over when it is shown."""

    caption: str = ""
    frame: Frame | None = None  # None fits the whole diagram, however that grows.
    question: StudyQuestion = StudyQuestion()
    selected: tuple[str, ...] = ()
    latent: tuple[str, ...] = ()
    observed: tuple[str, ...] = ()  # A variable in neither list came later, and is as the diagram has it.
    focus: Focus = Focus()
    collapsed: tuple[str, ...] = ()
    lit: tuple[Link, ...] = ()
    numbers: bool = False  # Simulated numbers and a scatter plot stand beside the diagram.
    asks: bool = False  # The verdict waits for one more step, so that the room can answer first.

    def renamed(self, new: Renaming) -> "Slide":
        def names(old: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(sorted(set(filter(None, map(new, old)))))

        links = ((new(tail), kind, new(head)) for tail, kind, head in self.lit)
        lit = {Edge.of(tail, kind, head) for tail, kind, head in links if tail and head and tail != head}
        return revised(
            self,
            question=self.question.renamed(new),
            selected=names(self.selected),
            latent=names(self.latent),
            observed=names(self.observed),
            focus=self.focus.renamed(new),
            lit=tuple(sorted(map(tuple, lit))),
        )
