"""The transcript widget: what the pointer and the keys can do in a conversation."""

import re
import time
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QContextMenuEvent,
    QDesktopServices,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextBlock,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication

from host.desktop.look import tokens as t
from host.desktop.look.controls import ENTER_KEYS, Button
from host.desktop.look.menu import Menu
from host.desktop.look.theme import px
from host.desktop.transcript.content.blocks import (
    COPY_ANSWER,
    OPEN_FILE,
    OPEN_IMAGE,
    OPEN_SUBAGENT,
    OPEN_WHOLE,
    PICTURE,
    REVIEW_FILE,
    THUMBNAIL_SIZE,
)
from host.desktop.transcript.content.code import revealed_text
from host.desktop.transcript.content.file_links import place_of
from host.desktop.transcript.content.folds import answer_of
from host.desktop.transcript.drawing.backdrop import PlacedBlock, panels, shape_of, text_boxes
from host.desktop.transcript.drawing.document import RowPosition
from host.desktop.transcript.drawing.highlights import paint_fades, paint_matches, paint_ring
from host.desktop.transcript.drawing.row_column import RowColumn
from host.desktop.transcript.hover_buttons import CONFIRMS_MS, CopyButton, PromptBar, prompt_actions
from host.desktop.transcript.images import Thumbnails
from host.desktop.transcript.keyboard_focus import FocusStop, next_stop
from protocol.state import Row, RowId

_STEPS = {Qt.Key.Key_Left: False, Qt.Key.Key_Right: True}
_PANE_STEPS = {Qt.Key.Key_Up: -3, Qt.Key.Key_Down: 3}
_WHEEL_PER_LINE = 40  # A notch of the wheel is 120.
_WHEEL_PAUSE_S = 0.4
_STEPS_WITH_ALT = {Qt.Key.Key_Up: False, Qt.Key.Key_Down: True}


