"""Undo gives back the exact files where git's objects have stood in for copies."""

import asyncio
import os
import random
import shutil
import subprocess
import sys
import time

import pytest

from agent_server.changes.recorder import Recorder
from agent_server.changes.snapshot import head_start, listing, opening, scan
from agent_server.processes.shell import find_shell
from agent_server.store.database import StorageError
from agent_server.store.file_history import loans_folder, open_history
from agent_server.workspace import watch
from agent_server.workspace.file_reading import fingerprint
from tests.support.needs import UNDER_WINE, need_program, not_on_windows
from tests.support.programs import stand_in
from tests.support.repository import SWAPPING
from tests.support.undoing import checkout_of, take_back, tracked, tracker_of, tree, undo_of
from tests.support.wine_shell import run_in_linux_bash

FILES = "mkdir -p d/e; for f in a b c d/x d/e/y; do echo text of $f > $f; done"
COMMIT = "git add -A; git commit -qm m"
REPOSITORY = f"git init -q; {FILES}; {COMMIT}"
OVERWRITE = (
    "find . -name .git -prune -o -type f -print0 | xargs -0 sh -c 'for f; do echo x >> \"$f\"; done' -"
)


@pytest.fixture(autouse=True)
def borrowing_for_any_size(monkeypatch):
    need_program("git")
    monkeypatch.setattr(opening, "BORROW_FROM_FILES", 1)
    monkeypatch.setattr(opening, "VOUCHED_FROM_FILES", 1)
    monkeypatch.setattr(opening, "COMPARE_FROM_FILES", 1)
    monkeypatch.setattr(head_start, "FROM_INDEX_BYTES", 1)
    monkeypatch.setattr(listing, "SETTLED_NS", 0)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "T")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "t@example.com")


def shell(command, folder):
    script = f"set -e; {command}"
    if UNDER_WINE:
        run_in_linux_bash(script, folder)
    else:
        line = f"{script}\0".encode()
        subprocess.run(find_shell().argv, input=line, cwd=folder, check=True, capture_output=True)
    time.sleep(0.02 if sys.platform == "win32" else 0.011)  # File times are only as fine as the clock's tick.


def files(folder):
    return {
        path: (state, (folder / path).lstat().st_uid)
        for path, state in tree(folder, folders=True).items()
        if ".git" not in path.split("/")
    }


def copied(home, workspace):
    """The names of the files whose present content the file history has."""
    with open_history(checkout_of(home, workspace).history_file) as history:
        kept = history.content_sizes()
    return {
        name
        for name, ((_, data), _) in files(workspace).items()
        if type(data) is bytes and fingerprint(data) in kept
    }


async def check_undo(home, workspace, command, turn_id="t"):
    """Returns the files that had copies when the command began, and what the turn warned of."""
    before, had_copies = files(workspace), set()

    def change():
        had_copies.update(copied(home, workspace))
        shell(command, workspace)
        assert files(workspace) != before

    warnings, undoing = await tracked(home, workspace, change, turn_id)
    assert take_back(undoing, f"undo-{turn_id}") == [] and files(workspace) == before
    assert not list(loans_folder(home).glob("*"))
    return had_copies, warnings


WIDE = "binary" if UNDER_WINE else "working-tree-encoding=UTF-16LE"  # That git has no iconv.
# These filters are named `lfs`, since with any other name every file is read, whatever the attributes say.
CONVERTED = rf"""git init -q
for way in clean smudge; do git config filter.lfs.$way ': > ../ran; {SWAPPING}'; done
printf 'rot filter=lfs\nid ident\nwide {WIDE}\n*.txt text\ncrlf.txt eol=crlf\n' > $1
printf 'same\n' > rot; printf '$Id: anything $\n' > id; printf 'w\0\n\0' > wide
printf 'plain\r\n\n' > plain
printf 'a\r\nb\r\n' > crlf.txt; printf 'a\r\nc\n' > mixed.txt; printf 'a\nd\n' > lf.txt
touch -t 200001010000 *; git add -A; git commit -qm m
git config core.fsmonitor ': > ../ran'; rm ../ran"""


