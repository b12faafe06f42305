import asyncio
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_server import atomic_file
from agent_server.changes import disk
from agent_server.changes.snapshot import listing, opening, scan
from agent_server.store.database import StorageError
from protocol import methods
from protocol.errors import RpcError
from tests.support.agent import until
from tests.support.history import sent
from tests.support.jobs import python
from tests.support.needs import UNDER_WINE, need_program
from tests.support.replies import Call, Reply
from tests.support.request_rules import check_prefix
from tests.support.undoing import redo, take_back, tracked, tree, turn, undo, undo_of


async def test_undo_takes_back_files_and_messages_and_can_be_undone(agent, provider, workspace):
    git = need_program("git")
    for name, text in {
        "a.txt": "one\r\n",
        "gone.txt": "x\n",
        "mine.txt": "m\n",
        ".gitignore": "*.log\n",
    }.items():
        (workspace / name).write_bytes(text.encode())
    for arguments in (["init", "-q"], ["add", "a.txt"]):
        subprocess.run([git, *arguments], cwd=workspace, check=True)
    remove_and_make = (
        'import os; os.remove("gone.txt"); os.makedirs("new/deep"); open("new/deep/n.txt", "w").write("n")'
    )
    provider.script(
        Reply("Hello."),
        *turn(
            Call("edit", path="a.txt", old_text="one", new_text="two"),
            Call("write", path="build.log", content="ignored"),
            Call("bash", command=f"echo m2 > mine.txt; {python(remove_and_make)}"),
        ),
        Reply("Again."),
    )
    chat = await agent.chat()
    await chat.say("First.")
    before = tree(workspace)
    result = await chat.say("Change things.")
    (workspace / "mine.txt").write_text("my own work\n")
    after, rows = tree(workspace), chat.rows()

    assert [(each.path, each.change) for each in rows[-1].files] == [
        ("a.txt", "modified"),
        ("build.log", "added"),
        ("gone.txt", "deleted"),
        ("mine.txt", "modified"),
        ("new/deep/n.txt", "added"),
    ]
    report = await chat.call(methods.TURN_REPORT, turn_id=result.turn_id)
    assert report.files == rows[-1].files and len(report.requests) == 2
    assert (report.files[0].added_lines, report.files[0].removed_lines) == (1, 1)
    assert "+two" in (await chat.call(methods.TURN_DIFF, turn_id=result.turn_id, path="a.txt")).diff

    prompt = chat.rows("user")[1]
    plan = await undo(chat, prompt)
    assert [(each.action, each.concern) for each in plan.files] == [
        ("restore", None),
        ("remove", None),
        ("recreate", "outside_tools"),
        ("restore", "changed_since"),
        ("remove", "outside_tools"),
    ]
    assert tree(workspace) == before | {"mine.txt": after["mine.txt"]}
    assert not (workspace / "new").exists()
    assert [row.text for row in chat.rows()] == ["First.", "Hello."] and chat.control.can_redo
    assert not (await agent.call(methods.SESSION_SEARCH, query="things")).hits
    assert (await chat.call(methods.SESSION_PROMPT, row_id=prompt.id)).text == "Change things."

    await agent.restart_server()
    await redo(chat)
    assert tree(workspace) == after and chat.rows() == rows and not chat.control.can_redo

    await undo(chat, prompt)
    await chat.say("Otherwise.")
    assert "Change things." not in sent(provider.requests[-1]) and not chat.control.can_redo
    check_prefix("openai-chat-completions", provider.requests[0].body, provider.requests[-1].body)
    await chat.assert_same_after_restart()


async def test_undos_stack_and_refuse_a_file_that_changed_after_the_plan(agent, provider, workspace):
    provider.script(*turn(Call("write", path="a", content="1")), *turn(Call("write", path="a", content="2")))
    chat = await agent.chat()
    await chat.say()
    await chat.say()
    first, second = chat.rows("user")
    plan = await chat.call(methods.UNDO_PLAN, row_id=first.id)
    assert (plan.prompts, [(each.action, each.concern) for each in plan.files]) == (2, [("remove", None)])
    (workspace / "a").write_text("typed meanwhile")
    with pytest.raises(RpcError, match="nothing was done"):
        await chat.call(methods.UNDO_APPLY, row_id=first.id, files=plan.files)

    await undo(chat, second, lambda file: True)
    await undo(chat, first)
    assert not chat.rows() and not tree(workspace)
    await redo(chat)
    assert (workspace / "a").read_text() == "1"
    await redo(chat)
    assert (workspace / "a").read_text() == "typed meanwhile" and len(chat.rows("user")) == 2


