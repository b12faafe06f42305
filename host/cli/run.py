"""`holdfast run`, and the `sessions` actions that also run a turn."""

import argparse
import asyncio
import contextlib
import json
import signal
import sys
from pathlib import Path
from typing import Any

from host.cli.headless import HeadlessHost
from host.cli.progress import Progress
from host.cli.terminal import remark, say, say_json
from host.client.client import Client
from host.client.mirror import Mirror
from protocol import methods
from protocol.errors import Code, ErrorKind, RpcError
from protocol.messages import (
    Attachment,
    ConfigureSession,
    CreateSession,
    Empty,
    InitializeResult,
    SessionRef,
    StartTurn,
    TurnRef,
)
from protocol.snapshot import Snapshot, Update
from protocol.state import TurnResult, TurnStatus

MAX_PROMPT_BYTES = 20 << 20

# Pydantic builds a model when it is first used. These are built while the server is still starting.
_MODELS = (InitializeResult, CreateSession, SessionRef, Snapshot, StartTurn, TurnRef, Update, TurnResult)
_EXIT_STATUS: dict[TurnStatus, int] = {"completed": 0, "max_steps": 0, "failed": 1, "cancelled": 130}
_BAD_USAGE = (Code.CONFIG, Code.INVALID_PARAMS, Code.NOT_FOUND, Code.WORKSPACE_GONE)
_KIND_OF_REFUSAL: dict[int, ErrorKind] = {
    **dict.fromkeys((*_BAD_USAGE, Code.BUSY, Code.INVALID_REQUEST), "invalid_request"),
    Code.UNSUPPORTED: "unsupported",
    Code.STORAGE: "storage",
}


def exit_status_for(error: RpcError) -> int:
    return 2 if error.code in _BAD_USAGE else 1


async def run_turn(client: Client, host: HeadlessHost, options: argparse.Namespace) -> int:
    session_id = options.session
    for model in _MODELS:
        model.model_rebuild()
    try:
        inputs = _read_inputs(options) if options.command == "run" else None
        if options.remote:
            await client.connected()  # Until then, Ctrl-C has no turn to stop.
        interrupted = _on_interrupt()
        if inputs:
            session_id = await _choose_session(client, options)
        session = SessionRef(session_id=session_id)
        mirror = await client.open(session_id)
        if inputs and options.worktree:
            remark(f"Working in {mirror.snapshot.info.cwd}")
        mirror.listeners.append(Progress(mirror, as_json=options.json))
        if options.json:
            say_json({"type": "session", "sessionId": session_id})
        if inputs:
            turn = await client.call(methods.TURN_START, StartTurn(session_id=session_id, **inputs))
        elif options.action == "resume":
            turn = await _resume(client, session, mirror)
        else:
            turn = await client.call(methods.SESSION_COMPACT, session)
        if options.json:
            say_json({"type": "turn", "turnId": turn.turn_id})
        cancelling = asyncio.create_task(_cancel_when(interrupted, client, session))
        result = await _result(client, host, mirror)
        cancelling.cancel()
    except RpcError as error:
        if error.code == Code.WORKSPACE_GONE:
            error.message += " If it has moved, give its new place with: holdfast run --session ID --cwd DIR"
        if options.json:
            failure = {"kind": _KIND_OF_REFUSAL.get(error.code, "internal"), "message": error.message}
            say_json(
                {
                    "type": "result",
                    "status": "failed",
                    "sessionId": session_id,
                    "text": "",
                    "error": failure,
                    "steps": [],
                }
            )
        raise

    if options.json:
        say_json({"type": "result", **result.model_dump(mode="json")})
    elif result.text:
        say(result.text.removesuffix("\n"))
    if result.error:
        place = f"--remote {options.remote} " if options.remote else ""
        remark(f"holdfast: {result.error.message}\nTo go on: holdfast sessions resume {place}{session_id}")
    elif result.status == "max_steps":
        remark(f"holdfast: --max-steps {options.max_steps} ended the turn before it was finished.")
    # A remote's server stays until it has saved everything.
    is_saved = bool(options.remote) or await _save_before_exit(client, result)
    return _EXIT_STATUS[result.status] or int(not is_saved)


