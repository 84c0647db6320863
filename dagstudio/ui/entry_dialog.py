"""A dialog of a few fields, with OK and Cancel."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from dagstudio.ui.widgets import column


def filled_in(parent: QWidget, title: str, fields: QLayout, first: QWidget) -> bool:
    """False for Cancel. The fields can be read until control returns to the event loop."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(fields, buttons, margin=12))
    dialog.setMinimumWidth(580)
    first.setFocus()
    accepted = dialog.exec()
    dialog.deleteLater()
    return bool(accepted)
