import asyncio
from types import SimpleNamespace

from agent_server.sessions.mcp import servers as mcp
from agent_server.sessions.mcp.mentions import suggest_resources


async def test_a_server_that_is_slow_to_list_is_still_suggested_and_an_empty_one_is_not(monkeypatch):
    monkeypatch.setattr(mcp, "_GLANCE_TIMEOUT_S", 0)
    lists = {"slow": asyncio.Future(), "empty": asyncio.Future()}
    lists["empty"].set_result([])
    declared = [SimpleNamespace(name=name, spec=object(), untrusted=False) for name in lists]

    def connection_of(server):
        return SimpleNamespace(state="ready", session=object(), listed=lambda _: lists[server.name])

    servers = mcp.Servers(declared, None, SimpleNamespace(connection_of=connection_of))
    assert [each.text for each in await suggest_resources(servers, "")] == ["@slow:"]
