"""An edit that reports success is in the file."""

import asyncio

from tests.support.agent import Agent
from tests.support.history import sent
from tests.support.home import write_config
from tests.support.needs import UNDER_WINE
from tests.support.provider import ScriptedProvider
from tests.support.replies import Call
from tests.support.undoing import turn

EDITS = 20 if UNDER_WINE else 150  # Wine is slow at files.


async def test_edits_by_three_servers_each_land_or_are_refused(workspace, tmp_path, monkeypatch):
    file = workspace / "shared.txt"
    file.write_text("".join(f"old {server} {line}.\n" for server in range(3) for line in range(EDITS)))
    agents, providers, chats = [], [], []
    try:
        for server in range(3):
            # With data folders of their own, the servers have only the workspace in common.
            (home := tmp_path / f"home{server}").mkdir()
            monkeypatch.setenv("HOLDFAST_HOME", str(home))
            providers.append(ScriptedProvider())
            write_config(home, providers[-1])
            names = [f"{server} {line}." for line in range(EDITS)]
            calls = [Call("edit", path=file.name, old_text=f"old {n}", new_text=f"new {n}") for n in names]
            providers[-1].script(*turn(*calls))
            agents.append(Agent(workspace))
            chats.append(await agents[-1].chat())
        await asyncio.gather(*(chat.say() for chat in chats))
        calls = [call for chat in chats for call in await chat.stored_calls()]
    finally:
        await asyncio.gather(*(agent.close() for agent in agents))
        for provider in providers:
            provider.close()
    reported = sum(not call["result"]["isError"] for call in calls)
    assert len(calls) == 3 * EDITS and file.read_text().count("new") == reported >= EDITS


async def test_the_model_is_told_of_a_hard_link_that_keeps_the_old_content(agent, provider, workspace):
    (workspace / "a").write_text("one")
    (workspace / "b").hardlink_to(workspace / "a")
    provider.script(*turn(Call("edit", path="a", old_text="one", new_text="two")))
    await (await agent.chat()).say()
    assert (workspace / "b").read_text() == "one" and "1 other hard link" in sent(provider.requests[-1])
