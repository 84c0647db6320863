"""Every command, with its menu, shortcut and enabling rule. Menus, toolbar and help are made from this."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from dagstudio.present.words import SCRIPTS
from dagstudio.project import Document, arrange
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.graph_commands import graph_commands
from dagstudio.ui.study_commands import study_commands
from dagstudio.ui.view_commands import view_commands

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


def menus(window: "MainWindow") -> Menu:
    return {
        "&File": list(_file(window)),
        "&Edit": list(_edit(window)),
        "&Graph": list(graph_commands(window)),
        "&Study": list(study_commands(window)),
        "&View": list(view_commands(window)),
        "&Teach": list(window.teaching.commands()),
        "E&xamples": [],
        "&Help": [
            Command("help", "&Guide, shortcuts and glossary", window.show_help, "F1"),
            Command("about", "&About DAG Studio", window.show_about),
        ],
    }


def _file(window: "MainWindow") -> Iterator[Command | Menu | None]:
    files, exports, session = window.files, window.exports, window.session
    unlink = partial(replace, data=None, simulation=None)

    yield Command("new", "&New", files.new, "Ctrl+N")
    yield Command("new_window", "New windo&w", window.open_another, "Ctrl+Shift+N")
    yield Command("open", "&Open…", files.choose_and_open, "Ctrl+O")
    yield {"Open &recent": []}
    yield None
    yield Command("save", "&Save", files.save, "Ctrl+S")
    yield Command("save_as", "Save &as…", files.save_as, "Ctrl+Shift+S")
    yield None
    yield Command("open_data", "Open &data…", files.choose_data, "Ctrl+D")
    yield Command(
        "relink_data",
        "Re&link the data…",
        partial(files.choose_data, True),
        "",
        lambda: session.document.data,
    )
    yield Command(
        "unlink_data",
        "&Unlink the data",
        lambda: session.edit("Unlink the data", unlink),
        "",
        lambda: session.document.source,
    )
    yield Command(
        "view_data", "&View the data…", window.show_table, "Ctrl+Shift+D", lambda: session.document.source
    )
    yield Command(
        "prepare_data",
        "Prepare the data…",
        window.show_preparation,
        "",
        lambda: session.document.data and not session.document.simulation,
    )
    yield Command(
        "simulate",
        "S&imulate from the diagram",
        session.data.simulate,
        "Ctrl+M",
        lambda: session.document.nodes,
    )
    yield None
    yield Command("export", "&Export…", exports.model, "Ctrl+E")
    yield Command("figure", "Export a &figure…", exports.figure, "Ctrl+Shift+E")
    yield Command("report", "Write a re&port…", exports.report, "Ctrl+R")
    yield Command(
        "export_data", "Export the si&mulated data…", exports.data, "", lambda: session.document.simulation
    )
    yield None
    yield Command("close", "&Close the window", window.close, "Ctrl+W")
    yield Command("quit", "&Quit", QApplication.closeAllWindows, "Ctrl+Q")


def _edit(window: "MainWindow") -> Iterator[Command | Menu | None]:
    session, editing = window.session, window.editing

    def arranged(label: str, edit: Callable[..., Document], axis: str) -> None:
        session.move_selection(label, partial(edit, axis=axis))

    def at_least(count: int) -> Callable[[], bool]:
        return lambda: len(session.nodes) >= count and session.view is None

    yield Command("undo", "Undo", partial(session.step, -1), "Ctrl+Z", lambda: session.history.undo_label)
    yield Command(
        "redo", "Redo", partial(session.step, 1), "Ctrl+Shift+Z Ctrl+Y", lambda: session.history.redo_label
    )
    yield None
    yield Command("cut", "Cu&t", editing.cut, "Ctrl+X", at_least(1))
    yield Command("copy", "&Copy as dagitty text", editing.copy, "Ctrl+C")
    yield Command("copy_image", "Copy as &image", window.exports.copy_image, "Ctrl+Shift+C")
    yield {
        "Copy as c&ode": [
            Command(f"code_{key}", title, partial(window.exports.copy_code, key))
            for key, title in SCRIPTS.items()
        ]
    }
    yield Command("paste", "&Paste", editing.paste, "Ctrl+V")
    yield Command("delete", "&Delete", editing.delete, "Del Backspace D", at_least(0))
    yield None
    yield Command("select_all", "Select &all", lambda: session.select(session.shown.nodes), "Ctrl+A")
    yield Command("next_edge", "Select the next &edge", editing.next_edge, "]")
    yield Command("find", "&Find a variable…", window.canvas.naming.find_variable, "Ctrl+F")
    yield None
    yield {
        "Alig&n": [
            Command(
                "align_row",
                "Align in a &row",
                partial(arranged, "Align", arrange.align, "y"),
                "H",
                at_least(2),
            ),
            Command(
                "align_column",
                "Align in a co&lumn",
                partial(arranged, "Align", arrange.align, "x"),
                "V",
                at_least(2),
            ),
            Command(
                "spread_row",
                "Distribute &horizontally",
                partial(arranged, "Distribute", arrange.distribute, "x"),
                "Shift+H",
                at_least(3),
            ),
            Command(
                "spread_column",
                "Distribute &vertically",
                partial(arranged, "Distribute", arrange.distribute, "y"),
                "Shift+V",
                at_least(3),
            ),
        ]
    }
