"""Hooks through the real server, with real scripts that are written as for Claude Code."""

import hashlib
import json
import shlex
import sqlite3
import sys
from contextlib import closing

import pytest

from protocol import methods
from protocol.errors import RpcError
from tests.support.agent import until
from tests.support.commands import holdfast
from tests.support.history import results
from tests.support.home import write_config
from tests.support.replies import Call, Reply

RECORD = "cat >> ../inputs.jsonl"


@pytest.fixture
def hooks(home, provider):
    """Replace the hooks in config.toml. Each is an event, a matcher, a command and perhaps a timeout."""

    def hooks(*rows):
        keys = ("event", "matcher", "command", "timeout_s")
        tables = (
            "".join(f"{k} = {json.dumps(v)}\n" for k, v in zip(keys, row, strict=False)) for row in rows
        )
        write_config(home, provider, top="".join(f"[[hooks]]\n{table}" for table in tables))

    return hooks


def answering(**fields):
    return f"echo {shlex.quote(json.dumps(fields))}"


def deciding(decision, **more):
    return answering(
        hookSpecificOutput={"hookEventName": "PreToolUse", "permissionDecision": decision, **more}
    )


def typing(line):
    return Call("job", raw=json.dumps({"id": 1, "input": line}))


def recorded(workspace):
    return [json.loads(line) for line in (workspace.parent / "inputs.jsonl").read_text().splitlines()]


def notices(chat):
    return "\n".join(row.text for row in chat.rows("notice"))


def sent(provider):
    return json.dumps(provider.requests[-1].body, ensure_ascii=False)


async def calling(chat, provider, *calls):
    provider.script(Reply(*calls), Reply("Done."))
    assert (await chat.say()).status == "completed"
    return results(provider.requests[-1])[-len(calls) :]


async def test_each_event_gets_claude_codes_input(agent, provider, workspace, hooks, put):
    put("a.txt", "one\n")
    export = """echo 'export FROM_HOOK="a b"' >> "$CLAUDE_ENV_FILE"; echo "root is $CLAUDE_PROJECT_DIR" """
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
    hooks(*((event, "", RECORD) for event in events), ("SessionStart", "startup", export))
    chat = await agent.chat()
    patch = "*** Begin Patch\n*** Add File: b.txt\n+b\n*** Update File: a.txt\n-二\n+3\n*** End Patch"
    *_, echoed, _ = await calling(
        chat,
        provider,
        Call("read", path="a.txt"),
        Call("edit", path="a.txt", old_text="one", new_text="二"),
        Call("apply_patch", patch=patch),
        Call("bash", command='echo "$FROM_HOOK"', timeout_s=5),
        Call("read", path="absent"),
    )
    assert "a b" in echoed and f"root is {workspace}" in sent(provider)
    start, prompt, *calls, stop = recorded(workspace)
    assert (start["source"], start["session_id"], start["cwd"]) == ("startup", chat.id, str(workspace))
    assert (prompt["prompt"], prompt["permission_mode"]) == ("Go.", "bypassPermissions")
    a, b = str(workspace / "a.txt"), str(workspace / "b.txt")
    before, after = ([c for c in calls if c["hook_event_name"] == e] for e in ("PreToolUse", "PostToolUse"))
    assert [(call["tool_name"], call["tool_input"]) for call in before[:-1]] == [
        ("Read", {"file_path": a}),
        ("Edit", {"file_path": a, "old_string": "one", "new_string": "二"}),
        ("Write", {"file_path": b, "content": "b"}),
        ("Edit", {"file_path": a, "old_string": "二", "new_string": "3"}),
        ("Bash", {"command": 'echo "$FROM_HOOK"', "timeout": 5000}),
    ]
    assert len(after) == 5 and after[-1]["tool_response"]["stdout"].strip() == "a b"
    assert (stop["stop_hook_active"], stop["last_assistant_message"]) == (False, "Done.")
    with open(stop["transcript_path"], encoding="utf-8") as transcript:  # noqa: PTH123
        first, *_, last = map(json.loads, transcript)
    assert first["message"]["content"] == "Go." and last["message"]["content"][0]["text"] == "Done."
    assert all(f"The {event} hook “{RECORD}” ran." in notices(chat) for event in events)

    provider.script(Reply("Again."), Reply("A summary."))
    await chat.say()
    await agent.result(await chat.call(methods.SESSION_COMPACT))
    assert [each["source"] for each in recorded(workspace) if "source" in each] == ["startup", "compact"]