@pytest.mark.parametrize("attributes", [".gitattributes", ".git/info/attributes"])
async def test_files_that_differ_from_their_blobs_come_back_exactly(home, workspace, attributes):
    shell(CONVERTED.replace("$1", attributes), workspace)
    data = tree(workspace / ".git", folders=True)
    differing = {"rot", "id", "mixed.txt"} | (set() if UNDER_WINE else {"wide"})
    assert await check_undo(home, workspace, OVERWRITE) == (differing, [])
    assert not (workspace.parent / "ran").exists() and tree(workspace / ".git", folders=True) == data


async def test_below_the_size_at_which_git_is_believed_removed_settings_lose_nothing(
    home, workspace, monkeypatch
):
    monkeypatch.setattr(opening, "VOUCHED_FROM_FILES", 100)
    shell(CONVERTED.replace("$1", ".git/info/attributes"), workspace)
    shell("rm .git/info/attributes; git config --remove-section filter.lfs", workspace)
    differing = {"rot", "id", "mixed.txt"} | (set() if UNDER_WINE else {"wide"})
    assert await check_undo(home, workspace, OVERWRITE) == (differing, [])


@pytest.mark.parametrize("vouched_from", [1, 100])
async def test_a_file_too_large_to_copy_comes_back_from_its_blob(home, workspace, monkeypatch, vouched_from):
    monkeypatch.setattr(opening, "VOUCHED_FROM_FILES", vouched_from)
    (workspace / "large").write_bytes(bytes(scan.MAX_FILE_BYTES + 1))
    shell(REPOSITORY, workspace)
    assert await check_undo(home, workspace, "rm large") == (set(), [])


FILTERED = f"""git init -q
for way in clean smudge; do git config filter.lfs.$way '{SWAPPING}'; done
mkdir d; echo 'rot filter=lfs' > .gitattributes; echo same > d/rot; touch -t 200001010000 d/rot
git add -A; git commit -qm m"""
UNFILTERED = f"{FILTERED}; git rm -q .gitattributes; git commit -qm m"
SUBMODULE = f"""git init -q ../up; (cd ../up; echo up > u; {COMMIT}); {REPOSITORY}
git -c protocol.file.allow=always submodule -q add ../up sub"""

