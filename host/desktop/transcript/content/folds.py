"""Decides which of a turn's rows are folded away, and under which line. It draws nothing.

There are two kinds of fold. `work` holds what a finished turn did before its answer, and `lookups` holds a
run of reads and searches. A fold's line is drawn with its first row. A fold is open while any of its rows is
marked as unfolded, so it stays open when rows join it or leave it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from host.desktop.transcript.content.blocks import FoldKind
from host.desktop.transcript.content.tool_words import is_lookup
from protocol.state import Row, RowId

_FEWEST_CALLS = 2  # A single call takes no more room than the line that would hide it.
_FAILURES = ("failed", "interrupted", "not_run", "stopped")


class Fold(NamedTuple):
    kind: FoldKind
    members: tuple[RowId, ...]
    is_open: bool
    files: int = 0
    searches: int = 0
    is_running: bool = False
    duration_ms: int | None = None


class Placement(NamedTuple):
    """How one row takes part in its turn."""

    folds: tuple[Fold, ...] = ()  # The lines of these are drawn before the row.
    hidden: bool = False
    nested: bool = False  # The row is in an open run of lookups.
    ends_answer: bool = False


class TurnFolds:
    """Arranges the held rows of one turn, which may lack its start or its end."""

    def __init__(self) -> None:
        self.unfolded: dict[FoldKind, set[RowId]] = {"work": set(), "lookups": set()}
        self._answer: Row | None = None  # This is remembered for when the turn's end is no longer held.

    def arrange(
        self,
        rows: Sequence[Row],
        *,
        is_running: bool,
        has_start: bool,
        has_end: bool,
        opened: Collection[RowId],
    ) -> Mapping[RowId, Placement]:
        if has_end:
            self._answer = None if is_running else next(iter(answer_of(rows)), None)
        places = {row.id: Placement() for row in rows}
        plans = [
            row.id for row in rows if row.tool and row.tool.kind == "plan" and row.state not in _FAILURES
        ]
        # While the turn runs, the card above the composer shows the plan.
        outdated = set(plans if is_running else plans[:-1]).difference(opened)
        places |= dict.fromkeys(outdated, Placement(hidden=True))
        rows = [row for row in rows if row.id not in outdated]
        for run in _runs_of_lookups(rows):
            _fold_away(places, self._lookups(run))
        if answer := self._answer:
            for work, start, end in _stretches_of_work(rows, answer, has_start):
                duration = max(0, end - start) if start and end else None
                _fold_away(places, self._fold("work", work)._replace(duration_ms=duration))
            if has_end:
                last = answer_of(rows)[-1].id
                places[last] = places[last]._replace(ends_answer=True)
        return places

    def _fold(self, kind: FoldKind, rows: Sequence[Row]) -> Fold:
        members = tuple(row.id for row in rows)
        return Fold(kind, members, not self.unfolded[kind].isdisjoint(members))

    def _lookups(self, run: Sequence[Row]) -> Fold:
        tools = [row.tool for row in run if row.tool]
        return self._fold("lookups", run)._replace(
            files=len({tool.subject for tool in tools if tool.kind == "read"}),
            searches=sum(tool.kind != "read" for tool in tools),
            is_running=any(row.state in ("queued", "running") for row in run),
        )


def answer_of(rows: Sequence[Row]) -> list[Row]:
    """Return the text with which a turn's rows end, if it is whole. A continued answer has several rows."""
    answer: list[Row] = []
    for row in reversed(rows):
        if row.kind in ("tool", "user") or (row.kind == "error" and not answer):
            break
        if row.kind == "text" and row.state != "discarded":
            if row.state in _FAILURES and not answer:
                break
            answer.insert(0, row)
    return answer


def _fold_away(places: dict[RowId, Placement], fold: Fold) -> None:
    for row_id in fold.members:
        if not fold.is_open:
            places[row_id] = Placement(hidden=True)
        elif fold.kind == "lookups":
            places[row_id] = places[row_id]._replace(nested=True)
    first = places[fold.members[0]]
    places[fold.members[0]] = first._replace(folds=(fold, *first.folds))


def _runs_of_lookups(rows: Sequence[Row]) -> Iterator[list[Row]]:
    """Yield each run from its first lookup to its last, with the reasoning between them."""

    def belongs(row: Row) -> bool:
        looks = bool(row.tool and is_lookup(row.tool) and not row.images)
        return (looks or row.kind == "reasoning") and row.state not in _FAILURES

    for is_run, neighbours in groupby(rows, belongs):
        run = list(neighbours)
        calls = [index for index, row in enumerate(run) if row.tool]
        if is_run and len(calls) >= _FEWEST_CALLS:
            yield run[calls[0] : calls[-1] + 1]


def _stretches_of_work(
    rows: Sequence[Row], answer: Row, has_start: bool
) -> Iterator[tuple[list[Row], int | None, int | None]]:
    """Yield the rows to fold, and when their work began and ended. A steering prompt ends a stretch."""
    work: list[Row] = []
    start = rows[0].started_at if has_start and rows else None
    for row in (*(each for each in rows if each.id < answer.id), answer):
        if row.kind == "user" or row is answer:
            if sum(each.kind == "tool" for each in work) >= _FEWEST_CALLS:
                yield work, start, row.started_at
            work, start = [], row.started_at
        elif _is_routine(row):
            work.append(row)


def _is_routine(row: Row) -> bool:
    """Failures, warnings and the user's answers to questions stay in sight."""
    is_question = row.tool and row.tool.kind == "question"
    is_work = row.kind in ("tool", "text", "reasoning") or row.is_routine
    return is_work and row.state not in _FAILURES and not is_question
