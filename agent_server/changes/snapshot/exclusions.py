"""Which new names a snapshot leaves out. Ignore files are read only when a name below them is asked about."""

import os
from collections.abc import Sequence

from agent_server.blocking import Checkpoint
from agent_server.changes.snapshot.listing import is_junction
from agent_server.workspace.git.index import split_path
from agent_server.workspace.guards import Workspace, repository_root
from agent_server.workspace.ignore import Ignores
from agent_server.workspace.walk import VERSION_CONTROL, ignores_above


class Exclusions:
    """Each ignore file is read once, so make a new one to see later changes."""

    def __init__(self, workspace: Workspace, checkpoint: Checkpoint) -> None:
        self._workspace = workspace
        self._checkpoint = checkpoint
        self._start = ""  # the workspace's prefix in the paths that the rules match
        self._rules: dict[str, Ignores | None] = {}  # None stands for a folder that is left out whole.

    def among(self, prefix: str, names: Sequence[str], *, are_folders: bool) -> set[str]:
        found = set(VERSION_CONTROL.intersection(names))
        if len(found) == len(names):
            return found
        if (rules := self._rules_in(prefix)) is None:
            return set(names)
        found |= rules.ignored_among(self._start + prefix, names, are_folders, self._checkpoint)
        if are_folders:
            workspace, folder = self._workspace, str(self._workspace.root / prefix) + os.sep
            skips_own = not workspace.is_own(workspace.root)
            found.update(
                n for n in names if is_junction(folder + n) or (skips_own and workspace.is_own(folder + n))
            )
        return found

    def _rules_in(self, prefix: str) -> Ignores | None:
        unknown = [prefix]
        while unknown[-1] and unknown[-1] not in self._rules:
            unknown.append(split_path(unknown[-1][:-1])[0])
        for each in reversed(unknown):
            if each not in self._rules:
                self._rules[each] = self._entering(each)
        return self._rules[prefix]

    def _entering(self, prefix: str) -> Ignores | None:
        root, (above, name) = self._workspace.root, split_path(prefix[:-1])
        rules: Ignores | None
        if prefix:
            rules = None if self.among(above, [name], are_folders=True) else self._rules[above]
        else:
            self._start, rules = ignores_above(root, repository_root(root) or root, self._checkpoint)
        is_repository = os.path.lexists(f"{root}/{prefix}.git")
        if rules is not None and (is_repository or os.path.lexists(f"{root}/{prefix}.gitignore")):
            return rules.entering(root / prefix, self._start + prefix, is_repository)
        return rules
