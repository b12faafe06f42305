import stat

import pytest

from agent_server.file_removal import remove_tree
from tests.support.undoing import take_back, tracked, tree


@pytest.fixture
def loan(put, tmp_path, workspace):
    """It has a read-only file of its own, and a link to one in the workspace."""
    put(tmp_path / "loan/objects/own").chmod(stat.S_IREAD)
    put("对象").chmod(stat.S_IREAD)
    (tmp_path / "loan/objects/链接").hardlink_to(workspace / "对象")
    return tmp_path / "loan"


def test_ending_a_loan_leaves_the_users_objects_read_only(loan, workspace):
    before = tree(workspace)
    remove_tree(loan)
    assert tree(workspace) == before and not (loan / "objects/own").exists()


def test_a_read_only_link_is_removed(loan):
    remove_tree(loan)
    assert not loan.exists()


async def test_undo_removes_and_replaces_what_a_command_made_read_only(home, put, workspace):
    def change():
        for name in ("changed", "made"):
            put(name, "new").chmod(stat.S_IREAD)

    put("changed", "older")
    before = tree(workspace)
    assert take_back((await tracked(home, workspace, change))[1]) == []
    assert tree(workspace) == before
