"""Finding things in a long conversation, and opening what a row shows only in part."""

import shlex
import sys
from pathlib import Path

from agent_server.conversation import Reasoning, Text
from tests.support.home import write_config
from tests.support.replies import Call, Reply
from tests.support.stored import store_conversation
from tests.support.window import (
    click,
    click_text,
    open_window,
    point_of,
    press,
    settle,
    type_text,
    window_test,
)

# isort: split
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from host.desktop.look import tokens
from host.desktop.review import full_text
from host.desktop.transcript.content import rows
from host.desktop.transcript.drawing.row_column import MOST_ROWS


def in_sight(ui, text):
    return text in ui.text and ui.transcript.viewport().rect().contains(point_of(ui.transcript, text))


def at_match(ui):
    """The text from the current match to the end of its line."""
    if (position := ui.transcript.rows.position_of(ui.transcript.match)) is None:
        return ""
    block = ui.transcript.document().findBlock(position)
    return block.text().encode("utf-16-le")[2 * (position - block.position()) :].decode("utf-16-le")


@window_test
async def test_find_reaches_folded_and_old_rows_and_the_way_back_has_no_gap(home, provider, workspace):
    write_config(home, provider)
    messages = [f"Message {n}." for n in range(700)]
    messages[11] = "🙂 The **red** fox, oldest."
    messages[671] = (Reasoning(text="A red fox, folded."), Text(text="| a |\n| - |\n| RED FOX, in a table |"))
    await store_conversation(home, workspace, "Long", messages)
    provider.script(Reply("Red fox, newest."))
    async with open_window(workspace) as ui:
        await ui.until(lambda: "Long" in ui.marks)
        ui.click_entry("Long")
        await ui.sees("Message 699.")
        press("Ctrl+F")
        type_text("red fox")
        await ui.until(lambda: ui.find_bar.count.text() == "1 of 3" and at_match(ui) == "RED FOX, in a table")
        press("Return")
        await ui.until(lambda: at_match(ui) == "red fox, folded.")
        press("F3")
        await ui.until(lambda: at_match(ui) == "red fox, oldest.")
        assert ui.find_bar.count.text() == "3 of 3" and in_sight(ui, "oldest")
        assert "Message 699." not in ui.text  # what lies between was not loaded
        press("Shift+Return")
        await ui.until(lambda: at_match(ui) == "red fox, folded.")
        type_text("es")
        await ui.until(lambda: ui.find_bar.count.text() == "No matches")
        press("Esc")
        assert not ui.find_bar.isVisible() and ui.transcript.hasFocus() and not ui.transcript.sought

        ui.pager.reveal((300, 0))
        await ui.until(lambda: in_sight(ui, "Message 300."))
        seen, bar = set(), ui.transcript.verticalScrollBar()

        def read_on():
            seen.update(position for position, _ in ui.transcript.rows.ids)
            assert len(ui.transcript.rows.ids) <= MOST_ROWS
            bar.setValue(bar.maximum())
            return 699 in seen

        await ui.until(read_on)
        assert seen >= set(range(300, 700))

        ui.pager.reveal((20, 0))
        await ui.until(lambda: in_sight(ui, "Message 20."))
        ui.composer.editor.setFocus()
        await ui.ask("Again")
        await ui.until(lambda: in_sight(ui, "newest"))
        press("Ctrl+Shift+C")
        assert QApplication.clipboard().text() == "Red fox, newest."
        QApplication.clipboard().clear()


@window_test
async def test_the_whole_of_a_long_output_or_prompt_opens_beside_it(home, provider, workspace, monkeypatch):
    monkeypatch.setattr(full_text, "HELD_AT_FIRST", 200_000)
    write_config(home, provider, top='mode = "auto"')
    output = "".join(f"line {n} 🙂\n" for n in range(25_000))
    (workspace / "log").write_bytes(output.encode())
    python = shlex.quote(Path(sys.executable).as_posix())
    command = f"{python} -c \"import sys; sys.stdout.buffer.write(open('log', 'rb').read())\""
    provider.script(Reply(Call("bash", command=command)), Reply("Done."))
    async with open_window(workspace) as ui:
        ui.composer.editor.insertPlainText("A line\n" * 100)
        await ui.ask("the last line")
        press("Ctrl+F")
        type_text("line 24500 ")
        await ui.until(lambda: at_match(ui) == "line 24500 🙂")  # in the part that the row left out
        press("Esc")
        press("End")
        await settle()
        click_text(ui.transcript, "Open the whole output")
        page = ui.review.panel.full_text
        await ui.until(page.more.isVisible)
        click(page.more)
        await ui.until(lambda: len(page.viewer.lines) == 25_000)
        press("Ctrl+A")
        press("Ctrl+C")
        assert QApplication.clipboard().text() == output.removesuffix("\n")
        press("Ctrl+F")
        type_text("line 12345 ")
        await ui.until(lambda: page.viewer.selected_text() == "line 12345 🙂")
        assert 12346 in [page.viewer.lines.shown(index).number for index, _ in page.viewer.in_sight()]
        press("Esc")
        press("Esc")
        assert not ui.review.panel.isVisible()

        ui.transcript.scroll_to(ui.transcript.document().find("Open the whole prompt").position())
        click_text(ui.transcript, "Open the whole prompt")
        await ui.until(lambda: len(page.viewer.lines) == 101)
        assert page.viewer.lines.raw(100) == "the last line"
        QApplication.clipboard().clear()


@window_test
async def test_a_huge_answer_shows_its_ends_and_can_be_searched_and_opened(
    home, provider, workspace, monkeypatch
):
    monkeypatch.setattr(rows, "_PROSE_LENGTH", 3000)
    write_config(home, provider)
    answer = "".join(f"Point **{n}** holds.\n\n" for n in range(2000)) + "That is all."
    provider.script(Reply(answer))
    async with open_window(workspace) as ui:
        await ui.ask("Go")
        await ui.until(lambda: in_sight(ui, "Open the whole text"))
        drawn = ui.transcript.toPlainText()
        assert "Point 0 holds." in drawn and "That is all." in drawn and len(drawn) < 5000
        assert all(line.endswith("holds.") == line.startswith("Point") for line in drawn.split("\n"))
        press("Ctrl+Shift+C")
        assert QApplication.clipboard().text() == answer
        QApplication.clipboard().clear()
        click_text(ui.transcript, "Open the whole text")
        viewer = ui.review.panel.full_text.viewer
        await ui.until(lambda: len(viewer.lines) == 4001)
        assert viewer.lines.raw(2000) == "Point **1000** holds.\n"
        press("Esc")
        press("Ctrl+F")
        type_text("1234")
        await ui.until(lambda: at_match(ui) == "1234** holds.")


@window_test
async def test_a_running_commands_last_lines_keep_their_colours(home, provider, workspace):
    write_config(home, provider)
    line = r"printf '\033[31m%s\033[0m\t\033[32m%s %0400d\033[0m\n' $((111*3)) $((111*7)) 0; sleep 60"
    provider.script(Reply(Call("bash", command=line)))
    async with open_window(workspace) as ui:
        await ui.send("Go")
        await ui.asked("printf")
        press("Ctrl+Shift+Y")
        await ui.sees("333 777 000")
        inks = [
            ui.transcript.document().find(each).charFormat().foreground().color() for each in ("333", "777")
        ]
        assert inks == [QColor(tokens.LIGHT.danger), QColor(tokens.LIGHT.good)]
        assert "0…" in ui.text
        press("Esc")
        await ui.idle()
