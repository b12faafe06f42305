"""Where to cut a conversation that has grown too long. No I/O: sizes, in tokens, come from the caller.

The model has not seen the results of its last step, so no plan clears or summarises them.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from agent_server.conversation import Compaction, Media, Message, Part, Text, ToolCall, ToolResult
from agent_server.turn.compaction.word_for_word import word_for_word
from agent_server.turn.context import only_results, with_results
from agent_server.turn.result_paging import SMALLEST_RESULT_TOKENS, tokens_of

Size = Callable[[Message], int]

RESERVE = 34_000  # for the answer and for error in the estimate
RESERVE_SHARE = 0.17
_LONGEST_RECENT = 40_000

# These are shares of the room, which is what the system prompt, the tools and the reserve leave of a window.
SUMMARY_SHARE = 0.25
_RECENT_SHARE = 0.25
_RESULTS_SHARE = 0.25  # prompts and skills leave at least this for the last step's results
_LAST_STEP_SHARE = 0.6  # for that step without its results
_KEPT_SHARE = 0.75  # an earlier compaction that kept more than this was made for a larger window


class Plan(NamedTuple):
    old: list[Message]  # what a summary would replace
    compaction: Compaction  # it has no summary yet


def threshold(window: int) -> int:
    return window - min(RESERVE, round(window * RESERVE_SHARE))


def unseen_step(messages: Sequence[Message]) -> Message | None:
    """The step whose results the model has not answered yet, if there is one."""
    last = next((each for each in reversed(messages) if each.role == "assistant"), None)
    return last if last and last.calls else None


def results_of(step: Message | None) -> list[ToolResult]:
    return [call.result for call in step.calls if call.result] if step else []


def plan(
    messages: list[Message], history: Sequence[Message], skill_paths: Collection[str], room: int, size: Size
) -> Plan | None:
    """Keep the task, the recent steps, short prompts and skills. None if there is nothing else."""
    task = next((each for each in reversed(messages) if each.is_prompt), None)
    if task is None:
        return None
    step = unseen_step(messages)
    earliest = _end_of_earlier_summary(messages)
    for cut in _cuts(messages, task, room, size):
        old, recent = messages[: max(cut, earliest)], messages[max(cut, earliest) :]
        if not old:
            continue
        keeps_from = next((each.position for each in recent), max(each.position for each in old) + 1)
        keeps_results_of = None
        if step and step.position < keeps_from and _can_be_shown(step, room, size):
            keeps_results_of = step.position
            recent = [only_results(step), *recent]
        taken = sum(map(size, recent)) + (size(task) if task.position < keeps_from else 0)
        can_be_paged = max(tokens_of(results_of(step)) - room * _RESULTS_SHARE, 0)
        spare = int(room * (1 - SUMMARY_SHARE) - taken + can_be_paged)
        kept = word_for_word(history, keeps_from, skill_paths, room, spare, size)
        drops_something = any(
            each.role == "assistant" or (each.is_prompt and each.position not in kept.keeps_prompts)
            for each in old
        )
        if drops_something or sum(size(each) for each in old if each is not task) > room * _KEPT_SHARE:
            skills = tuple(read for read in kept.keeps_skills if read[0] != keeps_results_of)
            changes = {"keeps_results_of": keeps_results_of, "keeps_skills": skills}
            return Plan(old, kept.model_copy(update=changes))
    return None


def _end_of_earlier_summary(messages: list[Message]) -> int:
    """What an earlier summary kept is out of order, so it cannot be cut by position, only taken whole."""
    pairs = zip(messages, accumulate((each.position for each in messages), max), strict=True)
    return max((i + 1 for i, (each, top) in enumerate(pairs) if each.position < max(top, 0)), default=0)


def _cuts(messages: list[Message], task: Message, room: int, size: Size) -> list[int]:
    """The indexes at which the part that stays may begin, best first."""
    answered = max((i + 1 for i, each in enumerate(messages) if each.role == "assistant"), default=0)
    latest = next((i for i in range(answered, len(messages)) if messages[i] is task), len(messages))
    if step := unseen_step(messages):
        since = [with_results(step, [None] * len(step.calls)), *messages[answered:]]
        is_too_large = sum(size(each) for each in since if each is not task) > room * _LAST_STEP_SHARE
        if is_too_large or not _can_be_shown(step, room, size):
            return [latest]
        latest = answered - 1

    cut, recent = len(messages), 0
    while cut > 0:
        recent += size(messages[cut - 1])
        if cut <= latest and recent > min(room * _RECENT_SHARE, _LONGEST_RECENT):
            break
        cut -= 1
    # If all of it counts as recent, keep only the last step; failing that, only what is unanswered.
    return [cut, max(answered - 1, cut), latest]


def _can_be_shown(step: Message, room: int, size: Size) -> bool:
    """Whether a step's calls fit with the shortest pages. If not, only a summary lets the work go on."""
    calls = size(only_results(with_results(step, [None] * len(step.calls))))
    return calls + sum(min(tokens_of([each]), SMALLEST_RESULT_TOKENS) for each in results_of(step)) <= room


def portions(messages: list[Message], budget: int, size: Size) -> Iterator[list[Message]]:
    """Split what is to be summarised into runs that each fit one request."""
    run: list[Message] = []
    used = 0
    for message in messages:
        if size(message) > budget:
            share = budget // len(message.parts)  # in bytes, since no text takes more than a token for each
            parts = tuple(filter(None, (_shortened(part, share) for part in message.parts)))
            message = message.model_copy(update={"parts": parts})
        if run and used + size(message) > budget:
            yield run
            run, used = [], 0
        run.append(message)
        used += size(message)
    yield run


def clip(text: str, max_bytes: int) -> str:
    """Leaves out the middle. It counts bytes, which follow tokens more closely than characters do."""
    content, half = text.encode(errors="replace"), max(max_bytes // 2, 1)
    if len(content) <= max_bytes:
        return text
    return "\n[…]\n".join(part.decode(errors="ignore") for part in (content[:half], content[-half:]))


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
