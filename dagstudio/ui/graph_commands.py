"""The Graph menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from dagstudio.graph import Kind, Role
from dagstudio.project import connecting, edits
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.grouping import Grouping
from dagstudio.ui.panels.inspector import KIND_TITLES, ROLE_TITLES, retype_selection

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow

_ROLE_KEYS = {Role.EXPOSURE: "E", Role.OUTCOME: "O", Role.ADJUSTED: "A", Role.LATENT: "U", Role.SELECTED: "S"}


def graph_commands(window: "MainWindow") -> Iterator[Command | Menu | None]:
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