async def _save_before_exit(client: Client, result: TurnResult) -> bool:
    """Return whether everything is stored. If it is not, say so."""
    try:
        await client.call(methods.PREPARE_TO_QUIT, Empty())
    except RpcError as error:
        if error.code == Code.STORAGE:
            if not (result.error and result.error.message == error.message):
                remark(f"holdfast: {error.message}")
            remark("holdfast: The end of this turn could not be saved, and is lost. Changes to files stay.")
            return False
    return True


async def _resume(client: Client, session: SessionRef, mirror: Mirror) -> TurnRef:
    running = mirror.snapshot.control.turn_id
    try:
        return await client.call(methods.TURN_RESUME, session)
    except RpcError:
        if running:  # On a remote, the turn has outlived the command that started it, so it is followed.
            return TurnRef(turn_id=running)
        raise


async def _result(client: Client, host: HeadlessHost, mirror: Mirror) -> TurnResult:
    try:
        return await host.result()
    except RpcError as death:
        # What was done before the server died is on disk, and a new server can report it.
        remark(death.message)
        mirror.listeners.clear()
        client.start()
        return await client.call(methods.TURN_RESULT, SessionRef(session_id=mirror.snapshot.info.id))


def _read_inputs(options: argparse.Namespace) -> dict[str, Any]:
    return {
        "text": _read_standard_input() if options.prompt == "-" else options.prompt,
        "attachments": [Attachment(path=str(Path(name).absolute())) for name in options.attach],
        "mode": options.mode,
        "max_steps": options.max_steps,
        "output_schema": _read_schema(options.output_schema) if options.output_schema else None,
    }


def _read_standard_input() -> str:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's handler cannot end a blocked read.
    typed = sys.stdin.buffer.read(MAX_PROMPT_BYTES + 1)
    if len(typed) > MAX_PROMPT_BYTES:
        raise RpcError(Code.INVALID_PARAMS, f"A prompt may be at most {MAX_PROMPT_BYTES >> 20} MB.")
    return typed.decode("utf-8-sig", errors="replace")


def _read_schema(name: str) -> dict[str, Any]:
    try:
        schema = json.loads(Path(name).read_bytes())
    except (OSError, ValueError) as error:
        raise RpcError(Code.INVALID_PARAMS, f"The output schema {name} cannot be read: {error}") from error
    if not isinstance(schema, dict):
        raise RpcError(Code.INVALID_PARAMS, f"The output schema {name} must be a JSON object.")
    return schema


async def _choose_session(client: Client, options: argparse.Namespace) -> str:
    choices = {"model": options.model, "effort": options.effort, "cwd": options.cwd and str(options.cwd)}
    if not options.session:
        choices["cwd"] = choices["cwd"] or ("~" if options.remote else str(Path.cwd()))
        wanted = CreateSession(**choices, worktree=options.worktree)
        return (await client.call(methods.SESSION_CREATE, wanted)).session_id
    if options.worktree:
        raise RpcError(
            Code.INVALID_PARAMS, "--worktree starts a conversation, so it cannot go with --session."
        )
    if any(choices.values()):
        await client.call(methods.SESSION_CONFIGURE, ConfigureSession(session_id=options.session, **choices))
    return str(options.session)


def _on_interrupt() -> asyncio.Event:
    """The first SIGINT or SIGTERM stops the turn. The next one stops waiting for that."""
    interrupted, loop = asyncio.Event(), asyncio.get_running_loop()

    def interrupt(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(interrupted.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    return interrupted


async def _cancel_when(interrupted: asyncio.Event, client: Client, session: SessionRef) -> None:
    await interrupted.wait()
    with contextlib.suppress(RpcError):  # The server has died, which ends the run too.
        await client.call(methods.TURN_CANCEL, session)
