import os
import stat
import sys
from types import SimpleNamespace

import pytest

from agent_server import atomic_file
from agent_server.atomic_file import AtomicFile


def test_the_content_is_synced_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    def sync(descriptor):
        status = os.fstat(descriptor)
        synced.append(("folder" if stat.S_ISDIR(status.st_mode) else status.st_size, file.read_text()))

    file, synced = tmp_path / "a", []
    file.write_text("old")
    monkeypatch.setattr(atomic_file, "_sync", sync)
    with AtomicFile(file) as draft:
        draft.write(b"newer")
        assert os.name == "nt" or stat.S_IMODE(draft.path.stat().st_mode) == 0o600
        draft.put_in_place()
    folder = [] if os.name == "nt" else [("folder", "newer")]  # Windows cannot sync one.
    assert synced == [(5, "old"), *folder]


@pytest.mark.parametrize(
    ("platform", "is_refused", "expected"),
    [("linux", False, ["plain"]), ("darwin", False, ["full"]), ("darwin", True, ["full", "plain"])],
)
def test_macos_also_flushes_the_drive_where_it_can(monkeypatch, platform, is_refused, expected):
    def fcntl(descriptor, command):
        syncs.append(command)
        if is_refused:
            raise OSError(45, "Operation not supported")

    syncs = []
    monkeypatch.setattr(atomic_file, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda _: syncs.append("plain"))
    atomic_file._sync(0)
    assert syncs == expected


def test_a_draft_that_is_given_up_leaves_nothing(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    with pytest.raises(KeyboardInterrupt), AtomicFile(folder / "a") as draft:
        draft.write(b"new")
        raise KeyboardInterrupt
    assert not list(folder.iterdir())
