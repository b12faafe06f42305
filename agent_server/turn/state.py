"""What the parts of a running turn share, and what they need of the session around them."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Protocol

from agent_server.changes.tracker import ChangeTracker
from agent_server.config import Config
from agent_server.conversation import (
    Conversation,
    Media,
    PromptEnvironment,
    Queued,
    Rule,
    TurnRecord,
    UsageRecord,
)
from agent_server.llm.model import Model, Request
from agent_server.processes.jobs import Jobs
from agent_server.turn.context import Context
from agent_server.turn.transcript import Transcript
from agent_server.workspace.guards import Workspace, repository_root
from agent_server.workspace.instructions import Instructions
from agent_server.workspace.skills import Skills
from protocol.forms import FormAnswer, FormField
from protocol.messages import PermissionAnswer, RuntimeHeadersParams
from protocol.state import Mode, Question
from protocol.wording import Sentence


class TurnSession(Protocol):
    """A turn's way to its host, and to what outlasts it: the rules, the queue and the usage."""

    @property
    def conversation(self) -> Conversation:
        """Read this anew each time, because the user can change the mode during a turn."""

    def show_control(self, **changes: Any) -> None: ...

    def show_turn(self, turn: TurnRecord) -> None: ...

    def record_usage(self, record: UsageRecord) -> None: ...

    def take_steering(self) -> list[Queued]: ...

    async def ask(self, question: Question) -> PermissionAnswer: ...

    async def fill_form(self, message: str, fields: tuple[FormField, ...]) -> FormAnswer: ...

    async def wait_for_mode_other_than(self, mode: Mode) -> None: ...

    async def runtime_headers(self, params: RuntimeHeadersParams) -> dict[str, str]: ...

    async def rules(self) -> list[Rule]: ...

    async def add_rules(self, rules: tuple[Rule, ...]) -> None: ...


@dataclass
class TurnState:
    session: TurnSession
    transcript: Transcript
    context: Context
    config: Config
    record: TurnRecord
    model: Model
    bind: Callable[[str], Model]
    # This may wait for a server to load the model, so it is called only where Stop can end it.
    with_known_window: Callable[[Model], Awaitable[Model]]
    workspace: Workspace
    unattended: bool  # Nobody is there to approve a call.
    instructions: Instructions
    skills: Skills
    outputs: Path  # Output that is too long to send whole is saved in this folder.
    changes: ChangeTracker  # A subagent shares this with its parent.
    one_question: asyncio.Lock  # A turn and its subagents share this, so the user gets one at a time.
    jobs: Jobs = field(default_factory=Jobs)  # A subagent shares these with its parent.
    mcp_instructions: str = ""
    max_steps: int | None = None
    attached: tuple[Media, ...] = ()  # These came with the turn's prompt.
    recoveries: int = 0  # This counts the requests that were repeated after their stream broke.
    replaces: str | None = None  # This is the id of the broken request that the next one repeats.
    # Each of these tasks ends when one subagent's turn has been stored.
    finishing_subagents: list[asyncio.Task[None]] = field(default_factory=list)
    _warned: set[str] = field(default_factory=set)

    @property
    def model_name(self) -> str:
        return self.model.origin.ref

    @property
    def is_subagent(self) -> bool:
        return self.session.conversation.parent_id is not None

    def request(self) -> Request:
        """Build the request for the next step."""
        prompt_state = self.transcript.prompt_state
        messages = self.context.messages()
        return Request(
            system=prompt_state.system,
            tools=prompt_state.tools,
            messages=messages,
            conversation_id=self.session.conversation.id,
            turn_id=self.record.id,
            output_schema=self.record.output_schema,
            repairs=prompt_state.repairs,
            usage_valid_from=self.context.usage_valid_from,
            recoveries=self.recoveries,
            replaces=self.replaces,
            first_turn=self.transcript.messages[0].turn_id == self.record.id and not self.is_subagent,
            subagent=self.is_subagent,
            history=self.context.encoded,
        )

    def prompt_environment(self) -> PromptEnvironment:
        now = self.session.conversation
        today = date.today().isoformat()
        return PromptEnvironment(
            workspace=now.cwd,
            date=today,
            mode=now.mode,
            unattended=self.unattended,
            is_repository=repository_root(self.workspace.root) is not None,
            instructions=self.instructions.text,
            skills=self.skills.listing,
            mcp_instructions=self.mcp_instructions,
        )

    async def fill_form(self, message: str, fields: tuple[FormField, ...]) -> FormAnswer:
        """Put a form to the user, after any question that is open. Raises RpcError."""
        async with self.one_question:
            await self.transcript.flush()  # The wait can be long, and earlier answers must outlast a crash.
            return await self.session.fill_form(message, fields)

    def update_record(self, **changes: Any) -> None:
        self.record = self.record.model_copy(update=changes)
        self.transcript.put_turn(self.record)
        self.session.show_turn(self.record)

    def note_changed(self, paths: Iterable[str]) -> None:
        if fresh := [path for path in paths if path not in self.record.changed_files]:
            self.update_record(changed_files=(*self.record.changed_files, *fresh))

    def measure_context(self, used: int) -> None:
        window = self.model.context_window(self.transcript.prompt_state.repairs)
        self.update_record(context_used=used, context_window=window)

    def warn(self, text: Sentence) -> None:
        """Show the user a warning, unless this turn has already shown it."""
        if text not in self._warned:
            self._warned.add(text)
            self.transcript.note(self.record.id, text)

    def warn_once(self, text: Sentence, version: str = "") -> None:
        """Warn once in the whole conversation, and again only for a new `version` of the problem."""
        if (key := text + version) not in self.transcript.prompt_state.warned:
            self.transcript.remember(warned=(*self.transcript.prompt_state.warned, key))
            self.warn(text)
