"""Every command, with its menu, shortcut and enabling rule. Menus, toolbar and help are made from this."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, get_args

from PySide6.QtWidgets import QApplication

from dagstudio.graph import Kind, Role
from dagstudio.present.views import VIEWS
from dagstudio.present.words import SCRIPTS
from dagstudio.project import Document, arrange, connecting, edits
from dagstudio.project.question import Effect, effect_name
from dagstudio.ui import focusing
from dagstudio.ui.asking_commands import asking_commands
from dagstudio.ui.canvas.picking import Tool
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.discovery_commands import discovery_commands
from dagstudio.ui.grouping import Grouping
from dagstudio.ui.panels.inspector import KIND_TITLES, ROLE_TITLES, retype_selection

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow

_ROLE_KEYS = {Role.EXPOSURE: "E", Role.OUTCOME: "O", Role.ADJUSTED: "A", Role.LATENT: "U", Role.SELECTED: "S"}


def menus(window: "MainWindow") -> Menu:
    return {
        "&File": list(_file(window)),
        "&Edit": list(_edit(window)),
        "&Graph": list(_graph(window)),
        "&Study": list(_study(window)),
        "&View": list(_view(window)),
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


def _graph(window: "MainWindow") -> Iterator[Command | Menu | None]:
    session, editing, canvas = window.session, window.editing, window.canvas

    def editable() -> bool:
        return session.view is None

    def on_edges() -> bool:
        return bool(session.edges) and editable()

    def holds(role: Role) -> bool:
        return bool(session.nodes) and session.nodes <= session.document.graph.roles.holders(role)

    def confound_the_rest() -> None:
        if session.edit("Make confounders", connecting.confound_the_rest):
            session.select(())
            editing.lay_out("auto")

    yield Command("add", "&New variable", editing.new_variable, "N", editable)
    yield Command(
        "annotate", "New &annotation", lambda: canvas.naming.annotate(canvas.insertion_point()), "T", editable
    )
    yield Command("rename", "Rena&me", editing.rename, "F2 R", editable)
    yield Command("connect", "Arrow &to…", partial(editing.connect_to, Kind.DIRECTED), "C", editable)
    yield Command(
        "confound", "&Bidirected edge to…", partial(editing.connect_to, Kind.BIDIRECTED), "Shift+C", editable
    )
    yield Command("confounders", "Make con&founders of the question", editing.confound, "K", editable)
    yield Command(
        "confound_loose",
        "Make confounders of those with no arrows",
        confound_the_rest,
        "",
        lambda: editable() and connecting.awaiting_arrows(session.document.graph),
    )
    yield Command("why_missing", "&Why is it missing?", editing.ask_why_missing, "Shift+M", editable)
    yield {"Grou&ps": list(Grouping(canvas).commands())}
    yield Command(
        "merge",
        "Mer&ge the selected variables",
        editing.merge,
        "",
        lambda: len(session.nodes) > 1 and editable(),
    )
    yield None
    for role, title in ROLE_TITLES.items():
        yield Command(
            role, title, partial(editing.toggle_role, role), _ROLE_KEYS[role], editable, partial(holds, role)
        )
    yield Command(
        "unadjust",
        "Adjust for nothing",
        lambda: session.edit("Adjust for nothing", partial(edits.adjust_for, names=())),
        "Shift+A",
        editable,
    )
    yield Command(
        "fix",
        "Apply the suggested fi&x",
        window.verdict.buttons[0].click,
        "Ctrl+Return",
        lambda: window.verdict.shown.actions,
    )
    yield None
    yield {
        "&Edge": [
            Command("reverse", "&Reverse edge", editing.reverse, "X", on_edges),
            Command(
                "split",
                "&Split edge with a variable",
                lambda: canvas.naming.split(min(session.edges)),
                "M",
                on_edges,
            ),
            Command(
                "require", "Require in discovery", partial(editing.set_knowledge, "required"), "", on_edges
            ),
            Command(
                "prohibit", "Forbid in discovery", partial(editing.set_knowledge, "forbidden"), "", on_edges
            ),
            Command("straighten", "Reset &curve", editing.straighten, "", on_edges),
            {
                "Edge &kind": [
                    Command(kind, title, partial(retype_selection, session, kind), "", on_edges)
                    for kind, title in KIND_TITLES.items()
                ]
            },
        ]
    }
    yield Command("layout", "&Lay out", partial(editing.lay_out, "auto"), "L", editable)
    yield {
        "Lay out in a &direction": [
            Command(
                "layout_right", "Lay out left to &right", partial(editing.lay_out, "right"), "", editable
            ),
            Command(
                "layout_down", "Lay out top &down", partial(editing.lay_out, "down"), "Shift+L", editable
            ),
        ]
    }
    yield Command("unroll", "&Unroll over time…", window.unroll, "", lambda: session.document.edges)


def _study(window: "MainWindow") -> Iterator[Command | Menu | None]:
    session, questions, versions = window.session, window.question_bar, window.version_bar

    def asks_for(effect: str) -> bool:
        return session.document.question.estimand.effect == effect

    def several_versions() -> bool:
        return len(session.document.diagrams) > 1

    yield from questions.commands()
    yield Command("duplicate_question", "&Duplicate the question", questions.duplicate)
    yield Command("rename_question", "Na&me the question…", questions.rename)
    yield Command("remove_question", "Delete the question", questions.remove)
    yield Command(
        "next_question",
        "Ne&xt question",
        partial(questions.step, 1),
        "Ctrl+]",
        lambda: len(session.document.questions) > 1,
    )
    yield {
        "&Kind of effect": [
            Command(
                effect,
                f"{effect_name(effect).capitalize()} effect",
                partial(questions.set_effect, effect),
                checked=partial(asks_for, effect),
            )
            for effect in get_args(Effect)
        ]
    }
    yield Command("mediators", "Choose the mediators…", questions.choose_mediators)
    yield None
    yield from asking_commands(window)
    yield from discovery_commands(window)
    yield None
    table = window.docks["Questions"]
    yield Command(
        "questions",
        "&All questions",
        partial(window.toggle_dock, "Questions"),
        "Ctrl+L",
        checked=table.isVisible,
    )
    yield Command("every_exposure", "&Every variable as the exposure", window.show_every_exposure)
    yield None
    yield Command("duplicate_version", "Duplicate this &version…", versions.duplicate)
    yield Command("rename_version", "Name this version…", versions.rename)
    yield Command("remove_version", "Delete this version", versions.remove, "", several_versions)
    yield Command("next_version", "Next version", partial(versions.step, 1), "Ctrl+[", several_versions)
    yield Command("compare_file", "&Compare with a file…", window.compare_with_file)


def _view(window: "MainWindow") -> Iterator[Command | Menu | None]:
    session, canvas = window.session, window.canvas

    def in_use(tool: Tool) -> bool:
        return canvas.tool is tool

    def is_chosen(theme: str) -> bool:
        return window.appearance == theme

    yield Command("zoom_in", "Zoom &in", partial(canvas.zoom_by, 1.25), "Ctrl++ Ctrl+= +")
    yield Command("zoom_out", "Zoom &out", partial(canvas.zoom_by, 0.8), "Ctrl+- -")
    yield Command("zoom_reset", "&Actual size", lambda: canvas.zoom_by(1 / canvas.zoom), "Ctrl+0")
    yield Command("fit", "&Fit", canvas.fit, "F")
    yield None
    yield {"Foc&us": list(focusing.commands(session))}
    views: list[Command | Menu | None] = [
        Command(f"view_{key}", title, partial(window.editing.show_view, key))
        for key, (title, _, _) in VIEWS.items()
    ]
    yield {
        "&Derived graph": [
            *views,
            None,
            Command(
                "leave_view", "Back to my diagram", partial(session.show, None), "Esc", lambda: session.view
            ),
        ]
    }
    yield {
        "Tool": [
            Command(
                tool.value,
                f"{tool.value.capitalize()} tool",
                partial(canvas.use, tool),
                str(number),
                checked=partial(in_use, tool),
            )
            for number, tool in enumerate(Tool, 1)
        ]
    }
    yield {
        "&Go to": [
            Command("focus_canvas", "The &canvas", canvas.setFocus, "F6"),
            Command("outline", "The outline's &search", window.search_outline, "Ctrl+Shift+F"),
            *(
                Command(title.lower(), f"{title} panel", partial(window.show_task, title), f"Ctrl+{number}")
                for number, title in enumerate(window.tasks.titles, 1)
            ),
        ]
    }
    yield None
    yield Command(
        "text",
        "Model &text",
        partial(window.toggle_dock, "Model text"),
        "Ctrl+T",
        None,
        window.docks["Model text"].isVisible,
    )
    yield Command(
        "legend",
        "&Legend",
        lambda: window.legend.setVisible(window.legend.isHidden()),
        "",
        None,
        lambda: not window.legend.isHidden(),
    )
    yield Command(
        "coefficients", "C&oefficients", session.show_coefficients, "B", None, lambda: session.coefficients
    )
    yield Command(
        "widen",
        "&Widen the panel",
        window.tasks.toggle_width,
        "Ctrl+Shift+W",
        checked=lambda: window.tasks.is_wide,
    )
    yield Command("reset_docks", "&Reset the panels", window.arrange_docks)
    yield {
        "A&ppearance": [
            Command(theme, title, partial(window.set_appearance, theme), "", None, partial(is_chosen, theme))
            for theme, title in (("system", "Follow the system"), ("light", "&Light"), ("dark", "&Dark"))
        ]
    }
