"""The steps that make the disk image, with stand-ins for Apple's programs."""

import os
import runpy

import pytest

from tests.support.needs import ROOT
from tests.support.programs import stand_in

VERDICT = """print('{"id": "7", "status": "%s"}')"""
FAIL = "sys.exit(1)"
FAIL_ONCE = 'if not os.path.exists(last + ".tried"): os.mkdir(last + ".tried"); sys.exit(1)'
WORKING = {"ditto": "os.makedirs(sys.argv[2])", "codesign": "", "hdiutil": "", "xcrun": VERDICT % "Accepted"}


@pytest.mark.parametrize(
    ("changed", "last_step", "failure"),
    [
        ({}, "xcrun stapler staple", None),
        ({"hdiutil": FAIL_ONCE}, "xcrun stapler staple", None),
        ({"hdiutil": FAIL}, "hdiutil create", "could not make"),
        ({"codesign": FAIL}, "codesign --verify", "codesign"),
        ({"xcrun": VERDICT % "Invalid"}, "xcrun notarytool log 7", "Invalid"),
    ],
)
def test_only_a_sound_image_is_finished(tmp_path, monkeypatch, changed, last_step, failure):
    for name, source in (WORKING | changed).items():
        note = f"with open(last, 'w') as file: print({name!r}, *sys.argv[1:], file=file)"
        stand_in(tmp_path / name, f"import os, sys; last = {str(tmp_path / 'last')!r}\n{note}\n{source}")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("HOLDFAST_NOTARY_PROFILE", "profile")
    monkeypatch.syspath_prepend(ROOT / "packaging")
    monkeypatch.setattr("layout.WORK", tmp_path)
    package = runpy.run_path(str(ROOT / "packaging/for_macos.py"))["package"]
    if failure:
        with pytest.raises(SystemExit, match=failure):
            package()
    else:
        package()
    assert (tmp_path / "last").read_text().startswith(last_step)
