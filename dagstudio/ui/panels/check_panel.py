"""The Check panel."""

from dataclasses import replace
from functools import partial

from dagstudio.jobs import work
from dagstudio.present.words import TEST_TITLES
from dagstudio.ui.panels.live_panel import LivePanel, on_data
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import Choice, form, holding


def check_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Check")
    test = Choice(
        "Test",
        {None: "Whichever suits the columns", **TEST_TITLES},
        lambda chosen: session.edit("Change the test", partial(replace, test=chosen)),
    )
    test.display(session.document.test)
    session.changed.connect(lambda: test.display(session.document.test))
    panel.offer({"Check": on_data(session, work.check_rows, [holding(form({"Test": test}, margin=8))])})
    return panel
