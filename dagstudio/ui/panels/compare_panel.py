"""The Compare panel."""

from functools import partial

from dagstudio.causal.versions import likeliest_pair
from dagstudio.graph import Graph
from dagstudio.present.panels import compare
from dagstudio.present.rows import Parts
from dagstudio.project import versions
from dagstudio.ui.panels.live_panel import LivePanel, Topic
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, button, column, form, holding, label, row


class ComparePanel(LivePanel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Compare")
        self._other = Choice("Version to compare with", {}, lambda _: self._follow())
        self._ours = Choice("Variable of this version", {}, lambda _: self._allow_merging())
        self._theirs = Choice("Variable of the other version", {}, lambda _: self._allow_merging())
        self._unshared: object = None
        self._choosing = holding(form({"Compare with": self._other}))
        self._merge_button = button("Merge", self._merge)
        self._merge_button.setToolTip("Merge the two, as they differ only in name")
        pairing = row(self._ours, label("is their"), self._theirs, self._merge_button)
        pairing.setStretch(0, 1)
        pairing.setStretch(2, 1)
        self._merging = holding(pairing)
        self._controls_box = holding(column(self._choosing, self._merging, margin=8))
        self.offer({"Compare": Topic(self._comparison)})
        self._layout.insertWidget(0, self._controls_box)
        session.changed.connect(self._follow)
        self._follow()

    def _comparison(self) -> partial[Parts]:
        return partial(
            compare.rows, self.session.document.for_analysis(), self._place, self.session.data.gaps
        )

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
            self._offer_pairs(document.graph, versions.switch(document, place).graph)
        self.refresh()

    def _offer_pairs(self, ours: Graph, theirs: Graph) -> None:
        """The likeliest pair is chosen when the lists change. After that, the user's choice stays."""
        unshared = (
            set(ours.nodes).difference(theirs.nodes, ours.indicated),
            set(theirs.nodes).difference(ours.nodes, theirs.indicated),
        )
        caption = self.session.words.name
        for box, names in zip((self._ours, self._theirs), unshared, strict=True):
            box.offer({None: "Choose…"} | {name: caption(name) for name in sorted(names, key=str.casefold)})
        self._merging.setVisible(all(unshared))
        if unshared != self._unshared:
            one, other = likeliest_pair(ours, theirs, caption) or (None, None)
            self._ours.display(one)
            self._theirs.display(other)
        self._unshared = unshared
        self._allow_merging()

    def _allow_merging(self) -> None:
        self._merge_button.setEnabled(bool(self._ours.value and self._theirs.value))

    def _merge(self) -> None:
        if (source := self._place) is not None:
            merge = partial(versions.merge, ours=self._ours.value, theirs=self._theirs.value, source=source)
            self.session.edit("Merge variables", merge)
