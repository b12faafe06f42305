"""A turn ten times the usual length, and an answer ten times the usual size."""

import http.client
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.field.bench import Bench
from benchmarks.field.figures import Row
from benchmarks.field.headless import DELTAS, STEPS
from benchmarks.field.jobs import long_answer, shell_loop
from benchmarks.field.provider import answer

_ROUNDS = 3


def measure(bench: Bench) -> Iterator[Row]:
    shell_loop(bench, bench.holdfast, 1)
    yield from _many_steps(bench)
    yield from _large_answer(bench)


def _many_steps(bench: Bench) -> Iterator[Row]:
    sizes = (10 * STEPS, STEPS)
    many, usual = (f"{steps:,} steps" for steps in sizes)
    runs = bench.interleaved(
        sizes, lambda steps: shell_loop(bench, bench.holdfast, steps, memory_every_s=0.1), _ROUNDS
    )
    by_size = dict(zip((many, usual), runs, strict=True))
    gaps = {name: [median(run.gaps_ms[-50:]) for run in its] for name, its in by_size.items()}
    body = runs[0][0].last_body
    gaps[f"only sending the last request, {len(body) / 1e6:.1f} MB"] = _sending_ms(bench, body)
    yield Row("end of response to next request, last 50 steps", "ms", gaps, usual)
    yield Row("peak memory", "MiB", {name: [r.peak_mib for r in its] for name, its in by_size.items()}, usual)


def _sending_ms(bench: Bench, body: bytes) -> list[float]:
    """The protocol makes every request carry the whole history."""
    bench.provider.play(lambda number, body: answer(["Done."]))
    connection, times = http.client.HTTPConnection(*bench.provider.server_address), []
    for _ in range(20):
        began = time.monotonic()
        connection.request("POST", "/v1/responses", body)
        connection.getresponse().read()
        times.append(1000 * (bench.provider.exchanges[-1].arrived - began))
    connection.close()
    return times


def _large_answer(bench: Bench) -> Iterator[Row]:
    cases = {
        "Holdfast, 5 MB": (bench.holdfast, 10 * DELTAS),
        "Holdfast, 0.5 MB": (bench.holdfast, DELTAS),
        "Codex, 5 MB": (bench.codex, 10 * DELTAS),
        "pi, 5 MB": (bench.pi, 10 * DELTAS),
    }
    runs = bench.interleaved(
        cases.values(), lambda case: long_answer(bench, *case, memory_every_s=0.02), _ROUNDS
    )
    by_case = dict(zip(cases, runs, strict=True))
    times = {name: [run.first_byte_to_exit_ms for run in its] for name, its in by_case.items()}
    yield Row("an answer, first byte to exit", "ms", times, "Holdfast, 0.5 MB")
    memory = {name: [run.peak_mib for run in its] for name, its in by_case.items()}
    yield Row("peak memory", "MiB", memory, "Holdfast, 0.5 MB")
