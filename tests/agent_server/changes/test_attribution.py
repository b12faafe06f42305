"""Undo takes back what the conversation changed, and nothing that anyone else did."""

import asyncio
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from agent_server.changes.snapshot import scan
from agent_server.workspace import watch
from protocol import methods
from protocol.errors import Code, RpcError
from tests.support.agent import Agent, until
from tests.support.history import sent
from tests.support.needs import need_program, not_on_windows
from tests.support.replies import Call, Reply
from tests.support.undoing import concerns, redo, take_back, tracked, tracker_of, tree, turn, undo, undo_of

EDIT = Call("edit", path="a.txt", old_text="one", new_text="two")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or prlimit")


@pytest.fixture(autouse=True)
def a_txt(workspace):
    (workspace / "a.txt").write_bytes(b"one\n")
    return workspace / "a.txt"


@pytest.fixture
async def second(workspace):
    """Another Holdfast process."""
    other = Agent(workspace)
    yield other
    await other.close()


def bash(command):
    return Call("bash", command=command)


def git(folder, *commands):
    for command in commands:
        identity = ["-c", "user.name=T", "-c", "user.email=t@example.com"]
        subprocess.run([need_program("git"), *identity, *command.split()], cwd=folder, check=True)


def meanwhile(work, reply):
    """A reply that comes after the user has done something."""
    return lambda request: (work(), reply)[1]


def changed(chat):
    return [file.path for row in chat.rows("changes") for file in row.files]


@pytest.mark.parametrize("folder", [".", "sub"])
async def test_another_conversations_files_are_named_as_its(
    agent, second, provider, workspace, tmp_path, folder
):
    (workspace / "sub").mkdir()
    (workspace / folder / "b.txt").write_text("b\n")
    waiting, gate = tmp_path / "waiting", tmp_path / "gate"
    provider.script(
        Reply(EDIT, bash(f"touch '{waiting}'; until [ -e '{gate}' ]; do sleep 0.02; done")),
        *turn(
            Call("edit", path="b.txt", old_text="b", new_text="B"),
            Call("write", path="new/b.txt", content="B"),
            bash("echo B > built.txt"),
        ),
        Reply("Done."),
    )
    a, b = await agent.chat(), await second.chat(cwd=workspace / folder)
    started = await a.start()
    await until(waiting.exists)
    await b.say("Task B")
    gate.touch()
    await agent.result(started)
    after = tree(workspace, folders=True)

    plan = await undo(a)
    others = [file for file in plan.files if file.path != "a.txt"]
    assert {(file.concern, file.ticked, file.other_title) for file in others} == {
        ("other_conversation", False, "Task B")
    }
    assert len(others) == 3
    assert tree(workspace, folders=True) == after | {"a.txt": (after["a.txt"][0], b"one\n")}
    await redo(a)
    assert changed(a) == ["a.txt"]
    assert concerns(await undo(b)) == {
        "b.txt": (None, True),
        "new/b.txt": (None, True),
        "built.txt": ("contested", False),
    }


@pytest.mark.parametrize("waits_in", ["approval", "command"])
async def test_what_the_user_made_after_a_crash_is_not_the_turns(agent, provider, workspace, a_txt, waits_in):
    provider.script(Reply(bash("true"), EDIT), Reply(bash("sleep 600")))
    chat = await agent.chat("ask")
    approve = agent.approve

    async def approve_all_but_the_last(question):
        agent.decision = None if question.command == "sleep 600" and waits_in == "approval" else "allow"
        return await approve(question)

    agent.approve = approve_all_but_the_last
    await chat.start()
    await until(
        lambda: len(agent.questions) == 3 and (waits_in == "approval" or chat.rows()[-1].state == "running")
    )
    server = psutil.Process(agent.client.process.pid)
    server.suspend()
    (workspace / "thesis.md").write_text("mine")
    await agent.restart_server()

    assert changed(chat) == ["a.txt"]
    assert concerns(await undo(chat)) == {
        "a.txt": (None, True),
        "thesis.md": ("not_this_conversation", False),
    }
    assert (a_txt.read_text(), (workspace / "thesis.md").read_text()) == ("one\n", "mine")


