"""Turns Markdown into blocks. HTML stays text, an image becomes a link, and nothing is ever loaded."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from PySide6.QtCore import QCoreApplication

from host.desktop.look import tokens as t
from host.desktop.transcript.content.blocks import (
    CAPTION_HEIGHT,
    FLUSH,
    PARAGRAPH_GAP,
    PROSE,
    Style,
    TextBlock,
    TextLine,
    TextSpan,
    TextTable,
    in_panel,
)
from host.desktop.transcript.content.code import revealed, revealed_text, source_lines
from host.desktop.transcript.content.emphasis import allow_emphasis_in_cjk
from host.desktop.transcript.content.file_links import code_with_links, link_for_target, with_links
from host.desktop.transcript.content.pieces import FILLER, PIECE, Piece, PieceStart, first_line, piece_at

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LINE_BREAK = "\u2028"

_OPENABLE = re.compile(r"https?://|mailto:", re.IGNORECASE)
_BARE_LINK = re.compile(r"(https?://[!#-;=?-~]*[A-Za-z0-9/=#_-])")
_TASK = re.compile(r"\[([ xX])\]\s+(?=\S)")
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\][ \t]*(?:\n|\Z)", re.IGNORECASE)
_LONGEST_CAPTION = 40
_ITEM_GAP = 4
_DEEPEST_INDENT = 240
_TABLE_ROWS = 10  # Qt lays out a whole table at any change, so a long one is drawn as a stack of short ones.
_TABLE_CHARACTERS = 70  # About this many characters fit across the column.


class MarkdownStream:
    """Text that grows at its end. Only its last piece is parsed again."""

    def __init__(self, style: Style = PROSE, like: TextLine = FLUSH) -> None:
        self.caught_up = True
        self._style = style
        self._like = like
        self._text = ""
        self._start = PieceStart()
        self._settled: list[TextBlock] = []

    def blocks(self, text: str) -> list[TextBlock]:
        """Parse about one more piece, and return all blocks so far. Call it again until `caught_up`."""
        if not text.startswith(self._text):
            self._start, self._settled = PieceStart(), []
        self._text = text
        enough = self._start.at + PIECE
        while True:
            piece = piece_at(text, self._start)
            blocks = list(self._blocks(piece))
            self.caught_up = piece.next is None
            if piece.next is None:
                return self._settled + blocks
            self._settled += blocks
            self._start = piece.next
            if enough <= self._start.at < len(text) - PIECE:
                return self._settled.copy()

    def _blocks(self, piece: Piece) -> Iterator[TextBlock]:
        base, lead_lines = self._style, self._start.lead_lines
        continued = self._start.inside
        unfinished = bool(piece.next and piece.next.inside)
        # This stack has an entry for each open list item or quote.
        around = [self._like._replace(above=PARAGRAPH_GAP, below=PARAGRAPH_GAP)]
        marker: TextLine | None = None  # This is the marker of a list item that has shown nothing yet.
        depth = 0
        opens_quote = False
        stream = iter(piece.tokens)
        for token in stream:
            like = around[-1]
            if marker and token.type != "paragraph_open":
                yield marker
                marker = None
            match token.type:
                case "paragraph_open":
                    text = next(stream).content
                    if opens_quote and (alert := _ALERT.match(text)):
                        title = _alert_title(alert[1], base, like)
                        like = around[-1] = like._replace(bar_ink=title.bar_ink, above=_ITEM_GAP)
                        text = text[alert.end() :]
                        yield title
                    elif marker and (task := _TASK.match(text)):
                        marker, text = _with_tick_box(marker, task[1] != " "), text[task.end() :]
                    yield from _paragraph(text, base, marker or like, continued, unfinished)
                    marker, continued = None, False
                case "heading_open" if first_line(token) >= lead_lines:
                    size = t.TEXT_HEADINGS[min(int(token.tag[1]), 3) - 1]
                    text = next(stream).content.removeprefix(FILLER * continued)
                    spans = _spans(text, base._replace(size=size, bold=True))
                    yield like._replace(spans=spans, above=t.SPACE_L + 2, below=t.SPACE_XS)
                    continued = False
                case "fence" | "code_block":
                    yield from _code(token, like, continued, unfinished)
                    continued = False
                case "hr":
                    yield like._replace(rule=True)
                case "table_open":
                    before = self._settled[-1] if continued else None
                    widths = before.widths if isinstance(before, TextTable) else ()
                    yield from _table(stream, base._replace(size=t.TEXT_UI), like.indent, widths, unfinished)
                    continued = False
                case "blockquote_open":
                    around.append(_indented(like, t.SPACE_L)._replace(bars=(*like.bars, like.indent)))
                    is_reopened = self._settled and (first_line(token) < lead_lines or continued)
                    before = self._settled[-1] if is_reopened else None
                    if isinstance(before, TextLine):  # The previous piece ended inside this quote.
                        around[-1] = around[-1]._replace(bar_ink=before.bar_ink)
                case "bullet_list_open" | "ordered_list_open" | "bullet_list_close" | "ordered_list_close":
                    depth += token.nesting
                case "list_item_open":
                    number = token.meta.get("number")
                    text = f"{number}." if number is not None else "•" if depth % 2 else "◦"
                    width = t.SPACE_L + 2 if number is None else max(t.SPACE_XL, 9 * len(text) + 2)
                    around.append(_indented(like, width)._replace(above=_ITEM_GAP, below=_ITEM_GAP))
                    if first_line(token) >= lead_lines and not continued:
                        sign = TextSpan(text + "\t", base._replace(ink="muted", bold=number is None))
                        marker = around[-1]._replace(spans=(sign,), hanging=width)
                case "blockquote_close" | "list_item_close":
                    around.pop()
            opens_quote = token.type == "blockquote_open"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Each "[" is followed to this depth, so a run of them is slow. Deeper markup stays text.
    return allow_emphasis_in_cjk(MarkdownIt("js-default", {"maxNesting": 4}))


def _indented(like: TextLine, width: int) -> TextLine:
    return like._replace(indent=min(like.indent + width, _DEEPEST_INDENT))


def _with_tick_box(item: TextLine, is_done: bool) -> TextLine:
    """Put a box in place of a list item's marker."""
    indent = item.indent - item.hanging + t.SPACE_XL
    boxed = item._replace(spans=(), hanging=0, indent=indent)
    return boxed._replace(icon="box-ticked", icon_ink="good") if is_done else boxed._replace(icon="box")


