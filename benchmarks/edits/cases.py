"""A damaged edit with its file, and how its result is judged."""

import re
from typing import NamedTuple

from benchmarks.edits.damages import Edit

OUTCOMES = ("right", "refused", "spaces", "wrong")
_LINE_END = re.compile(r"[ \t]+$", re.MULTILINE)


class Case(NamedTuple):
    damage: str
    suffix: str
    before: str
    edit: Edit
    right: str

    def outcome(self, after: str) -> str:
        if after in (self.before, self.right):
            return "refused" if after == self.before else "right"
        return "spaces" if _LINE_END.sub("", after) == _LINE_END.sub("", self.right) else "wrong"
