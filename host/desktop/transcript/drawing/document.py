"""Keeps one QTextDocument equal to a run of rows, writing only the blocks that changed, a slice at a time.

The document starts with an empty block. Every other block owns the separator before it, so a row is a range
of positions that can be replaced without touching its neighbours. A row that is folded away has no positions.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable

from PySide6.QtGui import QTextCursor, QTextDocument

from host.desktop.transcript.content.blocks import FoldKind, TextBlock, TextLine, TextTable
from host.desktop.transcript.content.code import source_of
from host.desktop.transcript.content.folds import TurnFolds
from host.desktop.transcript.content.rows import USUAL_COLUMNS, RowLayout
from host.desktop.transcript.drawing.writer import write
from protocol.state import Row, RowId

# A row and an offset into it make a position that outlasts changes to other rows.
RowPosition = tuple[RowId, int]

# Work is counted, not timed, so that the same rows always take the same steps. A unit is about a microsecond.
_SLICE = 4000
_PER_ROW = 100
_PER_HIDDEN_ROW = 25
_PER_PIECE = 1000
_PER_LINE = 50
_PER_SPAN = 15
_PER_CELL = 80


class _WrittenRow:
    def __init__(self, row: Row) -> None:
        self.layout = RowLayout(row)
        self.wanted: list[TextBlock] | None = None  # These blocks are laid out, but not all written yet.
        self.blocks: list[TextBlock] = []
        self.ends = [0]  # These are the offsets of the row's start, and then of each block's end.


class _HeldTurn:
    def __init__(self) -> None:
        self.ids: set[RowId] = set()
        self.folds = TurnFolds()


class RowDocument:
    def __init__(self, document: QTextDocument) -> None:
        self._document = document
        self._ids: list[RowId] = []
        self._rows: dict[RowId, _WrittenRow] = {}
        self._behind: set[RowId] = set()
        self._hidden: set[RowId] = set()
        self._turns: dict[str, _HeldTurn] = {}
        self._unarranged: set[str] = set()  # The folds of these turns may be out of date.
        self._running_turn: str | None = None
        self._has_older = self._has_newer = False
        self._columns = USUAL_COLUMNS

    @property
    def ids(self) -> list[RowId]:
        return self._ids

    @property
    def behind(self) -> bool:
        """Whether there is more to `draw`."""
        return bool(self._behind)

    @property
    def shown_count(self) -> int:
        """How many rows are not folded away."""
        return len(self._ids) - len(self._hidden)

    def is_shown(self, row_id: RowId) -> bool:
        return row_id not in self._hidden

    def rows_of_turn(self, turn_id: str) -> list[Row]:
        ids = self._turns[turn_id].ids if turn_id in self._turns else ()
        return [self._rows[each].layout.row for each in sorted(ids)]

    def row(self, row_id: RowId) -> Row | None:
        written = self._rows.get(row_id)
        return written.layout.row if written else None

    def put(self, row: Row) -> None:
        before = self.row(row.id)
        if before is None:
            if self._has_newer or (self._ids and row.id < self._ids[0]):
                self._rearrange_ends()
            self._ids.insert(bisect_left(self._ids, row.id), row.id)
            self._rows[row.id] = _WrittenRow(row)
            self._turns.setdefault(row.turn_id, _HeldTurn()).ids.add(row.id)
        elif row == before:
            return
        elif row.turn_id != before.turn_id:
            self.remove([row.id])
            self.put(row)
            return
        if before is None or row.state != before.state:  # More text alone never changes a fold.
            self._unarranged.add(row.turn_id)
        self._changed(row.id).row = row

    def remove(self, ids: Iterable[RowId]) -> None:
        for row_id in sorted(ids, reverse=True):
            self._show(row_id, [])
            self._ids.remove(row_id)
            self._behind.discard(row_id)
            self._hidden.discard(row_id)
            turn_id = self._rows.pop(row_id).layout.row.turn_id
            self._turns[turn_id].ids.remove(row_id)
            self._unarranged.add(turn_id)
            if not self._turns[turn_id].ids:
                del self._turns[turn_id]

    def set_columns(self, columns: int) -> None:
        if columns != self._columns:
            self._columns = columns
            for row_id, written in self._rows.items():
                if written.layout.row.kind in ("tool", "user") and row_id not in self._hidden:
                    self._changed(row_id)

    def set_running_turn(self, turn_id: str | None, *, keep_unfolded: bool) -> bool:
        """Note which turn runs, and say whether that is news. `keep_unfolded` is for one that has ended."""
        ended, self._running_turn = self._running_turn, turn_id
        if ended != turn_id:
            self._unarranged.update(filter(None, (ended, turn_id)))
            if keep_unfolded and ended in self._turns:
                self._turns[ended].folds.unfolded["work"] |= self._turns[ended].ids
        return ended != turn_id

    def running_calls(self) -> list[RowId]:
        rows = self.rows_of_turn(self._running_turn) if self._running_turn else []
        return [row.id for row in rows if row.state == "running"]

    def arrange(self, *, has_older: bool, has_newer: bool) -> None:
        """Bring the folds up to date, in those turns that have changed."""
        if (has_older, has_newer) != (self._has_older, self._has_newer):
            self._has_older, self._has_newer = has_older, has_newer
            self._rearrange_ends()
        for turn_id in self._unarranged & self._turns.keys() if self._unarranged else ():
            rows = self.rows_of_turn(turn_id)
            places = self._turns[turn_id].folds.arrange(
                rows,
                is_running=turn_id == self._running_turn,
                has_start=not has_older or rows[0].id != self._ids[0] or rows[0].kind == "user",
                has_end=not has_newer or rows[-1].id != self._ids[-1],
                opened=[row.id for row in rows if self.is_open(row.id)],
            )
            for row_id, place in places.items():
                if place != self._rows[row_id].layout.placement:
                    self._changed(row_id).placement = place
                    (self._hidden.add if place.hidden and not place.folds else self._hidden.discard)(row_id)
        self._unarranged.clear()

    def toggle_fold(self, first: RowId, kind: FoldKind) -> None:
        layout = self._rows[first].layout
        for fold in layout.placement.folds:
            if fold.kind == kind:
                unfolded = self._turns[layout.row.turn_id].folds.unfolded[kind]
                (unfolded.difference_update if fold.is_open else unfolded.update)(fold.members)
                self._unarranged.add(layout.row.turn_id)

    def scroll_pane(self, row_id: RowId, lines: int) -> bool:
        """Scroll an open call's pane, and say whether it moved."""
        return self.is_open(row_id) and self._changed(row_id).call.scroll_pane(lines)

    def mark_copied(self, row_id: RowId, copied: bool) -> None:
        if row_id in self._rows:
            self._changed(row_id).copied = copied

    def redraw(self, row_id: RowId) -> None:
        self._changed(row_id)

    def is_open(self, row_id: RowId) -> bool:
        return self._rows[row_id].layout.opened

    def set_open(self, row_id: RowId, opened: bool, sought: re.Pattern[str] | None = None) -> None:
        """Open or close a row. One that opens also opens the folds around it, and keeps them open."""
        layout = self._changed(row_id)
        layout.opened, layout.sought = opened, sought
        if opened:
            for unfolded in self._turns[layout.row.turn_id].folds.unfolded.values():
                unfolded.add(row_id)
        self._unarranged.add(layout.row.turn_id)

    def close_folds(self) -> None:
        for turn in self._turns.values():
            for unfolded in turn.folds.unfolded.values():
                unfolded.clear()
        self._unarranged.update(self._turns)

    def draw(self) -> None:
        """Write one slice of what has changed, from the last row up."""
        left = _SLICE
        while self._behind and left > 0:
            row_id = max(self._behind)
            written = self._rows[row_id]
            if written.wanted is None:
                written.wanted = written.layout.blocks(self._columns)
                cost = _PER_HIDDEN_ROW if row_id in self._hidden else _PER_ROW
                left -= cost if written.layout.caught_up else _PER_PIECE
            left -= self._show(row_id, written.wanted, max(left, 1))
            if len(written.blocks) == len(written.wanted):
                written.wanted = None
                if written.layout.caught_up:
                    self._behind.remove(row_id)

    def rewrite(self) -> None:
        for row_id in self._ids:
            blocks = self._rows[row_id].blocks
            self._show(row_id, [])
            self._show(row_id, blocks)

    def place_of(self, position: int) -> RowPosition | None:
        start, place = self._document.characterCount() - 1, None
        for row_id in reversed(self._ids if position <= start else ()):
            if length := self._rows[row_id].ends[-1]:
                start -= length
                place = row_id, position - start
                if position > start:
                    break
        return place

    def position_of(self, place: RowPosition | None) -> int | None:
        if place is None or place[0] not in self._rows:
            return None
        return self._start(place[0]) + min(place[1], self._rows[place[0]].ends[-1])

    def range_of(self, row_id: RowId) -> tuple[int, int]:
        """Return where a row's own text starts and ends, without the lines of folds before it."""
        start, written = self._start(row_id), self._rows[row_id]
        folds = min(len(written.layout.placement.folds), len(written.blocks))
        return start + written.ends[folds], start + written.ends[-1]

    def code_at(self, place: RowPosition) -> str:
        """Return the source code of the whole code block that a position is in."""
        written = self._rows[place[0]]
        lines = [block if isinstance(block, TextLine) else TextLine() for block in written.blocks]
        first = last = bisect_left(written.ends, place[1]) - 1
        while first and not lines[first].opens_panel:
            first -= 1
        while last + 1 < len(lines) and not lines[last].closes_panel:
            last += 1
        return source_of(lines[first : last + 1])

    def _changed(self, row_id: RowId) -> RowLayout:
        self._behind.add(row_id)
        self._rows[row_id].wanted = None
        return self._rows[row_id].layout

    def _start(self, row_id: RowId) -> int:
        """Count back from the document's end, because nearly all changes are near it."""
        later = self._ids[bisect_left(self._ids, row_id) :]
        return self._document.characterCount() - 1 - sum(self._rows[each].ends[-1] for each in later)

    def _rearrange_ends(self) -> None:
        """The first and last turns may be held only in part, and new rows can change that."""
        self._unarranged.update(
            self._rows[each].layout.row.turn_id for each in self._ids[:1] + self._ids[-1:]
        )

    def _show(self, row_id: RowId, blocks: list[TextBlock], most_work: float = float("inf")) -> int:
        written = self._rows[row_id]
        kept = _common_start(blocks, written.blocks)
        replaced = len(written.blocks)
        # These equal the blocks that were held, and keeping the new objects makes the next comparison
        # instant.
        written.blocks = blocks[:kept]
        if kept == len(blocks) == replaced:
            return 0
        start = self._start(row_id)
        cursor = QTextCursor(self._document)
        cursor.beginEditBlock()
        cursor.setPosition(start + written.ends[kept])
        before = cursor.blockFormat() if cursor.block().length() == 1 else None
        cursor.setPosition(start + written.ends[-1], QTextCursor.MoveMode.KeepAnchor)
        cursor.removeSelectedText()
        if before is not None:  # An empty block takes the format of the one that is merged into it.
            cursor.setBlockFormat(before)
        del written.ends[kept + 1 :]
        work = 0
        for block in blocks[kept:]:
            # As many blocks as were removed are written in this slice, or the row would shrink for a moment.
            if work >= most_work and len(written.blocks) >= replaced:
                break
            write(cursor, block)
            written.blocks.append(block)
            written.ends.append(cursor.position() - start)
            work += _work(block)
        cursor.endEditBlock()
        return work


def _work(block: TextBlock) -> int:
    if isinstance(block, TextTable):
        return _PER_CELL * len(block.cells) * len(block.alignments)
    return _PER_LINE + sum(_PER_SPAN + len(span.text) for span in block.spans)


def _common_start(one: list[TextBlock], other: list[TextBlock]) -> int:
    shorter = min(len(one), len(other))
    # Nearly always only the end differs; comparing slices skips the rest at C speed.
    same = max(0, shorter - 100)
    if one[:same] != other[:same]:
        same = 0
    return next((index for index in range(same, shorter) if one[index] != other[index]), shorter)
