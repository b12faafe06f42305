"""Lays out and paints the diffs of any number of files, one under another, unified or side by side.

The owner changes a `FileDiff` and calls `rebuild`. What is being read stays still meanwhile.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from host.desktop.look.theme import colour, px
from host.desktop.review.diff import diff_painting
from host.desktop.review.diff.diff_document import DiffDocument, raw_text
from host.desktop.review.diff.diff_painting import RowButton
from host.desktop.review.diff.diff_rows import LINE_KINDS, DiffRow, FileDiff, PackedRows
from host.desktop.review.diff.unified import excerpts_of
from host.desktop.review.lines.line_viewer import LINE_END, LaidOutLine
from host.desktop.review.lines.searched_viewer import SEARCH_SLICE, SearchedViewer
from host.desktop.review.lines.text_lines import StyledLine
from host.desktop.state.tasks import Tasks

_ROWS_AT_ONCE = 700
_YIELD_S = 0.001
_KEPT_OLD_SIDES = 300


class DiffColumn(SearchedViewer):
    wants_content = Signal()  # A file in sight has yet to be loaded.

    def __init__(self, name: str, tasks: Tasks) -> None:
        self.document = DiffDocument()
        self.editor: QWidget | None = None  # It is placed over the row of the kind `editor`.
        # A search calls this, with its phrase, when it comes to a file that has yet to be loaded.
        self.load_if_it_has: Callable[[FileDiff, str], Awaitable[None]] | None = None
        self._old_sides: dict[int, LaidOutLine] = {}
        self._building: dict[FileDiff, asyncio.Task[None]] = {}
        super().__init__(name, tasks)
        self.lines = self.document
        self.verticalScrollBar().valueChanged.connect(self._place_editor)

    def show_files(self, files: Sequence[FileDiff]) -> None:
        """If the file at the top is still among them, it stays there."""
        with self._keeping_place():
            self.document.files = files
        for file in self._building.keys() - set(files):
            self._building.pop(file).cancel()

    def show_unified(self, diff: str) -> None:
        self.show_files([])
        self.show_files(excerpts := excerpts_of(diff))
        for file in excerpts:
            self.rebuild(file)

    def set_split(self, split: bool) -> None:
        if split != self.document.split:
            self.document.split = split
            for file in self.document.files:
                if file.loaded:
                    self.rebuild(file)

    def rebuild(self, file: FileDiff) -> None:
        """Make a file's rows anew. A long diff shows its start at once, and the rest over some frames."""
        if earlier := self._building.pop(file, None):
            earlier.cancel()
        source = file.make_rows(split=self.document.split)
        top = self.verticalScrollBar().value()
        is_on_top = top < len(self.document) and self.document.at(top)[0] is file
        first = _ROWS_AT_ONCE + (top - self.document.start_of(self.document.number_at(top))) * is_on_top
        rows = list(islice(source, first))
        with self._keeping_place():
            file.rows = PackedRows(rows)
        if len(rows) == first:
            self._building[file] = self._tasks.start(self._build_rest(file, PackedRows(rows), source))

    def scroll_to_file(self, number: int) -> None:
        self._select_rows(start := self.document.start_of(number), start)
        self.verticalScrollBar().setValue(start)

    def file_to_load(self) -> FileDiff | None:
        in_sight = (self.document.at(index)[0] for index, _ in self.in_sight())
        return next((file for file in in_sight if file.needs_loading), None)

    def text(self) -> str:
        """All the lines and notes, each after its sign. It is slow for a long diff."""
        lines = []
        for index in range(len(self.document)):
            (file, row), line = self.document.at(index), self.document.shown(index)
            code = line.sign + "".join(span.text for span in line.spans)
            lines.append(
                file.notes[row.value]
                if row.kind == "note"
                else file.file.path
                if row.kind == "header"
                else code
            )
        return "\n".join(lines)

    def full_height(self, most: int) -> int:
        height = 0
        for index in range(len(self.document)):
            if (height := height + self._lay_out(index).height) > most:
                return most
        return height

    def open_editor(self, file: FileDiff) -> None:
        """Make room for the editor at the file's `editing` place, and scroll it into sight."""
        self.rebuild(file)
        start = self.document.start_of(self.document.files.index(file))
        if (at := next((at for at, row in enumerate(file.rows) if row.kind == "editor"), None)) is not None:
            self._reveal(start + at)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        hovered = self._hovered_button()
        with QPainter(self.viewport()) as painter:
            for index, box in self._boxes():
                file, row = self.document.at(index)
                if row.kind not in (*LINE_KINDS, "editor") and box.intersects(event.rect()):
                    diff_painting.paint_row(painter, file, row, box, hovered)
                if index == self._caret[0] and self.hasFocus():
                    painter.fillRect(0, box.top(), px(2), box.height(), colour("accent"))
        if self.file_to_load():
            self.wants_content.emit()

    def _hovered_button(self) -> RowButton | None:
        return None

    def _reveal(self, index: int) -> None:
        bar, room = self.verticalScrollBar(), self.viewport().height() - self._reserved
        top = index + 1
        while top > 0 and (room := room - self._lay_out(top - 1).height) >= 0:
            top -= 1
        bar.setValue(min(index, max(bar.value(), top)))

    def _select_rows(self, anchor: int, caret: int) -> None:
        self._anchor, self._caret = (
            (anchor, LINE_END * (anchor > caret)),
            (caret, LINE_END * (caret > anchor)),
        )
        self.viewport().update()

    async def _next_match(self, sought: re.Pattern[str], start: int, by: int) -> int | None:
        """This goes file by file, since loading one moves the rows of all that follow."""
        if not (count := len(self.document)):
            return None
        files, first = self.document.files, self.document.number_at(start % count)
        offset, searched = start % count - self.document.start_of(first), 0
        for distance in range(len(files) + 1):
            file = files[(first + by * distance) % len(files)]
            if file.needs_loading and self.load_if_it_has:
                await self.load_if_it_has(file, self.find_box.field.text())
            while (building := self._building.get(file)) and not building.done():
                await asyncio.wait([building])
            at = offset if not distance else 0 if by > 0 else len(file.rows) - 1
            while 0 <= at < len(file.rows):
                if sought.search(raw_text(file, file.rows[at])) and file in self.document.files:
                    return self.document.start_of(self.document.files.index(file)) + at
                at, searched = at + by, searched + 1
                if not searched % SEARCH_SLICE:
                    await asyncio.sleep(_YIELD_S)
        return None

    async def _build_rest(self, file: FileDiff, rows: PackedRows, source: Iterator[DiffRow]) -> None:
        while more := list(islice(source, _ROWS_AT_ONCE)):
            rows.extend(more)
            await asyncio.sleep(_YIELD_S)
        del self._building[file]
        with self._keeping_place():
            file.rows = rows

    @contextmanager
    def _keeping_place(self) -> Iterator[None]:
        """Surround a change of the rows. The top row and the selection keep their places in their files."""
        document, bar = self.document, self.verticalScrollBar()
        places = [
            (document.at(index)[0], index - document.start_of(document.number_at(index)))
            for index in (bar.value(), self._anchor[0], self._caret[0])
            if index < len(document)
        ]
        yield
        document.count_rows()
        numbers = {file: number for number, file in enumerate(document.files)}
        moved = [
            document.start_of(numbers[file]) + max(0, min(offset, len(file.rows) - 1))
            if file in numbers
            else None
            for file, offset in places
        ]
        top, anchor, caret = moved if len(moved) == 3 else (0, 0, 0)
        top = min(bar.value(), max(0, len(document) - 1)) if top is None else top
        is_kept = anchor is not None and caret is not None
        self._anchor = (anchor or 0, self._anchor[1]) if is_kept else (top, 0)
        self._caret = (caret or 0, self._caret[1]) if is_kept else (top, 0)
        self._lay_out_again()
        bar.setValue(top)
        self._place_editor()

    def _lay_out_again(self) -> None:
        self._old_sides.clear()
        self._left = self.viewport().width() // 2 if self.document.split else 0
        has_headers = any(file.has_header for file in self.document.files[:1])
        self._reserved = px(diff_painting.HEADER_HEIGHT) * has_headers
        super()._lay_out_again()
        self._place_editor()

    def _must_reach_top(self) -> int:
        """Otherwise the files above the last would push it out of sight as they load."""
        files = self.document.files
        return self.document.start_of(len(files) - 1) if files and not files[-1].is_excerpt else 0

    def _top_inset(self) -> int:
        """The header of the file at the top stays in sight."""
        top = self.verticalScrollBar().value()
        return self._reserved if top < len(self.document) and self.document.at(top)[1].kind != "header" else 0

    def _boxes(self) -> Iterator[tuple[int, QRect]]:
        width, document = self.viewport().width(), self.document
        if inset := self._top_inset():
            yield (
                document.start_of(document.number_at(self.verticalScrollBar().value())),
                QRect(0, 0, width, inset),
            )
        for index, y in self.in_sight():
            yield index, QRect(0, y, width, self._lay_out(index).height)

    def _measure(self, index: int, shown: StyledLine, *, plain: bool) -> LaidOutLine:
        laid, (file, row) = self._laid_out(shown, plain=plain), self.document.at(index)
        if row.kind == "editor":
            return laid._replace(
                height=(self.editor.sizeHint().height() if self.editor else 0) + px(12), plain=False
            )
        if row.kind not in LINE_KINDS:
            return laid._replace(
                height=diff_painting.height_of(file, row, self.viewport().width()), plain=False
            )
        if not self.document.split:
            return laid
        if len(self._old_sides) > _KEPT_OLD_SIDES:
            del self._old_sides[next(iter(self._old_sides))]
        old = self.document.old_side(index)
        beside = self._laid_out(old if plain else self.document.with_colours(index, old), plain=plain)
        self._old_sides.pop(index, None)
        self._old_sides[index] = beside
        return laid._replace(height=max(laid.height, beside.height))

    def _paint_line(self, painter: QPainter, index: int, y: int) -> None:
        if (kind := self.document.at(index)[1].kind) not in LINE_KINDS:
            return
        super()._paint_line(painter, index, y)
        if self.document.split and (beside := self._old_sides.get(index)):
            box = QRect(0, y, self._left, self._lay_out(index).height)
            self._paint_text(painter, beside, box, None)
            if kind in ("added", "removed"):
                painter.fillRect(box.translated(self._left * (kind == "removed"), 0), colour("sunken"))
            painter.fillRect(self._left, y, 1, box.height(), colour("border"))

    def _place_editor(self) -> None:
        if self.editor:
            boxes = (box for index, box in self._boxes() if self.document.at(index)[1].kind == "editor")
            # Out of sight it is moved away and not hidden, so that it keeps the focus and the text.
            box = next(boxes, QRect(0, -10_000, self.viewport().width(), self.editor.height() + px(12)))
            self.editor.setGeometry(box.adjusted(px(12), px(6), -px(12), -px(6)))
