"""The MCP servers that are running. Each runs for as long as a workspace, conversation or turn wants it."""

import asyncio
from collections.abc import Callable, Iterable
from pathlib import Path

from agent_server.processes.children import Children
from agent_server.tools.mcp.connection import Elicit, HostHelp, McpConnection, Send, T
from agent_server.tools.mcp.declared import DeclaredServer
from agent_server.tools.mcp.link import NeverRan, SessionLost
from agent_server.tools.mcp.server_spec import Program, ServerSpec
from protocol.mcp import HostServer
from protocol.wording import say

WORKSPACES_KEPT = 4


class ServerPool:
    def __init__(self, children: Children, host: Callable[[], HostHelp]) -> None:
        self.connections: dict[ServerSpec, McpConnection] = {}
        self.provided: dict[str, tuple[HostServer, ...]] = {}  # The key is a conversation's id.
        self._children = children
        self._host = host
        self._wanted: dict[Path | str, set[ServerSpec]] = {}  # The most recent owner comes last.
        self._tasks: set[asyncio.Task[None]] = set()

    def provide(self, conversation_id: str, servers: tuple[HostServer, ...]) -> None:
        """Note the servers that the host, such as an editor, brings to a conversation."""
        if servers != self.provided.get(conversation_id, ()):
            self.provided[conversation_id] = servers
            self.want(conversation_id, ())

    def want(self, owner: Path | str, servers: Iterable[DeclaredServer]) -> None:
        """Set the servers that `owner` wants, and end those that nobody does. This starts nothing.

        An owner is a workspace, or the id of a conversation or a turn.
        """
        self._wanted.pop(owner, None)
        if specs := {server.spec for server in servers if server.spec}:
            self._wanted[owner] = specs
        for workspace in [each for each in self._wanted if isinstance(each, Path)][:-WORKSPACES_KEPT]:
            del self._wanted[workspace]
        for spec in set(self.connections).difference(*self._wanted.values()):
            self.connections.pop(spec).end()

    def connection_of(self, server: DeclaredServer) -> McpConnection | None:
        return self.connections.get(server.spec) if server.spec else None

    async def connect(self, server: DeclaredServer) -> None:
        """Bring a server's tool list up to date, starting it if it does not run or has failed."""
        if running := self.connection_of(server):
            await running.list_again()
        if not server.spec or not any(server.spec in each for each in self._wanted.values()):
            return
        connection = self.connections.get(server.spec)
        if connection is None or connection.problem:
            connection = McpConnection(
                server.spec, self._children, server.settings.start_wait_s, self._host()
            )
            self.connections[server.spec] = connection
            self._tasks.add(connection.task)
            connection.task.add_done_callback(self._tasks.discard)
        await connection.wait()

    async def catch_up(self, server: DeclaredServer) -> None:
        """Between two steps, list the tools again if they may have changed."""
        if (running := self.connection_of(server)) and running.tools_may_differ and not running.problem:
            await running.list_again()
            if running.is_lost:
                await self.connect(server)

    async def request(
        self, server: DeclaredServer, send: Send[T], timeout_s: float, elicit: Elicit | None = None
    ) -> T:
        """Send a request, in a new session if the server has ended the old one. Raises ToolError."""
        try:
            return await (await self._ready(server)).request(send, timeout_s, elicit)
        except SessionLost:
            return await (await self._ready(server)).request(send, timeout_s, elicit)

    async def _ready(self, server: DeclaredServer) -> McpConnection:
        connection = self.connection_of(server)
        if connection and (connection.is_lost or connection.state == "starting"):
            await self.connect(server)
            connection = self.connection_of(server)
        if connection and connection.state == "ready":
            return connection
        if connection and not connection.session:
            raise NeverRan(connection.problem or say("is still starting."))
        raise NeverRan(server.problem or say("is not running; the next turn starts it again."))

    async def restart(self, server: DeclaredServer) -> None:
        if running := self.connection_of(server):
            running.end()
            await asyncio.wait([running.task])  # The new process may need the old one's port or lock.
        await self.connect(server)

    async def end_within(self, folder: Path) -> None:
        """End the servers that run in this folder. A turn that wants one starts it again."""
        ending = [
            self.connections.pop(spec)
            for spec in list(self.connections)
            if isinstance(spec.target, Program) and spec.target.cwd.is_relative_to(folder)
        ]
        for connection in ending:
            connection.end()
        if ending:
            await asyncio.wait([connection.task for connection in ending])

    async def aclose(self) -> None:
        self._wanted.clear()
        for connection in self.connections.values():
            connection.end()
        await asyncio.gather(*self._tasks, return_exceptions=True)
