"""Lists all that `/` can send, and turns a typed command into parts of a prompt."""

import asyncio
from contextlib import suppress
from pathlib import Path

from agent_server.commands.command import typed_command
from agent_server.commands.files import find_commands
from agent_server.config import ConfigError
from agent_server.conversation import Conversation, Media, Text
from agent_server.sessions.mcp.prompts import expand_prompt, list_prompts
from agent_server.sessions.services import Services
from agent_server.sessions.settings import existing_folder
from protocol.base import well_formed
from protocol.commands import CommandInfo, CommandList, ListCommands
from protocol.errors import Code, RpcError


async def list_commands(services: Services, wanted: ListCommands) -> CommandList:
    workspace = existing_folder(wanted.cwd)
    found = await asyncio.to_thread(find_commands, workspace, services.paths, services.environ)
    listed = [CommandInfo.model_validate(each, from_attributes=True) for each in found]
    taken = {each.name for each in listed}
    with suppress(ConfigError):  # A mistake in the config must not hide the commands that are files.
        prompts = await list_prompts(services, workspace, wanted.session_id, start=wanted.start)
        listed += [CommandInfo(source="mcp", **each._asdict()) for each in prompts if each.name not in taken]
    return CommandList(commands=tuple(listed))


async def command_parts(
    services: Services, conversation: Conversation, text: str
) -> tuple[Text | Media, ...]:
    """Return what follows the typed text in the prompt: nothing, unless the text names a command.

    Raises RpcError and ConfigError.
    """
    if not (typed := typed_command(text)):
        return ()
    (name, arguments), workspace = typed, Path(conversation.cwd)
    found = await asyncio.to_thread(find_commands, workspace, services.paths, services.environ, name)
    if not found:
        parts = await expand_prompt(services, workspace, name, arguments, conversation.id) or ()
        words = [part.text for part in parts if isinstance(part, Text) and not part.attachment]
        attached = [part for part in parts if isinstance(part, Media) or part.attachment]
        return (_standing_for(name, "\n\n".join(words)), *attached) if parts else ()
    command = found[0]
    if command.problem:
        raise RpcError(Code.INVALID_PARAMS, command.problem)
    variables = {"CLAUDE_PROJECT_DIR": conversation.cwd, "CLAUDE_SESSION_ID": conversation.id}
    if command.folder:
        variables["CLAUDE_SKILL_DIR"] = str(command.folder)
    try:
        prompt = command.prompt(arguments, variables)
    except ValueError as error:
        raise RpcError(Code.INVALID_PARAMS, str(error)) from None
    return (_standing_for(command.name, prompt),)


def _standing_for(name: str, prompt: str) -> Text:
    return Text(text=well_formed(f"/{name} stands for this request:\n\n{prompt}"), command=name)
