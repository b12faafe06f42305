"""A long text as a sequence of lines, without an object for each line."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import overload

_PAGE_CHARS = 16_000


class PagedLines(Sequence[str]):
    """The lines have no line ends. A page is split only when one of its lines is asked for."""

    def __init__(self, text: str) -> None:
        self._pages: list[str] = []
        self._starts = [0]  # These are the indexes of each page's first line, and of the end.
        self._recent: tuple[range, list[str]] = range(0), []
        start, last = 0, len(text) - text.endswith("\n")
        while text and start <= last:
            end = found if (found := text.find("\n", start + _PAGE_CHARS, last)) >= 0 else last
            self._pages.append(page := text[start:end])
            self._starts.append(self._starts[-1] + page.count("\n") + 1)
            start = end + 1

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> str: ...

    @overload
    def __getitem__(self, index: slice) -> list[str]: ...

    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        if index not in self._recent[0]:
            index = range(len(self))[index]
            page = bisect_right(self._starts, index) - 1
            self._recent = range(*self._starts[page : page + 2]), self._pages[page].split("\n")
        return self._recent[1][index - self._recent[0].start]
