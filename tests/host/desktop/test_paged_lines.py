import random

from host.desktop.review.lines.paged_lines import PagedLines


def test_pages_give_the_lines_of_the_whole_text():
    chance = random.Random(1)
    long = ("".join(chance.choices(["\n", "a\r", "b" * 7999, "c" * 16_000], k=12)) for _ in range(200))
    for text in ("", "\n", "a", "\n\n", *long):
        lines, paged = text.removesuffix("\n").split("\n") if text else [], PagedLines(text)
        assert (list(paged), len(paged), paged[1:4], paged[::-1]) == (
            lines,
            len(lines),
            lines[1:4],
            lines[::-1],
        )
