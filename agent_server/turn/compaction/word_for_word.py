"""Chooses the prompts and skills that stay word for word through a compaction. No I/O.

They are chosen from the whole history each time, so one that had no room once can come back.
"""

from collections.abc import Callable, Collection, Sequence

from agent_server.conversation import Compaction, Message, ToolResult
from agent_server.llm.request.encoded import estimate_tokens
from agent_server.turn.context import without_attachments

# These are shares of the room, which is what the system prompt, the tools and the reserve leave of a window.
_ONE_PROMPT_SHARE = 0.1
_PROMPTS_SHARE = 0.2
_PROMPTS_LEAST_SHARE = 0.05
_SKILLS_SHARE = 0.25


def word_for_word(
    history: Sequence[Message],
    keeps_from: int,
    skill_paths: Collection[str],
    room: int,
    spare: int,
    size: Callable[[Message], int],
) -> Compaction:
    """A compaction that lacks only its summary. What it keeps takes about `spare` tokens at most."""
    live = [each for each in history if not each.undone_by and each.state != "discarded"]
    *earlier, task = [each for each in live if each.is_prompt]
    budget = int(max(min(room * _PROMPTS_SHARE, spare), room * _PROMPTS_LEAST_SHARE))
    whole, typed, used = _prompts(
        [each for each in earlier if each.position < keeps_from], room, budget, size
    )
    if task.position < keeps_from:
        whole.append(task.position)
    skills = _skills(live, keeps_from, skill_paths, min(int(room * _SKILLS_SHARE), spare - used))
    return Compaction(
        keeps_from=keeps_from,
        keeps_prompts=tuple(sorted(whole)),
        keeps_typed_text=tuple(sorted(typed)),
        keeps_skills=tuple(sorted(skills)),
    )


def _prompts(
    prompts: list[Message], room: int, budget: int, size: Callable[[Message], int]
) -> tuple[list[int], list[int], int]:
    """The positions of those kept whole, of those kept without attachments, and the tokens that they take.

    The first prompt comes first and then the shortest, so that a pasted log never displaces an instruction.
    """
    sizes = {each.position: size(without_attachments(each)) for each in prompts}
    used, chosen = 0, []
    for prompt in (
        *prompts[:1],
        *sorted(prompts[1:], key=lambda each: (sizes[each.position], -each.position)),
    ):
        if sizes[prompt.position] <= min(room * _ONE_PROMPT_SHARE, budget - used):
            chosen.append(prompt)
            used += sizes[prompt.position]
    whole, typed = [], []
    for prompt in chosen:
        extra = 0 if without_attachments(prompt) is prompt else size(prompt) - sizes[prompt.position]
        if sizes[prompt.position] + extra <= room * _ONE_PROMPT_SHARE and extra <= budget - used:
            whole.append(prompt.position)
            used += extra
        else:
            typed.append(prompt.position)
    return whole, typed, used


def _skills(
    history: list[Message], keeps_from: int, paths: Collection[str], budget: int
) -> list[tuple[int, int]]:
    """The newest reads come first. A page counts once, and only in the version that was read last."""
    kept: list[tuple[int, int]] = []
    versions: dict[str, str] = {}
    pages: set[tuple[str, str]] = set()
    for message in reversed(history):
        for nth, call in reversed(list(enumerate(message.calls))):
            if not call.result or not (found := _file_read(call.result)) or found[0] not in paths:
                continue
            path, version = found
            if versions.setdefault(path, version) != version or (path, call.result.text) in pages:
                continue
            pages.add((path, call.result.text))
            tokens = estimate_tokens([call.arguments, call.result.text])
            if message.position < keeps_from and tokens <= budget:
                kept.append((message.position, nth))
                budget -= tokens
    return kept


def _file_read(result: ToolResult) -> tuple[str, str] | None:
    """The path and fingerprint of the file that a result shows."""
    if result.page:
        return result.page.path, result.page.fingerprint or ""
    return None if result.changed else next(iter(result.seen.items()), None)
