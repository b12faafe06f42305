"""Turns a tool call into blocks: one line that opens on a pane of bounded height."""

import math
import re
from collections.abc import Callable, Sequence

from PySide6.QtCore import QCoreApplication, QUrl

from host.desktop.transcript.content.blocks import (
    OPEN_SUBAGENT,
    TextBlock,
    TextLine,
    TextSpan,
    in_panel,
    text_of,
)
from host.desktop.transcript.content.code import (
    CODE,
    diff_body,
    diff_lines,
    language_of,
    revealed,
    revealed_text,
    source_lines,
)
from host.desktop.transcript.content.excerpts import Sought, clipped, columns_of, fitted, kept_lines
from host.desktop.transcript.content.file_links import link_to, with_links
from host.desktop.transcript.content.row_lines import (
    DOT,
    FAINT,
    GUTTER,
    OUTPUT,
    QUIET,
    duration_in_words,
    head_line,
    line_counts,
    link_to_whole,
    state_spans,
    thumbnail_line,
)
from host.desktop.transcript.content.terminal_colours import TerminalLine, terminal_lines
from host.desktop.transcript.content.tool_words import wording_of
from protocol.state import FILE_KINDS, Row, ToolDetail

translate = QCoreApplication.translate

PANE_LINES = 16
_LIVE_LINES = 5
_LIVE_LENGTH = 4000  # Only this much of the end is read at each update.
_SUBJECT_LINES = 8
_SHOWN_SOURCES = 30
_LABEL_COLUMNS = 56
_NOTABLE_MS = 1000
# These are the columns that the icon and the chevron take from a head, and the margins from a pane.
_HEAD_MARGINS = 7
_PANE_MARGINS = 11
_CHARACTER_WIDTH = 0.6 * CODE.size
_GAP = TextLine((TextSpan("…", CODE._replace(ink="faint")),))
_UNDER_HEAD = TextLine(indent=GUTTER)


class ToolRowLayout:
    """Lays out one call, and remembers how far its pane is scrolled."""

    def __init__(self) -> None:
        self.pane_top = 0
        self.last_pane_top = 0
        self._scrolled = False  # Until the user scrolls, a command's pane shows its end.

    def scroll_pane(self, lines: int) -> bool:
        """Scroll by some lines, and say whether the pane moved."""
        before, self.pane_top = self.pane_top, min(max(self.pane_top + lines, 0), self.last_pane_top)
        self._scrolled = self.pane_top < self.last_pane_top
        return self.pane_top != before

    def blocks(
        self, row: Row, tool: ToolDetail, *, opened: bool, sought: Sought, columns: int, now_ms: int
    ) -> list[TextBlock]:
        head, says_all = _head(row, tool, columns, now_ms)
        blocks: list[TextBlock] = [head]
        if row.text or tool.diff or not says_all:
            blocks[0] = head._replace(fold="open" if opened else "closed")
            if opened:
                blocks += self._detail(row, tool, sought, columns - _PANE_MARGINS, with_subject=not says_all)
            elif row.state == "running" and tool.kind == "command":
                blocks += _last_lines(row, columns - _PANE_MARGINS)
        if tool.reply and not opened:
            blocks.append(_reply(tool.reply, columns))
        if row.images:
            blocks.append(thumbnail_line(row)._replace(indent=GUTTER))
        return blocks

    def _detail(
        self, row: Row, tool: ToolDetail, sought: Sought, columns: int, *, with_subject: bool
    ) -> list[TextBlock]:
        is_diff = shows_diff(row)
        texts, styled = _diff(tool, sought) if is_diff else _output(row, tool, sought)
        kept = kept_lines(texts, sought)
        indexes = [at for at in kept if at is not None]
        drawn = iter(styled(indexes))
        lines = [_GAP if at is None else next(drawn) for at in kept]
        if tool.kind not in FILE_KINDS:
            lines = [line._replace(spans=tuple(with_links(line.spans))) for line in lines]
        subject = [TextLine(revealed(line)) for line in tool.subject.split("\n")] if with_subject else []
        if sum(_height(line, columns) for line in subject) > _SUBJECT_LINES:
            subject, lines = [], subject + lines
        # Find must be able to reach any match, so its rows do not scroll.
        lines = lines if sought else self._in_pane(lines, columns, from_end=tool.kind == "command")
        blocks: list[TextBlock] = [*in_panel(subject + lines, "code", _UNDER_HEAD, above=6, below=10)]
        blocks += [_source(each.title, each.url) for each in tool.sources[:_SHOWN_SOURCES]]
        if tool.kind in FILE_KINDS and row.state == "done":
            blocks.append(_link_to_file(tool))
        left_out = len(texts) - len(indexes) + (0 if is_diff else tool.omitted_lines)
        was_clipped = any(clipped(texts[at], None) != texts[at] for at in indexes)
        if tool.has_more or left_out or was_clipped or len(tool.sources) > _SHOWN_SOURCES:
            diff_label = translate("Rows", "Open the whole diff")
            link = link_to_whole(diff_label if is_diff else translate("Rows", "Open the whole output"))
            note = translate("Rows", "lines not shown: {count}").format(count=f"{left_out:,}")
            spans = (*link.spans, DOT, TextSpan(note, FAINT)) if left_out else link.spans
            blocks.append(link._replace(spans=spans, below=12))
        return blocks

    def _in_pane(self, lines: list[TextLine], columns: int, *, from_end: bool) -> list[TextLine]:
        heights = [_height(line, columns) for line in lines]
        was_at_end = self.last_pane_top and self.pane_top == self.last_pane_top
        self.last_pane_top = len(lines) - _fitting(heights[::-1])
        if not self._scrolled:
            self.pane_top = self.last_pane_top if from_end or was_at_end else 0
        top = self.pane_top = min(self.pane_top, self.last_pane_top)
        if not self.last_pane_top:
            return lines
        end = top + _fitting(heights[top:])
        return [line._replace(scrolled=(top / len(lines), end / len(lines))) for line in lines[top:end]]


