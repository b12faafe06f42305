"""The scripted work. Each job checks that the agent did it."""

import random
import re
from functools import cache
from string import ascii_lowercase

from benchmarks.field.agents import Agent
from benchmarks.field.bench import Bench, Run, check
from benchmarks.field.provider import answer, call

_FIRST_MARK = 1_000_000
_LAST_WORDS = "All finished."


def shell_loop(bench: Bench, agent: Agent, steps: int, *, memory_every_s: float = 0) -> Run:
    """Only a shell that has run a step's command knows its mark."""

    def script(number: int, body: bytes) -> bytes:
        if number == steps:
            return answer([_LAST_WORDS], number)
        line = f"echo mark-$(({_FIRST_MARK} + {number}))"
        return call(number, *agent.shell_call(line), input_tokens=len(body) // 4)

    run = bench.run(agent, script, memory_every_s=memory_every_s)
    marks = [int(mark) - _FIRST_MARK for mark in re.findall(rb"mark-(\d+)", run.last_body)]
    check(
        len(run.exchanges) == steps + 1, f"{agent.name} made {len(run.exchanges)} requests for {steps} steps"
    )
    check(marks == list(range(steps)), f"{agent.name} did not send back each command's output once")
    check(_LAST_WORDS.encode() in run.output, f"{agent.name} did not print the answer")
    return run


def long_answer(bench: Bench, agent: Agent, deltas: int, *, memory_every_s: float = 0) -> Run:
    text, response = _long_answer(deltas)
    run = bench.run(agent, lambda number, body: response, memory_every_s=memory_every_s)
    check(len(run.exchanges) == 1, f"{agent.name} made {len(run.exchanges)} requests for one answer")
    check(text in run.output, f"{agent.name} did not print the whole answer")
    return run


@cache
def _long_answer(deltas: int) -> tuple[bytes, bytes]:
    chance = random.Random(1)
    vocabulary = [" " + "".join(chance.choices(ascii_lowercase, k=9)) for _ in range(20_000)]
    words = chance.choices(vocabulary, k=deltas)  # ten bytes each
    return "".join(words).strip().encode(), answer(words)
