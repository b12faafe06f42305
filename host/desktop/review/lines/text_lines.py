"""Long text as numbered lines that are styled only when they are looked at."""

import re
import zlib
from bisect import bisect_right
from typing import NamedTuple, Protocol

from host.desktop.transcript.content.blocks import TextSpan
from host.desktop.transcript.content.code import revealed

# A longer line goes on in the next, so that none is slow to lay out or taller than the view.
_SEGMENT = re.compile(r"[^\n]{0,500}\n|[^\n]{1,500}")
_COLOUR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class StyledLine(NamedTuple):
    spans: tuple[TextSpan, ...]
    number: int | None = None
    sign: str = ""  # In a diff, this is "+" or "-" for a line that changed.
    stressed: tuple[int, int] = (0, 0)  # This range differs from the line that it replaces.


class Lines(Protocol):
    highest_number: int

    def __len__(self) -> int: ...

    def raw(self, index: int) -> str:
        """Return a line with its line end, which a long line has only in its last part."""

    def shown(self, index: int) -> StyledLine: ...

    def coloured(self, index: int) -> tuple[TextSpan, ...] | None:
        """Return the text of `shown` with syntax colours. This is slow, so it is asked for later."""


class PlainLines:
    """Holds compressed pages, which take a fraction of the memory of their lines."""

    def __init__(self) -> None:
        self.highest_number = 1
        self._pages: list[bytes] = []
        self._starts = [0]  # These are the indexes of each page's first line, and of the end.
        self._numbers: list[int] = []  # These are the line numbers at which the pages start.
        self._unfinished = ""
        self._recent: dict[int, list[str]] = {}

    def __len__(self) -> int:
        return self._starts[-1]

    def add(self, text: str, *, last: bool) -> None:
        text = self._unfinished + text
        end = len(text) if last else text.rfind("\n") + 1 or len(text)
        page, self._unfinished = _COLOUR_CODE.sub("", text[:end]), text[end:]
        if page:
            self._pages.append(zlib.compress(page.encode(), 1))
            self._numbers.append(self.highest_number)
            self._starts.append(len(self) + len(_SEGMENT.findall(page)))
            self.highest_number += page.count("\n")

    def raw(self, index: int) -> str:
        page = bisect_right(self._starts, index) - 1
        return self._split(page)[index - self._starts[page]]

    def shown(self, index: int) -> StyledLine:
        page = bisect_right(self._starts, index) - 1
        number = None
        if not index or self.raw(index - 1).endswith("\n"):
            number = self._numbers[page] + "".join(self._split(page)[: index - self._starts[page]]).count(
                "\n"
            )
        return StyledLine(revealed(self.raw(index).rstrip("\r\n")), number)

    def coloured(self, index: int) -> tuple[TextSpan, ...] | None:
        return None

    def _split(self, page: int) -> list[str]:
        if page not in self._recent:
            self._recent = dict(list(self._recent.items())[-2:])
            self._recent[page] = _SEGMENT.findall(zlib.decompress(self._pages[page]).decode())
        return self._recent[page]
