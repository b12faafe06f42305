"""Responses as compatible servers really send them."""

import json
import logging
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_server.conversation import Reasoning, Text, ToolCall
from agent_server.llm.events import Delta, End, Start
from agent_server.llm.faults.failure import ModelFailure
from agent_server.llm.first_output_gate import ToolInputLineCounter
from agent_server.llm.wire.openai_chat.reasoning import LeadingTag
from agent_server.llm.wire.sse import SseReader
from protocol.state import Usage
from tests.support.model_bench import ANTHROPIC, CHAT, RESPONSES, blocks_of, chunk, request, sse, stored, user
from tests.support.provider import Broken, Status
from tests.support.replies import Call, Reply, Think, stream_frames, whole_body

RICH = Reply(Think("Let me see."), "\nHello\u2028there\x85 😀", Call("read", id="c1", path="a"), cached=40)


def summary(blocks):
    return [(b.name, b.arguments) if isinstance(b, ToolCall) else (b.type, b.text) for b in blocks]


def fragment(arguments="", name=None, **fields):
    return chunk(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def completed(*output, **fields):
    return {"type": "response.completed", "response": {"output": list(output), **fields}}


async def test_every_protocol_gives_the_same_streamed_or_whole(bench, api):
    expected = [
        ("reasoning", "Let me see."),
        ("text", "\nHello\u2028there\x85 😀"),
        ("read", '{"path": "a"}'),
    ]
    for setting, answer in (
        ("stream = true", RICH),
        ("stream = false", RICH),
        ("stream = true", Status(200, whole_body(api, RICH, 1))),
        ("stream = false", Status(200, b"\xef\xbb\xbf" + b"".join(stream_frames(api, RICH, 1)))),
    ):
        events = await bench.run(bench.bind(api, settings=setting), answer)
        assert bench.provider.requests[-1].body["stream"] == (setting == "stream = true")
        assert summary(blocks_of(events)) == expected
        assert [type(event) for event in events if not isinstance(event, Delta)][:-1] == [Start, End] * 3
        assert events[-1].reason == "tool_calls"
        assert events[-1].usage == Usage(input_tokens=100, output_tokens=10, cache_read_tokens=40)
    bench.provider.script(RICH)
    assert summary((await bench.bind(api).generate(request(), bench.turn)).blocks) == expected
    assert bench.provider.requests[-1].body["stream"] is False


@given(st.sampled_from(["\n", "\r", "\r\n"]), st.lists(st.integers(0, 80)))
def test_events_survive_any_cut_and_any_line_ending(ending, cuts):
    body = ": hi\n\nevent: a\ndata:1\u2028é\x85\x0b\ndata:  2\n\nid: 3\ndata: last".replace(
        "\n", ending
    ).encode()
    reader, edges = SseReader(), [0, *sorted(cuts), len(body) + 80]
    frames = [frame for start, end in pairwise(edges) for frame in reader.feed(body[start:end])]
    assert [*frames, *reader.close()] == [(b"a", "1\u2028é\x85\x0b\n 2"), (b"", "last")]


_EVENTS = ["event: a\ndata: {}\n\n", "event: b\ndata: é\n\n", "data: 1\n\n", "data: \n\n"]
_LINES = ["event: a\n", "event:b \n", "data: {}\n", "data:2\n", ": data: 3\n", "{}\n", " 4\n", "\n", "data"]


@given(st.lists(st.sampled_from(_EVENTS) | st.sampled_from(_LINES), min_size=8, max_size=30))
def test_events_that_come_together_are_read_as_if_they_came_byte_by_byte(pieces):
    body, together, apart = "".join(pieces).encode(), SseReader(), SseReader()
    slowly = [frame for byte in body for frame in apart.feed(bytes([byte]))]
    assert together.feed(body) + together.close() == slowly + apart.close()


async def test_surrogates_are_joined_across_deltas_and_lone_ones_replaced(bench):
    pieces = [chunk(content=piece) for piece in ("a\ud83d", "\ude00b\ude00", "c\ud83d")]
    events = await bench.run(bench.bind(), sse(*pieces, fragment(r'{"a":"\ud83d"}', "read\ud800"), "[DONE]"))
    assert summary(blocks_of(events)) == [("text", "a😀b\ufffdc\ufffd"), ("read\ufffd", '{"a":"\ufffd"}')]
    assert "".join(e.text for e in events if isinstance(e, Delta) and e.kind == "text") == bench.text


@pytest.mark.parametrize(
    "fragments",
    [
        pytest.param([("", "a", 0, "1"), ('{"x":1}', None, 0, None), ('{"y":2}', "b", 1, "2")], id="plain"),
        pytest.param(
            [('{"x"', "a", None, "1"), (":1}", None, None, None), ('{"y":2}', "b", None, "2")], id="no index"
        ),
        pytest.param(
            [('{"x":1}', "a", 0, "1"), ('{"y"', "b", 0, "2"), (":2}", "", 0, "")], id="repeated index"
        ),
        pytest.param(
            [('{"x"', "a", 0, "1"), (":1}", None, 1, None), ('{"y":2}', "b", 2, "2")], id="drifting index"
        ),
        pytest.param([('{"x":1}', "a", 0, "1"), ('{"y":2}', "b", 0, "1")], id="one id and index for both"),
        pytest.param([('{"x":1}', "a", 0, ""), ('{"y":2}', "b", 0, "")], id="no ids"),
        pytest.param([('{"x":1}', "a", 0, "1"), ('{"y":2}', "b", 1, "1")], id="one id for both"),
        pytest.param(
            [('{"x"', "a", 0, "1"), (":1}", "a", 0, "9"), ('{"y":2}', "b", 1, "2")], id="drifting id"
        ),
        pytest.param(
            [("", "a", 0, "1"), ("", "b", 1, "2"), ('{"x":1}', None, 0, None), ('{"y":2}', None, 1, None)],
            id="interleaved",
        ),
        pytest.param([("", "", 0, "1"), ('{"x":1}', "a", 0, None), ('{"y":2}', "b", 1, "2")], id="late name"),
        pytest.param(
            [("{}", "a", 0, "1"), ('{"x":1}', None, 0, None), ({"y": 2}, "b", 1, "2")], id="placeholder"
        ),
        pytest.param(
            [('{"x":1}', "a", 0, "1"), ('{"y":2}', "b", 1, "2"), ('{"y":2}', "b", 1, "2")], id="said twice"
        ),
    ],
)
async def test_call_fragments_find_their_call(bench, fragments):
    frames = [fragment(arguments, name, index=index, id=id) for arguments, name, index, id in fragments]
    events = await bench.run(bench.bind(), sse(*frames, chunk("stop")))
    assert [(one.name, one.input) for one in blocks_of(events)] == [("a", {"x": 1}), ("b", {"y": 2})]
    assert all(one.id for one in blocks_of(events)) and events[-1].reason == "tool_calls"


async def test_two_calls_of_one_tool_stay_two_under_one_id(bench):
    frames = [fragment(piece, "read", index=0, id="c") for piece in ("", '{"x":1}', "", '{"x"', ":2}")]
    events = await bench.run(bench.bind(), sse(*frames, "[DONE]"))
    assert summary(blocks_of(events)) == [("read", '{"x":1}'), ("read", '{"x":2}')]


@pytest.mark.parametrize("again", [None, "c"])
async def test_a_name_may_come_in_pieces(bench, again):
    frames = [
        fragment("", "re", index=0, id="c"),
        fragment("", "ad", index=0, id=again),
        fragment("{}", index=0),
    ]
    assert summary(blocks_of(await bench.run(bench.bind(), sse(*frames, "[DONE]")))) == [("read", "{}")]


async def test_an_error_in_plain_words_breaks_the_stream(bench):
    with pytest.raises(ModelFailure, match="upstream timed out") as raised:
        await bench.run(bench.bind(), sse(chunk(content="a"), "[ERROR] upstream timed out", "[DONE]"))
    assert raised.value.transient


async def test_text_that_comes_only_at_the_end_of_its_part_is_kept(bench):
    def text(event, part, **fields):
        return {"type": f"response.output_text.{event}", "output_index": 0, "content_index": part, **fields}

    parts = [text("done", 0, text="a"), text("delta", 1, delta="b"), text("done", 1, text="bc")]
    ended = {"type": "response.output_item.done", "output_index": 0, "item": {"type": "message"}}
    await bench.run(bench.bind(RESPONSES), sse(*parts, ended, parts[-1], completed()))
    assert bench.text == "abc"


async def test_an_answer_in_another_protocol_names_the_setting(bench, api):
    for other in {ANTHROPIC, CHAT, RESPONSES} - {api}:
        with pytest.raises(ModelFailure, match=f'api = "{other}"'):
            await bench.run(bench.bind(api), Status(200, b"".join(stream_frames(other, RICH, 1))))
    assert bench.turn.waits == []
    with pytest.raises(ModelFailure, match="base_url and api") as raised:
        await bench.run(bench.bind(api, settings="max_retries = 0"), sse({"candidates": []}))
    assert raised.value.transient


async def test_output_after_a_finish_needs_a_finish_of_its_own(bench):
    with pytest.raises(ModelFailure, match="before its answer was finished"):
        await bench.run(bench.bind(), sse(chunk("stop", content="a"), chunk(content="b")))


async def test_a_chat_call_is_whole_once_the_next_begins(bench):
    with pytest.raises(ModelFailure):
        await bench.run(
            bench.bind(), Broken(Reply(Call("read", path="a"), Call("glob", pattern="*")), "glob", "close")
        )
    assert summary(blocks_of(bench.events)) == [("read", '{"path": "a"}')]


async def test_a_cut_call_ends_with_its_broken_arguments(bench, api):
    events = await bench.run(bench.bind(api), Reply(Call("write", raw='{"path": "a'), cut=True))
    assert (summary(blocks_of(events)), events[-1].reason) == ([("write", '{"path": "a')], "length")


async def test_done_alone_is_a_finish_and_usage_may_follow_the_finish(bench):
    assert (await bench.run(bench.bind(), sse({"choices": []}, chunk(content="a"), "[DONE]")))[
        -1
    ].reason == "stop"
    usage = {"choices": [], "usage": {"prompt_tokens": 9, "prompt_cache_hit_tokens": 4}}
    events = await bench.run(bench.bind(), sse(chunk("odd", content="a"), "ping", usage))
    assert (events[-1].reason, events[-1].raw_reason) == ("other", "odd")
    assert events[-1].usage == Usage(input_tokens=9, cache_read_tokens=4)
    await bench.run(bench.bind(), Broken(Reply("whole"), -2, "reset"))
    assert bench.text == "whole" and bench.turn.waits == []


def detail(**fields):
    return [{"type": "reasoning.text", "index": 0, **fields}]


def thinking(text):
    return [{"type": "thinking", "thinking": [{"type": "text", "text": text}]}]


@pytest.mark.parametrize(
    ("deltas", "sent_back"),
    [
        ([{"reasoning": "a"}, {"reasoning": "b"}], {"reasoning": "ab"}),
        ([{"reasoning_content": "ab", "reasoning": "ab"}], {"reasoning_content": "ab"}),
        (
            [
                {"reasoning": "a", "reasoning_details": detail(text="a", signature="")},
                {"reasoning": "b", "reasoning_details": detail(text="b")},
                {"reasoning_details": detail(signature="s")},
            ],
            {"reasoning_details": detail(text="ab", signature="s")},
        ),
        ([{"reasoning_details": detail(text="ab")}], {"reasoning_details": detail(text="ab")}),
        (
            [{"content": thinking("a")}, {"content": thinking("b")}],
            {"content": [*thinking("ab"), {"type": "text", "text": "T"}]},
        ),
        (
            [{"content": "<thi"}, {"content": "nk>ab</th"}, {"content": "ink>"}],
            {"content": "<think>ab</think>T"},
        ),
    ],
)
async def test_reasoning_shows_once_and_goes_back_as_it_came(bench, deltas, sent_back):
    model = bench.bind()
    events = await bench.run(model, sse(*(chunk(**delta) for delta in deltas), chunk("stop", content="T")))
    assert summary(blocks_of(events)) == [("reasoning", "ab"), ("text", "T")]
    body = await bench.sent(model, user("Hi"), stored(model, events), user("More"))
    assert body["messages"][2] == {"role": "assistant", "content": "T", **sent_back}


@pytest.mark.parametrize(
    ("text", "thought", "said"),
    [
        ("\n<think>a<b</think>c<think>d", "a<b", "c<think>d"),
        ("Use <think> tags", "", "Use <think> tags"),
        (" <th>cell", "", " <th>cell"),
        ("<thin", "", "<thin"),
        ("<think>cut</th", "cut</th", ""),
    ],
)
@pytest.mark.parametrize("size", [1, 3, 100])
def test_only_a_leading_tag_is_reasoning(text, thought, said, size):
    tag = LeadingTag()
    pieces = [piece for start in range(0, len(text), size) for piece in tag.split(text[start : start + size])]
    pieces += tag.flush()
    assert ["".join(piece for where, piece in pieces if where == name) for name in ("think", None)] == [
        thought,
        said,
    ]


async def test_opaque_fields_go_back_on_their_call_and_only_to_their_maker(bench):
    model, extra = bench.bind(), {"google": {"thought_signature": "sig"}}
    step = stored(
        model, await bench.run(model, sse(fragment("{}", "read", id="c", extra_content=extra), "[DONE]"))
    )
    for target, expected in (
        (model, "sig"),
        (bench.bind_preset("gemini/gemini-3.5-flash"), "skip_thought_signature_validator"),
    ):
        sent = (await bench.sent(target, user("Hi"), step))["messages"][2]["tool_calls"][0]
        assert sent["extra_content"] == {"google": {"thought_signature": expected}}


async def test_anthropic_oddities(bench, caplog):
    caplog.set_level(logging.INFO)
    events = await bench.run(
        bench.bind(ANTHROPIC),
        sse(
            *block(0, {"type": "thinking", "thinking": "hm", "signature": "early"}),
            *block(1, {"type": "tool_result", "tool_use_id": "x"}, {"type": "text_delta", "text": "stray"}),
            {"type": "novelty"},
            *block(2, {"type": "redacted_thinking", "data": "blob"}),
            *block(3, {"type": "tool_use", "id": "t", "name": "read", "input": {"path": "a"}}),
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}},
        ),
    )
    assert blocks_of(events) == [
        Reasoning(text="hm", sealed=True, wire={"signature": "early"}),
        Reasoning(text="", sealed=True, wire={"redacted": "blob"}),
        ToolCall(id="t", name="read", arguments='{"path": "a"}'),
    ]
    assert events[-1].reason == "tool_calls" and "novelty" in caplog.text


