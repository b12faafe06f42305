"""The files of a removed worktree that git could not give back exactly. All of it blocks.

A commit lacks ignored files, empty folders and permissions, and filters and line-end rules rewrite what goes
into it. So a checkout is moved aside whole, and only files that the head has are deleted: byte for byte, or
with CRLF for every line end. A list says which it was, and their permissions. A new checkout may convert them
otherwise, or lack those that are ignored by now or lie outside a sparse checkout.
"""

import hashlib
import json
import os
import shutil
import stat
import sys
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from agent_server.atomic_file import AtomicFile
from agent_server.file_removal import has_read_only_flag, remove_file, remove_tree
from agent_server.held_files import retry_while_held
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES
from agent_server.workspace.guards import is_junction, resolved


class DroppedFile(NamedTuple):
    path: str
    blob: str
    has_crlf: bool  # The file had CRLF where its blob has LF.
    permissions: int


def move_aside(folder: Path, kept: Path) -> None:
    if kept.exists():  # A restore was interrupted, and what it left may be the only copy.
        kept.rename(kept.with_name(f"{kept.name}-{uuid.uuid4().hex[:8]}"))
    move_folder(folder, kept)


def move_folder(source: Path, target: Path) -> None:
    if source.stat().st_dev == target.parent.stat().st_dev:
        # If a file is in use on Windows, this fails whole, where a copy would fail halfway.
        retry_while_held(lambda: source.rename(target))
    else:
        shutil.copytree(source, target, symlinks=True)
        remove_tree(source)  # On Windows, shutil.move would stop at git's read-only objects.


def drop_committed(kept: Path, tree_entries: Iterable[str]) -> None:
    """The entries are those of `git ls-tree -r`. A file that cannot be checked or listed stays."""
    dropped = []
    for entry in tree_entries:
        facts, _, path = entry.partition("\t")
        (mode, _, blob), file = facts.split(" "), kept / path
        with suppress(OSError):
            if resolved(file) == file and _has_mode(file, int(mode, 8)):
                permissions = _permissions(file)
                if _is_blob(file, blob):
                    dropped.append(DroppedFile(path, blob, False, permissions))
                elif _is_blob_with_crlf(file, blob):
                    dropped.append(DroppedFile(path, blob, True, permissions))
    try:
        with AtomicFile(_list_beside(kept)) as listing:
            listing.write(json.dumps(dropped).encode())
            listing.put_in_place()
    except OSError:
        return
    for each in dropped:
        with suppress(OSError):
            (kept / each.path).unlink()
            os.removedirs((kept / each.path).parent)  # This stops at the first folder that holds anything.


def checked_out_otherwise(kept: Path, folder: Path) -> list[DroppedFile]:
    """The dropped files that the fresh checkout in `folder` does not have as they were."""
    try:
        dropped = [DroppedFile(*each) for each in json.loads(_list_beside(kept).read_bytes())]
    except (FileNotFoundError, ValueError):
        return []
    return [
        each
        for each in dropped
        if resolved(file := folder / each.path) == file
        and (not file.exists() or (file.is_file() and not _is_as_it_was(file, each)))
    ]


def rewrite(folder: Path, dropped: DroppedFile, blob: bytes) -> None:
    file = folder / dropped.path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(blob.replace(b"\n", b"\r\n") if dropped.has_crlf else blob)
    if dropped.permissions != _permissions(file):
        file.chmod(dropped.permissions)


def forget_dropped(kept: Path) -> None:
    _list_beside(kept).unlink(missing_ok=True)


def move_back(kept: Path, folder: Path) -> None:
    """Put everything in `kept` in place of what a fresh checkout has under the same name.

    A restore cannot be tried again from here, so all that can be moved is moved before an error is raised.
    """
    errors = []
    for old in list(kept.iterdir()):
        try:
            _move_over(old, folder / old.name)
        except OSError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    kept.rmdir()


def _move_over(old: Path, new: Path) -> None:
    if _is_folder(old) and _is_folder(new):
        move_back(old, new)
        return
    if _is_folder(new):
        shutil.rmtree(new)
    elif _is_folder(old) or has_read_only_flag(new):
        with suppress(FileNotFoundError):
            remove_file(new)
    retry_while_held(partial(old.replace, new))


def _list_beside(kept: Path) -> Path:
    return kept.with_name("dropped.json")


def _permissions(file: Path) -> int:
    return stat.S_IMODE(file.stat().st_mode)


def _is_as_it_was(file: Path, dropped: DroppedFile) -> bool:
    has_content = _is_blob_with_crlf if dropped.has_crlf else _is_blob
    return dropped.permissions == _permissions(file) and has_content(file, dropped.blob)


def _has_mode(file: Path, mode: int) -> bool:
    """Windows has no bit for programs, and Python makes one up from the name."""
    found = file.lstat().st_mode
    if not (stat.S_ISREG(found) and stat.S_ISREG(mode) and found & stat.S_IWUSR):
        return False
    return sys.platform == "win32" or not (found ^ mode) & stat.S_IXUSR


def _is_blob(file: Path, blob: str) -> bool:
    digest = hashlib.new(_hash_name(blob), b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as content:
        return hashlib.file_digest(content, lambda: digest).hexdigest() == blob


def _is_blob_with_crlf(file: Path, blob: str) -> bool:
    """Git for Windows checks text out in this way, unless it is told not to."""
    if file.stat().st_size > MAX_EDITABLE_BYTES:
        return False
    content = file.read_bytes()
    stored = content.replace(b"\r\n", b"\n")
    digest = hashlib.new(_hash_name(blob), b"blob %d\0%s" % (len(stored), stored))
    return digest.hexdigest() == blob and stored.replace(b"\n", b"\r\n") == content


def _hash_name(blob: str) -> str:
    return "sha1" if len(blob) == 40 else "sha256"


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and not is_junction(path)
