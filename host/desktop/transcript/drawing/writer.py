"""Writes blocks into a QTextDocument through a cursor. Text is only ever inserted as text."""

import re
from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
    QTextImageFormat,
    QTextLength,
    QTextOption,
    QTextTableCellFormat,
    QTextTableFormat,
)

from host.desktop.look import tokens as t
from host.desktop.look.theme import Look, colour, font, look, px
from host.desktop.transcript.content.blocks import (
    OPEN_IMAGE,
    THUMBNAIL_SIZE,
    Style,
    TextBlock,
    TextLine,
    TextSpan,
    TextTable,
)

# These format properties tell `backdrop` what to paint.
SHAPE = QTextFormat.Property.UserProperty + 1
CHIP = QTextFormat.Property.UserProperty + 2

BLANK_IMAGE = "blank"  # Each document holds an empty image of this name, so Qt never looks for a file.
PANEL_INSET = 14
CODE_LEADING = 3
_BUTTON_ROOM = 20  # This is room for a chevron or the Copy button.

# Qt wraps an unbroken run, such as pasted base64, in quadratic time, so long ones get places to break.
SOFT_BREAK = "\u200b"
_LONG_WORD = re.compile(r"(?<!\S)\S{400,}")

# To Qt these end a paragraph or a frame.
_STRUCTURE = str.maketrans(
    {"\n": "\u2028", "\r": " ", "\u2029": "\u2028", "\ufdd0": "\ufffd", "\ufdd1": "\ufffd"}
)
_ALIGNMENTS = {
    "left": Qt.AlignmentFlag.AlignLeft,
    "center": Qt.AlignmentFlag.AlignHCenter,
    "right": Qt.AlignmentFlag.AlignRight,
}


class Shape:
    """Carries a line's looks through a Qt format, which would turn a bare tuple into a list."""

    def __init__(self, line: TextLine) -> None:
        self.line = line


def write(cursor: QTextCursor, block: TextBlock) -> None:
    """Add a block after the one that the cursor is at the end of, and leave the cursor at its end."""
    if isinstance(block, TextTable):
        _write_table(cursor, block)
        return
    style = block.spans[0].style if block.spans else Style()
    shape = _block_format(block._replace(spans=()), style.size, look())
    cursor.insertBlock(shape, char_format(Style(size=style.size, mono=style.mono), look()))
    if block.joined:
        cursor.insertText(SOFT_BREAK)
    _write_spans(cursor, block.spans)


def hairline() -> QTextBlockFormat:
    """Return a format that hides the empty blocks which Qt wants at the start and after a table."""
    shape = QTextBlockFormat()
    shape.setLineHeight(1, QTextBlockFormat.LineHeightTypes.FixedHeight.value)
    return shape


def _write_spans(cursor: QTextCursor, spans: tuple[TextSpan, ...]) -> None:
    for index, (text, style) in enumerate(spans):
        shape = char_format(style, look())
        if style.link.startswith(OPEN_IMAGE):
            cursor.insertImage(_room_for_thumbnail(shape))
            continue
        text = _LONG_WORD.sub(_with_breaks, text)
        if index and spans[index - 1].style.chip and not style.chip and text.startswith(" "):
            cursor.insertText(" ", _widened(shape))
            text = text[1:]
        before_chip = (
            text.endswith(" ") and not style.chip and any(s.style.chip for s in spans[index + 1 : index + 2])
        )
        cursor.insertText((text[:-1] if before_chip else text).translate(_STRUCTURE), shape)
        if before_chip:
            cursor.insertText(" ", _widened(shape))


def _room_for_thumbnail(link: QTextCharFormat) -> QTextImageFormat:
    shape = QTextImageFormat()
    shape.setName(BLANK_IMAGE)
    shape.setAnchor(True)
    shape.setAnchorHref(link.anchorHref())
    shape.setWidth(px(THUMBNAIL_SIZE[0]))
    shape.setHeight(px(THUMBNAIL_SIZE[1]))
    return shape


def _with_breaks(word: re.Match[str]) -> str:
    text = word[0]
    return SOFT_BREAK.join(text[at : at + 400] for at in range(0, len(text), 400))


def _widened(shape: QTextCharFormat) -> QTextCharFormat:
    """Widen a space next to inline code, whose tinted box would otherwise fill it."""
    wide = QTextCharFormat(shape)
    wide.setFontWordSpacing(3)
    return wide


def _write_table(cursor: QTextCursor, table: TextTable) -> None:
    # Before a table, Qt drops a block's margin and folds away an empty one: let that be a spare block.
    cursor.insertBlock(hairline())
    if table.headed:
        cursor.insertText(SOFT_BREAK, QTextCharFormat())
    shape = QTextTableFormat()
    shape.setBorder(0)
    shape.setBorderCollapse(True)
    shape.setCellSpacing(0)
    shape.setCellPadding(px(7))
    shape.setLeftMargin(px(table.indent))
    shape.setColumnWidthConstraints(
        [QTextLength(QTextLength.Type.PercentageLength, width) for width in table.widths]
    )
    shape.setWidth(QTextLength(QTextLength.Type.PercentageLength, 100))
    grid = cursor.insertTable(len(table.cells), len(table.alignments), shape)
    for row, cells in enumerate(table.cells):
        edge = QTextTableCellFormat()
        edge.setBottomBorder(1)
        edge.setBottomBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
        edge.setBottomBorderBrush(colour("strong_border" if table.headed and not row else "border"))
        for column, spans in enumerate(cells):
            cell = grid.cellAt(row, column)
            cell.setFormat(edge)
            aligned = QTextBlockFormat()
            aligned.setAlignment(_ALIGNMENTS[table.alignments[column]])
            inside = cell.firstCursorPosition()
            inside.setBlockFormat(aligned)
            _write_spans(inside, spans)
    cursor.setPosition(grid.lastPosition() + 1)
    cursor.setBlockFormat(hairline())


@lru_cache(maxsize=512)
def _block_format(line: TextLine, size: int, _: Look) -> QTextBlockFormat:
    inset = PANEL_INSET if line.panel else 0
    shape = QTextBlockFormat()
    shape.setTopMargin(px(line.above))
    shape.setBottomMargin(px(line.below))
    shape.setLeftMargin(px(line.indent) + inset)
    shape.setRightMargin(inset + px(_BUTTON_ROOM) * bool(line.fold or line.panel == "code"))
    if line.flush_right:
        shape.setAlignment(Qt.AlignmentFlag.AlignRight)
    if line.hanging:
        shape.setTextIndent(-px(line.hanging))
        shape.setTabPositions([QTextOption.Tab(px(line.hanging), QTextOption.TabType.LeftTab)])
    leading = px(size) * t.LINE_SPACING - QFontMetricsF(font(size)).height()
    shape.setLineHeight(
        CODE_LEADING if line.panel == "code" else max(0, round(leading)),
        QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value,
    )
    shape.setProperty(SHAPE, Shape(line))
    return shape


@lru_cache(maxsize=512)
def char_format(style: Style, theme: Look) -> QTextCharFormat:
    shape = QTextCharFormat()
    shape.setFont(font(style.size, bold=style.bold, mono=style.mono))
    shape.setFontItalic(style.italic)
    shape.setFontStrikeOut(style.struck)
    shape.setForeground(QColor(getattr(theme.colours, style.ink)))
    if style.chip:
        shape.setProperty(CHIP, True)
    if style.link:
        shape.setAnchor(True)
        shape.setAnchorHref(style.link)
    return shape
