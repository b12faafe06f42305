"""Find in the conversation. It starts at the latest match and goes back in time."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from PySide6.QtCore import QCoreApplication

from host.desktop.transcript.drawing.highlights import matches_in
from host.desktop.transcript.find.find_box import FindBox
from host.desktop.transcript.find.match_counter import Match, MatchCounter
from host.desktop.transcript.pager import TranscriptPager
from host.desktop.transcript.view import TranscriptView
from protocol.snapshot import PutRow, Update

_TYPING_PAUSE_S = 0.12


class FindBar(FindBox):
    def __init__(self, view: TranscriptView, pager: TranscriptPager) -> None:
        super().__init__(view, QCoreApplication.translate("FindBar", "Find in conversation"), next_is_up=True)
        self._view, self._pager = view, pager
        self._search: MatchCounter | None = None
        self._current: Match | None = None
        self._counting: asyncio.Task[None] | None = None
        self._going: asyncio.Task[None] | None = None
        self.field.textChanged.connect(self._restart)
        self.stepped.connect(self._step)
        self.closed.connect(self._restart)
        pager.attached.connect(self._leave)
        pager.updated.connect(self._rows_changed)
        self._show_count()

    def open(self) -> None:
        if not self._view.isVisible():
            return
        was_open = self.isVisible()
        if selected := self._view.textCursor().selectedText().splitlines():
            self.field.setText(selected[0])
        super().open()
        if not was_open:
            self._restart()

    def next(self) -> None:
        self._step(1)

    def previous(self) -> None:
        self._step(-1)

    def _leave(self) -> None:
        self.hide()
        self._restart()

    def _restart(self) -> None:
        self._current = self._view.match = None
        self._going = self._replace(self._going, None)
        self._count_again()

    def _count_again(self) -> None:
        phrase = self.field.text() if self.isVisible() else ""
        self._search = MatchCounter(phrase, self._counted) if phrase.strip() else None
        self._view.sought = self._search.pattern if self._search else None
        self._view.viewport().update()
        self._counting = self._replace(self._counting, self._count(self._search) if self._search else None)
        self._show_count()

    async def _count(self, search: MatchCounter) -> None:
        await asyncio.sleep(_TYPING_PAUSE_S)
        if self._pager.conversation:
            await search.run(self._pager.conversation)
        self._counting = None
        self._show_count()

    def _rows_changed(self, update: Update | None) -> None:
        """Update the count. A row that is still arriving is counted when it has ended."""
        if self._search and update:
            put = [change.row for change in update.rows if isinstance(change, PutRow)]
            if ended := [row for row in put if row.state not in ("streaming", "running")]:
                self._pager.tasks.start(self._search.count(ended))
        elif self._search:
            self._count_again()

    def _counted(self) -> None:
        if self._search and not self._current and self._counting:
            self._step(1)
        self._show_count()

    def _step(self, by: int) -> None:
        if not self.isVisible():
            self.open()
        elif self._search and (matches := self._search.matches):
            index = matches.index(self._current) + by if self._current in matches else 0
            self._current = matches[index % len(matches)]
            self._going = self._replace(self._going, self._go(self._search, self._current))
            self._show_count()

    async def _go(self, search: MatchCounter, match: Match) -> None:
        view, (row_id, index) = self._view, match
        if await self._pager.fetch(row_id) != row_id:
            return
        view.set_open(row_id, True, search.pattern)
        await view.drawn()
        if not view.rows.row(row_id):
            return
        start, end = view.rows.range_of(row_id)
        # A cursor's selection cannot be used here, because it would grow to hold whole tables.
        text = view.document().toRawText().encode("utf-16-le", "surrogatepass")[2 * start : 2 * end]
        offsets = [at for at, _ in matches_in(text.decode("utf-16-le", "surrogatepass"), search.pattern)]
        position = start + (offsets[min(index, len(offsets) - 1)] if offsets else 1)
        view.match = view.rows.place_of(position)
        view.scroll_to(position)
        view.viewport().update()

    def _show_count(self) -> None:
        search = self._search
        matches = search.matches if search else []
        if search and matches:
            number = matches.index(self._current) + 1 if self._current in matches else 0
            total = f"{len(matches)}{'' if search.complete else '+'}"
            self.say(self.tr("{number} of {total}").format(number=number, total=total), steps=True)
        elif search:
            self.say(self.tr("Searching…") if self._counting else self.tr("No matches"), steps=False)
        else:
            self.say("", steps=False)

    def _replace(
        self, task: asyncio.Task[None] | None, work: Coroutine[Any, Any, None] | None
    ) -> asyncio.Task[None] | None:
        if task:
            task.cancel()
        return self._pager.tasks.start(work) if work else None