def shows_diff(row: Row) -> bool:
    """Say whether a row shows its diff. If it also has output, that matters only when the change failed."""
    return bool(row.tool and row.tool.diff and (row.state == "done" or not row.text.strip()))


def _link_to_file(tool: ToolDetail) -> TextLine:
    hunk = re.search(r"^@@ \S+ \+(\d{1,7})\S* @@.*\n((?: .*\n)*)", tool.diff or "", re.MULTILINE)
    link = link_to(tool.subject, int(hunk[1]) + hunk[2].count("\n") if hunk else 0)
    span = TextSpan(translate("Rows", "Open the file"), QUIET._replace(ink="accent", link=link))
    return TextLine((span,), indent=GUTTER, icon="file", icon_ink="accent", below=6)


def _height(line: TextLine, columns: int) -> int:
    return max(1, math.ceil(columns_of(text_of(line)) / columns))


def _fitting(heights: Sequence[int]) -> int:
    """Count the first lines that fill a pane."""
    total = 0
    for count, height in enumerate(heights):
        if count and total + height > PANE_LINES:
            return count
        total += height
    return len(heights)


def _head(row: Row, tool: ToolDetail, columns: int, now_ms: int) -> tuple[TextLine, bool]:
    """Make a call's line, and say whether it holds the whole subject."""
    icon, verb, named, is_prose = wording_of(tool)
    before = TextSpan(revealed_text(fitted(verb, _LABEL_COLUMNS)) + "  ", QUIET)
    after = []
    if tool.sources:
        after += [DOT, TextSpan(translate("Rows", "%n source(s)", "", len(tool.sources)), FAINT)]
    signs = [line[:1] for line in diff_body(tool.diff)] if tool.diff else []
    after += line_counts(signs.count("+"), signs.count("-"))
    is_question = tool.kind == "question"  # It does no work: it waits, and its time is the user's own.
    after += state_spans("queued" if is_question and row.state == "running" else row.state, of_call=True)
    ended_at = now_ms if row.state == "running" else row.ended_at
    if not is_question and row.started_at and ended_at and (took := ended_at - row.started_at) >= _NOTABLE_MS:
        after += [DOT, TextSpan(duration_in_words(took), FAINT)]
    if tool.subagent:
        after += [DOT, TextSpan(translate("Rows", "Open"), QUIET._replace(ink="accent", link=OPEN_SUBAGENT))]
    room = max(12, columns - _HEAD_MARGINS - sum(columns_of(span.text) for span in (before, *after)))
    is_path = tool.kind in FILE_KINDS  # A command is known by its start, and a path by its end.
    near = named[-4 * room :] if is_path else named[: 4 * room]
    subject = fitted(revealed_text(" ".join(near.split())), room, keep_end=is_path)
    style = QUIET._replace(ink="text") if is_prose else OUTPUT
    head = head_line(icon, before, TextSpan(subject, style), *after)
    return head._replace(icon_ink="danger" if row.state == "failed" else "faint"), subject == tool.subject


