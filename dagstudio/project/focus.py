"""Which part of a diagram stands out on the canvas."""

from typing import Literal

from dagstudio.project.settings import Renaming, Saved, revised

Subject = Literal["all", "question", "neighbours", "open"]


class Focus(Saved, frozen=True):
    on: Subject = "all"
    around: tuple[str, ...] = ()  # the variables whose neighbours are shown
    hide: bool = False  # The rest is hidden, not just dimmed.

    def renamed(self, new: Renaming) -> "Focus":
        return revised(self, around=tuple(filter(None, map(new, self.around))))
