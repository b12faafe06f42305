"""Chooses what to show of text that is too long or wide. A line that Find looks for is never left out."""

import re
from collections.abc import Sequence
from unicodedata import east_asian_width

SHOWN_LINES = 60
_LINE_LENGTH = 400

Sought = re.Pattern[str] | None


def matching(lines: Sequence[str], sought: Sought) -> list[str]:
    return [line for line in lines if sought.search(line)][:SHOWN_LINES] if sought else []


def clipped(line: str, sought: Sought) -> str:
    if len(line) <= _LINE_LENGTH:
        return line
    found = sought.search(line) if sought else None
    if found and found.end() > _LINE_LENGTH:
        start = max(0, found.start() - _LINE_LENGTH // 2)
        return "…" + line[start : found.end() + _LINE_LENGTH // 2] + "…"
    return line[:_LINE_LENGTH] + "…"


def kept_lines(lines: Sequence[str], sought: Sought) -> list[int | None]:
    """Return the indexes of the first and last lines, with None for each gap."""
    if len(lines) <= SHOWN_LINES:
        return [*range(len(lines))]
    head = SHOWN_LINES // 3
    tail = len(lines) - SHOWN_LINES + head
    found = [at for at in range(head, tail) if sought.search(lines[at])][:SHOWN_LINES] if sought else []
    return [*range(head), None, *found, *[None] * bool(found), *range(tail, len(lines))]


def columns_of(text: str) -> int:
    """Return how many characters of code are as wide as the text."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(each) in "WF") for each in text)


def fitted(text: str, columns: int, *, keep_end: bool = False) -> str:
    if len(text) <= columns and columns_of(text) <= columns:
        return text
    kept = text[-(columns - 1) :] if keep_end else text[: columns - 1]
    while columns_of(kept) >= columns:
        kept = kept[1:] if keep_end else kept[:-1]
    return "…" + kept if keep_end else kept + "…"
