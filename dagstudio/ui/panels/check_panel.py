"""The Check panel."""

from dataclasses import replace
from functools import partial

from dagstudio.jobs import work
from dagstudio.present.words import TEST_TITLES
from dagstudio.ui.panels.live_panel import LivePanel, on_data
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, column, form, holding


def _unless_default(test: str | None) -> str | None:
    return None if test == "flexible" else test


def check_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Check")
    test = Choice(
        "Test",
        {_unless_default(name): title for name, title in TEST_TITLES.items()},
        lambda chosen: session.edit("Change the test", partial(replace, test=chosen)),
    )
    chooser = holding(form({"Test": test}, margin=8))

    def follow() -> None:
        """The default suits any data, so the choice shows only once the Study menu has changed it."""
        test.display(_unless_default(session.document.test))
        chooser.setVisible(test.value is not None)

    session.changed.connect(follow)
    panel.offer({"Check": on_data(session, work.check_rows, [holding(column(chooser))])})
    follow()
    return panel