async def test_a_whole_response_may_lack_ids_and_loses_unsigned_thinking(bench, api):
    body = {
        ANTHROPIC: {
            "content": [
                {"type": "thinking", "thinking": "x"},
                {"type": "text", "text": "a"},
                {"type": "tool_use", "name": "n"},
            ]
        },
        CHAT: {"choices": [{"message": {"content": "a", "tool_calls": [{"function": {"name": "n"}}]}}]},
        RESPONSES: {
            "output": [
                {"type": "message", "content": [{"text": "a"}]},
                {"type": "function_call", "name": "n"},
            ]
        },
    }[api]
    text, made_up = blocks_of(await bench.run(bench.bind(api), Status(200, body)))
    assert (text, made_up.name, made_up.input) == (Text(text="a"), "n", {}) and made_up.id


async def test_responses_from_a_compatible_server(bench):
    call = {"type": "function_call", "call_id": "c", "name": "read", "arguments": "{}", "namespace": "n"}
    said = {"type": "message", "id": "3", "phase": "commentary", "content": [{"text": "ab"}]}
    model = bench.bind(RESPONSES)
    events = await bench.run(
        model,
        sse(
            {"type": "response.output_item.added", "item": {"type": "message", "id": "1"}},
            {"type": "response.output_text.delta", "item_id": "2", "delta": "a"},
            {"type": "response.output_item.done", "item": said},
            completed(said, call),
        ),
    )
    assert summary(blocks_of(events)) == [("text", "ab"), ("read", "{}")]
    sent = (await bench.sent(model, user("Hi"), stored(model, events)))["input"]
    assert sent[1:3] == [
        {"type": "message", "role": "assistant", "content": "ab", "phase": "commentary"},
        call,
    ]


