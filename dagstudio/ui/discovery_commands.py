"""The menu items for discovery, and for the test that Check uses."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from dagstudio.present.words import TEST_TITLES
from dagstudio.ui.command import Command, Menu

if TYPE_CHECKING:
    from dagstudio.ui.panels.discover_panel import DiscoverPanel
    from dagstudio.ui.window import MainWindow


def discovery_commands(window: "MainWindow") -> Iterator[Menu]:
    session = window.session

    def panel() -> "DiscoverPanel":
        window.show_task("Discover")
        return cast("DiscoverPanel", window.tasks.panel("Discover"))

    def has_data() -> bool:
        return session.document.source is not None

    def use_test(name: str) -> None:
        session.edit("Change the test", partial(replace, test=None if name == "flexible" else name))

    def is_used(name: str) -> bool:
        return (session.document.test or "flexible") == name

    yield {
        "Disc&overy": [
            Command("search", "&Run a search", lambda: panel().run(), "", has_data),
            Command("stability", "Run with s&tability", lambda: panel().run_with_stability(), "", has_data),
            None,
            Command("knowledge", "&What is known…", lambda: panel().ask_what_is_known(), "", has_data),
            Command("experiments", "&Experiments…", lambda: panel().experiments.dialog.show(), "", has_data),
            Command("search_settings", "&Settings…", lambda: panel().settings_dialog.show()),
        ]
    }
    yield {
        "Test for Check": [
            Command(f"test_{name}", title, partial(use_test, name), checked=partial(is_used, name))
            for name, title in TEST_TITLES.items()
        ]
    }
