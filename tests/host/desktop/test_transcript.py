import random
from unittest import mock

import pytest

from protocol.snapshot import AppendText, PutRow
from protocol.state import Row
from tests.support.tools import detail_of
from tests.support.window import click, click_text, point_of, press, set_dark, settle, shown, window_test

# isort: split
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from host.desktop.look import theme, tokens
from host.desktop.transcript.drawing.backdrop import shape_of
from host.desktop.transcript.drawing.row_column import MOST_ROWS
from host.desktop.transcript.view import TranscriptView

EVERYTHING = """# Title

A **bold**, *slanted* and ~~struck~~ 🙂 line with `code`
and a second line, to https://example.com/a.

1. one

2. two
   - nested
   -
     ```sh

     ls

     ```

> quoted
> > twice

---

| name | size |
| --- | ---: |
| `a` | 1 |
| b | |

| second |
| --- |

```python
def f():
    return '''a

b'''
```
Setext
======

    indented

The end.
"""


def row(number, text="", kind="text", **more):
    return Row(id=(number, 0), turn_id="t", kind=kind, text=text, **more)


def call(number, output="", state="done", name="bash", subject="make", diff=None):
    return row(number, output, "tool", state=state, tool=detail_of(name, subject, output, diff))


async def show(view, rows):
    view.show_latest(rows, False)
    await view.drawn()


def append(view, number, text):
    view.apply([AppendText(id=(number, 0), text=text)])


def contents(view):
    """Every block's text, looks and character formats."""
    block, blocks = view.document().begin(), []
    while block.isValid():
        formats = [
            (run.start, run.length, run.format.font().key(), run.format.foreground().color().name())
            for run in block.textFormats()
        ]
        shape = block.blockFormat()
        blocks.append((block.text(), shape_of(block), shape.leftMargin(), shape.lineHeight(), formats))
        block = block.next()
    return blocks


def format_of(view, text):
    return view.document().find(text).charFormat()


def select(view, first, last):
    QTest.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=point_of(view, first))
    QTest.mouseMove(view.viewport(), point_of(view, last))
    QTest.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=point_of(view, last))


@window_test
async def test_markdown_is_formatted():
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, EVERYTHING)])
        text = view.toPlainText()
        assert not set("#*`|>~") & set(text)
        assert "1.\tone\n2.\ttwo" in text
        assert format_of(view, "Title").font().pixelSize() > format_of(view, "The end").font().pixelSize()
        assert format_of(view, "bold").font().bold() and format_of(view, "slanted").fontItalic()
        assert format_of(view, "def").foreground().color() == QColor(tokens.LIGHT.keyword)
        assert format_of(view, "example").anchorHref() == "https://example.com/a"
        assert view.document().find("size").currentTable().rows() == 3


@pytest.mark.parametrize("seed", range(4))
@window_test
async def test_streaming_in_any_pieces_ends_like_writing_at_once(seed):
    chance = random.Random(seed)
    lines = EVERYTHING.splitlines(keepends=True)
    source = "".join(chance.sample(lines, len(lines))) if seed > 1 else EVERYTHING
    rows = [row(1, "Go\n", "user"), row(2, source), call(3, "ok")]
    async with shown(TranscriptView()) as view:
        await show(view, rows)
        whole = contents(view)
        view.empty()
        await show(view, [rows[0], row(2), rows[2]])
        while source:
            size = chance.randint(1, 9) if seed else 1
            append(view, 2, source[:size])
            source = source[size:]
        assert contents(view) == whole


@window_test
async def test_an_update_rewrites_only_the_open_block():
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, "A paragraph.\n\n" * 500 + "Last")])
        touched = []
        view.document().contentsChange.connect(lambda _, removed, added: touched.append(removed + added))
        append(view, 1, " word")
        assert 0 < sum(touched) < 40


@window_test
async def test_html_stays_text_and_no_image_is_loaded(tmp_path):
    picture = tmp_path / "secret.png"
    hostile = f'List<String> <b>x</b> <img src="{picture}"> <!-- c --> ![alt]({picture}) \ufdd0 tail'
    async with shown(TranscriptView()) as view:
        view.grab().save(str(picture))
        kinds = ("text", "user", "notice", "error", "reasoning", "summary")
        await show(view, [*(row(n, hostile, kind) for n, kind in enumerate(kinds)), call(9, hostile)])
        view.toggle_all()
        await view.drawn()
        assert view.toPlainText().count(f'List<String> <b>x</b> <img src="{picture}"> <!-- c -->') == 7
        assert not any(each.isImageFormat() for each in view.document().allFormats())


