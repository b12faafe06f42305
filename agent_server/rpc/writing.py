"""The methods that serve a user who is writing a prompt: `queue/`, `draft/` and `workspace/files`."""

from agent_server.blocking import in_thread
from agent_server.rpc.router import Router
from agent_server.sessions.commands import command_parts
from agent_server.sessions.mcp.mentions import mentioned_resources
from agent_server.sessions.registry import Sessions
from agent_server.sessions.services import Services
from agent_server.sessions.settings import existing_folder
from agent_server.store import drafts
from agent_server.warmup import Warmup
from agent_server.workspace.file_finder import FileFinder
from protocol import methods
from protocol import writing as w
from protocol.messages import Empty


def register(router: Router, services: Services, sessions: Sessions, warmup: Warmup) -> None:
    finder = FileFinder(services.paths)

    @router.handles(methods.QUEUE_ADD)
    async def add(params: w.Enqueue) -> Empty:
        session = await sessions.open(params.session_id)
        await session.enqueue(params)
        return Empty()

    @router.handles(methods.QUEUE_EDIT)
    async def edit(params: w.EditQueued) -> Empty:
        session = await sessions.open(params.session_id)
        of_command = await command_parts(services, session.live.conversation, params.text)
        of_command += await mentioned_resources(services, session.live.conversation, params.text)
        await session.live.queue.edit(params.id, params.text, of_command)
        return Empty()

    @router.handles(methods.QUEUE_REMOVE)
    async def remove(params: w.QueuedRef) -> Empty:
        session = await sessions.open(params.session_id)
        await session.live.queue.remove(params.id)
        return Empty()

    @router.handles(methods.QUEUE_SEND)
    async def send(params: w.QueuedRef) -> Empty:
        session = await sessions.open(params.session_id)
        await session.send_queued(params.id)
        return Empty()

    @router.handles(methods.DRAFT_PUT)
    async def put_draft(params: w.Draft) -> Empty:
        await services.database.write(lambda db: drafts.put(db, params))
        if params.text:
            warmup.expect_prompt(params.key)
        return Empty()

    @router.handles(methods.DRAFT_LIST)
    async def list_drafts(_: Empty) -> w.DraftList:
        return w.DraftList(drafts=tuple(await services.database.read(drafts.read_all)))

    @router.handles(methods.WORKSPACE_FILES)
    async def find_files(params: w.FindFiles) -> w.FileList:
        folder = existing_folder(params.cwd)
        return w.FileList(
            paths=tuple(await in_thread(lambda check: finder.find(folder, params.query, check)))
        )