async def test_a_checkout_between_two_commands_is_not_the_turns(agent, provider, workspace):
    (workspace / "main-only").write_text("main")
    git(workspace, "init -qb main", "add .", "commit -qm main", "checkout -qb other", "rm -q main-only")
    (workspace / "a.txt").write_text("other\n")
    (workspace / "other-only").write_text("other")
    git(workspace, "add .", "commit -qm other", "checkout -q main")
    provider.script(
        Reply(bash("touch first")),
        meanwhile(
            lambda: git(workspace, "checkout -q other"), Reply(bash("touch second; echo more >> a.txt"))
        ),
        Reply("Done."),
    )
    chat = await agent.chat()
    await chat.say()
    assert changed(chat) == ["a.txt", "first", "second"]
    plan = await undo(chat)
    assert {file.path: file.command for file in plan.files if file.ticked} == {
        "first": "touch first",
        "second": "touch second; echo more >> a.txt",
        "a.txt": "touch second; echo more >> a.txt",
    }
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=workspace) == b""


@not_on_windows("way to remove a folder in use")
async def test_a_workspace_that_a_command_removed_comes_back(agent, provider, workspace):
    (workspace / "deep" / "empty").mkdir(parents=True)
    (workspace / "deep" / "b").write_text("b")
    workspace.chmod(0o750)
    before = tree(workspace, folders=True)
    provider.script(*turn(bash('rm -rf "$PWD"')))
    chat = await agent.chat()
    await chat.say()
    await undo(chat)
    assert tree(workspace, folders=True) == before and workspace.stat().st_mode & 0o777 == 0o750


@linux
@pytest.mark.parametrize("restart", [False, True])
async def test_a_full_disk_at_the_turns_end_loses_no_undo(agent, provider, workspace, tmp_path, restart):
    chat = await agent.chat()
    server, before = psutil.Process(agent.client.process.pid), tree(workspace)
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    waiting, gate = tmp_path / "waiting", tmp_path / "gate"
    provider.script(
        *turn(EDIT, bash(f"echo > made; touch {waiting}; until [ -e {gate} ]; do sleep 0.02; done"))
    )
    started = await chat.start()
    await until(waiting.exists)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited[1]))
    gate.touch()
    assert (await agent.result(started)).error.kind == "storage"
    server.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    if restart:
        await agent.restart_server()
    await undo(chat)
    assert tree(workspace) == before


async def test_an_edit_of_which_no_copy_can_be_kept_is_refused(agent, home, provider, a_txt):
    (home / "file-history").touch()
    provider.script(*turn(EDIT))
    await (await agent.chat()).say()
    assert a_txt.read_text() == "one\n" and "could not be undone" in sent(provider.requests[-1])