@window_test
async def test_a_link_shows_its_target_and_opens_only_on_a_click():
    links = "[web](https://bank.example@example.com/x) [mail](mailto:a@example.com) [disk](file:///etc/hosts) [app](vscode://x)"
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, links)])
        hovered = []
        view.link_hovered.connect(hovered.append)
        with mock.patch.object(QDesktopServices, "openUrl") as opened:
            QTest.mouseMove(view.viewport(), point_of(view, "web"))
            await settle()
            assert hovered[-1] == "https://example.com/x"
            QTest.mouseMove(view.viewport(), point_of(view, "vscode"))
            await settle()
            assert hovered[-1] == ""
            select(view, "mail", "web")
            assert not opened.called
            for label in ("disk", "app", "web", "mail"):
                click_text(view, label)
        targets = [each.args[0].toString() for each in opened.call_args_list]
        assert targets == ["https://bank.example@example.com/x", "mailto:a@example.com"]
        assert "app (vscode://x)" in view.toPlainText()


@window_test
async def test_a_selection_across_rows_survives_streaming_and_is_copied():
    async with shown(TranscriptView()) as view:
        await show(view, [row(0, "Above"), row(1, "_First", "user"), row(2, "second _third")])
        select(view, "_First", "_third")
        append(view, 2, " and more\n\nand more")
        append(view, 0, " grows")
        press("Ctrl+C")
        assert QApplication.clipboard().text() == "First\nsecond _"
        QApplication.clipboard().clear()


@window_test
async def test_a_huge_word_can_wrap_and_is_copied_whole():
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, "x" * 5000, "user")])
        assert "x" * 1000 not in view.toPlainText()
        view.selectAll()
        assert view.createMimeDataFromSelection().text() == "x" * 5000


@window_test
async def test_scrolling_follows_only_from_the_bottom():
    async with shown(TranscriptView()) as view:
        bar = view.verticalScrollBar()
        await show(view, [row(1, "Early"), row(2, "".join(f"Line {n}.\n\n" for n in range(80)))])
        append(view, 2, "More.\n\n" * 5)
        await settle()
        assert bar.value() == bar.maximum() > 0
        press("PgUp")
        reading = point_of(view, "Line 60.")
        append(view, 2, "More.\n\n" * 5)
        append(view, 1, "\n\nA row above grows.")
        view.show_older([row(0, "Older.\n\n" * 200)], False)
        await view.drawn()
        await settle()
        assert abs(point_of(view, "Line 60.").y() - reading.y()) <= 1
        click(view.latest)
        append(view, 2, "More.\n\n" * 5)
        await settle()
        assert bar.value() == bar.maximum() and not view.latest.isVisible()


@window_test
async def test_quiet_rows_open_with_a_click_and_show_live_output():
    diff = "--- a/x.py\n+++ b/x.py\n@@ -1 +1 @@\n-old\n+new\n"
    rows = [
        row(1, "pondering", "reasoning"),
        row(2, "the gist", "summary"),
        call(3, name="edit", subject="x.py", diff=diff),
        call(4, "\x1b[32mbuilding\x1b[0m\n" + "step\n" * 5, "running"),
    ]
    async with shown(TranscriptView()) as view:
        await show(view, rows)
        assert "x.py  +1  -1" in view.toPlainText()
        for head, body in (
            ("Thought", "pondering"),
            ("Summary", "gist"),
            ("Edit", "-old\n+new"),
            ("Run", "building"),
        ):
            assert body not in view.toPlainText()
            click_text(view, head)
            assert body in view.toPlainText()
        append(view, 4, "10%\r100%\n")
        assert view.toPlainText().endswith("\nbuilding\n" + "step\n" * 5 + "100%")
        click_text(view, "Thought")
        assert "pondering" not in view.toPlainText()


@pytest.mark.parametrize(
    ("shown_row", "words"),
    [
        (row(1, "Half", state="stopped"), "Half\nStopped by you"),
        (row(1, "Half", state="interrupted"), "Half\nInterrupted here"),
        (row(1, "Half", state="failed"), "Half\nThe answer broke off here"),
        (row(1, "Half", state="discarded"), "Partial answer  ·  interrupted"),
        (call(1, state="not_run"), "not run"),
        (call(1, state="failed"), "failed"),
        (call(1, state="stopped"), "stopped"),
        (call(1, state="interrupted"), "interrupted, effect unknown"),
        (row(1, "Moved to another model", "notice"), "Moved to another model"),
        (row(1, "The key was refused", "error"), "The key was refused"),
    ],
)
@window_test
async def test_every_ending_is_marked(shown_row, words):
    async with shown(TranscriptView()) as view:
        await show(view, [shown_row])
        assert view.toPlainText().endswith(words)


