"""Read-only text with a backdrop: the base of the transcript, and of excerpts such as a diff to approve."""

import math

from PySide6.QtCore import QEvent, QMimeData, QPoint, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QContextMenuEvent,
    QImage,
    QPainter,
    QPaintEvent,
    QTextCursor,
    QTextDocument,
    QTextOption,
)
from PySide6.QtWidgets import QTextEdit

from host.desktop.look import tokens as t
from host.desktop.look.menu import show_text_menu
from host.desktop.look.theme import look, px
from host.desktop.transcript.content.blocks import PANEL_PADDING, PICTURE, TextLine, in_panel
from host.desktop.transcript.drawing.backdrop import PlacedBlock, paint_backdrop, place
from host.desktop.transcript.drawing.writer import BLANK_IMAGE, SOFT_BREAK, hairline, write


class RichTextView(QTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._look = look()
        self.setAccessibleName(name)
        self.setReadOnly(True)
        self.setUndoRedoEnabled(False)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setTabStopDistance(29)
        self.document().setDocumentMargin(0)
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        self.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(BLANK_IMAGE), blank)
        QTextCursor(self.document()).setBlockFormat(hairline())

    def rewrite(self) -> None:
        """Write everything again, in the current colours and zoom."""
        raise NotImplementedError

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._look != look():
            self._look = look()
            self.rewrite()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        show_text_menu(self, event.globalPos())

    def in_sight(self) -> list[PlacedBlock]:
        first = self.cursorForPosition(QPoint(0, 0)).block()
        start = first.previous() if first.previous().isValid() else first
        return list(
            place(self.document(), start, self.verticalScrollBar().value() + self.viewport().height())
        )

    def paint_under_text(self, painter: QPainter, placed: list[PlacedBlock]) -> None:
        paint_backdrop(painter, placed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.translate(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())
            self.paint_under_text(painter, self.in_sight())
        super().paintEvent(event)

    def createMimeDataFromSelection(self) -> QMimeData:
        """Copy plain text only, because the theme's colours would be unreadable wherever it is pasted."""
        data = QMimeData()
        text = self.textCursor().selection().toPlainText().replace(PICTURE, "")
        data.setText(text.replace("\n" + SOFT_BREAK, "").replace(SOFT_BREAK, "").strip("\n"))
        return data


class Excerpt(RichTextView):
    """One block of code, which is as tall as it needs up to a limit, and then scrolls."""

    def __init__(self, name: str, tallest: int) -> None:
        super().__init__(name)
        self._lines: list[TextLine] = []
        self._tallest = tallest
        self._height = 0
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def show_lines(self, lines: list[TextLine]) -> None:
        self._lines = lines
        self.rewrite()
        self.verticalScrollBar().setValue(0)

    def rewrite(self) -> None:
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        cursor.select(QTextCursor.SelectionType.Document)
        cursor.removeSelectedText()
        cursor.setBlockFormat(hairline())
        for line in in_panel(self._lines, "code", above=0, below=-PANEL_PADDING):
            write(cursor, line)
        frame = self.document().rootFrame().frameFormat()
        frame.setBottomMargin(px(PANEL_PADDING))
        self.document().rootFrame().setFrameFormat(frame)
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)

    def _fit(self, size: QSizeF) -> None:
        self._height = min(math.ceil(size.height()), self._tallest)
        self.setMaximumHeight(self._height)
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        return QSize(t.COLUMN_WIDTH, self._height)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self._height, 3 * t.SPACE_XL))
