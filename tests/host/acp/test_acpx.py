"""npm's acpx, an ACP client that shares no code with the Python package."""

import json
import os
import subprocess

import psutil

from tests.support.commands import HOLDFAST, INTERRUPTIBLE, is_alive, press_ctrl_c, wait_for
from tests.support.home import write_config
from tests.support.needs import ROOT, need, need_program
from tests.support.provider import Broken
from tests.support.replies import Call, Reply

ACPX = ROOT / ".cache" / "acpx" / "node_modules" / "acpx" / "dist" / "cli.js"


def test_a_turn_with_a_call_a_question_and_a_cancel(home, provider, workspace, tmp_path):
    need(ACPX.exists(), "needs acpx: run packaging/bootstrap.py --test")
    write_config(home, provider)
    provider.script(
        Reply(Call("write", path="a.txt", content="made\n")),
        Broken(Reply("Written, and then some"), after="Written", how="stall"),
    )
    (tmp_path / ".acpx").mkdir()
    (tmp_path / ".acpx/config.json").write_text(json.dumps({"agents": {"ours": {"argv": [HOLDFAST, "acp"]}}}))
    # `exec` starts no process that outlives it, and for an agent of its config it fetches nothing.
    options = ("--approve-all", "--format", "json", "ours")
    with subprocess.Popen(
        [need_program("node"), ACPX, *options, "exec", "Make a.txt"],
        cwd=workspace,
        env=os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        **INTERRUPTIBLE,
    ) as acpx:
        lines, processes = [], []
        for line in acpx.stdout:
            lines.append(line)
            if "Written," in line:
                processes = psutil.Process(acpx.pid).children(recursive=True)
                press_ctrl_c(acpx)

    messages = [json.loads(line) for line in lines]
    asked = next(each["params"] for each in messages if each.get("method") == "session/request_permission")
    diff = {"type": "diff", "path": str(workspace / "a.txt"), "newText": "made\n"}
    assert diff in asked["toolCall"]["content"]
    assert (workspace / "a.txt").read_text() == "made\n"
    updates = [each["params"]["update"] for each in messages if each.get("method") == "session/update"]
    states = [each["status"] for each in updates if each.get("toolCallId") == asked["toolCall"]["toolCallId"]]
    assert (states[0], states[-1]) == ("pending", "completed")
    assert "session/cancel" in [each.get("method") for each in messages]
    assert {"stopReason": "cancelled"} in [each.get("result") for each in messages]
    assert processes and wait_for(lambda: not any(map(is_alive, processes)))
