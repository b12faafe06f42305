"""The images in rows: their thumbnails, and the overlay that shows one at full size."""

import asyncio
import base64
import io
from collections import OrderedDict
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import Caption, IconButton, Label, paint_box
from host.desktop.look.dialog import Overlay
from host.desktop.look.icons import paint_icon
from host.desktop.look.theme import font, px
from host.desktop.transcript.content.blocks import THUMBNAIL_SIZE
from protocol.state import RowId

translate = QCoreApplication.translate

# An image is known by its row and its number within that row.
ImageKey = tuple[RowId, int]

THUMBNAIL_PIXELS = 3 * THUMBNAIL_SIZE[0]
FULL_PIXELS = 4096
_KEPT = 60


async def decode(data: str, longest_side: int) -> QImage:
    """Decode base64 data, and shrink it to fit. The result is null if the data is not an image."""
    return await asyncio.to_thread(_decode, data, longest_side)


def _decode(data: str, longest_side: int) -> QImage:
    # Qt's own codecs can deadlock in a thread.
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(base64.b64decode(data)), formats=("PNG", "JPEG", "GIF", "WEBP")) as stored:
            stored.thumbnail((longest_side, longest_side))
            image = ImageOps.exif_transpose(stored).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        return QImage()
    return QImage(image.tobytes(), image.width, image.height, QImage.Format.Format_RGBA8888).copy()


class Thumbnails:
    """Keeps the thumbnails that were painted last, and calls `fetch` once for each that is missing."""

    def __init__(self, fetch: Callable[[ImageKey], None]) -> None:
        self._fetch = fetch
        self._pictures: OrderedDict[ImageKey, QImage] = OrderedDict()

    def clear(self) -> None:
        self._pictures.clear()

    def put(self, key: ImageKey, picture: QImage) -> None:
        self._pictures[key] = picture
        if len(self._pictures) > _KEPT:
            self._pictures.popitem(last=False)

    def paint(self, painter: QPainter, key: ImageKey, box: QRectF) -> None:
        if key not in self._pictures:
            self.put(key, QImage())
            self._fetch(key)
        self._pictures.move_to_end(key)
        paint_box(painter, box, "sunken", t.RADIUS_CONTROL)
        if (picture := self._pictures[key]).isNull():
            paint_icon(painter, "image", "faint", box.center().x() - px(t.ICON) / 2, box.center().y())
        else:
            _paint_picture(painter, picture, box, Qt.AspectRatioMode.KeepAspectRatioByExpanding)
        paint_box(painter, box, "", t.RADIUS_CONTROL, "strong_border")


class ImageViewer(Overlay):
    def __init__(self, parent: QWidget, name: str, picture: QImage) -> None:
        super().__init__(parent, name, max(360, picture.width() + 2 * t.SPACE_M))
        self.picture = picture
        close = IconButton("close", translate("ImageViewer", "Close"), "Esc")
        close.clicked.connect(lambda: self.finish())
        head = QHBoxLayout()
        head.addWidget(Caption(face=font(bold=True), icon="image", text=name), 1)
        head.addWidget(close)
        column = QVBoxLayout(self.card)
        column.setContentsMargins(t.SPACE_M, t.SPACE_S, t.SPACE_M, t.SPACE_M)
        column.addLayout(head)
        unreadable = translate("ImageViewer", "This image cannot be shown.")
        column.addWidget(Label(unreadable, "muted") if picture.isNull() else _Picture(picture))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.finish()


class _Picture(QWidget):
    def __init__(self, picture: QImage) -> None:
        super().__init__()
        self._picture = picture

    def sizeHint(self) -> QSize:
        widest = max(1, min(self._picture.width(), self.window().width() - 3 * t.SPACE_XL))
        return QSize(widest, self._picture.height() * widest // self._picture.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        box = QRectF(0, 0, min(self.width(), self._picture.width()), self.height())
        box.moveCenter(QRectF(self.rect()).center())
        with QPainter(self) as painter:
            _paint_picture(painter, self._picture, box, Qt.AspectRatioMode.KeepAspectRatio)


def _paint_picture(painter: QPainter, picture: QImage, box: QRectF, mode: Qt.AspectRatioMode) -> None:
    target = QRectF(box.topLeft(), QSizeF(picture.size()).scaled(box.size(), mode))
    target.moveCenter(box.center())
    outline = QPainterPath()
    outline.addRoundedRect(box, t.RADIUS_CONTROL, t.RADIUS_CONTROL)
    painter.save()
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    painter.setClipPath(outline)
    painter.drawImage(target, picture)
    painter.restore()