async def test_a_flood_of_new_files_costs_no_other_change(home, workspace, a_txt, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILES", 20)

    def change():
        a_txt.write_text("two\n")
        for number in range(21):
            (workspace / str(number)).touch()

    [warning], undoing = await tracked(home, workspace, change)
    assert "will not remove the new files" in warning
    assert take_back(undoing) == [] and a_txt.read_text() == "one\n" and len(tree(workspace)) == 22


async def test_edits_are_undone_in_ignored_large_and_outside_files(agent, provider, workspace, tmp_path):
    (workspace / ".gitignore").write_text("ignored\n")
    files = {
        workspace / "ignored": "one",
        workspace / "large": "one" + "x" * (6 << 20),
        tmp_path / "out": "one",
    }
    for file, text in files.items():
        file.write_text(text)
    edits = [Call("edit", path=str(file), old_text="one", new_text="two") for file in files]
    provider.script(*turn(bash("true"), *edits, bash("true")))
    chat = await agent.chat()
    await chat.say()
    assert not chat.rows("notice") and len(changed(chat)) == 3
    await undo(chat)
    assert {file: file.read_text() for file in files} == files


async def test_a_moved_workspace_keeps_its_history_and_rules(agent, provider, workspace, tmp_path):
    provider.script(*turn(EDIT), *turn(EDIT))
    agent.decision = "always"
    chat = await agent.chat("ask")
    await chat.say()
    moved = workspace.rename(tmp_path / "moved").resolve()
    with pytest.raises(RpcError) as refusal:
        await undo(chat)
    assert refusal.value.code == Code.WORKSPACE_GONE and chat.rows("user")

    await chat.call(methods.SESSION_CONFIGURE, cwd=str(moved))
    await agent.restart_server()
    await undo(chat)
    assert (moved / "a.txt").read_text() == "one\n"
    await chat.say()
    assert len(agent.questions) == 1 and (moved / "a.txt").read_text() == "two\n"


async def test_a_folder_keeps_its_rules_while_a_conversation_names_it(agent, provider, workspace, tmp_path):
    async def folders_with_rules():
        return {rule.workspace for rule in (await agent.call(methods.RULE_LIST)).rules}

    provider.script(*turn(EDIT), Reply("Hello."))
    agent.decision = "always"
    chats, moved = [await agent.chat("ask") for _ in range(2)], tmp_path.resolve() / "moved"
    for chat in chats:
        await chat.say()
    workspace.rename(moved)
    for chat, expected in zip(chats, ({str(workspace), str(moved)}, {str(moved)}), strict=True):
        await chat.call(methods.SESSION_CONFIGURE, cwd=str(moved))
        assert await folders_with_rules() == expected


async def test_a_worktree_has_the_rules_of_its_repository(agent, provider, workspace, tmp_path):
    git(workspace, "init -q", "add .", "commit -qm a", f"worktree add -q {tmp_path / 'linked'}")
    shutil.copytree(tmp_path / "linked", tmp_path / "impostor")
    agent.decision = "always"
    for folder, questions in ((workspace, 1), (tmp_path / "linked", 1), (tmp_path / "impostor", 2)):
        provider.script(*turn(EDIT))
        await (await agent.chat("ask", cwd=folder)).say()
        assert len(agent.questions) == questions


async def test_a_fork_can_undo_after_its_original_is_deleted(agent, provider, a_txt):
    provider.script(*turn(EDIT), Reply("Hello."))
    chat = await agent.chat()
    await chat.say()
    await chat.say()
    fork = await agent.open(
        (await chat.call(methods.SESSION_FORK, row_id=chat.rows("user")[1].id)).session_id
    )
    await chat.call(methods.SESSION_DELETE)
    await undo(fork)
    assert a_txt.read_text() == "one\n"


async def test_a_tracked_file_is_covered_though_it_is_ignored(home, workspace):
    (workspace / ".gitignore").write_text("*.lock\nvendor/\n")
    (workspace / "vendor").mkdir()
    files = [workspace / name for name in ("x.lock", "vendor/kept")]
    for file in files:
        file.write_text("old")
    git(workspace, "init -q", "add -f x.lock vendor/kept")
    warnings, undoing = await tracked(home, workspace, lambda: [file.write_text("new") for file in files])
    assert take_back(undoing) == warnings == [] and [file.read_text() for file in files] == ["old", "old"]


async def test_what_cannot_be_restored_is_named_in_the_turn(agent, provider, workspace):
    (workspace / ".gitignore").write_text("*.db\nbuild/\n")
    for name in ("dev.db", "untouched.db", "mine.db", "build/out", "nested/.git/HEAD", "nested/file"):
        (workspace / name).parent.mkdir(parents=True, exist_ok=True)
        (workspace / name).write_text("old")
    provider.script(
        Reply(bash("echo new > dev.db; echo > fresh.db; rm -r nested/.git build")),
        meanwhile(lambda: (workspace / "mine.db").write_text("mine"), Reply("Done.")),
    )
    chat = await agent.chat()
    await chat.say()
    [notice] = chat.rows("notice")
    assert notice.text.endswith("changed: build, dev.db, nested/.git.")
    assert notice.text in (await undo(chat)).not_covered


@not_on_windows("such modes, owners or names")
async def test_folders_modes_and_owners_come_back(agent, provider, workspace):
    for name in ("var/uploads", "private/empty", "opened"):
        (workspace / name).mkdir(parents=True)
    (workspace / "private" / "key").write_text("k")
    for name in ("private", "opened"):
        (workspace / name).chmod(0o700)
    for path in workspace.rglob("*") if os.geteuid() == 0 else ():
        os.chown(path, 1234, 4321)

    def state():
        owners = {path: (path.stat().st_uid, path.stat().st_gid) for path in workspace.rglob("*")}
        return tree(workspace, folders=True), owners

    before = state()
    writes = [Call("write", path=path, content="x") for path in ("var/uploads/x", "made/deep/x")]
    provider.script(*turn(*writes, EDIT, bash("rm -r private; mkdir empty; chmod 755 opened a.txt")))
    chat = await agent.chat()
    await chat.say()
    after = state()
    await undo(chat)
    assert state() == before
    await redo(chat)
    assert state() == after


async def test_the_users_later_changes_to_other_lines_are_kept(agent, provider, a_txt):
    a_txt.write_bytes(b"one\r\n-\r\n\xe9\r\n-\r\nend")
    provider.script(*turn(EDIT))
    chat = await agent.chat()
    await chat.say()
    a_txt.write_bytes(b"two\r\n-\r\n\xe9\r\n-\r\nmy end")
    assert concerns(await undo(chat)) == {"a.txt": ("merged", True)}
    assert a_txt.read_bytes() == b"one\r\n-\r\n\xe9\r\n-\r\nmy end"
    await redo(chat)
    a_txt.write_bytes(b"two, and mine\r\n")
    assert concerns(await undo(chat)) == {"a.txt": ("changed_since", False)}


async def test_the_model_is_told_what_was_put_back(agent, provider):
    provider.script(*turn(EDIT, Call("write", path="b", content="b")), Reply("One."), Reply("Two."))
    chat = await agent.chat()
    await chat.say()
    await undo(chat, agree=lambda file: file.path == "a.txt")
    await redo(chat, agree=lambda file: False)
    await agent.restart_server()
    await chat.say()
    await chat.say()
    told = sent(provider.requests[-1])
    assert told.count("before those turns: a.txt.") == told.count("do not show: b.") == 1
    assert "messages above describe: a.txt." in told


@linux
async def test_commands_do_not_walk_the_workspace(home, workspace, monkeypatch):
    for number in range(5):
        (workspace / f"folder{number}").mkdir()
    tracker, list_folder, listed = tracker_of(home, workspace), scan.list_folder, set()
    async with tracker.command("first", print):
        monkeypatch.setattr(
            scan,
            "list_folder",
            lambda path, *args, **only: listed.add(path) or list_folder(path, *args, **only),
        )
    for number in range(3):
        async with tracker.command("next", print):
            (workspace / "folder0" / "file").write_text(str(number))
            (workspace / ".gitignore").write_text(str(number))
    assert listed == {f"{workspace}/", f"{workspace}/folder0/"}
    await tracker.finish()


@pytest.mark.parametrize("watches", [0, 4])
async def test_without_a_watcher_a_save_between_commands_is_still_the_users(
    home, workspace, a_txt, monkeypatch, watches
):
    """With four watches, the limit is reached during the turn."""
    monkeypatch.setattr(watch, "_system_limit", lambda: watches)
    (workspace / "old").mkdir()
    (workspace / "old" / "inside").write_text("inside")
    (both := workspace / "both").write_bytes(b"1\n-\n-\n2\n")
    await asyncio.sleep(0.06)  # File times are only as fine as the clock's tick.
    tracker = tracker_of(home, workspace)
    async with tracker.command("first", print):
        a_txt.write_text("two\n")
        (workspace / "old").rename(workspace / "new")
        (workspace / "more").mkdir()
    await asyncio.sleep(0.06)
    (workspace / "mine").write_text("mine")
    both.write_bytes(b"mine\n-\n-\n2\n")
    await asyncio.sleep(0.06)
    async with tracker.command("second", print):
        assert tracker._watcher.descriptor < 0
        both.write_bytes(b"mine\n-\n-\nthe command's\n")
    await tracker.finish()
    undoing = undo_of(home, workspace)
    commands = {file.path: file.command for file in undoing.plan()[0]}
    assert (commands["a.txt"], commands["mine"], commands["both"]) == ("first", None, "second")
    assert take_back(undoing) == [] and both.read_bytes() == b"mine\n-\n-\n2\n"
    assert set(tree(workspace)) == {"a.txt", "both", "mine", "old/inside"}
