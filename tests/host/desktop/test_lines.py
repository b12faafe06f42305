import random

from agent_server.workspace.diff import unified_diff
from host.desktop.review.diff.diff_document import DiffDocument
from host.desktop.review.diff.diff_rows import LINE_KINDS
from host.desktop.review.diff.unified import excerpts_of
from host.desktop.review.lines.text_lines import PlainLines


def document_of(diff):
    files = excerpts_of(diff)
    for file in files:
        file.rows = list(file.make_rows(split=False))
    return DiffDocument(files)


def read(diff):
    lines = document_of(diff)
    return [lines.shown(index) for index in range(len(lines)) if lines.at(index)[1].kind in LINE_KINDS]


def text(shown):
    return "".join(span.text for span in shown.spans)


def test_output_keeps_its_text_and_numbers_wherever_its_pages_end():
    chance = random.Random(0)
    source = "".join("x" * chance.choice((0, 3, 499, 500, 501, 1700)) + "\n" for _ in range(60)) + "end"
    lines, at = PlainLines(), 0
    while at < len(source):
        size = chance.randint(1, 900)
        lines.add(source[at : at + size], last=at + size >= len(source))
        at += size
    everything = range(len(lines))
    assert "".join(map(lines.raw, everything)) == source
    assert [number for index in everything if (number := lines.shown(index).number)] == list(range(1, 62))
    assert max(len(lines.raw(index)) for index in everything) <= 501


def test_a_diff_numbers_its_lines_and_stresses_what_changed():
    shown = read(
        "--- a/x\n+++ b/x\n@@ -9,3 +9,3 @@\n same\n-total = a - b\n--- dashes\n+total = a + b\n+++ plus\n"
    )
    assert [(each.number, each.sign) for each in shown if text(each)] == [
        (9, ""),
        (10, "-"),
        (11, "-"),
        (10, "+"),
        (11, "+"),
    ]
    assert text(shown[3])[slice(*shown[3].stressed)] == "+" and text(shown[2]) == "-- dashes"


def test_a_diff_is_coloured_as_its_files_language():
    lines = document_of("--- /dev/null\n+++ b/src/Main.PY\n@@ -0,0 +1 @@\n+return 1\n")
    assert {span.text: span.style.ink for span in lines.coloured(0)}["return"] == "keyword"


def test_a_diff_hides_no_change():
    shown = read("@@ -1,3 +1,4 @@\n same\r\n-a\r\n+a\n same\n+b\u202e\n")
    assert list(map(text, shown)) == ["same", "a<U+000D>", "a", "same", "b<U+202E>"]
    assert excerpts_of("This file is not text.")[0].notes == ["This file is not text."]
    assert "".join(map(text, read("@@ -0,0 +1 @@\n+" + "x" * 1200 + "!\n"))) == "x" * 1200 + "!"


def test_a_diff_of_several_files_keeps_them_apart():
    first, second = excerpts_of(
        "--- a/x\n+++ b/x\n@@ -1,1 +1,1 @@\n--- a/y\n+++ b/y\n--- a/z\n+++ /dev/null\n@@ -1 +0,0 @@\n-z\n"
    )
    assert (first.file.path, first.old, first.new) == ("x", ["-- a/y"], ["++ b/y"])
    assert (second.file.path, second.file.change, second.has_header) == ("z", "deleted", True)


def test_a_patch_of_several_files_shows_each_under_its_own_name():
    diff = f"diff a\n{unified_diff('a', 'x', 'y')}diff b\n{unified_diff('b', 'x', None)}"
    excerpts = excerpts_of(diff)
    assert [(each.file.path, each.file.change) for each in excerpts] == [("a", "modified"), ("b", "deleted")]
    assert not [note for each in excerpts for note in each.notes if note.startswith("diff")]
