"""One open conversation: what a host may do to it, one thing at a time, and in only one process.

Two locks keep that order. `_one_at_a_time` orders the requests within this process, and the lock of
`StoredConversation` keeps other processes out. states.py names the states that result. The turn itself is
started in turn_start.py and finished in turn_finish.py.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from typing import TYPE_CHECKING, Any

from agent_server.changes.retention import prune_daily
from agent_server.config import ConfigError
from agent_server.conversation import TurnKind
from agent_server.llm.faults.failure import ModelFailure
from agent_server.llm.model import Model
from agent_server.sessions.commands import command_parts
from agent_server.sessions.live import LiveConversation
from agent_server.sessions.mcp.mentions import mentioned_resources
from agent_server.sessions.services import Services
from agent_server.sessions.settings import changed_settings
from agent_server.sessions.states import SessionState
from agent_server.sessions.stored import (
    ConversationHead,
    LoadedHistory,
    StoredConversation,
    is_running,
    running_elsewhere,
)
from agent_server.sessions.subagents import Assignment, RunSubagent
from agent_server.sessions.titles import first_words, generate_title, wants_title
from agent_server.sessions.turn_finish import finish_turn, read_and_recover
from agent_server.sessions.turn_input import TurnInput, read_prompt
from agent_server.sessions.turn_start import prepare_turn, start_subagent_turn, start_turn
from agent_server.store.database import StorageError
from agent_server.turn.ending import result_of
from agent_server.turn.loop import Turn
from agent_server.turn.state import TurnState
from protocol.errors import Code, RpcError
from protocol.messages import ConfigureSession, StartTurn
from protocol.review import UndoFile, UndoPlan
from protocol.snapshot import Snapshot
from protocol.state import RowId, TurnResult
from protocol.wording import say
from protocol.writing import Enqueue

if TYPE_CHECKING:
    from agent_server.sessions.rewind import Rewind

ELSEWHERE_POLL_S = 1.0
TITLE_PATIENCE_S = 3.0
SAVE_AGAIN_S = 2.0

_REFUSALS = (RpcError, ConfigError, ModelFailure, StorageError)  # These can keep a turn from starting.


class Session:
    def __init__(
        self,
        services: Services,
        stored: StoredConversation,
        head: ConversationHead,
        run_subagent: RunSubagent,
    ) -> None:
        self.live = LiveConversation(services, head)
        self._services = services
        self._stored = stored
        self._run_subagent = run_subagent
        self._one_at_a_time = asyncio.Lock()
        self._turn: Turn | None = None
        self._finishing: asyncio.Task[None] | None = None  # This runs `finish_turn` for the latest turn.
        self._background: dict[str, asyncio.Task[None]] = {}
        self._host_is_leaving = False  # This holds the queue, until the user sends something again.
        self._has_rows = True

    @property
    def state(self) -> SessionState:
        if self._turn:
            return SessionState.RUNNING
        if self._finishing and not self._finishing.done():
            return SessionState.FINISHING
        if self._stored.is_locked:
            return SessionState.LOCKED
        return SessionState.ELSEWHERE if self.live.feed.control.status == "elsewhere" else SessionState.IDLE

    async def snapshot(self) -> Snapshot:
        async with self._one_at_a_time:
            if not self.state.is_ours:
                await self._catch_up()
            return self.live.feed.snapshot()

    async def configure(self, wanted: ConfigureSession) -> None:
        async with self._one_at_a_time:
            if not self.state.is_ours:
                await self._catch_up()
            if self.state is SessionState.ELSEWHERE:  # The other process would not see the change.
                raise running_elsewhere()
            await self.live.configure(changed_settings(self._services, self.live.conversation, wanted))

    async def start(self, kind: TurnKind, asked: StartTurn | None = None) -> str:
        """Start a turn, and return its id once it is on disk."""
        self._host_is_leaving = False
        async with self._one_at_a_time:
            turn_input = None
            if asked:
                parts = await read_prompt(asked.text, asked.attachments, self.live.conversation.cwd)
                if kind == "prompt":
                    parts += await command_parts(self._services, self.live.conversation, asked.text)
                    parts += await mentioned_resources(self._services, self.live.conversation, asked.text)
                turn_input = TurnInput(parts, asked.output_schema, asked.max_steps, asked.mode)
            return await self._start(kind, turn_input)

    async def schedule_resume(self, at: int | None) -> None:
        """Store when a host is to resume the last turn. Any other turn, or None, cancels that."""
        async with self._one_at_a_time, self._locked():
            last = self.live.conversation.last_turn
            if at and not (last and last.can_resume):
                raise RpcError(Code.INVALID_PARAMS, say("This conversation has no turn to go on with."))
            await self.live.schedule_resume(at)

    async def resume_as_scheduled(self, at: int | None) -> None:
        """Resume if `at` is still the stored time. Starting clears it, so one of several hosts gets here."""
        self._host_is_leaving = False
        async with self._one_at_a_time, self._locked():
            if at and self.live.conversation.resume_at == at:
                try:
                    await self._start("resume", None)
                except _REFUSALS:
                    await self.live.schedule_resume(None)  # It would be refused again and again.
                    raise

    async def run_subagent_turn(self, assignment: Assignment) -> TurnResult:
        """Run a subagent's only turn. If the caller is cancelled, stop the turn and wait for it to end."""
        ended = asyncio.Event()

        def on_end(state: TurnState) -> None:
            self._turn_ended(state)
            ended.set()

        async with self._one_at_a_time, self._locked():
            turn = await start_subagent_turn(self._services, self.live, self._stored, assignment)
            finishing = self._enter_running(turn, on_end)
        assignment.parent.state.finishing_subagents.append(finishing)
        finishing.add_done_callback(lambda _: self.unload())
        try:
            await ended.wait()
        except asyncio.CancelledError:
            turn.stop("cancelled")
            await ended.wait()
            raise
        return result_of(assignment.conversation_id, turn.state.record, turn.state.transcript)

    async def last_result(self) -> TurnResult:
        async with self._one_at_a_time, self._locked():
            conversation = self.live.conversation
            if not conversation.last_turn:
                raise RpcError(Code.NOT_FOUND, say("This conversation has had no turn."))
            history = await self._stored.load_history()
            return result_of(conversation.id, conversation.last_turn, history.transcript)

    async def cancel(self) -> None:
        async with self._one_at_a_time:  # Waiting here means that a turn which is starting is stopped too.
            if self._turn:
                self._turn.stop("cancelled")

    def retry_now(self) -> None:
        if self._turn:
            self._turn.supervisor.retry_now()

    async def enqueue(self, wanted: Enqueue) -> None:
        self._host_is_leaving = False
        async with self._one_at_a_time:
            parts = await read_prompt(wanted.text, wanted.attachments, self.live.conversation.cwd)
            parts += await command_parts(self._services, self.live.conversation, wanted.text)
            parts += await mentioned_resources(self._services, self.live.conversation, wanted.text)
            # A prompt that would be refused later is refused now, while the user is still there.
            await prepare_turn(self._services, self.live.conversation, TurnInput(parts))
            await self.live.queue.add(parts, wanted.steer)
            self.live.serves_queue = True
        await self._advance_queue()  # The turn may have ended while the prompt was on its way.

    async def send_queued(self, queued_id: str) -> None:
        """Start a turn with a queued prompt, or steer the running turn with it."""
        self._host_is_leaving = False
        async with self._one_at_a_time:
            self.live.serves_queue = True
            if self.state is SessionState.RUNNING:
                await self.live.queue.steer(queued_id)
            else:
                await self._start("prompt", None, queued_id)

    async def plan_rewind(self, prompt: RowId | None) -> UndoPlan:
        async with self._one_at_a_time, self._locked():
            return await (await self._rewind(prompt)).plan()

    async def rewind(self, prompt: RowId | None, agreed: Sequence[UndoFile]) -> None:
        async with self._one_at_a_time, self._locked():
            rewind = await self._rewind(prompt)
            try:
                await rewind.apply(agreed)
            finally:
                self._stored.forget_history()
                await self._catch_up()

    @contextlib.asynccontextmanager
    async def telling_model(self) -> AsyncIterator[Callable[[str], None]]:
        """Surround something that the user does to the workspace, with or without a turn running.

        The function that this yields takes a sentence, which the model gets with its next request.
        """
        async with self._one_at_a_time:
            async with contextlib.nullcontext() if self._turn else self._locked():
                news: list[str] = []
                yield news.append
            if self._turn:
                self._turn.state.transcript.tell_later(" ".join(news))
                return
            async with self._locked():
                transcript = (await self._stored.load_history()).transcript
                transcript.tell_later(" ".join(news))
                await transcript.flush()

    async def delete(self) -> None:
        async with self._one_at_a_time:
            if self._turn and self._finishing:
                self._turn.stop("cancelled")
                await self._finishing
            async with self._locked():
                await self._stop_background()
                await self.live.jobs.stop_all("with its conversation")
                await self._services.sandboxes.remove(self.live.conversation.id)
                await self._stored.delete(self.live.conversation)
                self._services.mcp.provide(self.live.conversation.id, ())

    def preload(self, then: Callable[[LoadedHistory, Model], None]) -> None:
        """Load an idle conversation's history in the background, and pass it on with its model."""

        async def load() -> None:
            with contextlib.suppress(*_REFUSALS):  # Sending the prompt will meet the error, and report it.
                async with self._one_at_a_time, self._locked():
                    prepared = await prepare_turn(self._services, self.live.conversation, TurnInput())
                    then(await self._stored.load_history(), prepared.model)

        if self.state is SessionState.IDLE and not self._stored.has_history:
            self._in_background("preload", load())

    def unload(self) -> None:
        """Free the memory of the history and the rows, unless they are in use."""
        if not (self.state.is_ours or self._one_at_a_time.locked()):
            self._stored.forget_history()
            self._has_rows = False
            self.live.feed.replace_rows_silently((), has_older=False)

    async def stop_and_save(self) -> None:
        """End the turn and the jobs, and try again to write what the disk refused. Raises StorageError."""
        self._host_is_leaving = True  # A turn that is just completing must not start the next prompt.
        async with self._one_at_a_time:
            if self._turn:
                self._turn.stop("interrupted")
        if self._finishing:
            await asyncio.shield(self._finishing)  # A host that stops waiting must not cut the saving short.
        await self.live.jobs.stop_all("with Holdfast")
        if self.state is SessionState.LOCKED:
            await self._stored.save()

    async def close(self) -> None:
        with contextlib.suppress(StorageError):
            await self.stop_and_save()
        # A host that shows no titles may leave as soon as its turn ends, before the title can arrive.
        if (title := self._background.get("title")) and not self._services.host_capabilities.shows_titles:
            await asyncio.wait([title], timeout=TITLE_PATIENCE_S)
        await self._stop_background()

    @contextlib.asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        """Enter LOCKED, with all saved and up to date. A turn that starts inside keeps the lock."""
        if self.state is SessionState.RUNNING:
            raise RpcError(Code.BUSY, say("A turn is already running in this conversation."))
        if self._finishing:
            await self._finishing
        await self._stored.lock()
        await self._stored.save()  # If this fails, the lock is kept, to protect what is unsaved.
        try:
            await self._catch_up()
            yield
        finally:
            if not self._turn:
                self._stored.unlock()

    async def _start(self, kind: TurnKind, turn_input: TurnInput | None, queued_id: str | None = None) -> str:
        async with self._locked():
            queued = self.live.queue.find(queued_id) if queued_id else None
            if queued:
                turn_input = TurnInput(queued.parts)
            turn = await start_turn(
                self._services, self.live, self._stored, kind, turn_input, self._run_subagent, queued
            )
            self._enter_running(turn, self._turn_ended)
            return turn.state.record.id

    def _enter_running(self, turn: Turn, on_end: Callable[[TurnState], None]) -> asyncio.Task[None]:
        self._turn = turn
        self._finishing = asyncio.create_task(
            finish_turn(self._services, self.live, self._stored, turn, on_end)
        )
        return self._finishing

    def _turn_ended(self, state: TurnState) -> None:
        """Leave RUNNING, and begin the work that follows a turn."""
        self._turn = None
        if state.record.status == "completed" and not state.is_subagent:
            self._in_background("title", self._write_title(state))
            self._in_background(f"queue after {state.record.id}", self._advance_queue())
        if not state.is_subagent:
            self._in_background("prune", asyncio.to_thread(prune_daily, self._services.paths.data_dir))
        self._in_background("save", self._save_when_possible())

    async def _write_title(self, state: TurnState) -> None:
        if wants_title(state, self._services.host_capabilities) and (title := await generate_title(state)):
            was_renamed = self.live.conversation.title != first_words(state.transcript.messages[0].parts)
            if not was_renamed:
                with contextlib.suppress(StorageError):
                    await self.live.rename(title)

    async def _advance_queue(self) -> None:
        """Start the next queued prompt. After a failure or a stop, the queue waits for the user instead."""
        async with self._one_at_a_time:
            last, queued = self.live.conversation.last_turn, self.live.queue.next
            may_go = (last is None or last.status == "completed") and self.state is not SessionState.RUNNING
            if queued and may_go and self.live.serves_queue and not self._host_is_leaving:
                # A refused prompt stays in the queue, and sending it by hand tells the user why.
                with contextlib.suppress(*_REFUSALS):
                    await self._start("prompt", None, queued.id)

    async def _save_when_possible(self) -> None:
        """Keep trying to save. Until that works, other processes see the turn as still running."""
        while self.state in (SessionState.FINISHING, SessionState.LOCKED):
            await asyncio.sleep(SAVE_AGAIN_S)
            with contextlib.suppress(RpcError, StorageError):
                async with self._one_at_a_time, self._locked():
                    pass  # Entering saves, and leaving gives up the lock.

    async def _rewind(self, prompt: RowId | None) -> "Rewind":
        from agent_server.sessions.rewind import Rewind

        history = await self._stored.load_history()
        return Rewind(self._services, self.live.conversation, history.transcript, prompt)

    async def _catch_up(self) -> None:
        """Take in what other processes have changed, and recover a turn that one of them left unfinished."""
        if not self._has_rows:
            page = (await self._stored.read_head()).rows
            self.live.feed.replace_rows_silently(page.rows, page.has_older)
            self._has_rows = True
        conversation, queue = await self._stored.read_with_queue()
        if is_running(conversation):
            conversation = await read_and_recover(self._services, self._stored)
        if conversation.last_turn != self.live.conversation.last_turn:
            self._stored.forget_history()
            self.live.start_over(await self._stored.read_head())
        else:
            self.live.change(**dict(conversation))
            self.live.queue.replace_all(queue)
        if is_running(self.live.conversation):
            self._in_background("watch", self._watch_other_process())

    async def _watch_other_process(self) -> None:
        with contextlib.suppress(RpcError):  # The other process has deleted the conversation.
            # This follows what the host is shown, because a request passes through LOCKED meanwhile.
            while self.live.feed.control.status == "elsewhere":
                await asyncio.sleep(ELSEWHERE_POLL_S)
                with contextlib.suppress(StorageError):
                    await self.snapshot()
            await self._advance_queue()

    def _in_background(self, name: str, work: Coroutine[Any, Any, None]) -> None:
        """Start `work`, unless work of that name is already under way."""
        if name in self._background:
            work.close()
        else:
            self._background[name] = asyncio.create_task(work)
            self._background[name].add_done_callback(lambda _: self._background.pop(name))

    async def _stop_background(self) -> None:
        tasks = list(self._background.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
