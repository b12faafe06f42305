"""Resources that the user mentions in a prompt as `@server:uri`: suggesting them, and attaching them."""

import asyncio
import re
from pathlib import Path
from urllib.parse import quote

from agent_server.conversation import Conversation, Media, Text
from agent_server.lazy_regex import lazy_regex
from agent_server.sessions.mcp.servers import Servers, find_servers
from agent_server.sessions.services import Services
from agent_server.tools.mcp.declared import DeclaredServer
from agent_server.tools.mcp.results import attachment_of
from agent_server.tools.tool import ToolError
from protocol.errors import Code, RpcError
from protocol.mcp import ResourceMention
from protocol.wording import say

# A URI has a scheme, so that "@name:" in ordinary text is no mention. It ends at Chinese punctuation too.
_MENTION = lazy_regex(
    r"(?<![A-Za-z0-9_.@])@([^\s@:]{1,200}):([A-Za-z][\w+.-]{0,50}:[^\s\u3000-\u303f\uff01-\uff1f]+)"
)
_CLOSING = ".,;:!?)]}'\"`"
_MOST_SUGGESTIONS = 50
_MOST_MENTIONS = 20


async def suggest_resources(servers: Servers, query: str) -> list[ResourceMention]:
    """Suggest servers, and the resources of those that run. A query of `server:` starts that server."""
    usable = _by_handle(servers)
    handle, colon, wanted = query.partition(":")
    if is_chosen := bool(colon) and handle in usable:
        usable = {handle: usable[handle]}
    words = (wanted if is_chosen else query).lower()
    lists = await asyncio.gather(*(servers.entries(s, "resources", start=is_chosen) for s in usable.values()))
    found = []
    for handle, resources in zip(usable, lists, strict=True):
        has_none = resources == []
        if not (is_chosen or has_none) and handle.lower().startswith(words):
            found.append(ResourceMention(text=f"@{handle}:", name=f"{handle}:", is_server=True))
        found += [
            ResourceMention(text=f"@{handle}:{_as_typed(each['uri'])}", name=each["name"][:200])
            for each in resources or ()
            if (words or is_chosen) and words in f"{each['name']}\n{each['uri']}".lower()
        ]
    return found[:_MOST_SUGGESTIONS]


async def mentioned_resources(
    services: Services, conversation: Conversation, text: str
) -> tuple[Text | Media, ...]:
    """Read the resources that a prompt mentions. Raises RpcError and ConfigError."""
    if not (mentions := dict.fromkeys(_MENTION.findall(text))):
        return ()
    servers = await find_servers(services, Path(conversation.cwd), services.config(), conversation.id)
    usable = _by_handle(servers)
    wanted = [(handle, typed) for handle, typed in mentions if handle in usable]
    if len(wanted) > _MOST_MENTIONS:
        raise RpcError(
            Code.INVALID_PARAMS,
            say("A prompt may mention at most {most_mentions} MCP resources.", most_mentions=_MOST_MENTIONS),
        )
    parts: list[Text | Media] = []
    for handle, typed in wanted:
        try:
            parts += await _read(servers, usable[handle], typed)
        except ToolError as error:
            problem = say(
                "Cannot attach @{handle}:{typed}. The MCP server {name} {error}",
                handle=handle,
                typed=typed[:200],
                name=usable[handle].name,
                error=error,
            )
            raise RpcError(Code.INVALID_PARAMS, problem) from None
    return tuple(parts)


async def _read(servers: Servers, server: DeclaredServer, typed: str) -> list[Text | Media]:
    listed = await servers.entries(server, "resources", start=True) or []
    known, bare = {_as_typed(each["uri"]): each["uri"] for each in listed}, typed.rstrip(_CLOSING)
    uri = known.get(typed) or known.get(bare) or bare
    read = await servers.ask(server, lambda session: session.read_resource(uri))
    return [
        await asyncio.to_thread(attachment_of, {**each, "uri": each["uri"] or uri})
        for each in read["contents"]
    ]


def _by_handle(servers: Servers) -> dict[str, DeclaredServer]:
    return {re.sub(r"[\s@:]", "_", server.name): server for server in servers.declared if server.spec}


def _as_typed(uri: str) -> str:
    return re.sub(r"[\s\u3000-\u303f\uff01-\uff1f]", lambda found: quote(found[0]), uri)
