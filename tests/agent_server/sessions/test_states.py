"""A session's states, seen from within the server's process."""

import asyncio
import os
import threading
from types import SimpleNamespace

import pytest

from agent_server.changes.tracker import ChangeTracker
from agent_server.llm.manager import ModelManager
from agent_server.paths import Paths
from agent_server.processes.children import Children
from agent_server.sessions.registry import Sessions
from agent_server.sessions.services import Services
from agent_server.sessions.states import SessionState
from agent_server.store.database import Database
from protocol import methods
from protocol.messages import CreateSession, StartTurn
from protocol.writing import Enqueue
from tests.support.agent import until
from tests.support.home import write_config
from tests.support.provider import Broken
from tests.support.replies import Reply


@pytest.fixture
async def servers(home, provider):
    """Two servers on one database."""
    write_config(home, provider)
    paths, made = Paths.find(os.environ), []
    for _ in range(2):
        told = []
        host = SimpleNamespace(notify=lambda method, params, told=told: told.append(method))
        models = ModelManager(paths, os.environ)
        services = Services(paths, os.environ, Database(paths.database), models, Children(), host)
        made.append(SimpleNamespace(services=services, sessions=Sessions(services), told=told))
    yield made
    for server in made:
        await server.sessions.close()
        await server.services.models.aclose()
        await server.services.database.close()


async def test_a_turn_that_is_stopped_while_the_disk_is_slow(servers, provider, workspace):
    provider.script(Broken(Reply("Working on"), after="Working", how="stall"))
    one, other = servers
    session_id = await one.sessions.create(CreateSession(cwd=str(workspace)))
    here = await one.sessions.open(session_id)
    assert here.state is SessionState.IDLE

    await here.start("prompt", StartTurn(session_id=session_id, text="Go."))
    there = await other.sessions.open(session_id)
    assert (here.state, there.state) == (SessionState.RUNNING, SessionState.ELSEWHERE)

    await until(lambda: provider.requests)
    slow_disk = threading.Event()
    blocked = one.services.database.write(lambda db: slow_disk.wait())
    try:
        await here.cancel()
        await until(lambda: methods.TURN_COMPLETED in one.told)
        assert here.state is SessionState.FINISHING
    finally:
        slow_disk.set()
    await blocked
    await until(lambda: here.state is SessionState.IDLE)
    await there.snapshot()
    assert there.state is SessionState.IDLE


async def test_a_turn_that_completes_as_the_host_quits_leaves_the_queue_waiting(
    servers, provider, workspace, monkeypatch
):
    at_end, may_end, finish = asyncio.Event(), asyncio.Event(), ChangeTracker.finish

    async def slow_finish(tracker):
        at_end.set()
        await may_end.wait()
        return await finish(tracker)

    monkeypatch.setattr(ChangeTracker, "finish", slow_finish)
    provider.default = Reply("Done.")
    sessions = servers[0].sessions
    session_id = await sessions.create(CreateSession(cwd=str(workspace)))
    session = await sessions.open(session_id)
    first = await session.start("prompt", StartTurn(session_id=session_id, text="Go."))
    await at_end.wait()
    await session.enqueue(Enqueue(session_id=session_id, text="Next."))
    asyncio.get_running_loop().call_soon(may_end.set)
    await session.stop_and_save()
    assert [each.text for each in (await session.snapshot()).queue] == ["Next."]
    assert (session.state, session.live.conversation.last_turn.id) == (SessionState.IDLE, first)

    # The user stays after all, and the queue moves again.
    await session.start("prompt", StartTurn(session_id=session_id, text="Go on."))
    await until(lambda: servers[0].told.count(methods.TURN_COMPLETED) == 3)
    assert not session.live.queue.next
