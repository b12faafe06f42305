"""Turns one file's two sides into the rows that the diff view draws. No widgets."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from PySide6.QtCore import QCoreApplication
from PySide6.QtGui import QImage

from host.desktop.review.lines.paged_lines import PagedLines
from protocol.changes import Comparison, ReviewFile
from protocol.messages import Attachment

translate = QCoreApplication.translate

LineKind = Literal["same", "removed", "added", "pair"]
OtherKind = Literal["header", "gap", "note", "images", "comment", "editor", "loading", "space"]
LINE_KINDS = get_args(LineKind)
_KINDS = (*LINE_KINDS, *get_args(OtherKind))
SEGMENT = (
    500  # A longer line goes on in the next row, so that none is slow to lay out or taller than the view.
)
_CONTEXT = 3
_EXPANSION = 20


class DiffRow(NamedTuple):
    """`old` and `new` index the lines of the two sides, or are -1.

    A removed or added line has the other index of the line that it stands in for. A `pair` is both, side by
    side. `value` is the segment of a long line, the number of lines that a gap hides, or the index of a note
    or a comment. A gap belongs to the hunk after it.
    """

    kind: LineKind | OtherKind
    old: int = -1
    new: int = -1
    hunk: int = -1
    value: int = 0


class PackedRows:
    """Rows as plain numbers, which take an eighth of the memory and cost the garbage collector nothing."""

    def __init__(self, rows: Iterable[DiffRow]) -> None:
        self._numbers = array("i")
        self.extend(rows)

    def extend(self, rows: Iterable[DiffRow]) -> None:
        for kind, old, new, hunk, value in rows:
            self._numbers.fromlist([_KINDS.index(kind), old, new, hunk, value])

    def __len__(self) -> int:
        return len(self._numbers) // 5

    def __getitem__(self, index: int) -> DiffRow:
        kind, old, new, hunk, value = self._numbers[5 * index : 5 * index + 5]
        return DiffRow(_KINDS[kind], old, new, hunk, value)

    def __iter__(self) -> Iterator[DiffRow]:
        return map(self.__getitem__, range(len(self)))


class CommentPlace(NamedTuple):
    """Lines that count from 1, in the old file if `removed` is set."""

    first_line: int
    last_line: int
    removed: bool


_FOLDED = (DiffRow("header"),)
_NOT_LOADED = (DiffRow("header"), DiffRow("loading"))


class FileDiff:
    """One file of a review. Until its content is loaded, it has only a header."""

    def __init__(self, file: ReviewFile) -> None:
        self.file = file
        self.loaded: ReviewFile | None = None  # This is the state that the rows show. `file` may be newer.
        self.rows: Sequence[DiffRow] | PackedRows = _NOT_LOADED
        self.old: Sequence[str] = ()
        self.new: Sequence[str] = ()
        self.hunks: Sequence[Sequence[int]] = ()  # They are laid out as in `Comparison`.
        self.images: tuple[QImage, QImage] | None = None
        self.language = ""
        self.notes: list[str] = []
        self.comments: list[Attachment] = []
        self.editing: CommentPlace | None = None
        self.viewed = self.folded = False
        self.is_excerpt = False  # An excerpt knows only the lines around its hunks, and offers no actions.
        self.has_header = True
        self.first_known: list[int] = []  # In an excerpt, each hunk begins at one of these old lines.
        self._expanded: dict[int, int] = {}

    def load(self, comparison: Comparison) -> None:
        self.loaded, self._expanded = comparison.file, {}
        self.hunks = [array("i", hunk) for hunk in comparison.hunks]
        self.notes = list(_notes_on(comparison))
        is_image = comparison.file.kind == "image"
        self.old, self.new = (
            PagedLines("" if is_image else each) for each in (comparison.old, comparison.new)
        )

    @property
    def needs_loading(self) -> bool:
        return not self.folded and (not self.loaded or self.loaded.fingerprint != self.file.fingerprint)

    @property
    def can_revert(self) -> bool:
        return self.file.kind in ("text", "image", "binary", "link") and not (
            self.file.conflicted or self.is_excerpt
        )

    def expand(self, gap: DiffRow) -> None:
        """Show more of the lines that a gap hides, or all of them if few would be left."""
        shown = self._expanded.get(gap.hunk, 0)
        self._expanded[gap.hunk] = shown + (
            gap.value if gap.value <= 3 * _EXPANSION else max(_EXPANSION, shown)
        )

    def make_rows(self, *, split: bool) -> Iterator[DiffRow]:
        if self.folded or not self.loaded:
            yield from _FOLDED if self.folded else _NOT_LOADED
            return
        if self.has_header:
            yield DiffRow("header")
        if self.images:
            yield DiffRow("images")
        after: dict[tuple[bool, int], list[DiffRow]] = {}
        for index, comment in enumerate(each.comment for each in self.comments):
            if comment and (comment.first_line, comment.last_line, comment.removed) != self.editing:
                after.setdefault((comment.removed, comment.last_line - 1), []).append(
                    DiffRow("comment", value=index)
                )
        if self.editing:
            after.setdefault((self.editing.removed, self.editing.last_line - 1), []).append(DiffRow("editor"))
        for row in self._line_rows(split):
            yield row
            if row.kind == "gap":
                continue
            old, new = -1 if row.kind == "added" else row.old, -1 if row.kind == "removed" else row.new
            longest = max(len(self.old[old]) if old >= 0 else 0, len(self.new[new]) if new >= 0 else 0)
            if longest > SEGMENT:
                yield from (row._replace(value=part) for part in range(1, -(-longest // SEGMENT)))
            if after:
                yield from (*after.pop((True, old), ()), *after.pop((False, new), ()))
        for rows in after.values():  # Their lines are no longer in the diff.
            yield from rows
        yield from (DiffRow("note", value=index) for index in range(len(self.notes)))
        if not self.is_excerpt:
            yield DiffRow("space")

    def _line_rows(self, split: bool) -> Iterator[DiffRow]:
        i = j = 0
        has_gaps = self.file.change not in ("added", "deleted")
        for number, hunk in enumerate(self.hunks):
            between, context = hunk[0] - i, _CONTEXT + self._expanded.get(number, 0)
            below = min(between, context if number else 0)
            above = min(between - below, context)
            if self.is_excerpt:  # The lines that an excerpt lacks are only padding.
                above = min(above, hunk[0] - self.first_known[number])
            yield from _same(i, j, below, number - 1)
            hidden = between - below - above
            if has_gaps and (number or not self.is_excerpt):
                yield DiffRow("gap", hunk=number, value=hidden)
            i, j = hunk[0] - above, hunk[2] - above
            for i1, i2, j1, j2 in zip(hunk[::4], hunk[1::4], hunk[2::4], hunk[3::4], strict=True):
                yield from _same(i, j, i1 - i, number)
                yield from _changed(range(i1, i2), range(j1, j2), number, split)
                i, j = i2, j2
        if self.hunks:
            last, rest = len(self.hunks), min(len(self.old) - i, len(self.new) - j)
            below = min(rest, _CONTEXT + self._expanded.get(last, 0))
            yield from _same(i, j, below, last - 1)
            if rest > below:
                yield DiffRow("gap", hunk=last, value=rest - below)


def _same(old: int, new: int, count: int, hunk: int) -> Iterator[DiffRow]:
    return (DiffRow("same", old + at, new + at, hunk) for at in range(count))


def _changed(old: range, new: range, hunk: int, split: bool) -> Iterator[DiffRow]:
    pairs = min(len(old), len(new))
    if split:
        yield from (DiffRow("pair", old[at], new[at], hunk) for at in range(pairs))
    first = pairs * split
    yield from (
        DiffRow("removed", old[at], new[at] if at < pairs else -1, hunk) for at in range(first, len(old))
    )
    yield from (
        DiffRow("added", old[at] if at < pairs else -1, new[at], hunk) for at in range(first, len(new))
    )


def _notes_on(comparison: Comparison) -> Iterator[str]:
    file, old, new = comparison.file, comparison.old, comparison.new
    kinds = {
        "binary": translate("FileDiff", "This is a binary file."),
        "link": translate("FileDiff", "This is a symbolic link. The text is its target."),
        "too_large": translate("FileDiff", "This file is over 16 MB, or cannot be read."),
        "submodule": translate("FileDiff", "This is a repository of its own. Open its folder to review it."),
        "filtered": translate(
            "FileDiff", "Git stores this file through a filter, which a review does not run."
        ),
    }
    if file.kind in kinds:
        yield kinds[file.kind]
    if file.conflicted:
        yield translate("FileDiff", "This file has a merge conflict. Resolve it, then commit.")
    if file.old_path:
        yield translate("FileDiff", "Renamed from {path}").format(path=file.old_path)
    if file.modes:
        words = translate("FileDiff", "Its permissions changed from {old} to {new}.")
        yield words.format(old=f"{file.modes[0]:o}", new=f"{file.modes[1]:o}")
    if file.kind == "text" and not (old or new):
        yield translate("FileDiff", "This file is empty.")
    elif file.kind == "text" and old and new and old.endswith("\n") != new.endswith("\n"):
        yield (
            translate("FileDiff", "The newline at the end of the file was removed.")
            if old.endswith("\n")
            else translate("FileDiff", "A newline was added at the end of the file.")
        )
