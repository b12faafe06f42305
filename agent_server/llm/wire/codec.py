"""What a codec is given, and what it offers."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from agent_server.conversation import Media, ProviderBlock, Reasoning, Text, ToolCall, ToolDefinition
from agent_server.llm.catalog.traits import Json, Traits
from agent_server.llm.wire.decoder import Decoder

CACHE_MARKER = {"cache_control": {"type": "ephemeral"}}


class UserEntry(NamedTuple):
    parts: Sequence[str | Media]
    role: Literal["user"] = "user"


class SystemEntry(NamedTuple):
    text: str
    role: Literal["system"] = "system"


class AssistantEntry(NamedTuple):
    """A part has its `wire` only if this model may get it back. A call's arguments are a JSON object."""

    parts: Sequence[Text | Reasoning | ToolCall | ProviderBlock]
    role: Literal["assistant"] = "assistant"


class Result(NamedTuple):
    call_id: str
    text: str
    is_error: bool
    media: Sequence[Media]


class ResultsEntry(NamedTuple):
    results: Sequence[Result]
    role: Literal["tool"] = "tool"


# History after its repairs: a codec only has to spell it.
Entry = UserEntry | SystemEntry | AssistantEntry | ResultsEntry


class Preamble(NamedTuple):
    """A request, less its history and options."""

    system: Sequence[str]
    tools: Sequence[ToolDefinition]
    output_schema: Json | None
    conversation_id: str
    stream: bool
    cache_markers: bool


class Head(NamedTuple):
    fields: Json
    messages: Sequence[Json] = ()  # those that go before the history
    markers: int = 0  # cache markers used


def _unchanged(fields: Json, traits: Traits) -> tuple[Json, dict[str, str]]:
    return fields, {}


class Codec(NamedTuple):
    history_field: str
    media: Sequence[str]
    head: Callable[[Preamble, Traits], Head]
    encode: Callable[[Entry, Traits], list[Json]]
    decoder: Callable[[str, int | None], Decoder]
    # Puts a cache marker on a message, if it can take one. None where the protocol has no markers.
    mark: Callable[[Json], bool] | None = None
    # Makes the merged fields agree with each other, and names the headers that they need.
    settle: Callable[[Json, Traits], tuple[Json, dict[str, str]]] = _unchanged
    reasoning_is_a_field: bool = False  # so its place among the parts means nothing


def media_kind(media: Media) -> str:
    """`image`, `pdf`, `video` and so on."""
    group, _, form = media.media_type.lower().partition("/")
    return form if group == "application" else group


def data_url(media: Media) -> str:
    return f"data:{media.media_type};base64,{media.data}"
