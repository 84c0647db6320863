"""The main window: puts the parts together."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from dagstudio import __version__
from dagstudio.drawing.theme import DARK, LIGHT
from dagstudio.present.rows import Copy, Request
from dagstudio.ui import commands, style
from dagstudio.ui.canvas.legend import LegendStrip
from dagstudio.ui.canvas.view import Canvas
from dagstudio.ui.editing import Editing
from dagstudio.ui.exports import Exports
from dagstudio.ui.files import Files
from dagstudio.ui.help import HelpDialog
from dagstudio.ui.menus import Menus
from dagstudio.ui.notice_bar import NoticeBar
from dagstudio.ui.panels.inspector import Inspector
from dagstudio.ui.panels.model_text import ModelText
from dagstudio.ui.panels.palette import Palette
from dagstudio.ui.panels.table_dialog import TableDialog
from dagstudio.ui.recovery import Autosave
from dagstudio.ui.session import Session
from dagstudio.ui.tasks import Tasks
from dagstudio.ui.unroll_dialog import UnrollDialog
from dagstudio.ui.verdict_bar import VerdictBar
from dagstudio.ui.widgets import Choice, ask, column, holding

_Area = Qt.DockWidgetArea


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        session = self.session = Session(self)
        self.canvas, self.verdict, self.legend = Canvas(session), VerdictBar(session), LegendStrip(session)
        self.files, self.editing, self.autosave = (
            Files(self, session),
            Editing(self.canvas),
            Autosave(session, self),
        )
        self.tasks, self.inspector, self.model_text = Tasks(session), Inspector(session), ModelText(session)
        self.exports = Exports(self, session, self.files)
        self.notices = NoticeBar(session)
        layout = column(self.verdict, self.notices, self.canvas, self.legend, spacing=0)
        layout.setStretchFactor(self.canvas, 1)
        self.setCentralWidget(holding(layout))
        contents = {
            "Palette": Palette(self.canvas),
            "Inspector": self.inspector,
            "Analysis": self.tasks,
            "Model text": self.model_text,
        }
        self.docks = {title: self._dock(title, widget) for title, widget in contents.items()}
        self.appearance = str(QSettings().value("appearance", "system"))
        self.menus = Menus(self, session, commands.menus(self))
        self.effect = Choice(
            "Effect", {"total": "Total effect", "direct": "Direct effect"}, self.editing.set_effect
        )
        self.effect.setMinimumContentsLength(11)
        self.menus.toolbar.addSeparator()
        self.menus.toolbar.addWidget(self.effect)
        for title, fill in (("Open recent", self.files.list_recent), ("Examples", self.files.list_examples)):
            self.menus.menus[title].aboutToShow.connect(partial(fill, self.menus.menus[title]))
        self.canvas.menu_wanted.connect(self.menus.pop_up)
        self.docks["Model text"].visibilityChanged.connect(self.menus.refresh)
        for signal in (session.changed, session.saved):
            signal.connect(self._show_state)
        session.requested.connect(self._serve)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.setAcceptDrops(True)
        self._apply_theme()
        self._restore_layout()
        session.show(None)
        self.canvas.setFocus()

    def _dock(self, title: str, widget: QWidget) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(widget)
        return dock

    def arrange_docks(self) -> None:
        self.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        areas = (
            _Area.LeftDockWidgetArea,
            _Area.LeftDockWidgetArea,
            _Area.RightDockWidgetArea,
            _Area.BottomDockWidgetArea,
        )
        for dock, area in zip(self.docks.values(), areas, strict=True):
            dock.setFloating(False)
            self.addDockWidget(area, dock)
            dock.setVisible(area != _Area.BottomDockWidgetArea)
        self.resizeDocks(
            [self.docks["Inspector"], self.docks["Analysis"]], [190, 410], Qt.Orientation.Horizontal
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
        self.session.theme_changed.emit()

    def _show_state(self) -> None:
        self.setWindowTitle(f"{self.files.name.replace('[*]', '[*][*]')}[*] — DAG Studio")
        self.setWindowModified(self.session.modified)
        self.effect.display(self.session.document.study.effect)

    def _serve(self, request: Copy | Request) -> None:
        if isinstance(request, Copy):
            QGuiApplication.clipboard().setText(request.text)
        elif request.kind == "command":
            self.menus.run(request.value)
        elif request.kind == "reveal":
            self.canvas.fit_unless_busy()
        elif request.kind == "plot":
            self.exports.plot(request.value)
        elif request.kind == "columns":
            self.canvas.naming.add_columns(request.value, self.canvas.middle)

    def show_table(self) -> None:
        (self.findChild(TableDialog) or TableDialog(self.session, self)).show()

    def unroll(self) -> None:
        dialog = UnrollDialog(self, self.session.document)
        if dialog.exec():
            self.session.edit("Unroll over time", lambda _: dialog.unrolled)
            self.canvas.fit()
        dialog.deleteLater()

    def show_help(self) -> None:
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
