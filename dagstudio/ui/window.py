"""The main window: puts the parts together. What the first frame does not show is imported when first used."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, assert_never

from PySide6.QtCore import QByteArray, QPoint, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from dagstudio import __version__
from dagstudio.drawing.theme import DARK, LIGHT
from dagstudio.present.actions import (
    AddColumns,
    Choose,
    Copy,
    ExportPlot,
    FitDiagram,
    ReloadData,
    WindowRequest,
)
from dagstudio.project import Document, versions
from dagstudio.ui import commands, style
from dagstudio.ui.canvas.legend import LegendStrip
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.editing import Editing
from dagstudio.ui.exports import Exports
from dagstudio.ui.files import Files
from dagstudio.ui.lesson_bar import LessonBar
from dagstudio.ui.menus import Menus
from dagstudio.ui.notice_bar import NoticeBar
from dagstudio.ui.panels.inspector import Inspector
from dagstudio.ui.panels.outline import Outline
from dagstudio.ui.panels.palette import Palette
from dagstudio.ui.question_bar import QuestionBar
from dagstudio.ui.recovery import Autosave
from dagstudio.ui.session import Session
from dagstudio.ui.tasks import USUAL_WIDTH, Tasks
from dagstudio.ui.teaching import Teaching
from dagstudio.ui.turns import in_turns
from dagstudio.ui.verdict_bar import VerdictBar
from dagstudio.ui.version_bar import VersionBar
from dagstudio.ui.widgets import ask, column, holding

if TYPE_CHECKING:
    from dagstudio.ui.panels.model_text import ModelText
    from dagstudio.ui.panels.question_table import QuestionTable

_Area = Qt.DockWidgetArea
_windows: list["MainWindow"] = []  # Python would destroy a window that nothing refers to.


class _Dock(QDockWidget):
    """Its content is made when it is first shown."""

    def __init__(self, title: str, content: Callable[[], QWidget], window: QWidget) -> None:
        super().__init__(title, window)
        self.setObjectName(title)
        self._content = content

    def setVisible(self, visible: bool) -> None:
        if visible and self.widget() is None:
            self.setWidget(self._content())
        super().setVisible(visible)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        _windows.append(self)
        self.destroyed.connect(partial(_windows.remove, self))
        session = self.session = Session(self)
        self.lesson = LessonBar(session)  # First, so that the canvas fits what room it leaves.
        self.canvas, self.verdict, self.legend = Canvas(session), VerdictBar(session), LegendStrip(session)
        self.files: Files = Files(self, session, lambda: self.open_another().files)
        self.editing, self.autosave = Editing(self.canvas), Autosave(session, self)
        self.tasks, self.inspector = Tasks(session), Inspector(session)
        self.outline, self.palette_strip = Outline(self.canvas), Palette(self.canvas)
        self.exports = Exports(self, session, self.files)
        self.notices = NoticeBar(session)
        self.question_bar = QuestionBar(session)
        self.version_bar = VersionBar(self.canvas)
        self.question_bar.grew.connect(self._keep_in_view, Qt.ConnectionType.QueuedConnection)
        layout = column(self.question_bar, self.verdict, self.notices, self.canvas, self.lesson, spacing=0)
        layout.setStretchFactor(self.canvas, 1)
        self.setCentralWidget(holding(layout))
        # One strip across the window holds both, which leaves the canvas the most room.
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().addPermanentWidget(self.version_bar)
        self.statusBar().addPermanentWidget(self.legend, 1)
        contents: dict[str, Callable[[], QWidget]] = {
            "Outline": lambda: self.outline,
            "Inspector": lambda: self.inspector,
            "Analysis": lambda: self.tasks,
            "Model text": lambda: self.model_text,
            "Questions": lambda: self.question_table,
        }
        self.docks = {title: _Dock(title, content, self) for title, content in contents.items()}
        self.appearance = str(QSettings().value("appearance", "system"))
        self.teaching = Teaching(self)
        self.menus = Menus(self, session, commands.menus(self), self.palette_strip)
        actions = self.menus.actions
        self.question_bar.tabs.addActions(
            [actions[f"{verb}_question"] for verb in ("rename", "duplicate", "remove")]
        )
        self.version_bar.tabs.addActions(
            [actions[f"{verb}_version"] for verb in ("rename", "duplicate", "remove")]
        )
        self.version_bar.tabs.addAction(actions["compare_file"])
        self.question_bar.table_button.clicked.connect(actions["questions"].trigger)
        self.editing.compared.connect(self.compare_with)
        for title, fill in (("Open recent", self.files.list_recent), ("Examples", self.files.list_examples)):
            self.menus.menus[title].aboutToShow.connect(partial(fill, self.menus.menus[title]))
        self.canvas.menu_wanted.connect(self.menus.pop_up)
        self.outline.menu_wanted.connect(self.menus.pop_up)
        for title in ("Model text", "Questions"):
            self.docks[title].visibilityChanged.connect(self.menus.refresh)
        for signal in (session.changed, session.saved):
            signal.connect(self._show_state)
        session.requested.connect(self._serve)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.setAcceptDrops(True)
        self._apply_theme()
        self._restore_layout()
        session.show(None)
        self.canvas.setFocus()

    @cached_property
    def model_text(self) -> "ModelText":
        from dagstudio.ui.panels.model_text import ModelText

        return ModelText(self.session)

    @cached_property
    def question_table(self) -> "QuestionTable":
        from dagstudio.ui.panels.question_table import QuestionTable

        return QuestionTable(self.session)

    def arrange_docks(self) -> None:
        self.setCorner(Qt.Corner.BottomLeftCorner, _Area.BottomDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        areas = (
            _Area.LeftDockWidgetArea,
            _Area.LeftDockWidgetArea,
            _Area.RightDockWidgetArea,
            _Area.BottomDockWidgetArea,
            _Area.BottomDockWidgetArea,
        )
        for dock, area in zip(self.docks.values(), areas, strict=True):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.setVisible(area != _Area.BottomDockWidgetArea)
        self.resizeDocks(
            [self.docks["Inspector"], self.docks["Analysis"]], [190, USUAL_WIDTH], Qt.Orientation.Horizontal
        )

        self.resizeDocks(
            [self.docks["Outline"], self.docks["Inspector"]], [260, 380], Qt.Orientation.Vertical
        )

    def _restore_layout(self) -> None:
        settings = QSettings()
        room = self.screen().availableSize()
        self.resize(room.boundedTo(QSize(1440, 900)))
        if room.height() < 960 and not settings.contains("geometry"):  # The frame needs room too.
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.arrange_docks()
        for key, restore in (("geometry", self.restoreGeometry), ("docks", self.restoreState)):
            if isinstance(saved := settings.value(key), QByteArray):
                restore(saved)

    def toggle_dock(self, title: str) -> None:
        self.docks[title].setVisible(not self.docks[title].isVisible())

    def search_outline(self) -> None:
        self.docks["Outline"].show()
        self.outline.search.setFocus()
        self.outline.search.selectAll()

    def show_task(self, title: str) -> None:
        self.docks["Analysis"].show()
        self.tasks.setCurrentIndex(self.tasks.titles.index(title))
        self.tasks.setFocus()

    def set_appearance(self, appearance: str) -> None:
        self.appearance = appearance
        QSettings().setValue("appearance", appearance)
        self._apply_theme()

    def _apply_theme(self) -> None:
        system = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
        self.session.theme = (
            DARK if (system if self.appearance == "system" else self.appearance) == "dark" else LIGHT
        )
        self.setStyleSheet("")  # A sheet freezes the palette that it finds.
        style.apply(self.session.theme)
        self.setStyleSheet(style.style_sheet(self.session.theme))
        if self.isVisible():
            self.setUpdatesEnabled(False)  # or it would be painted half in each theme
            in_turns(self, self.session.theme_changed.emit, partial(self.setUpdatesEnabled, True))
        else:
            self.session.theme_changed.emit()

    def _show_state(self) -> None:
        self.setWindowTitle(f"{self.files.name.replace('[*]', '[*][*]')}[*] — DAG Studio")
        self.setWindowModified(self.session.modified)

    def _serve(self, request: WindowRequest) -> None:
        match request:
            case Copy(text=text):
                QGuiApplication.clipboard().setText(text)
            case Choose(item=item):
                self.menus.run(item)
            case ExportPlot(plot=plot):
                self.exports.plot(plot)
            case AddColumns(columns=columns):
                self.canvas.naming.add_columns(list(columns), self.canvas.middle)
            case FitDiagram():
                self.canvas.fit_unless_busy()
            case ReloadData():
                self.session.data.reload()
            case _:
                assert_never(request)

    def open_another(self) -> "MainWindow":
        window = MainWindow()
        window.move(self.pos() + QPoint(32, 32))
        window.show()
        return window

    def show_every_exposure(self) -> None:
        self.question_table.mode.display("question")
        self.docks["Questions"].show()
        self.question_table.refresh()

    def compare_with_file(self) -> None:
        path = self.files.choose_model("Compare with")
        if path and (reading := self.files.read(path, "Compare")):
            self.compare_with(reading.document, path.stem)
            self.session.warned.emit(
                [n._replace(offers_transpose=False) for n in reading.notices], frozenset()
            )

    def compare_with(self, other: Document, name: str) -> None:
        from dagstudio.ui.panels.compare_panel import ComparePanel

        if self.session.edit("Add a version", partial(versions.take_in, other=other, name=name)):
            self.show_task("Compare")
            if isinstance(panel := self.tasks.panel("Compare"), ComparePanel):
                panel.choose(self.session.document.diagrams[-1].name)

    def show_table(self) -> None:
        from dagstudio.ui.panels.table_dialog import TableDialog

        (self.findChild(TableDialog) or TableDialog(self.session, self)).show()

    def show_preparation(self) -> None:
        from dagstudio.ui.panels.preparation_dialog import show_preparation

        show_preparation(self.session, self)

    def _keep_in_view(self) -> None:
        if self.canvas.fitted:
            self.canvas.fit()

    def unroll(self) -> None:
        from dagstudio.ui.unroll_dialog import UnrollDialog

        dialog = UnrollDialog(self, self.session.document)
        if dialog.exec():
            self.session.edit("Unroll over time", dialog.apply)
            self.canvas.fit()
        dialog.deleteLater()

    def show_help(self) -> None:
        from dagstudio.ui.help import HelpDialog

        (self.findChild(HelpDialog) or HelpDialog(self, self.menus.actions.values())).show()

    def show_about(self) -> None:
        ask(
            self,
            f"DAG Studio {__version__}\n\nAn offline editor for causal diagrams, under the MIT licence. It uses Qt under the LGPL.",
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        event.acceptProposedAction()
        QTimer.singleShot(
            0, self, partial(self.files.accept_drop, path)
        )  # A dialog now would freeze the drag's source.

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_replace():
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        settings.setValue("docks", self.saveState())
        self.autosave.stop()
        self.session.close()
        self.deleteLater()
