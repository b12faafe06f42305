import json
import os
import time
from pathlib import Path

import pytest

from host.cli.terminal import harmless
from tests.support.commands import INTERRUPTIBLE, events, holdfast, press_ctrl_c, read_until, start_holdfast
from tests.support.history import results, sent
from tests.support.home import write_config
from tests.support.provider import Broken, Status
from tests.support.replies import Call, Reply
from tests.support.repository import repository


@pytest.fixture(autouse=True)
def configured(home, provider, workspace, monkeypatch):
    write_config(home, provider)
    monkeypatch.chdir(workspace)


def test_plain_output_is_the_answer_and_nothing_else(provider):
    provider.script(
        Reply("Looking.", Call("glob", pattern="*")),
        Broken(Reply("lost words"), after="lost"),
        Reply("你好, ", cut=True),
        Reply("world."),
    )
    done = holdfast("run", "Go.", env={**os.environ, "LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stdout) == (0, "你好, world.\n")
    assert "Reconnecting 1/10 · connection lost" in done.stderr and "glob *" in done.stderr


def test_worktree_keeps_the_work_out_of_the_workspace(provider, workspace):
    repository(workspace, {"a": "1"})
    provider.script(Reply(Call("write", path="b", content="2")), Reply("Done."))
    done = holdfast("run", "--worktree", "--mode", "edit", "Go.")
    folder = Path(done.stderr.splitlines()[0].removeprefix("Working in "))
    assert (done.returncode, (folder / "b").read_text(), (workspace / "b").exists()) == (0, "2", False)


def test_json_events(provider):
    provider.script(Status(429), Broken(Reply("lost words"), after="lost"), Reply("Hel", "lo", cached=40))
    started = time.time() * 1000
    first, *middle, result = events(holdfast("run", "--json", "Go.").stdout)

    told = [each for each in middle if each["type"] != "turn"]
    assert told[0]["apiRetry"].pop("nextRetryAt") > started
    assert told[:4] == [
        {"type": "control", "apiRetry": {"attempt": 1, "maxAttempts": 10, "reason": "rate_limit"}},
        {"type": "control", "apiRetry": None},
        {"type": "text", "delta": "lost"},
        {"type": "discard"},
    ]
    assert "".join(each.get("delta", "") for each in told[4:]) == "Hello"
    del result["turnId"]
    assert result == {
        "type": "result",
        "status": "completed",
        "sessionId": first["sessionId"],
        "text": "Hello",
        "error": None,
        "steps": [
            {
                "text": "Hello",
                "reasoning": "",
                "finishReason": "stop",
                "toolCalls": [],
                "usage": {
                    "inputTokens": 100,
                    "outputTokens": 10,
                    "cacheReadTokens": 40,
                    "cacheWriteTokens": 0,
                },
            }
        ],
    }


def test_a_call_that_needs_approval_is_refused(provider, workspace):
    provider.script(Reply(Call("write", path="a", content="")), Reply("I could not."))
    done = holdfast("run", "Go.")
    assert done.returncode == 0 and not (workspace / "a").exists()
    assert "nobody to ask" in results(provider.requests[1])[0] and "--mode" in done.stderr


def test_a_conversation_is_listed_continued_and_exported(provider, workspace):
    provider.script(Reply("One."), Reply("Two."))
    (workspace / "notes.txt").write_text("attached words")
    holdfast("run", "--attach", "notes.txt", "-", input="\ufeffFrom stdin\n")
    [listed] = json.loads(holdfast("sessions", "list", "--json").stdout)
    assert (listed["title"], listed["cwd"]) == ("From stdin", str(workspace)) and listed["updatedAt"]
    assert listed["id"] in holdfast("sessions", "list").stdout

    assert holdfast("run", "--session", listed["id"], "More.", cwd=workspace.parent).stdout == "Two.\n"
    assert all(words in sent(provider.requests[1]) for words in ("attached words", "One.", "More."))
    exported = json.loads(holdfast("sessions", "export", listed["id"], "--json").stdout)
    assert [message["role"] for message in exported["messages"]] == ["user", "assistant"] * 2


def test_a_moved_folder_can_be_followed_and_a_refused_mode_does_not_stay(provider, tmp_path):
    provider.script(Reply("One."), Reply(Call("write", path="a", content="")), Reply("Two."))
    (tmp_path / "old").mkdir()
    session = [
        "--session",
        events(holdfast("run", "--json", "--cwd", tmp_path / "old", "Go.").stdout)[0]["sessionId"],
    ]
    assert "works in" in holdfast("run", *session, "--cwd", tmp_path, "Go.").stderr
    (tmp_path / "old").rename(tmp_path / "new")
    refused = holdfast("run", *session, "--mode", "auto", "Go.")
    assert refused.returncode == 2 and "--cwd" in refused.stderr
    assert holdfast("run", *session, "--cwd", tmp_path / "new", "Go.").stdout == "Two.\n"
    assert "Workspace: " in sent(provider.requests[1]) and "nobody to ask" in results(provider.requests[2])[0]


def test_a_failure_exits_1_and_says_how_to_go_on(provider):
    provider.script(Status(401, {"error": {"message": "Bad key."}}))
    done = holdfast("run", "Go.")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Bad key." in done.stderr and "holdfast sessions resume" in done.stderr


def test_max_steps_exits_0_and_says_so(provider):
    provider.script(Reply(Call("glob", pattern="*")))
    done = holdfast("run", "--json", "--max-steps", 1, "Go.")
    assert (done.returncode, events(done.stdout)[-1]["status"]) == (0, "max_steps")
    assert "--max-steps" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", " "], "empty"),
        (["run", "--cwd", "nowhere", "Go."], "not a folder"),
        (["run", "--session", "nope", "Go."], "no conversation"),
        (["run", "--model", "nope/x", "Go."], "nope"),
        (["run", "--attach", "missing.txt", "Go."], "missing.txt"),
        (["run", "--output-schema", "missing.json", "Go."], "missing.json"),
        (["run", "--max-steps", "0", "Go."], "1 or more"),
        (["sessions", "export", "nope"], "no conversation"),
        (["rnu"], "neither a folder nor a command"),
    ],
)
def test_bad_usage_exits_2_and_sends_nothing(provider, arguments, words):
    done = holdfast(*arguments)
    assert done.returncode == 2 and words in done.stderr and "Traceback" not in done.stderr
    assert not provider.requests