STATES = {
    "attributes that only the index has": (f"{FILTERED}; git sparse-checkout set --no-cone d/", {"d/rot"}),
    "attributes that were edited": (f"{FILTERED}; echo > .gitattributes", {".gitattributes", "d/rot"}),
    "a filter that no longer applies": (f"{UNFILTERED}; git config filter.rot.clean cat", {"d/rot"}),
    "a file that LFS no longer tracks": (
        f"{UNFILTERED}; mkdir -p .git/lfs/objects; git config --remove-section filter.lfs",
        {"d/rot"},
    ),
    "an LFS store in another place": (f"{UNFILTERED}; git config lfs.storage elsewhere", {"d/rot"}),
    "a copy of a submodule's folder": (
        f"{SUBMODULE}; touch -t 200001010000 sub/u; git -C sub status; cp -R sub copy; echo my > copy/u",
        {"copy/u"},
    ),
    "a file in place of a submodule": (f"{SUBMODULE}; rm -rf sub; echo mine > sub", {"sub"}),
    "autocrlf": (
        rf"git init -q; git config core.autocrlf true; printf 'a\r\n' > a; printf 'b\r\n\n' > b; {COMMIT}",
        {"b"},
    ),
    "line ends of an earlier config": (
        r"git init -q; printf 'a\r\n' > a; touch -t 200001010000 a; git -c core.autocrlf=true add a",
        set(),
    ),
    "an empty file and odd names": (
        f"git init -q; : > empty; echo 1 > '[a] ü'; echo 2 > ./-n; {COMMIT}",
        set(),
    ),
    "modes, owners and POSIX names": (
        f"""git init -q; {FILES}; chmod 600 a; chmod 775 b; chmod 700 d; chown 1234 c || :; ln -s a link
        : > empty; echo 1 > ':(top)* ü'; mkdir n; echo 2 > 'n/two\nlines'; {COMMIT}""",
        {"n/two\nlines"},
    ),
    "what git does not look at": (
        f"""{REPOSITORY}; git update-index --assume-unchanged a; git update-index --skip-worktree b
        echo 1 >> a; echo 2 >> b; echo 3 > new; git add -N new; echo 4 >> c; git add c; echo 5 > untracked""",
        {"a", "b", "new", "untracked"},
    ),
    "a racily clean entry": (
        """git init -q; echo 1 > a; touch -t 200001010000 a; git add a
        echo 2 > a; touch -t 200001010000 a .git/index""",
        {"a"},
    ),
    "a conflict": (
        f"""{REPOSITORY}; git checkout -qb other; echo 1 > a; {COMMIT}; git checkout -q -
        echo 2 > a; {COMMIT}; git merge other || :""",
        {"a"},
    ),
    "a sparse index": (f"{REPOSITORY}; git sparse-checkout set --cone --sparse-index none", set()),
    "a split index in SHA-256": (
        f"""git init -q --object-format=sha256; {FILES}; {COMMIT}
        git update-index --split-index --index-version 4""",
        set(),
    ),
    "a stale index": (f"{REPOSITORY}; touch -t 200001010000 a b d/x", set()),
    "repositories inside": (
        f"{SUBMODULE}; cd d; git init -q; echo 1 > x; git add x",
        {"d/e/y"},
    ),
}


POSIX_ONLY = not_on_windows("such modes, owners or names")


@pytest.mark.parametrize(
    "state", [pytest.param(state, marks=[POSIX_ONLY] if "POSIX" in state else []) for state in STATES]
)
async def test_only_what_git_cannot_give_back_is_copied(home, workspace, state):
    prepare, expected = STATES[state]
    shell(prepare, workspace)
    assert await check_undo(home, workspace, OVERWRITE) == (expected, [])


async def test_attributes_above_the_workspace_count_though_only_the_index_has_them(home, workspace):
    shell(f"{FILTERED}; rm .gitattributes", workspace)
    assert await check_undo(home, workspace / "d", OVERWRITE) == ({"rot"}, [])


@pytest.mark.parametrize(
    ("make", "folder"),
    [
        (":", "d"),
        ("git worktree add -q ../other", "../other"),
        ("git clone -q --shared . ../other", "../other"),
        (
            "git config uploadpack.allowFilter true; git clone -q --filter=blob:none --no-local . ../other",
            "../other",
        ),
    ],
    ids=["subfolder", "linked worktree", "alternates", "partial clone"],
)
async def test_any_kind_of_checkout_outlives_its_repository(home, workspace, make, folder):
    shell(f"{REPOSITORY}; {make}", workspace)
    command = "rm -rf ../.git ../workspace/.git .git ./*"
    assert (await check_undo(home, (workspace / folder).resolve(), command))[0] == set()
    assert not (workspace / ".git").exists()


@pytest.mark.parametrize(
    "command",
    [
        f"echo 1 > a; rm b; {COMMIT} --amend; git reflog expire --expire=now --all; git gc -q --prune=now",
        "git stash -qu; git reset -q --hard; git checkout -q --orphan new; git rm -qrf .",
        "mv d moved; cp -p a copy; chmod 600 b; rm c; mkdir c",
        "rm -rf .git d; echo 1 > a",
    ],
)
async def test_commands_that_change_the_repository_are_undone(home, workspace, command):
    shell(
        f"git init -q; {FILES}; touch -t 200001010000 a; {COMMIT}; git gc -q; echo 2 > b; git add b",
        workspace,
    )
    assert (await check_undo(home, workspace, command))[0] == set()


