"""Hands a request to its handler, through jsonrpcserver.

That package's `__init__` builds a validator with jsonschema, which takes a tenth of a process's start.
Holdfast has its own check, so only the modules that dispatch are loaded.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec, module_from_spec
from typing import Any

_REQUEST_KEYS = {"jsonrpc", "id", "method", "params"}


@contextmanager
def _without_init(package: str) -> Iterator[None]:
    """Let a package's modules be imported alone. Whoever imports the package later gets all of it."""
    if package in sys.modules or not (spec := find_spec(package)):
        yield
        return
    sys.modules[package] = module_from_spec(spec)
    try:
        yield
    finally:
        del sys.modules[package]


with _without_init("jsonrpcserver"):
    from jsonrpcserver.async_dispatcher import dispatch_to_response_pure
    from jsonrpcserver.response import to_serializable
    from jsonrpcserver.result import Error, Success
    from jsonrpcserver.sentinels import NOCONTEXT

__all__ = ["Error", "Success", "dispatch"]


async def dispatch(message: Any, handlers: dict[str, Any]) -> Any:
    """`message` is parsed already. Returns the response, or None for a notification."""
    return await dispatch_to_response_pure(
        request="",
        deserializer=lambda _: message,
        validator=_check_request,
        methods=handlers,
        context=NOCONTEXT,
        post_process=to_serializable,  # type: ignore[arg-type]
    )


def _check_request(message: Any) -> Any:
    """Make the checks of jsonrpcserver's default validator, which would double the cost of each message."""
    if not (
        isinstance(message, dict)
        and message.keys() <= _REQUEST_KEYS
        and message.get("jsonrpc") == "2.0"
        and isinstance(message.get("method"), str)
        and isinstance(message.get("params", {}), dict | list)
        and type(message.get("id")) in (str, int, float, type(None))
    ):
        raise ValueError("not a JSON-RPC 2.0 request")
    return message
