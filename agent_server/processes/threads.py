"""Threads for work that can block as long as a child process lives.

A few are kept for the next command, since starting one makes the caller wait. The standard pool would not do:
it never lets a thread go, and it makes the process wait for all of them at its exit.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue

_MOST_IDLE = 4
_idle: list[SimpleQueue[Callable[[], None]]] = []


def run_in_thread(work: Callable[[], None]) -> None:
    try:
        inbox = _idle.pop()
    except IndexError:
        inbox = SimpleQueue()
        threading.Thread(target=_serve, args=(inbox,), daemon=True).start()
    inbox.put(work)


def _serve(inbox: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        inbox.get()()
        if len(_idle) >= _MOST_IDLE:
            return
        _idle.append(inbox)
