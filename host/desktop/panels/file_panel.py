"""The side panel that shows one file of the workspace, highlighted, at a line."""

import asyncio

from PySide6.QtCore import QCoreApplication, QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, IconButton, Label, tooltip
from host.desktop.look.theme import font
from host.desktop.panels.holder import PanelHolder, SidePanel
from host.desktop.review.diff.diff_painting import paint_fitted
from host.desktop.review.external_editor import open_in_editor
from host.desktop.review.lines.searched_viewer import SearchedViewer, ready_language
from host.desktop.review.lines.source_lines import SourceLines
from host.desktop.review.pictures import decode_image
from host.desktop.transcript.content.code import revealed_text
from protocol import methods
from protocol.changes import FileRef
from protocol.errors import RpcError

_LINES_ABOVE = 6


class _Picture(QWidget):
    image = QImage()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_fitted(
                painter, self.image, QRect(self.rect()).adjusted(t.SPACE_L, 0, -t.SPACE_L, -t.SPACE_L)
            )


class FilePanel(SidePanel):
    def __init__(self, holder: PanelHolder, path: str, line: int = 0) -> None:
        """With `line` 0, the file opens at its start."""
        super().__init__(holder, QCoreApplication.translate("FilePanel", "File"))
        self._full_path, self._line = "", line
        self.back = IconButton("back", self.tr("Back to the review"))
        self.title = Caption(face=font(bold=True), text=revealed_text(path.rpartition("/")[2]))
        self.folder = Caption("faint", font(t.TEXT_SMALL))
        self.edit = Button(self.tr("Open in editor"), "external")
        self.viewer = SearchedViewer(self.tr("The file's text"), holder.workbench.tasks)
        self.picture = _Picture()
        self.problem = Label(ink="muted")
        self.problem.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.problem.setContentsMargins(*[t.SPACE_L] * 4)
        self.edit.clicked.connect(self._open_editor)
        self.edit.setMinimumWidth(self.edit.sizeHint().width())
        self.head.addWidget(self.back)
        self.head.addWidget(self.title)
        self.head.addWidget(self.folder, 1)
        self.head.addWidget(self.edit)
        self.column.addWidget(self.problem)
        self.column.addWidget(self.viewer, 1)
        self.column.addWidget(self.picture, 1)
        for part in (self.back, self.edit, self.picture, self.problem):
            part.hide()
        self.setFocusProxy(self.viewer)
        wanted = FileRef(session_id=holder.workbench.current.info.id, path=path)
        self._loading = holder.workbench.tasks.start(self._load(wanted))

    def release(self) -> None:
        self._loading.cancel()

    async def _load(self, wanted: FileRef) -> None:
        try:
            file = await self.holder.workbench.client.call(methods.FILE_READ, wanted)
        except RpcError as error:
            self._say(error.message)
            return
        self._full_path = file.full_path
        self.folder.setText(revealed_text(file.path.rpartition("/")[0]))
        self.title.setToolTip(tooltip(file.full_path))
        self.edit.setVisible(file.kind == "text")
        if file.kind == "binary":
            self._say(self.tr("This is a binary file."))
        elif file.kind == "image":
            self.picture.image = decode_image(file.content)
            self.picture.show()
            self.dismiss.setFocus()
            self.viewer.hide()
        else:
            lines = SourceLines(await asyncio.to_thread(ready_language, file.path))
            await lines.read(file.content)
            self.viewer.show_lines(lines)
            if self._line and len(lines):
                self.viewer.marked = lines.index_of(self._line)
                self.viewer.verticalScrollBar().setValue(self.viewer.marked - _LINES_ABOVE)

    def _say(self, text: str) -> None:
        self.problem.setText(text)
        self.problem.show()

    def _open_editor(self) -> None:
        if not open_in_editor(self._full_path, max(1, self._line)):
            self._say(self.tr("No code editor was found. Put one, such as code or zed, on your PATH."))
