"""Opening, saving and exporting, without ever losing work unasked."""

from collections.abc import Callable, Iterable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QWidget

from dagstudio import formats
from dagstudio.disk import file_stamp, refuse_overwrite, same_file
from dagstudio.formats.choice import Reading
from dagstudio.formats.files import holds_a_model, offers_in_file, spare_linked_data
from dagstudio.formats.table import NATIVE, SCRIPT_EXTENSIONS, Format, by_extension
from dagstudio.graph import DagStudioError
from dagstudio.graph.errors import joined
from dagstudio.present.actions import (
    Choose,
    MenuItem,
)
from dagstudio.project import Document
from dagstudio.tables.formats import DATA_FORMATS, READERS
from dagstudio.ui.diagram_chooser import chosen_reading
from dagstudio.ui.session import Origin, Session, open_sessions
from dagstudio.ui.waiting import Cancelled, wait_for
from dagstudio.ui.widgets import ask, mnemonic_free

Result = TypeVar("Result")

_RECENT = 10
# By the number of the first example under each.
_EXAMPLE_HEADINGS = {
    "01": "Start here",
    "02": "One idea each",
    "13": "Real studies",
    "15": "Kinds of analysis",
}
_SMALL_GRAPH = 200_000  # bytes
QUICK = 200  # bytes of a model that can be read and laid out with no noticeable pause
LAYOUT_PATIENCE = 1500  # milliseconds; a usual layout ends before a dialog could be read
_QUICK_DOCUMENT = 8_000  # Our own files need no layout.


def examples() -> list[Path]:
    return sorted(Path(str(files("dagstudio.resources") / "examples")).glob("*.dagstudio"))


def file_filter(entry: Format) -> str:
    return f"{entry.title} ({' '.join('*' + extension for extension in entry.extensions)})"


def _version(path: Path) -> tuple[int, int] | None:
    """Not the whole stamp, which a backup or a change of permissions alters too."""
    stamp = file_stamp(path)
    return (stamp.modified, stamp.size) if stamp else None


def heavy(parent: QWidget, session: Session, work: Callable[[], Result], large: bool) -> Result:
    return (
        wait_for(parent, session.worker, "Arranging the diagram…", work, LAYOUT_PATIENCE) if large else work()
    )


def choose_file(
    parent: QWidget, title: str, filters: Iterable[str], suggestion: str = "", beside: Path | None = None
) -> Path | None:
    """With a suggested name, a file to write. Its extension follows the chosen filter."""
    settings = QSettings()
    folder = beside.parent if beside else settings.value("folder", str(Path.home()))
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setNameFilters(list(filters))

    def follow(chosen: str) -> None:
        dialog.setDefaultSuffix(chosen.partition("(*.")[2].split(")")[0].split(" ")[0])

    if suggestion:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.filterSelected.connect(follow)
        follow(dialog.selectedNameFilter())
        dialog.selectFile(suggestion)
    else:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        settings.setValue("folder", str(path.parent))
    return path


