"""The `job` tool waits for a job's output or end, types into it, or stops it."""

import asyncio
import sys
from functools import partial

from pydantic import Field

from agent_server.conversation import Effects, ToolCall, ToolResult
from agent_server.processes.command import Command
from agent_server.processes.jobs import Job, JobError
from agent_server.tools.permissions import Approval, Permissions
from agent_server.tools.sandboxing.placement import SandboxWatch, input_needs_approval
from agent_server.tools.tool import Action, OnOutput, Tool, ToolError, ToolInput
from protocol.wording import say

_DEFAULT_WAIT_S = 10
_PAUSE_S = 0.4
_LONGEST_BURST_S = 3
_CTRL_C = "" if sys.platform == "win32" else " (\\u0003 is Ctrl+C)"


class JobInput(ToolInput):
    id: int
    input: str = Field(default="", max_length=1_000_000)
    wait_s: float = Field(default=_DEFAULT_WAIT_S, ge=0, le=3600)
    stop: bool = False
    to_end: bool = False


class JobTool(Tool[JobInput]):
    name = "job"
    description = (
        "Get a job's new output, waiting up to wait_s for some or (to_end) only for its end. "
        f"input types a line first{_CTRL_C}. stop ends all its processes."
    )
    input_type = JobInput
    effects = Effects(needs_approval=True, reach="system")
    judges_plan_mode = True

    @classmethod
    def subject_of(cls, call: ToolCall) -> str:
        given = call.input or {}
        action = " · stop" if given.get("stop") else f" · {given['input']}" if given.get("input") else ""
        return f"{given.get('id', '')}{action}".strip()

    async def prepare(self, input: JobInput, permissions: Permissions) -> Action:
        if input.stop and input.input:
            raise ToolError("Give either input or stop. Nothing was done.")
        # Models fill in an empty string for an argument that they do not mean to use. Enter alone is "\n".
        typed = input.input
        try:
            job = self.context.jobs.find(input.id)
            if typed:
                job.check_input(typed)
        except JobError as error:
            raise ToolError(str(error)) from error
        sandbox = job.command.policy.sandbox
        only_looks = sandbox is not None and not sandbox.sandbox.policy.writable
        if permissions.mode == "plan" and (typed or input.stop) and not only_looks:
            raise ToolError("Plan mode only reads, so it can get this job's output, but not type or stop it.")
        run, command = partial(self._run_watched, job, input, permissions), job.command
        approval = _to_type(job, typed, permissions) if typed else None
        if input.stop or command.is_service or not command.is_running:
            return Action(run, approval, rewrites=())  # Undo takes nothing that changes meanwhile for ours.
        return Action(
            run, approval, command=command.line, is_author=partial(_is_at_work, command, bool(typed))
        )

    async def _run_watched(
        self, job: Job, input: JobInput, permissions: Permissions, on_output: OnOutput
    ) -> ToolResult:
        watch = SandboxWatch(self.context, permissions, job.command.line, job.command.policy)
        async with watch.asking_about_sites():
            result = await self._run(job, input, on_output)
        return watch.explain(result)

    async def _run(self, job: Job, input: JobInput, on_output: OnOutput) -> ToolResult:
        command = job.command
        if input.stop:
            await job.stop("as asked")
        elif input.input:
            pause = Pause(command, after=command.log.size + len(input.input.rstrip("\n").encode()) + 2)
            try:
                job.send(input.input)
            except JobError as error:  # It ended while the user was being asked.
                raise ToolError(str(error)) from error
            await command.watch(input.wait_s, on_output, lambda: not input.to_end and pause.has_come())
        elif input.to_end:
            # A build prints all the time, and to return with each line would cost a step for each.
            await command.watch(input.wait_s, on_output)
        else:
            await command.watch(input.wait_s, on_output, Pause(command).has_come)
        if command.is_running:
            await command.find_addresses()
        if command.is_running:
            state = "could not be stopped" if input.stop else f"is still running{where_it_serves(command)}"
            quiet = "" if command.log.size > command.log.read_to else "No new output. "
            return result_with(command, f"[{quiet}Job {job.id} {state}.]", is_error=input.stop)
        job.end_is_told = job.end_is_told or job.is_of_subagent or not self.context.is_subagent
        failed = bool(command.status) and not (input.stop or command.has_left_processes)
        return result_with(command, f"[Job {job.id} {job.ending}.]", is_error=failed)


class Pause:
    """Tells when a command has printed something new, and then paused or gone on for a while."""

    def __init__(self, command: Command, after: int = 0) -> None:
        """Output up to the offset `after` does not count. A terminal echoes its input, which is no answer."""
        self._log = command.log
        self._known = max(command.log.read_to, after)
        self._clock = asyncio.get_running_loop().time
        self._size, self._since = command.log.size, self._clock()
        self._burst_began: float | None = None

    def has_come(self) -> bool:
        if self._size != self._log.size:
            self._size, self._since = self._log.size, self._clock()
        if self._size <= self._known:
            return False
        self._burst_began = self._burst_began or self._since
        return self._clock() >= min(self._since + _PAUSE_S, self._burst_began + _LONGEST_BURST_S)


def result_with(command: Command, ending: str, *, is_error: bool) -> ToolResult:
    """Make a result of the output that the model has not read, and a last line."""
    output = command.log.take_unread()
    text, coloured = output.text(), output.coloured()
    if ending:
        coloured = coloured and f"{coloured.rstrip()}\x1b[0m\n{ending}"
        text = f"{text.rstrip()}\n{ending}".lstrip("\n")
    return ToolResult(
        text=text if text.strip() else "[No output.]",
        is_error=is_error,
        whole_output=output.file_name or None,
        omitted_lines=output.omitted_lines,
        coloured=coloured,
    )


def where_it_serves(command: Command) -> str:
    return f", at {', '.join(command.addresses)}" if command.addresses else ""


def _to_type(job: Job, text: str, permissions: Permissions) -> Approval | None:
    """Outside a sandbox no saved rule covers input, because only the job's program knows what it means."""
    if not input_needs_approval(job.command.line, job.command.policy, permissions):
        return None
    shown = "".join(f"^{chr(ord(key) + 64)}" if key < " " and key not in "\n\t" else key for key in text)
    return permissions.to_run(shown, say("Type this into job {id} (“{name}”)?", id=job.id, name=job.name), ())


def _is_build(command: Command) -> bool:
    """Whether it was expected to end by itself, and only took longer than its call would wait."""
    return not (command.policy.terminal or command.has_left_processes or command.is_service)


def _is_at_work(command: Command, was_typed_into: bool) -> bool:
    """Say whether the files that changed during a wait count as the job's work.

    A job that was put in the background may be a watcher that never ends, so it must first prove otherwise.
    """
    has_finished = not (command.is_running or command.stopped_because)
    return not command.is_service and (_is_build(command) or was_typed_into or has_finished)
