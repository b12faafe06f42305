"""Outside things that some tests need. Without them a test skips, except in CI, where it fails."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
UNDER_WINE = sys.platform == "win32" and "WINEPREFIX" in os.environ


def need(present, why):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(why)
    return present


def not_on_windows(lacks):
    """Mark a test that is about something that only POSIX systems have."""
    return pytest.mark.skipif(sys.platform == "win32", reason=f"Windows has no {lacks}")


def need_program(name):
    return need(shutil.which(name), f"needs the program {name}")
