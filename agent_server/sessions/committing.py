"""Commits a conversation's chosen files, and has the model draft the message."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from agent_server.changes.disk import is_secret
from agent_server.changes.report import name_some
from agent_server.changes.review.comparing import Comparer, shown
from agent_server.config import ConfigError
from agent_server.conversation import Message, Text
from agent_server.llm.model import Request
from agent_server.sessions.reviewing import comparer_for
from agent_server.sessions.services import Services
from agent_server.sessions.session import Session
from agent_server.sessions.settings import bind_model
from agent_server.sessions.side_request import SilentSupervisor
from agent_server.store.database import StorageError
from agent_server.workspace.diff import unified_diff
from agent_server.workspace.errors import WorkspaceError
from agent_server.workspace.file_reading import as_text
from agent_server.workspace.git import commits, worktrees
from agent_server.workspace.git.program import Git, find_program
from agent_server.workspace.git.queries import read_status
from protocol.base import well_formed
from protocol.errors import RpcError
from protocol.git import GitStatus
from protocol.wording import say

_DIFF_CHARS = 24_000
_DIFF_LINES_PER_FILE = 150
_FILES_WITH_DIFFS = 40
_INSTRUCTION = (
    "Write the commit message for the changes that follow. Give a short imperative subject, in the style and "
    "language of the recent subjects. If the reason is not obvious, add a blank line and a short body that "
    "gives it. Answer with the message alone."
)


def git_for(services: Services, folder: Path) -> Git:
    """A hook is workspace code that the model may have written, so it gets none of the providers' keys."""
    secrets: frozenset[str] = frozenset()
    with suppress(ConfigError):
        secrets = services.config().secret_variables
    return Git(folder, services.children, secrets)


async def status_of(services: Services, folder: Path) -> GitStatus:
    worktree = worktrees.holding(services.paths.data_dir, folder)
    name = worktree.name if worktree else None
    try:
        status = await read_status(Git(folder))
        has_remote = await commits.has_remote(Git(folder))
    except WorkspaceError as error:
        return GitStatus(problem=well_formed(str(error)), worktree=name)
    return GitStatus(
        branch=status.branch and well_formed(status.branch),
        commit=status.commit,
        upstream=status.upstream and well_formed(status.upstream),
        ahead=status.ahead,
        behind=status.behind,
        changed=len(status.changed),
        operation=status.operation,
        has_remote=has_remote,
        has_gh=find_program("gh", folder) is not None,
        worktree=name,
    )


async def commit(services: Services, session: Session, message: str, paths: Sequence[str]) -> str:
    comparer = await comparer_for(services, session.live.conversation, "uncommitted")
    # A rename is committed under both of its names.
    real = {shown(path): {path} for path in comparer.baseline.candidates}
    real |= {file.path: {path, old_path} for file, path, old_path in await comparer.files()}
    real |= {old: {old} for each in comparer.baseline.candidates.values() if (old := each.old_path)}
    if unknown := [path for path in paths if path not in real]:
        raise WorkspaceError(
            say("Nothing was committed, since these have no change: {unknown}.", unknown=name_some(unknown))
        )
    chosen = {each for path in paths for each in real[path]}
    output = await commits.commit(git_for(services, comparer.root), message, chosen)
    await tell_if_possible(session, f"The user committed {name_some(paths)}.")
    return output


async def tell_if_possible(session: Session, news: str) -> None:
    """What has been done must not seem to have failed, only because the model cannot be told of it."""
    with suppress(RpcError, StorageError):
        async with session.telling_model() as tell:
            tell(news)


async def draft_message(services: Services, session: Session, paths: Sequence[str]) -> str:
    conversation = session.live.conversation
    comparer = await comparer_for(services, conversation, "uncommitted")
    recent = await Git(comparer.root).ask("log", "-8", "--no-show-signature", "--format=%s")
    facts = (
        f"Task: {conversation.title}\n\nRecent subjects:\n{recent or ''}\n\n{await _changes(comparer, paths)}"
    )
    turn_id = conversation.last_turn.id if conversation.last_turn else conversation.id
    ask = Message(position=0, turn_id=turn_id, role="user", parts=(Text(text=well_formed(facts)),))
    model = bind_model(services, services.config(), conversation.model, None)
    supervisor = SilentSupervisor(session.live, turn_id, model.origin.ref, "commit_message")
    response = await model.run_side_request(
        Request((_INSTRUCTION,), (), [ask], conversation.id, turn_id), supervisor
    )
    lines = "".join(block.text for block in response.blocks if isinstance(block, Text)).strip().split("\n")
    return "\n".join(line for line in lines if not line.startswith("```")).strip()


async def _changes(comparer: Comparer, paths: Sequence[str]) -> str:
    """The files' names, and the first of their diffs. A likely secret is only named."""
    wanted = set(paths)
    files = [file for file, _, _ in await comparer.files() if file.path in wanted]
    text = "Files: " + name_some((f"{file.path} ({file.change})" for file in files), 100) + "\n\n"
    for file in [each for each in files if each.kind == "text"][:_FILES_WITH_DIFFS]:
        _, path, old_path, old, new = await comparer.compare(file.path)
        if len(text) < _DIFF_CHARS and not (is_secret(old_path, old.content) or is_secret(path, new.content)):
            sides = as_text(old.content) if old.version else None, as_text(new.content)
            text += await asyncio.to_thread(unified_diff, file.path, *sides, _DIFF_LINES_PER_FILE)
    return text[:_DIFF_CHARS]