async def test_a_completed_response_that_filled_its_limit_was_cut(bench):
    model = bench.bind(RESPONSES, model="max_output_tokens = 20")
    assert (await bench.run(model, Reply("a", output_tokens=20)))[-1].reason == "length"
    assert (await bench.run(model, Reply("a", output_tokens=19)))[-1].reason == "stop"


async def test_long_input_shows_as_progress_while_it_is_held(bench):
    arguments = json.dumps({"content": "a\nb\\n\nc"})
    await bench.run(bench.bind(), sse(fragment("", "write", id="c"), *map(fragment, arguments), "[DONE]"))
    assert bench.turn.progress == [("write", 2)]  # it all arrived at once


def test_progress_is_told_at_each_line_end_wherever_the_input_is_cut():
    told = []
    counter = ToolInputLineCounter(lambda progress: told.append((progress.tool, progress.lines)))
    counter.watch([Start(0, "tool_input", "write")])
    for character in json.dumps({"content": "a\nb\\n\nc"}):
        counter.watch([Delta(0, "tool_input", character)])
    assert told == [("write", 1), ("write", 2)]


async def test_native_search_is_a_request_of_its_own(bench):
    use = {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}}
    found = {"type": "web_search_tool_result", "content": [{"title": "Page", "url": "https://a.example"}]}
    bench.provider.script(
        sse(
            *block(0, use, {"type": "input_json_delta", "partial_json": '{"query": "q"}'}),
            {"type": "message_delta", "delta": {"stop_reason": "pause_turn"}},
        ),
        sse(*block(0, found), *block(1, {"type": "text", "text": "Yes."}), {"type": "message_stop"}),
    )
    model = bench.bind_preset("anthropic/claude-opus-4-7", effort="max")
    assert model.has_web_search and not bench.bind(ANTHROPIC, "claude-opus-4-7").has_web_search
    assert await model.search_web("q", request(), bench.turn) == "Yes.\n\nSources:\n- Page: https://a.example"
    body = bench.provider.requests[1].body
    assert body["tools"] == [{"type": "web_search_20260209", "name": "web_search", "max_uses": 8}]
    assert body["messages"][-1]["content"] == [use | {"input": {"query": "q"}}]
    assert (body["output_config"], bench.headers["x-request-type"]) == ({"effort": "low"}, "other")
