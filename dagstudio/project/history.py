"""Undo and redo: a list of snapshots, which share all that did not change."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from dagstudio.project.model import Document


class _Step(NamedTuple):
    document: Document
    label: str = ""
    gesture: Hashable = None


class History:
    def __init__(self, document: Document) -> None:
        self._steps = [_Step(document)]
        self._at = 0

    @property
    def document(self) -> Document:
        return self._steps[self._at].document

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._at].label if self._at else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._at + 1].label if self._at + 1 < len(self._steps) else None

    def push(self, document: Document, label: str, gesture: Hashable = None) -> None:
        """Changes in a row with the same `gesture`, such as the keys of one word, are one step."""
        last = self._steps[self._at]
        if gesture is not None and gesture == last.gesture and self.redo_label is None:
            self._steps[self._at] = last._replace(document=document)
        else:
            self._at += 1
            self._steps[self._at :] = [_Step(document, label, gesture)]

    def insert(self, change: Callable[[Document], Document], label: str) -> None:
        """A step that the user did not take just now, so what they could redo they still can."""
        later = [step._replace(document=change(step.document)) for step in self._steps[self._at + 1 :]]
        self._steps[self._at + 1 :] = [_Step(change(self.document), label), *later]
        self._at += 1

    def end_gesture(self) -> None:
        self._steps[self._at] = self._steps[self._at]._replace(gesture=None)

    def amend(self, document: Document) -> None:
        self._steps[self._at] = self._steps[self._at]._replace(document=document)

    def move(self, steps: int) -> None:
        self._at = max(0, min(self._at + steps, len(self._steps) - 1))