class Files:
    def __init__(self, window: QWidget, session: Session, new_window: Callable[[], "Files"]) -> None:
        self._window, self._session, self._new_window = window, session, new_window

    @property
    def name(self) -> str:
        return self._session.path.name if self._session.path else self._session.document.title or "Untitled"

    @property
    def stem(self) -> str:
        name = self._session.path.stem if self._session.path else self.name
        return "".join(character if character.isalnum() or character in " -_" else "_" for character in name)

    def may_replace(self) -> bool:
        """Asks about unsaved changes."""
        self.finish_typing()
        if self._session.unapplied_text is not None and not ask(
            self._window, "The model text holds typing that is not in the diagram yet.", "Discard the typing"
        ):
            return False
        if not self._session.modified:
            return True
        answer = ask(self._window, f"Save the changes to “{self.name}”?", "Save", "Discard")
        return self.save() if answer == "Save" else answer == "Discard"

    def finish_typing(self) -> None:
        if focused := QApplication.focusWidget():
            focused.clearFocus()
            focused.setFocus()

    def new(self) -> None:
        if self.may_replace():
            self._session.load(Document())

    def choose_model(self, title: str) -> Path | None:
        readable = [entry for entry in formats.FORMATS.values() if entry.signature]
        patterns = " ".join("*" + extension for entry in readable for extension in entry.extensions)
        scripts = " ".join("*" + extension for extension in (*SCRIPT_EXTENSIONS, ".R", ".Rmd"))
        filters = [
            f"Models ({patterns} {scripts})",
            f"Scripts and notebooks ({scripts})",
            *map(file_filter, readable),
        ]
        return choose_file(self._window, title, [*filters, "All files (*)"])

    def choose_and_open(self) -> None:
        if path := self.choose_model("Open"):
            self.accept_drop(path)

    def read(self, path: Path, verb: str) -> Reading | None:
        """None if it fails, which is then explained, or if the user cancels."""
        try:
            quick = _QUICK_DOCUMENT if by_extension(path) is NATIVE else QUICK
            large = path.is_file() and path.stat().st_size > quick
            offers = heavy(self._window, self._session, partial(offers_in_file, path), large)
            return chosen_reading(self._window, offers, verb)
        except Cancelled:
            return None
        except DagStudioError as error:
            ask(self._window, f"The file could not be opened.\n\n{error}")
            return None

    def open(self, path: Path, as_example: bool = False) -> None:
        """In a new window, unless this one holds no work. A file is never open in two."""
        holder = next((one for one in open_sessions() if same_file(path, one.path)), None)
        if holder and holder is not self._session and isinstance(window := holder.parent(), QWidget):
            window.raise_()
            window.activateWindow()
            holder.notified.emit(f"“{path.name}” is already open in this window.")
            return
        if holder and not self.may_replace():  # Opening it again goes back to what is saved.
            return
        version = _version(path)
        if (reading := self.read(path, "Open")) is None:
            return
        self.finish_typing()
        session = self._session if holder or self._is_spare else self._new_window()._session
        origin = Origin(str(path.absolute()), by_extension(path) is NATIVE, version)
        session.load(reading.document, None if as_example else origin)
        session.warned.emit(reading.notices, frozenset(reading.document.nodes))
        if not as_example:
            self._remember(path)

    @property
    def _is_spare(self) -> bool:
        """It is blank, or shows an example as it came."""
        session = self._session
        return session.origin is None and not session.modified and session.unapplied_text is None

    def save(self) -> bool:
        origin = self._session.origin
        if origin is None or not origin.ours:
            return self.save_as()
        path = Path(origin.path)
        if _version(path) not in (origin.version, None):
            answer = ask(
                self._window, f"“{path.name}” has been changed outside this window.", "Save as…", "Overwrite"
            )
            if answer != "Overwrite":
                return answer is not None and self.save_as()
        return self._save_to(path)

    def save_as(self) -> bool:
        filters = [file_filter(entry) for entry in formats.WRITABLE.values() if entry.signature]
        path = choose_file(self._window, "Save as", filters, self.stem, self._session.path)
        return path is not None and self._save_to(path)

    def save_copy(self, document: Document, title: str, suggestion: str) -> Path | None:
        """Writes another document as a project file, and leaves this window's own file as it is."""
        path = choose_file(self._window, title, [file_filter(NATIVE)], suggestion, self._session.path)
        if path is None or self.protects(path):
            return None
        if by_extension(path) is not NATIVE:
            ask(self._window, "Nothing was written. End the name in .dagstudio.")
            return None
        return path if self._write(document, path) else None

    def _save_to(self, path: Path) -> bool:
        self.finish_typing()
        entry = by_extension(path)
        if self.protects(path, saving=True):
            return False
        if entry is None or entry.signature is None:
            ask(
                self._window,
                f"“{path.name}” could not be opened again. End the name in .dagstudio, or use Export for a picture.",
            )
            return False
        if lost := entry.losses(self._session.document):
            question = f"{entry.title} cannot hold {joined(lost)}. A .dagstudio file keeps everything."
            if ask(self._window, question, "Save anyway") is None:
                return False
        if not self._write(self._session.document, path):
            return False
        self._session.mark_saved(Origin(str(path), True, _version(path)))
        self._remember(path)
        return True

    def protects(self, path: Path, saving: bool = False) -> bool:
        """Whether writing there must be refused, which it then explains. Only saving replaces our own file."""
        try:
            for session in open_sessions():
                spare_linked_data(session.document, path)
                if (origin := session.origin) is None:
                    continue
                if not origin.ours:
                    refuse_overwrite(path, origin.path, "the file that an open diagram came from")
                elif not (saving and session is self._session):
                    refuse_overwrite(path, origin.path, "an open document")
        except DagStudioError as refusal:
            ask(self._window, str(refusal))
            return True
        return False

    def choose_data(self, relink: bool = False) -> None:
        filters = [
            f"{title} ({' '.join('*' + ending for ending in endings)})"
            for title, (endings, _) in DATA_FORMATS.items()
        ]
        everything = f"Data ({' '.join('*' + ending for ending in READERS)} *.RData)"
        if path := choose_file(self._window, "Open data", [everything, *filters, "All files (*)"]):
            self._link(path, relink)

    def _link(self, path: Path, relink: bool = False) -> None:
        self._session.data.link(path, relink)
        self._session.perform(Choose("", MenuItem.DATA_PANEL))

    def accept_drop(self, path: Path) -> None:
        """A CSV or text file may hold either a graph or data."""
        is_data = path.suffix.lower() in READERS and path.is_file()
        if is_data and by_extension(path) and path.stat().st_size < _SMALL_GRAPH:
            is_data = not holds_a_model(path)
        self._link(path) if is_data else self.open(path)

    def _write(self, document: Document, path: Path) -> bool:
        try:
            formats.write(document, path)
        except DagStudioError as error:
            ask(self._window, f"Nothing was written, and your work is still open.\n\n{error}")
            return False
        return True

    def recent(self) -> list[Path]:
        paths: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
        return [Path(path) for path in paths]

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent()])
        QSettings().setValue("recent", [str(entry) for entry in paths][:_RECENT])

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self.recent():
            menu.addAction(mnemonic_free(f"{path.name}  —  {path.parent}"), partial(self.open, path))
        if menu.isEmpty():
            menu.addAction("No recent files").setEnabled(False)

    def list_examples(self, menu: QMenu) -> None:
        for path in examples() if menu.isEmpty() else ():
            if heading := _EXAMPLE_HEADINGS.get(path.name.partition("-")[0]):
                menu.addSection(heading)
            menu.addAction(mnemonic_free(formats.read(path).title), partial(self.open, path, True))
