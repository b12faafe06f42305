"""The diffs of any number of files as one run of lines, which are styled only when they are looked at."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from host.desktop.review.diff.diff_rows import LINE_KINDS, SEGMENT, DiffRow, FileDiff
from host.desktop.review.lines.text_lines import StyledLine
from host.desktop.transcript.content.blocks import TextSpan
from host.desktop.transcript.content.code import revealed, source_lines

_BLANK = StyledLine(revealed(""))


class DiffDocument:
    """With `split`, a row's line is its new side, and `old_side` gives what stands beside that."""

    def __init__(self, files: Sequence[FileDiff] = (), *, split: bool = False) -> None:
        self.files, self.split = files, split
        self.highest_number = 1
        self._starts = [0]
        self.count_rows()

    def count_rows(self) -> None:
        """Call this when a file's rows have changed."""
        self._starts = list(accumulate((len(file.rows) for file in self.files), initial=0))
        self.highest_number = max((max(len(f.old), len(f.new)) for f in self.files if f.loaded), default=1)

    def __len__(self) -> int:
        return self._starts[-1]

    def number_at(self, index: int) -> int:
        """Return the position, among the files, of the file that a row belongs to."""
        return bisect_right(self._starts, index) - 1

    def start_of(self, number: int) -> int:
        return self._starts[number]

    def at(self, index: int) -> tuple[FileDiff, DiffRow]:
        number = self.number_at(index)
        return self.files[number], self.files[number].rows[index - self._starts[number]]

    def raw(self, index: int) -> str:
        return raw_text(*self.at(index))

    def shown(self, index: int) -> StyledLine:
        file, row = self.at(index)
        if row.kind not in LINE_KINDS or (self.split and row.kind == "removed"):
            return _BLANK
        return _styled(file, row, old=row.kind == "removed")

    def old_side(self, index: int) -> StyledLine:
        file, row = self.at(index)
        return _BLANK if row.kind == "added" else _styled(file, row, old=True)

    def coloured(self, index: int) -> tuple[TextSpan, ...]:
        return self.with_colours(index, self.shown(index)).spans

    def with_colours(self, index: int, line: StyledLine) -> StyledLine:
        if any(span.style.spelled for span in line.spans):
            return line
        return line._replace(spans=source_lines(line.spans[0].text, self.at(index)[0].language)[0].spans)


def raw_text(file: FileDiff, row: DiffRow) -> str:
    if row.kind not in LINE_KINDS:
        return ""
    old = _segment(file.old[row.old], row.value) if row.kind in ("removed", "pair") else ""
    return old if row.kind == "removed" else old + _segment(file.new[row.new], row.value)


def _shared(one: str, other: str) -> int:
    """Count the characters that both strings start with."""
    shorter = min(len(one), len(other))
    return next((at for at in range(shorter) if one[at] != other[at]), shorter)


def _segment(line: str, part: int) -> str:
    return line[part * SEGMENT : (part + 1) * SEGMENT] + "\n" * (len(line) <= (part + 1) * SEGMENT)


def _styled(file: FileDiff, row: DiffRow, *, old: bool) -> StyledLine:
    sides = [(file.new, row.new), (file.old, row.old)]
    (lines, at), (other_lines, other_at) = sides[old], sides[not old]
    text, number = _segment(lines[at], row.value).removesuffix("\n"), None if row.value else at + 1
    sign = "" if row.kind == "same" else "-" if old else "+"
    other = _segment(other_lines[other_at], row.value).removesuffix("\n") if sign and other_at >= 0 else None
    if other is not None and other != text and other.removesuffix("\r") == text.removesuffix("\r"):
        return StyledLine(revealed(text), number, sign)  # Only the line end changed, so it must be visible.
    text = text.removesuffix("\r")
    spans = revealed(text)
    if other is None or any(span.style.spelled for span in spans):
        return StyledLine(spans, number, sign)
    other = other.removesuffix("\r")
    start = _shared(text, other)
    end = len(text) - _shared(text[start:][::-1], other[start:][::-1])
    return StyledLine(spans, number, sign, (start, end) if end - start < 0.8 * len(text.strip()) else (0, 0))
