"""The tabs to the right of the canvas. A panel is built, and its libraries imported, when first shown."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QToolButton, QWidget

from dagstudio.ui.panels import graph_panels
from dagstudio.ui.panels.check_panel import check_panel
from dagstudio.ui.panels.compare_panel import ComparePanel
from dagstudio.ui.panels.data_panel import data_panel
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, holding

USUAL_WIDTH = 428


def _estimate_panel(session: Session) -> QWidget:
    from dagstudio.ui.panels.estimate_panel import estimate_panel

    return estimate_panel(session)


def _discover_panel(session: Session) -> QWidget:
    from dagstudio.ui.panels.discover_panel import DiscoverPanel

    return DiscoverPanel(session)


_PANELS: dict[str, Callable[[Session], QWidget]] = {
    "Paths": graph_panels.paths_panel,
    "Identify": graph_panels.identify_panel,
    "Advice": graph_panels.advice_panel,
    "Data": data_panel,
    "Check": check_panel,
    "Estimate": _estimate_panel,
    "Discover": _discover_panel,
    "Compare": ComparePanel,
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
        self.tabBar().setObjectName("tasks")
        self._widen = QToolButton(autoRaise=True)
        font = self._widen.font()
        font.setPointSizeF(font.pointSizeF() * 1.4)
        self._widen.setFont(font)
        self._widen.setFixedSize(22, 26)
        self._widen.clicked.connect(self.toggle_width)
        self.setCornerWidget(self._widen)
        self.tabBar().setDrawBase(False)
        self._dress_button()

    def _dress_button(self) -> None:
        sign, title = ("»", "Narrow the panel") if self.is_wide else ("«", "Widen the panel")
        self._widen.setText(sign)
        self._widen.setAccessibleName(title)
        self._widen.setToolTip(title)

    def minimumSizeHint(self) -> QSize:
        """From the titles. While the theme changes, the tabs are briefly wider, and would widen the panel for good."""
        tabs = sum(self.fontMetrics().horizontalAdvance(title) + 7 for title in self.titles)
        return QSize(tabs + self._widen.width() + 6, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._dress_button()

    def panel(self, title: str) -> QWidget:
        if title not in self._panels:
            self._panels[title] = _PANELS[title](self._session)
            self.widget(self.titles.index(title)).layout().addWidget(self._panels[title])  # type: ignore[union-attr]
        return self._panels[title]

    @property
    def is_wide(self) -> bool:
        return self.width() > 0.45 * self.window().width()

    def toggle_width(self) -> None:
        window, dock = self.window(), self.parentWidget()
        if isinstance(window, QMainWindow) and isinstance(dock, QDockWidget):
            width = USUAL_WIDTH if self.is_wide else window.width() // 2
            window.resizeDocks([dock], [width], Qt.Orientation.Horizontal)

    def _build_current(self) -> None:
        self.panel(self.titles[self.currentIndex()])

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._build_current()
