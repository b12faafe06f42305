"""The diff view at the size of its content, for a card."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent

from host.desktop.look import tokens as t
from host.desktop.review.diff.diff_view import DiffView
from host.desktop.state.tasks import Tasks


class DiffExcerpt(DiffView):
    """It is as tall as it needs up to a limit, and then scrolls."""

    def __init__(self, name: str, tallest: int) -> None:
        self._tallest, self._height = tallest, 0
        super().__init__(name, Tasks())
        self.hide()

    def show_excerpt(self, diff: str | None) -> None:
        if diff:
            self.show_unified(diff)
        else:
            self.show_files([])
        self.setVisible(bool(diff))
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(t.COLUMN_WIDTH, self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self._height, 3 * t.SPACE_XL))

    def _fit(self) -> None:
        self._height = self.full_height(self._tallest) + self._reserved + t.SPACE_S
        self.setMaximumHeight(self._height)
        self.updateGeometry()
