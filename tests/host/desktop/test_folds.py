"""Folds, panes and the richer kinds of Markdown, in a transcript with no server."""

import random
import time

import pytest

from protocol.snapshot import AppendText, PutRow
from tests.host.desktop.test_transcript import call, contents, format_of, row, show
from tests.support.window import click_text, point_of, press, settle, shown, until, window_test

# isort: split
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from host.desktop.look import tokens
from host.desktop.transcript.content.blocks import text_of
from host.desktop.transcript.content.markdown import MarkdownStream
from host.desktop.transcript.content.row_lines import OUTPUT
from host.desktop.transcript.content.terminal_colours import terminal_lines
from host.desktop.transcript.drawing.backdrop import shape_of
from host.desktop.transcript.drawing.row_column import MOST_ROWS, MOST_ROWS_WITH_FOLDED
from host.desktop.transcript.view import TranscriptView


def read(number, path, state="done"):
    return call(number, "text", state, "read", path)


def turn():
    return [
        row(0, "Go", "user", started_at=1000),
        read(1, "a.py"),
        row(2, "hm", "reasoning"),
        read(3, "b.py"),
        read(4, "a.py"),
        call(5, "", name="grep", subject="needle"),
        call(6, "", name="todo", subject="0/2"),
        row(7, "Now the tests."),
        call(8, "boom", "failed", subject="pytest"),
        call(9, "", name="todo", subject="2/2"),
        row(10, "It is ", started_at=186_000, model="m-1"),
        row(11, "fixed.", started_at=190_000, model="m-1"),
    ]


def lines(view):
    return view.toPlainText().strip().split("\n")


async def put(view, *rows):
    view.apply([PutRow(row=each) for each in rows])
    await view.drawn()


@window_test
async def test_a_turn_folds_its_lookups_as_it_runs_and_its_work_when_it_ends():
    async with shown(TranscriptView(), height=700) as view:
        view.set_running_turn("t")
        await show(view, turn())
        failure = "Run  pytest  ·  failed"
        assert lines(view) == ["Go", "Read 2 files, 1 search", "Now the tests.", failure, "It is", "fixed."]
        view.set_running_turn(None)
        await until(lambda: "Worked" in view.toPlainText() and not view.rows.behind)
        assert lines(view)[:-1] == ["Go", "Worked for 3 min 5 s", failure, "It is", "fixed."]
        assert lines(view)[-1].startswith("Copy  ·  ") and lines(view)[-1].endswith("  ·  m-1")
        click_text(view, "Copy")
        assert QApplication.clipboard().text() == "It is fixed." and lines(view)[-1].startswith("Copied")
        QApplication.clipboard().clear()

        click_text(view, "Worked")
        assert [line for line in lines(view) if "plan" in line] == ["Update the plan  2/2"]
        assert "a.py" not in view.toPlainText()
        for keys in ("Right", "Right", "Right", "Return"):
            press(keys)
        assert lines(view)[3:8] == ["Read  a.py", "Thought", "Read  b.py", "Read  a.py", "Search  needle"]
        click_text(view, "Worked")
        assert lines(view)[1:3] == ["Worked for 3 min 5 s", failure]


@window_test
async def test_work_stays_in_sight_without_an_answer_or_while_it_is_being_read():
    work = [call(number, subject=f"step-{number}") for number in range(1, 60)]
    async with shown(TranscriptView()) as view:
        for ending in (row(70, "Half", state="stopped"), row(70, "Refused", "error"), call(70)):
            view.empty()
            await show(view, [*work, ending])
            assert "step-1" in view.toPlainText() and "Worked" not in view.toPlainText()
        view.empty()
        view.set_running_turn("t")
        await show(view, [*work, row(70, "Done.")])
        press("PgUp")
        reading = point_of(view, "step-30")
        view.set_running_turn(None)
        await until(lambda: "Worked" in view.toPlainText())
        assert point_of(view, "step-30") == reading


@pytest.mark.parametrize("seed", range(3))
@window_test
async def test_rows_that_arrive_in_any_order_fold_alike(seed):
    async with shown(TranscriptView()) as view:
        await show(view, turn())
        whole = contents(view)
        view.empty()
        for each in random.Random(seed).sample(turn(), len(turn())):
            if each.tool:
                await put(view, each.model_copy(update={"state": "running"}))
            await put(view, each)
        assert contents(view) == whole


