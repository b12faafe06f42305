"""Asks the model for a summary. It will be all that the model knows, so nothing else may pass for one."""

import sys
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Literal

from agent_server.conversation import Message, Text, ToolCall
from agent_server.llm.events import End, Finish
from agent_server.llm.faults.failure import ModelFailure
from agent_server.llm.model import Request, Response
from agent_server.turn.compaction.plan import SUMMARY_SHARE, clip
from agent_server.turn.continuation import GO_ON
from agent_server.turn.state import TurnState
from agent_server.turn.supervisor import TurnSupervisor
from protocol.wording import say

_MOST_WORDS = 2000
_FEWEST_BYTES = 2000
_BYTES_PER_TOKEN = 4

_ASK = """\
Stop the work for a moment and call no tool. Write a summary that will replace the conversation so far. \
Someone must be able to finish the job from it alone. Give: what the user asked for and any constraints, in \
their words; what has been done, with file paths and commands that must not be repeated; what was learned, \
including failures; and what is left, starting with the next step. Write only the summary, in at most \
{words} words."""


def expected_tokens(room: int) -> int:
    """The size of a summary that is as long as the model is told it may be."""
    return _words_for(room) * 3 // 2


async def write_summary(state: TurnState, supervisor: TurnSupervisor, request: Request, room: int) -> str:
    """Summarises `request.messages` in at most a quarter of `room` tokens. Raises ModelFailure."""
    words = min(_words_for(room), state.model.output_limit // 2)
    request = replace(
        request,
        messages=[*request.messages, _message("user", _ASK.format(words=words))],
        purpose="compaction",
        output_schema=None,
        repairs=state.transcript.prompt_state.repairs,
        usage_valid_from=sys.maxsize,
    )
    text, is_cut = await _ask(state, supervisor, request)
    if is_cut:
        with suppress(ModelFailure):  # most of a summary is better than a conversation that cannot go on
            going_on = [*request.messages, _message("assistant", text), _message("user", GO_ON)]
            rest, is_cut = await _ask(state, supervisor, replace(request, messages=going_on))
            text += rest
    if is_cut:
        state.warn(say("The summary was cut short by the output limit. Tell the model what it has missed."))
    return clip(text.strip(), max(int(room * SUMMARY_SHARE) * _BYTES_PER_TOKEN, _FEWEST_BYTES))


def _words_for(room: int) -> int:
    return min(_MOST_WORDS, room // 8)


async def _ask(state: TurnState, supervisor: TurnSupervisor, request: Request) -> tuple[str, bool]:
    """The answer's text, and whether the output limit cut it."""
    response = await _respond(state, supervisor, request)
    text = "".join(block.text for block in response.blocks if isinstance(block, Text))
    made_a_call = any(isinstance(block, ToolCall) for block in response.blocks)
    if made_a_call or response.finish.reason in ("content_filter", "other") or not text.strip():
        raise ModelFailure("empty_response", say("The model wrote no summary."))
    return text, response.finish.reason == "length"


async def _respond(state: TurnState, supervisor: TurnSupervisor, request: Request) -> Response:
    began, blocks = False, []
    try:
        async with aclosing(state.model.stream(request, supervisor)) as events:
            async for event in events:
                began = True
                supervisor.output_began()
                if isinstance(event, End):
                    blocks.append(event.block)
                elif isinstance(event, Finish):
                    finish = event
        return Response(tuple(blocks), finish)
    except ModelFailure as failure:
        if (began and not failure.transient) or failure.kind in ("context_overflow", "quota"):
            raise
    # Before any output, the stream has already used up a budget of retries.
    return await state.model.generate(replace(request, may_retry=began), supervisor)


def _message(role: Literal["user", "assistant"], text: str) -> Message:
    return Message(position=-1, turn_id="", role=role, parts=(Text(text=text),), hidden=True)
