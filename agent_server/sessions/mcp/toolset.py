"""Gives a turn the tools of its MCP servers, and keeps them up to date from step to step."""

import asyncio
from pathlib import Path

from agent_server.sessions.mcp.servers import find_servers
from agent_server.sessions.services import Services
from agent_server.tools.mcp.declared import DeclaredServer
from agent_server.tools.mcp.on_demand import MOST_TOOLS, LoadTools, Shelf
from agent_server.tools.mcp.resources import ListResources, ReadResource, ResourceServers
from agent_server.tools.mcp.server_tool import Caller, McpTool, is_sendable, offered
from agent_server.tools.tool import BaseTool
from agent_server.tools.tool_context import ToolContext
from agent_server.tools.toolbox import BUILTIN_TOOLS, MCP_HELPERS
from agent_server.turn.state import TurnState
from protocol.wording import say, verbatim

_LONGEST_INSTRUCTIONS = 4000


async def start_servers(services: Services, state: TurnState) -> list[DeclaredServer]:
    """Start the servers, and return those that the turn can use. Warn the user of any that is left out."""
    conversation = state.session.conversation
    servers = await find_servers(services, Path(conversation.cwd), state.config, conversation.id)
    services.mcp.want(state.record.id, servers.declared)
    if (file := servers.file) and (file.problem or any(server.untrusted for server in servers.declared)):
        state.warn_once(
            verbatim(file.problem or "")
            or say(
                "The MCP servers in {path} wait for your trust, and have not been started. Look at "
                "them in Settings, or with: holdfast trust",
                path=file.path,
            ),
            file.fingerprint,
        )
    starting = [each.name for each in servers.declared if each.spec and servers.status(each).state != "ready"]
    state.session.show_control(starting_servers=tuple(starting))
    try:
        await servers.connect()
    finally:
        state.session.show_control(starting_servers=())

    for server in servers.declared:
        status = servers.status(server)
        if status.state == "failed" and status.error:
            state.warn(verbatim(status.error))
        elif status.state == "starting":
            state.warn(
                say(
                    "The MCP server {name} is still starting. This turn goes on without it.", name=server.name
                )
            )
        elif server.advice:
            state.warn_once(server.advice)
    return [server for server in servers.declared if servers.status(server).state == "ready"]


class McpToolset:
    """The MCP tools of one turn. A subagent has its own, on its parent's servers."""

    def __init__(
        self, services: Services, state: TurnState, context: ToolContext, servers: list[DeclaredServer]
    ) -> None:
        self.servers = servers
        self._pool = services.mcp
        self._state = state
        self._context = context
        self._shelf = Shelf(tool.name for tool in state.transcript.prompt_state.tools)
        self._caller = Caller(self._pool, state.outputs, context.fill_form, self._shelf.load)
        self._tools: dict[str, list[McpTool]] = {}  # The keys here and below are servers' names.
        self._instructions: dict[str, str] = {}
        self._with_resources: dict[str, DeclaredServer] = {}

    async def for_next_step(self) -> list[BaseTool]:
        if not self.servers:
            return []
        await asyncio.gather(*map(self._pool.catch_up, self.servers))
        for server in self.servers:
            self._take_stock_of(server)
        state = self._state
        state.mcp_instructions = "\n\n".join(self._instructions.values())
        tools = list({tool.name: tool for each in self._tools.values() for tool in each}.values())
        window = state.model.context_window(state.transcript.prompt_state.repairs)
        helpers: list[BaseTool] = []
        if self._with_resources:
            sources = ResourceServers(list(self._with_resources.values()), self._caller)
            helpers += [ListResources(self._context, sources), ReadResource(self._context, sources)]
        limit = min(MOST_TOOLS, state.model.tool_limit(state.request()) or MOST_TOOLS)
        if not self._shelf.stock(tools, window, max(1, limit - len(BUILTIN_TOOLS) - len(MCP_HELPERS))):
            helpers.append(LoadTools(self._context, self._shelf))
        return [*helpers, *tools]

    def _take_stock_of(self, server: DeclaredServer) -> None:
        """A failed server keeps its tools until the turn ends, so that a call can say what is wrong."""
        connection = self._pool.connection_of(server)
        if not (connection and connection.session and connection.state == "ready"):
            return
        self._tools[server.name] = []
        for listed in offered(server, self._pool):
            tool = McpTool(server, listed, self._caller)
            if is_sendable(listed):
                self._tools[server.name].append(tool)
            else:
                self._state.warn_once(
                    say("{name} is left out: its schema is too large, or not JSON.", name=tool.name)
                )
        if instructions := connection.session.instructions[:_LONGEST_INSTRUCTIONS]:
            self._instructions[server.name] = f"From {server.name}:\n{instructions}"
        if connection.session.has_resources:
            self._with_resources[server.name] = server
