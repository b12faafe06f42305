"""One conversation of the chaos run: real `holdfast run` processes, with faults drawn from a seed."""

import contextlib
import json
import os
import random
import signal
import time
from collections import Counter
from pathlib import Path

import psutil

from tests.chaos import model
from tests.support.commands import events, holdfast, is_alive, start_holdfast, wait_for
from tests.support.home import write_config
from tests.support.provider import APIS, Broken, ScriptedProvider, Status
from tests.support.replies import stream_frames
from tests.support.request_rules import check_request

STREAM_FAULTS = ("reset", "close", "error", "stall", "429", "503")
BLOWS = (None, None, "cancel", "kill server", "kill host")
MODES = ("auto", "sandbox")
MOMENTS = ("starting", "streaming", "running the command", "any time")


class ChaosConversation:
    def __init__(self, folder, seed, without):
        self.counts = Counter()
        self.violations = []
        self._seed = seed
        self._chance = random.Random(seed)
        self._home, self._workspace = folder / "home", folder / "workspace"
        self._home.mkdir(parents=True)
        self._workspace.mkdir()
        self._ran = self._workspace / "ran.txt"
        self._ran.write_text("log\n")
        self._modes = random.Random(f"{seed}/modes")
        self._mode = "auto"
        self._provider = ScriptedProvider()
        self._provider.default = self._answer
        self._faults = []
        self._session = []
        self._place = []  # These options name the machine.
        self._environment = {
            **os.environ,
            "HOLDFAST_HOME": str(self._home),
            "HOLDFAST_MODEL_RETRY_BASE_DELAY_MS": "5",
            "HOLDFAST_MODEL_RETRY_MAX_DELAY_MS": "20",
            "HOLDFAST_MODEL_STREAM_IDLE_TIMEOUT_MS": "700",
        }
        if without:
            self._environment |= {
                "CHAOS_WITHOUT": without,
                "PYTHONPATH": str(Path(__file__).with_name("sabotage")),
            }

    def run(self, turns):
        acknowledged = [task for task in range(turns) if self._turn(task)]
        stored = self._stored_messages()
        prompts = {part.get("text") for each in stored if each["role"] == "user" for part in each["parts"]}
        for task in acknowledged:
            self._check(f"Do task {task}." in prompts, "prompt lost", task)
        for request in self._provider.requests:
            try:
                check_request(request.api, request.body)
            except AssertionError as error:
                self._check(False, "invalid request", error)
        self._provider.close()
        return self

    def _turn(self, task):
        """True if the prompt was acknowledged."""
        chance = self._chance
        write_config(self._home, self._provider, chance.choice(APIS))
        self._draw_faults()
        blow, moment, share = chance.choice(BLOWS), chance.choice(MOMENTS), chance.random()
        self._mode = self._modes.choice(MODES)
        self.counts["turns"] += 1
        self.counts["turns in the sandbox"] += self._mode == "sandbox"

        arguments = ["run", "--json", "--mode", self._mode, *self._session, f"Do task {task}."]
        requests_before = len(self._provider.requests)
        hold = self._workspace / "hold"
        if blow and moment == "running the command":
            hold.touch()  # the command lasts until the blow lands
        with start_holdfast(*arguments, cwd=self._workspace, env=self._environment) as process:
            if blow:
                self._await_moment(process, moment, share, task, requests_before)
                self._strike(process, blow)
            told = events(process.communicate()[0])
        self._check_no_process_is_left(task)
        hold.unlink(missing_ok=True)
        self._note_session(told)

        result = told[-1] if told else {}
        if result.get("status") != "completed":
            self._check(blow, "turn not recovered", task, result.get("error"))
            result = self._go_on(task, told)
        self._check_outcome(task, result)
        if model.is_job(task) and not blow:
            self._check(self._times_typed(task), "input never typed", task)
        return any(each["type"] == "turn" for each in told)

    def _draw_faults(self):
        chance = self._chance
        # Each retry lengthens the wait for an idle stream by 30 s, so only the first fault may be a stall.
        kinds = [chance.choice(STREAM_FAULTS), *chance.choices([None, *STREAM_FAULTS[:3], "429"], k=3)]
        self._faults = [(kind, chance.random()) for kind in kinds[: chance.randint(0, 4)]]

    def _note_session(self, told):
        self._session = next(
            (["--session", e["sessionId"]] for e in told if e["type"] == "session"), self._session
        )

    def _check_outcome(self, task, result):
        self._check(result.get("text") == model.answer_to(task), "answer not whole", task, result.get("text"))
        times = self._ran.read_text().count(f"[{task}]")
        self._check(times == 1, "command run twice" if times else "command never run", task)
        self._check(self._times_typed(task) <= 1, "input typed twice", task)
        self.counts["turns with a job"] += model.is_job(task)

    def _times_typed(self, task):
        typed = self._ran.with_name("typed.txt")
        return typed.read_text().count(f"line-{task}.") if typed.exists() else 0

    def _stored_messages(self):
        return json.loads(self._holdfast("sessions", "export", *self._place, self._session[1]).stdout)[
            "messages"
        ]

    def _again(self, task):
        return ["run", "--json", "--mode", self._mode, *self._session, f"Again: Do task {task}."]

    def _go_on(self, task, told):
        """Resume the turn where that is on offer; else ask again, in other words than the prompt's."""
        self._faults = []
        listed = json.loads(self._holdfast("sessions", "list", "--json", *self._place).stdout)
        acknowledged = any(each["type"] == "turn" for each in told)
        if acknowledged and listed[0]["lastTurn"] in ("interrupted", "failed"):
            arguments = ["sessions", "resume", "--json", self._session[1]]
        else:
            arguments = self._again(task)
        result = events(self._holdfast(*arguments, *self._place).stdout)[-1]
        self._check(result["status"] == "completed", "conversation cannot go on", task, result["error"])
        self._check_no_process_is_left(task)
        self._session = ["--session", result["sessionId"]]
        return result

    def _answer(self, request):
        reply = model.reply_to(request)
        kind, share = self._faults.pop(0) if self._faults else (None, 0)
        if kind is None:
            return reply
        self.counts[kind] += 1
        if kind.isdigit():
            return Status(int(kind))
        return Broken(reply, int(share * len(stream_frames(request.api, reply, 0))), kind)

    def _await_moment(self, process, moment, share, task, requests_before):
        if moment == "starting":
            time.sleep(share)
        elif moment == "running the command":
            wait_for(lambda: f"[{task}]" in self._ran.read_text() or process.poll() is not None)
        else:
            wait_for(lambda: len(self._provider.requests) > requests_before or process.poll() is not None)
            time.sleep(share * (0.02 if moment == "streaming" else 0.3))

    def _strike(self, process, blow):
        if process.poll() is not None:
            return
        with contextlib.suppress(psutil.NoSuchProcess, IndexError):
            host = psutil.Process(process.pid)
            if blow == "cancel":
                host.send_signal(signal.SIGINT)
            else:
                (host if blow == "kill host" else host.children()[0]).kill()
            self.counts[blow] += 1

    def _check_no_process_is_left(self, task):
        def left():
            # A sandboxed command has an environment of its own, and is known by its folder.
            return [
                each
                for each in psutil.process_iter(["environ", "cwd"])
                if (
                    (each.info["environ"] or {}).get("HOLDFAST_HOME") == str(self._home)
                    or each.info["cwd"] == str(self._workspace)
                )
                and is_alive(each)
            ]

        try:
            wait_for(lambda: not left(), timeout_s=20)
        except TimeoutError:
            self._check(False, "process left behind", task, left())

    def _holdfast(self, *arguments):
        done = holdfast(*arguments, cwd=self._workspace, env=self._environment)
        assert done.stdout, f"conversation {self._seed}: {arguments} printed only {done.stderr!r}"
        return done

    def _check(self, holds, kind, *details):
        if not holds:
            self.violations.append(f"{kind}: conversation {self._seed}, {', '.join(map(str, details))}")