async def test_a_file_that_was_moved_in_is_not_lost(agent, home, provider, workspace, tmp_path):
    for file in (
        tmp_path / "photo",
        tmp_path / "notes",
        tmp_path / "newer",
        workspace / "own",
        workspace / "old",
    ):
        file.write_text(f"only {file.name}\n")
        os.utime(file, (1e9, 1e9))
    command = f"cd '{tmp_path}'; mv photo notes '{workspace}'; mv newer '{workspace}/old'; cd '{workspace}'"
    provider.script(
        *turn(Call("bash", command=f"{command}; echo more >> notes; mv own renamed")), Reply("Hello.")
    )
    chat = await agent.chat()
    await chat.say()
    plan = await undo(chat, chat.rows("user")[0], lambda file: file.path != "photo")
    assert {each.path: each.concern for each in plan.files} == {
        "photo": "moved_in",
        "old": "moved_in",
        "notes": "outside_tools",  # its times no longer tell
        "own": "outside_tools",
        "renamed": "outside_tools",
    }
    await chat.say()
    assert sorted(tree(workspace)) == ["old", "own", "photo"]
    [saved] = (home / "undone").iterdir()
    with zipfile.ZipFile(saved) as archive:
        assert (archive.read("notes"), archive.read("old")) == (b"only notes\nmore\n", b"only newer\n")


async def test_a_turn_that_only_reads_takes_no_snapshot(agent, home, provider):
    provider.script(*turn(Call("glob", pattern="*")))
    await (await agent.chat()).say()
    assert not (home / "file-history").exists()


@pytest.mark.parametrize("ending", ["crash", "stop"])
async def test_a_turn_that_did_not_finish_can_be_undone(agent, home, provider, workspace, ending):
    provider.script(Reply(Call("bash", command="echo x > made; sleep 600")))
    chat = await agent.chat()
    started = await chat.start()
    made = workspace / "made"
    await until(lambda: made.exists() and made.read_text())
    [log] = (home / "file-history" / "activity").iterdir()
    await until(lambda: log.stat().st_mtime_ns > made.stat().st_ctime_ns)
    await (agent.restart_server() if ending == "crash" else chat.stop(started))
    await undo(chat)
    assert not tree(workspace)


async def test_deleting_a_conversation_deletes_its_copies(agent, home, provider, workspace):
    (workspace / "big").write_bytes(os.urandom(1 << 20))
    provider.script(*turn(Call("bash", command="rm big")))
    chat = await agent.chat()
    await chat.say()
    [copies] = (home / "file-history").glob("*.db")
    assert copies.stat().st_size > 1 << 20
    await chat.call(methods.SESSION_DELETE)
    assert copies.stat().st_size < 100_000


