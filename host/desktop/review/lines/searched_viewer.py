"""A line viewer with a Find of its own."""

import asyncio
import re

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence

from host.desktop.review.lines.line_viewer import LineViewer
from host.desktop.state.tasks import Tasks
from host.desktop.transcript.content.code import language_of, source_lines
from host.desktop.transcript.find.find_box import FindBox
from host.desktop.transcript.find.match_counter import pattern_for

SEARCH_SLICE = 1000  # A search yields to the event loop after this many lines.
_YIELD_S = 0.001


def ready_language(path: str) -> str:
    """Return a path's language with its lexer compiled, which takes several frames the first time."""
    language = language_of(path)
    source_lines("", language)
    return language


class SearchedViewer(LineViewer):
    def __init__(self, name: str, tasks: Tasks) -> None:
        super().__init__(name)
        self.find_box = FindBox(self, self.tr("Find"), next_is_up=False)
        self._tasks = tasks
        self._searching: asyncio.Task[None] | None = None
        self._found: int | None = None
        self.find_box.field.textChanged.connect(self._start_over)
        self.find_box.closed.connect(self._start_over)
        self.find_box.stepped.connect(self._step)

    def event(self, event: QEvent) -> bool:
        """Take the keys for Find, which here search this text and not the conversation."""
        keys = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress)
        if (
            isinstance(event, QKeyEvent)
            and event.type() in keys
            and event.matches(QKeySequence.StandardKey.Find)
        ):
            if event.type() == QEvent.Type.KeyPress:
                self.find_box.open()
                self._start_over()
            event.accept()
            return True
        return super().event(event)

    def _start_over(self) -> None:
        phrase = self.find_box.field.text() if self.find_box.isVisible() else ""
        self.sought, self._found = pattern_for(phrase) if phrase else None, None
        self.find_box.say("", steps=False)
        self.viewport().update()
        self._step(1)

    def _step(self, by: int) -> None:
        if self._searching:
            self._searching.cancel()
        self._searching = self._tasks.start(self._search(by))

    async def _search(self, by: int) -> None:
        start = self.verticalScrollBar().value() if self._found is None else self._found + by
        await asyncio.sleep(_YIELD_S)
        if not (sought := self.sought):
            return
        if (found := await self._next_match(sought, start, by)) is not None:
            self._found = found
            self.select_line(found)
            self.find_box.say("", steps=True)
            return
        self.find_box.say(self.tr("No matches"), steps=False)

    async def _next_match(self, sought: re.Pattern[str], start: int, by: int) -> int | None:
        """Search from a line on, and past the end from the other end."""
        distance = 0
        while distance < (count := len(self.lines)):
            if sought.search(self.lines.raw(index := (start + by * distance) % count)):
                return index
            if not (distance := distance + 1) % SEARCH_SLICE:
                await asyncio.sleep(_YIELD_S)
        return None
