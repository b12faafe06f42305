"""The diff widget: what the pointer and the keys can do in a column of diffs.

It changes no file. What the user asks of a row leaves through `acted`.
"""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QToolTip

from host.desktop.look.controls import ENTER_KEYS, keys_in_words, paint_box, tooltip
from host.desktop.look.icons import paint_icon
from host.desktop.look.menu import Menu
from host.desktop.look.theme import px
from host.desktop.review.diff import diff_painting
from host.desktop.review.diff.diff_column import DiffColumn
from host.desktop.review.diff.diff_painting import DiffAction, RowButton
from host.desktop.review.diff.diff_rows import LINE_KINDS, CommentPlace, DiffRow, FileDiff
from host.desktop.state.tasks import Tasks


class DiffView(DiffColumn):
    acted = Signal(str, object, object)  # Carries a DiffAction, the FileDiff and the DiffRow.

    def __init__(self, name: str, tasks: Tasks) -> None:
        self._pointer = QPoint(-1, -1)
        self._on_old_side = False
        super().__init__(name, tasks)
        self.viewport().setMouseTracking(True)

    def comment_place(self, file: FileDiff, row: DiffRow) -> CommentPlace:
        """Return the selected lines on the row's side if the row is one of them, or else its own line."""
        removed = row.kind == "removed" or (row.kind == "pair" and self._on_old_side)
        first, last = sorted((self._anchor[0], self._caret[0]))
        selected = [each for owner, each in map(self.document.at, range(first, last + 1)) if owner is file]
        kinds = ("same", "pair", "removed" if removed else "added")
        rows = [each for each in selected if each.kind in kinds] if row in selected else [row]
        numbers = [1 + (each.old if removed else each.new) for each in rows]
        return CommentPlace(min(numbers), max(numbers), removed)

    def buttons(self) -> Iterator[tuple[int, RowButton]]:
        """Yield each button in sight, with the index of its row."""
        for index, box in self._boxes():
            file, row = self.document.at(index)
            if row.kind not in LINE_KINDS:
                yield from ((index, each) for each in diff_painting.buttons_of(file, row, box))
            elif not file.is_excerpt:
                sides = {"removed": (0,), "added": (self._left,)}.get(row.kind, (self._left, 0))
                for left in dict.fromkeys(sides):
                    gutter = QRect(left, box.top(), self._gutter - px(4), box.height())
                    yield index, RowButton("comment", gutter, self.tr("Comment on this line"))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for index, box in self._boxes():
                file, row = self.document.at(index)
                if row.kind in LINE_KINDS and not file.is_excerpt and box.contains(self._pointer):
                    self._paint_plus(painter, row, box)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            found = self._button_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(found[1].name if found else ""), self)
            return True
        if event.type() == QEvent.Type.Leave:
            self._point_to(QPoint(-1, -1))
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        self._on_old_side = point.x() < self._left
        if event.button() != Qt.MouseButton.LeftButton or not (found := self._button_at(point)):
            super().mousePressEvent(event)
            return
        index, (first, last) = found[0], sorted((self._anchor[0], self._caret[0]))
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._select_rows(self._anchor[0], index)
        elif not first <= index <= last:
            self._select_rows(index, index)
        self.acted.emit(found[1].action, *self.document.at(index))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """A second click on Revert would hit the next hunk, which has moved up to its place."""
        if not self._button_at(event.position().toPoint()):
            super().mouseDoubleClickEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():
            self._point_to(event.position().toPoint())
        elif not self._button_at(self._pointer):
            super().mouseMoveEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not len(self.document):
            return
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        file, row = self.document.at(
            self._point_at(event.pos().toPointF())[0] if by_mouse else self._caret[0]
        )
        menu, copied = Menu(self, self.accessibleName()), self.selected_text()
        menu.addAction(self.tr("Copy"), lambda: QApplication.clipboard().setText(copied)).setEnabled(
            bool(copied)
        )
        for keys, action, title in self._offers(file, row):
            menu.addAction(f"{title}\t{keys_in_words(keys)}", partial(self.acted.emit, action, file, row))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        held, key = event.modifiers(), event.key()
        has_control = bool(held & Qt.KeyboardModifier.ControlModifier)
        if len(self.document) and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            extends = bool(held & Qt.KeyboardModifier.ShiftModifier)
            self._move(1 if key == Qt.Key.Key_Down else -1, by_hunk=has_control, extends=extends)
        elif len(self.document) and key in (*ENTER_KEYS, Qt.Key.Key_Delete):
            pressed = "Ctrl+" * has_control + ("Del" if key == Qt.Key.Key_Delete else "Return")
            file, row = self.document.at(self._caret[0])
            is_in_sight = self._caret[0] in dict(self._boxes())
            for keys, action, _ in self._offers(file, row):
                if keys == pressed and is_in_sight and not event.isAutoRepeat():
                    self.acted.emit(action, file, row)
        else:
            super().keyPressEvent(event)

    def _offers(self, file: FileDiff, row: DiffRow) -> Iterator[tuple[str, DiffAction, str]]:
        """What can be done with a row, each with its keys and its title."""
        if file.is_excerpt:
            return
        if row.kind in LINE_KINDS:
            yield "Return", "comment", self.tr("Comment")
        elif row.kind == "comment":
            yield "Return", "comment", self.tr("Edit the comment")
            yield "Del", "uncomment", self.tr("Delete the comment")
        elif row.kind == "header":
            yield "Return", "viewed", self.tr("Viewed")
        elif row.kind == "gap" and row.value:
            yield "Return", "expand", self.tr("Show more lines")
        if file.can_revert and (row.kind == "header" or 0 <= row.hunk < len(file.hunks)):
            yield "Del", "revert", self.tr("Revert the file") if row.hunk < 0 else self.tr("Revert the hunk")
        if file.file.change != "deleted":
            yield "Ctrl+Return", "open", self.tr("Open the file")

    def _move(self, by: int, *, by_hunk: bool, extends: bool) -> None:
        in_sight, index = [each for each, _ in self.in_sight()], self._caret[0]
        start = index + by if index in dict(self._boxes()) else in_sight[0]
        for each in range(start, len(self.document) if by > 0 else -1, by):
            kind = self.document.at(each)[1].kind
            if kind in ("header", "gap") if by_hunk else kind != "space":
                index = each
                break
        self._on_old_side = False
        self._select_rows(self._anchor[0] if extends else index, index)
        self._reveal(index)

    def _paint_plus(self, painter: QPainter, row: DiffRow, box: QRect) -> None:
        is_old = row.kind == "removed" or (row.kind != "added" and self._pointer.x() < self._left)
        plus = QRect(self._left * (not is_old) + self._gutter - px(21), box.top() + 1, px(16), px(16))
        paint_box(painter, plus, "accent", 4)
        paint_icon(painter, "plus", "on_accent", plus.left() + px(2), plus.top() + px(8), 12)

    def _button_at(self, point: QPoint) -> tuple[int, RowButton] | None:
        return (
            next((each for each in self.buttons() if each[1].box.contains(point)), None)
            if point.x() >= 0
            else None
        )

    def _point_to(self, point: QPoint) -> None:
        self._pointer, shapes = point, Qt.CursorShape
        self.viewport().setCursor(shapes.PointingHandCursor if self._button_at(point) else shapes.IBeamCursor)
        self.viewport().update()

    def _hovered_button(self) -> RowButton | None:
        found = self._button_at(self._pointer)
        return found[1] if found else None
