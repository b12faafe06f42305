"""The prompts of MCP servers, which the user runs as commands: `list_prompts` and `expand_prompt`."""

import asyncio
from pathlib import Path
from typing import NamedTuple

from agent_server.conversation import Media, Text
from agent_server.lazy_regex import lazy_regex
from agent_server.sessions.mcp.servers import Servers, find_servers
from agent_server.sessions.services import Services
from agent_server.tools.mcp.declared import DeclaredServer
from agent_server.tools.mcp.link import Json
from agent_server.tools.mcp.results import prompt_parts
from agent_server.tools.mcp.server_tool import NAME_PREFIX, legal_name, server_prefixes
from agent_server.tools.tool import ToolError
from protocol.errors import Code, RpcError
from protocol.wording import say

_WORD = lazy_regex(r"""(?:([\w-]+)=)?(?:"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+))""")


class McpPrompt(NamedTuple):
    name: str  # The user types this after "/". It is mcp__SERVER__PROMPT, as in Claude Code.
    description: str
    argument_hint: str  # For example, "<city> [state]".


async def list_prompts(
    services: Services, workspace: Path, conversation_id: str | None = None, *, start: bool = False
) -> list[McpPrompt]:
    """List the prompts of the servers that run. With `start`, the others are started first.

    A server that fails, or is slow without `start`, is left out. Raises ConfigError.
    """
    servers = await find_servers(services, workspace, services.config(), conversation_id)
    lists = await asyncio.gather(
        *(servers.entries(each, "prompts", start=start) for each in servers.declared)
    )
    return [
        McpPrompt(legal_name(server.name, prompt["name"]), prompt.get("description", "")[:500], _hint(prompt))
        for server, prompts in zip(servers.declared, lists, strict=True)
        for prompt in prompts or ()
    ]


async def expand_prompt(
    services: Services, workspace: Path, name: str, arguments: str, conversation_id: str | None = None
) -> tuple[Text | Media, ...] | None:
    """Return the message for `/name arguments`, or None if no server has that prompt.

    The server is started if need be. Raises RpcError and ConfigError.
    """
    if not name.startswith(NAME_PREFIX):
        return None
    servers = await find_servers(services, workspace, services.config(), conversation_id)
    for server in servers.declared:
        if name.startswith(server_prefixes(server.name)) and not server.untrusted:
            try:
                if parts := await _expand(servers, server, name, arguments):
                    return parts
            except ToolError as error:
                raise RpcError(
                    Code.INVALID_PARAMS, say("The MCP server {name} {error}", name=server.name, error=error)
                ) from None
    return None


async def _expand(
    servers: Servers, server: DeclaredServer, name: str, arguments: str
) -> tuple[Text | Media, ...]:
    prompts = await servers.ask(server, lambda session: session.list_prompts())
    prompt = next((each for each in prompts if legal_name(server.name, each["name"]) == name), None)
    if prompt is None:
        return ()
    values = _values(name, prompt, arguments)
    got = await servers.ask(server, lambda session: session.get_prompt(prompt["name"], values))
    # Words that a prompt has no argument for are still the user's request.
    more = [Text(text=arguments.strip())] if arguments.strip() and not prompt["arguments"] else []
    if not (parts := await asyncio.to_thread(prompt_parts, got["messages"])):
        raise ToolError(say("gave an empty prompt."))
    return (*parts, *more)


def _values(name: str, prompt: Json, typed: str) -> dict[str, str]:
    """Arguments are given as name=value or in order. The last takes all the words that are left."""
    names = [each["name"] for each in prompt["arguments"]]
    values: dict[str, str] = {}
    words: list[tuple[str, str]] = []  # Each is a value, and the text that it was typed as.
    for found in _WORD.finditer(typed):
        value = next(each for each in found.groups()[1:] if each is not None)
        if found[1] in names:
            values[found[1]] = value
        else:
            space = typed[found.end() : found.end() + 1]
            words.append((found[0] if found[1] else value, found[0] + space))
    open_names = [each for each in names if each not in values]
    values.update(zip(open_names, (value for value, _ in words), strict=False))
    if open_names and len(words) > len(open_names):
        values[open_names[-1]] = "".join(text for _, text in words[len(open_names) - 1 :]).strip()
    missing = [
        each["name"] for each in prompt["arguments"] if each["required"] and each["name"] not in values
    ]
    if missing or (words and names and not open_names):
        problem = say("needs {names}", names=", ".join(missing)) if missing else say("got too many arguments")
        raise RpcError(
            Code.INVALID_PARAMS,
            say("/{name} {problem}. Type: /{name} {hint}", name=name, problem=problem, hint=_hint(prompt)),
        )
    return values


def _hint(prompt: Json) -> str:
    return " ".join(
        ("<{}>" if each["required"] else "[{}]").format(each["name"]) for each in prompt["arguments"]
    )