def test_a_config_mistake_exits_2_with_a_result(home, provider):
    write_config(home, provider, settings='api_key_evn = "X"')
    done = holdfast("run", "--json", "Go.")
    assert (done.returncode, events(done.stdout)[-1]["status"]) == (2, "failed")
    assert all(words in done.stderr for words in ("config.toml", "api_key_evn", "api_key_env"))


def test_an_effort_that_the_model_lacks_is_unsupported(provider):
    done = holdfast("run", "--json", "--effort", "high", "Go.")
    assert (done.returncode, events(done.stdout)[-1]["error"]["kind"]) == (1, "unsupported")
    assert not provider.requests


@pytest.mark.parametrize(("answer", "status"), [('{"n": 1}', 0), ('{"n": "one"}', 1), ("one", 1)])
def test_the_answer_is_checked_against_the_output_schema(home, provider, workspace, answer, status):
    write_config(home, provider, model="structured_output = true")
    schema = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
    (workspace / "schema.json").write_text(json.dumps(schema), encoding="utf-8-sig")
    provider.script(Reply(answer))
    done = holdfast("run", "--output-schema", "schema.json", "Go.")
    assert (done.returncode, done.stdout) == (status, answer + "\n")
    assert ("does not match" in done.stderr) == bool(status)


def test_ctrl_c_cancels_and_keeps_the_text(provider):
    provider.script(Broken(Reply("Half way"), after="Half", how="stall"))
    with start_holdfast("run", "--json", "Go.", **INTERRUPTIBLE) as run:
        read_until(run, "text")
        press_ctrl_c(run)
        result = read_until(run, "result")[-1]
    assert (run.returncode, result["status"], result["text"]) == (130, "cancelled", "Half")


def test_run_loads_no_qt_and_nothing_else_heavy(provider):
    provider.script(Reply("Hello."))
    done = holdfast("run", "Go.", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout == "Hello.\n" and "jsonrpcserver" in done.stderr
    assert not any(name in done.stderr for name in ("PySide6", "keyring", "httpx", "jsonschema"))


def test_model_text_cannot_drive_a_terminal():
    assert harmless("a\x1b]0;title\x07\rb\r\n\tc\x9b") == "a\\x1b]0;title\\x07\\x0db\r\n\tc\\x9b"