def _alert_title(kind: str, base: Style, like: TextLine) -> TextLine:
    alerts: dict[str, tuple[str, str, t.Ink]] = {
        "note": (QCoreApplication.translate("Alerts", "Note"), "info", "name"),
        "tip": (QCoreApplication.translate("Alerts", "Tip"), "spark", "good"),
        "important": (QCoreApplication.translate("Alerts", "Important"), "chat", "keyword"),
        "warning": (QCoreApplication.translate("Alerts", "Warning"), "alert", "warning"),
        "caution": (QCoreApplication.translate("Alerts", "Caution"), "alert", "danger"),
    }
    words, icon, ink = alerts[kind.lower()]
    spans = (TextSpan(words, base._replace(ink=ink, bold=True)),)
    indent = like.indent + t.SPACE_XL
    return like._replace(spans=spans, icon=icon, icon_ink=ink, bar_ink=ink, indent=indent, below=0)


def _paragraph(
    text: str, base: Style, like: TextLine, continued: bool, unfinished: bool
) -> Iterator[TextLine]:
    if continued:
        text = text.removeprefix(FILLER)
        like = like._replace(above=0, joined=not text.startswith("\n"))
        text = text.removeprefix("\n")
    if text:
        yield like._replace(spans=like.spans + _spans(text, base), below=0 if unfinished else like.below)


