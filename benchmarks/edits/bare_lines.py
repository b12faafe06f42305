"""Edits that quote one line without its indentation, and add lines to it. It needs git, and runs no agent.

    python -m benchmarks.edits.bare_lines REPOSITORY [REPOSITORY ...]

A model may count the added lines' depth from the file's margin or from the quoted line, so each change is
typed in both ways. It exits with 1 if any result is wrong.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from agent_server.workspace.editing.folding import indentation
from agent_server.workspace.editing.matching import replaced, replacements
from agent_server.workspace.errors import WorkspaceError
from benchmarks.edits.cases import OUTCOMES, Case
from benchmarks.edits.damages import Edit
from benchmarks.edits.hunks import Hunk, hunks_of


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.edits.bare_lines", description=__doc__)
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--seed", type=int, default=0, help="chooses the hunks")
    options = parser.parse_args()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for repository in options.repositories:
        for hunk in hunks_of(repository, random.Random(options.seed)):
            for case in _cases(hunk):
                counts[case.damage][case.outcome(_edited(case))] += 1
    print(f"{'':24}", " / ".join(OUTCOMES))
    for damage, count in counts.items():
        print(f"{damage:24}", " / ".join(str(count[outcome]) for outcome in OUTCOMES))
    return int(not counts or any(count["wrong"] + count["spaces"] for count in counts.values()))


def _cases(hunk: Hunk) -> Iterator[Case]:
    for old, new in _changes_of_one_line(hunk.rows):
        margin, bare = indentation(old), old.lstrip()
        if not (margin and bare and new[0].startswith(margin)) or any(line.isspace() for line in new):
            continue  # A line of nothing but spaces has no indentation that could be restored.
        if (before := hunk.file()) is None or before.count(bare) != 1:
            continue
        right = before.replace(old, "\n".join(new))
        typed = {"from the file's margin": "\n".join(new).removeprefix(margin)}
        if all(line.startswith(margin) for line in new if line):
            typed["from the quoted line"] = "\n".join(line.removeprefix(margin) for line in new)
        for damage, text in typed.items():
            yield Case(damage, hunk.suffix, before, Edit(bare, text), right)


def _changes_of_one_line(rows: tuple[str, ...]) -> Iterator[tuple[str, list[str]]]:
    """Yield a line and the lines that replace it. An insertion is tied to each of its neighbours in turn."""
    changed = [index for index, row in enumerate(rows) if row[0] != " "]
    if not changed or changed[-1] - changed[0] >= len(changed):
        return
    removed, added = ([row[1:] for row in rows if row[0] == sign] for sign in "-+")
    if len(removed) == 1 and len(added) > 1:
        yield removed[0], added
    elif not removed:
        for above in rows[: changed[0]][-1:]:
            yield above[1:], [above[1:], *added]
        for below in rows[changed[-1] + 1 :][:1]:
            yield below[1:], [*added, below[1:]]


def _edited(case: Case) -> str:
    try:
        return replaced(case.before, replacements(case.before, *case.edit))
    except WorkspaceError:
        return case.before


if __name__ == "__main__":
    sys.exit(main())
