"""Runs the window's asynchronous work as tasks, so that all of it can be cancelled when the window closes."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Generic, TypeVar

AsyncWork = Callable[[], Awaitable[None]]
LookupQuery = TypeVar("LookupQuery")
Answer = TypeVar("Answer")
_TIDY_UP_S = 1.0


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()
        self._refusal: asyncio.Task[None] | None = None

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """After `close`, the work is dropped and a cancelled task is returned."""
        if self._refusal:
            work.close()
            return self._refusal
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def cancel(self) -> None:
        """Return once no task is left. A library may swallow a cancellation, so it is repeated."""
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running, timeout=_TIDY_UP_S)

    async def close(self) -> None:
        """Cancel all, and start no more. A Qt timer can still fire when the event loop has ended."""
        self._refusal = self.start(asyncio.sleep(0))
        await self.cancel()


class ActionQueue:
    """Runs the user's actions one at a time, in the order in which they were asked for.

    An action has a name and an owner, such as a conversation. One that runs or waits already is not added
    again, so a double click does it once.
    """

    def __init__(self, tasks: Tasks) -> None:
        self._tasks = tasks
        self._is_busy = False
        self._running: tuple[object, str] | None = None
        self._waiting: dict[tuple[object, str], AsyncWork] = {}

    def add(self, owner: object, name: str, action: AsyncWork) -> None:
        if (owner, name) != self._running:
            self._waiting.setdefault((owner, name), action)
        if not self._is_busy:
            self._start_next()

    def allow_repeat(self) -> None:
        """Let the running action be added again. Once the user has confirmed it, that is no double click."""
        self._running = None

    def drop_waiting(self, owner: object) -> None:
        self._waiting = {key: action for key, action in self._waiting.items() if key[0] is not owner}

    def keep_only(self, owner: object) -> None:
        self._waiting = {key: action for key, action in self._waiting.items() if key[0] is owner}

    def _start_next(self) -> None:
        self._running = next(iter(self._waiting), None)
        self._is_busy = bool(self._running)
        if self._running:
            self._tasks.start(self._run(self._waiting.pop(self._running))).add_done_callback(self._ended)

    async def _run(self, action: AsyncWork) -> None:
        try:
            await action()
        finally:
            self.allow_repeat()  # `_ended` comes a moment later.

    def _ended(self, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            self._waiting.clear()
        self._start_next()


class Lookup(Generic[LookupQuery, Answer]):
    """Runs a query that changes with each key press. One runs at a time, and only the last is shown."""

    def __init__(
        self, tasks: Tasks, ask: Callable[[LookupQuery], Awaitable[Answer]], show: Callable[[Answer], None]
    ) -> None:
        self._tasks, self._ask, self._show = tasks, ask, show
        self._wanted: LookupQuery | None = None
        self.pending = False

    def want(self, query: LookupQuery | None) -> None:
        """Ask for a query's answer, or pass None to withdraw the last query."""
        self._wanted = query
        if query is not None and not self.pending:
            self.pending = True
            self._tasks.start(self._catch_up())

    async def _catch_up(self) -> None:
        try:
            while (query := self._wanted) is not None:
                answer = await self._ask(query)
                if query == self._wanted:
                    break
        finally:
            self.pending = False
        if query is not None:
            self._show(answer)
