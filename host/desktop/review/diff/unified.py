"""Reads a unified diff, as a tool call gives it, into excerpts for the diff view."""

import re

from host.desktop.review.diff.diff_rows import FileDiff
from host.desktop.transcript.content.code import language_of
from protocol.changes import LineEdit, ReviewFile

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?")


def excerpts_of(diff: str) -> list[FileDiff]:
    """Only the files of a diff with several get headers. A line that is no part of a hunk becomes a note."""
    # A line `diff PATH` only repeats the names that follow it.
    lines = [line for line in diff.removesuffix("\n").split("\n") if not line.startswith("diff ")]
    readers, at = list[_FileReader](), 0
    while at < len(lines):
        names = lines[at : at + 2]
        if [name[:4] for name in names] == ["--- ", "+++ "] and not (readers and readers[-1].lines_due > 0):
            readers.append(_FileReader(names[0][4:], names[1][4:]))
            at += 2
        else:
            readers = readers or [_FileReader("", "")]
            readers[-1].read(lines[at])
            at += 1
    return [reader.finish(has_header=len(readers) > 1) for reader in readers]


class _FileReader:
    def __init__(self, old_name: str, new_name: str) -> None:
        self.lines_due = 0  # This counts what the hunk has yet to give, on both sides.
        is_new, is_gone = old_name == "/dev/null", new_name == "/dev/null"
        path = old_name.removeprefix("a/") if is_gone else new_name.removeprefix("b/")
        self._diff = FileDiff(
            ReviewFile(
                path=path, fingerprint="", change="added" if is_new else "deleted" if is_gone else "modified"
            )
        )
        self._old: list[str] = []
        self._new: list[str] = []
        self._hunks: list[list[LineEdit]] = []

    def read(self, line: str) -> None:
        old, new, sign = self._old, self._new, line[:1]
        i, j = len(old), len(new)
        if start := _HUNK.match(line):
            for side, first, count in ((old, start[1], start[2]), (new, start[3], start[4])):
                side += [""] * (int(first) - (count != "0") - len(side))
            self.lines_due = int(start[2] or 1) + int(start[4] or 1)
            self._hunks.append([])
            self._diff.first_known.append(len(old))
        elif sign not in ("+", "-", " ") or not self._hunks:
            self._diff.notes.append(line.removeprefix("\\ "))
            self.lines_due *= line.startswith("\\ No newline")  # Any other note means that the hunk was cut.
        else:
            old += [line[1:]] * (sign != "+")
            new += [line[1:]] * (sign != "-")
            self.lines_due -= 1 + (sign == " ")
            if sign != " ":
                if (edits := self._hunks[-1]) and edits[-1][1::2] == (i, j):
                    i, j = edits.pop()[::2]
                edits.append((i, len(old), j, len(new)))

    def finish(self, *, has_header: bool) -> FileDiff:
        diff = self._diff
        diff.loaded, diff.is_excerpt, diff.has_header = diff.file, True, has_header
        diff.first_known = [first for first, hunk in zip(diff.first_known, self._hunks, strict=True) if hunk]
        diff.hunks = [[number for edit in hunk for number in edit] for hunk in self._hunks if hunk]
        diff.old, diff.new, diff.notes = self._old, self._new, list(dict.fromkeys(diff.notes))
        diff.language = language_of(diff.file.path)
        return diff
