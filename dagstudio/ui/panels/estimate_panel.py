"""The Estimate panel."""

from functools import partial
from typing import Any

from dagstudio.jobs import work
from dagstudio.ui.fields import ESTIMAND, Fields
from dagstudio.ui.panels.estimate_settings import settings_button, variable_titles
from dagstudio.ui.panels.follow_up_fields import follow_up_line
from dagstudio.ui.panels.live_panel import LivePanel, on_data
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import form, holding, row

_TARGETS = {
    "all": "Everyone",
    "treated": "The treated",
    "overlap": "The overlap",
}


def _ways_to_divide(session: Session) -> dict[Any, str]:
    """The variables whose columns have levels. One that follows the exposure is refused, with the reason."""
    data, graph = session.data, session.document.graph
    unfit = (graph.roles.exposures | graph.roles.outcomes | graph.roles.latent).union(graph.indicated)
    summaries = data.description.columns if data.description else ()
    without_levels = {one.name for one in summaries if not one.levels}
    return {
        name: title
        for name, title in variable_titles(session, "Nothing").items()
        if name not in unfit and data.bound.get(name) not in without_levels
    }


def estimate_panel(session: Session) -> LivePanel:
    panel = LivePanel(session, "Estimate")
    estimand = Fields(session, ESTIMAND)
    target = estimand.choice("target", _TARGETS, "Effect in")
    target.setToolTip(
        "Whom the effect is averaged over. The overlap is those who could have had either exposure."
    )
    subgroups = estimand.choice("by", partial(_ways_to_divide, session), "Subgroups by")
    line = row(form({"In": target}), form({"By": subgroups}), settings_button(panel, session), margin=8)
    controls = [holding(line), follow_up_line(session, estimand)]
    panel.offer(
        {
            "Effect": on_data(session, work.effect_rows, controls),
            "Table 1": on_data(session, work.participant_rows, controls),
            "Diagnostics": on_data(session, work.diagnostic_rows, controls),
            "Sensitivity": on_data(session, work.sensitivity_rows, controls),
        }
    )
    return panel
