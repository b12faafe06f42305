"""Measures and paints the rows of a diff that are not code, and says where their buttons are."""

from typing import Literal, NamedTuple

from PySide6.QtCore import QCoreApplication, QRect, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter

from host.desktop.look import tokens as t
from host.desktop.look.controls import paint_box, paint_text, text_width
from host.desktop.look.icons import paint_icon
from host.desktop.look.theme import colour, font, px
from host.desktop.review.diff.diff_rows import DiffRow, FileDiff
from host.desktop.transcript.content.code import revealed_text
from protocol.changes import ReviewFile

translate = QCoreApplication.translate

DiffAction = Literal["fold", "viewed", "open", "revert", "expand", "comment", "uncomment"]
HEADER_HEIGHT = 36
_HEIGHTS = {"header": HEADER_HEIGHT, "gap": 28, "note": 28, "images": 230, "loading": 120, "space": 10}
_BUTTON = 26
_TALLEST_COMMENT = 160
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextExpandTabs


class RowButton(NamedTuple):
    action: DiffAction
    box: QRect
    name: str
    icon: str = ""
    has_label: bool = False


def tags_of(file: ReviewFile) -> tuple[tuple[str, t.Ink], ...]:
    changes = {
        "added": translate("DiffView", "new"),
        "deleted": translate("DiffView", "deleted"),
        "renamed": translate("DiffView", "renamed"),
    }
    tags: tuple[tuple[str, t.Ink], ...] = (
        (translate("DiffView", "conflict") * file.conflicted, "warning"),
        (changes.get(file.change, ""), "faint"),
        (f"+{file.added_lines}" * bool(file.added_lines), "good"),
        (f"-{file.removed_lines}" * bool(file.removed_lines), "danger"),
    )
    return tuple(tag for tag in tags if tag[0])


def height_of(file: FileDiff, row: DiffRow, width: int) -> int:
    if row.kind != "comment":
        return px(_HEIGHTS[row.kind])
    room = _comment_text_box(QRect(0, 0, width, 0)).width()
    needed = QFontMetrics(font()).boundingRect(0, 0, room, 0, _WRAPPED, _comment_text(file, row)).height()
    return min(needed, px(_TALLEST_COMMENT)) + px(32)


