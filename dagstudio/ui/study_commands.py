"""The Study menu."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, get_args

from dagstudio.project.question import Effect, effect_name
from dagstudio.ui.asking_commands import asking_commands
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.discovery_commands import discovery_commands

if TYPE_CHECKING:
    from dagstudio.ui.window import MainWindow


def study_commands(window: "MainWindow") -> Iterator[Command | Menu | None]:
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