def _code(token: "Token", like: TextLine, continued: bool, unfinished: bool) -> list[TextLine]:
    source = token.content.removesuffix("\n")
    joined = continued and source.startswith(FILLER)
    language = "".join(token.info.lower().split()[:1])
    lines = in_panel(source_lines(source[joined:], language), "code", like)
    if continued:
        lines[0] = lines[0]._replace(opens_panel=False, above=0, joined=joined)
    elif language:
        caption = revealed_text(token.info.split()[0][:_LONGEST_CAPTION])
        lines[0] = lines[0]._replace(caption=caption, above=lines[0].above + CAPTION_HEIGHT)
    if unfinished:
        lines[-1] = lines[-1]._replace(closes_panel=False, below=0)
    return lines


def _table(
    stream: "Iterator[Token]", base: Style, indent: int, widths: tuple[float, ...], unfinished: bool
) -> Iterator[TextTable]:
    """Yield a table's blocks. With `widths`, it continues a table whose head has been shown."""
    rows: list[list[tuple[TextSpan, ...]]] = []
    alignments = []
    while (token := next(stream)).type != "table_close":
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "th_open":
            alignments.append(str(token.attrs.get("style", "left")).removeprefix("text-align:"))
        elif token.type == "inline":
            rows[-1].append(_spans(token.content, base._replace(bold=len(rows) == 1)))
    headed = not widths
    if not headed:
        del rows[0]
    elif unfinished or len(rows) > _TABLE_ROWS:
        widths = _widths(rows[:_TABLE_ROWS])
    for at in range(0, len(rows), _TABLE_ROWS):
        cells = tuple(map(tuple, rows[at : at + _TABLE_ROWS]))
        yield TextTable(cells, tuple(alignments), indent, widths, headed and not at)


def _widths(rows: list[list[tuple[TextSpan, ...]]]) -> tuple[float, ...]:
    """Return the columns' widths in per cent. Each gets its longest word and a share of the rest."""
    columns = [["".join(span.text for span in cell) for cell in each] for each in zip(*rows, strict=True)]
    least = [4 + min(24, max(map(len, " ".join(each).split()), default=0)) for each in columns]
    wanted = [4 + max(map(len, each)) - low for each, low in zip(columns, least, strict=True)]
    share = min(1, max(0, _TABLE_CHARACTERS - sum(least)) / max(1, sum(wanted)))
    widths = [low + more * share for low, more in zip(least, wanted, strict=True)]
    return tuple(100 * each / sum(widths) for each in widths)


@lru_cache(maxsize=128)
def _spans(source: str, base: Style) -> tuple[TextSpan, ...]:
    spans: list[TextSpan] = []
    styles = [base]
    target, label_start = "", 0
    for token in _parser().parseInline(source)[0].children or ():
        style = styles[-1]
        match token.type:
            case "text":
                pieces = [token.content] if style.link else _BARE_LINK.split(token.content)
                spans += with_links(
                    TextSpan(text, _linked(style, text) if odd % 2 else style)
                    for odd, text in enumerate(pieces)
                )
            case "code_inline":
                chip = style._replace(mono=True, chip=True, size=style.size - 2)
                spans += code_with_links(revealed(token.content, chip))
            case "softbreak" | "hardbreak":
                spans.append(TextSpan(LINE_BREAK, style))
            case "image":
                source = str(token.attrs["src"])
                spans.append(TextSpan(token.content or source, _linked(style, source)))
            case "link_open":
                target, label_start = str(token.attrs["href"]), len(spans)
                styles.append(_linked(style, target))
            case "link_close":
                styles.pop()
                if not style.link and target not in "".join(span.text for span in spans[label_start:]):
                    spans.append(TextSpan(f" ({target})", styles[-1]._replace(ink="faint")))
            case "strong_open":
                styles.append(style._replace(bold=True))
            case "em_open":
                styles.append(style._replace(italic=True))
            case "s_open":
                styles.append(style._replace(struck=True))
            case "strong_close" | "em_close" | "s_close":
                styles.pop()
    return tuple(TextSpan(text, _shared(style)) for text, style in spans if text)


@lru_cache(maxsize=128)
def _shared(style: Style) -> Style:
    """Return an equal style that is in use already, because thousands of spans share a few styles."""
    return style


def _linked(style: Style, target: str) -> Style:
    link = target if _OPENABLE.match(target) else link_for_target(target)
    return style._replace(link=link, ink="accent") if link else style
