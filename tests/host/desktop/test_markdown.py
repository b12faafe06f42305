"""Text is cut into pieces to be parsed. The cuts must not show, and must bound the work."""

import random
from unittest import mock

import pytest

from host.desktop.transcript.content import markdown, pieces
from host.desktop.transcript.content.blocks import TextTable, text_of
from host.desktop.transcript.content.code import source_of
from host.desktop.transcript.content.markdown import MarkdownStream

PARTS = (
    *("text\n", "more **text**\n", "\n", "\n", "# Head\n", "---\n", "===\n", "```py\n"),
    *("   ```\n", "    code\n", "-\n", "- - twice\n"),
    *("- item\n", "  - nested\n", "1. one\n", "7. seven\n", "   1. inner\n", "   under\n"),
    *("> quote\n", ">\n", "> - listed\n", ">   on\n", "- > both\n", "| a | b |\n| - | - |\n", "| 1 | 2 |\n"),
)  # fmt: skip
LONG = {
    "list": "".join(f"1. Item {n} with `code`\n" for n in range(400)),
    "nested list": "1. Top\n" + "".join(f"   - Item {n}\n" for n in range(600)) + "1. Second\n",
    "quote": "".join(f"> Part {n}\n>\n" for n in range(600)),
    "code": "```python\n"
    + "".join(f'def f{n}():\n    """One\n\n    if two"""\n' for n in range(250))
    + "```\n",
    "code in a list": "1. Run:\n\n   ```sh\n" + "   echo 1\n" * 900 + "   ```\n1. Second\n",
    "indented code": "    x = 1\n" * 900,
    "one line of code": "```\n" + "x;" * 4000 + "\n```\n",
    "table": "| n | words |\n| -: | - |\n" + "".join(f"| {n} | some *words* |\n" for n in range(400)),
    "paragraph": "A sentence of some words. " * 350,
    "lines": "A line of words\r\n" * 500,
    "item": "- " + "A sentence of some words. " * 350,
    "brackets": "[" * 9000,
}


def read(text, stream=None):
    stream = stream or MarkdownStream()
    while True:
        blocks = stream.blocks(text)
        if stream.caught_up:
            return blocks


def uncut(text):
    with mock.patch.object(
        markdown, "piece_at", lambda _, start: pieces.Piece(pieces._parse(text, start), None)
    ):
        return read(text)


def streamed(text, chance, longest):
    stream, end = MarkdownStream(), 0
    while end < len(text):
        end += chance.randint(1, longest)
        blocks = read(text[:end], stream)
    return blocks


def test_any_mix_of_blocks_reads_as_if_it_were_parsed_whole():
    for seed in range(150):
        chance = random.Random(seed)
        text = "".join(chance.choices(PARTS, k=14))
        assert streamed(text, chance, 9) == read(text) == uncut(text), text


@pytest.mark.parametrize("kind", LONG)
def test_one_long_block_is_parsed_in_short_pieces_and_loses_nothing(kind):
    text = LONG[kind] + "\n\nThe end."
    with mock.patch.object(pieces, "_parse", wraps=pieces._parse) as parse:
        blocks = read(text)
        assert streamed(text, random.Random(0), 500) == blocks
    assert max(len(call.args[0]) for call in parse.call_args_list) < pieces.PATIENT_PIECE + 100
    whole = uncut(text)
    if kind == "table":
        tables = [block for block in blocks if isinstance(block, TextTable)]
        assert len({table.widths for table in tables}) == sum(table.headed for table in tables) == 1
        assert "\n".join(map(text_of, blocks)) == "\n".join(map(text_of, whole))
    elif kind in ("one line of code", "paragraph", "lines", "item", "brackets"):
        assert source_of(blocks).replace("\u2028", "\n") == source_of(whole).replace("\u2028", "\n")
        assert {block.indent for block in blocks} == {block.indent for block in whole}
    else:
        assert blocks == whole
