"""What the transcript paints for the reader: matches, the keyboard's ring, and its fading edges."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QSize
from PySide6.QtGui import QLinearGradient, QPainter

from host.desktop.look import tokens as t
from host.desktop.look.controls import paint_box
from host.desktop.look.theme import colour
from host.desktop.transcript.drawing.backdrop import PlacedBlock, panels, text_boxes

_FADE = 18


def qt_length(text: str) -> int:
    """Return the length in UTF-16 units, in which Qt counts."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def matches_in(text: str, sought: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each match, in UTF-16 units."""
    counted = end = 0
    for found in sought.finditer(text):
        start = end + qt_length(text[counted : found.start()])
        counted, end = found.end(), start + qt_length(found[0])
        yield start, end


def paint_matches(
    painter: QPainter, placed: list[PlacedBlock], sought: re.Pattern[str], current: int | None
) -> None:
    for each in placed:
        for start, end in matches_in(each.block.text(), sought):
            fill = "found_current" if each.block.position() + start == current else "found"
            for box in text_boxes(each, start, end):
                paint_box(painter, box.adjusted(-1, 0, 1, 0), fill, 3)


def paint_ring(painter: QPainter, placed: list[PlacedBlock], position: int, length: int, ink: str) -> None:
    if not (at := next((each for each in placed if each.block.contains(position)), None)):
        return
    start = position - at.block.position()
    if length:
        for box in text_boxes(at, start, start + length):
            paint_box(painter, box.adjusted(-3, -2, 3, 2).toRect(), "", t.SPACE_XS, ink)
    elif panel := next((box for first, box in panels(placed) if first is at), None):
        paint_box(painter, panel.toRect(), "", t.RADIUS_PANEL, ink)
    else:
        paint_box(painter, at.box.adjusted(-6, -4, 6, 4).toRect(), "", t.RADIUS_CONTROL, ink)


def paint_fades(painter: QPainter, size: QSize) -> None:
    """Fade the text out at the top and the bottom, so that it does not look cut."""
    clear = colour("canvas")
    clear.setAlpha(0)
    for edge, inside in ((0, _FADE), (size.height(), size.height() - _FADE)):
        fade = QLinearGradient(0, edge, 0, inside)
        fade.setColorAt(0, colour("canvas"))
        fade.setColorAt(1, clear)
        painter.fillRect(0, min(edge, inside), size.width(), _FADE, fade)
