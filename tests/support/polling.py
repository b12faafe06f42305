"""One look at a condition that a test waits for."""

import sys


def poll(condition):
    """Windows refuses to open a file while it is being replaced, which only means that it is too early."""
    try:
        return condition()
    except PermissionError:
        if sys.platform != "win32":
            raise
        return None
