"""Shows any number of lines, and lays out only those in sight. It wraps, and scrolls by whole lines."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import (
    QFontMetricsF,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QFrame

from host.desktop.look import tokens as t
from host.desktop.look.theme import colour, font, look, px
from host.desktop.review.lines.text_lines import Lines, PlainLines, StyledLine
from host.desktop.transcript.drawing.highlights import matches_in, qt_length
from host.desktop.transcript.drawing.writer import char_format

Point = tuple[int, int]  # A point is a line's index and a UTF-16 offset into it.

_TINTS = {"+": "good_tint", "-": "danger_tint"}
_INKS = {"+": "good", "-": "danger"}
_LEADING = 4
_KEPT_LAYOUTS = 200
_COLOURED_AT_ONCE = 8
_COLOURING_PAUSE_MS = 5  # This keeps colouring out of the frame in which the lines are first drawn.
LINE_END = 1 << 20


class LaidOutLine(NamedTuple):
    shown: StyledLine
    layout: QTextLayout
    height: int
    plain: bool  # If true, the line has yet to be highlighted.


class LineViewer(QAbstractScrollArea):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.lines: Lines = PlainLines()
        self.sought: re.Pattern[str] | None = None
        self.marked: int | None = None  # This line is tinted, such as the one that a link names.
        self._laid: dict[int, LaidOutLine] = {}
        self._gutter = 0
        self._left = 0  # A subclass may keep this much room at the left, and `_reserved` at the top.
        self._reserved = 0
        self._anchor: Point = (0, 0)
        self._caret: Point = (0, 0)
        self._colouring = QTimer(self, singleShot=True, interval=_COLOURING_PAUSE_MS)
        self._colouring.timeout.connect(self._colour_some)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)

    def show_lines(self, lines: Lines) -> None:
        self.lines, self._anchor, self._caret = lines, (0, 0), (0, 0)
        self._lay_out_again()
        self.verticalScrollBar().setValue(0)

    def lines_added(self) -> None:
        face = QFontMetricsF(font(t.TEXT_CODE, mono=True))
        gutter = round(face.horizontalAdvance("0" * (max(3, len(str(self.lines.highest_number))) + 3))) + 4
        if gutter != self._gutter:
            self._gutter = gutter
            self._laid.clear()
        top, room = len(self.lines), self.viewport().height() - t.SPACE_S - self._reserved
        while top and (room := room - self._lay_out(top - 1).height) >= 0:
            top -= 1
        bar = self.verticalScrollBar()
        bar.setRange(0, max(self._must_reach_top(), min(top, len(self.lines) - 1)))
        bar.setPageStep(max(1, len(self.lines) - top))
        bar.setEnabled(bar.maximum() > 0)
        self.viewport().update()

    def in_sight(self) -> Iterator[tuple[int, int]]:
        """Yield each visible line's index, and the height at which it starts."""
        index, y = self.verticalScrollBar().value(), self._top_inset()
        while index < len(self.lines) and y < self.viewport().height():
            yield index, y
            y += self._lay_out(index).height
            index += 1

    def select_line(self, index: int) -> None:
        self._anchor, self._caret = (index, 0), (index, LINE_END)
        if index not in [each for each, _ in self.in_sight()][3:-1]:
            self.verticalScrollBar().setValue(index - 3)
        self.viewport().update()

    def selected_text(self) -> str:
        (first, start), (last, end) = sorted((self._anchor, self._caret))
        if (first, start) == (last, end):
            return ""
        if first == last:
            return self._part(first, start, end)
        ending = self.lines.raw(first)[len(self.lines.raw(first).rstrip("\r\n")) :]
        between = "".join(map(self.lines.raw, range(first + 1, last)))
        return self._part(first, start, LINE_END) + ending + between + self._part(last, 0, end)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colour("canvas"))
            painter.setFont(font(t.TEXT_CODE, mono=True))
            for index, y in self.in_sight():
                laid = self._lay_out(index)
                if y + laid.height >= event.rect().top() and y <= event.rect().bottom():
                    self._paint_line(painter, index, y)
                if laid.plain and not self._colouring.isActive():
                    self._colouring.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_again()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self._lay_out_again()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._caret = self._point_at(event.position())
            if not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._anchor = self._caret
            self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self._point_at(event.position())[0]
        self._anchor, self._caret = (index, 0), (index, LINE_END * bool(self.lines))
        self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            bar, y = self.verticalScrollBar(), event.position().y()
            bar.setValue(bar.value() + (y > self.viewport().height()) - (y < 0))
            self._caret = self._point_at(event.position())
            self.viewport().update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        bar = self.verticalScrollBar()
        if event.matches(QKeySequence.StandardKey.Copy):
            if text := self.selected_text():
                QApplication.clipboard().setText(text)
        elif event.matches(QKeySequence.StandardKey.SelectAll) and self.lines:
            self._anchor, self._caret = (0, 0), (len(self.lines) - 1, LINE_END)
            self.viewport().update()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            bar.setValue(bar.maximum() if event.key() == Qt.Key.Key_End else 0)
        else:
            super().keyPressEvent(event)

    def _lay_out_again(self) -> None:
        self._laid.clear()
        self.lines_added()

    def _must_reach_top(self) -> int:
        """Return a line that can be scrolled to the top, even if little comes after it."""
        return 0

    def _top_inset(self) -> int:
        return 0

    def _lay_out(self, index: int) -> LaidOutLine:
        if laid := self._laid.get(index):
            return laid
        return self._keep(index, self.lines.shown(index), plain=True)

    def _colour_some(self) -> None:
        waiting = [(index, y) for index, y in self.in_sight() if self._lay_out(index).plain]
        for index, y in waiting[:_COLOURED_AT_ONCE]:
            laid = self._lay_out(index)
            self._laid[index] = laid._replace(plain=False)
            if spans := self.lines.coloured(index):
                self._keep(index, laid.shown._replace(spans=spans), plain=False)
                self.viewport().update(0, y, self.viewport().width(), laid.height)
        if len(waiting) > _COLOURED_AT_ONCE:
            self._colouring.start()

    def _keep(self, index: int, shown: StyledLine, *, plain: bool) -> LaidOutLine:
        if len(self._laid) > _KEPT_LAYOUTS:
            del self._laid[next(iter(self._laid))]
        laid = self._laid[index] = self._measure(index, shown, plain=plain)
        return laid

    def _measure(self, index: int, shown: StyledLine, *, plain: bool) -> LaidOutLine:
        return self._laid_out(shown, plain=plain)

    def _laid_out(self, shown: StyledLine, *, plain: bool) -> LaidOutLine:
        layout = QTextLayout("".join(span.text for span in shown.spans), font(t.TEXT_CODE, mono=True))
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTabStopDistance(px(29))
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        runs, at = [], 0
        for text, style in shown.spans:
            runs.append(_run(at, at := at + qt_length(text), char_format(style, look())))
        layout.setFormats(runs)
        layout.beginLayout()
        height, width = 0, max(px(80), self.viewport().width() - self._left - self._gutter - t.SPACE_XS)
        # The rest of a wrapped line goes on under its own start, so that the code keeps its shape.
        start = layout.text().expandtabs(4)
        hanging = min(width // 2, px(7.2 * (len(start) - len(start.lstrip(" ")) + 2)))
        while (line := layout.createLine()).isValid():
            indent = hanging if height else 0
            line.setLineWidth(width - indent)
            line.setPosition(QPointF(indent, height + _LEADING // 2))
            height += round(line.height()) + _LEADING
        layout.endLayout()
        return LaidOutLine(shown, layout, height, plain)

    def _paint_line(self, painter: QPainter, index: int, y: int) -> None:
        laid, (first, last) = self._lay_out(index), sorted((self._anchor, self._caret))
        ends = (first[1] if index == first[0] else 0, last[1] if index == last[0] else LINE_END)
        box = QRect(self._left, y, self.viewport().width() - self._left, laid.height)
        if index == self.marked:
            painter.fillRect(box, colour("found"))
        self._paint_text(painter, laid, box, ends if first[0] <= index <= last[0] else None)

    def _paint_text(
        self, painter: QPainter, laid: LaidOutLine, place: QRect, selected: tuple[int, int] | None
    ) -> None:
        shown, layout = laid[:2]
        if shown.sign:
            painter.fillRect(place, colour(_TINTS[shown.sign]))
        text, origin = layout.text(), QPointF(place.left() + self._gutter, place.top())
        start, end = (qt_length(text[:at]) for at in shown.stressed)
        fills = [(start, end, _INKS[shown.sign], 60)] if start < end else []
        if selected:
            fills.append((*selected, "selection", 255))
        if self.sought:
            fills += [(*ends, "found", 255) for ends in matches_in(text, self.sought)]
        for start, end, token, alpha in fills:
            fill = colour(token)
            fill.setAlpha(alpha)
            for line in map(layout.lineAt, range(layout.lineCount())):
                ends = max(start, line.textStart()), min(end, line.textStart() + line.textLength())
                if ends[0] < ends[1]:
                    left, right = sorted(line.cursorToX(at)[0] for at in ends)  # type: ignore[index]
                    box = QRectF(left, line.y() - 1, right - left, line.height() + 2)
                    painter.fillRect(box.translated(origin), fill)
        layout.draw(painter, origin)
        if shown.number is not None:
            painter.setPen(colour(_INKS.get(shown.sign, "faint")))
            box = QRectF(place.left(), place.top() + _LEADING // 2, self._gutter - px(6), place.height())
            painter.drawText(box, Qt.AlignmentFlag.AlignRight, f"{shown.number} {shown.sign or chr(0xA0)}")

    def _point_at(self, position: QPointF) -> Point:
        above = [each for each in self.in_sight() if each[1] <= max(0, position.y())]
        if not above:
            return (0, 0)
        index, y = above[-1]
        layout = self._lay_out(index).layout
        lines = [layout.lineAt(number) for number in range(layout.lineCount())]
        line = next((each for each in lines if position.y() - y < each.rect().bottom()), lines[-1])
        return index, line.xToCursor(position.x() - self._left - self._gutter)

    def _part(self, index: int, start: int, end: int) -> str:
        text = self._lay_out(index).layout.text()
        return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le", "ignore")


def _run(start: int, end: int, shape: QTextCharFormat) -> QTextLayout.FormatRange:
    run = QTextLayout.FormatRange()
    run.start, run.length, run.format = start, end - start, shape
    return run
