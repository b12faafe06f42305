"""Makes room in the model's window before a request.

Old tool output is cleared first. If that is not enough, a summary replaces the older messages. Neither
touches the last step's results, which the model has not seen: if they still do not fit, they are paged.
"""

import asyncio
import sys
from dataclasses import replace

from agent_server.conversation import Compaction, Message, ToolCall
from agent_server.llm.faults.failure import ModelFailure
from agent_server.llm.model import Request
from agent_server.llm.request.encoded import EncodedHistory
from agent_server.tools.builtin.todo import checklist
from agent_server.turn import job_news, prompt
from agent_server.turn.compaction.plan import Plan, plan, portions, results_of, threshold, unseen_step
from agent_server.turn.compaction.summary import expected_tokens, write_summary
from agent_server.turn.context import compacted, summary_message, without_tool_output
from agent_server.turn.result_paging import paged, tokens_of
from agent_server.turn.state import TurnState
from agent_server.turn.supervisor import TurnSupervisor
from agent_server.workspace.guards import resolved
from protocol.base import well_formed
from protocol.wording import say

MAX_FAILURES = 3
_CLEARING_IS_ENOUGH = 0.6  # of the limit; any closer, and the next steps would compact again
_WORTH_SUMMARISING = 0.25  # of the limit
_PAGE_SHARE = 2 / 3  # of what is free, so that the model can take a few steps with the page in view
_SMALLEST_ROOM = 500


