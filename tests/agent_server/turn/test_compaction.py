import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_server.conversation import Message, Text
from agent_server.turn.compaction.plan import plan, portions, threshold
from protocol import methods
from tests.support.history import results, sent
from tests.support.home import write_config
from tests.support.provider import Status
from tests.support.replies import Call, Reply
from tests.support.request_rules import check_request
from tests.support.small_window import OVERFLOW, is_summary_request, model_with_window


def essay(number):
    return f"essay-{number} " + "word " * 1000


def test_the_threshold_leaves_a_reserve_in_proportion():
    assert [threshold(window) for window in (1_000_000, 200_000, 8000)] == [966_000, 166_000, 6640]


@given(
    st.lists(st.tuples(st.sampled_from(["user", "assistant"]), st.integers(1, 900))), st.integers(500, 3000)
)
def test_a_plan_keeps_the_task_and_its_portions_fit(shape, room):
    messages = [
        Message(position=position, turn_id="t", role=role, parts=(Text(text="x" * length),))
        for position, (role, length) in enumerate([("user", 5), *shape])
    ]
    cut = plan(messages, messages, (), room, lambda message: len(message.text))
    task = [message for message in messages if message.role == "user"][-1]
    if cut is None:
        assert all(message.is_prompt and len(message.text) <= room / 10 for message in messages[:-1])
        return
    keeps_from = cut.compaction.keeps_from
    assert task.position >= keeps_from or task.position in cut.compaction.keeps_prompts
    assert cut.old == messages[:keeps_from]
    runs = list(portions(cut.old, room, lambda message: len(message.text) // 2))
    assert [message.position for run in runs for message in run] == list(range(keeps_from))
    assert all(sum(len(message.text) // 2 for message in run) <= room for run in runs)


@pytest.mark.parametrize("known", [True, False], ids=["ahead of need", "after overflow"])
async def test_a_long_conversation_compacts_and_goes_on(agent, home, provider, api, known):
    write_config(home, provider, api, model="context_window = 8000" if known else "")
    provider.default = model_with_window(8000, (Reply(essay(n)) for n in range(8)))
    chat = await agent.chat()
    for number in range(8):
        assert (await chat.say(f"Task {number}.")).text == essay(number)

    assert {row.text for row in chat.rows("summary")} == {"THE SUMMARY"}
    last = sent(provider.requests[-1])
    assert "THE SUMMARY" in last and "Task 0." in last and "Task 7." in last and "essay-0" not in last
    assert len(chat.rows("text")) == 8 and "essay-0" in json.dumps(await chat.export())
    assert any(row["error"] == "context_overflow" for row in (await chat.export())["usage"]) != known
    assert "compacting" in {update.control.status for update in chat.updates if update.control}
    for request in provider.requests:
        check_request(api, request.body)
    await chat.assert_same_after_restart()


async def test_old_tool_output_is_cleared_before_anything_is_summarised(agent, home, provider, workspace):
    write_config(home, provider, model="context_window = 12000")
    for number in range(9):
        (workspace / f"{number}.txt").write_text(essay(number).replace("word word ", "word word\n"))
    reads = [Reply(Call("read", path=f"{number}.txt")) for number in range(9)]
    provider.default = model_with_window(12000, [*reads, Reply("Done.")])
    chat = await agent.chat()
    assert (await chat.say()).status == "completed"
    outputs = results(provider.requests[-1])
    assert len(outputs) == 9 and "cleared" in outputs[0] and "essay-8" in outputs[-1]
    assert not chat.rows("summary") and "essay-0" in chat.rows("tool")[0].text


async def test_the_context_is_the_same_after_a_restart(agent, provider):
    provider.script(Reply("One."), Reply("Two."), Reply("THE SUMMARY"), Status(400), Reply("Three."))
    chat = await agent.chat()
    await chat.say("First.")
    await chat.say("Second.")
    compacted = await agent.result(await chat.call(methods.SESSION_COMPACT))
    assert (compacted.status, chat.rows("summary")[0].text) == ("completed", "THE SUMMARY")
    await chat.say("Third.")
    await agent.restart_server()
    await chat.resume()
    assert provider.requests[-1].body == provider.requests[-2].body
    assert "One." not in sent(provider.requests[-1])


async def test_overflow_compacts_only_once_in_a_step(agent, provider):
    provider.script(Reply("One."), OVERFLOW, Reply("THE SUMMARY"), OVERFLOW)
    chat = await agent.chat()
    await chat.say()
    assert (await chat.say()).error.kind == "context_overflow"
    assert len(provider.requests) == 4


async def test_a_prompt_that_can_never_fit_does_not_end_the_conversation(agent, home, provider):
    provider.default = model_with_window(8000, [Reply("Hello.")])
    chat = await agent.chat()
    assert (await chat.say("huge " * 50_000)).error.kind == "context_overflow"
    assert (await chat.say("Never mind.")).text == "Hello."


async def test_a_summary_that_cannot_be_streamed_is_asked_for_whole(agent, provider):
    provider.script(Reply("One."), OVERFLOW, Status(400), Reply("THE SUMMARY"), Reply("Two."))
    chat = await agent.chat()
    await chat.say()
    assert (await chat.say()).text == "Two."
    assert [bool(request.body.get("stream")) for request in provider.requests[2:]] == [True, False, True]


async def test_three_failures_in_a_row_stop_compaction(agent, home, provider):
    write_config(home, provider, model="context_window = 8000")
    steps = iter(
        [*(Reply(essay(n), Call("glob", pattern=str(n)), input_tokens=7000) for n in range(6)), Reply("End.")]
    )
    provider.default = lambda request: Status(400) if is_summary_request(request) else next(steps)
    chat = await agent.chat()
    assert (await chat.say()).text == "End."
    assert sum(is_summary_request(each) and bool(each.body.get("stream")) for each in provider.requests) == 3
    assert "could not be compacted" in chat.rows("notice")[0].text


async def test_only_a_whole_summary_passes_for_one(agent, provider):
    looking = Reply("Let me look.", Call("glob", pattern="*"))
    provider.script(
        Reply("One."), OVERFLOW, looking, Reply("THE SUM", cut=True), Reply("MARY"), Reply("Two.")
    )
    chat = await agent.chat()
    await chat.say()
    assert (await chat.say()).text == "Two."
    assert [row.text for row in chat.rows("summary")] == ["THE SUMMARY"]
    assert ["tools" in request.body for request in provider.requests[2:4]] == [True, False]


async def test_an_outage_costs_a_summary_one_budget_of_retries(agent, provider):
    provider.script(Reply("One."), OVERFLOW)
    provider.default = Status(503)
    chat = await agent.chat()
    await chat.say()
    assert (await chat.say()).error.kind == "server"
    assert len(provider.requests) == 2 + 11 + 1
