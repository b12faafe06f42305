"""Notes who changes which files during one turn. A turn's subagents share its tracker.

`edit` and `write` announce their changes, and the earlier content is on the disk before they run. For
commands, a snapshot is taken before the first one. The tracker then looks at the workspace as each command
starts and ends, so that what the user changes between two commands is never taken for either's work. With a
watcher, a look costs nothing unless a file has changed. Without one it reads the status of every file. The
look after a command then runs while the model is being asked, and none is taken between two calls that follow
each other too closely for a person to save a file.
"""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import NamedTuple, TypeVar

from agent_server.blocking import Checkpoint, in_thread
from agent_server.changes import report
from agent_server.changes.activity import HEARTBEAT_S
from agent_server.changes.recorder import Recorder
from agent_server.changes.records import ROOT, Checkout
from agent_server.changes.snapshot import head_start
from agent_server.conversation import Changes
from agent_server.store.database import StorageError
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_writing import Rewrite
from agent_server.workspace.guards import resolved
from agent_server.workspace.watch import FolderWatcher
from protocol.wording import Sentence, say

log = logging.getLogger(__name__)

T = TypeVar("T")

_TOO_SHORT_TO_SAVE_NS = 50_000_000
_HEAD_START_AFTER_S = 0.05  # A model that answers sooner leaves no time to use.
_FAILURES = (StorageError, WorkspaceError, OSError)


class TurnChanges(NamedTuple):
    row: Changes | None
    notes: list[str]  # sentences on what undo cannot restore