@window_test
async def test_huge_output_and_long_conversations_stay_bounded():
    async with shown(TranscriptView()) as view:
        await show(view, [call(0, "".join(f"line {n}\n" for n in range(50_000)))])
        click_text(view, "Run")
        await view.drawn()
        assert view.document().blockCount() < 100
        assert "not shown: 49,940" in view.toPlainText() and "line 49999" in view.toPlainText()
        view.follow()
        view.apply([PutRow(row=row(n, "Hello")) for n in range(1, 400)])
        await view.drawn()
        assert len(view.rows.ids) == MOST_ROWS and view.has_older

        press("Home")  # what is being read stays, so it is the far end that goes
        view.apply([PutRow(row=row(n, "Hello")) for n in range(400, 800)])
        await view.drawn()
        assert view.rows.ids == [(n, 0) for n in range(100, 400)] and view.has_newer


@window_test
async def test_what_is_written_follows_the_theme_and_the_zoom():
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, EVERYTHING), row(2, EVERYTHING)])
        light = contents(view)
        set_dark(True)
        assert format_of(view, "The end").foreground().color() == QColor(tokens.DARK.text)
        set_dark(False)
        assert contents(view) == light
        theme.choose("system", 150)
        try:
            assert format_of(view, "The end").font().pixelSize() == 1.5 * tokens.TEXT_BODY
            assert view.document().find("nested").blockFormat().leftMargin() == 1.5 * 42
        finally:
            theme.choose("system", 100)
        assert contents(view) == light


@window_test
async def test_a_long_answer_and_a_huge_prompt_are_drawn_in_slices():
    async with shown(TranscriptView()) as view:
        touched = []
        view.document().contentsChange.connect(lambda _, removed, added: touched.append(added))
        await show(view, [row(1, "word " * 4_000_000, "user"), row(2, "Some words.\n\n" * 3000 + "Last")])
        assert max(touched) < 10_000 and sum(touched) < 60_000
        assert "Open the whole prompt" in view.toPlainText() and view.toPlainText().endswith("Last")


@window_test
async def test_long_code_and_paragraphs_are_copied_exactly():
    code = "\n".join(f"x{n} = '\u200d🙂'  # line" for n in range(300)) + "\n" + "y" * 5000
    prose = "One sentence of several words. " * 200 + "中" * 3000
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, prose)])
        press("Ctrl+A")
        press("Ctrl+C")
        assert view.document().blockCount() > 3 and QApplication.clipboard().text() == prose
        view.empty()
        await show(view, [row(1, f"Before\n\n```python\n{code}\n```\n\nAfter")])
        await settle()
        (button,) = [each for each in view.copy_buttons if each.isVisible()]
        assert button.accessibleName() == "Copy code" and view.rect().contains(button.geometry())
        click(button)
        assert QApplication.clipboard().text() == code
        QApplication.clipboard().clear()


@window_test
async def test_the_keyboard_reaches_rows_code_links_and_a_prompts_buttons():
    rows = [row(1, "Go", "user"), call(2, "built"), row(3, "See [a](https://a.example)\n\n```\nls\n```")]
    async with shown(TranscriptView()) as view:
        await show(view, rows)
        chosen, targets = [], []
        view.chosen.connect(lambda name, prompt: chosen.append((name, prompt.text)))
        view.link_hovered.connect(targets.append)
        view.enter()
        press("Return")
        assert QApplication.clipboard().text() == "ls"
        press("Left")
        with mock.patch.object(QDesktopServices, "openUrl") as opened:
            press("Return")
        assert opened.call_args.args[0].toString() == targets[-1] == "https://a.example"
        press("Alt+Up")
        press("Ctrl+C")
        assert QApplication.clipboard().text() == rows[2].text
        press("Left")
        press("Return")
        assert "built" in view.toPlainText()
        for keys in ("Left", "Return", "Tab", "Tab", "Return", "Esc"):
            press(keys)
        assert chosen == [("fork", "Go")] and view.hasFocus()
        press("Right")
        press("Return")
        assert "built" not in view.toPlainText()
        QApplication.clipboard().clear()


@window_test
async def test_any_row_offers_its_turn_in_a_menu_and_a_prompts_buttons_cover_no_text():
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, "Go", "user"), row(2, "| head |\n| - |\n| cell |")])
        await settle()
        assert view.prompt_bar.isVisible()
        assert view.prompt_bar.geometry().bottom() < point_of(view, "head").y() - tokens.TEXT_UI
        chosen, point = [], point_of(view, "cell")
        view.chosen.connect(lambda name, each: chosen.append((name, each.id)))
        QApplication.sendEvent(
            view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, point)
        )
        menu = QApplication.activePopupWidget()
        click(menu, menu.actionGeometry(menu.actions()[-1]).center())
        assert chosen == [("review", (2, 0))]
