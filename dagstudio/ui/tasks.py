"""The tabs to the right of the canvas. A panel is built, and its libraries imported, when first shown."""

from importlib import import_module

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, holding

_PANELS = {
    "Paths": ("graph_panels", "paths_panel"),
    "Identify": ("graph_panels", "identify_panel"),
    "Advice": ("graph_panels", "advice_panel"),
    "Data": ("data_panel", "data_panel"),
    "Check": ("evidence_panels", "check_panel"),
    "Estimate": ("evidence_panels", "estimate_panel"),
    "Discover": ("discover_panel", "DiscoverPanel"),
}


class Tasks(QTabWidget):
    titles = tuple(_PANELS)

    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self._session = session
        self._panels: dict[str, QWidget] = {}
        self.setAccessibleName("Tasks")
        self.tabBar().setAccessibleName("Tasks")
        self.tabBar().setExpanding(True)
        self.tabBar().setUsesScrollButtons(False)
        for title in self.titles:
            self.addTab(holding(column()), title)
        self.currentChanged.connect(self._build_current)

    def panel(self, title: str) -> QWidget:
        if title not in self._panels:
            module, factory = _PANELS[title]
            self._panels[title] = getattr(import_module(f"dagstudio.ui.panels.{module}"), factory)(
                self._session
            )
            self.widget(self.titles.index(title)).layout().addWidget(self._panels[title])  # type: ignore[union-attr]
        return self._panels[title]

    def _build_current(self) -> None:
        self.panel(self.titles[self.currentIndex()])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._build_current()