class TranscriptView(RowColumn):
    link_hovered = Signal(str)
    chosen = Signal(str, object)  # Carries "whole", "subagent" or one of `prompt_actions`, and the row.
    wants_diff = Signal(object, str)  # Carries a row of the turn, and a path or "" for the first file.
    wants_file = Signal(str, int)  # Carries a path, and a line or 0.
    wants_thumbnail = Signal(object)  # This and the next carry an ImageKey.
    wants_image = Signal(object)

    def __init__(self, *, acts_on_prompts: bool = True) -> None:
        super().__init__(QApplication.translate("TranscriptView", "Conversation"))
        self._acts_on_prompts = acts_on_prompts
        self.stop: FocusStop | None = None
        self.sought: re.Pattern[str] | None = None
        self.match: RowPosition | None = None
        self.copy_buttons: list[CopyButton] = []
        self._pressed_at = QPoint()
        self._pointed: RowId | None = None
        self.thumbnails = Thumbnails(self.wants_thumbnail.emit)
        self._wheeled_at = 0.0  # This is when the wheel last scrolled the whole view.
        self._wheel_rest = 0
        self.setMouseTracking(True)
        self.setAccessibleDescription(
            self.tr("Left and Right step through rows, code and links. Enter acts.")
        )
        self.prompt_bar = PromptBar(self)
        self.prompt_bar.chosen.connect(self.chosen)
        self.latest = Button(icon="down", kind="outline")
        self.latest.setParent(self)
        self.latest.setAccessibleName(self.tr("Jump to the latest"))
        self.latest.hide()
        self.latest.clicked.connect(self.follow)
        self.moved.connect(self._place_buttons)

    def empty(self) -> None:
        self.stop = self.match = self._pointed = None
        self.thumbnails.clear()
        super().empty()

    def enter(self) -> None:
        """Take the focus, at the last stop in sight."""
        self.setFocus()
        self.stop = None
        self._step(forward=False)

    def stand_at(self, stop: FocusStop) -> None:
        self.stop = stop
        if (position := self.rows.position_of(stop.place)) is not None:
            self.scroll_to(position)
            words = self.document().findBlock(position).text()
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))
        self._tell_target(stop.link)
        self._place_buttons()
        self.viewport().update()

    def copy_answer(self) -> None:
        if self.has_newer:
            self.follow()
        rows = (self.rows.row(each) for each in reversed(self.rows.ids))
        if answer := next((row for row in rows if row and row.kind == "text"), None):
            self._copy_answer(answer)

    def paint_under_text(self, painter: QPainter, placed: list[PlacedBlock]) -> None:
        super().paint_under_text(painter, placed)
        self._paint_thumbnails(painter, placed)
        if self.sought:
            paint_matches(painter, placed, self.sought, self.rows.position_of(self.match))
        if self.stop and (position := self.rows.position_of(self.stop.place)) is not None:
            paint_ring(
                painter, placed, position, self.stop.length, "accent" if self.hasFocus() else "selected"
            )

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            paint_fades(painter, self.viewport().size())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self.viewport().update()  # The faded edges must not scroll with the text.

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scroll the pane under the pointer, unless it only passes by while the whole view scrolls."""
        point, turned = event.position().toPoint(), event.angleDelta().y()
        row, now = self._row_at(point), time.monotonic()
        part = shape_of(self.cursorForPosition(point).block()).scrolled
        can_move = part and (part[0] > 0 if turned > 0 else part[1] < 1)
        if row and can_move and now - self._wheeled_at > _WHEEL_PAUSE_S:
            lines, self._wheel_rest = divmod(self._wheel_rest - turned, _WHEEL_PER_LINE)
            self.scroll_pane(row.id, lines)
        else:
            self._wheeled_at = now
            super().wheelEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        point = event.position().toPoint()
        link = self._link_at(point)
        clickable = link or self._fold_at(point)
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.IBeamCursor
        )
        self._tell_target(link)
        row = self._row_at(point)
        if row and row.kind == "user" and row.id != self._pointed:
            self._pointed = row.id
            self._place_buttons()

    def leaveEvent(self, event: QEvent) -> None:
        self.link_hovered.emit("")
        self._pointed = None
        self._place_buttons()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.link_hovered.emit("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, self.stop = event.position().toPoint(), None
        self.viewport().update()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        point = event.position().toPoint()
        dragged = (point - self._pressed_at).manhattanLength() > 3 or self.textCursor().hasSelection()
        if dragged or event.button() != Qt.MouseButton.LeftButton:
            return
        if (link := self._link_at(point)) and (row := self._row_at(point)):
            self._open_link(link, row)
        elif block := self._fold_at(point):
            self._toggle(block)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_key = event.reason() == QContextMenuEvent.Reason.Keyboard and self.stop
        row = self.rows.row(by_key.place[0]) if by_key else self._row_at(event.pos())
        menu = Menu(self, self.accessibleName())
        menu.addAction(self.tr("Copy"), self.copy).setEnabled(self.textCursor().hasSelection())
        if row:
            menu.addAction(self.tr("Copy message"), partial(_copy_row, row)).setEnabled(bool(row.text))
            menu.addSeparator()
            for name, (_, label) in prompt_actions().items():
                if self._acts_on_prompts and (row.kind == "user" or name == "review"):
                    menu.addAction(label, partial(self.chosen.emit, name, row))
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = _STEPS_WITH_ALT if event.modifiers() & Qt.KeyboardModifier.AltModifier else _STEPS
        key, row = Qt.Key(event.key()), self.rows.row(self.stop.place[0]) if self.stop else None
        if key in steps:
            self._step(steps[key])
        elif key in ENTER_KEYS and self.stop and row:
            self._act(self.stop, row)
        elif event.matches(QKeySequence.StandardKey.Copy) and row and not self.textCursor().hasSelection():
            _copy_row(row)
        elif key == Qt.Key.Key_End:
            self.follow()
        elif not (key in _PANE_STEPS and row and self.scroll_pane(row.id, _PANE_STEPS[key])):
            super().keyPressEvent(event)

    def _step(self, forward: bool) -> None:
        """Move to the next stop, from the current one if it is in sight, or else from the view's edge."""
        top, bottom = (self.cursorForPosition(QPoint(0, y)).block() for y in (0, self.viewport().height()))
        first, last = top.position(), bottom.position() + bottom.length() - 1
        at = self.rows.position_of(self.stop.place) if self.stop else None
        start = self.stop if at is not None and first <= at <= last else None
        if not start and (edge := self.rows.place_of(first if forward else last)):
            start = FocusStop(edge, -1 if forward else 1)
        if start and (stop := next_stop(self.document(), self.rows, start, forward)):
            self.stand_at(stop)

    def _act(self, stop: FocusStop, row: Row) -> None:
        block = self.document().findBlock(self.rows.position_of(stop.place) or 0)
        shape = shape_of(block)
        if stop.link:
            self._open_link(stop.link, row)
        elif shape.fold:
            self._toggle(block)
        elif shape.panel == "code":
            self._copy_code(stop.place)
        elif row.kind == "user" and self._acts_on_prompts:
            self.scroll_to(self.rows.range_of(row.id)[1])
            self.prompt_bar.buttons["undo"].setFocus(Qt.FocusReason.TabFocusReason)

    def _toggle(self, block: QTextBlock) -> None:
        if not (place := self.rows.place_of(block.position())):
            return
        if kind := shape_of(block).folds:
            self.toggle_fold(place[0], kind)
        else:
            self.set_open(place[0], not self.rows.is_open(place[0]))

    def _open_link(self, link: str, row: Row) -> None:
        if link in (OPEN_WHOLE, OPEN_SUBAGENT):
            self.chosen.emit(link.removesuffix(":"), row)
        elif link == COPY_ANSWER:
            self._copy_answer(row)
        elif link.startswith(OPEN_IMAGE):
            self.wants_image.emit((row.id, int(link.removeprefix(OPEN_IMAGE))))
        elif link.startswith(OPEN_FILE):
            self.wants_file.emit(*place_of(link))
        elif link.startswith(REVIEW_FILE):
            self.wants_diff.emit(row, link.removeprefix(REVIEW_FILE))
        else:
            QDesktopServices.openUrl(QUrl(link))

    def _tell_target(self, link: str) -> None:
        # The user name is dropped, because it could pass for the host or push it out of sight.
        if link.startswith(OPEN_FILE):
            self.link_hovered.emit(revealed_text(place_of(link)[0]))
            return
        target = QUrl(link if link.lower().startswith(("http:", "https:", "mailto:")) else "")
        if target.authority():
            target.setAuthority(target.authority().rpartition("@")[2])
        self.link_hovered.emit(bytes(target.toEncoded().data()).decode())

    def _copy_answer(self, last: Row) -> None:
        rows = answer_of(self.rows.rows_of_turn(last.turn_id)) or [last]
        QApplication.clipboard().setText("".join(row.text for row in rows))
        self._mark_copied(last.id, True)
        QTimer.singleShot(CONFIRMS_MS, self, lambda: self._mark_copied(last.id, False))

    def _mark_copied(self, row_id: RowId, copied: bool) -> None:
        with self._change():
            self.rows.mark_copied(row_id, copied)

    def _paint_thumbnails(self, painter: QPainter, placed: list[PlacedBlock]) -> None:
        for each in placed:
            block = each.block
            if block.text().startswith(PICTURE) and (place := self.rows.place_of(block.position())):
                row = self.rows.row(place[0])
                for number in range(len(row.images) if row else 0):
                    for box in text_boxes(each, number, number + 1):
                        box.setHeight(px(THUMBNAIL_SIZE[1]) - t.SPACE_XS)
                        box.adjust(*((6, 0, 0, 0) if each.line.flush_right else (0, 0, -6, 0)))
                        self.thumbnails.paint(painter, (place[0], number), box)

    def _copy_code(self, place: RowPosition | None) -> None:
        if place and (row := self.rows.row(place[0])):
            if row.tool:
                _copy_row(row)
            else:
                QApplication.clipboard().setText(self.rows.code_at(place))
            for button in self.copy_buttons:
                if button.place == place:
                    button.confirm()

    def _row_at(self, point: QPoint) -> Row | None:
        place = self.rows.place_of(self.cursorForPosition(point).position())
        return self.rows.row(place[0]) if place else None

    def _link_at(self, point: QPoint) -> str:
        """The icon before a link that starts its line counts as a part of it."""
        cursor = self.cursorForPosition(point)
        on_icon = cursor.atBlockStart() and shape_of(cursor.block()).icon
        return self.anchorAt(point) or (self.anchorAt(point + QPoint(px(t.SPACE_XL), 0)) if on_icon else "")

    def _fold_at(self, point: QPoint) -> QTextBlock | None:
        block = self.cursorForPosition(point).block()
        box = self.document().documentLayout().blockBoundingRect(block)
        on_it = box.top() - 3 <= point.y() + self.verticalScrollBar().value() <= box.bottom() + 3
        return block if on_it and shape_of(block).fold else None

    def _place_buttons(self) -> None:
        size = self.latest.sizeHint()
        self.latest.resize(size)
        self.latest.move((self.width() - size.width()) // 2, self.height() - size.height() - t.SPACE_M)
        self.latest.setVisible(not self.following)
        code: list[tuple[RowPosition, QRectF]] = []
        prompts: dict[RowId, QRectF] = {}
        for first, box in panels(self.in_sight()):
            if place := self.rows.place_of(first.block.position()):
                box.translate(0, -self.verticalScrollBar().value())
                if first.line.panel == "code":
                    code.append((place, box))
                elif first.line.panel == "prompt" and box.bottom() < self.height():
                    prompts[place[0]] = box
        while len(self.copy_buttons) < len(code):
            button = CopyButton(self)
            button.clicked.connect(lambda _=False, button=button: self._copy_code(button.place))
            button.stackUnder(self.prompt_bar)
            self.copy_buttons.append(button)
        for button, (place, box) in zip(self.copy_buttons, code, strict=False):
            button.put_on(place, box)
        for button in self.copy_buttons[len(code) :]:
            button.hide()
        wanted = (self.stop and self.stop.place[0], self._pointed, *reversed(prompts))
        if prompt := next((each for each in wanted if each in prompts), None):
            self.prompt_bar.row = self.rows.row(prompt)
            self.prompt_bar.adjustSize()
            self.prompt_bar.move(
                prompts[prompt].bottomLeft().toPoint()
                - QPoint(self.prompt_bar.width() + t.SPACE_XS, self.prompt_bar.height() + 2)
            )
        self.prompt_bar.setVisible(bool(prompt) and self._acts_on_prompts)


def _copy_row(row: Row) -> None:
    QApplication.clipboard().setText((row.tool and row.tool.diff) or row.text)
