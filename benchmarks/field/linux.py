"""Search, undo, review and `@` in the Linux source, beside ripgrep, `git status` and fzf."""

import fcntl
import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.field.bench import Bench, check
from benchmarks.field.figures import Row
from benchmarks.field.linux_changes import CHANGED, changing_turn, put_back, review_and_undo, review_ms
from benchmarks.field.linux_fixture import git, linux_tree
from benchmarks.field.provider import answer, call
from benchmarks.field.server import Server, running_server
from protocol import methods

# Each has so few matches that all are shown, so the whole tree must be read.
_PATTERNS = {"a word": "kvm_vcpu_kick", "an expression": r"[a-z]+_suspend_noirq\(struct"}
_MENTIONS = {
    "a file's name": ("intel_display.c", "drivers/gpu/drm/i915/display/intel_display.c"),
    "scattered letters": ("krnlschdfair", "kernel/sched/fair.c"),
}
_MOST_FIRST_TURNS = 3
_THINKING_S = 1
# Git for Windows converts line ends by default. With "input", the files here stay as they are.
_CONVERTING = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.autocrlf", "GIT_CONFIG_VALUE_0": "input"}


def measure(bench: Bench) -> Iterator[Row]:
    tree = linux_tree(bench.cache).resolve()
    with (bench.cache / "linux.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Checkouts may share the tree, and a run changes it.
        put_back(tree)
        try:
            with _new_server(bench) as server:
                yield from _searching(bench, server, tree)
                yield from _mentioning(bench, server, tree)
            yield from _changing(bench, tree)
        finally:
            put_back(tree)


@contextmanager
def _new_server(bench: Bench, **variables: str) -> Iterator[Server]:
    """It has no history of the tree. A turn in another folder has made it load its code."""
    home = tempfile.mkdtemp(dir=bench.scratch)
    shutil.copy(Path(bench.holdfast.environ["HOLDFAST_HOME"], "config.toml"), home)
    with running_server(bench.holdfast.environ | {"HOLDFAST_HOME": home} | variables) as server:
        responses = call(0, "bash", {"command": "date > warm"}), answer(["Done."], 1)
        bench.provider.play(lambda number, body: responses[number])
        server.turn(server.conversation(bench.workspace))
        yield server


def _program(bench: Bench, tree: Path, *command: str, input: bytes = b"") -> tuple[float, list[str]]:
    """The milliseconds that it took, and its lines."""
    started = time.monotonic()
    printed = subprocess.check_output(command, cwd=tree, env=bench.holdfast.environ, input=input)
    return 1000 * (time.monotonic() - started), printed.decode().splitlines()


def _beside(
    bench: Bench, title: str, ours: Callable[[], float], name: str, theirs: Callable[[], float], target: float
) -> Row:
    ours(), theirs()  # These get the files into memory.
    times = bench.interleaved((ours, theirs), lambda job: job())
    return Row(title, "ms", dict(zip(("Holdfast", name), times, strict=True)), name, target)


def _searching(bench: Bench, server: Server, tree: Path) -> Iterator[Row]:
    def ripgrep(pattern: str) -> tuple[float, list[str]]:
        return _program(bench, tree, "rg", "--line-number", pattern, ".")

    def ripgrep_ms(pattern: str) -> float:
        return ripgrep(pattern)[0]

    def grep_ms(pattern: str, expected: set[str]) -> float:
        responses = call(0, "grep", {"pattern": pattern}), answer(["Done."], 1)
        bench.provider.play(lambda number, body: responses[number])
        server.turn(server.conversation(tree))
        items = json.loads(bench.provider.last_body)["input"]
        [result] = (item["output"] for item in items if "output" in item)
        check(set(result.splitlines()) == expected, f"grep and rg differ on {pattern}: {result[-300:]!r}")
        first, second = bench.provider.exchanges
        return 1000 * (second.arrived - first.ended)

    for kind, pattern in _PATTERNS.items():
        ours = partial(grep_ms, pattern, {line.removeprefix("./") for line in ripgrep(pattern)[1]})
        yield _beside(bench, f"grep for {kind}", ours, "rg", partial(ripgrep_ms, pattern), 1.5)


def _mentioning(bench: Bench, server: Server, tree: Path) -> Iterator[Row]:
    listed = git(tree, "ls-files")

    def complete(query: str) -> tuple[float, list[str]]:
        started = time.monotonic()
        found = server.ask(methods.WORKSPACE_FILES, cwd=str(tree), query=query)["paths"]
        return 1000 * (time.monotonic() - started), found

    def fzf(query: str) -> tuple[float, list[str]]:
        return _program(bench, tree, "fzf", "--filter", query, input=listed) if query else (0, [])

    def letter_ms(finder: Callable[[str], tuple[float, list[str]]], typed: str, path: str) -> float:
        finder("")  # The `@` itself lists the files, and fzf is handed its list.
        answers = [finder(typed[: letters + 1]) for letters in range(len(typed))]
        check(path in answers[-1][1][:3], f"{typed} found {answers[-1][1][:3]}")
        return mean(taken for taken, _ in answers)

    for kind, mention in _MENTIONS.items():
        ours, theirs = (partial(letter_ms, finder, *mention) for finder in (complete, fzf))
        yield _beside(bench, f"@, each letter of {kind}", ours, "fzf --filter", theirs, 0.5)


def _changing(bench: Bench, tree: Path) -> Iterator[Row]:
    times: dict[str, list[float]] = {}

    def one_round(server: Server, conversation: str, which: str, thinking_s: float = 0) -> None:
        for moment, taken in changing_turn(bench, server, conversation, thinking_s).items():
            times.setdefault(f"{moment}, {which}", []).append(taken)
        taken, lines = _program(bench, tree, "git", "status", "--short")
        check(len(lines) == len(CHANGED), f"git status printed {lines}")
        times.setdefault("git status", []).append(taken)
        times.setdefault("opening the review of uncommitted changes", []).append(
            review_ms(server, conversation, "uncommitted")
        )
        for title, taken in review_and_undo(server, conversation, tree).items():
            times.setdefault(title, []).append(taken)

    for left in reversed(range(min(bench.rounds, _MOST_FIRST_TURNS))):
        with _new_server(bench) as server:
            conversation = server.conversation(tree)
            one_round(server, conversation, "in the workspace's first turn")
            for _ in range(0 if left else bench.rounds):
                one_round(server, conversation, "in a later turn")
        with _new_server(bench) as server:
            which = f"in a first turn whose model takes {_THINKING_S} s"
            one_round(server, server.conversation(tree), which, _THINKING_S)
        with _new_server(bench, **_CONVERTING) as server:
            conversation = server.conversation(tree)
            for which in ("first", "second"):
                taken = changing_turn(bench, server, conversation, 0)["delay before the first command"]
                times.setdefault(f"with core.autocrlf, before the {which} turn's command", []).append(taken)
                review_and_undo(server, conversation, tree)

    status = times.pop("git status")
    for title, ours in times.items():
        has_target = title.startswith(("delay before", "delay at", "opening the review of uncommitted"))
        yield Row(
            title, "ms", {"Holdfast": ours, "git status": status}, "git status", 2 if has_target else None
        )
