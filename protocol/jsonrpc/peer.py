"""Calls in both directions over one channel.

Responses are routed here; everything else goes to jsonrpcserver. Every request gets exactly one response,
and no input ends the peer. Handlers start in the order in which their messages arrived.
"""

import asyncio
import itertools
import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from pydantic import ValidationError

from protocol.base import Frozen
from protocol.errors import Code, RpcError
from protocol.jsonrpc.dispatch import Error, Success, dispatch
from protocol.jsonrpc.lines import Channel, Refused
from protocol.messages import CancelRequest
from protocol.methods import CANCEL_REQUEST, NotificationMethod, Params, RequestMethod, Result
from protocol.wording import WITH_WORDING, Translate, say, translated, with_wording, wording_of

log = logging.getLogger(__name__)


class Counterpart(Protocol):
    """The other side, as the server sees it: one peer, or all the hosts of a remote server."""

    def on_request(
        self, method: RequestMethod[Params, Result], handler: Callable[[Params], Awaitable[Result]]
    ) -> None: ...

    def notify(self, method: NotificationMethod[Params], params: Params) -> None: ...

    async def call(self, method: RequestMethod[Params, Result], params: Params) -> Result: ...


class Peer:
    def __init__(self, channel: Channel, translate: Translate | None = None) -> None:
        """With `translate`, the sentences that arrive are put in the user's language."""
        self._translate = translate
        self._channel = channel
        self._handlers: dict[str, Any] = {}
        self._ids = itertools.count(1)
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._answering: dict[asyncio.Task[None], Any] = {}
        self._connected = True
        self.on_notification(CANCEL_REQUEST, self._stop_answering)

    def on_request(
        self, method: RequestMethod[Params, Result], handler: Callable[[Params], Awaitable[Result]]
    ) -> None:
        self._handlers[method.name] = _adapt(method.params, handler, self._translate)

    def on_notification(self, method: NotificationMethod[Params], handler: Callable[[Params], None]) -> None:
        async def handle(params: Params) -> None:
            handler(params)

        self._handlers[method.name] = _adapt(method.params, handle, self._translate)

    def notify(self, method: NotificationMethod[Params], params: Params) -> None:
        self._send({"jsonrpc": "2.0", "method": method.name, "params": _encoded(params)})

    async def call(self, method: RequestMethod[Params, Result], params: Params) -> Result:
        """Send a request and return its result, or raise RpcError.

        Cancelling a call to the host tells the host that nobody is waiting for the answer.
        """
        if not self._connected:
            raise self._disconnected()
        call_id = next(self._ids)
        body = _encoded(params)
        self._awaited[call_id] = asyncio.get_running_loop().create_future()
        self._send({"jsonrpc": "2.0", "id": call_id, "method": method.name, "params": body})
        try:
            return method.result.model_validate(
                await self._awaited[call_id], context={"translate": self._translate}
            )
        except ValidationError as error:
            raise RpcError(Code.INTERNAL_ERROR, f"Bad answer to {method.name}: {_describe(error)}") from None
        except asyncio.CancelledError:
            if method.direction == CANCEL_REQUEST.direction or method.cancellable:
                self.notify(CANCEL_REQUEST, CancelRequest(id=call_id))
            raise
        finally:
            del self._awaited[call_id]

    async def serve(self, grace_s: float) -> None:
        """Run until the other side closes. Handlers still running then get `grace_s` to answer."""
        while (line := await self._channel.receive()) is not None:
            self._take(line)
        self._connected = False
        for future in self._awaited.values():
            if not future.done():
                future.set_exception(self._disconnected())
        if self._answering:
            _, late = await asyncio.wait(list(self._answering), timeout=grace_s)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _take(self, line: bytes | Refused) -> None:
        if isinstance(line, Refused):
            self._send_error(None, Code.INVALID_REQUEST, line.why)
            return
        if line.isspace():
            return
        try:
            message = json.loads(line.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            self._send_error(None, Code.PARSE_ERROR, f"Parse error: {error}")
            return
        fields = message if isinstance(message, dict) else {}
        if "method" not in fields and ("result" in fields or "error" in fields):
            self._resolve(fields)
        else:
            task = asyncio.create_task(self._answer(message))
            self._answering[task] = fields.get("id")
            task.add_done_callback(self._answered)

    def _resolve(self, response: dict[str, Any]) -> None:
        call_id = response.get("id")
        future = self._awaited.get(call_id) if isinstance(call_id, int) else None
        if future is None or future.done():
            return  # This is a late answer to a call that was cancelled.
        if isinstance(error := response.get("error"), dict):
            code = error.get("code", Code.INTERNAL_ERROR)
            message, data = str(error.get("message")), error.get("data")
            if isinstance(data, dict) and "wording" in data:
                worded = with_wording({"message": message}, data.pop("wording"), self._translate)
                message, data = worded["message"], data or None
            future.set_exception(RpcError(code, message, data))
        else:
            future.set_result(response.get("result"))

    async def _answer(self, message: Any) -> None:
        if isinstance(message, list) and message:
            # Members are dispatched separately, so that a bad one does not spoil the rest of the batch.
            responses = await asyncio.gather(*(dispatch(each, self._handlers) for each in message))
            response: Any = [each for each in responses if each is not None] or None
        else:
            response = await dispatch(message, self._handlers)
        if response is not None:
            self._send(response)

    def _answered(self, task: asyncio.Task[None]) -> None:
        request_id = self._answering.pop(task)
        if task.cancelled() and request_id is not None:
            self._send_error(request_id, Code.REQUEST_CANCELLED, "The request was cancelled.")

    def _stop_answering(self, params: CancelRequest) -> None:
        for task, request_id in self._answering.items():
            if request_id == params.id:
                task.cancel()

    def _disconnected(self) -> RpcError:
        message = say("The connection to the agent server was lost.")
        return RpcError(Code.DISCONNECTED, translated(message, self._translate))

    def _send_error(self, request_id: Any, code: Code, message: str) -> None:
        self._send({"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}})

    def _send(self, message: Any) -> None:
        self._channel.send(json.dumps(message, separators=(",", ":")).encode())


def _adapt(
    model: type[Params], handler: Callable[[Params], Awaitable[Frozen | None]], translate: Translate | None
) -> Any:
    """Turn a typed handler into one that jsonrpcserver can call."""

    async def handle(*by_position: Any, **by_name: Any) -> Any:
        if by_position:
            return Error(Code.INVALID_PARAMS, "Invalid params: give them by name.")
        try:
            params = model.model_validate(by_name, context={"translate": translate})
        except ValidationError as error:
            return Error(Code.INVALID_PARAMS, f"Invalid params: {_describe(error)}")
        try:
            result = await handler(params)
            return Success(result and _encoded(result))
        except RpcError as error:
            return _refusal(error)
        except Exception as error:
            # Left to jsonrpcserver, the exception's text would go out, and it might hold a secret.
            log.exception("A handler failed")
            message = say("Internal error ({kind}). See the log.", kind=type(error).__name__)
            return _refusal(RpcError(Code.INTERNAL_ERROR, message))

    return handle


def _encoded(model: Frozen) -> dict[str, Any]:
    return model.model_dump(mode="json", context=WITH_WORDING)


def _refusal(error: RpcError) -> Any:
    data = error.data
    if (wording := wording_of({"message": error.message})) and isinstance(data, dict | None):
        data = {**(data or {}), "wording": wording}
    return Error(error.code, error.message, data)


def _describe(error: ValidationError) -> str:
    problems = error.errors(include_input=False)
    return "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems)
