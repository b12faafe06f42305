"""A package that arrives only as another's dependency can vanish with that one's next release."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SHIPPED = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]


def distribution_name(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def imported_packages(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_package_that_the_source_imports_is_declared():
    declared = set(map(distribution_name, PROJECT["project"]["dependencies"]))
    built_in = sys.stdlib_module_names | {Path(name).stem for name in SHIPPED}
    importers = {
        package: file.relative_to(ROOT).as_posix()
        for name in SHIPPED
        for file in ([ROOT / name] if name.endswith(".py") else (ROOT / name).rglob("*.py"))
        for package in imported_packages(file)
        if package not in built_in
    }
    installed = packages_distributions()
    # A package for another system is not installed here, so its import name stands for its distribution.
    undeclared = {
        package: file
        for package, file in importers.items()
        if declared.isdisjoint(map(distribution_name, installed.get(package, [package])))
    }
    assert "httpx" in importers
    assert undeclared == {}


def test_the_frozen_app_keeps_what_jsonschema_loads_on_import():
    code = """
import sys
import jsonschema
loaded = set(sys.modules)
import contents
assert not loaded & set(contents.UNUSED_MODULES)
print(*(path for path, _ in contents.data_files()), sep="\\n")
"""
    found = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "packaging", text=True)
    kept = {Path(path).parts[-2:] for path in found.splitlines()}
    assert ("draft4", "metaschema.json") in kept


def test_every_pin_installs_on_the_oldest_python():
    """Debian 12 has 3.11.2, and a pin that needs a later one would fail a clone's or a remote's install."""
    oldest = "3.11.0"
    needs = {
        (distribution_name(d.name), d.version): d.metadata.get("Requires-Python") for d in distributions()
    }
    for pin in map(Requirement, (ROOT / "packaging/constraints.txt").read_text().splitlines()):
        if not pin.marker or pin.marker.evaluate({"python_full_version": oldest}):
            (exact,) = pin.specifier
            assert oldest in SpecifierSet(needs.get((distribution_name(pin.name), exact.version)) or ""), pin