class ChangeTracker:
    def __init__(self, checkout: Checkout, conversation_id: str, turn_id: str, started_ms: int) -> None:
        self._checkout = checkout
        self._turn_id = turn_id
        self._recorder = Recorder(checkout, conversation_id, turn_id, started_ms)
        self._watcher: FolderWatcher | None = None
        self._listing_ahead: asyncio.Task[None] | None = None
        self._has_opened = self._has_recorded = False
        self._told: list[str] = []
        self._looked_at = 0  # ns
        self._late_look: asyncio.Task[None] | None = None
        self._heartbeat: asyncio.TimerHandle | None = None
        self._one_at_a_time = asyncio.Lock()
        self._recording = threading.Lock()  # A thread goes on for a moment after its turn is stopped.

    @contextmanager
    def waiting_for_model(self) -> Iterator[None]:
        """Surrounds a wait in which the opening snapshot can be given a head start."""

        def begin() -> None:
            if not (self._listing_ahead or self._has_recorded):
                self._listing_ahead = asyncio.create_task(self._list_ahead())

        timer = asyncio.get_running_loop().call_later(_HEAD_START_AFTER_S, begin)
        try:
            yield
        finally:
            timer.cancel()

    @asynccontextmanager
    async def edits(self, rewrites: Sequence[Rewrite]) -> AsyncIterator[None]:
        """Surrounds a tool's writes. Raises WorkspaceError, and so prevents them, if no copy can be kept."""
        await self._after_late_look()
        async with self._one_at_a_time:
            await self._begin()
            recorder, since = self._recorder, self._looked_at
            try:
                row = await self._record(lambda checkpoint: recorder.keep_edits(rewrites, since, checkpoint))
            except StorageError as error:
                raise WorkspaceError(
                    say("Nothing was written, since it could not be undone. {error}", error=error)
                ) from error
            succeeded = False
            try:
                yield
                succeeded = True
            finally:
                with suppress(*_FAILURES):  # The row as it stands is enough for undo.
                    await self._record(lambda _: recorder.settle_edits(row, succeeded))

    @asynccontextmanager
    async def command(
        self, line: str, warn: Callable[[Sentence], None], is_author: Callable[[], bool] = lambda: True
    ) -> AsyncIterator[None]:
        """Surrounds a call that may change any file. `warn` is told if undo cannot cover it.

        If `is_author` says no at the end, as after a wait on a server, the call counts for no time at all.
        """
        await self._after_late_look()
        async with self._one_at_a_time:
            await self._begin()
            if not self._has_opened and (problem := await self._open(warn)):
                self._told.append(problem)
                warn(problem)
            is_recent = time.time_ns() - self._looked_at < _TOO_SHORT_TO_SAVE_NS
            started_at = self._looked_at if is_recent and self._must_walk else await self._look()
            span = self._recorder.activity.start_command(line, started_at)
        self._keep_beating()
        ended_at = None
        try:
            yield
            if is_author() and self._must_walk:
                ended_at = time.time_ns()
                self._late_look = asyncio.create_task(self._look_back(ended_at))
            elif is_author():
                async with self._one_at_a_time:
                    ended_at = await self._look()
        finally:  # Stop does not wait for a look, which is then left to `finish`.
            self._recorder.activity.end_command(span, (ended_at or time.time_ns()) if is_author() else 0)

    async def finish(self, *, after_crash: bool = False) -> TurnChanges:
        """A turn that only read stores nothing. If this fails, undo closes the turn later."""
        recorder = self._recorder
        self._stop_listing_ahead()
        if not (self._has_recorded or (after_crash and self._checkout.history_file.exists())):
            self._stop_watching()
            return TurnChanges(None, [])
        try:
            await self._after_late_look()
            if after_crash:
                await self._record(lambda _: recorder.reopen())
            elif self._watcher and self._watcher.is_complete:
                await self._look()
            await self._record(recorder.close)
        except _FAILURES as error:
            log.warning("A turn's closing snapshot failed: %s", error)
        finally:
            self._stop_watching()
        try:
            row, notes = await asyncio.to_thread(report.summary, self._checkout.history_file, self._turn_id)
        except StorageError as error:
            return TurnChanges(None, [say("This turn's changes cannot be listed. {error}", error=error)])
        return TurnChanges(row, [note for note in notes if note not in self._told])

    @property
    def _must_walk(self) -> bool:
        return bool(self._recorder.snapshot and self._watcher and not self._watcher.is_complete)

    async def _look_back(self, ended_at: int) -> None:
        async with self._one_at_a_time:
            await self._look(max(ended_at, self._looked_at))

    async def _after_late_look(self) -> None:
        if self._late_look:
            await asyncio.shield(self._late_look)

    async def _begin(self) -> None:
        self._stop_listing_ahead()
        if not self._has_recorded:
            self._has_recorded = True
            with suppress(*_FAILURES):  # Undo tries again.
                await self._record(self._recorder.close_earlier_turns)

    async def _list_ahead(self) -> None:
        with suppress(*_FAILURES):  # The snapshot will meet the same failure, and report it.
            if await asyncio.to_thread(head_start.is_large_repository, self._checkout.folder):
                watcher = self._start_watching()
                try:
                    await self._record(self._recorder.list_ahead)
                finally:
                    if not watcher.is_complete:
                        self._stop_watching()  # Other programs need the watches.

    def _stop_listing_ahead(self) -> None:
        if self._listing_ahead:
            self._listing_ahead.cancel()

    def _start_watching(self) -> FolderWatcher:
        watcher = self._watcher = FolderWatcher(resolved(self._checkout.folder))
        self._recorder.watch = watcher.add
        if watcher.is_complete:
            asyncio.get_running_loop().add_reader(watcher.descriptor, self._files_changed, watcher)
        return watcher

    async def _open(self, warn: Callable[[Sentence], None]) -> Sentence | None:
        loop, recorder = asyncio.get_running_loop(), self._recorder
        self._has_opened = True
        watcher = self._watcher or self._start_watching()

        def tell(news: Sentence) -> None:
            loop.call_soon_threadsafe(warn, news)

        self._looked_at = time.time_ns()
        changed = watcher.take_changed() if watcher.is_complete else {ROOT}
        try:
            return await self._record(lambda checkpoint: recorder.open(changed, checkpoint, tell))
        except _FAILURES as error:
            return say("Undo does not cover what this turn's commands change. {error}", error=error)
        finally:
            if not (recorder.snapshot and watcher.is_complete):
                self._stop_watching()

    async def _look(self, until: int | None = None) -> int:
        """Record what has changed since the last look, and return the time up to which that was done."""
        now, watcher, since = until or time.time_ns(), self._watcher, self._looked_at
        if not (watcher and self._recorder.snapshot):
            return now
        paths = watcher.take_changed()
        if not watcher.is_complete:
            self._stop_watching()  # Other programs need the watches.
            paths = {ROOT}
        try:
            if paths:
                await self._record(lambda checkpoint: self._recorder.look(paths, since, checkpoint, now))
            self._looked_at = now
        except _FAILURES as error:
            log.warning("A look at the workspace's changes failed: %s", error)
        finally:
            if self._looked_at != now:
                watcher.put_back(paths)
        return now

    async def _record(self, work: Callable[[Checkpoint], T]) -> T:
        def locked(checkpoint: Checkpoint) -> T:
            with self._recording:
                return work(checkpoint)

        return await in_thread(locked)

    def _files_changed(self, watcher: FolderWatcher) -> None:
        removed = watcher.read_events()
        # So a crash right after a change still finds it within the command's time.
        if self._recorder.activity.is_command_running:
            self._recorder.note_removed(removed)
            self._recorder.activity.beat()

    def _keep_beating(self) -> None:
        def beat() -> None:
            self._heartbeat = None
            if self._recorder.activity.is_command_running:
                self._recorder.activity.beat()
                self._keep_beating()

        self._heartbeat = self._heartbeat or asyncio.get_running_loop().call_later(HEARTBEAT_S, beat)

    def _stop_watching(self) -> None:
        if self._watcher and self._watcher.descriptor >= 0:
            asyncio.get_running_loop().remove_reader(self._watcher.descriptor)
            self._watcher.close()
