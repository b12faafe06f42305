"""The window, as a user meets it: the real process on a private X server, driven from outside."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.field import window_growth
from benchmarks.field.agents import Agent
from benchmarks.field.bench import Bench, check
from benchmarks.field.figures import Row
from benchmarks.field.jobs import shell_loop
from benchmarks.field.provider import Script, answer, call
from benchmarks.field.window_screen import Screen, private_screen, wait_until
from benchmarks.field.window_user import holdfast_on, last_answer, running

_SELECT_AND_COPY = ("Control_L+a", "Control_L+c")
_EARLIER_STEPS = 30
_TYPING_S = 1  # from the first letter to Enter
_PAUSE_S = 0.25


def measure(bench: Bench) -> Iterator[Row]:
    with private_screen() as screen:
        yield launch(bench, screen)
        yield from enter(bench, screen)
        yield from window_growth.measure(bench, screen)


def launch(bench: Bench, screen: Screen) -> Row:
    """Until a typed word has been copied back out of the text field, and the window is drawn."""

    def time_ms(command: list[str]) -> float:
        with running(command, bench.holdfast.environ, screen) as started:
            screen.type("hi")
            screen.press(*_SELECT_AND_COPY)
            copied = screen.clipboard()
            wait_until(lambda: screen.is_drawn_on(0, 0, 300, 40), "the first frame")
            ended = time.monotonic()
            check(copied == "hi", f"the text field holds {copied!r}")
            screen.clear_clipboard()
            screen.type("x")
            screen.press(*_SELECT_AND_COPY, "BackSpace")  # or the next launch would have a draft
            check(screen.clipboard() == "x", "the text field stopped taking keys")
            time.sleep(0.05)
        return 1000 * (ended - started)

    bare = [sys.executable, "-P", str(Path(__file__).with_name("window_bare.py"))]
    commands = {"Holdfast": holdfast_on(bench, bench.workspace), "a bare qasync window": bare}
    bench.interleaved(commands.values(), time_ms, 1)  # a first run compiles code and lists fonts
    times = bench.interleaved(commands.values(), time_ms, 3 * bench.rounds)
    series = dict(zip(commands, times, strict=True))
    return Row("launch to a composer that takes keys", "ms", series, "a bare qasync window", 2)


def enter(bench: Bench, screen: Screen) -> Iterator[Row]:
    """In a git repository with an AGENTS.md, after a turn of 30 steps. Each prompt gets a short answer."""
    workspace = bench.scratch / "project"
    shutil.copytree(Path(__file__).parent, workspace / "source")
    (workspace / "AGENTS.md").write_text("Run the tests before you finish, and keep changes small.\n" * 60)
    subprocess.run(["git", "init", "--quiet", workspace], check=True)

    def earlier_work(number: int, body: bytes) -> bytes:
        if number < _EARLIER_STEPS:
            return call(number, "read", {"path": "source/figures.py", "limit": 20 + number})
        return answer([said[0]], number)

    def send(prompt: str, script: Script, last_words: str) -> float:
        bench.provider.play(script)
        screen.type(prompt)
        time.sleep(_TYPING_S)
        pressed = time.monotonic()
        screen.press("Return")
        time.sleep(_PAUSE_S)  # asking earlier would take a core from what is being timed
        wait_until(lambda: last_answer(screen) == last_words, "the answer")
        return 1000 * (bench.provider.exchanges[0].arrived - pressed)

    def time_ms(agent: Agent) -> float:
        if agent is bench.codex:
            return shell_loop(bench, agent, 0).start_to_request_ms
        number = len(said)
        prompt, words = "and now" + " again" * number, f"Answer {number}."
        said.append(words)
        taken = send(prompt, lambda *_: answer([words], _EARLIER_STEPS + 1 + number), words)
        body = bench.provider.last_body
        check(len(bench.provider.exchanges) == 1, "the prompt was sent twice")
        check(f'{prompt}"'.encode() in body and b"keep changes small" in body, "the request lacks the prompt")
        check(body.count(b"A measured row") == _EARLIER_STEPS, "the request lacks the history")
        return taken

    def reopened_ms(agent: Agent) -> float:
        if agent is bench.codex:
            return time_ms(agent)
        with running(holdfast_on(bench, workspace), bench.holdfast.environ, screen):
            wait_until(lambda: last_answer(screen) == said[-1], "the reopened conversation")
            return time_ms(agent)

    def row(title: str, job: Callable[[Agent], float], rounds: int, target: float | None) -> Row:
        ours, theirs = bench.interleaved((bench.holdfast, bench.codex), job, rounds)
        return Row(title, "ms", {"Holdfast": ours, "Codex's start": theirs}, "Codex's start", target)

    said = ["Read them all."]
    shell_loop(bench, bench.codex, 0)
    with running(holdfast_on(bench, workspace), bench.holdfast.environ, screen):
        send("read the sources", earlier_work, said[0])
        yield row("Enter to request, in an open conversation", time_ms, 3 * bench.rounds, 0.1)
    # This has no target: it includes connecting, since Holdfast contacts no service before Enter.
    yield row("the same, for the first prompt since the launch", reopened_ms, bench.rounds, None)
