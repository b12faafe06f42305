"""What a remote server does while its host is away, and what it is trusted with."""

import asyncio
import shutil
import sys

import pytest

from host.remote import link_keeper
from host.remote.answers import confined
from protocol import methods
from protocol.errors import Code, RpcError
from protocol.messages import Attachment, PromptContent, RuntimeHeadersParams
from protocol.remote import ModelRequest
from tests.support.agent import until
from tests.support.commands import is_alive
from tests.support.needs import ROOT
from tests.support.provider import Status
from tests.support.remote import KEY, Desktop, cut, held_command, write_remote_config
from tests.support.replies import Call, Reply


@pytest.fixture
async def desktops(monkeypatch):
    monkeypatch.setenv("TEST_KEY", KEY)
    made = []
    yield lambda box: made.append(Desktop(box)) or made[-1]
    for each in made:
        await each.close()


@pytest.fixture
def only_when_told(monkeypatch):
    """After a cut, the host stays away until the test calls `retry_now`."""
    monkeypatch.setattr(link_keeper, "delay_before_s", lambda attempt: 1000)


async def go_away(desktop, box, how="killed ssh"):
    cut(box, how)
    await until(lambda: desktop.remote.link_state.status == "reconnecting")


async def prompts_of(chat):
    return [each["parts"][0]["text"] for each in (await chat.export())["messages"] if each["role"] == "user"]


async def test_alone_it_goes_on_with_the_last_headers_and_waits_for_new_ones(
    home, provider, start_sshd, desktops, only_when_told, monkeypatch
):
    # The provider is not on the desktop's loopback by its name, so the remote goes there by its own proxy.
    box = start_sshd(variables={"HTTP_PROXY": f"http://127.0.0.1:{provider.port}"})
    provider.url = "http://model.invalid/v1"
    write_remote_config(
        home, provider, box.table(), settings='api_key_env = "TEST_KEY"\nheaders = { X-Team = "team-7c1e90" }'
    )
    monkeypatch.setenv("HOLDFAST_RUNTIME_HEADERS_TIMEOUT_MS", "300")
    provider.script(
        held_command("first"), Reply(Call("bash", command="touch second")), Status(401), Reply("Done.")
    )
    desktop = desktops(box)
    chat = await desktop.chat()
    turn = await chat.start()
    await until((box.workspace / "first").exists)
    await go_away(desktop, box)
    (box.workspace / "first.go").touch()
    await until(lambda: len(provider.requests) == 3)
    await asyncio.sleep(0.7)
    assert len(provider.requests) == 3 and (box.workspace / "second").exists()
    desktop.remote.keeper.retry_now()
    assert (await desktop.result(turn)).text == "Done."
    assert {(each.headers["authorization"], each.headers["x-team"]) for each in provider.requests} == {
        (f"Bearer {KEY}", "team-7c1e90")
    }
    assert not box.places_of(KEY) + box.places_of("team-7c1e90")


async def test_a_prompt_sent_as_the_link_breaks_runs_once(
    home, provider, start_sshd, desktops, only_when_told
):
    box = start_sshd(variables={"HOLDFAST_REMOTE_IDLE_S": 1})
    write_remote_config(home, provider, box.table())
    provider.default = Reply("Done.")
    desktop = desktops(box)
    chat = await desktop.chat()
    await chat.say("Zeroth.")
    prompts = ["Zeroth."]
    for arrives in (False, True):
        for server_leaves in (False, True):
            prompts.append(f"Arrives: {arrives}. The server leaves: {server_leaves}.")
            wire, (server,) = desktop.remote.keeper.connection.wire, box.servers()
            send, lost = wire.send, []

            def lose(frame, wire=wire, send=send, lost=lost, arrives=arrives):
                if arrives or b"turn/start" not in frame:
                    send(frame)
                if b"turn/start" in frame:
                    lost.append(frame)
                    wire.send = wire._incoming.put_nowait = lambda _: None  # Nothing more gets through.

            wire.send = lose
            starting = asyncio.create_task(chat.start(prompts[-1]))
            await until(lambda lost=lost: lost)
            if arrives:
                await until(
                    lambda: any(prompts[-1].encode() in f.read_bytes() for f in box.home.rglob("*.db*"))
                )
            del wire._incoming.put_nowait
            await go_away(desktop, box)
            if server_leaves and arrives:
                server.terminate()  # Its turn waits for the desktop, so it would not leave by itself.
            if server_leaves:
                await until(lambda server=server: not is_alive(server))
            desktop.remote.keeper.retry_now()
            result = await desktop.result(await starting)
            assert result.status == ("failed" if server_leaves and arrives else "completed")
            assert await prompts_of(chat) == prompts


