import os
import stat

import pytest

from agent_server.atomic_file import AtomicFile


def test_the_content_is_synced_before_the_rename_and_the_folder_after(tmp_path, monkeypatch):
    def fsync(descriptor):
        status = os.fstat(descriptor)
        synced.append(("folder" if stat.S_ISDIR(status.st_mode) else status.st_size, file.read_text()))

    file, synced = tmp_path / "a", []
    file.write_text("old")
    monkeypatch.setattr(os, "fsync", fsync)
    with AtomicFile(file) as draft:
        draft.write(b"newer")
        assert os.name == "nt" or stat.S_IMODE(draft.path.stat().st_mode) == 0o600
        draft.put_in_place()
    folder = [] if os.name == "nt" else [("folder", "newer")]  # Windows cannot sync one.
    assert synced == [(5, "old"), *folder]


def test_a_draft_that_is_given_up_leaves_nothing(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    with pytest.raises(KeyboardInterrupt), AtomicFile(folder / "a") as draft:
        draft.write(b"new")
        raise KeyboardInterrupt
    assert not list(folder.iterdir())
