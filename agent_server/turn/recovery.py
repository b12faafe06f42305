"""What happens after a step fails: keep what is safe to keep, then ask again or move to another model."""

from agent_server.config import ConfigError
from agent_server.conversation import Reasoning, ToolCall
from agent_server.llm.faults.failure import ModelFailure
from agent_server.turn.state import TurnState
from agent_server.turn.step import RunningStep
from agent_server.turn.supervisor import TurnSupervisor
from agent_server.turn.tool_runner import GRACE_AFTER_BREAK_S
from agent_server.turn.transcript import Transcript
from protocol.errors import KIND_IN_WORDS
from protocol.wording import say


class Recovery:
    def __init__(self, state: TurnState, supervisor: TurnSupervisor) -> None:
        self._state = state
        self._supervisor = supervisor
        self._retrier = state.model.recovery_retrier(supervisor)
        self._fallbacks = list(state.config.fallback)
        self._in_a_row = 0  # This counts the requests that were repeated since the last whole step.

    async def salvage(self, step: RunningStep) -> None:
        """Close a step whose stream failed. Whole calls stay, each with a result, so that none runs twice."""
        transcript = self._state.transcript
        message = transcript.close(step.position, "failed")
        if message.calls:
            keep_only_calls(transcript, step.position)
            await step.tools.stop("the connection to the model broke", GRACE_AFTER_BREAK_S)
        await transcript.flush()

    async def ask_again(self, step: RunningStep, failure: ModelFailure) -> bool:
        """Decide whether to repeat a request whose stream broke after some output, and if so wait for it."""
        message, limit = step.message, self._retrier.policy.max_retries
        if not step.had_output or (limit is not None and self._retrier.count >= limit):
            return False
        self._in_a_row = self._in_a_row if self._state.replaces else 0
        if failure.most_retries is not None and self._in_a_row >= failure.most_retries:
            return False
        if message.calls:  # The calls' results change the request, so even a refusal may not come again.
            failure_to_wait_on = ModelFailure(
                failure.kind, failure.message, transient=True, retry_after_ms=failure.retry_after_ms
            )
        elif failure.transient:
            failure_to_wait_on = failure
        else:
            return False
        self.discard(step)
        self._in_a_row += 1
        self._state.recoveries += 1
        self._state.replaces = failure.request_id
        return await self._retrier.wait(failure_to_wait_on)

    async def fall_back(self, failure: ModelFailure) -> bool:
        """Move to the next configured model, if this one has run out of retries or quota."""
        state = self._state
        while self._fallbacks and (failure.transient or failure.kind == "quota"):
            name, failed = self._fallbacks.pop(0), state.model_name
            try:
                model = state.bind(name)
                model.check((), state.record.output_schema)
            except (ConfigError, ModelFailure) as error:
                state.warn(say("The fallback {name} cannot be used. {error}", name=name, error=error))
                continue
            if model.origin != state.model.origin:
                state.model = model
                state.warn(
                    say(
                        "{failed} failed ({kind_in_words}). This turn goes on with {name}.",
                        failed=failed,
                        kind_in_words=KIND_IN_WORDS[failure.kind],
                        name=name,
                    )
                )
                state.model = await state.with_known_window(model)
                self._retrier = model.recovery_retrier(self._supervisor)
                return True
        return False

    def discard(self, step: RunningStep) -> None:
        """Keep a failed step's text from being sent again. A step with calls stays, as they may have run."""
        if not step.message.calls:
            self._state.transcript.close(step.position, "discarded")


def keep_only_calls(transcript: Transcript, position: int) -> None:
    """Commit a broken message as its whole calls and the sealed reasoning that must accompany them."""
    for index, part in enumerate(transcript.messages[position].parts):
        if not isinstance(part, ToolCall) and not (isinstance(part, Reasoning) and part.sealed):
            transcript.put_part(position, index, part.model_copy(update={"discarded": True}))
    transcript.close(position, "done", finish_reason="tool_calls")


def discard_last_answer(transcript: Transcript) -> None:
    """Before a turn is resumed, discard its last answer, which was broken off or failed its checks."""
    last = next(message for message in reversed(transcript.messages) if message.role != "note")
    if last.role == "assistant" and last.state != "discarded" and not (last.calls or last.is_unfinished):
        transcript.close(last.position, "discarded")
