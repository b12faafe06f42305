"""A file's text as numbered lines with syntax colours."""

import asyncio
from bisect import bisect_left

from host.desktop.review.lines.text_lines import PlainLines
from host.desktop.transcript.content.blocks import TextLine, TextSpan
from host.desktop.transcript.content.code import HIGHLIGHT_LIMIT, source_lines

_PAGE = 1 << 15


class SourceLines(PlainLines):
    """A short file is highlighted whole, which gets long strings right. A long one goes line by line."""

    def __init__(self, language: str) -> None:
        super().__init__()
        self._language = language
        self._whole: list[TextLine] = []

    async def read(self, text: str) -> None:
        if len(text) <= HIGHLIGHT_LIMIT:
            self._whole = await asyncio.to_thread(source_lines, text, self._language)
        text = text.replace("\x1b", "␛")  # In a file, a terminal's code is content and must not vanish.
        for at in range(0, len(text) + 1, _PAGE):
            self.add(text[at : at + _PAGE], last=at + _PAGE > len(text))
            await asyncio.sleep(0.001)

    def index_of(self, number: int) -> int:
        """Return where a line starts, or the last index if there is no such line."""

        def number_at(index: int) -> int:
            return next(found for at in range(index, -1, -1) if (found := self.shown(at).number))

        return min(bisect_left(range(len(self)), number, key=number_at), len(self) - 1)

    def coloured(self, index: int) -> tuple[TextSpan, ...] | None:
        spans, number = self.shown(index)[:2]
        if any(span.style.spelled for span in spans):
            return None
        whole = self._whole[number - 1].spans if number and number <= len(self._whole) else ()
        is_same = whole and "".join(span.text for span in whole) == spans[0].text
        return whole if is_same else source_lines(spans[0].text, self._language)[0].spans
