"""Reads a reply into events, within limits of time and size."""

import asyncio
import json
import re
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from typing import Any

from pydantic_core import from_json

from agent_server.conversation import now_ms
from agent_server.llm.events import Event
from agent_server.llm.faults.attempt_error import AttemptError
from agent_server.llm.faults.classify import classify
from agent_server.llm.faults.error_body import holds_error, read_json, read_text, retry_after_ms
from agent_server.llm.http.transport import Reply
from agent_server.llm.wire.decoder import Decoder
from agent_server.llm.wire.sse import Frame, SseReader
from protocol.wording import say

LONGEST_ERROR = 64_000
LARGEST_WHOLE_BODY = 32_000_000
_ERROR_DRAIN_S = 1.0
_USAGE_WAIT_S = 5.0  # The token counts may arrive after the finish.
_CLOSE_WAIT_S = 0.25  # Reading to the very end lets the connection be used again.
# A model may think for long while it sends only pings, so pings may go on for this many idle limits.
_IDLE_LIMITS_OF_PINGS = 3
_MOST_EMPTY_LINES = 300_000  # This many lines in a row may add nothing to the answer.
_PLAIN_ERROR = r"(?i)error|exception|fail|timed? ?out"
_LENIENT_JSON = json.JSONDecoder(strict=False)  # `json.loads` would build a decoder for each event.
_ANSWER_FIELDS = frozenset({"choices", "type", "content", "output"})
_BLANK = b" \t\r\n\xef\xbb\xbf"


async def error_from_reply(reply: Reply, start: bytes = b"") -> AttemptError:
    """Read a body that is not an answer, and return the error that it describes."""
    body = bytearray(start)
    with suppress(TimeoutError, AttemptError):
        async with asyncio.timeout(_ERROR_DRAIN_S):
            while len(body) < LONGEST_ERROR and (chunk := await reply.read()):
                body += chunk
    return classify(read_text(body[:LONGEST_ERROR].decode(errors="replace")), reply.status)


async def whole_body(reply: Reply, start: bytes, wait_s: float) -> bytes:
    body = bytearray(start)
    try:
        async with asyncio.timeout(wait_s):
            while chunk := await reply.read():
                body += chunk
                if len(body) > LARGEST_WHOLE_BODY:
                    raise AttemptError("server", say("sent an answer of more than 32 MB"), final=True)
    except TimeoutError:
        raise AttemptError(
            "timeout", say("did not finish its answer within {wait_s} s", wait_s=f"{wait_s:g}")
        ) from None
    return bytes(body)


