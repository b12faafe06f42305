"""A command's changes to the Linux source, and their review and undo. Each step checks its result."""

import time
from pathlib import Path

from benchmarks.field.bench import Bench, check
from benchmarks.field.linux_fixture import git
from benchmarks.field.provider import answer, call
from benchmarks.field.server import Server
from protocol import methods

_EDITED, _DELETED, _ADDED = "kernel/sched/core.c", "virt/kvm/vfio.c", "mm/benchmark_note.c"
_NEW_LINE = "/* a change */"
CHANGED = {_EDITED: "modified", _DELETED: "deleted", _ADDED: "added"}


def put_back(tree: Path) -> None:
    """A run that was interrupted may have left its changes."""
    (tree / _ADDED).unlink(missing_ok=True)
    git(tree, "checkout", "--quiet", "HEAD", "--", _EDITED, _DELETED)
    check(not git(tree, "status", "--short"), f"{tree} has other changes; delete it to have it made again")


def changing_turn(bench: Bench, server: Server, conversation: str, thinking_s: float) -> dict[str, float]:
    """The command notes when it starts and ends. The time that the model takes for its call is left out."""
    clock = bench.scratch / "command-times"
    note_time = f"echo $EPOCHREALTIME >> '{clock}'"
    changes = f"echo '{_NEW_LINE}' | tee -a {_EDITED} > {_ADDED}; rm {_DELETED}"
    responses = call(0, "bash", {"command": f"{note_time}; {changes}; {note_time}"}), answer(["Done."], 1)

    def script(number: int, body: bytes) -> bytes:
        time.sleep(0 if number else thinking_s)
        return responses[number]

    bench.provider.play(script)
    clock.write_text("")
    prompted, epoch = time.monotonic(), time.time() - time.monotonic()
    server.turn(conversation)
    completed = time.monotonic()
    started, ended = (float(each) - epoch for each in clock.read_text().split())
    _, last = bench.provider.exchanges
    return {
        "delay before the first command": 1000 * (started - prompted - thinking_s),
        "from the command's end to the next request": 1000 * (last.arrived - ended),
        "delay at the turn's end": 1000 * (completed - last.ended),
    }


def review_ms(server: Server, conversation: str, scope: str) -> float:
    """The time is that of the list of files, with their counts of lines."""
    started = time.monotonic()
    listed = server.ask(methods.REVIEW_LIST, session_id=conversation, scope=scope)
    taken = 1000 * (time.monotonic() - started)
    check({file["path"]: file["change"] for file in listed["files"]} == CHANGED, f"the review has {listed}")
    diff = server.ask(methods.REVIEW_DIFF, session_id=conversation, scope=scope, path=_EDITED)
    check(diff["old"] and diff["new"] == f"{diff['old']}{_NEW_LINE}\n", "the review shows another change")
    return taken


def review_and_undo(server: Server, conversation: str, tree: Path) -> dict[str, float]:
    reviewing = review_ms(server, conversation, "turn")
    rows = server.ask(methods.SESSION_SNAPSHOT, session_id=conversation)["rows"]
    prompt = {"session_id": conversation, "row_id": [row["id"] for row in rows if row["kind"] == "user"][-1]}
    started = time.monotonic()
    plan = server.ask(methods.UNDO_PLAN, **prompt)
    server.ask(methods.UNDO_APPLY, **prompt, files=[file for file in plan["files"] if file["ticked"]])
    undoing = 1000 * (time.monotonic() - started)
    check(not git(tree, "status", "--short"), f"undo left changes behind; its plan was {plan}")
    return {"opening the review of the command's changes": reviewing, "undoing them": undoing}
