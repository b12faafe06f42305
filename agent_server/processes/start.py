"""The one place where the server starts a child process.

`start_process` takes a `ProcessPolicy`, which says how the process runs, and returns a `ChildProcess`,
through which the caller sends input, waits and stops it. Output goes to the caller's functions. `run_program`
does all of that for a program that is simply run to its end.

Each pipe that can block is served by a thread of its own, because the event loop's pool of threads is small
and a process can last as long as the server. No call on a `ChildProcess` blocks the event loop.
"""

import asyncio
import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import IO, TYPE_CHECKING, NamedTuple

from agent_server.processes.children import Children, Process, kill, open_terminal, spawn
from agent_server.processes.sockets import Listener, listeners_of
from agent_server.processes.threads import run_in_thread

if TYPE_CHECKING:
    from agent_server.processes.sandbox.base import Confinement

# It gets each piece of a stream and, at the stream's end, b"". It is called in a thread and must not raise.
# While it blocks, no more is read, so the process is slowed down and memory stays bounded.
OutputSink = Callable[[bytes], None]

_READ_BYTES = 128 * 1024
_EMPTY_PIPE_BYTES = 512  # On any system, this much fits into a new pipe, so writing it cannot block.


@dataclass(frozen=True, kw_only=True)
class ProcessPolicy:
    """How a process runs. With no `cwd`, it starts in the server's own folder."""

    cwd: Path | None
    env: Mapping[str, str] = field(repr=False)
    # The owner ends the process, and all that it started, when the server ends in any way. A process with no
    # owner gets exactly `env`, must end by itself if the server is killed, and may leave daemons behind.
    owner: Children | None
    # If this is set, standard error goes into the same stream as standard output, in the order of writing.
    merge_errors: bool = False
    # What a process leaves in the background can hold its pipes open for ever, so its output normally counts
    # as ended when it exits. If this is not set, the output ends when the pipe is closed, be that sooner or
    # later.
    output_ends_at_exit: bool = True
    # If this is set, and the system has pseudo-terminals, the process's output goes to one, and ends when
    # that is closed. Standard input is still a pipe: the process may go on to read the terminal instead.
    terminal: bool = False
    # If this is set, the process runs in that sandbox, or not at all.
    sandbox: "Confinement | None" = None


class ProgramResult(NamedTuple):
    status: int | None  # This is None if the program was stopped because its time was up.
    output: bytes


def start_process(
    argv: Sequence[str], policy: ProcessPolicy, on_output: OutputSink, on_errors: OutputSink | None = None
) -> "ChildProcess":
    """Raise OSError or ValueError if it cannot start. Errors are discarded unless merged or given a sink."""
    with ExitStack() as on_failure:
        pipes: list[OutputPipe] = []
        terminal = open_terminal() if policy.terminal else None
        for sink in filter(None, (on_output, on_errors)):
            pipes.append(OutputPipe(sink, policy.output_ends_at_exit, None if pipes else terminal))
            on_failure.callback(pipes[-1].close_unused)
        output = pipes[0].write_end
        errors = pipes[1].write_end if on_errors else output if policy.merge_errors else subprocess.DEVNULL
        if policy.sandbox:
            child = policy.sandbox.sandbox.start(argv, policy, policy.sandbox.guards, (output, errors), pipes)
            on_failure.pop_all()
            return child
        start = policy.owner.start if policy.owner else spawn
        process = start(argv, policy.cwd, policy.env, output, errors)
        on_failure.pop_all()
    return ChildProcess(process, policy.owner, pipes)


async def run_program(
    argv: Sequence[str], policy: ProcessPolicy, input: bytes = b"", timeout_s: float | None = None
) -> ProgramResult:
    """Run a program to its end, and stop it on a timeout or a cancel. All of its output is kept in memory."""
    pieces: list[bytes] = []
    child = start_process(argv, policy, pieces.append)
    child.write(input)
    child.close_input()
    try:
        async with asyncio.timeout(timeout_s):
            status = await child.wait_for_output()
    except BaseException as error:
        await child.stop()
        if not isinstance(error, TimeoutError):
            raise
        return ProgramResult(None, b"".join(pieces))
    child.release()
    return ProgramResult(status, b"".join(pieces))