async def test_a_question_waits_and_goes_to_the_host_that_displaces_a_stale_one(
    home, provider, box, desktops
):
    write_remote_config(home, provider, box.table())
    provider.script(Reply(Call("bash", command="echo ran >> log")), Reply("Done."))
    stale = desktops(box)
    stale.decision = None
    chat = await stale.chat(mode="ask")
    turn = await chat.start()
    await until(lambda: stale.questions)
    cut(box, "frozen ssh")
    fresh = desktops(box)
    await fresh.open(chat.id)
    assert (await fresh.result(turn)).text == "Done."
    assert [each.session_id for each in fresh.questions] == [chat.id]
    assert (box.workspace / "log").read_text() == "ran\n"


async def test_an_upgrade_waits_for_the_running_turn(home, provider, box, desktops, tmp_path):
    for package in ("agent_server", "protocol"):
        shutil.copytree(ROOT / package, tmp_path / "new" / package)
    shutil.copy(ROOT / "holdfast_entry.py", tmp_path / "new")
    newer = tmp_path / "new" / "agent-server"
    newer.write_text(
        f'#!/bin/sh\nPYTHONPATH={tmp_path}/new exec {sys.executable} -P -m holdfast_entry "$@"\n'
    )
    newer.chmod(0o755)
    write_remote_config(home, provider, box.table())
    provider.script(held_command("held"), Reply("Finished by the old."), Reply("From the new."))
    before = desktops(box)
    chat = await before.chat()
    turn = await chat.start()
    await until((box.workspace / "held").exists)
    (old,) = box.servers()
    await before.close()

    write_remote_config(home, provider, box.table(server=newer))
    after = desktops(box)
    chat = await after.open(chat.id)
    await asyncio.sleep(2)
    assert chat.control.status == "running" and box.servers() == [old]
    (box.workspace / "held.go").touch()
    assert (await after.result(turn)).text == "Finished by the old."
    await until(lambda: not is_alive(old))
    assert (await chat.say()).text == "From the new."
    assert box.servers()[0].environ()["PYTHONPATH"] == str(tmp_path / "new")


