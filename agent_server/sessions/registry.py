"""Creates, opens, lists and deletes conversations, and keeps one `Session` for each that is open."""

import asyncio
import uuid
from typing import TYPE_CHECKING, Any

from agent_server.conversation import Conversation, now_ms
from agent_server.sessions.services import Services
from agent_server.sessions.session import Session
from agent_server.sessions.settings import bind_model, existing_folder
from agent_server.sessions.stored import StoredConversation, info_of, is_running
from agent_server.sessions.subagents import Assignment
from agent_server.sessions.turn_finish import read_and_recover
from agent_server.sessions.views import rows
from agent_server.sessions.views.jobs import shown_jobs
from agent_server.sessions.views.search import search_conversations
from agent_server.store import reads, workspaces, writes
from agent_server.workspace.git import worktrees
from protocol.errors import Code, RpcError
from protocol.messages import CreateSession, ListSessions, RowPage, SearchHit, SessionList
from protocol.state import RowId, TurnResult
from protocol.wording import say

if TYPE_CHECKING:
    from agent_server.sessions.views.review import Review

HISTORIES_KEPT = 3  # Only this many of the most recently used conversations keep their messages in memory.


class Sessions:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._database = services.database
        self._open: dict[str, Session] = {}  # The most recently used comes last.
        self._opening = asyncio.Lock()

    async def create(self, wanted: CreateSession) -> str:
        workspace = existing_folder(wanted.cwd)
        config = self._services.config()
        name = None
        if wanted.model or wanted.effort:
            name = bind_model(self._services, config, wanted.model, wanted.effort or None).origin.ref
        if wanted.worktree:
            from agent_server.sessions.worktrees import create as create_worktree

            workspace = await create_worktree(self._services, workspace)
        worktree = worktrees.holding(self._services.paths.data_dir, workspace)
        now = now_ms()
        conversation = Conversation(
            id=uuid.uuid4().hex,
            cwd=str(workspace),
            workspace_id=await self._database.write(lambda db: workspaces.id_at(db, str(workspace))),
            main_cwd=str(worktree.in_repository(workspace)) if worktree else None,
            model=name,
            effort=wanted.effort or None,
            mode=wanted.mode or config.mode,
            created_at=now,
            updated_at=now,
        )
        await self._database.write(lambda db: writes.create_conversation(db, conversation))
        return conversation.id

    async def open(self, conversation_id: str) -> Session:
        """Open a conversation in order to change it. A subagent's conversation is refused."""
        session = await self.open_to_read(conversation_id)
        if session.live.conversation.parent_id:
            raise RpcError(Code.INVALID_PARAMS, say("A subagent's conversation can only be read or stopped."))
        return session

    async def open_to_read(self, conversation_id: str) -> Session:
        """Open any conversation, even a subagent's, which a host may only read or stop."""
        async with self._opening:
            session = self._open.pop(conversation_id, None)
            if session is None:
                stored = StoredConversation(self._services, conversation_id)
                await read_and_recover(self._services, stored)
                session = Session(self._services, stored, await stored.read_head(), self._run_subagent)
            self._open[conversation_id] = session
        top_level = [each for each in self._open.values() if not each.live.conversation.parent_id]
        for unused in top_level[:-HISTORIES_KEPT]:
            unused.unload()
        return session

    @property
    def has_turns(self) -> bool:
        return any(session.state.is_ours for session in self._open.values())

    @property
    def has_jobs(self) -> bool:
        shown = (shown_jobs(session.live.jobs) for session in self._open.values())
        return any(job.state == "running" for jobs in shown for job in jobs)

    def already_open(self, conversation_id: str) -> Session | None:
        return self._open.get(conversation_id)

    async def listed(self, wanted: ListSessions) -> SessionList:
        one_more = wanted.limit and wanted.limit + 1
        found = await self._database.read(
            lambda db: reads.conversations(db, one_more, wanted.after, wanted.archived, wanted.cwd)
        )
        page = [
            await self._recovered(each.id) if is_running(each) else each for each in found[: wanted.limit]
        ]
        return SessionList(sessions=tuple(map(info_of, page)), has_more=len(found) > len(page))

    async def scheduled(self) -> SessionList:
        found = await self._database.read(reads.scheduled_conversations)
        return SessionList(sessions=tuple(map(info_of, found)), has_more=False)

    async def search(self, query: str) -> list[SearchHit]:
        return await self._database.read(lambda db: search_conversations(db, query))

    async def review(self, conversation_id: str) -> "Review":
        from agent_server.sessions.views.review import Review

        return Review(self._services, (await self.open_to_read(conversation_id)).live.conversation)

    async def fork(self, conversation_id: str, prompt: RowId) -> str:
        from agent_server.sessions.fork import fork

        await self.open(conversation_id)
        original = await self._recovered(conversation_id)
        return await self._database.write(lambda db: fork(db, original, prompt[0]))

    async def delete(self, conversation_id: str) -> None:
        await (await self.open(conversation_id)).delete()
        for each in [session.live.conversation for session in self._open.values()]:
            if conversation_id in (each.id, each.parent_id):
                del self._open[each.id]

    async def markdown(self, conversation_id: str) -> str:
        from agent_server.sessions.views.export import as_markdown

        conversation = await self._recovered(conversation_id)
        return await self._database.read(
            lambda db: as_markdown(conversation, reads.messages(db, conversation_id))
        )

    async def older_rows(self, conversation_id: str, before: RowId) -> RowPage:
        await self.open_to_read(conversation_id)
        return await self._database.read(lambda db: rows.page(db, conversation_id, before))

    async def export(self, conversation_id: str) -> dict[str, Any]:
        conversation = await self._recovered(conversation_id)
        for subagent in await self._database.read(lambda db: reads.subagents(db, conversation_id)):
            await self._recovered(subagent.id)
        return await self._database.read(lambda db: reads.export(db, conversation))

    async def stop_and_save(self) -> None:
        """End all turns and jobs, and save. Raises StorageError if quitting now would lose something."""
        await asyncio.gather(*(session.stop_and_save() for session in self._open.values()))

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._open.values()))
        await self._services.mcp.aclose()

    async def _run_subagent(self, assignment: Assignment) -> TurnResult:
        return await (await self.open_to_read(assignment.conversation_id)).run_subagent_turn(assignment)

    async def _recovered(self, conversation_id: str) -> Conversation:
        """Read a conversation without opening it. A turn that lost its process is marked as interrupted."""
        return await read_and_recover(self._services, StoredConversation(self._services, conversation_id))
