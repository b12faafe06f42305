import asyncio
import os
import random
import sys
from pathlib import Path

import pytest

from agent_server.tools.builtin import grep, ripgrep
from agent_server.tools.tool import ToolError
from tests.support.agent import until
from tests.support.jobs import NOTE_ID_AND_SLEEP, noted_processes
from tests.support.needs import need_program
from tests.support.programs import stand_in

WORDS = ["a", "b", "ab", "K", "\u212a", "é", "É", "表", "示", " ", "\t", "_", "7", "&", "<", "{", "-", "\r"]
SYNTAX = r"""
    . ^ $ \A \z \b \B \w \W \d \D \s \S \pL \p{Han} \PL \x61 \x{e9} \141 \< \Qa.\E \C \n | {,2}
    [a-b] [^a] [^\W] [a&&b] [[a] []a] [a--b] [é表] [[:alpha:]] [[:^alpha:]] [\s\S]
    (?i) (?-i) (?s) (a|é) (?i:k) (?P<n>b$) (^|_) (?:)
"""
PIECES = WORDS + SYNTAX.split()
ENCODINGS = ["utf-8"] * 4 + ["utf-8-sig", "utf-16", "utf-32", "cp932", "gb18030", "cp1252"]
# These let the encoding be recognised.
SAMPLES = {
    "cp932": "これは日本語の文章です",
    "gb18030": "这是一段中文的注释文字",
    "cp1252": "très bientôt à Noël",
}


@pytest.fixture
def opened(monkeypatch):
    """The names of the files that were left for `grep` itself to read."""
    names, short_text = [], grep.short_text
    monkeypatch.setattr(grep, "short_text", lambda path: names.append(Path(path).name) or short_text(path))
    return names


async def test_results_are_the_same_with_and_without_it(agent, put, monkeypatch, opened):
    program, chance = need_program("rg"), random.Random(23)
    monkeypatch.setattr(ripgrep, "_FIRST_BATCH_FILES", 30)
    put(".gitignore", "*.log\n")
    for number in range(70):
        encoding, ending = chance.choice(ENCODINGS), chance.choice(["\n", "\r\n"])
        lines = ["".join(chance.choices(WORDS, k=chance.randrange(6))) for _ in range(chance.randrange(4))]
        lines += [SAMPLES[encoding]] if encoding in SAMPLES else chance.choice([[], [""], [""], ["a\0b"]])
        name = (
            chance.choice(["", "d/", "d/.e/", "-f g/"])
            + f"{number}.{chance.choice(['c', 'h', 'log', 'pem'])}"
        )
        put(name, ending.join(lines).encode(encoding, "ignore"))

    async def result(program, **input):
        monkeypatch.setattr(ripgrep, "find_ripgrep", lambda workspace: program)
        opened.clear()
        try:
            return await agent.text("grep", **input), len(opened)
        except ToolError as error:
            return str(error), 0

    telling = 0
    for _ in range(60):
        pieces = chance.choices(PIECES, k=chance.randint(1, 4))
        input = {
            "pattern": "".join(each + chance.choice([""] * 9 + ["*", "+", "??", "{2}"]) for each in pieces),
            "glob": chance.choice(["*"] * 5 + ["*.c", "!*.c", "d/*.{c,h}", "!d/*"]),
            "context": chance.choice([0, 0, 1]),
        }
        (fast, few), (plain, many) = await result(program, **input), await result(None, **input)
        assert fast == plain, input
        telling += few < many and not plain.startswith("No matches")
    assert telling > 15


@pytest.mark.parametrize(
    ("pattern", "content"),
    [
        (r"\bfoo\b", "これは日本語の文章ですアfoo".encode("cp932")),
        ("^très.bient[ôo]t$", "très bientôt\r\nà Noël".encode("cp1252")),
        ("(?i)^k\\w$", "\ufeff\u212aſ".encode()),
        ("(?i)[^a]x|(?-i)[^b]y", b"By"),
        ("$^", b"a\r\n\r\nb"),
        (r"a\W\Sb", "aé\u00a0b".encode()),
        ("a.b", b"x\na\0b\n"),
        ("ab", "\ufeffab".encode("utf-32-be")),
        ("-a{,2}", b"-a{,2}"),
    ],
)
@pytest.mark.usefixtures("both_searches")
async def test_what_ripgrep_alone_would_miss_is_found(agent, put, pattern, content):
    put("a", content)
    assert await agent.text("grep", pattern=pattern, files_only=True) == "a"


async def test_it_rules_out_files_whatever_the_users_config_says(agent, put, tmp_path, monkeypatch, opened):
    need_program("rg")
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(put(tmp_path / "config", "--invert-match\n")))
    put(".ignore", "*\n"), put("with"), put("d/without", "hay\n")
    assert await agent.text("grep", pattern=r"\bne+dle$") == "with:1:needle"
    assert opened == ["with"]


def set_path(monkeypatch, *folders):
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))


def test_the_shipped_one_comes_first_and_the_workspaces_never(workspace, tmp_path, monkeypatch):
    planted, users, shipped = (
        stand_in(folder / "rg", "") for folder in (workspace, tmp_path / "bin", tmp_path / "app")
    )
    monkeypatch.chdir(workspace)
    set_path(monkeypatch, ".", planted.parent, "", users.parent)
    assert ripgrep.find_ripgrep(workspace) == str(users)
    monkeypatch.setattr(sys, "_MEIPASS", str(shipped.parent), raising=False)
    assert ripgrep.find_ripgrep(workspace) == str(shipped)


def test_a_link_into_the_workspace_is_not_followed(workspace, tmp_path, monkeypatch):
    planted, users = (stand_in(top / "bin/rg", "") for top in (workspace, tmp_path))
    (tmp_path / "linked").symlink_to(planted.parent)
    (tmp_path / "links").mkdir()
    (tmp_path / "links" / planted.name).symlink_to(planted)
    set_path(monkeypatch, tmp_path / "linked", tmp_path / "links", users.parent)
    assert ripgrep.find_ripgrep(workspace) == str(users)


async def test_a_broken_one_costs_only_time(agent, put, tmp_path, monkeypatch):
    program = stand_in(tmp_path / "bin/rg", 'print("unknown option"); raise SystemExit(2)')
    set_path(monkeypatch, program.parent)
    put("a")
    assert await agent.text("grep", pattern="needle") == "a:1:needle"
    put(program, b"\0 not a program")
    assert await agent.text("grep", pattern="needle") == "a:1:needle"


async def test_a_cancel_stops_it(agent, put, workspace, tmp_path, monkeypatch):
    set_path(monkeypatch, stand_in(tmp_path / "bin/rg", NOTE_ID_AND_SLEEP).parent)
    put("a")
    task = asyncio.create_task(agent.call("grep", pattern="x"))
    [process] = await noted_processes(workspace, 1)
    task.cancel()
    await until(lambda: not process.is_running())
