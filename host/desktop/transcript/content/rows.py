"""Turns each kind of row into blocks. Prose is shown in full, and the rest as one line that opens."""

import time

from PySide6.QtCore import QCoreApplication

from host.desktop.look import tokens as t
from host.desktop.transcript.content.blocks import (
    REVIEW_FILE,
    TextBlock,
    TextLine,
    TextSpan,
    in_panel,
    text_of,
)
from host.desktop.transcript.content.code import revealed, revealed_text
from host.desktop.transcript.content.excerpts import SHOWN_LINES, Sought, clipped, columns_of, matching
from host.desktop.transcript.content.folds import Placement
from host.desktop.transcript.content.markdown import MarkdownStream
from host.desktop.transcript.content.row_lines import (
    FAINT,
    GUTTER,
    OUTPUT,
    QUIET,
    answer_line,
    fold_line,
    head_line,
    line_counts,
    link_to_whole,
    state_spans,
    thumbnail_line,
)
from host.desktop.transcript.content.tool_rows import ToolRowLayout
from protocol.state import FileChange, Row, RowState

translate = QCoreApplication.translate

USUAL_COLUMNS = 100
_PROMPT_LENGTH = 6000
_PROSE_LENGTH = 500_000  # This is about the most that one response can hold.
_PROSE_END = 1000
_SHOWN_FILES = 6
_PATH_LENGTH = 48
_BESIDE_PROMPT = TextLine(indent=4 * t.CONTROL_HEIGHT + t.SPACE_S)  # This leaves room for its buttons.
_PROMPT_MARGINS = 24  # These are the columns that a prompt loses to its buttons and its padding.
_ASIDE = TextLine(indent=GUTTER, bars=(7,))


