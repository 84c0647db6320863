from PySide6.QtWidgets import QApplication

from dagstudio.drawing.theme import DARK
from dagstudio.ui.teaching.presentation import Presentation
from tests.ui.user import PATIENCE

MODEL = "dag { X [exposure] Y [outcome] X <- Z -> Y X -> Y }"


def test_a_change_of_theme_is_painted_only_once_it_is_whole(user):
    user.load(MODEL)
    user.window.set_appearance("dark")
    assert not user.window.updatesEnabled()
    user.qtbot.waitUntil(user.window.updatesEnabled, timeout=PATIENCE)
    assert user.canvas.diagram.backgroundBrush().color().name() == DARK.paper.lower()


def test_a_presentation_reuses_the_shapes_of_the_editor(user):
    user.load(MODEL)
    user.press("F5")
    show = user.window.findChild(Presentation)
    user.qtbot.waitUntil(lambda: QApplication.activeWindow() is show, timeout=PATIENCE)
    ours, theirs = show.stage.diagram.geometry.edges, user.canvas.diagram.geometry.edges
    assert len(ours) == 3 and all(ours[edge] is theirs[edge] for edge in ours)
