import subprocess
import sys

import pytest

from tests.support.needs import ROOT, need_program, not_on_windows

pytestmark = not_on_windows("sandbox")


def chaos(*arguments):
    if sys.platform == "linux":
        need_program("bwrap")
    command = [sys.executable, "-m", "tests.chaos", "--jobs", "1", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_a_short_run_keeps_every_promise():
    done = chaos("--turns", "12")
    assert done.returncode == 0 and "turns: 12" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("part", "violation"), [("recovery", "turn not recovered"), ("ledger", "command run twice")]
)
def test_it_notices_a_missing_part(part, violation):
    done = chaos("--turns", "3", "--seed", "3", "--without", part)
    assert done.returncode == 1 and violation in done.stdout, done.stderr
