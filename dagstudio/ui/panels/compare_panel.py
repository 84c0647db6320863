"""The Compare panel."""

from functools import partial

from dagstudio.present.panels import compare
from dagstudio.project import edits
from dagstudio.ui.panels.live_panel import LivePanel, Topic
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, row


class ComparePanel(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Compare")
        self._other = Choice("Version to compare with", {}, lambda _: self._follow())
        self._ours = Choice("Variable of this version", {}, lambda _: None)
        self._theirs = Choice("Variable of the other version", {}, lambda _: None)
        self._choosing = holding(form({"Compare with": self._other}))
        pairing = row(self._ours, label("is"), self._theirs, button("Merge", self._merge))
        pairing.setStretch(0, 1)
        pairing.setStretch(2, 1)
        self._merging = holding(pairing)
        self._controls_box = holding(column(self._choosing, self._merging, margin=8))
        self.offer(
            {"Compare": Topic(lambda: partial(compare.rows, session.document.for_analysis(), self._place))}
        )
        self._layout.insertWidget(0, self._controls_box)
        session.changed.connect(self._follow)
        self._follow()

    @property
    def _place(self) -> int | None:
        """Of the chosen version. The list may not have caught up with the document yet."""
        document = self.session.document
        others = {
            diagram.name: place
            for place, diagram in enumerate(document.diagrams)
            if place != document.open_diagram
        }
        return others.get(self._other.value, max(others.values(), default=None))

    def choose(self, name: str) -> None:
        self._other.display(name)
        self._follow()

    def _follow(self) -> None:
        document, place = self.session.document, self._place
        self._controls_box.setVisible(place is not None)
        if place is not None:
            self._other.offer(
                {one.name: one.name for one in document.diagrams if one is not document.diagram}
            )
            self._other.display(document.diagrams[place].name)
            theirs = document.diagrams[place].positions.keys()
            for box, names in (
                (self._ours, document.nodes - theirs),
                (self._theirs, theirs - document.nodes),
            ):
                box.offer({name: self.session.words.name(name) for name in sorted(names, key=str.casefold)})
            self._merging.setVisible(bool(self._ours.count() and self._theirs.count()))
        self.refresh()

    def _merge(self) -> None:
        self.session.edit(
            "Merge variables", partial(edits.renamed, names={self._theirs.value: self._ours.value})
        )
