"""The one-line parts of rows: heads, states, counts, times, and the lines of folds and under answers."""

from PySide6.QtCore import QCoreApplication, QDate, QDateTime, QLocale

from host.desktop.look import tokens as t
from host.desktop.look.language import date_locale
from host.desktop.transcript.content.blocks import (
    COPY_ANSWER,
    OPEN_IMAGE,
    OPEN_WHOLE,
    PICTURE,
    Style,
    TextLine,
    TextSpan,
)
from host.desktop.transcript.content.code import CODE, revealed_text
from host.desktop.transcript.content.folds import Fold
from protocol.state import Row, RowState

translate = QCoreApplication.translate

GUTTER = t.SPACE_XL
QUIET = Style(ink="muted", size=t.TEXT_UI)
FAINT = Style(ink="faint", size=t.TEXT_UI)
OUTPUT = CODE._replace(ink="muted")
DOT = TextSpan("  ·  ", FAINT)


def head_line(icon: str, *spans: TextSpan) -> TextLine:
    return TextLine(spans, above=6, below=6, indent=GUTTER, icon=icon)


def link_to_whole(label: str) -> TextLine:
    link = TextSpan(label, QUIET._replace(ink="accent", link=OPEN_WHOLE))
    return TextLine((link,), indent=GUTTER, icon="external", icon_ink="accent")


def line_counts(added: int, removed: int, link: str = "") -> list[TextSpan]:
    counts: tuple[tuple[str, int, t.Ink], ...] = (("+", added, "good"), ("-", removed, "danger"))
    return [
        span
        for sign, count, ink in counts
        if count
        for span in (
            TextSpan("  ", QUIET._replace(link=link)),
            TextSpan(f"{sign}{count}", CODE._replace(ink=ink, link=link)),
        )
    ]


def state_spans(state: RowState, *, of_call: bool = False) -> list[TextSpan]:
    interrupted = translate("Rows", "interrupted")
    words: dict[RowState, tuple[str, t.Ink]] = {
        "queued": (translate("Rows", "waiting"), "faint"),
        "running": (translate("Rows", "running…"), "accent"),
        "failed": (translate("Rows", "failed"), "danger"),
        "stopped": (translate("Rows", "stopped"), "faint"),
        "not_run": (translate("Rows", "not run"), "faint"),
        "discarded": (interrupted, "faint"),
        "interrupted": (
            translate("Rows", "interrupted, effect unknown") if of_call else interrupted,
            "warning",
        ),
    }
    if state not in words:
        return []
    return [DOT, TextSpan(words[state][0], FAINT._replace(ink=words[state][1]))]


def duration_in_words(ms: int) -> str:
    minutes, seconds = divmod(max(1, ms // 1000), 60)
    hours, minutes = divmod(minutes, 60)
    parts = (
        (hours, translate("Rows", "{count} h")),
        (minutes, translate("Rows", "{count} min")),
        (0 if hours else seconds, translate("Rows", "{count} s")),
    )
    return " ".join(words.format(count=count) for count, words in parts if count)


def fold_line(fold: Fold) -> TextLine:
    if fold.kind == "work":
        words = translate("Rows", "Worked")
        if fold.duration_ms is not None:
            words = translate("Rows", "Worked for {time}").format(time=duration_in_words(fold.duration_ms))
        line = head_line("clock", TextSpan(words, QUIET))
    else:
        files = translate("Rows", "Read %n file(s)", "", fold.files)
        searches = translate("Rows", "%n search(es)", "", fold.searches)
        both = translate("Rows", "{files}, {searches}").format(files=files, searches=searches)
        words = both if fold.files and fold.searches else files if fold.files else searches
        state = state_spans("running" if fold.is_running else "done")
        line = head_line("file" if fold.files else "search", TextSpan(words, QUIET), *state)
    return line._replace(fold="open" if fold.is_open else "closed", folds=fold.kind)


def answer_line(row: Row, *, copied: bool) -> TextLine:
    """Make the line under an answer, with Copy, its time and its model."""
    small = FAINT._replace(size=t.TEXT_SMALL)
    label = translate("Rows", "Copied") if copied else translate("Rows", "Copy")
    facts = (_time_in_words(row.started_at) if row.started_at else "", revealed_text(row.model or ""))
    spans = (
        TextSpan(label, small._replace(link=COPY_ANSWER)),
        TextSpan("".join(DOT.text + fact for fact in facts if fact), small),
    )
    icon = "check" if copied else "copy"
    return TextLine(spans, above=t.SPACE_S, indent=GUTTER, icon=icon, icon_ink="good" if copied else "faint")


def thumbnail_line(row: Row) -> TextLine:
    """Make room for a row's images. The view paints them over it."""
    spans = (TextSpan(PICTURE, Style(link=f"{OPEN_IMAGE}{number}")) for number in range(len(row.images)))
    return TextLine(tuple(spans), above=t.SPACE_XS, below=t.SPACE_XS)


def _time_in_words(unix_ms: int) -> str:
    moment = QDateTime.fromMSecsSinceEpoch(unix_ms)
    locale, short = date_locale(), QLocale.FormatType.ShortFormat
    if moment.date() == QDate.currentDate():
        return locale.toString(moment.time(), short)
    return locale.toString(moment, short)
