"""An openai-responses service that costs next to nothing, and notes when each request came and went.

The tests' provider parses and checks every request, which would take a core from the agent being timed.
"""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Script = Callable[[int, bytes], bytes]  # from a request's number and body to `call(...)` or `answer(...)`

_HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n"


@dataclass
class Exchange:
    """Times are `time.monotonic()`."""

    arrived: float  # the request's last byte
    size: int
    began: float = 0  # the response's first byte
    ended: float = 0


class Provider(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.play(lambda number, body: answer(["Done."]))
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, script: Script) -> None:
        self.script = script
        self.exchanges: list[Exchange] = []
        self.last_body = b""

    def handle_error(self, request: Any, client_address: Any) -> None:
        """An agent that exits resets its connection. Work left undone is found by the checks."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Provider
    connection: socket.socket

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        exchange = Exchange(time.monotonic(), len(body))
        self.server.last_body = body
        self.server.exchanges.append(exchange)
        response = _HEAD + self.server.script(len(self.server.exchanges) - 1, body)
        # The clock is read before the last byte goes, since the agent may run before this thread does again.
        exchange.began = time.monotonic()
        self.connection.sendall(memoryview(response)[:-_LAST_WRITE])
        exchange.ended = time.monotonic()
        self.connection.sendall(memoryview(response)[-_LAST_WRITE:])

    def log_message(self, format: str, *args: Any) -> None:
        pass


_LAST_WRITE = 16_384  # a short response goes in one write


def call(number: int, name: str, arguments: Json, *, input_tokens: int = 1000) -> bytes:
    text = json.dumps(arguments)
    item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"call_{number}", "name": name}
    where = {"item_id": item["id"], "output_index": 0}
    events = [
        {"type": "response.function_call_arguments.delta", **where, "delta": text},
        {"type": "response.function_call_arguments.done", **where, "arguments": text},
    ]
    return _stream(number, item | {"arguments": ""}, events, item | {"arguments": text}, input_tokens)


def answer(deltas: Sequence[str], number: int = 0) -> bytes:
    item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []}
    where = {"item_id": item["id"], "output_index": 0, "content_index": 0}
    part = {"type": "output_text", "text": "".join(deltas), "annotations": []}
    events = [
        {"type": "response.content_part.added", **where, "part": part | {"text": ""}},
        *({"type": "response.output_text.delta", **where, "delta": delta} for delta in deltas),
        {"type": "response.output_text.done", **where, "text": part["text"]},
        {"type": "response.content_part.done", **where, "part": part},
    ]
    return _stream(number, item, events, item | {"content": [part]}, 1000)


def _stream(number: int, begun: Json, middle: list[Json], done: Json, input_tokens: int) -> bytes:
    response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": "scripted"}
    usage = {
        "input_tokens": input_tokens,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": len(middle),
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": input_tokens + len(middle),
    }
    done = done | {"status": "completed"}
    events = [
        {"type": "response.created", "response": response | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": begun | {"status": "in_progress"}},
        *middle,
        {"type": "response.output_item.done", "output_index": 0, "item": done},
        {
            "type": "response.completed",
            "response": response | {"status": "completed", "output": [done], "usage": usage},
        },
    ]
    return b"".join(_chunks(events))


def _chunks(events: list[Json]) -> Iterator[bytes]:
    """One HTTP chunk for each event."""
    for place, event in enumerate(events):
        frame = f"event: {event['type']}\ndata: {json.dumps(event | {'sequence_number': place})}\n\n".encode()
        yield b"%x\r\n%b\r\n" % (len(frame), frame)
    yield b"0\r\n\r\n"
