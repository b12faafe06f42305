"""Damaged edits from real commits, sent to Holdfast, OpenCode and pi. Linux only; it needs npm and git.

    python -m benchmarks.edits REPOSITORY [REPOSITORY ...]

A result is right if the file is then byte for byte what the hunk makes it, refused if the file is untouched,
and wrong otherwise. Those that are wrong only in spaces at line ends are counted apart. It exits with 1
unless Holdfast has no wrong result of either sort, and the most right ones.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.edits.cases import OUTCOMES, Case
from benchmarks.edits.damages import ALREADY_MADE, DAMAGES, Edit
from benchmarks.edits.hunks import hunks_of
from benchmarks.field import provider
from benchmarks.field.agents import Agent
from benchmarks.field.bench import Bench, check
from benchmarks.field.isolation import isolate

MIN_HUNKS = 500
_CALLS_PER_STEP = 100
_ARGUMENTS: dict[str, Callable[[str, Edit], dict[str, Any]]] = {
    "Holdfast": lambda path, edit: {"path": path, "old_text": edit.old, "new_text": edit.new},
    "OpenCode": lambda path, edit: {"filePath": path, "oldString": edit.old, "newString": edit.new},
    "pi": lambda path, edit: {"path": path, "edits": [{"oldText": edit.old, "newText": edit.new}]},
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.edits", description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--each", type=int, default=100, help="the most hunks for one kind of damage")
    parser.add_argument("--seed", type=int, default=0, help="chooses the hunks")
    options = parser.parse_args()
    isolate("benchmarks.edits")

    cases = list(make_cases(options.repositories, options.each, options.seed))
    check(len(cases) >= MIN_HUNKS, f"These repositories give {len(cases)} hunks, and {MIN_HUNKS} are needed.")
    languages = Counter(case.suffix for case in cases).most_common()
    print(f"{len(cases)} hunks: {', '.join(f'{count} {suffix}' for suffix, count in languages)}", flush=True)
    with tempfile.TemporaryDirectory(prefix="holdfast-edits-") as scratch:
        bench = Bench(Path(scratch), rounds=1)
        _keep_opencode_from_formatting(bench.opencode)
        outcomes = [_outcomes(bench, agent, cases) for agent in (bench.holdfast, bench.opencode, bench.pi)]

    print(f"\n{' / '.join(OUTCOMES):34}", *(f"{name:>22}" for name in _ARGUMENTS))
    for damage in [*DAMAGES, "all"]:
        counts = [
            Counter(o for o, c in zip(each, cases, strict=True) if damage in (c.damage, "all"))
            for each in outcomes
        ]
        print(f"{damage:34}", *(f"{' / '.join(str(count[o]) for o in OUTCOMES):>22}" for count in counts))
    ours, *theirs = counts
    return int(ours["wrong"] + ours["spaces"] > 0 or any(each["right"] >= ours["right"] for each in theirs))


def make_cases(repositories: Sequence[Path], each: int, seed: int) -> Iterator[Case]:
    """No hunk is used twice."""
    chance = random.Random(seed)
    unused = [hunk for repository in repositories for hunk in hunks_of(repository, chance)]
    chance.shuffle(unused)
    for name, damage in DAMAGES.items():
        made = 0
        for hunk in list(unused):
            if made == each or not (edit := damage(hunk)):
                continue
            unused.remove(hunk)
            if (before := hunk.file()) is None:
                continue
            lines = before.split("\n")
            lines[hunk.start : hunk.start + len(hunk.side("-"))] = hunk.side("+")
            right = "\n".join(lines)
            if name == ALREADY_MADE and edit.old in right:
                continue
            made += 1
            yield Case(name, hunk.suffix, right if name == ALREADY_MADE else before, edit, right)


def _keep_opencode_from_formatting(opencode: Agent) -> None:
    """A formatter would change other lines, and a right edit would then count as wrong."""
    file = Path(opencode.environ["HOME"], ".config/opencode/opencode.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"formatter": False, "lsp": False}))


def _outcomes(bench: Bench, agent: Agent, cases: Sequence[Case]) -> list[str]:
    shutil.rmtree(bench.workspace)
    bench.workspace.mkdir()
    files = [bench.workspace / f"{number}{case.suffix}" for number, case in enumerate(cases)]
    for file, case in zip(files, cases, strict=True):
        file.write_bytes(case.before.encode())
    edits = [_ARGUMENTS[agent.name](str(file), case.edit) for file, case in zip(files, cases, strict=True)]

    def script(number: int, body: bytes) -> bytes:
        batch = edits[number * _CALLS_PER_STEP :][:_CALLS_PER_STEP]
        return provider.calls(number, "edit", batch) if batch else provider.answer(["Done."], number)

    answered = bench.run(agent, script).last_body.count(b'"function_call_output"')
    check(answered == len(cases), f"{agent.name} answered {answered} of {len(cases)} calls")
    return [case.outcome(file.read_bytes().decode()) for file, case in zip(files, cases, strict=True)]


if __name__ == "__main__":
    sys.exit(main())
