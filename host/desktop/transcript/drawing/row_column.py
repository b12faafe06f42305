"""Shows a bounded run of a conversation's rows, and keeps what is being read still while rows come and go."""

import asyncio
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QFontMetricsF, QResizeEvent, QTextCursor

from host.desktop.look import tokens as t
from host.desktop.look.theme import font, px
from host.desktop.transcript.content.blocks import FoldKind
from host.desktop.transcript.drawing.document import RowDocument, RowPosition
from host.desktop.transcript.drawing.rich_text import RichTextView
from protocol.snapshot import SNAPSHOT_ROWS, PutRow, RowChange
from protocol.state import Row, RowId

MOST_ROWS = 3 * SNAPSHOT_ROWS
MOST_ROWS_WITH_FOLDED = 5 * MOST_ROWS  # A row that is folded away costs much less than one that is drawn.
_FEWEST_COLUMNS = 24
_UNDER_LAST_ROW = 28
_PAGE_AHEAD = 300  # More rows are fetched this many pixels from either end.


class RowColumn(RichTextView):
    wants_older = Signal()
    wants_newer = Signal()
    wants_latest = Signal()
    moved = Signal()  # What is in sight may have changed.

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.rows = RowDocument(self.document())
        self.has_older = self.has_newer = False
        self.following = True
        self._changing = False
        self._drawn = asyncio.Event()
        self._next_slice = QTimer(self, singleShot=True, interval=1)
        self._next_slice.timeout.connect(self._draw_slice)
        self._clock = QTimer(self, interval=1000)
        self._clock.timeout.connect(self._show_times)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.verticalScrollBar().rangeChanged.connect(self._settle)

    def empty(self) -> None:
        self.has_older = self.has_newer = False
        self.following = True
        with self._change(at_once=True):
            self.rows.remove(self.rows.ids)

    def show_latest(self, rows: Sequence[Row], has_older: bool) -> None:
        """Show the rows of a snapshot. Older ones stay if they join up with these, or are being read."""
        if self.has_newer and rows and self.rows.ids[-1] < rows[0].id:
            return
        joined = bool(rows) and self.rows.row(rows[0].id) is not None
        fresh = {row.id for row in rows}
        self.has_newer = False
        with self._change(at_once=True):
            self.rows.remove(
                each for each in self.rows.ids if each not in fresh and not (joined and each < rows[0].id)
            )
            self._put(rows)
            if not rows or self.rows.ids[0] == rows[0].id:
                self.has_older = has_older

    def show_older(self, rows: Sequence[Row], has_older: bool) -> None:
        with self._change():
            self.has_older = has_older
            self._put(rows)

    def show_newer(self, rows: Sequence[Row], has_newer: bool) -> None:
        with self._change():
            self.has_newer = has_newer
            self._put(rows)

    def show_elsewhere(self, rows: Sequence[Row], has_older: bool) -> None:
        """Show rows from further back, in place of those that are held."""
        self.empty()
        self.has_older, self.has_newer, self.following = has_older, True, False
        with self._change():
            self._put(rows)

    def apply(self, changes: Sequence[RowChange]) -> None:
        with self._change():
            for change in changes:
                if isinstance(change, PutRow):
                    too_old = self.has_older and change.row.id < self.rows.ids[0]
                    if not (too_old or (self.has_newer and change.row.id > self.rows.ids[-1])):
                        self._put([change.row])
                elif row := self.rows.row(change.id):
                    self.rows.put(row.model_copy(update={"text": row.text + change.text}))

    def set_running_turn(self, turn_id: str | None) -> None:
        """Say which turn is running. One that ends folds its work, unless the user has scrolled up."""
        if bool(turn_id) != self._clock.isActive():
            (self._clock.start if turn_id else self._clock.stop)()
        if self.rows.set_running_turn(turn_id, keep_unfolded=not self.following):
            self._next_slice.start()

    def toggle_fold(self, first: RowId, kind: FoldKind) -> None:
        with self._keeping_still():
            self.rows.toggle_fold(first, kind)

    def scroll_pane(self, row_id: RowId, lines: int) -> bool:
        with self._change():
            return self.rows.scroll_pane(row_id, lines)

    async def drawn(self) -> None:
        while self.rows.behind:
            self._drawn.clear()
            await self._drawn.wait()

    def follow(self) -> None:
        if self.has_newer:
            self.wants_latest.emit()
        self.following = True
        self._settle()

    def set_open(self, row_id: RowId, opened: bool, sought: re.Pattern[str] | None = None) -> None:
        with self._keeping_still():
            self.rows.set_open(row_id, opened, sought)

    def toggle_all(self) -> None:
        opened = not any(map(self.rows.is_open, self.rows.ids))
        with self._change():
            for row_id in self.rows.ids:
                self.rows.set_open(row_id, opened)
            if not opened:
                self.rows.close_folds()

    def scroll_to(self, position: int) -> None:
        """Scroll a position to a third of the way down, unless it is in sight already."""
        cursor = QTextCursor(self.document())
        cursor.setPosition(position)
        top, bar, height = self.cursorRect(cursor).top(), self.verticalScrollBar(), self.viewport().height()
        if not px(t.HEADER_HEIGHT) <= top <= height - px(t.HEADER_HEIGHT):
            self._scroll(bar.value() + top - height // 3)

    def rewrite(self) -> None:
        with self._change(at_once=True):
            self._centre()
            self.rows.rewrite()

    def resizeEvent(self, event: QResizeEvent) -> None:
        with self._change():
            self._centre()
            super().resizeEvent(event)

    def _centre(self) -> None:
        side = max(t.SPACE_XL, (self.width() - px(t.COLUMN_WIDTH)) // 2) + t.SPACE_XS
        character = QFontMetricsF(font(t.TEXT_CODE, mono=True)).horizontalAdvance("0")
        self.rows.set_columns(max(_FEWEST_COLUMNS, int((self.width() - 2 * side) / character)))
        frame = self.document().rootFrame().frameFormat()
        if (frame.leftMargin(), frame.bottomMargin()) != (side, px(_UNDER_LAST_ROW)):
            frame.setLeftMargin(side)
            frame.setRightMargin(side - t.SCROLL_BAR_WIDTH)
            frame.setBottomMargin(px(_UNDER_LAST_ROW))
            self.document().rootFrame().setFrameFormat(frame)

    def _put(self, rows: Sequence[Row]) -> None:
        for row in rows:
            self.rows.put(row)

    def _trim(self, reading: RowPosition | None) -> None:
        """Drop excess rows from the end that is further from the reader. A selection raises the limit."""
        room = 3 if self.textCursor().hasSelection() else 1
        if self.rows.shown_count > MOST_ROWS * room:
            self._keep(list(filter(self.rows.is_shown, self.rows.ids)), MOST_ROWS * room, reading)
        if len(self.rows.ids) > MOST_ROWS_WITH_FOLDED:
            self._keep(self.rows.ids.copy(), MOST_ROWS_WITH_FOLDED, reading)

    def _keep(self, counted: list[RowId], count: int, reading: RowPosition | None) -> None:
        """Keep a run of rows that has `count` of the `counted` ones, and the reader inside it."""
        start = excess = len(counted) - count
        if reading:
            at = bisect_left(counted, reading[0])
            before_reader = 2 * count // 3 if at < len(counted) // 2 else count // 3
            start = min(max(0, at - before_reader), excess)
        if start < excess:
            self.rows.remove(self.rows.ids[bisect_left(self.rows.ids, counted[start + count]) :])
            self.has_newer = True
        if start:
            self.rows.remove(self.rows.ids[: bisect_left(self.rows.ids, counted[start])])
            self.has_older = True

    def _draw_slice(self) -> None:
        with self._change():
            pass

    def _show_times(self) -> None:
        if running := self.rows.running_calls():
            with self._change():
                for row_id in running:
                    self.rows.redraw(row_id)

    @contextmanager
    def _keeping_still(self) -> Iterator[None]:
        """Make a change that opens or closes a line, which must stay where it is."""
        self.following = False
        with self._change():
            yield
        if not self.rows.behind:
            self._scrolled()

    @contextmanager
    def _change(self, *, at_once: bool = False) -> Iterator[None]:
        """Draw a slice, and keep the selection, and either the bottom or what is being read, where they are.

        `at_once` lays out once for many rows; for a few, it would lay out all that lies between them.
        """
        if self._changing:
            yield
            return
        bar, cursor = self.verticalScrollBar(), self.textCursor()
        ends = (cursor.anchor(), cursor.position()) if cursor.hasSelection() else ()
        selected = [self.rows.place_of(at) for at in ends]
        top = 0 if self.following else self.cursorForPosition(QPoint(0, 0)).block().position() or 1
        reading = self.rows.place_of(top) if top else None
        scrolled = bar.value()
        offset = scrolled - self._height_of(top) if reading else 0
        self._changing = True
        batch = QTextCursor(self.document())
        if at_once:
            batch.beginEditBlock()
        try:
            yield
            self.rows.arrange(has_older=self.has_older, has_newer=self.has_newer)
            self._trim(reading)
            self.rows.arrange(has_older=self.has_older, has_newer=self.has_newer)
            self.rows.draw()
        finally:
            if at_once:
                batch.endEditBlock()
            self._select([self.rows.position_of(place) for place in selected])
            if not self.following:
                position = self.rows.position_of(reading)
                self._scroll(scrolled if position is None else self._height_of(position) + offset)
            self._changing = False
            if self.rows.behind:
                self._next_slice.start()
            else:
                self._drawn.set()
            self._settle()

    def _scroll(self, to: int) -> None:
        bar = self.verticalScrollBar()
        # Qt lays out lazily, so its own range may still be short.
        bar.setMaximum(max(0, int(self.document().size().height()) - self.viewport().height()))
        bar.setValue(to)

    def _select(self, ends: list[int | None]) -> None:
        cursor = self.textCursor()
        if ends and ends != [cursor.anchor(), cursor.position()]:
            cursor.setPosition(ends[0] or 0)
            cursor.setPosition(ends[1] or 0, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)

    def _height_of(self, position: int) -> int:
        block = self.document().findBlock(position)
        return round(self.document().documentLayout().blockBoundingRect(block).top())

    def _scrolled(self) -> None:
        if not self._changing:
            bar = self.verticalScrollBar()
            self.following = bar.value() >= bar.maximum() - 2 and not self.has_newer
            self._settle()

    def _settle(self) -> None:
        if self._changing:
            return
        bar = self.verticalScrollBar()
        self.following = self.following or not (bar.maximum() or self.has_newer)
        if self.following:
            self._changing = True
            bar.setValue(bar.maximum())
            self._changing = False
        bar.setEnabled(bar.maximum() > 0)
        self.moved.emit()
        if self.rows.behind:
            return
        near_top = self.has_older and bar.value() < _PAGE_AHEAD
        # With this much folded into so little, each page would only push out another, for ever.
        if len(self.rows.ids) >= MOST_ROWS_WITH_FOLDED and bar.maximum() < 2 * _PAGE_AHEAD:
            return
        if self.has_newer and bar.value() > bar.maximum() - _PAGE_AHEAD:
            self.wants_newer.emit()
        elif near_top and (not self.following or self.document().size().height() < self.height()):
            self.wants_older.emit()