def buttons_of(file: FileDiff, row: DiffRow, box: QRect) -> list[RowButton]:
    """The last one is the row's own action, and lies under the others."""
    buttons: list[RowButton] = []

    def add(action: DiffAction, name: str, icon: str, *, has_label: bool = False) -> None:
        right = (
            buttons[-1].box.left() if buttons else box.right() - px(4) - t.SPACE_M * (row.kind == "comment")
        )
        width = px(_BUTTON) + (text_width(name, font(t.TEXT_SMALL)) + px(6)) * has_label
        top = box.top() + (px(11) if row.kind == "comment" else (box.height() - px(_BUTTON)) // 2)
        buttons.append(
            RowButton(action, QRect(right - width, top, width, px(_BUTTON)), name, icon, has_label)
        )

    if file.is_excerpt:
        return []
    if row.kind == "header":
        add("viewed", translate("DiffView", "Viewed"), "", has_label=box.width() > px(440))
        if file.can_revert:
            add("revert", translate("DiffView", "Revert the file"), "undo")
        if file.file.change != "deleted" and file.file.kind != "submodule":
            add("open", translate("DiffView", "Open the file"), "file")
        buttons.append(RowButton("fold", box, file.file.path))
    elif row.kind == "gap":
        if file.can_revert and row.hunk < len(file.hunks):
            add("revert", translate("DiffView", "Revert"), "undo", has_label=True)
        if row.value:
            buttons.append(RowButton("expand", box, translate("DiffView", "Show more lines")))
    elif row.kind == "comment":
        add("uncomment", translate("DiffView", "Delete the comment"), "close")
        buttons.append(RowButton("comment", box, translate("DiffView", "Edit the comment")))
    return buttons


def paint_row(painter: QPainter, file: FileDiff, row: DiffRow, box: QRect, hovered: RowButton | None) -> None:
    buttons = [each for each in buttons_of(file, row, box) if each.box != box]
    free = box.adjusted(t.SPACE_M, 0, -t.SPACE_M, 0)
    free.setRight(min([free.right(), *(each.box.left() - t.SPACE_XS for each in buttons)]))
    small, is_pointed_at = font(t.TEXT_SMALL), bool(hovered and hovered.box == box)
    painter.save()
    match row.kind:
        case "header":
            painter.fillRect(box, colour("hover" if is_pointed_at else "sidebar"))
            for y in (box.top(), box.bottom())[: 2 - file.folded]:
                painter.fillRect(0, y, box.width(), 1, colour("border"))
            _paint_title(painter, file, free)
        case "gap":
            painter.fillRect(box, colour("hover" if is_pointed_at else "sunken"))
            if row.value:
                words = translate("DiffView", "%n unchanged line(s)", "", row.value)
                paint_icon(painter, "unfold", "faint", free.left(), box.center().y() + 1)
                paint_text(painter, free.adjusted(px(t.ICON) + t.SPACE_S, 0, 0, 0), words, "faint", small)
        case "note":
            paint_text(painter, free, revealed_text(file.notes[row.value]), "muted", small)
        case "images" if file.images:
            half = (free.width() - t.SPACE_M) // 2
            titles = translate("DiffView", "Before"), translate("DiffView", "After")
            for side, (image, title) in enumerate(zip(file.images, titles, strict=True)):
                place = QRect(free.left() + side * (half + t.SPACE_M), box.top(), half, box.height())
                _paint_image(painter, image, title, place)
        case "comment":
            paint_box(
                painter,
                box.adjusted(t.SPACE_M, px(6), -t.SPACE_M, -px(6)),
                "raised",
                t.RADIUS_PANEL,
                "strong_border",
            )
            paint_icon(painter, "chat", "accent", t.SPACE_XL, box.top() + px(24))
            painter.setFont(font())
            painter.setPen(colour("text"))
            painter.drawText(_comment_text_box(box), _WRAPPED, _comment_text(file, row))
    for button in buttons:
        _paint_button(painter, button, file.viewed, button == hovered)
    painter.restore()


def _paint_title(painter: QPainter, file: FileDiff, box: QRect) -> None:
    paint_icon(
        painter, "chevron-right" if file.folded else "chevron-down", "faint", box.left(), box.center().y() + 1
    )
    box = box.adjusted(px(t.ICON) + t.SPACE_S, 0, 0, 0)
    small, tags = font(t.TEXT_SMALL), tags_of(file.file)
    room = box.width() - sum(text_width(tag, small) + px(4) for tag, _ in tags) - t.SPACE_S
    folder, slash, name = revealed_text(file.file.path).rpartition("/")
    name = QFontMetrics(font(bold=True)).elidedText(name, Qt.TextElideMode.ElideMiddle, room - 2)
    room -= text_width(name, font(bold=True))
    folder = QFontMetrics(font()).elidedText(folder + slash, Qt.TextElideMode.ElideLeft, max(0, room - 2))
    pieces = [
        (folder, "faint", font(), -2),
        (name, "muted" if file.viewed else "text", font(bold=True), t.SPACE_S),
    ]
    for text, ink, face, gap in (*pieces, *((tag, ink, small, px(4)) for tag, ink in tags)):
        paint_text(painter, box, text, ink, face)
        box.adjust(text_width(text, face) + gap * bool(text), 0, 0, 0)


def _paint_button(painter: QPainter, button: RowButton, is_viewed: bool, is_hovered: bool) -> None:
    box, ink = button.box, "text" if is_hovered else "muted"
    paint_box(painter, box.adjusted(0, 1, 0, -1), "selected" * is_hovered, 6)
    left, middle = box.left() + px(5), box.top() + box.height() / 2
    if button.icon:
        paint_icon(painter, button.icon, ink, left, middle)
    else:
        tick = QRect(left + px(1), round(middle - px(7)), px(14), px(14))
        paint_box(painter, tick, "accent" * is_viewed, 4, "" if is_viewed else "faint")
        if is_viewed:
            paint_icon(painter, "check", "on_accent", tick.left(), middle, 14)
    if button.has_label:
        paint_text(painter, box.adjusted(px(_BUTTON), 0, 0, 0), button.name, ink, font(t.TEXT_SMALL))


def _paint_image(painter: QPainter, image: QImage, title: str, box: QRect) -> None:
    size = "" if image.isNull() else f" · {image.text('size')}"
    paint_text(
        painter, QRect(box.left(), box.top(), box.width(), px(30)), title + size, "faint", font(t.TEXT_SMALL)
    )
    frame = box.adjusted(0, px(30), 0, -px(4))
    paint_box(painter, frame, "sunken", t.RADIUS_CONTROL, "border")
    paint_fitted(painter, image, frame.adjusted(t.SPACE_S, t.SPACE_S, -t.SPACE_S, -t.SPACE_S))


def paint_fitted(painter: QPainter, image: QImage, box: QRect) -> None:
    """Centre an image in the box, and shrink it if it is larger."""
    size = image.size().scaled(box.size().boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio)
    place = QRect(box.topLeft(), size)
    place.moveCenter(box.center())
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.drawImage(place, image)


def _comment_text(file: FileDiff, row: DiffRow) -> str:
    comment = file.comments[row.value].comment
    return comment.text[:2000] if comment else ""


def _comment_text_box(box: QRect) -> QRect:
    return box.adjusted(t.SPACE_XL + px(t.ICON) + t.SPACE_S, px(16), -t.SPACE_L - px(_BUTTON), -px(16))
