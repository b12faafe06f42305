import asyncio
import contextlib
from functools import partial

from host.desktop.state import tasks


async def test_cancelling_ends_a_task_that_swallows_it_and_one_that_starts_meanwhile(monkeypatch):
    monkeypatch.setattr(tasks, "_TIDY_UP_S", 0.01)
    group, started = tasks.Tasks(), []

    async def stubborn():
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()
        started.append(group.start(asyncio.Event().wait()))
        await asyncio.Event().wait()

    started.append(group.start(stubborn()))
    await asyncio.sleep(0)
    await group.cancel()
    assert [task.cancelled() for task in started] == [True, True]


def test_work_that_comes_after_the_loop_has_ended_is_dropped():
    group = tasks.Tasks()
    asyncio.run(group.close())
    assert group.start(asyncio.sleep(0)).cancelled()


async def test_actions_wait_for_each_other_and_a_repeated_one_runs_once():
    queue, log, gate, last = tasks.ActionQueue(tasks.Tasks()), [], asyncio.Event(), asyncio.Event()

    async def action(name):
        log.append(f"{name} starts")
        await gate.wait()
        log.append(f"{name} ends")
        if name == "push":
            last.set()

    for name in ("commit", "commit", "push", "push"):
        queue.add(None, name, partial(action, name))
        await asyncio.sleep(0)
    gate.set()
    await last.wait()
    assert log == ["commit starts", "commit ends", "push starts", "push ends"]


async def test_an_action_that_is_cancelled_drops_those_that_wait_but_not_later_ones():
    group, log, later = tasks.Tasks(), [], asyncio.Queue()
    queue = tasks.ActionQueue(group)

    async def push():
        log.append("push")

    queue.add(None, "commit", asyncio.Event().wait)
    queue.add(None, "push", push)
    await group.cancel()
    queue.add(None, "commit", partial(later.put, "again"))
    assert await later.get() == "again"
    await asyncio.sleep(0)
    assert log == []


async def test_each_conversation_has_actions_of_its_own():
    queue, gate, done = tasks.ActionQueue(tasks.Tasks()), asyncio.Event(), asyncio.Queue()
    first, second = object(), object()
    queue.add(first, "push", gate.wait)
    queue.add(first, "commit", partial(done.put, "left behind"))
    queue.add(second, "push", partial(done.put, "second push"))
    queue.keep_only(second)
    queue.drop_waiting(first)  # as when the first push fails
    queue.add(second, "commit", partial(done.put, "second commit"))
    gate.set()
    assert [await done.get(), await done.get()] == ["second push", "second commit"]