@window_test
async def test_a_huge_turn_stays_bounded_folded_and_unfolded():
    rows = [*(call(number, subject=f"step-{number}") for number in range(2000)), row(2000, "Done.")]
    async with shown(TranscriptView()) as view:
        asked = []
        view.wants_older.connect(lambda: asked.append(True))
        await show(view, rows)
        await settle()
        assert lines(view) == ["Worked", "Done."] and not asked
        assert len(view.rows.ids) == MOST_ROWS_WITH_FOLDED
        touched = []
        view.document().contentsChange.connect(lambda _, removed, added: touched.append(removed + added))
        view.apply([AppendText(id=(2000, 0), text=" More.")])
        assert 0 < sum(touched) < 40 and not view.rows.behind
        click_text(view, "Worked")
        await view.drawn()
        assert len(view.rows.ids) == MOST_ROWS and lines(view)[:2] == ["Worked", "Run  step-501"]


@window_test
async def test_a_running_command_shows_its_time_its_last_lines_and_as_much_of_itself_as_fits():
    command = " ".join(f"word{number}" for number in range(40))
    running = call(1, "".join(f"line {n}\n" for n in range(9)), "running", subject=command)
    async with shown(TranscriptView(), width=900) as view:
        view.set_running_turn("t")
        await show(view, [running.model_copy(update={"started_at": int(time.time() - 7300) * 1000})])
        wide, *output = lines(view)
        assert wide.endswith("running…  ·  2 h 1 min") and "word8" in wide
        assert output == [f"line {n}" for n in range(4, 9)]
        view.resize(450, 500)
        await until(lambda: "word8" not in view.toPlainText())
        assert view.document().find("Run").block().layout().lineCount() == 1
        await put(view, running.model_copy(update={"started_at": int(time.time() * 1000)}))
        await until(lambda: lines(view)[0].endswith(" s"))  # with no further update


@window_test
async def test_an_open_row_scrolls_within_a_bounded_height():
    def wheel(turned):
        at = QPointF(point_of(view, "line"))
        none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
        QApplication.sendEvent(
            view.viewport(), QWheelEvent(at, at, QPoint(), QPoint(0, turned), *none, False)
        )

    async with shown(TranscriptView()) as view:
        await show(view, [call(1, "".join(f"line {n}\n" for n in range(50)))])
        click_text(view, "Run")
        assert (lines(view)[1], lines(view)[-1]) == ("line 34", "line 49")
        wheel(120)
        assert lines(view)[1] == "line 31"
        for keys in ("Right", *["Up"] * 11):
            press(keys)
        assert (lines(view)[1], lines(view)[-1]) == ("line 0", "line 15")
        await put(view, call(1, ("wide " * 80 + "\n") * 50))
        assert view.document().size().height() < 420


@pytest.mark.parametrize(
    ("output", "runs"),
    [
        ("\x1b[31mno\x1b[0m so", [("no", "danger"), (" so", "muted")]),
        ("\x1b[92ma\nb\x1b[39mc", [("a", "good"), ("b", "good"), ("c", "muted")]),
        (
            "\x1b[38;5;33ma\x1b[48;5;31mb\x1b[38:2::250:0:0mc",
            [("a", "name"), ("b", "name"), ("c", "danger")],
        ),
        ("1%\r\x1b[33m9%\x1b[K\x1b[3", [("9%", "warning")]),
        ("\x1b[38;2ma\x1b[" + "9" * 5000 + "mb", [("a", "muted"), ("b", "muted")]),
    ],
)
def test_colour_codes_become_inks(output, runs):
    assert [(text, style.ink) for line in terminal_lines(output, OUTPUT) for text, style in line.runs] == runs


@pytest.mark.parametrize(
    ("source", "bold"),
    [
        ("**注意：**这是改动，**“范围”**会被校验", ["注意：", "“范围”"]),
        ("这是**「重点」**と**(메모)**를", ["「重点」", "(메모)"]),
        ("见**`a`**和~~（旧）~~的", ["a"]),
    ],
)
def test_emphasis_needs_no_spaces_in_cjk_text(source, bold):
    (line,) = MarkdownStream().blocks(source)
    assert [span.text for span in line.spans if span.style.bold] == bold
    assert not set("*~") & set(text_of(line))


@window_test
async def test_task_lists_alerts_and_languages_are_drawn():
    source = (
        "- [x] done\n- [ ] open\n- [y] other\n\n> [!caution]\n> Hot.\n\n> Say [!NOTE]\n\n```Rust\nfn\n```"
    )
    async with shown(TranscriptView()) as view:
        await show(view, [row(1, source)])
        assert lines(view) == ["done", "open", "•\t[y] other", "Caution", "Hot.", "Say [!NOTE]", "fn"]
        done, to_do, hot, say, code = (
            shape_of(view.document().find(text).block()) for text in ("done", "open", "Hot", "Say", "fn")
        )
        assert (done.icon, to_do.icon, code.caption) == ("box-ticked", "box", "Rust")
        assert (hot.bar_ink, say.bar_ink) == ("danger", "selected")
        assert format_of(view, "Caution").foreground().color() == QColor(tokens.LIGHT.danger)
