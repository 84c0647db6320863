"""The widgets' look, derived from the diagram's theme."""

from importlib.resources import files

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from dagstudio.drawing.theme import Theme, mix
from dagstudio.present.spotlight import Tone

_Role = QPalette.ColorRole


def tone_colour(tone: Tone, theme: Theme) -> str:
    return {
        Tone.PLAIN: theme.accent,
        Tone.GOOD: theme.causal,
        Tone.BAD: theme.biasing,
        Tone.IMPOSSIBLE: theme.warning,
        Tone.WARNING: theme.warning,
        Tone.MUTED: theme.muted,
    }[tone]


def icon(name: str, colour: str = "#000000") -> QIcon:
    source = (files("dagstudio.resources") / "icons" / f"{name}.svg").read_text("utf-8")
    pixmap = QPixmap(128, 128) if name == "dagstudio" else QPixmap(72, 72)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(source.replace("currentColor", colour).encode())).render(painter)
    return QIcon(pixmap)


def apply(theme: Theme) -> None:
    palette = QPalette(QColor(theme.panel), QColor(theme.panel))
    for roles, colour in (
        ((_Role.Base, _Role.ToolTipBase, _Role.HighlightedText), theme.paper),
        ((_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText), theme.ink),
        ((_Role.Highlight, _Role.Link, _Role.Accent), theme.accent),
        ((_Role.AlternateBase, _Role.Window), theme.panel),
        ((_Role.Button,), mix(theme.panel, theme.ink, 0.08) if theme.dark else theme.paper),
        ((_Role.PlaceholderText,), theme.muted),
        ((_Role.Mid,), theme.border),
    ):
        for role in roles:
            palette.setColor(role, QColor(colour))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(mix(theme.muted, theme.panel, 0.45)))
    QApplication.setPalette(palette)


def style_sheet(theme: Theme) -> str:
    """Slim tabs, so that all fit. And outlines: Fusion makes them by darkening, which a dark ground hides."""
    outlined = (
        f"QMenu {{ border: 1px solid {theme.faint} }} QCheckBox::indicator:unchecked, "
        f"QListView::indicator:unchecked {{ border: 1px solid {theme.faint}; width: 12px; height: 12px }}"
    )
    tabs = (
        f"QTabBar::tab {{ padding: 6px 5px; border: 0; border-bottom: 2px solid {theme.border}; color: {theme.muted} }}"
        "QTabBar#tasks::tab { padding: 6px 3px }"
        f"QTabBar::tab:selected {{ border-bottom-color: {theme.accent}; color: {theme.ink}; background: {theme.paper} }}"
        f"QTabBar::tab:focus {{ color: {theme.accent} }}"
    )
    scroll_bars = (
        f"QScrollBar#slim {{ width: 10px; background: {theme.paper} }}"
        f"QScrollBar#slim::handle {{ background: {theme.faint}; border-radius: 3px; margin: 2px; min-height: 28px }}"
        "QScrollBar#slim::handle:disabled, QScrollBar#slim::add-page, QScrollBar#slim::sub-page { background: none }"
        "QScrollBar#slim::add-line, QScrollBar#slim::sub-line { height: 0 }"
    )
    return tabs + scroll_bars + (outlined if theme.dark else "")