class RowLayout:
    """Lays out one row, and keeps its parsed Markdown from update to update."""

    def __init__(self, row: Row) -> None:
        self.row = row
        self.opened = False
        self.sought: Sought = None  # Lines that match this are never left out.
        self.placement = Placement()
        self.copied = False
        self.call = ToolRowLayout()
        self._prose = MarkdownStream()
        self._aside = MarkdownStream(QUIET, _ASIDE)

    @property
    def caught_up(self) -> bool:
        """Whether the last call of `blocks` returned all of them. Long text takes several calls."""
        return self._prose.caught_up and self._aside.caught_up

    def blocks(self, columns: int = USUAL_COLUMNS) -> list[TextBlock]:
        """Lay out the row for a view that is as wide as `columns` characters of code."""
        self._prose.caught_up = self._aside.caught_up = True
        place = self.placement
        blocks = [] if place.hidden else self._content(columns - 4 * place.nested)
        if place.nested:
            blocks = [block._replace(indent=block.indent + GUTTER) for block in blocks]
        if place.ends_answer and self.row.model and self.caught_up:
            blocks.append(answer_line(self.row, copied=self.copied))
        return [*map(fold_line, place.folds), *blocks] if place.folds else blocks

    def _content(self, columns: int) -> list[TextBlock]:
        row = self.row
        if row.tool:
            now_ms = int(time.time() * 1000)
            return self.call.blocks(
                row, row.tool, opened=self.opened, sought=self.sought, columns=columns, now_ms=now_ms
            )
        match row.kind:
            case "user":
                return self._prompt(columns)
            case "changes":
                return _changes(row.files, row.file_count)
            case "error":
                first, *rest = (
                    TextLine((TextSpan(line, QUIET._replace(ink="text")),), indent=GUTTER)
                    for line in row.text[:_PROMPT_LENGTH].strip().split("\n")
                )
                return [
                    *in_panel([first._replace(icon="alert", icon_ink="danger"), *rest], "error", above=18)
                ]
            case "notice":
                return [head_line("info", TextSpan(row.text[:_PROMPT_LENGTH], QUIET))]
            case "summary":
                return self._folded("compact", translate("Rows", "Summary of the conversation so far"))
            case "reasoning" if row.state == "streaming":
                return self._folded("spark", translate("Rows", "Thinking…"))
            case "reasoning":
                return self._folded("spark", translate("Rows", "Thought")) if row.text.strip() else []
            case _ if row.state == "discarded":
                return self._folded("retry", translate("Rows", "Partial answer"))
        blocks = self._markdown(self._prose)
        if self.caught_up and (ending := _ending(row.state)):
            blocks.append(
                head_line("stopped" if row.state == "stopped" else "alert", TextSpan(ending, FAINT))
            )
        return blocks

    def _markdown(self, stream: MarkdownStream) -> list[TextBlock]:
        text = self.row.text
        if len(text) <= _PROSE_LENGTH:
            return stream.blocks(text)
        # Both cuts move on to the end of their line, if that is near.
        cut = max(text.find("\n", _PROSE_LENGTH, _PROSE_LENGTH + _PROSE_END), _PROSE_LENGTH)
        blocks = stream.blocks(text[:cut])
        if stream.caught_up:
            resumes = max(cut, len(text) - _PROSE_END)
            resumes = max(text.find("\n", resumes, resumes + _PROSE_END // 2), resumes)
            middle = text[cut:resumes].split("\n") if self.sought else []
            found = self._found_in(middle)
            end = text[resumes:].strip().splitlines()[-SHOWN_LINES:]
            lines = [TextLine(revealed(line, OUTPUT)) for line in ("…", *found, *["…"] * bool(found), *end)]
            blocks += [*in_panel(lines, "code"), link_to_whole(translate("Rows", "Open the whole text"))]
        return blocks

    def _prompt(self, columns: int) -> list[TextBlock]:
        row = self.row
        text = row.text[:_PROMPT_LENGTH].strip("\r\n").replace("\r\n", "\n")
        shown = text.split("\n")[:SHOWN_LINES] if text else []
        cut = len(row.text) > _PROMPT_LENGTH or text.count("\n") >= SHOWN_LINES
        if cut:
            rest = row.text[sum(len(line) + 1 for line in shown) :].split("\n") if self.sought else []
            shown += ["…", *self._found_in(rest)]
        lines = [TextLine((TextSpan(line),)) for line in shown]
        if cut:
            lines.append(link_to_whole(translate("Rows", "Open the whole prompt")))
        # An image is named only if the prompt would otherwise be empty, or if Find may be after its name.
        named = [name for name in row.attachments if name not in row.images or not lines or self.sought]
        lines += [TextLine((TextSpan(name, QUIET),), icon="file", indent=GUTTER) for name in named]
        if len(lines) == 1 and columns_of(text_of(lines[0])) * 1.1 < columns - _PROMPT_MARGINS:
            lines[0] = lines[0]._replace(flush_right=True)
        below = t.SPACE_XS if row.images else t.SPACE_M
        bubble = in_panel(lines or [TextLine()], "prompt", _BESIDE_PROMPT, above=28, below=below)
        return [*bubble, *([thumbnail_line(row)._replace(flush_right=True)] if row.images else [])]

    def _folded(self, icon: str, label: str) -> list[TextBlock]:
        head = head_line(icon, TextSpan(label, QUIET), *state_spans(self.row.state))
        if not self.row.text:
            return [head]
        if not self.opened:
            return [head._replace(fold="closed")]
        return [head._replace(fold="open"), *self._markdown(self._aside)]

    def _found_in(self, lines: list[str]) -> list[str]:
        return [clipped(line, self.sought) for line in matching(lines, self.sought)]


def _changes(files: tuple[FileChange, ...], count: int) -> list[TextBlock]:
    link = QUIET._replace(link=REVIEW_FILE)
    title = TextSpan(translate("Rows", "%n file(s) changed", "", count), link._replace(ink="text", bold=True))
    review = TextSpan("   " + translate("Rows", "Review"), link._replace(ink="accent"))
    lines = [TextLine((title, review), indent=GUTTER, icon="diff", icon_ink="muted", below=t.SPACE_XS)]
    for file in files[:_SHOWN_FILES]:
        target = REVIEW_FILE + file.path
        path = file.path if len(file.path) <= _PATH_LENGTH else "…" + file.path[-_PATH_LENGTH:]
        spans = [TextSpan(revealed_text(path), OUTPUT._replace(link=target))]
        spans += line_counts(file.added_lines, file.removed_lines, target)
        if note := change_in_words(file):
            spans.append(TextSpan("  " + note, FAINT._replace(link=target)))
        lines.append(TextLine(tuple(spans), indent=GUTTER, above=2))
    if (more := count - len(lines) + 1) > 0:
        text = translate("Rows", "and {count} more").format(count=more)
        lines.append(TextLine((TextSpan(text, link._replace(ink="faint")),), indent=GUTTER, above=2))
    return [*in_panel(lines, "changes")]


def change_in_words(file: FileChange) -> str:
    return {"added": translate("Rows", "new"), "deleted": translate("Rows", "deleted")}.get(file.change, "")


def _ending(state: RowState) -> str | None:
    return {
        "stopped": translate("Rows", "Stopped by you"),
        "interrupted": translate("Rows", "Interrupted here"),
        "failed": translate("Rows", "The answer broke off here"),
    }.get(state)
