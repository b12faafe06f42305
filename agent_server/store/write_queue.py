"""One conversation's writes: in order, in batches, and without holding up the model's stream.

A batch is one transaction, and always holds everything queued so far, so the disk never shows half of what
was queued between two awaits. A batch that fails stays queued: nothing is lost if the disk comes back.
"""

import asyncio
import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any, Concatenate, ParamSpec

from agent_server.store import writes
from agent_server.store.database import Connection, Database, StorageError

Arguments = ParamSpec("Arguments")
_Write = Callable[[Connection], Any]

MAX_PENDING = 128
LINGER_S = 0.05
_SOON_S = 0.003


class WriteQueue:
    def __init__(self, database: Database, conversation_id: str, linger_s: float = LINGER_S) -> None:
        self._database = database
        self._conversation_id = conversation_id
        self._linger_s = linger_s
        self._queued: list[_Write] = []
        # This counts the writes that are queued or under way. Each piece of text counts as one.
        self._pending = 0
        self._open_text: tuple[int, int, list[str]] | None = None
        self._durable = False
        self._hurry = asyncio.Event()
        self._writer: asyncio.Task[StorageError | None] | None = None
        self._failure: StorageError | None = None

    def put(
        self,
        write: Callable[Concatenate[Connection, str, Arguments], Any],
        *args: Arguments.args,
        **kwargs: Arguments.kwargs,
    ) -> None:
        """Queue a function of `writes`, with its arguments after the conversation's id."""
        self._open_text = None
        self._queued.append(lambda db: write(db, self._conversation_id, *args, **kwargs))
        self._count()

    def put_text(self, position: int, index: int, text: str) -> None:
        if self._open_text and self._open_text[:2] == (position, index):
            self._open_text[2].append(text)
            self._count()
        else:
            pieces = [text]
            self.put(writes.append_text, position, index, pieces)
            self._open_text = (position, index, pieces)

    def write_soon(self) -> None:
        """Cut the wait short, but let what follows at once share the transaction."""
        if writer := self._writer:
            timer = asyncio.get_running_loop().call_later(_SOON_S, self._hurry.set)
            writer.add_done_callback(lambda _: timer.cancel())

    async def make_room(self) -> None:
        """Return at once unless the disk has fallen behind. Raises StorageError."""
        if self._failure or self._pending >= MAX_PENDING:
            await self.drain()

    async def drain(self, *, durable: bool = False) -> None:
        """Wait until all that is queued is on disk. Raises StorageError.

        For a durable write, put it and drain with no await in between.
        """
        self._durable |= durable
        failure = self._failure
        if self._writer:
            self._hurry.set()
            # The writer reports its own outcome, as another caller's retry may clear `_failure` meanwhile.
            failure = await asyncio.shield(self._writer)
        if failure:
            raise failure

    async def try_again(self) -> None:
        """Like `drain`, but first retry the writes that failed."""
        self._failure = None
        self._start_writer()
        await self.drain()

    def _count(self) -> None:
        self._pending += 1
        if self._pending >= MAX_PENDING // 2:
            self._hurry.set()
        self._start_writer()

    def _start_writer(self) -> None:
        if self._queued and not self._writer and not self._failure:
            self._writer = asyncio.create_task(self._write_all())

    async def _write_all(self) -> StorageError | None:
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._linger_s):
                    await self._hurry.wait()
            while self._queued and not self._failure:
                await self._write_batch()
            return self._failure
        finally:
            self._hurry.clear()
            self._writer = None

    async def _write_batch(self) -> None:
        batch, count, durable = self._queued, self._pending, self._durable
        self._queued, self._open_text, self._durable = [], None, False
        try:
            await self._database.write(partial(_apply, batch), durable=durable)
            self._pending -= count
        except StorageError as error:
            self._queued[:0] = batch
            self._failure = error


def _apply(batch: list[_Write], db: Connection) -> None:
    for write in batch:
        write(db)
