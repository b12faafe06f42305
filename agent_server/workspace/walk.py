"""The files that a search covers, in a fixed order: a folder's own files by name, then its folders."""

import os
import stat
from collections.abc import Iterator, Set
from pathlib import Path
from typing import NamedTuple

from agent_server.blocking import Checkpoint
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.guards import (
    ResolvedPath,
    Workspace,
    is_junction,
    is_within,
    repository_root,
    resolved,
)
from agent_server.workspace.ignore import Ignores
from protocol.base import well_formed

VERSION_CONTROL = frozenset({".git", ".hg", ".svn", ".jj"})


class SearchedFolder(NamedTuple):
    """What a search takes from one folder, and what it passes over."""

    start: Path  # This is the folder that is searched.
    prefix: str  # Its paths start with this, relative to `start`.
    files: list[str]  # These are sorted, and include links to files within bounds.
    targets: dict[str, str]  # This maps those links to the real paths of their files.
    below: list[str]  # The walk will enter these folders.
    ignored: set[str]
    unfollowed_links: list[str]

    def real_path(self, name: str) -> str:
        return self.targets.get(name) or os.path.join(self.start, self.prefix.replace("/", os.sep), name)  # noqa: PTH118

    @property
    def has_passed_over(self) -> bool:
        return bool(self.ignored or self.unfollowed_links)

    def passed_over(self) -> Iterator[tuple[str, str]]:
        """Why each entry was passed over, and its name. A folder's name ends with a slash."""
        for kind, names in (("Ignored", sorted(self.ignored)), ("Links", self.unfollowed_links)):
            for name in names:
                yield kind, well_formed(name) + "/" * os.path.isdir(self.start / self.prefix / name)  # noqa: PTH112


def label(start: ResolvedPath, relative: str) -> str:
    return well_formed(relative if start.label == "." else f"{start.label.rstrip('/')}/{relative}")


def walk(
    workspace: Workspace, start: ResolvedPath, checkpoint: Checkpoint
) -> Iterator[tuple[str, list[str]]]:
    """The prefix and the files of each folder that has any."""
    return (
        (each.prefix, each.files) for each in searched_folders(workspace, start, checkpoint) if each.files
    )


def is_ignored(folder: Path, top: Path) -> bool:
    """Say whether git ignores a folder below `top`, or one between the two."""
    return folder != top and not ignores_above(folder, top, lambda: None)[0]


def searched_folders(
    workspace: Workspace, start: ResolvedPath, checkpoint: Checkpoint
) -> Iterator[SearchedFolder]:
    """A folder that cannot be listed counts as ignored."""
    if not stat.S_ISDIR(start.real.stat().st_mode):
        raise WorkspaceError(f"{start.label} is not a folder.")
    boundary = workspace.root if start.inside else start.real
    start_prefix, inherited = ignores_above(start.real, repository_root(start.real) or boundary, checkpoint)
    skips_own = not workspace.is_own(start.real)
    pending = [(str(start.real), start_prefix, inherited)]
    while pending:
        checkpoint()
        folder, prefix, ignores = pending.pop()
        relative = prefix[len(start_prefix) :]
        try:
            files, folders, links = _listed(folder)
        except OSError:
            if not relative:
                raise
            above, slash, name = relative[:-1].rpartition("/")
            yield SearchedFolder(start.real, above + slash, [], {}, [], {name}, [])
            continue
        is_repository = ".git" in folders or ".git" in files
        if is_repository or ".gitignore" in files:
            ignores = ignores.entering(Path(folder), prefix, is_repository)
        files = _without(files, VERSION_CONTROL)
        ignored = ignores.ignored_among(prefix, files, False, checkpoint)
        files = _without(files, ignored)
        links -= ignored | VERSION_CONTROL
        targets = _targets_within(boundary, workspace, folder, links, checkpoint)
        unfollowed = links - targets.keys()
        files = _without(files, unfollowed)
        if below := _without(sorted(folders), VERSION_CONTROL):
            ignored |= ignores.ignored_among(prefix, below, True, checkpoint)
            below = [
                name
                for name in _without(below, ignored)
                if not (is_junction(folders[name]) or (skips_own and workspace.is_own(folders[name].path)))
            ]
            pending += [(folders[name].path, f"{prefix}{name}/", ignores) for name in reversed(below)]
        yield SearchedFolder(start.real, relative, files, targets, below, ignored, sorted(unfollowed))


def _listed(folder: str) -> tuple[list[str], dict[str, os.DirEntry[str]], set[str]]:
    """The sorted names of files and links, the folders, and the links again. Pipes are left out."""
    files, folders, links = [], {}, set()
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.is_file(follow_symlinks=False):
                files.append(entry.name)
            elif entry.is_dir(follow_symlinks=False):
                folders[entry.name] = entry
            elif entry.is_symlink():
                links.add(entry.name)
    return sorted([*files, *links]), folders, links


def _targets_within(
    boundary: Path, workspace: Workspace, folder: str, links: set[str], checkpoint: Checkpoint
) -> dict[str, str]:
    """The real path of each link that leads to a file which may be searched."""
    targets = {}
    for name in links:
        checkpoint()
        real = resolved(Path(folder, name))
        if is_within(real, boundary) and os.path.isfile(real) and not workspace.is_own(real):  # noqa: PTH113
            targets[name] = str(real)
    return targets


def _without(names: list[str], unwanted: Set[str]) -> list[str]:
    if not unwanted or unwanted.isdisjoint(names):
        return names
    return [name for name in names if name not in unwanted]


def ignores_above(start: Path, top: Path, checkpoint: Checkpoint) -> tuple[str, Ignores]:
    folder, prefix, ignores = top, "", Ignores.above(top)
    for name in start.parts[len(top.parts) :]:
        ignores = ignores.entering(folder, prefix, os.path.lexists(folder / ".git"))
        if ignores.ignored_among(prefix, [name], True, checkpoint):
            return "", Ignores()  # Whoever names an ignored folder wants to see what is in it.
        folder, prefix = folder / name, f"{prefix}{name}/"
    return prefix, ignores
