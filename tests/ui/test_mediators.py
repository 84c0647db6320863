"""Direct and indirect effects in the window."""

from PySide6.QtWidgets import QApplication

from dagstudio.drawing.figure import statuses
from dagstudio.drawing.paint import Status

WITNESS = "dag { x [exposure, family=binary] y [outcome] x -> w -> m -> y  w -> y  x -> {m y}  m <- c -> y }"


def drawn(user):
    found = statuses(user.session.shown, user.session.causal.colouring)
    return {f"{edge.tail}{edge.head}": status for edge, status in found.items()}


def test_the_bar_asks_for_mediators_and_offers_a_way_past_a_witness(user):
    user.load(WITNESS)
    bar = user.window.question_bar
    assert not bar.mediators.isVisible()
    user.choose("Effect", "Natural indirect")
    assert "m ← c → y is open" in user.verdict
    assert set(bar.mediators.options()) == {"m", "w"}
    user.pick("Mediators", "m")
    assert "w is a recanting witness" in user.verdict
    assert [drawn(user)[edge] for edge in ("xy", "xm", "xw", "cm")] == [
        Status.DIRECT,
        Status.INDIRECT,
        Status.DIRECT_AND_INDIRECT,
        Status.BIASING,
    ]
    assert "indirect path" in user.window.legend.accessibleDescription()
    user.task("Identify")
    user.row("w is a recanting witness")
    user.push("Use interventional effects")
    user.push("Adjust for c")
    assert "identifies the interventional direct and indirect effects through m" in user.verdict
    user.task("Paths")
    user.row("Direct paths (2)")
    user.row("Indirect paths (2)")
    user.press("Ctrl+Z", "Ctrl+Z")
    QApplication.processEvents()
    assert bar.effect.currentText() == "Natural indirect"
    user.push("Add w as a mediator")
    assert bar.mediators.names == ("m", "w")


def test_simulated_data_show_each_part_beside_the_truth(user):
    user.load(WITNESS.replace("w -> y", ""))
    user.choose("Effect", "Natural direct")
    user.task("Data", "Simulate")
    user.push("Simulate data")
    user.task("Estimate")
    user.row("The natural direct effect of x")
    user.row("The true effects are")
    user.row("Effects (3)")
