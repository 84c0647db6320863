"""Exposures at several times, in the window."""

from dagstudio.ui.panels.sequence_field import SequenceField
from tests.present.test_sequential import TEXT


def test_from_the_verdict_to_a_chosen_sequence(user):
    user.load(TEXT)
    assert "g-formula" in user.verdict
    user.push("See how")
    user.row("no back door is open from b")
    user.session.data.simulate()
    user.task("Estimate")
    user.row("always 1 against always 0")
    user.push("Settings…")
    user.choose("Sequence: b", "0")
    assert user.session.document.question.estimand.sequence == (("b", "0"),)
    user.row("a (1 against 0) and b (0 against 0)")
    user.find("Sequence: b").window().close()
    user.activate()
    user.press("Ctrl+Z")
    user.task("Estimate", "Diagnostics")
    user.row("overlap at every time")


def test_one_exposure_has_no_sequence_to_choose(user):
    user.load("x [e] y [o] x -> y")
    user.session.data.simulate()
    user.task("Estimate")
    user.row("per unit")
    user.push("Settings…")
    field = user.window.findChild(SequenceField)
    assert field.window().isVisible() and not field.isVisible()
