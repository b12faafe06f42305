"""The turn loop: ask the model, run its calls, and repeat until it has answered."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Literal

from agent_server.llm.events import Finish
from agent_server.llm.faults.failure import ModelFailure
from agent_server.store.database import StorageError
from agent_server.tools.toolbox import Toolbox
from agent_server.turn import calls_in_text, continuation, job_news, open_question, prompt
from agent_server.turn.call_watch import CallWatch
from agent_server.turn.compaction.compactor import Compactor
from agent_server.turn.ending import END_REASONS, end_turn, internal_error
from agent_server.turn.hooks import TurnHooks
from agent_server.turn.nested_instructions import send_nested_instructions
from agent_server.turn.output_schema import answer_problem
from agent_server.turn.recovery import Recovery, discard_last_answer
from agent_server.turn.state import TurnState
from agent_server.turn.step import RunningStep
from agent_server.turn.supervisor import TurnSupervisor
from protocol.errors import TurnError
from protocol.state import TurnOutcome
from protocol.wording import say

log = logging.getLogger(__name__)

_FILTERED = say("The service's content filter ended the answer. Its text so far is kept. Try other words.")


class Turn:
    """A running turn. Its loop starts as soon as it is made."""

    def __init__(
        self,
        state: TurnState,
        supervisor: TurnSupervisor,
        toolbox: Toolbox,
        hooks: TurnHooks,
        complete_toolbox: Callable[[], Awaitable[None]],
        work: Callable[[], Coroutine[Any, Any, TurnOutcome]] | None = None,
    ) -> None:
        """`work` takes the place of the loop, for a turn that asks no model."""
        self.state = state
        self.supervisor = supervisor
        self._toolbox = toolbox
        self._hooks = hooks
        self._complete_toolbox = complete_toolbox
        self._recovery = Recovery(state, supervisor)
        self._compactor = Compactor(state, supervisor)
        self._step: RunningStep | None = None
        self._steps = 0
        self._stopped_as: TurnOutcome | None = None
        work = work or (self._compact if state.record.kind == "compact" else self._loop)
        self._work = asyncio.create_task(work())

    def stop(self, outcome: Literal["cancelled", "interrupted"]) -> None:
        if not self._stopped_as:
            self._stopped_as = outcome
            self._work.cancel()

    async def wait_and_close(self) -> None:
        """Wait for the end, and leave every message closed and every call with a result."""
        await asyncio.wait([self._work])
        outcome, error = self._outcome()
        if self._step:
            await self._step.tools.stop(END_REASONS[outcome])
        state = self.state
        state.update_record(**dict(end_turn(state.transcript, state.record, outcome, error)))
        state.session.record_usage(self.supervisor.tally.record_of(state.record, state.model_name))

    async def _loop(self) -> TurnOutcome:
        state, watch, cuts = self.state, CallWatch(self.state), 0
        if state.record.kind == "resume":
            await open_question.ask_again(state, self._toolbox)
        calls_as_text = 0
        was_silent = False
        await self._hooks.begin()
        if self._hooks.ends_turn:
            return "completed"
        state.model = await state.with_known_window(state.model)
        state.model.check(state.attached, None)
        await self._complete_toolbox()
        self._prepare_history()
        while True:
            step, finish = await self._take_step()
            calls = step.message.calls
            cut = finish is not None and finish.reason == "length"
            if finish and finish.reason == "content_filter":
                raise ModelFailure("content_filter", _FILTERED)
            has_ended = finish is not None and not (calls or cut or finish.paused)
            if finish and has_ended and finish.reason != "stop":
                raise continuation.unknown_finish(state, finish.raw_reason)
            calls_as_text = calls_as_text + 1 if has_ended and calls_in_text.is_in_answer(state) else 0
            is_silent = has_ended and not step.message.text.strip()
            if is_silent and was_silent:
                raise continuation.no_answer(state)
            if has_ended and not (calls_as_text or is_silent) and not await self._hooks.want_more():
                return self._check_answer()
            was_silent = is_silent or (was_silent and not calls)
            cuts = cuts + 1 if cut and not calls else 0
            if cuts > continuation.MAX_CONTINUATIONS:
                raise continuation.too_many_cuts(state)
            if self._steps == state.max_steps:
                return "max_steps"
            if calls:
                await step.tools.run_all(cut=cut)
                watch.count(step.message.calls if finish else [])
                await send_nested_instructions(state, step.message.calls)
                if self._hooks.ends_turn:
                    return "completed"
                await self._complete_toolbox()
                await self._take_steering()
                self._offer_tools()
                prompt.tell_changes(state)
            elif calls_as_text:
                calls_in_text.remind(state, calls_as_text)
            elif cut:
                continuation.ask_to_continue(state)
            elif is_silent:
                continuation.ask_for_answer(state)

    async def _take_step(self) -> tuple[RunningStep, Finish | None]:
        """Ask until a step is committed. It has no finish if its stream broke after a whole call."""
        state, recovery, compacted = self.state, self._recovery, False
        is_last = self._steps + 1 == state.max_steps
        while True:
            if not compacted:
                await self._compactor.ahead_of_need()
            if await self._hooks.after_compaction():
                prompt.tell_changes(state)
            step = self._step = RunningStep(
                state, self.supervisor, self._toolbox, self._hooks, is_last=is_last
            )
            try:
                with state.changes.waiting_for_model():
                    finish = await step.stream()
            except ModelFailure as failure:
                await recovery.salvage(step)
                has_calls = bool(step.message.calls)
                if failure.kind == "context_overflow" and not has_calls:
                    recovery.discard(step)
                    made_room = await (self._compactor.halve_results() if compacted else self._make_room())
                    compacted = True
                    if made_room:
                        continue
                if not await recovery.ask_again(step, failure):
                    if not await recovery.fall_back(failure):
                        raise
                    recovery.discard(step)
                if not has_calls:
                    continue
                finish = None
            else:
                state.replaces = None
            self._steps += 1
            return step, finish

    async def _make_room(self) -> bool:
        """Compact after the context has overflowed, with a fallback model if this one fails at it."""
        try:
            return await self._compactor.after_overflow()
        except ModelFailure as failure:
            if not await self._recovery.fall_back(failure):
                raise
        return await self._make_room()

    def _prepare_history(self) -> None:
        """Bring the system prompt, the tool list and the messages up to date for the first request."""
        state, transcript = self.state, self.state.transcript
        if not transcript.prompt_state.system:
            prompt.write_system_prompt(state)
            job_news.remind_of_running(state)
        self._offer_tools()
        if state.record.kind == "resume":
            discard_last_answer(transcript)
            state.context.start_over()
            last = state.context.messages()[-1]
            if last.is_unfinished and not last.paused:
                continuation.ask_to_continue(state)
        prompt.tell_changes(state)

    def _offer_tools(self) -> None:
        """Bring the tool list up to date. It depends on the mode, which the user can change at any time."""
        transcript = self.state.transcript
        tools = self._toolbox.definitions(self.state.session.conversation.mode)
        if tools != transcript.prompt_state.tools:
            transcript.remember(tools=tools)

    async def _take_steering(self) -> None:
        """Add the queued prompts that the user wants this turn to read before its next step."""
        transcript = self.state.transcript
        for queued in self.state.session.take_steering():
            refusal = await self._hooks.refusal_of(queued.parts)
            transcript.remove_queued(queued.id)
            transcript.add(
                self.state.record.id, "user", *queued.parts, state="discarded" if refusal else "done"
            )

    def _check_answer(self) -> TurnOutcome:
        schema = self.state.record.output_schema
        if schema is not None:
            answer = continuation.answer(self.state.transcript.messages)
            if problem := answer_problem(answer, schema):
                raise ModelFailure("invalid_request", problem)
        return "completed"

    async def _compact(self) -> TurnOutcome:
        self.state.model = await self.state.with_known_window(self.state.model)
        await self._compactor.on_request()
        await self._hooks.after_compaction()
        return "completed"

    def _outcome(self) -> tuple[TurnOutcome, TurnError | None]:
        if self._work.cancelled():
            return self._stopped_as or "interrupted", None
        match self._work.exception():
            case None:
                return self._work.result(), None
            case ModelFailure() as failure:
                return "failed", TurnError(
                    kind=failure.kind,
                    message=failure.message,
                    limit_reached=failure.limit_reached or None,
                    resets_at=failure.resets_at,
                )
            case StorageError() as error:
                return "failed", TurnError(kind="storage", message=str(error))
            case error:
                log.error("A turn failed", exc_info=error)
                return "failed", internal_error(error)