@pytest.mark.parametrize("is_huge", [False, True])
async def test_objects_that_cannot_be_linked_stand_in_only_in_a_huge_repository(
    home, workspace, monkeypatch, is_huge
):
    def refuse(*_):
        raise OSError("Invalid cross-device link")

    shell(REPOSITORY, workspace)
    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(opening, "UNLINKED_FROM_FILES", 1 if is_huge else 100)
    assert bool((await check_undo(home, workspace, "rm a", "first"))[0]) != is_huge
    [warning], undoing = await tracked(home, workspace, lambda: shell("rm -rf .git b; echo 1 > c", workspace))
    assert warning.endswith(": .git, b, c." if is_huge else ": .git.")
    assert take_back(undoing) == [] and (workspace / "b").exists() != is_huge and (workspace / "c").exists()


async def test_a_turn_left_open_keeps_its_loan(home, workspace, monkeypatch):
    def fail(*_):
        raise StorageError("The disk is full.")

    shell(REPOSITORY, workspace)
    before, tracker = files(workspace), tracker_of(home, workspace)
    async with tracker.command("first", print):
        shell("echo 1 >> a; touch b", workspace)
    with monkeypatch.context() as full:
        async with tracker.command("second", print):
            full.setattr(Recorder, "look", fail)
            shell("echo 2 | tee -a a b c; rm -rf .git", workspace)
        await tracker.finish()
    assert take_back(undo_of(home, workspace)) == [] and files(workspace) == before


async def test_a_blob_that_has_gone_is_not_relied_on_in_the_next_turn(home, workspace):
    shell(f"{REPOSITORY}; touch -t 200001010000 a b", workspace)
    await tracked(home, workspace, lambda: None, "first")
    shell("rm -rf .git; git init -q; git add c", workspace)
    assert await check_undo(home, workspace, "rm a b c") == ({"a", "b", "d/x", "d/e/y"}, [])


async def test_a_borrowed_secret_is_kept_only_if_the_turn_changed_it(home, workspace):
    shell(f"git init -q; echo 1 > .env; echo 2 > b.env; {COMMIT}", workspace)
    await check_undo(home, workspace, "touch .env; rm b.env")
    assert copied(home, workspace) == {"b.env"}


async def test_without_git_all_is_copied_and_the_workspaces_git_is_never_run(home, workspace, monkeypatch):
    shell(REPOSITORY, workspace)
    stand_in(workspace / "git", f"open({str(home / 'ran')!r}, 'w')")
    before = files(workspace)
    for path, has_copies in ((f"{workspace}{os.pathsep}{os.environ['PATH']}", False), (workspace, True)):
        monkeypatch.setenv("PATH", str(path))
        _, undoing = await tracked(home, workspace, lambda: shutil.rmtree(workspace / "d"), str(has_copies))
        assert take_back(undoing, f"undo-{has_copies}") == [] and files(workspace) == before
        assert ("a" in copied(home, workspace)) == has_copies and not (home / "ran").exists()


async def with_head_start(tracker):
    with tracker.waiting_for_model():
        while not tracker._listing_ahead:
            await asyncio.sleep(0.005)
        await tracker._listing_ahead
    return tracker


async def test_a_head_start_gives_back_watches_that_are_too_few(home, workspace, monkeypatch):
    shell(REPOSITORY, workspace)
    monkeypatch.setattr(watch, "_system_limit", lambda: 2)
    tracker = await with_head_start(tracker_of(home, workspace))
    assert tracker._watcher.descriptor == -1


