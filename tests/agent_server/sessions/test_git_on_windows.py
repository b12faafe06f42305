"""What git meets on Windows: converted line ends, folders in use and read-only objects. It runs anywhere."""

import asyncio
import os
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from agent_server.sessions import worktrees
from agent_server.workspace.git import kept_files
from protocol import methods
from tests.agent_server.sessions.test_git_safety import in_worktree
from tests.agent_server.sessions.test_review import edit, listed, refused, revert
from tests.support.home import write_config
from tests.support.mcp import SmallServer
from tests.support.replies import Call, Reply
from tests.support.repository import git, numbered, repository, write
from tests.support.undoing import tree, turn, undo


def with_crlf(text):
    return text.replace("\n", "\r\n").encode()


async def test_from_a_prompt_to_a_commit_with_the_settings_of_git_for_windows(
    agent, home, provider, workspace, tmp_path
):
    write(tmp_path, {"gitconfig": "[core]\nautocrlf = true\nsymlinks = false\n"})
    write_config(home, provider, top=SmallServer(tmp_path / "small").table(more='cwd = "."'))
    files = {"Ü b/a.txt": with_crlf(numbered(20)), "same": "1\r\n", "id": "$Id$\n", "both": "1\r\n"}
    repository(workspace, {**files, ".gitattributes": "id ident\n"})
    agent.decision = "allow"
    chat, folder, name = await in_worktree(agent)
    provider.script(
        Reply(Call("read", path="Ü b/a.txt")),
        *turn(
            edit("Ü b/a.txt", "line 2", "two"),
            edit("Ü b/a.txt", "line 18", "needless"),
            Call("write", path="run.sh", content="echo\n"),
        ),
        *turn(Call("bash", command="echo 2 > same")),
    )
    await chat.say()
    await chat.say()
    await undo(chat, chat.rows("user")[1])
    found = await listed(chat, "uncommitted")
    assert {path: file.added_lines for path, file in found.items()} == {"run.sh": 1, "Ü b/a.txt": 2}
    await revert(chat, "Ü b/a.txt", "uncommitted", hunk=1)
    await chat.call(methods.GIT_COMMIT, message="Två", paths=list(found))
    await chat.call(methods.WORKTREE_BRING_IN)
    assert (workspace / "Ü b/a.txt").read_bytes() == with_crlf(numbered(20, l2="two"))
    assert git(workspace, "log", "-1", "--format=%s") == "Två"

    write(folder, {"id": "$Id$\n", "both": "1\r\n2\n"})
    before = tree(folder)
    await agent.call(methods.WORKTREE_REMOVE, name=name)  # The MCP server is still running there.
    assert list(tree(folder.parents[1] / "kept")) == ["both"]
    await agent.call(methods.WORKTREE_RESTORE, name=name)
    assert tree(folder) == before and git(folder, "status", "-s") == " M both"
    provider.script(Reply("Back."))
    await chat.say()
    assert len((tmp_path / "small/starts").read_text().splitlines()) == 2


def test_read_only_objects_are_moved_to_another_drive(tmp_path, monkeypatch):
    def stat_on_two_drives(path, **options):
        found = os.stat(path, **options)  # noqa: PTH116
        return SimpleNamespace(st_dev=found.st_dev + 1) if path == source else found

    source, target = tmp_path / "modules", tmp_path / "kept"
    write(source, {"objects/ab/cd": "unpushed"})
    (source / "objects/ab/cd").chmod(stat.S_IREAD)
    before = tree(source)
    with monkeypatch.context() as drives:
        drives.setattr(Path, "stat", stat_on_two_drives)
        kept_files.move_aside(source, target)
    assert tree(target) == before and not source.exists()


def test_a_helper_that_starts_while_programs_are_listed_does_not_keep_a_worktree(workspace, monkeypatch):
    def list_with_a_new_helper():
        command = [sys._base_executable, "-Sc", "import sys; print(flush=True); sys.stdin.read()"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        helper = helpers.enter_context(subprocess.Popen(command, cwd=workspace, **pipes))
        helper.stdout.readline()
        return [psutil.Process(helper.pid)]

    monkeypatch.setattr(psutil, "process_iter", list_with_a_new_helper)
    with ExitStack() as helpers:
        assert worktrees._program_in(workspace) is None


async def test_line_ends_that_git_refuses_to_add_do_not_keep_a_worktree(agent, workspace):
    repository(workspace, {"a": "1\n"})
    for key in ("core.autocrlf", "core.safecrlf"):
        git(workspace, "config", key, "true")
    _, folder, name = await in_worktree(agent)
    write(folder, {"a": "1\n", "new": "1\n", "mixed": "1\r\n2\n"})
    before = tree(folder)
    await agent.call(methods.WORKTREE_REMOVE, name=name)
    await agent.call(methods.WORKTREE_RESTORE, name=name)
    assert tree(folder) == before


async def test_a_program_that_takes_over_from_an_ending_one_keeps_a_worktree(agent, workspace):
    repository(workspace, {"a": "1\n"})
    _, folder, name = await in_worktree(agent)

    def start_program():
        command = [sys._base_executable, "-Sc", "import sys; sys.stdin.read()"]
        return subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE)

    async def hand_over():
        await asyncio.sleep(1)
        programs.enter_context(start_program())
        await asyncio.sleep(0.5)
        first.communicate()

    with ExitStack() as programs:
        first = programs.enter_context(start_program())
        handing_over = asyncio.create_task(hand_over())
        with refused("is running in this worktree"):
            await agent.call(methods.WORKTREE_REMOVE, name=name)
        await handing_over


def test_a_file_in_use_does_not_keep_the_others_from_coming_back(tmp_path, monkeypatch):
    def replace_unless_in_use(path, target):
        if path.name == "open.db":
            raise PermissionError(f"{path} is in use")
        return replace(path, target)

    kept, folder, replace = tmp_path / "kept", tmp_path / "checkout", Path.replace
    write(kept, dict.fromkeys(["a/open.db", "a/notes", "b/open.db", "b/notes"], "mine"))
    write(folder, {"a/same": "1", "b/same": "1"})
    monkeypatch.setattr(Path, "replace", replace_unless_in_use)
    with pytest.raises(PermissionError, match="in use"):
        kept_files.move_back(kept, folder)
    assert sorted(tree(kept)) == ["a/open.db", "b/open.db"]
    assert sorted(tree(folder)) == ["a/notes", "a/same", "b/notes", "b/same"]
