"""The parts of the server that all conversations share. wiring.py makes them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from agent_server.changes.records import Checkout
from agent_server.changes.tracker import ChangeTracker
from agent_server.config import Config
from agent_server.config.addresses import origin_of
from agent_server.config.load import config_from, read_text
from agent_server.conversation import Conversation, TurnRecord
from agent_server.llm.manager import ModelManager
from agent_server.net.errors import RouteError
from agent_server.net.routes import RouteFinder, find_route
from agent_server.paths import Paths
from agent_server.processes.children import Children
from agent_server.store import workspaces
from agent_server.store.database import Database
from agent_server.store.upkeep import Upkeep
from agent_server.tools.mcp.connection import HostHelp
from agent_server.tools.mcp.pool import ServerPool
from agent_server.tools.sandboxing.sandboxes import Sandboxes, SandboxPool, SandboxSetup
from agent_server.tools.tool import ToolError
from protocol import methods
from protocol.jsonrpc.peer import Counterpart
from protocol.mcp import TokenRequest
from protocol.messages import HostCapabilities
from protocol.setup import Route
from protocol.wording import Sentence


@dataclass
class Services:
    paths: Paths
    environ: Mapping[str, str]
    database: Database
    models: ModelManager
    children: Children
    host: Counterpart
    # `initialize` replaces this with what the host declares.
    host_capabilities: HostCapabilities = field(default_factory=HostCapabilities, init=False)

    @cached_property
    def upkeep(self) -> Upkeep:
        return Upkeep(self.paths, self.database)

    @cached_property
    def mcp(self) -> ServerPool:
        async def ask_for_token(wanted: TokenRequest) -> dict[str, str]:
            return (await self.host.call(methods.MCP_HEADERS, wanted)).headers

        def host_help() -> HostHelp:
            can = self.host_capabilities
            return HostHelp(ask_for_token if can.holds_mcp_tokens else None, can.shows_forms)

        return ServerPool(self.children, host_help)

    @cached_property
    def sandboxes(self) -> SandboxPool:
        return SandboxPool()

    def sandboxes_of(self, conversation: Conversation, config: Config) -> Sandboxes:
        settings = config.settings
        setup = SandboxSetup(
            Path(conversation.cwd), self.paths, self.router(config), settings.sandbox.read, settings.pass_env
        )
        return self.sandboxes.for_turn(conversation.parent_id or conversation.id, setup)

    def router(self, config: Config) -> RouteFinder:
        def route(url: str) -> Route:
            try:
                return find_route(url, config.settings.network, self.environ)
            except RouteError as error:
                raise ToolError(error.message(origin_of(url))) from None

        return route

    def config(self) -> Config:
        """Read config.toml anew, so that an edit needs no restart. Raises ConfigError."""
        return self._config_from(read_text(self.paths.config_file))

    def config_warnings(self, config: Config) -> list[Sentence]:
        """Say which of the user's settings `config` lacks. Only a remote's server can lack any."""
        return []

    @cached_property
    def _config_from(self) -> Callable[[str], Config]:
        return lru_cache(1)(lambda text: config_from(text, self.paths, self.environ))

    def checkout(self, conversation: Conversation) -> Checkout:
        return Checkout(self.paths, workspaces.id_of(conversation), Path(conversation.cwd))

    def change_tracker(self, conversation: Conversation, turn: TurnRecord) -> ChangeTracker:
        return ChangeTracker(self.checkout(conversation), conversation.id, turn.id, turn.started_at)
