"""Review, revert, commits and worktrees, through a real server and real git."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from protocol import methods
from protocol.errors import RpcError
from tests.support.agent import until
from tests.support.history import sent
from tests.support.jobs import SLEEP, python
from tests.support.needs import UNDER_WINE
from tests.support.programs import stand_in
from tests.support.replies import Call, Reply
from tests.support.repository import bare_remote, commit_all, git, numbered, repository, script, write
from tests.support.undoing import redo, tree, turn, undo

ODD_NAMES = ["-rf", "[a] b", "中文"]
if sys.platform != "win32":
    ODD_NAMES += ['a b\n"c"', ":(top)*"]
NOT_UNICODE = (
    {"\\xff": "\udcff", "\\xfe": "\udcfe"} if sys.platform == "linux" else {}
)  # by how they are shown


def trap_in(folder):
    """A script that notes that it ran. Git reads a backslash as an escape, so its path has none."""
    return script(folder / "trap", f"echo ran $0 $@ >> '{folder.as_posix()}/ran'; cat").as_posix()


async def listed(chat, scope="conversation"):
    return {file.path: file for file in (await chat.call(methods.REVIEW_LIST, scope=scope)).files}


async def revert(chat, path, scope="conversation", hunk=None):
    shown = (await listed(chat, scope))[path].fingerprint
    return await chat.call(methods.REVIEW_REVERT, scope=scope, path=path, fingerprint=shown, hunk=hunk)


def refused(words):
    return pytest.raises(RpcError, match=words)


def edit(path, old, new):
    return Call("edit", path=path, old_text=f"{old}\n", new_text=f"{new}\n")


async def test_turns_are_reviewed_and_reverted_without_git(agent, provider, workspace):
    write(workspace, {"a.txt": numbered(40), "moved": "same\n"})
    move = python('import os; os.rename("moved", "there")')
    provider.script(
        Reply(Call("read", path="a.txt")),
        *turn(edit("a.txt", "line 2", "two"), edit("a.txt", "line 20", "twenty")),
        *turn(Call("write", path="new.txt", content="new\n"), Call("bash", command=move)),
        Reply("Seen."),
    )
    chat = await agent.chat()
    await chat.say()
    await chat.say()
    assert list(await listed(chat, "turn")) == ["new.txt", "there"]
    stale = await listed(chat)
    assert (stale["a.txt"].added_lines, stale["there"].change, stale["there"].old_path) == (
        2,
        "renamed",
        "moved",
    )
    with refused("not in a git repository"):
        await listed(chat, "uncommitted")

    write(workspace, {"a.txt": numbered(40, l2="two", l20="twenty", l35="mine")})
    with refused("changed since it was shown"):
        await chat.call(methods.REVIEW_REVERT, path="a.txt", fingerprint=stale["a.txt"].fingerprint)
    assert len((await chat.call(methods.REVIEW_DIFF, path="a.txt")).hunks) == 2
    with refused("no hunk 2"):
        await revert(chat, "a.txt", hunk=2)
    reverted = await revert(chat, "a.txt", hunk=1)
    assert (workspace / "a.txt").read_text() == numbered(40, l2="two", l35="mine")
    await chat.call(methods.REVIEW_TAKE_BACK, revert_id=reverted.revert_id)
    assert (await listed(chat))["a.txt"].added_lines == 2
    for path in ("a.txt", "new.txt", "there"):
        await revert(chat, path)
    assert {name: data for name, (_, data) in tree(workspace).items()} == {
        "a.txt": numbered(40, l35="mine").encode(),
        "moved": b"same\n",
    }
    assert not await listed(chat) and len(chat.rows("user")) == 2
    assert ("new.txt",) in [each.paths for each in (await agent.call(methods.SAVED_LIST)).saved]
    comment = {"firstLine": 3, "lastLine": 4, "code": "line 3\nline 4", "text": "Why?"}
    await chat.say("", attachments=[{"path": "a.txt", "comment": comment}])
    assert "reverted the change at line 20 of a.txt" in sent(provider.requests[-1])
    assert chat.rows("user")[-1].text == "Comment on a.txt:3-4\n> line 3\n> line 4\nWhy?"


async def test_undo_and_redo_stay_true_beside_reverts(agent, provider, workspace):
    write(workspace, {"a.txt": numbered(40)})
    edits = edit("a.txt", "line 2", "two"), edit("a.txt", "line 20", "twenty")
    provider.script(Reply(Call("read", path="a.txt")), *turn(*edits, Call("write", path="b", content="b\n")))
    provider.script(Reply("Seen."))
    chat = await agent.chat()
    await chat.say()
    await revert(chat, "a.txt", hunk=0)
    await undo(chat, agree=lambda file: file.ticked and file.path == "a.txt")
    assert (workspace / "a.txt").read_text() == numbered(40)
    await redo(chat, agree=lambda file: False)
    (card,) = chat.rows("changes")
    assert ([file.path for file in card.files], card.file_count) == (["b"], 1)
    assert list(await listed(chat)) == ["b"]
    await chat.say()
    assert "stay undone, so they lack changes that the messages above describe: a.txt" in sent(
        provider.requests[-1]
    )


async def test_every_kind_of_file_is_listed_and_reverted_or_explained(agent, workspace, tmp_path):
    odd = [*ODD_NAMES, *NOT_UNICODE.values()]
    wide = "" if UNDER_WINE else "*.u16 working-tree-encoding=UTF-16LE-BOM\n"  # That git has no iconv.
    links = [] if UNDER_WINE else [workspace / "link"]  # Wine makes none, and can run the rest.
    repository(workspace, {".gitattributes": f"*.bat eol=crlf\n{wide}"})
    git(workspace, "config", "core.symlinks", "true")  # Git for Windows turns it off.
    commit_all(repository(workspace / "sub"), {"s": "1"})
    files = {"old": numbered(20), "run": "x", "p.png": b"\0one", "data": b"\0", "gone.bat": "a\r\n"}
    files |= {"w.bat": "a\r\nb\r\n", "t.u16": "\ufeffa\n".encode("utf-16-le"), **dict.fromkeys(odd, "1\n")}
    for link in links:
        link.symlink_to("old")
    commit_all(workspace, files)
    clean = {
        name: each for name, each in tree(workspace).items() if ".git/" not in name and "sub/" not in name
    }
    git(workspace, "mv", "old", "new")
    write(workspace, {"new": numbered(21), "p.png": b"\0two", "data": b"\0\0", "w.bat": "a\r\nB\r\n"})
    write(workspace, {"t.u16": "\ufeffa\nb\n".encode("utf-16-le"), **dict.fromkeys(odd, "2\n")})
    (workspace / "run").chmod(0o755)
    (workspace / "gone.bat").unlink()
    for link in links:
        link.unlink()
        link.symlink_to(tmp_path)
    commit_all(workspace / "sub", {"s": "2"})
    git(workspace, "checkout", "-q", "--detach")
    chat = await agent.chat()
    found = await listed(chat, "uncommitted")
    assert (found["new"].old_path, found["new"].added_lines) == ("old", 1)
    assert "run" not in found if sys.platform == "win32" else found["run"].modes == (0o644, 0o755)
    assert [found[name].kind for name in ("p.png", "data", "sub")] == ["image", "binary", "submodule"]
    assert all(found[link.name].kind == "link" for link in links)
    assert {found[name].added_lines for name in ("w.bat", "t.u16", *NOT_UNICODE)} == {1}
    assert (await chat.call(methods.REVIEW_DIFF, scope="uncommitted", path="p.png")).new == "AHR3bw=="
    with refused("repository of its own"):
        await revert(chat, "sub", "uncommitted")
    for path, file in found.items():
        if path != "sub":
            await chat.call(
                methods.REVIEW_REVERT, scope="uncommitted", path=path, fingerprint=file.fingerprint
            )
    assert {
        name: each for name, each in tree(workspace).items() if ".git/" not in name and "sub/" not in name
    } == clean

    git(workspace, "reset", "-q")
    write(workspace, {**dict.fromkeys(odd, "3\n"), "left": "out"})
    (workspace / "old").rename(workspace / "moved")
    await chat.call(
        methods.GIT_COMMIT, message="Odd", paths=list((await listed(chat, "uncommitted")).keys() - {"left"})
    )
    assert git(workspace, "status", "--porcelain") == "?? left"
    assert (await agent.call(methods.GIT_STATUS, cwd=str(workspace))).branch is None
    with refused("Create a branch"):
        await chat.call(methods.GIT_PUSH)


async def test_looking_runs_nothing_that_the_config_names_and_takes_no_lock(agent, workspace, tmp_path):
    repository(
        workspace,
        {"a.txt": "1\n", "b.dat": "1\n", "same": "1\n", ".gitattributes": "*.dat filter=f\n* diff=d\n"},
    )
    commit_all(repository(workspace / "sub"), {"s": "1", ".gitattributes": "* filter=g\n"})
    commit_all(workspace)
    trap = trap_in(tmp_path)
    script(workspace / ".git/hooks/post-index-change", trap)
    keys = "core.fsmonitor filter.f.clean filter.f.smudge filter.f.process diff.external diff.d.textconv"
    for key in keys.split():
        git(workspace, "config", key, trap)
    git(workspace / "sub", "config", "filter.g.clean", trap)
    write(workspace, {"a.txt": "2\n", "b.dat": "2\n", "same": "1\n", "sub/s": "2"})
    before = tree(workspace / ".git")
    chat = await agent.chat()
    for scope in ("uncommitted", "branch"):
        assert {path: f.kind for path, f in (await listed(chat, scope)).items()} == {
            "a.txt": "text",
            "b.dat": "filtered",
        }
        await chat.call(methods.REVIEW_DIFF, scope=scope, path="a.txt")
    assert (await agent.call(methods.GIT_STATUS, cwd=str(workspace))).changed == 2
    assert not (tmp_path / "ran").exists() and tree(workspace / ".git") == before


async def test_commit_branch_push_and_pull_request(agent, provider, workspace, tmp_path, monkeypatch):
    gh = stand_in(
        tmp_path / "bin/gh", 'import sys; print(*sys.argv[1:]); print("https://example.com/pull/1")'
    )
    monkeypatch.setenv("PATH", f"{gh.parent}{os.pathsep}{os.environ['PATH']}")
    write(
        repository(workspace), {"app/a": "1\n", "app/.env": "TOKEN=hush\n", "app/staged": "1\n", "top": "1"}
    )
    git(workspace, "add", "app/staged")
    chat = await agent.chat(cwd=workspace / "app")
    assert (
        list(await listed(chat, "uncommitted"))
        == list(await listed(chat, "branch"))
        == [".env", "a", "staged"]
    )
    provider.script(Reply("```\nAdd a\n```"))
    assert (await chat.call(methods.GIT_DRAFT_MESSAGE, paths=["a", ".env"])).message == "Add a"
    assert "+1" in sent(provider.requests[-1]) and "hush" not in sent(provider.requests[-1])

    before, hook = (
        git(workspace, "status", "--porcelain"),
        script(workspace / ".git/hooks/pre-commit", "echo Lint failed; exit 1"),
    )
    with refused("Lint failed"):
        await chat.call(methods.GIT_COMMIT, message="Add a", paths=["a"])
    hook.unlink()
    git(workspace, "config", "user.name", "")
    with refused("empty ident name"):
        await chat.call(methods.GIT_COMMIT, message="Add a", paths=["a"])
    assert git(workspace, "status", "--porcelain") == before
    git(workspace, "config", "user.name", "Tester")
    await chat.call(methods.GIT_COMMIT, message="#1 Add a", paths=["a"])
    assert git(workspace, "log", "--format=%s", "--name-only").split("\n") == ["#1 Add a", "", "app/a"]
    assert git(workspace, "diff", "--cached", "--name-only") == "app/staged"

    with refused("no remote"):
        await chat.call(methods.GIT_PUSH)
    with refused("cannot be a branch's name"):
        await chat.call(methods.GIT_BRANCH, name="two words")
    remote = bare_remote(workspace, tmp_path / "remote.git")
    await chat.call(methods.GIT_BRANCH, name=" topic ")
    await chat.call(methods.GIT_COMMIT, message="More", paths=["staged"])
    assert list(await listed(chat, "branch")) == [".env", "staged"]
    hook = script(remote / "hooks/pre-receive", "echo Not today; exit 1")
    with refused("remote: Not today"):
        await chat.call(methods.GIT_PUSH)
    hook.unlink()
    opened = await chat.call(methods.GIT_PULL_REQUEST)
    assert opened.url == "https://example.com/pull/1" and "pr create --fill" in opened.output
    assert git(remote, "rev-parse", "topic") == git(workspace, "rev-parse", "HEAD")


async def test_a_merge_in_progress_is_shown_and_committed_whole(agent, workspace):
    repository(workspace, {"a": "1\n", "b": "1\n"})
    git(workspace, "switch", "-qc", "other")
    commit_all(workspace, {"a": "other\n", "b": "2\n"})
    git(workspace, "switch", "-q", "main")
    commit_all(workspace, {"a": "main\n"})
    git(workspace, "merge", "other", check=False)
    chat = await agent.chat()
    assert (await agent.call(methods.GIT_STATUS, cwd=str(workspace))).operation == "merge"
    assert {path: f.conflicted for path, f in (await listed(chat, "uncommitted")).items()} == {
        "a": True,
        "b": False,
    }
    with refused("merge conflict"):
        await revert(chat, "a", "uncommitted")
    with refused("Also choose: b"):
        await chat.call(methods.GIT_COMMIT, message="Merge", paths=["a"])
    with refused("conflict markers"):
        await chat.call(methods.GIT_COMMIT, message="Merge", paths=["a", "b"])
    write(workspace, {"a": "main\n"})
    await chat.call(methods.GIT_COMMIT, message="Merge", paths=list(await listed(chat, "uncommitted")))
    assert len(git(workspace, "log", "-1", "--format=%p").split()) == 2 and not git(workspace, "status", "-s")


async def test_a_worktree_is_made_merged_removed_and_restored(agent, provider, workspace):
    repository(workspace)
    with refused("has none yet"):
        await agent.chat(worktree=True)
    ignores = {".gitignore": ".env\n*.log\n", ".worktreeinclude": ".env\nnotes\n"}
    commit_all(workspace, {"a": "1\n", "b": "1\n", "c": "1\n", **ignores})
    write(workspace, {".env": "KEY=1\n", "x.log": "", "notes": ""})
    chat = await agent.chat("edit", worktree=True)
    info = chat.mirror.snapshot.info
    folder = Path(info.cwd)
    assert info.main_cwd == str(workspace)
    assert {each.name for each in folder.iterdir()} == {".git", ".env", "a", "b", "c", *ignores}
    (name,) = (each.name for each in (await agent.call(methods.WORKTREE_LIST)).worktrees)

    agent.decision = None
    provider.script(
        Reply(Call("read", path="a")), Reply(edit("a", "1", "work")), Reply(Call("bash", command="touch z"))
    )
    running = await chat.start()
    await until(lambda: agent.questions)
    assert [question.tool for question in agent.questions] == ["bash"]  # Its files are not Holdfast's own.
    with refused("is working in this worktree"):
        await agent.call(methods.WORKTREE_REMOVE, name=name)
    await chat.stop(running)
    with refused("uncommitted"):
        await chat.call(methods.WORKTREE_BRING_IN)
    await chat.call(methods.GIT_COMMIT, message="Work", paths=["a"])
    assert list(await listed(chat, "branch")) == ["a"]

    commit_all(workspace, {"a": "main\n"})
    before = git(workspace, "rev-parse", "HEAD"), git(workspace, "status", "-s")
    assert (await chat.call(methods.WORKTREE_BRING_IN)).conflicts == ("a",)
    assert (git(workspace, "rev-parse", "HEAD"), git(workspace, "status", "-s")) == before
    commit_all(workspace, {"a": "1\n"})
    write(workspace, {"a": "unsaved\n", "b": "staged\n"})
    git(workspace, "add", "b")
    with refused("would be overwritten"):
        await chat.call(methods.WORKTREE_BRING_IN)
    write(workspace, {"a": "1\n"})
    git(workspace, "update-index", "-q", "--refresh")
    assert (await chat.call(methods.WORKTREE_BRING_IN)).commits == 1
    assert (workspace / "a").read_text() == "work\n" and git(workspace, "status", "-s") == "M  b"

    write(folder, {"a": "staged\n"})
    git(folder, "add", "a")
    git(folder, "update-index", "--assume-unchanged", "c")
    write(
        folder, {"a": "then changed\n", "c": "hidden\n", "deep/new": b"\0", ".env": "KEY=2\n", "y.log": "y"}
    )
    (folder / "b").unlink()
    files = tree(folder)
    program = sys._base_executable  # On Windows, a virtual environment's Python is two processes.
    with subprocess.Popen([program, "-c", "input()"], cwd=folder, stdin=subprocess.PIPE) as shell:
        with refused(f"process {shell.pid}"):
            await agent.call(methods.WORKTREE_REMOVE, name=name)
        shell.communicate(b"\n")
    agent.decision = "allow"
    provider.script(*turn(Call("bash", command=python(SLEEP), background=True)))
    await chat.say()
    with refused("is working in this worktree"):
        await agent.call(methods.WORKTREE_REMOVE, name=name)
    await chat.call(methods.JOB_STOP, id=1)
    await agent.call(methods.WORKTREE_REMOVE, name=name)
    assert (
        not folder.exists() and git(workspace, "show", f"refs/holdfast/worktrees/{name}:a") == "then changed"
    )
    await agent.call(methods.WORKTREE_RESTORE, name=name)
    assert tree(folder) == files
    assert git(folder, "status", "-sb").split("\n") == [
        f"## holdfast/{name}",
        "MM a",
        " D b",
        " M c",
        "?? deep/",
    ]


async def test_without_git_the_rest_still_works(agent, provider, workspace, monkeypatch):
    repository(workspace, {"a": "1\n"})
    monkeypatch.setenv("PATH", "")
    provider.script(*turn(Call("write", path="b", content="b\n")))
    chat = await agent.chat()
    await chat.say()
    assert "not installed" in (await agent.call(methods.GIT_STATUS, cwd=str(workspace))).problem
    (summary,) = (await agent.call(methods.REVIEW_SUMMARIES, session_ids=[chat.id])).summaries
    assert (summary.added_lines, summary.branch) == (1, None)
    assert (await chat.call(methods.FILE_READ, path="b")).content == "b\n"
    with refused("cannot be opened"):
        await chat.call(methods.FILE_READ, path="missing")
