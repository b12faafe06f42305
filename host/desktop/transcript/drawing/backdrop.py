"""Paints under the text what rich text cannot draw: rounded boxes, diff tints, quote bars and icons."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTextBlock, QTextDocument

from host.desktop.look import tokens as t
from host.desktop.look.controls import paint_box, paint_text
from host.desktop.look.icons import paint_icon
from host.desktop.look.theme import colour, font, px
from host.desktop.transcript.content.blocks import CAPTION_HEIGHT, PANEL_PADDING, TextLine
from host.desktop.transcript.drawing.writer import CHIP, CODE_LEADING, PANEL_INSET, SHAPE

_FILLS = {"code": "sunken", "prompt": "prompt", "error": "danger_tint", "changes": "raised"}
_OUT_OF_SIGHT = 40


class PlacedBlock(NamedTuple):
    block: QTextBlock
    line: TextLine
    origin: QPointF
    box: QRectF  # This surrounds its lines of text, and is as wide as the column.


def shape_of(block: QTextBlock) -> TextLine:
    shape = block.blockFormat().property(SHAPE)
    return shape.line if shape else TextLine()


def panels(placed: list[PlacedBlock]) -> Iterator[tuple[PlacedBlock, QRectF]]:
    """Yield the first visible line of each rounded box, with the box."""
    run: list[PlacedBlock] = []
    for each in placed:
        if each.line.panel:
            run.append(each)
            if each.line.closes_panel or each is placed[-1]:
                yield run[0], _panel_box(run[0], each)
                run = []


def paint_backdrop(painter: QPainter, placed: list[PlacedBlock]) -> None:
    """Paint all that lies under the text. The painter must use the document's coordinates."""
    for first, box in panels(placed):
        panel = first.line.panel
        border = "border" if panel in ("code", "changes") else ""
        paint_box(
            painter,
            box.toRect(),
            _FILLS[panel],
            t.RADIUS_CARD if panel == "prompt" else t.RADIUS_PANEL,
            border,
        )
        if first.line.caption:
            place = QRectF(box.left() + PANEL_INSET, box.top() + 3, box.width() / 2, px(CAPTION_HEIGHT + 2))
            paint_text(painter, place.toRect(), first.line.caption, "faint", font(t.TEXT_SMALL))
    for each, before in zip(placed, [None, *placed], strict=False):
        _paint_marks(painter, each, before)
        _paint_chips(painter, each)
    _paint_scroll_marks(painter, placed)


def _paint_scroll_marks(painter: QPainter, placed: list[PlacedBlock]) -> None:
    """Show which part of its lines each scrolling pane holds."""
    for part, neighbours in groupby(placed, lambda each: each.line.scrolled):
        if part:
            lines = list(neighbours)
            track = lines[0].box.united(lines[-1].box)
            top, height = track.top() + part[0] * track.height(), (part[1] - part[0]) * track.height()
            paint_box(painter, QRectF(track.right() - 7, top, 4, height), "strong_border", 2)


def place(document: QTextDocument, block: QTextBlock, bottom: float) -> Iterator[PlacedBlock]:
    margins = document.rootFrame().frameFormat()
    width = document.textWidth() - margins.leftMargin() - margins.rightMargin()
    while block.isValid():
        origin = document.documentLayout().blockBoundingRect(block).topLeft()
        layout = block.layout()
        if layout.lineCount():
            top, last = layout.lineAt(0).y(), layout.lineAt(layout.lineCount() - 1)
            box = QRectF(margins.leftMargin(), origin.y() + top, width, last.y() + last.height() - top)
            yield PlacedBlock(block, shape_of(block), origin, box)
        if origin.y() > bottom:
            return
        block = block.next()


def _panel_indent(line: TextLine) -> int:
    if line.panel == "prompt":  # A line with an icon is indented within the box.
        return px(line.indent - t.SPACE_XL * bool(line.icon))
    return px(line.indent - line.hanging) if line.panel == "code" else 0


def _panel_box(first: PlacedBlock, last: PlacedBlock) -> QRectF:
    box = first.box.united(last.box).adjusted(
        _panel_indent(first.line),
        -(
            px(PANEL_PADDING + CAPTION_HEIGHT * bool(first.line.caption))
            if first.line.opens_panel
            else _OUT_OF_SIGHT
        ),
        0,
        px(PANEL_PADDING) if last.line.closes_panel else _OUT_OF_SIGHT,
    )
    layout = first.block.layout()
    if first.line.flush_right and layout.lineCount() == 1:
        text = layout.lineAt(0).naturalTextRect().translated(first.origin)
        box.setLeft(text.left() - PANEL_INSET - px(t.SPACE_XL) * bool(first.line.icon))
    return box


def _paint_marks(painter: QPainter, placed: PlacedBlock, before: PlacedBlock | None) -> None:
    line, box = placed.line, placed.box
    if line.tint:
        stripe = box.adjusted(_panel_indent(line) + 1, -1, -1, CODE_LEADING - 1)
        painter.fillRect(stripe.toAlignedRect(), colour(line.tint))
    if line.rule:
        painter.fillRect(QRectF(box.left(), round(box.center().y()), box.width(), 1), colour("border"))
    for x in line.bars:
        top = before.box.bottom() if before and x in before.line.bars else box.top()
        painter.fillRect(
            QRectF(box.left() + px(x), top, 2, box.bottom() - top).toAlignedRect(), colour(line.bar_ink)
        )
    if line.icon:
        layout = placed.block.layout()
        text = layout.lineAt(0).rect().translated(placed.origin)
        if line.flush_right:
            text = layout.lineAt(0).naturalTextRect().translated(placed.origin)
        paint_icon(
            painter, line.icon, line.icon_ink, text.left() - px(t.SPACE_XL), text.center().y(), t.ICON - 1
        )
        if line.fold:
            end = layout.lineAt(layout.lineCount() - 1).naturalTextRect().translated(placed.origin)
            chevron = "chevron-down" if line.fold == "open" else "chevron-right"
            paint_icon(painter, chevron, "faint", end.right() + 3, end.center().y(), t.ICON - 2)
            if line.folds == "work":
                start = end.right() + px(t.SPACE_XL)
                rule = QRectF(start, round(end.center().y()), box.right() - start, 1)
                painter.fillRect(rule.toAlignedRect(), colour("border"))


def _paint_chips(painter: QPainter, placed: PlacedBlock) -> None:
    if placed.line.panel:
        return
    for run in placed.block.textFormats():
        if run.format.hasProperty(CHIP):
            for box in text_boxes(placed, run.start, run.start + run.length):
                paint_box(painter, box.adjusted(-2, 0, 2, 0), "hover", t.SPACE_XS)


def text_boxes(placed: PlacedBlock, start: int, end: int) -> Iterator[QRectF]:
    """Yield the boxes around a range of a block's text, one for each line that it is on."""
    layout = placed.block.layout()
    while start < end and (line := layout.lineForTextPosition(start)).isValid():
        stop = max(start + 1, min(end, line.textStart() + line.textLength()))
        left, right = sorted(line.cursorToX(at)[0] for at in (start, stop))  # type: ignore[index]
        yield QRectF(left, line.y(), right - left, line.height()).translated(placed.origin)
        start = stop