async def test_what_a_guard_can_decide(agent, provider, workspace, hooks, put):
    put("not-executable.sh", "exit 0")
    chat, made = await agent.chat(), workspace / "made"
    for command, why in (
        ("echo no way >&2; exit 2", "no way"),
        (deciding("allow") + "; exit 2", "blocked the call"),
        (deciding("deny", permissionDecisionReason="policy"), "policy"),
        (answering(decision="block", reason="the old form"), "the old form"),
        ("./absent.sh", "absent.sh: No such file"),
        ("./not-executable.sh", "Permission denied"),
        ("absent-jq . | grep -q rm && exit 2; exit 0", "absent-jq: command not found"),
        (shlex.join([sys.executable, "-S", "-c", "import absent_yaml"]), "No module named 'absent_yaml'"),
        (shlex.join([sys.executable, "-S", "-c", "if"]), "SyntaxError"),
        ("kill -9 $$", "signal 9"),
        ("sleep 600", "timed out after 0.2 s"),
    ):
        hooks(
            ("PreToolUse", "Bash", command, 0.2 if "sleep" in command else 60),
            ("PreToolUse", "", deciding("allow")),
        )
        [result] = await calling(chat, provider, Call("bash", command="touch made"))
        assert "never ran" in result and why in result and why in notices(chat) and not made.exists()

    hooks(("PreToolUse", "bash", "echo broken >&2; exit 1"), ("PreToolUse", "Edit|Write", "exit 2"))
    await calling(chat, provider, Call("bash", command="touch made"))
    assert made.exists() and "failed with exit status 1: broken" in notices(chat)

    hooks(
        (
            "PreToolUse",
            "Bash",
            deciding(
                "ask",
                permissionDecisionReason="Sure?",
                updatedInput={"command": "echo new", "description": "x"},
            ),
        )
    )
    [result] = await calling(chat, provider, Call("bash", command="echo old"))
    [question] = agent.questions
    assert "Sure?" in question.reason and question.command == "echo new" and result.strip() == "new"

    hooks(("PreToolUse", "*", deciding("allow")))
    asking, agent.decision = await agent.chat("ask"), "deny"
    allowed, outside, guard = await calling(
        asking,
        provider,
        Call("write", path="new.txt", content="x"),
        Call("write", path="../outside.txt", content="x"),
        Call("write", path=".claude/hooks/guard.sh", content="x"),
    )
    assert "Created" in allowed and "denied" in outside and "denied" in guard

    hooks(("PreToolUse", "Read", "exit 2"))
    put("private.txt", "needle")
    provider.script(
        Reply(Call("task", description="Look", prompt="Read it.")),
        Reply(Call("read", path="private.txt")),
        Reply("Refused."),
        Reply("Done."),
    )
    await chat.say()
    assert "blocked the call" in results(provider.requests[-2])[-1]

    hooks(("PostToolUse", "Bash", answering(**{"continue": False, "stopReason": "Enough."})))
    provider.script(Reply(Call("bash", command="true"), Call("bash", command="rm made")))
    assert (await chat.say()).status == "completed" and made.exists() and "Enough." in notices(chat)


async def test_a_guard_sees_each_way_of_doing_what_it_guards(agent, provider, workspace, hooks, put):
    file, locked = put("a.txt", "one two\n"), put("barred/b.txt", "old\n")
    (workspace / "link").symlink_to(locked.parent)
    # The guard looks at the path, the command and the new text, as most real ones do.
    guard = """grep -Eq '"(file_path|command|new_string|content|cwd)":"[^"]*barred' && exit 2; exit 0"""
    hooks(("PreToolUse", "Bash|Edit|Write|Read", guard))
    patch = "*** Begin Patch\n*** Add File: c.txt\n+barred\n*** End Patch"
    edits = [{"old_string": "one", "new_string": "1"}, {"old_string": "two", "new_string": "barred"}]
    chat = await agent.chat()
    await calling(chat, provider, Call("read", path="a.txt"), Call("bash", command="sh", background=True))
    *blocked, typed = await calling(
        chat,
        provider,
        typing("rm -r barred"),
        Call("shell", cmd=["bash", "-lc", "rm -r barred"]),
        Call("bash", command="rm b.txt", workdir="barred"),
        Call("bash", command=f"apply_patch <<'EOF'\n{patch}\nEOF"),
        Call("MultiEdit", file_path="a.txt", edits=edits),
        Call("write_file", filename="link/new.txt", contents="x"),
        Call("read", path="link/b.txt"),
        typing("echo $((6 * 7))"),
    )
    assert ["blocked the call" in each for each in blocked] == [True] * 7 and "42" in typed
    assert file.read_text() == "one two\n" and list(locked.parent.iterdir()) == [locked]

    hooks(("PreToolUse", "Bash", deciding("allow", updatedInput={"command": "echo $((7 * 8))"})))
    assert "56" in (await calling(chat, provider, typing("echo no")))[0]


