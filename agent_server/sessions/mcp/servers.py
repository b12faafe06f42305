"""Finds a workspace's MCP servers, and reports their state to the host."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from agent_server.config import Config
from agent_server.processes.login_environment import user_environment
from agent_server.sessions.services import Services
from agent_server.sessions.trust import read_declarations
from agent_server.tools.mcp.connection import ListKind, Send, T
from agent_server.tools.mcp.declared import DeclaredServer, declared_servers
from agent_server.tools.mcp.link import Json
from agent_server.tools.mcp.pool import ServerPool
from agent_server.tools.mcp.server_spec import Endpoint, ServerEnvironment, token_address
from agent_server.tools.mcp.server_tool import legal_name, offered
from agent_server.tools.mcp.variables import Variables
from agent_server.tools.tool import ToolError
from protocol import mcp
from protocol.errors import Code, RpcError
from protocol.wording import joined, say

_ASK_TIMEOUT_S = 30
_GLANCE_TIMEOUT_S = 0.5


class Servers(NamedTuple):
    declared: list[DeclaredServer]
    file: mcp.WorkspaceFile | None
    pool: ServerPool

    async def connect(self) -> None:
        await asyncio.gather(*map(self.pool.connect, self.declared))

    def named(self, name: str) -> DeclaredServer:
        for server in self.declared:
            if server.name == name and not server.untrusted:
                return server
        raise RpcError(Code.NOT_FOUND, say("There is no trusted MCP server named {name}.", name=repr(name)))

    async def ask(self, server: DeclaredServer, send: Send[T]) -> T:
        """Send a request for the user, outside any turn. This starts the server, and raises ToolError."""
        await self._start(server)
        return await self.pool.request(server, send, _ASK_TIMEOUT_S)

    async def entries(self, server: DeclaredServer, kind: ListKind, *, start: bool) -> list[Json] | None:
        """List what a server offers. Give None if it does not run or, without `start`, is slow."""
        if start:
            await self._start(server)
        if (connection := self.pool.connection_of(server)) and connection.state == "ready":
            with suppress(TimeoutError):
                try:
                    async with asyncio.timeout(None if start else _GLANCE_TIMEOUT_S):
                        return await connection.listed(kind)
                except ToolError:
                    return []
        return None

    async def _start(self, server: DeclaredServer) -> None:
        connection = self.pool.connection_of(server)
        if not connection or connection.state != "ready":
            await self.pool.connect(server)

    async def sign_in_target(self, server: DeclaredServer) -> mcp.SignInTarget:
        """Contact the server first, because its refusal says where to sign in."""
        endpoint = server.spec.target if server.spec else None
        if not isinstance(endpoint, Endpoint) or not endpoint.sign_in_address:
            why: str = say("has no sign-in: it is a program, or has a credential in its settings.")
            why = server.problem or (why if endpoint else say("is switched off."))
            raise RpcError(
                Code.INVALID_PARAMS, say("The MCP server {name} {error}", name=server.name, error=why)
            )
        await self.pool.connect(server)
        connection, oauth = self.pool.connection_of(server), server.settings.oauth
        challenge = connection.tokens.challenge if connection and connection.tokens else None
        return mcp.SignInTarget(
            address=endpoint.sign_in_address,
            metadata_url=challenge.metadata_url if challenge else None,
            asked_scopes=tuple((challenge.scope or "").split()) if challenge else (),
            client_id=endpoint.oauth[0],
            client_secret=endpoint.oauth[1],
            scopes=oauth.scopes if oauth else (),
            redirect_port=oauth.redirect_port if oauth else 0,
        )

    def listed(self) -> mcp.ServerList:
        return mcp.ServerList(servers=tuple(map(self.status, self.declared)), file=self.file)

    def status(self, server: DeclaredServer) -> mcp.McpServer:
        connection = self.pool.connection_of(server)
        problem = (None if connection.is_lost else connection.problem) if connection else server.problem
        tokens = connection.tokens if connection else None
        state: mcp.ServerState = "failed" if problem else "stopped" if server.spec else "disabled"
        return mcp.McpServer(
            name=server.name,
            source=server.source,
            target=server.target,
            state="untrusted" if server.untrusted else connection.state if connection else state,
            error=problem
            and joined(
                [say("The MCP server {name} {error}", name=server.name, error=problem), server.advice], "\n"
            ),
            sign_in=tokens and ("needed" if tokens.challenge else "done" if tokens.is_signed_in else None),
            tools=tuple(
                mcp.McpToolInfo(
                    name=legal_name(server.name, t.name), title=t.name, description=t.description[:500]
                )
                for t in offered(server, self.pool)
            ),
        )


async def find_servers(
    services: Services, workspace: Path, config: Config, conversation_id: str | None = None
) -> Servers:
    """Read which servers are declared now. One that is no longer declared ends once no turn uses it."""
    pool = services.mcp
    file = (await read_declarations(services, workspace)).servers
    provided = pool.provided.get(conversation_id or "", ())
    declared: list[DeclaredServer] = []
    if config.settings.mcp or file or provided:
        inherited = await user_environment(config.secret_variables)
        environment = ServerEnvironment(workspace, config, inherited, services.router(config))
        declared = await asyncio.to_thread(declared_servers, environment, file, provided)
    pool.want(workspace, (server for server in declared if server.source != "host"))
    if conversation_id:
        pool.want(conversation_id, (server for server in declared if server.source == "host"))
    return Servers(declared, file, pool)


async def saved_address(services: Services, workspace: Path, name: str) -> str:
    """Return the address that a server's sign-in is saved under, without contacting the server.

    It may be switched off. For one that is in no settings any more, `name` is its URL.
    """
    config, url = services.config(), name.strip()
    try:
        if not url.lower().startswith(("http://", "https://")):
            server = (await find_servers(services, workspace, config)).named(name)
            known = os.environ | await user_environment(config.secret_variables)
            variables = Variables(workspace, known, is_workspace_file=server.source == "workspace")
            target = server.spec.target if server.spec else None
            url = target.url if isinstance(target, Endpoint) else variables.fill(server.settings.url or "")
        if not url:
            raise ToolError(say("has no sign-in: it is a program, or has a credential in its settings."))
        return token_address(url)
    except (ToolError, ValueError) as error:
        raise RpcError(
            Code.INVALID_PARAMS, say("The MCP server {name} {error}", name=name, error=error)
        ) from None