async def test_a_file_that_had_no_copy_is_never_removed(home, workspace, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILE_BYTES", 100)
    (workspace / ".gitignore").write_text("secrets/\n")
    (workspace / "secrets").mkdir()
    (workspace / "secrets" / "key").write_text("only copy")
    (workspace / "large").write_text("x" * 200)
    (workspace / "kept").write_text("kept")
    await asyncio.sleep(0.05)  # File times are only as fine as the clock's tick.

    def change():
        (workspace / ".gitignore").write_text("kept\n")
        (workspace / "large").write_text("small now")

    files, not_covered = (await tracked(home, workspace, change))[1].plan()
    assert [file.path for file in files] == [".gitignore"]
    assert not_covered[0].endswith("changed: large.")


async def test_a_folder_that_was_moved_and_left_a_link_comes_back(home, workspace):
    (workspace / "src").mkdir()
    (workspace / "src" / "a.py").write_text("only copy")
    before = tree(workspace)

    def change():
        (workspace / "src").rename(workspace / "lib")
        (workspace / "src").symlink_to("lib")

    assert take_back((await tracked(home, workspace, change))[1]) == []
    assert tree(workspace) == before


async def test_a_change_of_letter_case_is_taken_back(home, workspace, monkeypatch):
    def lstat_in_any_case(path):
        folder, name = os.path.split(path)
        return status(next((f for f in os.scandir(folder) if f.name.lower() == name.lower()), path))

    status = disk.status_of
    monkeypatch.setattr(disk, "status_of", lstat_in_any_case)
    (workspace / "Readme.md").write_text("only copy")
    before = tree(workspace)
    _, undoing = await tracked(
        home, workspace, lambda: (workspace / "Readme.md").rename(workspace / "README.md")
    )
    assert take_back(undoing) == [] and tree(workspace) == before


async def test_an_ignored_file_that_was_renamed_is_never_removed(home, workspace):
    (workspace / ".gitignore").write_text(".env\n")
    (workspace / ".env").write_text("only copy")
    os.utime(workspace / ".env", (1e9, 1e9))

    def change():
        (workspace / ".env").rename(workspace / "env.old")
        (workspace / "new").write_text("new")

    files, not_covered = (await tracked(home, workspace, change))[1].plan()
    assert {file.path: file.ticked for file in files} == {"env.old": False, "new": True}
    assert not_covered[0].endswith("changed: .env.")


async def test_files_in_a_folder_that_could_not_be_listed_are_never_removed(home, workspace, monkeypatch):
    def list_folder(folder, *args, **options):
        if locked and folder.endswith("locked/"):
            raise PermissionError
        return listing.list_folder(folder, *args, **options)

    (workspace / "locked").mkdir()
    (workspace / "locked" / "a").write_text("only copy")
    locked = [True]
    monkeypatch.setattr(scan, "list_folder", list_folder)
    assert not (await tracked(home, workspace, locked.clear))[1].plan()[0]


async def test_a_file_that_appears_at_the_last_moment_is_not_overwritten(home, workspace):
    (workspace / "a").write_text("old")
    _, undoing = await tracked(home, workspace, (workspace / "a").unlink)
    changes, _ = undoing.prepare(undoing.plan()[0], "undo")
    (workspace / "a").write_text("mine")
    assert undoing.apply(changes, "undo") == ["a: another file has taken its place."]
    assert (workspace / "a").read_text() == "mine"


async def test_a_restored_file_is_on_the_disk_before_it_takes_its_name(home, workspace, monkeypatch):
    file, synced = workspace / "a", []
    file.write_text("old")
    _, undoing = await tracked(home, workspace, file.unlink)
    monkeypatch.setattr(atomic_file, "_sync", lambda fd: synced.append((os.fstat(fd).st_size, file.exists())))
    assert take_back(undoing) == [] and synced[0] == (3, False)


async def test_a_read_only_file_stays_if_it_cannot_be_replaced(home, workspace, monkeypatch):
    def change():
        (workspace / "a").write_text("newer")
        (workspace / "a").chmod(0o444)

    def refuse(_):
        raise PermissionError(13, "Access is denied")

    (workspace / "a").write_text("old")
    _, undoing = await tracked(home, workspace, change)
    changed = tree(workspace)
    changes, _ = undoing.prepare(undoing.plan()[0], "undo")
    monkeypatch.setattr(atomic_file.AtomicFile, "put_in_place", refuse)
    [problem] = undoing.apply(changes, "undo")
    assert "Access is denied" in problem and tree(workspace) == changed


async def test_undo_changes_nothing_if_it_cannot_save_a_file_first(home, workspace):
    _, undoing = await tracked(home, workspace, (workspace / "a").touch)
    (home / "undone").touch()
    with pytest.raises(StorageError):
        take_back(undoing)
    assert (workspace / "a").exists()


async def test_a_workspace_past_the_limit_says_so(home, workspace, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILES", 1)
    (workspace / "a").touch()
    (workspace / "b").touch()
    [warning], undoing = await tracked(home, workspace, (workspace / "a").unlink)
    assert "not what commands change" in warning and undoing.plan()[1][0] == warning


@pytest.mark.parametrize(
    ("limit", "spared"), [("MAX_FILES", "known_status_of"), ("MAX_TOTAL_BYTES", "content_of")]
)
async def test_a_workspace_past_a_limit_is_given_up_early(home, workspace, monkeypatch, limit, spared):
    monkeypatch.setattr(scan, limit, 1)
    monkeypatch.delattr(scan, spared)
    monkeypatch.delattr(opening, "read_whole")
    for name in "ab":
        (workspace / name).write_text(name)
    assert "not what commands change" in (await tracked(home, workspace, lambda: None))[0][0]


async def test_only_changed_files_are_read_again(home, workspace, monkeypatch):
    content, whole, read = scan.content_of, opening.read_whole, []
    monkeypatch.setattr(listing, "SETTLED_NS", 0)
    monkeypatch.setattr(opening, "read_whole", lambda *each: read.append(each[0][-1]) or whole(*each))
    monkeypatch.setattr(scan, "content_of", lambda *each: read.append(each[0][-1]) or content(*each))
    for name in "ab":
        (workspace / name).write_text(name)
    await tracked(home, workspace, lambda: (workspace / "a").write_text("longer"), "first")
    await tracked(home, workspace, lambda: (workspace / "b").write_text("longer"), "second")
    assert sorted(name for name in read if name != ".") == ["a", "a", "b", "b"]


NAMES = st.sampled_from(["a", "b", "a/x", "a/y/z", "b/x", "名 字"])
LINK = [] if UNDER_WINE else ["link"]  # Wine makes none, and can run the rest.
KINDS = st.sampled_from(["one", "two", "executable", *LINK, "removed", "folder", "private folder"])


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(NAMES, KINDS)), st.lists(st.tuples(NAMES, KINDS)))
async def test_any_change_is_put_back_exactly_and_made_again(tmp_path_factory, first, second):
    home, workspace = (tmp_path_factory.mktemp(name).resolve() for name in ("home", "workspace"))

    def make(operations):
        for name, kind in operations:
            path = workspace / name
            for above in path.relative_to(workspace).parents[-2::-1]:
                if (workspace / above).is_symlink() or (workspace / above).is_file():
                    (workspace / above).unlink()
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
            path.parent.mkdir(parents=True, exist_ok=True)
            if kind == "link":
                path.symlink_to("nowhere")
            elif kind.endswith("folder"):
                path.mkdir(0o755 if kind == "folder" else 0o700)
            elif kind != "removed":
                path.write_text(kind)
                path.chmod(0o755 if kind == "executable" else 0o644)

    make(first)
    before = tree(workspace, folders=True)
    _, undoing = await tracked(home, workspace, lambda: make(second))
    after = tree(workspace, folders=True)
    for step, record, expected in (
        (undoing, "undo", before),
        (undo_of(home, workspace, "undo"), "redo", after),
    ):
        assert take_back(step, record) == []
        assert tree(workspace, folders=True) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has names that are not Unicode")
async def test_two_files_whose_names_are_shown_alike_both_go_back(home, workspace):
    files = [workspace / os.fsdecode(name) for name in (b"a\xfe", b"a\xff")]
    for file in files:
        file.write_text("same")
    before = tree(workspace)
    undoing = (await tracked(home, workspace, lambda: [file.unlink() for file in files]))[1]
    assert take_back(undoing) == [] and tree(workspace) == before


@pytest.mark.parametrize("megabytes", [6, 17])
async def test_a_file_that_a_command_grew_past_the_limit_comes_back(home, workspace, megabytes):
    (file := workspace / "a").write_text("small")
    warnings, undoing = await tracked(home, workspace, lambda: os.truncate(file, megabytes << 20))
    assert warnings == take_back(undoing) == [] and file.read_text() == "small"
    [saved] = (home / "undone").iterdir()
    with zipfile.ZipFile(saved) as archive:
        assert archive.read("a") == b"small".ljust(megabytes << 20, b"\0")
    redone, notes = undo_of(home, workspace, "undo").plan()
    assert bool(redone) == (megabytes == 6) != (notes[0] == "a was too large to keep a copy of.")