async def test_a_head_start_stores_nothing(home, workspace):
    shell(REPOSITORY, workspace)
    tracker = await with_head_start(tracker_of(home, workspace))
    assert await tracker.finish() == (None, [])
    assert tracker._watcher.descriptor == -1 and not list(home.glob("file-history/**/*"))


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
async def test_after_a_head_start_only_changed_folders_are_listed_again(home, workspace, monkeypatch):
    shell(REPOSITORY, workspace)
    tracker, listed = await with_head_start(tracker_of(home, workspace)), []
    shell("chmod 600 d/x", workspace)
    before = files(workspace)

    def list_folder(path, *earlier, **only):
        listed.append(path)
        return listing.list_folder(path, *earlier, **only)

    monkeypatch.setattr(scan, "list_folder", list_folder)
    async with tracker.command("change", pytest.fail):
        assert listed == [f"{workspace}/d/"]
        shell("rm -r a d", workspace)
    await tracker.finish()
    assert take_back(undo_of(home, workspace)) == [] and files(workspace) == before


@pytest.mark.parametrize("then", ["echo 2 >> c", "echo 2 >> c; git add c", "chmod 600 b; git status"])
async def test_what_changes_unseen_after_a_head_start_is_still_the_users(home, workspace, then):
    """On a network drive, the watcher does not hear of what another machine writes."""
    shell(f"{REPOSITORY}; mkdir f; echo 1 > f/b; echo 1 > f/c; {COMMIT}; echo 1 >> a; : > d/new", workspace)
    await check_undo(home, workspace, "echo 1 >> b", "earlier")
    tracker = await with_head_start(tracker_of(home, workspace))
    shell(f"echo 2 >> a; echo 2 > d/new; echo 2 > d/e/new; cd f; {then}", workspace)
    tracker._watcher.take_changed()
    before = files(workspace)
    async with tracker.command("change", pytest.fail):
        shell(f"{OVERWRITE}; rm f/b", workspace)
    await tracker.finish()
    assert take_back(undo_of(home, workspace)) == [] and files(workspace) == before


PATHS = ["a", "b", "d", "d/x", "d/e", "d/e/y", "n", "n/z", "d/n"]
STEPS = [
    "rm -rf {0}",
    "echo {n} >> {0}",
    "rm -rf {0}; mkdir -p {0}; echo {n} > {0}/x",
    "rm -rf {0}" if UNDER_WINE else "rm -rf {0}; ln -s nowhere {0}",  # Wine cannot see such a link.
    "test ! -e {1} && mv {0} {1}",
    "test ! -L {0} && chmod 750 {0}",
    "touch -hc {0}",
    "git add -A",
    "git checkout -q .",
]


@pytest.mark.parametrize("vouched_from", [1, 100])
@pytest.mark.parametrize("seed", range(int(os.environ.get("BORROWING_SEEDS", "6"))))
async def test_any_commands_are_undone_turn_after_turn(home, workspace, monkeypatch, seed, vouched_from):
    """Odd seeds have no watcher, and every third has no repository."""

    def some_steps():
        steps = (pick.choice(STEPS).format(*pick.sample(PATHS, 2), n=pick.random()) for _ in range(4))
        return "\n".join(f"({step}) || :" for step in steps if seed % 3 or "git" not in step)

    pick = random.Random(seed)
    monkeypatch.setattr(opening, "VOUCHED_FROM_FILES", vouched_from)
    if seed % 2:
        monkeypatch.setattr(watch, "_system_limit", lambda: 0)
    shell(f"{REPOSITORY if seed % 3 else FILES}\n{some_steps()}", workspace)
    states = []
    for turn_id in "12":
        tracker = tracker_of(home, workspace, turn_id)
        if turn_id == "1" and seed % 4 < 3:
            await with_head_start(tracker)
            shell(some_steps(), workspace)
        states.append(files(workspace))
        for _ in range(2):
            async with tracker.command("change", pytest.fail):
                shell(some_steps(), workspace)
            await tracker._after_late_look()  # The model's answer would take this long.
        assert (await tracker.finish()).notes == []
    for turn_id in "21":
        assert take_back(undo_of(home, workspace, turn_id), f"undo-{turn_id}") == []
        assert files(workspace) == states.pop()
