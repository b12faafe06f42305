"""Shows in full what a row shows only in part: output, a diff, a prompt or a huge answer."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from host.client.client import Client
from host.desktop.look import tokens as t
from host.desktop.look.controls import Button
from host.desktop.review.diff.diff_view import DiffView
from host.desktop.review.lines.searched_viewer import SearchedViewer, ready_language
from host.desktop.review.lines.text_lines import PlainLines
from host.desktop.state.tasks import Tasks
from host.desktop.transcript.content.tool_rows import shows_diff
from protocol import methods
from protocol.review import OutputPlace, PromptRef
from protocol.state import Row

HELD_AT_FIRST = 16 << 20  # This many characters load before the user must ask for more.
_PAGE = 1 << 15
_YIELD_S = 0.001


class FullTextPage(QWidget):
    def __init__(self, client: Client, tasks: Tasks) -> None:
        super().__init__()
        self._client = client
        self._wants_more = asyncio.Event()
        self.viewer = SearchedViewer(self.tr("The whole text"), tasks)
        self.diff = DiffView(self.tr("Diff"), tasks)
        self.more = Button(self.tr("Load more"), kind="outline")
        self.more.clicked.connect(self._wants_more.set)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, t.SPACE_XS)
        column.addWidget(self.viewer, 1)
        column.addWidget(self.diff, 1)
        column.addWidget(self.more, alignment=Qt.AlignmentFlag.AlignHCenter)

    def clear(self) -> PlainLines:
        self.more.hide()
        self.diff.hide()
        self.diff.show_files([])
        self.viewer.show()
        self.viewer.show_lines(lines := PlainLines())
        return lines

    async def load(self, session_id: str, row: Row) -> None:
        lines = self.clear()
        if row.kind == "user":
            prompt = PromptRef(session_id=session_id, row_id=row.id)
            await self._add(lines, (await self._client.call(methods.SESSION_PROMPT, prompt)).text, last=True)
        elif row.tool and shows_diff(row):
            await asyncio.to_thread(ready_language, row.tool.subject)
            self.diff.show_unified(row.tool.diff or "")
            self.diff.show()
            self.diff.setFocus()
            self.viewer.hide()
        elif row.tool and row.tool.has_more:
            await self._page_in(lines, OutputPlace(session_id=session_id, row_id=row.id))
        else:
            await self._add(lines, row.text, last=True)

    async def _page_in(self, lines: PlainLines, place: OutputPlace) -> None:
        room = HELD_AT_FIRST
        while True:
            page = await self._client.call(methods.SESSION_OUTPUT, place)
            await self._add(lines, page.text, last=page.next_offset is None)
            if page.next_offset is None:
                return
            place = place.model_copy(update={"offset": page.next_offset})
            if (room := room - len(page.text)) <= 0:
                self._wants_more.clear()
                self.more.show()
                await self._wants_more.wait()
                self.viewer.setFocus()
                self.more.hide()
                room = HELD_AT_FIRST

    async def _add(self, lines: PlainLines, text: str, *, last: bool) -> None:
        for at in range(0, len(text) + 1, _PAGE):
            lines.add(text[at : at + _PAGE], last=last and at + _PAGE > len(text))
            await asyncio.sleep(_YIELD_S)
        self.viewer.lines_added()
