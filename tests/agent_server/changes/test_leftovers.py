"""The temporary file that a crash leaves beside an edited or restored file is removed."""

import pytest

from agent_server.atomic_file import AtomicFile
from agent_server.changes.recorder import Recorder
from agent_server.workspace.file_writing import Rewrite
from tests.support.undoing import checkout_of, take_back, tracked, tracker_of, tree


def half_write(target, content):
    AtomicFile(target).write(content)


@pytest.mark.parametrize("written", [b"KEY=new\n", b"KEY"])
async def test_what_an_edit_left_is_removed_and_nothing_else(home, workspace, written):
    target = workspace / "settings" / ".env"
    target.parent.mkdir()
    target.write_bytes(b"KEY=old\n")
    half_write(target, b"another conversation's")
    half_write(target, b"")
    before = tree(workspace)

    crashed = Recorder(checkout_of(home, workspace), "c", "t", 0)
    crashed.keep_edits([Rewrite(target, b"KEY=old\n", b"KEY=new\n")], 0, lambda: None)
    half_write(target, written)
    await tracker_of(home, workspace).finish(after_crash=True)

    assert tree(workspace) == before


async def test_what_an_undo_left_is_removed_by_the_next_try(home, workspace):
    target = workspace / "a"
    target.write_bytes(b"old\n")
    before = tree(workspace)
    _, undoing = await tracked(home, workspace, lambda: target.write_bytes(b"changed\n"))
    half_write(target, b"old\n")

    assert take_back(undoing) == [] and tree(workspace) == before
