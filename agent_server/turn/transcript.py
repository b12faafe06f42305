"""A conversation's messages, and the one way in which a turn writes to its conversation.

Each change is applied to memory, queued for the disk and shown to the host, all without waiting.
Changes that are made with no await between them reach the disk in one transaction. Call `flush` before
anything that depends on their being stored.
"""

from typing import Any, Literal, Protocol

from agent_server.conversation import (
    Message,
    MessageState,
    Notice,
    Part,
    PromptState,
    Reasoning,
    Text,
    TurnRecord,
    UsageRecord,
    now_ms,
)
from agent_server.store import search, writes
from agent_server.store.write_queue import WriteQueue
from protocol.state import Mode
from protocol.wording import Sentence


class Screen(Protocol):
    """Where the transcript shows its changes. The session's feed turns them into updates for the host."""

    def show_part(self, message: Message, index: int, *, streaming: bool = False) -> None: ...

    def show_text(self, position: int, index: int, text: str) -> None:
        """Add to a part that has been shown."""

    def show_output(self, message: Message, index: int, output: str) -> None:
        """Replace what a running call has printed so far."""

    def add_output(self, position: int, index: int, output: str) -> None:
        """Add to what a running call has printed."""


class Transcript:
    def __init__(self, messages: list[Message], prompt_state: PromptState, write_queue: WriteQueue) -> None:
        self.messages = messages  # A message's position is its index in this list.
        self.prompt_state = prompt_state
        self._writes = write_queue
        self.screen: Screen | None = None
        self._streamed: dict[tuple[int, int], list[str]] = {}

    def add(
        self, turn_id: str, role: Literal["user", "assistant", "system", "note"], *parts: Part, **fields: Any
    ) -> int:
        """Append a message, and return its position."""
        position = len(self.messages)
        message = Message(position=position, turn_id=turn_id, role=role, created_at=now_ms(), **fields)
        self.messages.append(message)
        self._writes.put(writes.put_message, message)
        for index, part in enumerate(parts):
            self.put_part(position, index, part)
        return position

    def note(self, turn_id: str, text: Sentence, *, is_error: bool = False) -> None:
        """Add a notice that the user sees and the model does not."""
        self.add(turn_id, "note", Notice(text=text, is_error=is_error))

    def set_undone_by(self, position: int, undo_id: str | None) -> None:
        """The screen and the context are stale afterwards: load the conversation anew."""
        message = self._change(position, undone_by=undo_id)
        self._writes.put(writes.put_message, message)
        self.index_for_search(position)

    def remember(self, **changes: Any) -> None:
        """Change fields of the prompt state, which is stored with the conversation."""
        self.prompt_state = self.prompt_state.model_copy(update=changes)
        self._writes.put(writes.put_prompt_state, self.prompt_state)

    def tell_later(self, news: str) -> None:
        """Keep something that happened outside a step for the model, which gets it with the next request."""
        self.remember(untold=(*self.prompt_state.untold, news))

    def put_part(self, position: int, index: int, part: Part, *, streaming: bool = False) -> None:
        """Replace a part, or add the next one."""
        parts = self.messages[position].parts
        message = self._change(position, parts=(*parts[:index], part, *parts[index + 1 :]))
        self._streamed.pop((position, index), None)
        self._writes.put(writes.put_part, position, index, part)
        if self.screen:
            self.screen.show_part(message, index, streaming=streaming)

    def append_text(self, position: int, index: int, text: str) -> None:
        part = self.messages[position].parts[index]
        assert isinstance(part, Text | Reasoning)
        if not part.text:  # An empty part has no row yet, so there is nothing to append to.
            self.put_part(position, index, part.model_copy(update={"text": text}), streaming=True)
            return
        self._streamed.setdefault((position, index), []).append(text)
        self._writes.put_text(position, index, text)
        if self.screen:
            self.screen.show_text(position, index, text)

    def close(self, position: int, state: MessageState, **fields: Any) -> Message:
        """End a message, keeping what has been streamed into it."""
        for index, part in enumerate(self.messages[position].parts):
            if pieces := self._streamed.get((position, index)):
                assert isinstance(part, Text | Reasoning)
                self.put_part(position, index, part.model_copy(update={"text": part.text + "".join(pieces)}))
        rows_are_unchanged = (self.messages[position].state, state) == ("streaming", "done")
        message = self._change(position, state=state, **fields)
        self._writes.put(writes.put_message, message)
        if self.screen and not rows_are_unchanged:
            for index in range(len(message.parts)):
                self.screen.show_part(message, index)
        return message

    def put_turn(self, turn: TurnRecord) -> None:
        """Store a turn's record, which makes it the conversation's last turn."""
        self._writes.put(writes.put_turn, turn)

    def put_usage(self, record: UsageRecord) -> None:
        self._writes.put(writes.add_usage, record)

    def put_mode(self, mode: Mode) -> None:
        self._writes.put(writes.configure, {"mode": mode})

    def put_title(self, title: str) -> None:
        self._writes.put(writes.put_title, title)

    def remove_queued(self, queued_id: str) -> None:
        """Delete a stored queued prompt. Add its message before the next await, or it may be lost."""
        self._writes.put(writes.dequeue, queued_id)

    def index_for_search(self, position: int) -> None:
        self._writes.put(search.index_message, self.messages[position])

    async def flush(self, *, durable: bool = False) -> None:
        """Wait until every change so far is stored. Raises StorageError.

        A durable flush also survives a power cut. It must follow its changes with no await in between.
        """
        await self._writes.drain(durable=durable)

    def flush_soon(self) -> None:
        """Have every change so far stored within a few milliseconds, without waiting for that."""
        self._writes.write_soon()

    async def retry_flush(self) -> None:
        """Flush, and try once more what the disk has refused. Raises StorageError."""
        await self._writes.try_again()

    async def wait_if_disk_lags(self) -> None:
        """Keep a fast stream from running far ahead of the disk. Raises StorageError."""
        await self._writes.make_room()

    def of_turn(self, turn_id: str) -> list[Message]:
        """Return a turn's messages. It must be the latest turn."""
        start = len(self.messages)
        while start and self.messages[start - 1].turn_id == turn_id:
            start -= 1
        return self.messages[start:]

    def _change(self, position: int, **fields: Any) -> Message:
        self.messages[position] = self.messages[position].model_copy(update=fields)
        return self.messages[position]
