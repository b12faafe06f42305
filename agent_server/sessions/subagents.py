"""A subagent is one turn of a hidden conversation, run by the same loop as any other."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from agent_server.config import ConfigError
from agent_server.conversation import (
    Conversation,
    Queued,
    Rule,
    Text,
    ToolResult,
    TurnRecord,
    UsageRecord,
    now_ms,
)
from agent_server.llm.faults.failure import ModelFailure
from agent_server.processes.output import bounded_result
from agent_server.sessions.live import LiveConversation
from agent_server.sessions.mcp.toolset import McpToolset
from agent_server.sessions.services import Services
from agent_server.sessions.titles import LONGEST_TITLE, one_line
from agent_server.sessions.turn_input import PreparedTurn, TurnInput
from agent_server.store import writes
from agent_server.tools.tool import Action, OnOutput, ToolError
from agent_server.turn.hooks import TurnHooks
from agent_server.turn.state import TurnState
from agent_server.turn.supervisor import TurnSupervisor
from protocol.forms import FormAnswer, FormField
from protocol.messages import PermissionAnswer, RuntimeHeadersParams
from protocol.state import Mode, Question, Row, RowId, TurnResult
from protocol.wording import say

_LONGEST_SUBJECT = 100
_SHOWN_IN_PARENT = ("api_retry", "offline")
_UNFINISHED = {
    "cancelled": "The user stopped the subagent.",
    "max_steps": "The subagent reached the step limit.",
    "failed": "The subagent failed.",
}


@dataclass
class ParentTurn:
    """The turn that starts subagents, and what they inherit from it."""

    state: TurnState
    supervisor: TurnSupervisor
    prepared: PreparedTurn
    hooks: TurnHooks
    mcp: McpToolset | None = None


class Assignment(NamedTuple):
    """The job that a parent gives to one subagent. `on_output` writes to the parent's `task` row."""

    conversation_id: str
    prepared: PreparedTurn
    parent: ParentTurn
    on_output: OnOutput


RunSubagent = Callable[[Assignment], Awaitable[TurnResult]]


class SubagentStarter:
    """Carries out the calls of the `task` tool for one turn."""

    def __init__(self, services: Services, parent: ParentTurn, run_subagent: RunSubagent) -> None:
        self._services = services
        self._parent = parent
        self._run_subagent = run_subagent

    def prepare(self, description: str, text: str) -> Action:
        state = self._parent.state
        try:
            own_model = state.config.settings.agents.subagent.model
            model = state.bind(own_model) if own_model else state.model
        except (ConfigError, ModelFailure) as error:
            raise ToolError(say("The subagents' model cannot be used. {error}", error=error)) from error
        turn_input = TurnInput((Text(text=text),), max_steps=state.max_steps)
        title = one_line(description, LONGEST_TITLE) or one_line(text, LONGEST_TITLE)
        return Action(
            partial(self._create, title, self._parent.prepared._replace(model=model, input=turn_input))
        )

    async def _create(self, title: str, prepared: PreparedTurn, on_output: OnOutput) -> Action:
        """Store the subagent's conversation first, so that its row names it only once a host can open it."""
        parent, now = self._parent.state.session.conversation, now_ms()
        child = Conversation(
            id=uuid.uuid4().hex,
            parent_id=parent.id,
            title=title,
            cwd=parent.cwd,
            workspace_id=parent.workspace_id,
            model=prepared.model.origin.ref,
            mode=parent.mode,
            created_at=now,
            updated_at=now,
        )
        await self._services.database.write(lambda db: writes.create_conversation(db, child))
        return Action(partial(self._run, child.id, prepared), subagent=child.id)

    async def _run(self, conversation_id: str, prepared: PreparedTurn, on_output: OnOutput) -> ToolResult:
        ended = await self._run_subagent(Assignment(conversation_id, prepared, self._parent, on_output))
        text = ended.text or "[The subagent wrote no report.]"
        if problem := _UNFINISHED.get(ended.status):
            why = f" {ended.error.message}" if ended.error else ""
            text = f"{problem}{why} What it had done stands: check that before you repeat it.\n\n{ended.text}"
        outputs = self._services.paths.outputs_of(self._parent.state.session.conversation.id)
        result = await asyncio.to_thread(bounded_result, text.strip(), outputs)
        return result.model_copy(update={"is_error": bool(problem)})


class SubagentSession:
    """The `TurnSession` of a subagent. It uses its parent's mode and rules, and asks and pays through it."""

    def __init__(self, own: LiveConversation, assignment: Assignment) -> None:
        self._own = own
        self._assignment = assignment
        self._parent = assignment.parent.state
        self._reported: set[RowId] = set()
        own.feed.on_row = self._report

    @property
    def conversation(self) -> Conversation:
        return self._own.conversation.model_copy(update={"mode": self._parent.session.conversation.mode})

    def show_control(self, **changes: Any) -> None:
        before = self._own.feed.control
        self._own.show_control(**changes)
        if news := {k: v for k, v in changes.items() if k in _SHOWN_IN_PARENT and v != getattr(before, k)}:
            self._parent.session.show_control(**news)

    def show_turn(self, turn: TurnRecord) -> None:
        self._own.show_turn(turn)
        self._parent.note_changed(turn.changed_files)
        if turn.status != "running":
            self.show_control(api_retry=None, offline=False)
            # The feed stays open, and this callback would keep the parent's history in memory.
            self._own.feed.on_row = None

    def record_usage(self, record: UsageRecord) -> None:
        self._own.record_usage(record)
        if record.kind == "request":
            changes = {"turn_id": self._parent.record.id, "purpose": "subagent"}
            self._assignment.parent.supervisor.account(record.model_copy(update=changes))

    def take_steering(self) -> list[Queued]:
        return []

    async def ask(self, question: Question) -> PermissionAnswer:
        own = self._own.conversation
        changes = {
            "session_id": own.parent_id,
            "row_id": self._row_in_parent(),
            "reason": say("Subagent “{title}”: {reason}", title=own.title, reason=question.reason),
            "subagent": own.id,
        }
        self._own.show_control(status="waiting")
        try:
            return await self._parent.session.ask(question.model_copy(update=changes))
        finally:
            self._own.show_control(status="running")

    async def fill_form(self, message: str, fields: tuple[FormField, ...]) -> FormAnswer:
        return await self._parent.session.fill_form(message, fields)

    async def wait_for_mode_other_than(self, mode: Mode) -> None:
        await self._parent.session.wait_for_mode_other_than(mode)

    async def runtime_headers(self, params: RuntimeHeadersParams) -> dict[str, str]:
        as_parent = params.model_copy(update={"session_id": self._own.conversation.parent_id})
        return await self._parent.session.runtime_headers(as_parent)

    async def rules(self) -> list[Rule]:
        return await self._parent.session.rules()

    async def add_rules(self, rules: tuple[Rule, ...]) -> None:
        await self._parent.session.add_rules(rules)

    def _row_in_parent(self) -> RowId:
        return next(
            (message.position, index)
            for message in reversed(self._parent.transcript.messages)
            for index, part in enumerate(message.parts)
            if getattr(part, "subagent", None) == self._assignment.conversation_id
        )

    def _report(self, row: Row) -> None:
        """Add a line to the parent's `task` row for each call that the subagent makes."""
        if row.tool and row.state == "running" and row.id not in self._reported:
            self._reported.add(row.id)
            self._assignment.on_output(f"{row.tool.name} {one_line(row.tool.subject, _LONGEST_SUBJECT)}\n")
