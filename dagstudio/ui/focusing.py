"""The commands that dim or hide part of the diagram."""

from collections.abc import Iterator
from functools import partial

from dagstudio.project.focus import Focus, Subject
from dagstudio.project.settings import revised
from dagstudio.ui.command import Command, Menu
from dagstudio.ui.session import Session

_SUBJECTS: dict[Subject, tuple[str, str]] = {
    "all": ("&Everything", ""),
    "question": ("What bears on the &question", "Q"),
    "open": ("The &open paths", "P"),
    "neighbours": ("This variable's &neighbours", "W"),
}


def commands(session: Session) -> Iterator[Command | Menu | None]:
    def is_on(subject: Subject) -> bool:
        return session.focus.on == subject

    for subject, (title, key) in _SUBJECTS.items():
        yield Command(
            f"focus_{subject}", title, partial(_toggle, session, subject), key, None, partial(is_on, subject)
        )
    yield None
    yield Command(
        "focus_hides",
        "&Hide the rest, instead of dimming it",
        lambda: session.set_focus(revised(session.focus, hide=not session.focus.hide)),
        "Shift+Q",
        checked=lambda: session.focus.hide,
    )


def _toggle(session: Session, subject: Subject) -> None:
    """Choosing the same focus again ends it."""
    roles, now = session.shown.graph.roles, session.focus
    wanted = Focus(subject, tuple(sorted(session.targets)) if subject == "neighbours" else (), now.hide)
    if wanted == now or (subject == now.on and not wanted.around):
        session.set_focus(Focus(hide=now.hide))
    elif subject == "neighbours" and not wanted.around:
        session.notified.emit("Point at a variable, or select one, first.")
    elif subject in ("question", "open") and not (roles.exposures and roles.outcomes):
        session.notified.emit("Choose an exposure and an outcome first.")
    else:
        session.set_focus(wanted)
