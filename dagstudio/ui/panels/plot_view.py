"""A `Plot` drawn by pyqtgraph."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QLabel, QToolButton, QWidget

from dagstudio.drawing.plot import Plot, Series
from dagstudio.present.actions import (
    ExportPlot,
)
from dagstudio.ui.panels.tally_view import TallyView
from dagstudio.ui.session import Session
from dagstudio.ui.widgets import column, label, row, tooltip

_SYMBOLS, _GLYPHS = ("o", "s", "t1", "d"), "●■▲◆"
_INDEPENDENT = " ⊥ "
_LEAST_HEIGHT = 210
_KEYS = {"line": "━", "dashes": "╍", "bars": "■"}


class PlotView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.plot: Plot | None = None
        self._canvas = pg.PlotWidget(enableMenu=False)
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setAntialiasing(True)
        self._canvas.setMouseEnabled(False, False)
        self._canvas.hideButtons()
        self._canvas.getPlotItem().setContentsMargins(0, 4, 14, 0)  # room for the last tick's label
        for side in (
            "bottom",
            "left",
        ):  # Only before there is a range: the call itself fixes a scale from it.
            self._canvas.getAxis(side).enableAutoSIPrefix(False)
        self._title, self._legend = (
            label(),
            QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText, alignment=Qt.AlignmentFlag.AlignCenter),
        )
        export = QToolButton(autoRaise=True)
        export.setText("Export plot…")
        export.clicked.connect(lambda: self.plot and session.perform(ExportPlot("", self.plot)))
        heading = row(self._title, export)
        heading.setStretch(0, 1)
        self._tallies = TallyView(self._across)
        self._canvas.getViewBox().sigResized.connect(lambda: self._tallies.update())
        picture = column(self._canvas, self._tallies, spacing=0)
        layout = column(heading, picture, self._legend, margin=6, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.theme_changed.connect(self._draw)

    def display(self, plot: Plot) -> None:
        if plot != self.plot:
            self.plot = plot
            self._draw()

    def _across(self, x: float) -> float:
        return float(self._canvas.mapFromScene(self._canvas.getViewBox().mapViewToScene(QPointF(x, 0))).x())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_rows()

    def _fitted(self, name: str, width: int) -> str:
        """Each side of an independence keeps its beginning."""
        metrics, sides = self.fontMetrics(), name.split(_INDEPENDENT)
        if metrics.horizontalAdvance(name) <= width:
            return name
        return _INDEPENDENT.join(
            metrics.elidedText(side, Qt.TextElideMode.ElideRight, width // len(sides)) for side in sides
        )

    def _name_rows(self) -> None:
        if self.plot is None:
            return
        metrics, axis = self.fontMetrics(), self._canvas.getAxis("left")
        names = [self._fitted(name, self.width() // 2) for name in self.plot.rows]
        axis.setTicks(
            [[(-place, name) for place, name in enumerate(names)]]
            if names
            else [list(self.plot.y_names)]
            if self.plot.y_names
            else None
        )
        widths = [metrics.horizontalAdvance(name) + 12 for name in names]
        widths += [max(metrics.horizontalAdvance(f"━ {one.name}") + 10, 60) for one in self.plot.tallies]
        axis.setWidth(max(widths, default=None))

    def _draw(self) -> None:
        plot, theme, canvas = self.plot, self._session.theme, self._canvas
        if plot is None:
            return
        canvas.clear()
        canvas.setBackground(theme.paper)
        least = _LEAST_HEIGHT - (50 if plot.tallies else 0)
        canvas.setMinimumHeight(50 + 18 * max(len(plot.rows), 2) if plot.rows else least)
        canvas.setAccessibleName(plot.title)
        canvas.setToolTip(tooltip("\n".join(plot.rows)))
        self._title.setText(plot.title)
        for side, text in (("bottom", "" if plot.tallies else plot.x_label), ("left", plot.y_label)):
            axis = canvas.getAxis(side)
            axis.setPen(theme.border)
            axis.setTextPen(theme.ink)
            axis.setStyle(tickFont=self.font(), maxTickLevel=0, hideOverlappingLabels=False)
            axis.setLabel(
                html.escape(
                    self.fontMetrics().elidedText(
                        text, Qt.TextElideMode.ElideRight, 170 if side == "left" else 300
                    )
                )
            )
            axis.showLabel(bool(text))
        canvas.getAxis("bottom").setTicks([list(plot.x_names)] if plot.x_names else None)
        self._name_rows()
        across, up = plot.ranges()
        for series in plot.series:
            self._add(series, across)
        # Placed for the smallest that the plot can be, so they stay clear when it grows.
        for series, x, y in plot.tags(310, _LEAST_HEIGHT - 50):
            tag = pg.TextItem(series.tag, series.ink(theme), anchor=(0.5, 0.5), fill=theme.paper)
            tag.textItem.document().setDocumentMargin(1)
            tag.setPos(x, y)
            canvas.addItem(tag)
        canvas.setRange(xRange=across, yRange=up, padding=0)
        self._tallies.display(plot, theme)
        keys = (
            f'<span style="color: {s.ink(theme)}">{_KEYS.get(s.style, _GLYPHS[s.symbol % len(_GLYPHS)])}</span>&nbsp;'
            + html.escape(s.name).replace(" ", "&nbsp;", 4)
            for s in plot.series
            if s.name
        )
        self._legend.setText(" &nbsp; ".join(keys))
        self._legend.setVisible(bool(self._legend.text()) and not plot.tallies)

    def _add(self, series: Series, across: tuple[float, float]) -> None:
        colour, x, y = (
            QColor(series.ink(self._session.theme)),
            np.array(series.x, float),
            np.array(series.y, float),
        )
        faint = QColor(colour.red(), colour.green(), colour.blue(), 70)
        items: list[Any] = []
        if series.style == "bars":
            items.append(
                pg.BarGraphItem(x=x, height=y, width=0.9 * (x[1] - x[0]), brush=colour, pen=pg.mkPen(None))
            )
        elif series.style in ("line", "dashes"):
            if series.low:
                items.append(
                    pg.FillBetweenItem(
                        *(pg.PlotCurveItem(x, np.array(edge)) for edge in (series.low, series.high)),
                        brush=faint,
                    )
                )
            style = Qt.PenStyle.DashLine if series.style == "dashes" else Qt.PenStyle.SolidLine
            items.append(
                pg.PlotCurveItem(
                    x,
                    y,
                    pen=pg.mkPen(colour, width=1 if series.colour == "muted" else 2, style=style),
                    antialias=True,
                )
            )
        else:
            if series.low:
                ends = np.clip(np.column_stack([series.low, series.high]).ravel(), *across)
                items.append(
                    pg.PlotCurveItem(ends, np.repeat(y, 2), connect="pairs", pen=pg.mkPen(colour, width=2))
                )
            cloud = series.style == "cloud"
            items.append(
                pg.ScatterPlotItem(
                    x,
                    y,
                    symbol=_SYMBOLS[series.symbol],
                    size=5 if cloud else 10,
                    brush=faint if cloud else colour,
                    pen=None,
                )
            )
        for item in items:
            self._canvas.addItem(item)
