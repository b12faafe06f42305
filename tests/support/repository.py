"""Real git repositories for tests."""

import subprocess

from tests.support.needs import need_program

# These are filters for git. They use only what is built into the shell, so that they work even under Wine.
COPYING = 'while read -r line; do echo "$line"; done'
SWAPPING = 'read -r line; case $line in same) echo emas;; emas) echo same;; *) echo "$line";; esac'


def git(folder, *args, check=True):
    need_program("git")
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    assert not (check and done.returncode), done.stderr
    return done.stdout.rstrip()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def commit_all(folder, files=None, message="Start"):
    write(folder, files or {})
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)


def repository(folder, files=None):
    """With `files`, it has one commit."""
    folder.mkdir(exist_ok=True)
    git(folder, "init", "-qb", "main")
    with (folder / ".git/config").open("a") as config:
        config.write("[user]\nname = Tester\nemail = tester@example.com\n[commit]\ngpgSign = false\n")
    if files:
        commit_all(folder, files)
    return folder


def bare_remote(folder, place):
    git(folder, "init", "-q", "--bare", str(place))
    git(folder, "remote", "add", "origin", str(place))
    return place


def script(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", newline="\n")
    path.chmod(0o755)
    return path


def numbered(count, **changed):
    """Lines "line 1" and on. `l3="x"` replaces the third."""
    return "".join(changed.get(f"l{n}", f"line {n}") + "\n" for n in range(1, count + 1))
