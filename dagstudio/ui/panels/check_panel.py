"""The Check panel."""

from dataclasses import replace
from functools import partial

from dagstudio.jobs import work
from dagstudio.present.words import TEST_TITLES
from dagstudio.ui.panels.live_panel import LivePanel, on_data
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, form, holding


def _unless_default(test: str | None) -> str | None:
    return None if test == "flexible" else test


def check_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Check")
    test = Choice(
        "Test",
        {_unless_default(name): title for name, title in TEST_TITLES.items()},
        lambda chosen: session.edit("Change the test", partial(replace, test=chosen)),
    )
    test.display(_unless_default(session.document.test))
    session.changed.connect(lambda: test.display(_unless_default(session.document.test)))
    panel.offer({"Check": on_data(session, work.check_rows, [holding(form({"Test": test}, margin=8))])})
    return panel
