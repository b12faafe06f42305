"""Where to cut a conversation that has grown too long. No I/O: sizes, in tokens, come from the caller."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from agent_server.conversation import Media, Message, Part, Text, ToolCall, ToolResult

Size = Callable[[Message], int]

RESERVE = 34_000  # for the answer and for error in the estimate
RESERVE_SHARE = 0.17
_RECENT_SHARE = 0.25
_LAST_STEP_SHARE = 0.5
_FIRST_PROMPT_SHARE = 0.1
_LONGEST_RECENT = 40_000


class Plan(NamedTuple):
    old: list[Message]
    keeps_from: int
    keeps_prompts: tuple[int, ...]


def threshold(window: int) -> int:
    return window - min(RESERVE, round(window * RESERVE_SHARE))


def plan(messages: list[Message], room: int, size: Size) -> Plan | None:
    """Keep the task and the recent steps. None if there is nothing else."""
    prompts = [each for each in messages if each.is_prompt]
    if not prompts:
        return None
    task = prompts[-1]
    # What the model has not answered yet is never summarised.
    answered = max((i + 1 for i, each in enumerate(messages) if each.role == "assistant"), default=0)
    unanswered = next((i for i in range(answered, len(messages)) if messages[i] is task), len(messages))

    cut, recent = len(messages), 0
    while cut > 0:
        recent += size(messages[cut - 1])
        share = _LAST_STEP_SHARE if cut >= answered else _RECENT_SHARE
        if cut <= unanswered and recent > min(room * share, _LONGEST_RECENT):
            break
        cut -= 1
    # If all of it counts as recent, keep only the last step; failing that, only what is unanswered.
    for candidate in (cut, min(answered - 1, unanswered), unanswered):
        old = messages[: max(candidate, 0)]
        if any(each.role == "assistant" or (each.is_prompt and each is not task) for each in old):
            keeps = {task.position}
            if size(prompts[0]) <= room * _FIRST_PROMPT_SHARE:
                keeps.add(prompts[0].position)
            keeps_from = max(each.position for each in old) + 1
            return Plan(old, keeps_from, tuple(sorted(at for at in keeps if at < keeps_from)))
    return None


def portions(messages: list[Message], budget: int, size: Size) -> Iterator[list[Message]]:
    """Split what is to be summarised into runs that each fit one request."""
    run: list[Message] = []
    used = 0
    for message in messages:
        if size(message) > budget:
            share = budget // len(message.parts)  # characters; no script takes much over a token for each
            parts = tuple(filter(None, (_shortened(part, share) for part in message.parts)))
            message = message.model_copy(update={"parts": parts})
        if run and used + size(message) > budget:
            yield run
            run, used = [], 0
        run.append(message)
        used += size(message)
    yield run


def clip(text: str, limit: int) -> str:
    half = max(limit // 2, 1)
    return text if len(text) <= limit else f"{text[:half]}\n[…]\n{text[-half:]}"


def _shortened(part: Part, limit: int) -> Part | None:
    match part:
        case Text():
            return Text(text=clip(part.text, limit))
        case Media():
            return Text(text=f"[Attached: {part.name}]")
        case ToolCall(result=ToolResult() as result):
            arguments = part.arguments if len(part.arguments) <= limit // 2 else "{}"
            short = ToolResult(text=clip(result.text, limit // 2), is_error=result.is_error)
            return part.model_copy(update={"arguments": arguments, "result": short})
    return None
