"""Parses server-sent events from bytes. Lines end only at CR or LF, and an event's size is limited."""

import re

from agent_server.llm.faults.attempt_error import AttemptError
from agent_server.llm.wire.jsontext import is_object
from protocol.wording import say

LARGEST_EVENT = 16_000_000
_NEXT = (b"data:", b"{")
_NEXT_NAMED = (*_NEXT, b"event:")
_USUAL_HEAD = re.compile(rb"(?:event: (\S+)\n)?")
_LINE_FEED = ord("\n")

Frame = tuple[bytes, str]  # A frame is an event's name and its data.


class SseReader:
    def __init__(self) -> None:
        self._line = bytearray()
        self._data = bytearray()
        self._name = b""
        self._has_one_line = False  # This is true while the event has exactly one line of data.
        self._after_cr = False
        # These are what stood before `data: ` in the latest plain event, and the name that it gave.
        self._usual_head = self._usual_name = b""

    def feed(self, chunk: bytes) -> list[Frame]:
        if b"\r" in chunk or len(events := chunk.split(b"\n\n")) < 3:
            return self._feed_lines(chunk)
        # A fast stream brings many events at once. Nearly all start like the one before, and have one line of
        # data, so they need not be taken apart.
        first, *whole, rest = events
        frames = self._feed_lines(first + b"\n\n")
        for event in whole:
            head, has_data, data = event.partition(b"data: ")
            if has_data and head == self._usual_head and _LINE_FEED not in data:
                frames.append((self._usual_name, data.decode("utf-8", "replace")))
                continue
            frames += self._feed_lines(event + b"\n\n")
            if usual := _USUAL_HEAD.fullmatch(head):
                self._usual_head, self._usual_name = head, usual[1] or b""
        return frames + self._feed_lines(rest)

    def _feed_lines(self, chunk: bytes) -> list[Frame]:
        if not chunk:
            return []
        lines = chunk.removeprefix(b"\n" if self._after_cr else b"").splitlines()
        self._after_cr = chunk.endswith(b"\r")
        unended = b"" if chunk.endswith((b"\n", b"\r")) else lines.pop()
        if lines and self._line:
            lines[0], self._line = b"".join((self._line, lines[0])), bytearray()
        self._line += unended
        frames = self._frames_ended_by(lines)
        if len(self._line) + len(self._data) > LARGEST_EVENT:
            raise AttemptError("server", say("sent a single event of more than 16 MB"), final=True)
        return frames

    def close(self) -> list[Frame]:
        """Return the last event if the stream ended without its blank line. It may be cut short."""
        return self.feed(b"\n\n\n")

    def _frames_ended_by(self, lines: list[bytes]) -> list[Frame]:
        frames, name, data = [], self._name, self._data
        for line in lines:
            # Some servers leave out the blank line. A line of whole JSON is then an event by itself.
            if data and line and self._has_one_line and line.startswith(_NEXT_NAMED if name else _NEXT):
                self._has_one_line = False
                if is_object(text := data[:-1].decode("utf-8", "replace")) or text == "[DONE]":
                    frames.append((name, text))
                    data.clear()
            if not line:
                if data:
                    del data[-1]
                    frames.append((name, data.decode("utf-8", "replace")))
                    data.clear()
                name = b""
            elif (field := line[:6]) == b"event:":
                name = line[6:].strip()
            elif field[:5] == b"data:":
                self._has_one_line = not data
                data += line[6 if field == b"data: " else 5 :]
                data += b"\n"
            elif line.startswith(b"{") or (data and line.startswith((b" ", b"}"))):
                self._has_one_line = not data
                data += line + b"\n"  # A gateway that fails in mid-stream may write a bare JSON error.
        self._name = name
        return frames