class ChildProcess:
    """A process that has been started. When the caller is done with it, it calls `stop` or `release`."""

    def __init__(self, process: Process, owner: Children | None, pipes: Sequence["OutputPipe"]) -> None:
        self._process = process
        self._owner = owner
        self._pipes = pipes
        assert process.stdin
        self._input = self._keys = _Input(process.stdin, _EMPTY_PIPE_BYTES)
        self._exited = _ThreadEvent()
        if (terminal := pipes[0].terminal) is not None:
            self._keys = _Input(os.fdopen(os.dup(terminal), "wb"), 0)
        for pipe in pipes:
            pipe.start_reading()
        run_in_thread(self._wait_for_exit)

    def write(self, data: bytes) -> None:
        """Queue data for the process's input. It is dropped if the process no longer reads."""
        self._input.write(data)

    def send_keys(self, data: bytes) -> None:
        """Queue data as if it were typed at the process's terminal. With no terminal, this is `write`."""
        self._keys.write(data)

    def close_input(self) -> None:
        self._input.close()

    async def wait(self) -> int:
        """Wait for the exit status, which is negative if a signal ended the process."""
        await self._exited.wait()
        return self._process.returncode

    async def wait_for_output(self) -> int:
        """Wait for the exit status, and until the sinks have been given all the output."""
        for pipe in self._pipes:
            await pipe.ended.wait()
        return await self.wait()

    async def is_tree_alive(self) -> bool:
        """Say whether the process, or anything that it started, still runs. This works after `release`."""
        return bool(await self._members())

    async def listeners(self) -> list[Listener]:
        """List the TCP addresses at which the process and what it started listen. Nothing is contacted."""
        return await asyncio.to_thread(listeners_of, await self._members())

    async def stop(self, grace_s: float = 0) -> None:
        """End the process, and what it started, even after `release`. A cancel does not keep that from it.

        What has not ended by itself `grace_s` after it was asked to is killed.
        """
        if self._owner is None:
            kill(self._process)
            await self.wait()
            return
        try:
            await self._owner.end(self._process, grace_s)
        finally:
            self.release()

    def release(self) -> None:
        """Let go of a process that has exited. What it left in the background runs on."""
        if self._owner:
            self._owner.release(self._process)

    async def _members(self) -> list[int]:
        if self._owner:
            return await self._owner.members(self._process)
        return [self._process.pid] if self._process.returncode is None else []

    def _wait_for_exit(self) -> None:
        self._process.wait()
        self.close_input()
        self._keys.close()
        self._exited.set()
        for pipe in self._pipes:
            pipe.mark_exit()


class _Input:
    """Writes to a process without blocking the caller. Most get only a short line, which needs no thread."""

    def __init__(self, stream: IO[bytes], room: int) -> None:
        self._stream = stream
        self._room = room
        self._queue: SimpleQueue[bytes | None] | None = None
        self._lock = threading.Lock()  # The thread that waits for the exit closes the input too.

    def write(self, data: bytes) -> None:
        with self._lock:
            if self._queue:
                self._queue.put(data)
            elif self._stream.closed:
                return
            elif len(data) <= self._room:
                self._room -= len(data)
                with suppress(OSError):
                    self._stream.write(data)
                    self._stream.flush()
            else:
                self._queue = SimpleQueue()
                self._queue.put(data)
                run_in_thread(partial(_write_all, self._queue, self._stream))

    def close(self) -> None:
        with self._lock, suppress(OSError):
            if self._queue:
                self._queue.put(None)
            else:
                self._stream.close()


class OutputPipe:
    """Carries one stream from a process to a sink.

    If the stream is to end at the process's exit, we keep a write end ourselves, and write a random mark into
    it at that moment. All that the process wrote comes before the mark.
    """

    def __init__(self, sink: OutputSink, ends_at_exit: bool, terminal: tuple[int, int] | None = None) -> None:
        self.ended = _ThreadEvent()
        self._sink = sink
        self._end_mark = os.urandom(16) if ends_at_exit and not terminal else b""
        self._read_end, self.write_end = terminal or os.pipe()
        self.terminal = self._read_end if terminal else None

    def close_unused(self) -> None:
        os.close(self._read_end)
        os.close(self.write_end)

    def start_reading(self) -> None:
        if not self._end_mark:
            os.close(self.write_end)
        run_in_thread(self._read)

    def mark_exit(self) -> None:
        if self._end_mark:
            os.write(self.write_end, self._end_mark)
            os.close(self.write_end)

    def _read(self) -> None:
        held, found = b"", b""
        while not found and (chunk := self._next_chunk()):
            data = held + chunk
            if self._end_mark:
                data, found, _ = data.partition(self._end_mark)
            # The mark is written in one piece, so only a read that filled the buffer can have cut it in two.
            end = len(data) - len(self._end_mark) if len(chunk) == _READ_BYTES and not found else len(data)
            data, held = data[:end], data[end:]
            if data:
                self._sink(data)
        self._sink(b"")
        self.ended.set()
        while self._next_chunk():
            pass  # A background process would block on a full pipe, and die of a closed one.
        os.close(self._read_end)

    def _next_chunk(self) -> bytes:
        with suppress(OSError):  # On Linux, this is how a terminal's output ends.
            return os.read(self._read_end, _READ_BYTES)
        return b""


class _ThreadEvent:
    """An event that a thread sets and the event loop waits for."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._event = asyncio.Event()

    def set(self) -> None:
        with suppress(RuntimeError):  # The loop has closed, so nobody waits.
            self._loop.call_soon_threadsafe(self._event.set)

    async def wait(self) -> None:
        await self._event.wait()


def _write_all(queue: SimpleQueue[bytes | None], stream: IO[bytes]) -> None:
    with suppress(OSError), stream:
        while (data := queue.get()) is not None:
            stream.write(data)
            stream.flush()
