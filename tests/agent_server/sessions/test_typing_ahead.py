"""While a prompt is typed, the server loads what its turn will need. None of that may go stale."""

import contextlib
import os
import sqlite3

from agent_server.config import load_config
from agent_server.llm.catalog.index import Catalog
from agent_server.paths import Paths
from protocol import methods
from tests.support.agent import Agent
from tests.support.history import sent
from tests.support.home import write_config
from tests.support.replies import Reply


async def test_history_is_loaded_early_and_later_changes_still_reach_the_request(
    agent, home, provider, workspace
):
    provider.script(*[Reply("Done.")] * 4)
    chat = await agent.chat()
    await chat.say("First.")
    window = Agent(workspace)
    try:
        same = await window.open(chat.id)
        await window.call(methods.DRAFT_PUT, key=chat.id, text="S")
        await window.client.open(chat.id)  # it waits its turn behind the loading
        assert len(provider.requests) == 1
        with contextlib.closing(sqlite3.connect(home / "holdfast.db")) as db, db:
            db.execute("UPDATE parts SET body = replace(body, 'First.', 'Read late.')")
        await same.say("Second.")
        assert "First." in sent(provider.requests[1])

        await chat.say("From elsewhere.")
        (workspace / "AGENTS.md").write_text("Use tabs.")
        configured, model = load_config(Paths.find(os.environ), os.environ).find("test/model")
        Catalog(home).save_discovered(configured, {model: {"max_output_tokens": 1234}})
        await same.say("Last.")
    finally:
        await window.close()
    last = provider.requests[3]
    assert "From elsewhere." in sent(last) and "Use tabs." in sent(last) and 1234 in last.body.values()


async def test_an_edit_of_only_a_value_s_type_reaches_the_next_request(agent, home, provider):
    provider.default = Reply("Done.")
    chat = await agent.chat()
    for typed in ("0", "false"):
        write_config(home, provider, model=f"options = {{ parallel_tool_calls = {typed} }}")
        await chat.say()
    assert [repr(each.body["parallel_tool_calls"]) for each in provider.requests] == ["0", "False"]
