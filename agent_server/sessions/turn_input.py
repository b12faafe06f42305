"""What a turn starts from: what the user asked for, and the config and workspace as they were then."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from agent_server.config import Config
from agent_server.conversation import Media, Text
from agent_server.hooks.hook import Hook
from agent_server.llm.model import Model
from agent_server.tools.attachments import load_attachment
from agent_server.tools.tool import ToolError
from agent_server.workspace.instructions import Instructions
from agent_server.workspace.skills import Skills
from protocol.errors import Code, RpcError
from protocol.messages import Attachment, LineComment
from protocol.state import Mode
from protocol.wording import Sentence, say


class TurnInput(NamedTuple):
    """A prompt and the options sent with it. A turn that resumes or compacts has no parts."""

    parts: tuple[Text | Media, ...] = ()
    output_schema: dict[str, Any] | None = None
    max_steps: int | None = None
    mode: Mode | None = None

    @property
    def media(self) -> tuple[Media, ...]:
        return tuple(part for part in self.parts if isinstance(part, Media))


class PreparedTurn(NamedTuple):
    """An input that has passed every check, with all that was read to check it."""

    config: Config
    model: Model
    instructions: Instructions
    skills: Skills
    input: TurnInput
    hooks: tuple[Hook, ...] = ()
    warnings: Sequence[tuple[Sentence, str]] = ()  # Each comes with the version of its problem.


async def read_prompt(text: str, attachments: Sequence[Attachment], cwd: str) -> tuple[Text | Media, ...]:
    comments = [_in_words(each.path, each.comment) for each in attachments if each.comment]
    text = "\n\n".join(filter(None, (text, *comments)))
    attachments = [each for each in attachments if not each.comment]
    typed = [Text(text=text)] if text.strip() else []
    if not typed and not attachments:
        raise RpcError(Code.INVALID_PARAMS, say("The prompt is empty."))
    try:
        loaded = [
            await asyncio.to_thread(load_attachment, each.path, each.data, Path(cwd)) for each in attachments
        ]
    except ToolError as error:
        raise RpcError(Code.INVALID_PARAMS, str(error)) from error
    return (*typed, *loaded)


def _in_words(path: str, comment: LineComment) -> str:
    first, last = comment.first_line, comment.last_line
    place = f"{path}:{first}" + f"-{last}" * (last != first) + " (removed lines)" * comment.removed
    code = "".join(f"> {line}\n" for line in comment.code.split("\n"))
    return f"Comment on {place}\n{code}{comment.text}"