def _reply(text: str, columns: int) -> TextLine:
    """Show the start of what the user said to a call. The open row has all of it."""
    room = 2 * (columns - _PANE_MARGINS)
    words = fitted(revealed_text(", ".join(text[: 4 * room].splitlines())), room)
    return TextLine((TextSpan(words, QUIET._replace(ink="text")),), indent=2 * GUTTER, icon="user", below=6)


def _last_lines(row: Row, columns: int) -> list[TextLine]:
    lines = terminal_lines(row.text[-_LIVE_LENGTH:], OUTPUT)[-_LIVE_LINES:]
    shown = [TextLine(line.fitted(columns).spans()) for line in lines]
    return in_panel(shown, "code", _UNDER_HEAD, above=6, below=10)


def _terminal_line(line: TerminalLine, shown: str) -> TextLine:
    """Draw a line in its colours, unless `shown` is only a part of it."""
    return TextLine(line.spans() if shown == line.text else revealed(shown, OUTPUT))


# This pairs the text of all lines with a function that draws those at some indexes.
_Lines = tuple[list[str], Callable[[list[int]], list[TextLine]]]


def _diff(tool: ToolDetail, sought: Sought) -> _Lines:
    texts = diff_body(tool.diff or "")
    return texts, lambda indexes: diff_lines([clipped(texts[at], sought) for at in indexes])


def _output(row: Row, tool: ToolDetail, sought: Sought) -> _Lines:
    if tool.numbered_lines:
        texts = row.text.split("\n")
        return texts, lambda indexes: _file_lines(
            [clipped(texts[at], sought) for at in indexes], tool.subject
        )
    lines = terminal_lines(tool.coloured or (row.text if tool.answer is None else tool.answer), OUTPUT)
    return [line.text for line in lines], lambda indexes: [
        _terminal_line(lines[at], clipped(lines[at].text, sought)) for at in indexes
    ]


def _file_lines(texts: list[str], path: str) -> list[TextLine]:
    """Highlight a file's lines, and set their numbers in a faint column."""
    numbered = [re.fullmatch(r"(\d+)\t(.*?)\r?", text, re.DOTALL) for text in texts]
    width = max((len(each[1]) for each in numbered if each), default=0)
    code = source_lines("\n".join(each[2] if each else "" for each in numbered), language_of(path))
    faint = CODE._replace(ink="faint")
    hanging = round((width + 2) * _CHARACTER_WIDTH)  # A line that wraps stays clear of the numbers.
    return [
        TextLine((TextSpan(f"{each[1]:>{width}}  ", faint), *line.spans), indent=hanging, hanging=hanging)
        if each
        else TextLine(revealed(text, faint))
        for text, each, line in zip(texts, numbered, code, strict=True)
    ]


def _source(title: str, address: str) -> TextLine:
    """Make a link to a source. The site is always named, because a page chooses its own title."""
    site = QUrl(address).host(QUrl.ComponentFormattingOption.FullyEncoded)
    label = revealed_text(title[: 2 * _LABEL_COLUMNS]) or site
    spans = (TextSpan(label, QUIET._replace(ink="accent", link=address)), TextSpan(f"  {site}", FAINT))
    return TextLine(spans, indent=2 * GUTTER, icon="external", below=2)
