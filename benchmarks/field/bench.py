"""What every section works with: the provider, the agents, and a way to run one and watch it."""

import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

from benchmarks.field import agents
from benchmarks.field.agents import Agent
from benchmarks.field.memory import PeakMemory
from benchmarks.field.provider import Exchange, Provider, Script

Contender = TypeVar("Contender")
Outcome = TypeVar("Outcome")

_PATIENCE_S = 900


class WorkNotDone(Exception):
    pass


def check(is_done: object, what: str) -> None:
    if not is_done:
        raise WorkNotDone(what)


@dataclass(frozen=True)
class Run:
    """Times are `time.monotonic()`."""

    started: float
    exited: float
    exchanges: list[Exchange]
    last_body: bytes
    output: bytes
    peak_mib: float  # 0 unless it was asked for

    @property
    def start_to_request_ms(self) -> float:
        return 1000 * (self.exchanges[0].arrived - self.started)

    @property
    def gaps_ms(self) -> list[float]:
        """From the end of each response to the next request."""
        return [1000 * (after.arrived - before.ended) for before, after in pairwise(self.exchanges)]

    @property
    def first_byte_to_exit_ms(self) -> float:
        return 1000 * (self.exited - self.exchanges[-1].began)


class Bench:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch = scratch
        self.rounds = rounds
        self.cache = agents.CACHE  # for fixtures that are slow to make
        self.provider = Provider()
        self.workspace = scratch / "workspace"
        self.workspace.mkdir()
        (self.workspace / "main.py").write_text('print("hello")\n')
        self.agents = self.holdfast, self.opencode, self.codex, self.pi = tuple(
            set_up(scratch / set_up.__name__, self.provider.url)
            for set_up in (agents.holdfast, agents.opencode, agents.codex, agents.pi)
        )

    def run(
        self, agent: Agent, script: Script, *, workspace: Path | None = None, memory_every_s: float = 0
    ) -> Run:
        self.provider.play(script)
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started = time.monotonic()
            process = subprocess.Popen(
                [*agent.command, "Do the work."],
                cwd=workspace or self.workspace,
                env=agent.environ,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            memory = PeakMemory(process.pid, memory_every_s) if memory_every_s else None
            give_up = threading.Timer(_PATIENCE_S, process.kill)  # `wait` with a timeout would poll
            give_up.start()
            try:
                status = process.wait()
                exited = time.monotonic()
            finally:
                give_up.cancel()
                process.kill()
                peak = memory.finish() if memory else 0
            output.seek(0)
            errors.seek(0)
            check(status == 0, f"{agent.name} exited with {status}: {errors.read()[-2000:]!r}")
            return Run(started, exited, self.provider.exchanges, self.provider.last_body, output.read(), peak)

    def interleaved(
        self, contenders: Iterable[Contender], job: Callable[[Contender], Outcome], rounds: int = 0
    ) -> list[list[Outcome]]:
        """Each contender's outcomes. The order turns every round, so that none is always first."""
        places = list(enumerate(contenders))
        outcomes: list[list[Outcome]] = [[] for _ in places]
        for _ in range(rounds or self.rounds):
            for place, contender in places:
                outcomes[place].append(job(contender))
            places.append(places.pop(0))
        return outcomes
