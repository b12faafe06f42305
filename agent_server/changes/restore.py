"""Writes earlier versions of files and folders back to the disk, with their modes and owners. It blocks."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from agent_server.atomic_file import AtomicFile
from agent_server.changes.disk import content_of, status_of, uncopied_version
from agent_server.changes.records import Change, Version, folders_above
from agent_server.file_removal import has_read_only_flag, remove_file
from agent_server.held_files import retry_while_held
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES, fingerprint
from agent_server.workspace.file_writing import copy_attributes, write_lock
from agent_server.workspace.guards import resolved
from protocol.wording import say, verbatim


def put_in_place(root: Path, changes: Sequence[Change], content: Callable[[Version], bytes]) -> list[str]:
    """Each change leads from what is there now to what should be. Returns a sentence for each failure.

    A file that is no longer as `before` says is left alone, and so is a folder that still holds something.
    """
    with _writable_folders(root, changes) as modes:
        return _put_in_place(root, changes, content, modes)


@contextmanager
def _writable_folders(root: Path, changes: Sequence[Change]) -> Iterator[dict[Path, int]]:
    """Opens the read-only folders around the changes. Those left in the result get their modes back."""
    inside = (change.path for change in changes if not Path(change.path).is_absolute())
    modes: dict[Path, int] = {}
    for folder in sorted({root / above for path in inside for above in folders_above(path)}):
        status = status_of(folder)
        if status and stat.S_ISDIR(status.st_mode) and status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
            with suppress(OSError, WorkspaceError):  # The files in it will fail, and be named.
                _open_up(folder)
                modes[folder] = stat.S_IMODE(status.st_mode)
    try:
        yield modes
    finally:
        for folder, mode in reversed(modes.items()):
            if (status := status_of(folder)) and stat.S_ISDIR(status.st_mode):
                with suppress(OSError):
                    folder.chmod(mode)


def _put_in_place(
    root: Path, changes: Sequence[Change], content: Callable[[Version], bytes], modes: dict[Path, int]
) -> list[str]:
    problems: dict[str, str] = {}

    @contextmanager
    def at(change: Change) -> Iterator[Path]:
        try:
            yield root / change.path
        except (OSError, WorkspaceError) as error:
            cause = (
                error.strerror
                if isinstance(error, OSError)
                else verbatim(error).edited(lambda text: text.rstrip("."))
            )
            problems.setdefault(change.path, say("{path}: {cause}.", path=change.path, cause=cause))

    top_down = sorted(changes, key=lambda change: Path(change.path).parts)
    folders = [(change, change.after) for change in top_down if change.after and change.after.is_folder]
    for change in (each for each, _ in folders if each.before and each.before.is_folder):
        with at(change) as path:
            _open_up(path)
    # Removals come first, since a file may have to take a folder's place, or a folder a file's.
    for change in reversed(top_down):
        if change.before and (not change.after or change.after.is_folder != change.before.is_folder):
            with at(change) as path:
                _remove(path, change.before)
    for change, _ in folders:
        with at(change) as path:
            _check_folders_above(path)
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
    for change in top_down:
        if change.after and not change.after.is_folder:
            with at(change) as path:
                expected = None if change.before and change.before.is_folder else change.before
                _write(path, expected, change.after, content(change.after))
    for change, version in reversed(folders):
        if change.path not in problems:
            with at(change) as path:
                _set_attributes(path, version)
                modes.pop(path, None)
    return list(problems.values())


def _open_up(folder: Path) -> None:
    """A command may have made it read-only."""
    _check_folders_above(folder / "below")
    folder.chmod(stat.S_IMODE(folder.lstat().st_mode) | stat.S_IRWXU)


def _remove(path: Path, expected: Version) -> None:
    _check_folders_above(path)
    if expected.is_folder:
        try:
            path.rmdir()
        except OSError as error:
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT):
                raise
        return
    with write_lock(path):
        _check_unchanged(path, expected)
        retry_while_held(lambda: remove_file(path))


def _write(path: Path, expected: Version | None, version: Version, content: bytes) -> None:
    _check_folders_above(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with AtomicFile(path) as new, write_lock(path):
        if stat.S_ISLNK(version.mode):
            new.path.symlink_to(os.fsdecode(content))
        else:
            new.write(content)
            if expected and stat.S_ISREG(expected.mode):
                copy_attributes(path, new.path)
        _set_attributes(new.path, version)
        if not path.is_symlink():
            for folder, _, _ in os.walk(path, topdown=False):  # Empty folders may stand in its place.
                Path(folder).rmdir()
        _check_unchanged(path, expected)
        # Windows replaces neither a read-only file nor a link to a folder.
        is_in_the_way = sys.platform == "win32" and (has_read_only_flag(path) or path.is_symlink())
        with _set_aside(path) if is_in_the_way else nullcontext():
            new.put_in_place()


@contextmanager
def _set_aside(path: Path) -> Iterator[None]:
    """The file is removed afterwards, or put back if its replacement fails."""
    aside = AtomicFile(path).path
    retry_while_held(lambda: path.rename(aside))
    try:
        yield
    except BaseException:
        retry_while_held(lambda: aside.rename(path))
        raise
    with suppress(OSError):
        retry_while_held(lambda: remove_file(aside))


def _set_attributes(path: Path, version: Version) -> None:
    if sys.platform != "win32":
        for uid, gid in ((-1, version.gid), (version.uid, -1)):
            with suppress(OSError):  # Only root may give a file away.
                os.chown(path, uid, gid, follow_symlinks=False)
    if not stat.S_ISLNK(version.mode):
        path.chmod(stat.S_IMODE(version.mode))


def _check_folders_above(path: Path) -> None:
    if resolved(path.parent) != path.parent:
        raise WorkspaceError(say("a folder above it has become a link"))


def _check_unchanged(path: Path, expected: Version | None) -> None:
    status = status_of(path)
    if status is None and expected is None:
        return
    if expected is None:
        raise WorkspaceError(say("another file has taken its place"))
    if status and uncopied_version(path.name, status).fingerprint == expected.fingerprint:
        return
    content = content_of(path, status, MAX_EDITABLE_BYTES) if status else None
    if content is None or fingerprint(content) != expected.fingerprint:
        raise WorkspaceError(say("it changed in the meantime"))
