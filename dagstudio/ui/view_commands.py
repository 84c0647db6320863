"""The View menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from dagstudio.present.views import VIEWS
from dagstudio.ui import focusing
from dagstudio.ui.canvas.picking import Tool
from dagstudio.ui.command import Command, Menu

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


def view_commands(window: "MainWindow") -> Iterator[Command | Menu | None]:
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
