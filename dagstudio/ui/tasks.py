"""The tabs to the right of the canvas. A panel is built, and its libraries imported, when first shown."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabWidget, QToolButton, QWidget

from dagstudio.ui.imports import import_when_idle
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, holding

USUAL_WIDTH = 428
# Each step takes well under 50 ms, and leaves the next one less to do.
_FOR_THE_FIRST_PANEL = (
    "ui.panels.live_panel",
    "present.panels.advice",
    "present.panels.identify",
    "ui.panels.graph_panels",
)


def _builder(title: str) -> Callable[[Session], QWidget]:
    match title:
        case "Paths" | "Identify" | "Advice":
            from dagstudio.ui.panels.graph_panels import advice_panel, identify_panel, paths_panel

            return {"Paths": paths_panel, "Identify": identify_panel, "Advice": advice_panel}[title]
        case "Data":
            from dagstudio.ui.panels.data_panel import data_panel

            return data_panel
        case "Check":
            from dagstudio.ui.panels.check_panel import check_panel

            return check_panel
        case "Estimate":
            from dagstudio.ui.panels.estimate_panel import estimate_panel

            return estimate_panel
        case "Discover":
            from dagstudio.ui.panels.discover_panel import DiscoverPanel

            return DiscoverPanel
        case "Compare":
            from dagstudio.ui.panels.compare_panel import ComparePanel

            return ComparePanel
    raise KeyError(title)


class Tasks(QTabWidget):
    titles = ("Paths", "Identify", "Advice", "Data", "Check", "Estimate", "Discover", "Compare")

    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self._session = session
        self._panels: dict[str, QWidget] = {}
        self.waits_for_a_frame = False  # At start-up the canvas is drawn before any panel is imported.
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
            self._panels[title] = _builder(title)(self._session)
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
        if not self.waits_for_a_frame:
            self._build_current()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.waits_for_a_frame:
            self.waits_for_a_frame = False
            import_when_idle(_FOR_THE_FIRST_PANEL, self, then=self._build_current)
