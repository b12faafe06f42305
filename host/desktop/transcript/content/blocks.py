"""What a row looks like, as plain values. Comparing them tells which part of the document to write again."""

from typing import Literal, NamedTuple

from host.desktop.look import tokens as t

Panel = Literal["", "code", "prompt", "error", "changes"]
FoldKind = Literal["work", "lookups"]

PARAGRAPH_GAP = 10
PANEL_PADDING = 10
CAPTION_HEIGHT = 22
THUMBNAIL_SIZE = (136, 92)  # This includes the gap to the next one.
PICTURE = "\ufffc"  # With a link to an image, this character makes room for its thumbnail.

# These links act in the window. A model's links cannot start like them.
OPEN_WHOLE = "whole:"
OPEN_SUBAGENT = "subagent:"
REVIEW_FILE = "review:"
OPEN_FILE = "open:"
OPEN_IMAGE = "image:"
COPY_ANSWER = "copy:"


class Style(NamedTuple):
    ink: t.Ink = "text"
    size: int = t.TEXT_BODY
    bold: bool = False
    italic: bool = False
    struck: bool = False
    mono: bool = False
    chip: bool = False  # Inline code is drawn on a small tinted box.
    spelled: bool = False  # The text spells out characters that cannot be seen.
    link: str = ""


class TextSpan(NamedTuple):
    text: str
    style: Style = Style()


class TextLine(NamedTuple):
    """A paragraph. The gap before it is its `above` or the previous one's `below`, whichever is larger."""

    spans: tuple[TextSpan, ...] = ()
    above: int = 0
    below: int = 0
    indent: int = 0
    hanging: int = 0  # Its first line, which starts with a list marker, sticks out this far.
    bars: tuple[int, ...] = ()  # The bars of the quotes around it are at these positions.
    bar_ink: str = "selected"
    flush_right: bool = False
    icon: str = ""
    icon_ink: t.Ink = "faint"
    fold: Literal["", "closed", "open"] = ""
    folds: FoldKind | None = None  # With this, the line opens other rows, and not its own.
    rule: bool = False
    panel: Panel = ""
    opens_panel: bool = False
    closes_panel: bool = False
    caption: str = ""  # This is painted above the first line of a panel.
    scrolled: tuple[float, float] | None = None  # The panel shows this part of its lines, from 0 to 1.
    tint: str = ""
    joined: bool = False  # It continues the previous line, which was too long to lay out as one.


class TextTable(NamedTuple):
    cells: tuple[tuple[tuple[TextSpan, ...], ...], ...]
    alignments: tuple[str, ...]
    indent: int = 0
    widths: tuple[float, ...] = ()  # These are percentages. Without them, Qt fits the columns.
    headed: bool = True


TextBlock = TextLine | TextTable

PROSE = Style()
FLUSH = TextLine()


def text_of(block: TextBlock) -> str:
    cells = [cell for row in block.cells for cell in row] if isinstance(block, TextTable) else [block.spans]
    return "\n".join("".join(span.text for span in cell) for cell in cells)


def in_panel(
    lines: list[TextLine], panel: Panel, like: TextLine = FLUSH, above: int = 14, below: int = 16
) -> list[TextLine]:
    """Put lines on one rounded background, placed `like` a line of their surroundings."""
    placed = [
        line._replace(panel=panel, indent=like.indent + line.indent, bars=like.bars, bar_ink=like.bar_ink)
        for line in lines
    ]
    if placed:
        placed[0] = placed[0]._replace(opens_panel=True, above=above + PANEL_PADDING)
        placed[-1] = placed[-1]._replace(closes_panel=True, below=below + PANEL_PADDING)
    return placed
