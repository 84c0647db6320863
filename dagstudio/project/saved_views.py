"""The steps of a presentation."""

from dagstudio.project.focus import Focus
from dagstudio.project.settings import Renaming, Saved, revised


class SavedView(Saved, frozen=True):
    name: str
    focus: Focus = Focus()

    def renamed(self, new: Renaming) -> "SavedView":
        return revised(self, focus=self.focus.renamed(new))