async def test_a_remote_gets_only_what_its_models_need(home, provider, box, desktops, monkeypatch, tmp_path):
    monkeypatch.setenv("OTHER_KEY", "other-93b1d7e4")
    others = (
        f'[providers.other]\nbase_url = "http://127.0.0.1:{provider.port}/other?key=query-5e1f77a2"\n'
        'api_key_env = "OTHER_KEY"\n'
        '[mcp.plain]\ncommand = ["plain"]\nenabled = false\nenv = { TOKEN = "${TOKEN}" }\n'
        '[mcp.private]\ncommand = ["private"]\nenabled = false\nenv = { TOKEN = "token-20c4aa" }\n'
    )
    write_remote_config(home, provider, box.table() + others)
    provider.default = Reply("Done.")
    desktop = desktops(box)
    chat = await desktop.chat()
    await chat.say()
    told = (await desktop.call(methods.REMOTE_SETTINGS, name="box")).toml
    assert "providers.test" in told
    assert not [each for each in (KEY, "other", "query-5e1f77a2", "token-20c4aa", "ssh_args") if each in told]
    servers = await desktop.call(methods.MCP_LIST, cwd=desktop.workspace)
    assert [each.name for each in servers.servers] == ["plain"]

    async def headers(name="box", **changes):
        origin = f"http://127.0.0.1:{provider.port}"
        wanted = RuntimeHeadersParams(
            **{"provider_id": "test", "origin": origin, "reason": "attempt", **changes}
        )
        return (await desktop.call(methods.REMOTE_HEADERS, name=name, wanted=wanted)).headers

    command = {"words": ["touch", str(tmp_path / "ran")], "search_path": "/usr/bin:/bin"}
    assert await headers(key_command=command) == {"authorization": f"Bearer {KEY}"}
    assert not (tmp_path / "ran").exists()

    def relayed(path, **headers):
        url = f"http://127.0.0.1:{provider.port}{path}"
        request = ModelRequest(name="box", url=url, headers=headers, body="e30=", wait_s=5, stream_id="1")
        return desktop.client.call(methods.RELAY_OPEN, request)

    for refused in (
        headers(provider_id="other"),
        headers(origin="http://model.invalid"),
        headers(name="another"),
        relayed("/other/chat/completions"),
        relayed("/v1/%2e%2e/other"),
        relayed("/v1/..%5cother"),
    ):
        with pytest.raises(RpcError) as raised:
            await refused
        assert raised.value.code == Code.CREDENTIAL_REFUSED

    # The remote's own word for a conversation's model gets it no key.
    snapshot = chat.mirror.snapshot
    info = snapshot.info.model_copy(update={"model": "other/model"})
    chat.mirror.replace(snapshot.model_copy(update={"info": info}))
    for asking in (chat.start(), chat.call(methods.SESSION_CONFIGURE, effort="low")):
        with pytest.raises(RpcError, match="you have not used on box"):
            await asking
    with pytest.raises(RpcError):
        await headers(provider_id="other")

    await relayed("/v1/chat/completions", Host="admin.invalid")
    assert provider.requests[-1].headers["host"] == f"127.0.0.1:{provider.port}"
    assert len(provider.requests) == 2
    with pytest.raises(RpcError, match="not a web address"):
        await desktop.client.reachable_address(chat.id, "file://localhost/program.exe")

    await chat.call(methods.SESSION_CONFIGURE, model="other/model")
    assert await headers(provider_id="other") == {"authorization": "Bearer other-93b1d7e4"}
    assert (await chat.say()).text == "Done."


def test_an_answer_cannot_name_the_desktops_files():
    pasted = Attachment(path="a.png", data="AA==")
    prompt = PromptContent(text="Go.", attachments=(Attachment(path="/home/me/notes.txt"), pasted))
    assert confined(prompt).attachments == (pasted,)
    for url, kept in (("https://git.example/pull/1", True), ("file:///program.exe", False)):
        assert confined(methods.GIT_PULL_REQUEST.result(output="", url=url)).url == (url if kept else None)


async def test_a_conversation_is_told_once_what_was_withheld(home, provider, start_sshd, desktops, tmp_path):
    (own := tmp_path / "own").mkdir()
    (own / "config.toml").write_text('[mcp.own]\ncommand = "server"\nenabled = false\n')
    box = start_sshd(variables={"HOLDFAST_HOME": own})
    private = "".join(f'[mcp.{name}]\ncommand = "server hunter2"\n' for name in ("tracker", "own", "off"))
    guard = '[[hooks]]\nevent = "PreToolUse"\ncommand = "./guard.sh{}"\n'.format
    write_remote_config(
        home, provider, f"{box.table()}{private}enabled = false\n{guard('')}{guard(' hunter2')}"
    )
    provider.default = Reply("Done.")
    chat = await desktops(box).chat()
    await chat.say()
    await chat.say()
    servers, hooks = (row.text for row in chat.rows("notice"))
    assert ": tracker. " in servers and "share_mcp under [remotes.box]" in servers
    assert ": #2 (PreToolUse). " in hooks and "share_hooks = true under [remotes.box]" in hooks
    assert "hunter2" not in servers + hooks
