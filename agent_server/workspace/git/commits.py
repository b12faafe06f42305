"""What the user asks git to do: commit, branch, push, and open a pull request. Each returns git's words."""

import asyncio
import re
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import MAX_EDITABLE_BYTES, read_whole
from agent_server.workspace.git.program import Git, GitError, find_program, nul_separated
from agent_server.workspace.git.queries import Status, current_branch, read_status
from protocol.wording import say

_PATHS_ON_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")
_CONFLICT_MARKER = re.compile(rb"^(<{7}|>{7}) ", re.MULTILINE)


async def commit(git: Git, message: str, paths: Collection[str]) -> str:
    """Commit these files as they are on the disk. Whatever else is staged stays staged."""
    if not message.strip() or not paths:
        raise GitError(say("A commit needs a message and at least one file."))
    status = await read_status(git)
    with tempfile.TemporaryDirectory() as scratch:
        message_file = Path(scratch, "message")
        await asyncio.to_thread(message_file.write_bytes, message.encode())
        if status.operation in ("merge", "cherry-pick", "revert"):
            await _stage_resolution(git, status, paths)
            return (await git.act("commit", "-F", str(message_file))).words
        await _refuse_conflict_markers(git, status.conflicted.intersection(paths))
        if any(_became_folder(git.folder / path) for path in paths):
            return await _commit_apart(git, status, paths, message_file)
        # `--only` takes no file that the index does not know, so new ones are announced to it first.
        if new := status.untracked.intersection(paths) - status.staged:
            await git.change("add", "--intent-to-add", *_PATHS_ON_INPUT, input=_literal(new))
        try:
            arguments = ("--only", "-F", str(message_file), *_PATHS_ON_INPUT)
            return (await git.act("commit", *arguments, input=_literal(paths))).words
        except GitError:
            if new:
                with suppress(GitError):  # The hook's words matter more.
                    await git.change(
                        "update-index", "--force-remove", "-z", "--stdin", input=nul_separated([*new])
                    )
            raise


async def create_branch(git: Git, name: str) -> str:
    name = name.strip()
    if name.startswith(("-", "@")) or await git.ask("check-ref-format", "--branch", name) is None:
        raise GitError(
            say(
                "“{name}” cannot be a branch's name. Leave out spaces and the signs ~ ^ : ? * [ \\.",
                name=name,
            )
        )
    return (await git.act("switch", "--no-track", "--create", name)).words


async def has_remote(git: Git) -> bool:
    """Whether there is anywhere to push to. A branch may name an address in place of a remote."""
    keys = r"^(remote\..+\.(push)?url|remote\.pushdefault|branch\..+\.(push)?remote)$"
    found = await git.ask("config", "--get-regexp", keys) or ""
    return any(not line.endswith(" .") for line in found.splitlines())  # A dot is this repository itself.


async def push(git: Git) -> str:
    """Push this branch alone, and never by force."""
    if not (branch := await current_branch(git)):
        raise GitError(say("No branch is checked out. Create a branch, then push it."))
    tracked_remote = await git.ask("config", f"branch.{branch}.remote")
    remotes = (await git.look("remote")).text.split()
    remote = (
        await git.ask("config", f"branch.{branch}.pushRemote")
        or await git.ask("config", "remote.pushDefault")
        or (tracked_remote if tracked_remote != "." else None)
        or ("origin" if "origin" in remotes else remotes[0] if len(remotes) == 1 else None)
    )
    if not remote:
        raise GitError(say("There is no remote to push to. Add one with: git remote add origin ADDRESS"))
    target = f"refs/heads/{branch}"
    if remote == tracked_remote and await git.ask("config", "push.default") in ("upstream", "tracking"):
        target = await git.ask("config", f"branch.{branch}.merge") or target
    options = () if tracked_remote else ("--set-upstream",)
    return (await git.act("push", *options, "--", remote, f"refs/heads/{branch}:{target}")).words


async def open_pull_request(git: Git) -> str:
    """Push the branch, and open a pull request that is filled in from its commits."""
    if not (gh := find_program("gh", git.folder)):
        raise GitError(say("A pull request needs GitHub's gh program, which is not installed."))
    await push(git)
    return (await git.run_for_user([gh, "pr", "create", "--fill"])).words


async def _commit_apart(git: Git, status: Status, paths: Collection[str], message_file: Path) -> str:
    """Commit from an index of its own. To `--only`, a file that became a folder means all that is in it."""
    env, names = {"GIT_INDEX_FILE": str(message_file.with_name("index"))}, nul_separated(sorted(paths))
    await git.change("read-tree", status.commit or "--empty", env=env)
    await git.change("update-index", "--add", "--remove", "--replace", "-z", "--stdin", input=names, env=env)
    words = (await git.act("commit", "-F", str(message_file), env=env)).words
    files = [path for path in sorted(paths) if not _became_folder(git.folder / path)]
    gone = nul_separated([path for path in paths if path not in files])
    await git.change("update-index", "--force-remove", "-z", "--stdin", input=gone)
    await git.change("update-index", "--add", "--remove", "-z", "--stdin", input=nul_separated(files))
    return words


def _became_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink() and not (path / ".git").exists()


async def _stage_resolution(git: Git, status: Status, paths: Collection[str]) -> None:
    """Git concludes a merge only as a whole, so all that it has staged must be among the chosen files."""
    root = git.at(Path((await git.look("rev-parse", "--show-toplevel")).text))
    prefix, whole = (await git.look("rev-parse", "--show-prefix")).text, await read_status(root)
    if missing := (whole.staged | whole.conflicted) - {prefix + path for path in paths}:
        names = ", ".join(sorted(missing)[:10])
        raise GitError(
            say(
                "A {operation} is in progress, and is committed whole. Also choose: {names}.",
                operation=status.operation,
                names=names,
            )
        )
    await _refuse_conflict_markers(git, status.conflicted)
    await git.change("update-index", "--add", "--remove", "-z", "--stdin", input=nul_separated([*paths]))


async def _refuse_conflict_markers(git: Git, paths: Collection[str]) -> None:
    for path in sorted(paths):
        with suppress(OSError):
            if _CONFLICT_MARKER.search(
                await asyncio.to_thread(read_whole, git.folder / path, MAX_EDITABLE_BYTES)
            ):
                raise WorkspaceError(
                    say("{path} still has conflict markers. Resolve them, then commit.", path=path)
                )


def _literal(paths: Collection[str]) -> bytes:
    # The option --literal-pathspecs would be passed on to hooks, and break their own patterns.
    return nul_separated([f":(literal){path}" for path in sorted(paths)])
