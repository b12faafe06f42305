"""Ties worktrees to the conversations that work in them. workspace/git/worktrees.py does the git work."""

import asyncio
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from agent_server.changes.activity import ActivityLog
from agent_server.changes.review.comparing import Comparer
from agent_server.changes.review.git_baseline import GitBaseline
from agent_server.conversation import Conversation
from agent_server.sessions.committing import git_for
from agent_server.sessions.services import Services
from agent_server.store import reads
from agent_server.store.locks import ConversationLock
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.git import worktrees
from agent_server.workspace.git.worktrees import Worktree
from protocol.errors import Code, RpcError
from protocol.git import BringInResult, WorktreeInfo
from protocol.wording import say

_ENDING_S = 2
_MOST_SCANS = 5


async def create(services: Services, folder: Path) -> Path:
    with _disk_errors():
        return await worktrees.create(git_for(services, folder), services.paths.data_dir)


async def listed(services: Services) -> list[WorktreeInfo]:
    found = await asyncio.to_thread(worktrees.all_worktrees, services.paths.data_dir)
    conversations = await services.database.read(reads.in_worktrees)
    return [
        WorktreeInfo(
            name=each.name,
            folder=each.folder,
            repository=each.repository,
            branch=each.branch or "",
            title=next((one.title for one in _working_in(each, conversations)), ""),
            removed=each.is_removed,
        )
        for each in found
    ]


async def remove(services: Services, name: str, has_jobs: Callable[[str], bool]) -> None:
    """Its conversations stay locked meanwhile, so that no turn can start there, in any process."""
    if (worktree := _named(services, name)).is_removed:
        return
    with ExitStack() as locks, _disk_errors():
        for conversation in _working_in(worktree, await services.database.read(reads.in_worktrees)):
            lock = ConversationLock(services.paths.data_dir, conversation.id)
            if has_jobs(conversation.id) or not lock.take():
                raise RpcError(
                    Code.BUSY,
                    say("“{title}” is working in this worktree. Stop it first.", title=conversation.title),
                )
            locks.callback(lock.release)
            await services.sandboxes.remove(conversation.id)  # A sandbox holds its folder open.
        if program := await asyncio.to_thread(_program_in, worktree.root):
            raise RpcError(
                Code.BUSY, say("{program} is running in this worktree. End it first.", program=program)
            )
        await services.mcp.end_within(worktree.root)  # Windows cannot move a folder that a program runs in.
        await worktrees.remove(git_for(services, worktree.root), worktree)


async def restore(services: Services, name: str) -> None:
    if (worktree := _named(services, name)).is_removed:
        with _disk_errors():
            await worktrees.restore(git_for(services, worktree.root), worktree)


async def bring_in(services: Services, conversation: Conversation) -> BringInResult:
    data_dir = services.paths.data_dir
    if not (worktree := worktrees.holding(data_dir, Path(conversation.cwd))):
        raise WorkspaceError(say("This conversation does not work in a worktree of its own."))
    git = git_for(services, worktree.root)
    await worktrees.settle_index(git)
    if await Comparer(worktree.root, await GitBaseline(git).load(whole_branch=False), {}).files():
        raise WorkspaceError(
            say("The worktree has uncommitted changes. Commit or revert them, then bring it in.")
        )
    result, changed = await worktrees.bring_in(git, worktree)
    # A command that is running in the main checkout must not be taken for the author of these changes.
    main = Path(worktree.repository)
    ActivityLog(data_dir, conversation.id, uuid.uuid4().hex, main).note_changed(
        main / path for path in changed
    )
    return result


def _named(services: Services, name: str) -> Worktree:
    if worktree := worktrees.named(services.paths.data_dir, name):
        return worktree
    raise RpcError(Code.NOT_FOUND, say("There is no worktree {name}.", name=repr(name)))


def _working_in(worktree: Worktree, conversations: list[Conversation]) -> list[Conversation]:
    return [each for each in conversations if Path(each.cwd).is_relative_to(worktree.root)]


def _program_in(folder: Path) -> str | None:
    """Name a program, such as a shell or a development server, whose working directory is in the folder."""
    import psutil

    unknowable = (psutil.Error, OSError)  # On Windows, psutil passes some refusals on as they are.
    for _ in range(_MOST_SCANS):  # Another program may have started while the last ones were waited for.
        inside = []
        for process in psutil.process_iter():
            with suppress(*unknowable):
                if (cwd := process.cwd()) and Path(cwd).is_relative_to(folder):
                    inside.append(process)
        # This server's own helpers do not count. They are listed last, since it may start git at any moment.
        own = psutil.Process().children(recursive=True)
        if not (others := [each for each in inside if each not in own]):
            return None
        staying = others
        with suppress(*unknowable):  # A program that is just ending, such as git's console, is waited for.
            staying = psutil.wait_procs(others, _ENDING_S)[1]
        if staying:
            others = staying
            break
    name = "?"
    with suppress(*unknowable):
        name = others[0].name()
    return say("{program} (process {pid})", program=name, pid=others[0].pid)


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkspaceError(
            say("The worktree's files could not be copied: {error}.", error=error)
        ) from error
