"""The `mcp/` methods."""

from agent_server.rpc.router import Router
from agent_server.sessions.mcp.mentions import suggest_resources
from agent_server.sessions.mcp.servers import Servers, find_servers, saved_address
from agent_server.sessions.registry import Sessions
from agent_server.sessions.services import Services
from agent_server.sessions.settings import existing_folder
from agent_server.sessions.trust import set_trust
from agent_server.tools.mcp.json_block import edits_for
from protocol import mcp, methods
from protocol.errors import Code, RpcError
from protocol.messages import Empty
from protocol.setup import EditSettings
from protocol.writing import FindFiles


def register(router: Router, services: Services, sessions: Sessions) -> None:
    async def servers_in(cwd: str) -> Servers:
        return await find_servers(services, existing_folder(cwd), services.config())

    @router.handles(methods.MCP_LIST)
    async def listed(params: mcp.ListServers) -> mcp.ServerList:
        servers = await servers_in(params.cwd)
        if params.connect:
            await servers.connect()
        return servers.listed()

    @router.handles(methods.MCP_TRUST)
    async def trust(params: mcp.TrustServers) -> mcp.ServerList:
        await set_trust(services, existing_folder(params.cwd), params.fingerprint)
        return (await servers_in(params.cwd)).listed()

    @router.handles(methods.MCP_RESTART)
    async def restart(params: mcp.ServerRef) -> mcp.ServerList:
        servers = await servers_in(params.cwd)
        await services.mcp.restart(servers.named(params.name))
        return servers.listed()

    @router.handles(methods.MCP_SIGN_IN_TARGET)
    async def sign_in_target(params: mcp.ServerRef) -> mcp.SignInTarget:
        servers = await servers_in(params.cwd)
        return await servers.sign_in_target(servers.named(params.name))

    @router.handles(methods.MCP_SIGN_OUT_TARGET)
    async def sign_out_target(params: mcp.ServerRef) -> mcp.SignInTarget:
        address = await saved_address(services, existing_folder(params.cwd), params.name)
        return mcp.SignInTarget(address=address)

    @router.handles(methods.MCP_RESOURCES)
    async def resources(params: FindFiles) -> mcp.ResourceMentions:
        found = await suggest_resources(await servers_in(params.cwd), params.query)
        return mcp.ResourceMentions(mentions=tuple(found))

    @router.handles(methods.MCP_PARSE)
    async def parse(params: mcp.PastedServers) -> EditSettings:
        try:
            return EditSettings(edits=edits_for(params.text))
        except ValueError as error:
            raise RpcError(Code.INVALID_PARAMS, str(error)) from None

    @router.handles(methods.MCP_PROVIDE)
    async def provide(params: mcp.ProvideServers) -> Empty:
        await sessions.open(params.session_id)
        services.mcp.provide(params.session_id, params.servers)
        return Empty()