class Compactor:
    def __init__(self, state: TurnState, supervisor: TurnSupervisor) -> None:
        self._state = state
        self._supervisor = supervisor
        self._failures = 0

    async def ahead_of_need(self) -> None:
        """A failure here does not stop the step, which may still fit."""
        limit = self._limit()
        if limit is None or self._estimate() < limit:
            return
        try:
            await self._make_room(limit)
        except ModelFailure as failure:
            self._state.warn(
                say("The conversation could not be compacted. {message}", message=failure.message)
            )
            await self._fit_results(limit)

    async def after_overflow(self) -> bool:
        """False if nothing can be done. Raises ModelFailure."""
        limit = min(self._limit() or sys.maxsize, self._estimate())
        return await self._make_room(limit) or await self.halve_results()

    async def halve_results(self) -> bool:
        """For when the service refuses a request that should have fitted. False once that gains little."""
        before = self._unseen_tokens()
        return await self._page_results(before // 2) and self._unseen_tokens() < before * 0.9

    async def on_request(self) -> None:
        if not await self._compact(self._limit() or self._estimate(), must_summarise=True):
            self._state.warn(say("There is nothing to compact yet."))

    async def _make_room(self, limit: int) -> bool:
        did_compact = self._failures < MAX_FAILURES and await self._compact(limit, must_summarise=False)
        did_page = await self._fit_results(limit)
        if did_compact:
            still_too_long = self._estimate() >= (self._limit() or sys.maxsize)
            self._failures = self._failures + 1 if still_too_long else 0
        return did_compact or did_page

    async def _compact(self, limit: int, *, must_summarise: bool) -> bool:
        state, request = self._state, self._state.request()
        messages, history = list(request.messages), state.transcript.messages
        room = max(limit - self._size_of(request, []), _SMALLEST_ROOM)
        cut = plan(messages, history, await asyncio.to_thread(self._skill_paths), room, self._size)
        if cut is None:
            return False
        compaction = Compaction(
            keeps_from=cut.compaction.keeps_from, keeps_skills=cut.compaction.keeps_skills
        )
        if must_summarise or self._needs_summary(request, cut, limit, room):
            summary = await self._summarise(request, cut, room)
            if state.record.plan:
                summary += f"\n\nThe plan, as last given to `todo`:\n{checklist(state.record.plan)}"
            compaction = cut.compaction.model_copy(update={"summary": summary})
            # The messages that told of later changes may be gone now.
            prompt.write_system_prompt(state)
        elif compacted(messages, compaction, history) == messages:
            return False
        state.transcript.add(state.record.id, "note", compaction)
        job_news.tell_after_compaction(state)
        state.measure_context(self._estimate())
        return True

    def _needs_summary(self, request: Request, cut: Plan, limit: int, room: int) -> bool:
        messages, history = list(request.messages), self._state.transcript.messages
        step = unseen_step(messages)
        if step and step.position < cut.compaction.keeps_from:
            return True  # clearing would take the step's results
        results = self._unseen_tokens()
        now, cleared, summarised = (
            self._size_of(request, each) - results
            for each in (
                messages,
                compacted(messages, cut.compaction, history),
                compacted(messages, cut.compaction.model_copy(update={"summary": ""}), history),
            )
        )
        # Local sizes are rough, so they only say by what share the size that the service reported shrinks.
        cleared = (self._estimate() - results) * cleared // max(now, 1)
        if cleared + results <= limit * _CLEARING_IS_ENOUGH:
            return False
        # When the last step is most of the load, a summary may lose much and gain nothing.
        return (
            cleared > limit * _CLEARING_IS_ENOUGH
            or cleared - summarised > limit * _WORTH_SUMMARISING
            or summarised + expected_tokens(room) + results < limit <= cleared + results
        )

    async def _fit_results(self, limit: int) -> bool:
        if (used := self._estimate()) < limit:
            return False
        request, results = self._state.request(), self._unseen_tokens()
        free = limit - max(used, self._size_of(request, list(request.messages))) + results
        # With nothing free, a small page still fits in the reserve, and lets the work go on.
        return await self._page_results(max(int(free * _PAGE_SHARE), min(limit // 20, 5000)))

    async def _page_results(self, tokens: int) -> bool:
        state = self._state
        if not (step := unseen_step(state.context.messages())):
            return False
        parts = enumerate(state.transcript.messages[step.position].parts)
        calls = [(index, part) for index, part in parts if isinstance(part, ToolCall) and part.result]
        results = results_of(step)
        pages = await asyncio.to_thread(paged, results, tokens, state.outputs)
        if pages == results:
            return False
        for (index, call), page in zip(calls, pages, strict=True):
            if page != call.result:
                state.transcript.put_part(step.position, index, call.model_copy(update={"result": page}))
        state.context.reload_results(step.position)
        state.measure_context(self._estimate())
        return True

    async def _summarise(self, request: Request, cut: Plan, room: int) -> str:
        """The first try repeats the step's own prefix, which the service has cached."""
        show = self._state.session.show_control
        old = cut.old if sum(map(self._size, cut.old)) <= room else without_tool_output(cut.old)
        budget = max(room, sum(map(self._size, old))) if self._limit() is None else room
        show(status="compacting")
        try:
            while True:
                try:
                    with self._supervisor.accounting_as("compaction"):
                        return await self._summarise_in_portions(request, old, budget, room)
                except ModelFailure as failure:
                    self._failures += 1
                    if self._failures >= MAX_FAILURES or failure.kind not in (
                        "context_overflow",
                        "empty_response",
                    ):
                        raise
                    request = replace(request, tools=())
                    if failure.kind == "context_overflow":
                        old, budget = without_tool_output(old), budget // 2
        finally:
            show(status="running", api_retry=None)

    async def _summarise_in_portions(
        self, request: Request, old: list[Message], budget: int, room: int
    ) -> str:
        summary = ""
        if sum(map(self._size, old)) > budget:
            budget = budget * 2 // 3  # each later portion also carries the summary so far
        for portion in portions(old, budget, self._size):
            messages = [summary_message(summary), *portion] if summary else portion
            summary = await write_summary(
                self._state, self._supervisor, replace(request, messages=messages), room
            )
        return summary

    def _skill_paths(self) -> set[str]:
        return {well_formed(str(resolved(skill.file))) for skill in self._state.skills.found}

    def _unseen_tokens(self) -> int:
        return tokens_of(results_of(unseen_step(self._state.context.messages())))

    def _limit(self) -> int | None:
        window = self._state.model.context_window(self._state.transcript.prompt_state.repairs)
        return None if window is None else threshold(window)

    def _estimate(self) -> int:
        return self._state.model.estimate_input(self._state.request())

    def _size_of(self, request: Request, messages: list[Message]) -> int:
        return self._state.model.estimate_input(
            replace(request, messages=messages, usage_valid_from=sys.maxsize, history=EncodedHistory())
        )

    def _size(self, message: Message) -> int:
        return self._size_of(Request((), (), (), "", ""), [message])