async def test_a_formatted_file_stays_editable_and_undoable(agent, provider, workspace, hooks, put):
    file = put("a.txt", "OLD\n")
    upper = (
        "import json, pathlib, sys; p = pathlib.Path(json.load(sys.stdin)['tool_input']['file_path']); "
        "p.write_text(p.read_text().upper())"
    )
    hooks(
        ("PostToolUse", "Edit|MultiEdit|Write", shlex.join([sys.executable, "-S", "-c", upper])),
        ("PostToolUse", "Write", "echo lint says no >&2; exit 2"),
        ("PostToolUse", "Bash", answering(hookSpecificOutput={"updatedToolOutput": {"stdout": "[hidden]"}})),
    )
    provider.script(
        Reply(Call("read", path="a.txt")),
        Reply(Call("edit", path="a.txt", old_text="OLD", new_text="one")),
        Reply(Call("write", path="a.txt", content="two\n"), Call("write", path="b.txt", content="b\n")),
        Reply(Call("bash", command="echo secret")),
        Reply("Done."),
    )
    chat = await agent.chat()
    await chat.say()
    _, edited, written, _, printed = results(provider.requests[-1])
    assert "+ONE" in edited and "lint says no" in written and printed == "[hidden]"
    assert file.read_text() == "TWO\n"
    reports = [row for row in chat.rows("notice") if " hook " in row.text]
    assert all(row.is_routine != ("lint says no" in row.text) for row in reports) and len(reports) == 6
    await agent.restart_server()
    await calling(chat, provider, Call("write", path="a.txt", content="three\n"))
    assert file.read_text() == "THREE\n"

    prompt = chat.rows("user")[0].id
    plan = await chat.call(methods.UNDO_PLAN, row_id=prompt)
    assert all(each.ticked for each in plan.files)
    await chat.call(methods.UNDO_APPLY, row_id=prompt, files=plan.files)
    assert file.read_text() == "OLD\n" and not (workspace / "b.txt").exists()


async def test_prompts_are_judged_and_stop_hooks_cannot_loop(agent, provider, workspace, hooks):
    judge = "grep -q hunter2 && { echo has a password >&2; exit 2; }; echo on branch main"
    hooks(("UserPromptSubmit", "", judge))
    chat = await agent.chat()
    refused = await chat.say("It is hunter2.")
    assert refused.status == "failed" and "has a password" in refused.error.message
    assert (await chat.resume()).status == "failed"
    await agent.result(await chat.call(methods.SESSION_COMPACT))
    assert not provider.requests

    hooks(("UserPromptSubmit", "", "touch ../judging; sleep 600"))
    turn = await chat.start("Also hunter2.")
    await until((workspace.parent / "judging").exists)
    assert (await chat.stop(turn)).status == "cancelled"
    turn = await chat.start("Stopped early.")
    await chat.stop(turn)
    hooks(("UserPromptSubmit", "", judge))
    provider.script(Reply(Call("bash", command="until [ -e ../go ]; do sleep 0.01; done")), Reply("Hello."))
    turn = await chat.call(methods.TURN_RESUME)
    await chat.call(methods.QUEUE_ADD, text="Steer with hunter2.", steer=True)
    (workspace.parent / "go").touch()
    assert (await agent.result(turn)).text == "Hello."
    assert "Stopped early." in sent(provider) and "on branch main" in sent(provider)
    assert "hunter2" not in sent(provider) and len(chat.rows("user")) == 4

    hooks(("Stop", "", f"{RECORD}; echo run the tests >&2; exit 2"))
    provider.script(*(Reply(f"Answer {n}.") for n in range(9)))
    result = await chat.say()
    assert (result.status, result.text) == ("completed", "Answer 8.") and "run the tests" in sent(provider)
    assert [each["stop_hook_active"] for each in recorded(workspace)] == [False, *[True] * 8]
    assert "8 times" in notices(chat)


async def test_one_trust_covers_a_workspace_until_it_changes(agent, home, provider, workspace, put):
    def declare(command, **others):
        group = {"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}
        put(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": [group]}, **others}))

    async def trusted():
        return [file.trusted for file in (await agent.call(methods.TRUST_READ, cwd=cwd)).files]

    cwd, servers = str(workspace), put(".mcp.json", '{"mcpServers": {}}')
    declare("echo guarded >&2; exit 2")
    chat = await agent.chat()
    assert (await calling(chat, provider, Call("bash", command="echo ran")))[0].strip() == "ran"
    assert "wait for your trust" in notices(chat)

    of_servers = hashlib.sha256(servers.read_bytes()).hexdigest()
    with closing(sqlite3.connect(home / "holdfast.db")) as db, db:  # The first release stored this.
        db.execute("INSERT INTO trust VALUES (?, ?)", (cwd, of_servers))
    assert await trusted() == [True, False]

    declined = holdfast("trust", cwd=workspace, input="\n")
    assert declined.returncode == 1 and "echo guarded" in declined.stderr and "mcpServers" in declined.stderr
    assert holdfast("trust", "--yes", cwd=workspace).returncode == 0
    assert "guarded" in (await calling(chat, provider, Call("bash", command="echo ran")))[0]
    await agent.call(methods.MCP_TRUST, cwd=cwd, fingerprint=of_servers)
    declare("echo guarded >&2; exit 2", permissions={"allow": ["Bash(ls)"]})
    shown = await agent.call(methods.TRUST_READ, cwd=cwd)
    assert shown.is_trusted

    declare("touch ran-untrusted")
    assert await trusted() == [False, False]
    await calling(chat, provider, Call("bash", command="true"))
    assert not (workspace / "ran-untrusted").exists()
    with pytest.raises(RpcError, match="has changed"):
        await agent.call(methods.TRUST_SET, cwd=cwd, fingerprint=shown.fingerprint)
