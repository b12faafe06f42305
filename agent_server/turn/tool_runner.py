"""Runs the tool calls of one step. "Started" is on disk before any side effect."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import partial

from agent_server.conversation import Effects, ToolCall, ToolResult, UsageRecord, now_ms
from agent_server.store.database import StorageError
from agent_server.tools.permissions import User
from agent_server.tools.tool import Action, Approval, ToolError
from agent_server.tools.toolbox import Toolbox, describe_call
from agent_server.turn import job_news, ledger
from agent_server.turn.hooks import TurnHooks
from agent_server.turn.mode_changes import ask_while_needed
from agent_server.turn.state import TurnState
from agent_server.workspace.errors import WorkspaceError
from protocol.base import well_formed, well_formed_json
from protocol.errors import RpcError
from protocol.state import Question

log = logging.getLogger(__name__)

MAX_PARALLEL = 10
GRACE_AFTER_BREAK_S = 0.25
_LIVE_OUTPUT_CHARS = 16_000

_CUT = "its arguments were cut off by the output limit. Write in smaller parts, with several calls"
_BROKEN = "its arguments are not a JSON object. Make it again with valid JSON"


class ToolRunner:
    def __init__(
        self, state: TurnState, toolbox: Toolbox, hooks: TurnHooks, position: int, *, start_early: bool
    ) -> None:
        self._state = state
        self._transcript = state.transcript
        self._toolbox = toolbox
        self._hooks = hooks
        self._position = position
        self._start_early = start_early and state.config.streaming_tools == "on"
        self._indexes: list[int] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._slots = asyncio.Semaphore(MAX_PARALLEL)
        self._outputs: dict[int, str] = {}

    async def admit(self, index: int, call: ToolCall) -> None:
        """Store a whole call, and start it if nothing can come of that but its result."""
        call = self._toolbox.mend(call)
        effects = self._toolbox.effects(call.name)
        closed = call.model_copy(update={"effects": effects, "ledger": {"closed": now_ms()}})
        self._transcript.put_part(self._position, index, closed)
        self._indexes.append(index)
        if effects and effects.has_side_effects:
            self._start_early = False
        if self._start_early and effects and _is_harmless(effects) and not self._hooks.watch(closed):
            await self._transcript.flush()
            self._tasks.append(asyncio.create_task(self._try_early(index)))
        else:
            self._transcript.flush_soon()  # It runs only after the step's end, which waits for the disk.

    async def run_all(self, *, cut: bool) -> None:
        await asyncio.gather(*self._tasks)
        if cut and self._indexes:
            last = self._call(self._indexes[-1])
            if not last.result and not last.input:
                self._enter_never_ran(self._indexes[-1], _CUT)
        waiting = [index for index in self._indexes if not self._call(index).result]
        for index in waiting:
            ledger.enter(self._transcript, self._position, index, "queued")
        for group in self._groups(waiting):
            self._tasks = [asyncio.create_task(self._run(index)) for index in group]
            await asyncio.gather(*self._tasks)

    async def stop(self, why: str, grace_s: float = 0) -> None:
        """End what runs, and give a result to every call that has none."""
        try:
            if self._tasks and grace_s:
                await asyncio.wait(self._tasks, timeout=grace_s)
        finally:
            for task in self._tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)
            self._tasks = []
            ledger.settle(self._transcript, self._position, why, self._outputs)

    def _groups(self, indexes: list[int]) -> Iterable[list[int]]:
        def is_parallel(index: int) -> bool:
            effects = self._call(index).effects
            return bool(effects and effects.parallel_safe)

        for parallel, neighbours in itertools.groupby(indexes, is_parallel):
            run = list(neighbours)
            yield from [run] if parallel else ([index] for index in run)

    async def _try_early(self, index: int) -> None:
        """Leave the call for the normal run if anything is in the way."""
        async with self._slots:
            try:
                action = await self._prepare(index, self._call(index))
                if not action.approval:
                    await self._perform(index, action)
            except Exception:
                ledger.enter(self._transcript, self._position, index, "queued")

    async def _run(self, index: int) -> None:
        call = self._call(index)
        action: Action

        async def still_asks() -> bool:
            """If another mode lets the call run unasked, it must also run as that mode prepares it."""
            nonlocal action
            again = await self._prepare(index, call)
            action = action if clearance.approval(again.approval, call) else again
            return bool(clearance.approval(again.approval, call))

        async with self._slots:
            try:
                clearance = await self._hooks.before_call(call)
                if clearance.decision == "block":
                    self._enter_never_ran(index, clearance.reason)
                    return
                call = clearance.changed(call)
                action = await self._prepare(index, call)
                approval = clearance.approval(action.approval, call)
                if approval and (refusal := await self._ask(index, approval, still_asks, call)):
                    self._enter_never_ran(index, refusal)
                    return
                await self._perform(index, action)
                if result := await self._hooks.after_call(call, self._call(index).result):
                    ledger.amend(self._transcript, self._position, index, result)
            except StorageError:
                raise
            except (ToolError, WorkspaceError) as error:
                self._commit(index, ToolResult(text=well_formed(str(error)), is_error=True))
            except Exception as error:
                log.exception("The tool %r failed", call.name)
                text = well_formed(f"The tool failed with {type(error).__name__}: {error}")
                self._commit(index, ToolResult(text=text, is_error=True))

    async def _prepare(self, index: int, call: ToolCall) -> Action:
        if (arguments := call.input) is None:
            raise ToolError(ledger.never_ran(_BROKEN).text)
        session = self._state.session
        mode = session.conversation.mode
        may_ask = mode != "auto" and call.effects and call.effects.needs_approval
        user = User(partial(self._ask, index), session.rules)
        return await self._toolbox.prepare(
            call.name, arguments, mode, await session.rules() if may_ask else (), user
        )

    async def _ask(
        self,
        index: int,
        approval: Approval,
        still_asks: Callable[[], Awaitable[bool]] | None = None,
        changed_call: ToolCall | None = None,
    ) -> str | None:
        """Ask the user about a call. Return why it may not run, or None if it may."""
        call, session = changed_call or self._call(index), self._state.session
        detail, mode = describe_call(call), session.conversation.mode
        question = Question(
            session_id=session.conversation.id,
            row_id=(self._position, index),
            tool=call.name,
            kind=detail.kind,
            subject=detail.subject,
            input=well_formed_json(call.input or {}),
            reason=approval.reason,
            command=approval.command,
            diff=approval.diff,
            rule=approval.rule_text,
        )
        async with self._state.one_question:
            # The answer to the question before may have been "always".
            if approval.rules and set(approval.rules) <= set(await session.rules()):
                return None
            try:
                answer = await (
                    ask_while_needed(session, question, mode, still_asks)
                    if still_asks
                    else session.ask(question)
                )
            except RpcError:
                return "it needs approval, and the user could not be asked"
            if answer.decision == "deny":
                return (answer.message or "the user denied it").rstrip(".")
            if answer.decision == "always":
                await session.add_rules(approval.rules)
        return None

    async def _perform(self, index: int, action: Action) -> None:
        async with self._tracked(self._call(index), action):
            await self._start_and_commit(index, action)

    def _tracked(self, call: ToolCall, action: Action) -> AbstractAsyncContextManager[None]:
        """Lets undo know what the call changes. A subagent's calls are tracked one by one."""
        if action.rewrites:
            return self._state.changes.edits(action.rewrites)
        if (
            action.rewrites is not None
            or not call.effects
            or call.effects.read_only
            or call.effects.delegates
        ):
            return nullcontext()
        described = describe_call(call)
        line = described.subject if described.kind == "command" else f"{call.name} {described.subject}"
        return self._state.changes.command(action.command or line.strip(), self._state.warn, action.is_author)

    async def _start_and_commit(self, index: int, action: Action) -> None:
        effects = self._call(index).effects
        ledger.enter(self._transcript, self._position, index, "started")
        if effects and effects.has_side_effects:
            try:
                await self._transcript.flush(durable=True)
            except BaseException:
                # The call did not start after all.
                ledger.enter(self._transcript, self._position, index, "queued")
                raise
        self._commit(index, await self._see_through(index, action))

    async def _see_through(self, index: int, action: Action) -> ToolResult:
        while isinstance(outcome := await action.run(lambda text: self._show_output(index, text)), Action):
            action = outcome
            if action.approval and (refusal := await self._ask(index, action.approval)):
                raise ToolError(
                    f"This call stopped at a question, because {refusal}: {action.approval.reason}"
                )
            if action.subagent:
                ledger.name_subagent(self._transcript, self._position, index, action.subagent)
                await self._transcript.flush()
        return outcome

    def _commit(self, index: int, result: ToolResult) -> None:
        call, state = self._call(index), self._state
        ledger.enter(self._transcript, self._position, index, "committed", result)
        state.context.seen_files.note_change(self._call(index))
        state.note_changed(result.changed)
        job_news.note_started(state)
        if result.plan is not None:
            state.update_record(plan=result.plan)
        started_at = call.ledger.get("started", now_ms())
        self._transcript.put_usage(
            UsageRecord(
                turn_id=state.record.id,
                kind="tool",
                name=call.name,
                started_at=started_at,
                duration_ms=now_ms() - started_at,
                error="failed" if result.is_error else None,
            )
        )

    def _show_output(self, index: int, text: str) -> None:
        output = self._outputs.get(index, "") + text
        scrolled = len(output) > 2 * _LIVE_OUTPUT_CHARS
        self._outputs[index] = output[-_LIVE_OUTPUT_CHARS:] if scrolled else output
        screen = self._transcript.screen
        if screen and scrolled:
            screen.show_output(self._transcript.messages[self._position], index, self._outputs[index])
        elif screen:
            screen.add_output(self._position, index, text)

    def _enter_never_ran(self, index: int, why: str) -> None:
        ledger.enter(self._transcript, self._position, index, "cancelled", ledger.never_ran(why))

    def _call(self, index: int) -> ToolCall:
        return ledger.call_at(self._transcript, self._position, index)


def _is_harmless(effects: Effects) -> bool:
    return effects.parallel_safe and not (effects.has_side_effects or effects.needs_approval)
