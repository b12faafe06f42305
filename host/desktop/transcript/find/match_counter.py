"""Counts a phrase in a whole conversation, in what each row would show if it were open."""

import asyncio
import re
from collections.abc import Callable, Iterable

from host.desktop.state.conversation_controller import ConversationController
from host.desktop.transcript.content.blocks import text_of
from host.desktop.transcript.content.rows import RowLayout
from protocol.state import Row, RowId

MOST_MATCHES = 1000
_LONG_TEXT = 5000
_YIELD_S = 0.001

# A match is a row, and the number of the match within it.
Match = tuple[RowId, int]


def pattern_for(phrase: str) -> re.Pattern[str]:
    return re.compile(re.escape(phrase), re.IGNORECASE)


class MatchCounter:
    def __init__(self, phrase: str, counted: Callable[[], None]) -> None:
        self.pattern = pattern_for(phrase)
        self.complete = False
        self._words = [pattern_for(word) for word in re.findall(r"[^\W_]+", phrase)]
        self._counts: dict[RowId, int] = {}
        self._total = 0
        self._counted = counted

    @property
    def matches(self) -> list[Match]:
        """List the matches from the latest, so that their numbers hold while older ones are found."""
        rows = sorted(self._counts.items(), reverse=True)
        return [(row_id, index) for row_id, count in rows for index in reversed(range(count))]

    async def run(self, conversation: ConversationController) -> None:
        page = conversation.snapshot
        rows, has_older = (page.rows, page.has_older) if page else ((), False)
        while True:
            for row in reversed(rows):
                if self._total >= MOST_MATCHES:
                    return
                await self.count([row])
            if not has_older:
                break
            if not (older := await conversation.older_rows(rows[0].id)):
                return
            rows, has_older = older.rows, older.has_older
        self.complete = True

    async def count(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if len(row.text) > _LONG_TEXT:
                await asyncio.sleep(_YIELD_S)
            count = await self._count_in(row) if self._may_match(row) else 0
            if more := count - self._counts.get(row.id, 0):
                self._total += more
                self._counts[row.id] = count
                self._counted()

    def _may_match(self, row: Row) -> bool:
        """Rule out a row cheaply. Markup may lie between the words, so each is looked for alone."""
        about = (row.tool.subject, row.tool.diff or "") if row.tool else ()
        source = "\n".join((row.text, *about, *row.attachments, *(file.path for file in row.files)))
        return all(word.search(source) for word in self._words)

    async def _count_in(self, row: Row) -> int:
        layout = RowLayout(row)
        layout.opened, layout.sought = True, self.pattern
        while True:
            await asyncio.sleep(_YIELD_S)
            blocks = layout.blocks()
            if layout.caught_up:
                return len(self.pattern.findall("\n".join(map(text_of, blocks))))
