"""Holdfast's own worktrees: making, removing and restoring them, and merging their work.

Each has a folder `worktrees/NAME` in the data folder. That holds its record, its checkout and, while it is
removed, the files that kept_files.py describes. Its working files are also saved as a commit, at
`refs/holdfast/worktrees/NAME`. That commit's first parent is the head, and its second holds the index.
"""

import asyncio
import io
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from agent_server.atomic_file import AtomicFile
from agent_server.file_removal import remove_tree
from agent_server.workspace.git import kept_files
from agent_server.workspace.git.program import Git, GitError, nul_separated
from agent_server.workspace.git.queries import current_branch, read_status
from agent_server.workspace.guards import resolved
from protocol.base import Frozen, well_formed
from protocol.git import BringInResult
from protocol.wording import say

_CLOCK_TICK_S = 1.05
_BLOBS_AT_ONCE = 200
_NAME = re.compile(r"[0-9a-f]{8}")
_SAVER = {f"GIT_{who}_{what}": "Holdfast" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Worktree(Frozen):
    name: str
    repository: str  # This is the top of the checkout that it was made from.
    folder: str
    branch: str | None  # The head was on this branch when the worktree was made, or last removed.
    started_from: str | None  # The repository was on this branch when the worktree was made.

    @property
    def root(self) -> Path:
        return Path(self.folder)

    @property
    def saved_ref(self) -> str:
        return f"refs/holdfast/worktrees/{self.name}"

    @property
    def is_removed(self) -> bool:
        return not (self.root / ".git").exists()

    def in_repository(self, folder: Path) -> Path:
        """The main checkout's counterpart of a folder of this worktree."""
        return Path(self.repository) / folder.relative_to(self.root)


def named(data_dir: Path, name: str) -> Worktree | None:
    with suppress(OSError, ValueError):
        if _NAME.fullmatch(name):
            return Worktree.model_validate_json((_home(data_dir) / name / "record.json").read_bytes())
    return None


def holding(data_dir: Path, folder: Path) -> Worktree | None:
    home = _home(data_dir)
    worktree = named(data_dir, folder.parts[len(home.parts)]) if home in folder.parents else None
    return worktree if worktree and folder.is_relative_to(worktree.root) else None


def all_worktrees(data_dir: Path) -> list[Worktree]:
    """The newest first."""
    records = sorted(_home(data_dir).glob("*/record.json"), key=lambda file: -file.stat().st_mtime)
    return [found for file in records if (found := named(data_dir, file.parent.name))]


async def create(git: Git, data_dir: Path) -> Path:
    """Check the head out on a new branch, and return the counterpart of git's folder there."""
    main = git.at(resolved(Path((await git.look("rev-parse", "--show-toplevel")).text)))
    if not await main.ask("rev-parse", "-q", "--verify", "HEAD"):
        raise GitError(
            say("A worktree starts from a commit, and this repository has none yet. Commit first.")
        )
    name = uuid.uuid4().hex[:8]
    worktree = Worktree(
        name=name,
        repository=str(main.folder),
        folder=str(_home(data_dir) / name / "checkout" / main.folder.name),
        branch=f"holdfast/{name}",
        started_from=await current_branch(main),
    )
    worktree.root.parents[1].mkdir(mode=0o700, parents=True)
    try:
        await main.change("worktree", "add", "--no-track", "-b", f"holdfast/{name}", worktree.folder, "HEAD")
    except GitError:
        await asyncio.to_thread(remove_tree, worktree.root.parents[1])
        raise
    _write_record(worktree)
    await asyncio.to_thread(_copy, main.folder, worktree.root, await _included(main))
    await settle_index(git.at(worktree.root))
    folder = worktree.root / git.folder.relative_to(main.folder)
    folder.mkdir(parents=True, exist_ok=True)  # Git has no folder that holds no tracked file.
    return folder


async def remove(git: Git, worktree: Worktree) -> None:
    """Save all that the worktree holds, then delete its checkout. Its branch stays."""
    own = git.at(worktree.root)
    status = await read_status(own)
    if status.operation or status.conflicted:
        raise GitError(
            say(
                "A {operation} is in progress there. Finish or abort it first.",
                operation=status.operation or "merge",
            )
        )
    index_tree, files_tree = await _trees(own)
    for entry in (await own.look("ls-tree", "-r", "-z", files_tree)).fields:
        path = entry.partition("\t")[2]
        if entry.startswith("160000") and any((worktree.root / path).glob("*")):
            raise GitError(
                say(
                    "{path} is a repository of its own, which cannot be saved. Move or delete it first.",
                    path=path,
                )
            )
    index = await own.change("commit-tree", index_tree, "-p", "HEAD", "-m", "Index", env=_SAVER)
    parents = ("-p", "HEAD", "-p", index.text)
    saved = await own.change("commit-tree", files_tree, *parents, "-m", "Removed worktree", env=_SAVER)
    await own.change("update-ref", "--create-reflog", worktree.saved_ref, saved.text, env=_SAVER)
    _write_record(worktree.model_copy(update={"branch": status.branch}))
    committed = (await own.look("ls-tree", "-r", "-z", "HEAD")).fields
    moves = {worktree.root: _kept_folder(worktree), await _submodule_data(own): _kept_submodules(worktree)}
    kept_files.forget_dropped(_kept_folder(worktree))  # An interrupted restore leaves its list.
    moved = []
    try:
        for place, kept in moves.items():
            if place.exists():
                await asyncio.to_thread(kept_files.move_aside, place, kept)
                moved.append((kept, place))
        await git.at(Path(worktree.repository)).change("worktree", "remove", "--force", worktree.folder)
    except (GitError, OSError):
        for kept, place in moved:
            await asyncio.to_thread(kept_files.move_folder, kept, place)
        raise
    (_kept_folder(worktree) / ".git").unlink()
    await asyncio.to_thread(kept_files.drop_committed, _kept_folder(worktree), committed)


async def restore(git: Git, worktree: Worktree) -> None:
    """Bring a removed worktree back as it was. One that was deleted by hand comes back as its branch is."""
    main, own = git.at(Path(worktree.repository)), git.at(worktree.root)
    saved = await main.ask("rev-parse", "-q", "--verify", worktree.saved_ref)
    tip = worktree.branch and await main.ask("rev-parse", "-q", "--verify", f"refs/heads/{worktree.branch}")
    if not (head := await main.ask("rev-parse", f"{saved}^") if saved else tip):
        raise GitError(
            say("Neither this worktree's branch nor its saved files are in the repository any more.")
        )
    # `--force` lets git reuse the place of a checkout that was deleted behind its back.
    await main.change("worktree", "add", "--force", "--detach", worktree.folder, head)
    if worktree.branch:
        # If the branch has moved on, or is checked out elsewhere, the head stays detached where it was.
        with suppress(GitError):
            if tip in (head, None):
                await own.change("switch", *(() if tip else ("--create",)), worktree.branch)
    if saved:
        try:
            await own.change("read-tree", "--reset", "-u", saved)
            await own.change("read-tree", "--reset", f"{saved}^2")
            await _rewrite_dropped(own, _kept_folder(worktree))
        except (GitError, OSError):
            # Half a checkout would pass for the restored one, and could not be tried again.
            await main.change("worktree", "remove", "--force", worktree.folder)
            raise
    if (submodules := _kept_submodules(worktree)).exists():
        await asyncio.to_thread(kept_files.move_folder, submodules, await _submodule_data(own))
    if (kept := _kept_folder(worktree)).exists():
        (kept / ".git").unlink(missing_ok=True)  # An interrupted removal leaves the old link to git's data.
        await asyncio.to_thread(kept_files.move_back, kept, worktree.root)
    elif not saved:
        await asyncio.to_thread(_copy, main.folder, worktree.root, await _included(main))
    kept_files.forget_dropped(kept)
    if saved:
        await own.change("update-ref", "-d", worktree.saved_ref)
        await _forget_sizes(own)
    await settle_index(own)


async def bring_in(git: Git, worktree: Worktree) -> tuple[BringInResult, list[str]]:
    """Merge the worktree's commits into the main checkout. Also returns the paths that this changed.

    The merge is made apart from any checkout, which is then only fast-forwarded. So a conflict, or a local
    change that is in the way, leaves everything as it was.
    """
    main, work = git.at(Path(worktree.repository)), await read_status(git.at(worktree.root))
    target = await read_status(main)
    for status, folder in ((work, worktree.root), (target, main.folder)):
        if status.operation:
            raise GitError(
                say(
                    "A {operation} is in progress in {folder}. Finish or abort it first.",
                    operation=status.operation,
                    folder=folder,
                )
            )
    if not (work.commit and target.commit):
        raise GitError(say("There is no commit to merge."))
    into, merged = well_formed(target.branch or target.commit), work.commit
    commits = int((await main.look("rev-list", "--count", f"{target.commit}..{work.commit}")).text)
    if not commits:
        return BringInResult(into=into), []
    if await main.ask("merge-base", "--is-ancestor", target.commit, work.commit) is None:
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        trial = await main.change("merge-tree", *options, target.commit, work.commit, check=False)
        if not trial.fields:
            raise GitError(
                say(
                    "The branches could not be merged, which needs git 2.38 or later.\n{words}",
                    words=trial.words,
                )
            )
        tree, *conflicts = trial.fields
        if trial.status:
            return BringInResult(into=into, conflicts=tuple(map(well_formed, conflicts)) or (".",)), []
        signing = ("-S",) if await main.ask("config", "--type=bool", "commit.gpgSign") == "true" else ()
        message = f"Merge branch '{work.branch}'" if work.branch else f"Merge commit '{work.commit}'"
        parents = ("-p", target.commit, "-p", work.commit)
        merged = (await main.change("commit-tree", *signing, tree, *parents, "-m", message)).text
    # The user's own merge options could otherwise stash their work, or stage the merge without committing it.
    plain = ("merge", "--no-autostash", "--no-squash", "--commit")
    await main.act(*plain, "--ff-only", "--no-overwrite-ignore", merged)
    changed = await main.look("diff-tree", "-r", "-z", "--name-only", target.commit, merged)
    return BringInResult(into=into, commits=commits), changed.fields


async def settle_index(git: Git) -> None:
    """Looking runs no filter, so a filtered file seems changed unless git can go by its times.

    Git trusts those only in an index that was written in a later second than the file.
    """
    if await git.filters() and (await read_status(git)).changed:
        await asyncio.sleep(_CLOCK_TICK_S)
        await git.change("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh", check=False)


async def _rewrite_dropped(git: Git, kept: Path) -> None:
    """A checkout leaves some files out, and converts others, as from LF to CRLF under `core.autocrlf`."""
    files = await asyncio.to_thread(kept_files.checked_out_otherwise, kept, git.folder)
    for start in range(0, len(files), _BLOBS_AT_ONCE):
        batch = files[start : start + _BLOBS_AT_ONCE]
        asked = "".join(f"{each.blob}\n" for each in batch).encode()
        answer = io.BytesIO((await git.look("cat-file", "--batch=%(objectsize)", input=asked)).output)
        for each in batch:
            if not (size := answer.readline().strip()).isdigit():
                raise GitError(size.decode(errors="replace"))
            await asyncio.to_thread(kept_files.rewrite, git.folder, each, answer.read(int(size) + 1)[:-1])


async def _forget_sizes(git: Git) -> None:
    """Git takes a file of another size for changed without reading it, though only line ends may differ."""
    listed = (await git.look("diff-files", "--raw", "-z", "--no-renames", "--ignore-submodules")).fields
    if listed:
        facts = [entry[1:].split(" ") for entry in listed[::2]]
        entries = [f"{each[0]} {each[2]}\t{path}" for each, path in zip(facts, listed[1::2], strict=True)]
        await git.change("update-index", "-z", "--index-info", input=nul_separated(entries))
        await git.change("update-index", "-q", "--ignore-submodules", "--refresh", check=False)


async def _submodule_data(git: Git) -> Path:
    """Git deletes this folder with the worktree, though it may hold commits that were never pushed."""
    return Path((await git.look("rev-parse", "--absolute-git-dir")).text, "modules")


async def _trees(git: Git) -> tuple[str, str]:
    """Store the index and the working files as trees, without touching the real index."""
    index_tree = (await git.change("write-tree")).text
    with tempfile.TemporaryDirectory() as scratch:
        # A fresh index also drops the marks with which git is told to overlook a changed file.
        env = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        await git.change("read-tree", index_tree, env=env)
        # Git need not refuse line ends that it cannot give back, since such files are kept as they are.
        await git.change("-c", "core.safecrlf=false", "add", "--all", env=env)
        return index_tree, (await git.change("write-tree", env=env)).text


async def _included(main: Git) -> list[str]:
    """The files that git ignores and `.worktreeinclude` names."""
    if not (main.folder / ".worktreeinclude").is_file():
        return []
    wanted = await main.look("ls-files", "-z", "-oi", "--exclude-from=.worktreeinclude")
    return (await main.look("check-ignore", "-z", "--stdin", input=wanted.output, check=False)).fields


def _copy(source: Path, target: Path, paths: Iterable[str]) -> None:
    for path in paths:
        old, new = source / path, target / path
        if resolved(new.parent) != new.parent or new.is_symlink():
            continue  # A link in the checkout would lead the copy somewhere else.
        new.parent.mkdir(parents=True, exist_ok=True)
        if old.is_dir() and not old.is_symlink():
            new.mkdir(exist_ok=True)
            _copy(old, new, [each.name for each in old.iterdir()])
        elif old.is_symlink() or old.is_file():
            shutil.copy2(old, new, follow_symlinks=False)


def _kept_folder(worktree: Worktree) -> Path:
    return worktree.root.parents[1] / "kept"


def _kept_submodules(worktree: Worktree) -> Path:
    return worktree.root.parents[1] / "submodules"


def _write_record(worktree: Worktree) -> None:
    with AtomicFile(worktree.root.parents[1] / "record.json") as file:
        file.write(worktree.model_dump_json().encode())
        file.put_in_place()


def _home(data_dir: Path) -> Path:
    return resolved(data_dir) / "worktrees"
