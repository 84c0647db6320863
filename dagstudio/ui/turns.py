"""Work that only the window's thread can do, split so that no part of it stalls the window."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

_NAME = "turn"
_PAUSE = 4  # milliseconds; with none, a step would share its turn with the events that the last one posted


def in_turns(widget: QWidget, *steps: Callable[[], object]) -> None:
    """Each step has a later turn of the event loop to itself. Those left are dropped if the widget is deleted."""
    if not steps:
        return

    def take_step() -> None:
        timer.deleteLater()
        try:
            steps[0]()
        finally:
            in_turns(widget, *steps[1:])

    timer = QTimer(widget, singleShot=True, interval=_PAUSE, timerType=Qt.TimerType.PreciseTimer)
    timer.setObjectName(_NAME)
    timer.timeout.connect(take_step)
    timer.start()


def has_turns(widget: QWidget) -> bool:
    return any(timer.isActive() for timer in widget.findChildren(QTimer, _NAME))


def drop_turns(widget: QWidget) -> None:
    for timer in widget.findChildren(QTimer, _NAME):
        timer.stop()
