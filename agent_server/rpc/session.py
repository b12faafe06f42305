"""The `session/` methods, and `server/prepareToQuit`, which concerns every open conversation."""

from agent_server.rpc.router import Router
from agent_server.sessions.registry import Sessions
from protocol import messages as m
from protocol import methods
from protocol.snapshot import Snapshot


def register(router: Router, sessions: Sessions) -> None:
    @router.handles(methods.SESSION_CREATE)
    async def create(params: m.CreateSession) -> m.SessionRef:
        return m.SessionRef(session_id=await sessions.create(params))

    @router.handles(methods.SESSION_LIST)
    async def listed(params: m.ListSessions) -> m.SessionList:
        return await sessions.listed(params)

    @router.handles(methods.SESSION_SNAPSHOT)
    async def snapshot(params: m.SessionRef) -> Snapshot:
        session = await sessions.open_to_read(params.session_id)
        return await session.snapshot()

    @router.handles(methods.SESSION_ROWS)
    async def older_rows(params: m.OlderRows) -> m.RowPage:
        return await sessions.older_rows(params.session_id, params.before)

    @router.handles(methods.SESSION_CONFIGURE)
    async def configure(params: m.ConfigureSession) -> m.Empty:
        session = await sessions.open(params.session_id)
        await session.configure(params)
        return m.Empty()

    @router.handles(methods.SESSION_EXPORT)
    async def export(params: m.SessionRef) -> m.SessionExport:
        return m.SessionExport(conversation=await sessions.export(params.session_id))

    @router.handles(methods.SESSION_COMPACT)
    async def compact(params: m.SessionRef) -> m.TurnRef:
        session = await sessions.open(params.session_id)
        return m.TurnRef(turn_id=await session.start("compact"))

    @router.handles(methods.SESSION_MARKDOWN)
    async def markdown(params: m.SessionRef) -> m.MarkdownExport:
        return m.MarkdownExport(markdown=await sessions.markdown(params.session_id))

    @router.handles(methods.SESSION_SEARCH)
    async def search(params: m.SearchSessions) -> m.SearchHits:
        return m.SearchHits(hits=tuple(await sessions.search(params.query)))

    @router.handles(methods.SESSION_RENAME)
    async def rename(params: m.RenameSession) -> m.Empty:
        session = await sessions.open(params.session_id)
        await session.live.rename(params.title)
        return m.Empty()

    @router.handles(methods.SESSION_ARCHIVE)
    async def archive(params: m.ArchiveSession) -> m.Empty:
        session = await sessions.open(params.session_id)
        await session.live.archive(params.archived)
        return m.Empty()

    @router.handles(methods.SESSION_DELETE)
    async def delete(params: m.SessionRef) -> m.Empty:
        await sessions.delete(params.session_id)
        return m.Empty()

    @router.handles(methods.PREPARE_TO_QUIT)
    async def prepare_to_quit(_: m.Empty) -> m.Empty:
        await sessions.stop_and_save()
        return m.Empty()
