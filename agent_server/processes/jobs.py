"""A conversation's jobs: the commands that went on after the call that started them had returned."""

import asyncio
import sys
from collections.abc import Callable
from dataclasses import dataclass

from agent_server.processes.command import Command
from protocol.wording import say

STOP_GRACE_S = 3
MOST_RUNNING = 32
_ENDED_KEPT = 20
_FIRST_ADDRESS_CHECK_S = 0.5
_LAST_ADDRESS_CHECK_S = 5
_LONGEST_NAME = 200
# A terminal drops the rest of a longer line without a word.
_LONGEST_INPUT_LINE = 1000 if sys.platform == "darwin" else 4000


class JobError(Exception):
    """The message names the cause, and suits both the model and the user."""


@dataclass
class Job:
    id: int
    command: Command
    is_of_subagent: bool = False
    end_is_told: bool = False  # A result has told the model that the job has ended.

    @property
    def name(self) -> str:
        line = " ".join(self.command.line.split())
        return line if len(line) <= _LONGEST_NAME else f"{line[:_LONGEST_NAME]}…"

    @property
    def ending(self) -> str:
        """Say how the job ended, in words that follow its name."""
        command = self.command
        if command.stopped_because:
            return say("was stopped {stopped_because}", stopped_because=command.stopped_because)
        if command.has_left_processes or command.status is None:
            return say("has ended")  # The shell's status says nothing about what it left running.
        if command.status < 0:
            return say("was ended by signal {number}", number=-command.status)
        return say("ended with exit status {status}", status=command.status)

    def check_input(self, text: str) -> None:
        if not self.command.is_running:
            raise JobError(say("Job {id} {ending}, so it takes no input.", id=self.id, ending=self.ending))
        if not self.command.takes_input:
            raise JobError(
                say("Job {id} takes no input. Only one that bash runs with `background` does.", id=self.id)
            )
        if sys.platform == "win32" and "\x03" in text:
            raise JobError(say("On Windows, Ctrl+C cannot reach a job. Stop the job instead."))
        if any(len(line) > _LONGEST_INPUT_LINE for line in text.encode().splitlines()):
            raise JobError(
                say(
                    "A terminal takes lines of up to {longest_input_line} bytes. Use a file for more.",
                    longest_input_line=_LONGEST_INPUT_LINE,
                )
            )

    def send(self, text: str) -> None:
        """Type the text, and then Enter unless it ends with a control key. Raises JobError."""
        self.check_input(text)
        text = text.replace("\r\n", "\n")
        self.command.send_keys(text if text and text[-1] < " " else f"{text}\n")

    async def stop(self, why: str) -> None:
        await self.command.stop(why, STOP_GRACE_S)
        await self.command.wait_for_end()


class Jobs:
    def __init__(self, on_change: Callable[[], None] = lambda: None) -> None:
        self.last_id = 0
        self.by_id: dict[int, Job] = {}
        self._on_change = on_change
        self._followers: set[asyncio.Task[None]] = set()

    @property
    def running(self) -> list[Job]:
        return [job for job in self.by_id.values() if job.command.is_running]

    def add(self, command: Command, *, is_of_subagent: bool = False) -> Job:
        self.last_id += 1
        job = self.by_id[self.last_id] = Job(self.last_id, command, is_of_subagent)
        for old in [each for each in self.by_id.values() if not each.command.is_running][:-_ENDED_KEPT]:
            del self.by_id[old.id]
        follower = asyncio.create_task(self._follow(command))
        self._followers.add(follower)
        follower.add_done_callback(self._followers.discard)
        self._on_change()
        return job

    def find(self, job_id: int) -> Job:
        if job := self.by_id.get(job_id):
            return job
        problem = (
            say("Job {job_id} no longer runs", job_id=job_id)
            if 0 < job_id <= self.last_id
            else say("There is no job {job_id}", job_id=job_id)
        )
        raise JobError(
            say("{problem}. {listing}", problem=problem, listing=self.listing() or say("No job is running."))
        )

    def listing(self) -> str:
        """Name the running jobs. This is empty if there are none."""
        names = "; ".join(f"job {job.id} (`{job.name}`)" for job in self.running)
        return say("Still running: {names}.", names=names) if names else ""

    async def stop_all(self, why: str) -> None:
        """End every job at once, with no grace."""
        commands = [job.command for job in self.running]
        await asyncio.gather(*(command.stop(why) for command in commands))
        await asyncio.gather(*(command.wait_for_end() for command in commands))

    async def _follow(self, command: Command) -> None:
        pause, shown = _FIRST_ADDRESS_CHECK_S, command.addresses
        while not (await asyncio.wait([command.ended], timeout=pause))[0]:
            await command.find_addresses()
            if shown != command.addresses:
                shown = command.addresses
                self._on_change()
            pause = min(pause * 1.3, _LAST_ADDRESS_CHECK_S)
        self._on_change()