class ReplyReader:
    """Reads a reply as a stream or as one JSON value, whichever its first bytes show it to be.

    Gateways often ignore what the request asked for, and send the wrong content type.
    """

    def __init__(
        self, reply: Reply, decoder: Decoder, idle_s: float, most_bytes: int, alive: Callable[[], None]
    ) -> None:
        self._reply = reply
        self._decoder = decoder
        self._idle_s = idle_s
        self._bytes_left = most_bytes
        self._alive = alive
        self._clock = asyncio.get_running_loop().time
        self._progress_at = self._clock()
        self._deadline = self._progress_at + idle_s
        self._empty_lines = 0
        self._events = 0
        self._shown_api: str | None = None

    async def batches(self) -> AsyncGenerator[list[Event], None]:
        """Yields every event but the finish. An AttemptError is raised after all that preceded it."""
        try:
            if not 200 <= self._reply.status < 300:
                raise await error_from_reply(self._reply)
            start = await self._first_bytes()
            if start.startswith((b"{", b"[")):
                self._read_whole(await whole_body(self._reply, start, self._idle_s))
            elif self._is_stream(start):
                sse = SseReader()
                while start:
                    was_finished = self._decoder.finished
                    if self._read_frames(sse.feed(start)):
                        batch = self._decoder.take()
                        yield batch
                        self._move_deadline(progressed=bool(batch) or self._decoder.finished != was_finished)
                    start = await self._next_chunk()
                self._read_frames(sse.close(), may_be_cut=True)
                if 0 < self._events == self._decoder.skipped:
                    raise _other_protocol(self._shown_api)
            else:
                raise _not_an_answer(await error_from_reply(self._reply, start))
            if not self._decoder.finished:
                raise AttemptError("network", say("closed the connection before its answer was finished"))
        except AttemptError as fault:
            fault.retry_after_ms = retry_after_ms(self._reply.headers, now_ms())
            yield self._decoder.take()
            raise

    def _is_stream(self, start: bytes) -> bool:
        claims_to_be = "event-stream" in self._reply.headers.get("content-type", "")
        opens_like_one = any(
            start[: len(word)] == word[: len(start)] for word in (b"data:", b"event:", b"id:", b":")
        )
        return opens_like_one or (claims_to_be and not start.startswith(b"<"))

    async def _first_bytes(self) -> bytes:
        while chunk := await self._next_chunk():
            if start := chunk.lstrip(_BLANK):
                return start
        return b""

    def _move_deadline(self, *, progressed: bool) -> None:
        now = self._clock()
        if progressed:
            self._progress_at, self._empty_lines = now, 0
        if self._decoder.over:
            self._deadline = now + min(self._idle_s, _CLOSE_WAIT_S)
        elif self._decoder.finished:
            self._deadline = self._progress_at + min(self._idle_s, _USAGE_WAIT_S)
        else:
            self._deadline = min(now + self._idle_s, self._progress_at + _IDLE_LIMITS_OF_PINGS * self._idle_s)

    async def _next_chunk(self) -> bytes:
        """Return the next bytes, or b"" at the end. An error after a finished answer counts as the end."""
        try:
            async with asyncio.timeout_at(self._deadline):
                await asyncio.sleep(0)  # A reply that is already buffered must not starve other tasks.
                chunk = await self._reply.read()
            self._count(chunk)
        except (TimeoutError, AttemptError) as trouble:
            if self._decoder.finished:
                return b""
            if isinstance(trouble, AttemptError):
                raise
            raise AttemptError(
                "timeout", say("sent nothing for {wait_s} s", wait_s=f"{self._idle_s:g}")
            ) from None
        self._bytes_left -= len(chunk)
        if self._bytes_left < 0:
            raise AttemptError("server", say("sent far more than its output limit allows"), final=True)
        self._alive()
        return chunk

    def _count(self, chunk: bytes) -> None:
        if self._empty_lines > _MOST_EMPTY_LINES:
            raise AttemptError("server", say("sent a flood of lines that hold no answer"), final=True)
        self._empty_lines += max(chunk.count(b"\n"), chunk.count(b"\r") if b"\r" in chunk else 0)

    def _read_frames(self, frames: list[Frame], *, may_be_cut: bool = False) -> bool:
        """Feed the frames to the decoder. Return whether any was a real event, and not just a keep-alive."""
        any_event, decoder = False, self._decoder
        for name, data in frames:
            if decoder.over:
                break
            if name == b"error":
                raise classify(read_text(data[:LONGEST_ERROR]), 200)
            is_json = data.lstrip()[:1] == "{"
            if is_json and (frame := _parsed(data)) is not None:
                if "type" not in frame and name not in (b"", b"message"):
                    frame["type"] = name.decode(errors="replace")
                self._events += 1
                if not self._shown_api:
                    self._shown_api = _api_shown_by(frame)
                _guarded(decoder.feed, frame)
            elif data.strip() == "[DONE]":
                decoder.feed_done()
            elif is_json and not may_be_cut:
                # Skipping this event would lose text.
                raise AttemptError("server", say("sent an event that is not JSON"))
            elif not is_json and not decoder.finished and re.search(_PLAIN_ERROR, data[:200]):
                raise classify(read_text(data[:LONGEST_ERROR]), 200)
            else:
                continue
            any_event = True
        return any_event

    def _read_whole(self, body: bytes) -> None:
        text = body.decode(errors="replace")
        response = _parsed(text)
        if response is None:
            raise _not_an_answer(classify(read_text(text[:LONGEST_ERROR]), 200))
        if not isinstance(response, dict) or (holds_error(response) and not response.get("choices")):
            raise classify(read_json(response), 200)
        _guarded(self._decoder.feed_whole, response)
        if not self._decoder.finished:
            raise _not_an_answer(classify(read_json(response), 200))


def _parsed(text: str) -> Any:
    try:
        value = from_json(text)
    except ValueError:
        try:  # This parser is slower, but takes raw control characters and halves of surrogate pairs.
            value = _LENIENT_JSON.decode(text)
        except (ValueError, RecursionError):
            return None
    return _unwrapped(value) if isinstance(value, dict) and _ANSWER_FIELDS.isdisjoint(value) else value


def _unwrapped(envelope: dict[str, Any]) -> dict[str, Any]:
    """Return the answer that a gateway has wrapped, as in `{"success": true, "data": {"choices": …}}`."""
    for name in ("data", "result"):
        inner = envelope.get(name)
        if (
            isinstance(inner, dict)
            and inner.keys() & {*_ANSWER_FIELDS, "error"}
            and not holds_error(envelope)
        ):
            return inner
    return envelope


def _guarded(feed: Callable[[dict[str, Any]], None], frame: dict[str, Any]) -> None:
    try:
        feed(frame)
    except (TypeError, RecursionError):  # For example, a list came where an index belongs.
        raise AttemptError("server", say("sent an event of a form that its protocol does not have")) from None


def _api_shown_by(frame: dict[str, Any]) -> str | None:
    event = str(frame.get("type"))
    if event.startswith("response."):
        return "openai-responses"
    if event == "message_start":
        return "anthropic-messages"
    return "openai-chat-completions" if "choices" in frame else None


def _other_protocol(api: str | None) -> AttemptError:
    if api is None:
        return _not_an_answer(AttemptError("server", say("sent only events that its protocol does not have")))
    return AttemptError(
        "invalid_request", say("answered in another protocol"), advice=say('Give it api = "{api}".', api=api)
    )


def _not_an_answer(fault: AttemptError) -> AttemptError:
    if fault.kind == "server":
        fault.advice = say(
            "If this lasts, check the provider's base_url and api, and any sign-in to the network."
        )
    return fault
