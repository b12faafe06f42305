"""Reads the colour codes in a command's output. Colours become the theme's inks, so all stay legible."""

import colorsys
import re
from typing import NamedTuple

from host.desktop.look import tokens as t
from host.desktop.transcript.content.blocks import Style, TextSpan
from host.desktop.transcript.content.code import revealed
from host.desktop.transcript.content.excerpts import fitted

_CODE = re.compile(r"\x1b\[([0-?]*)[ -/]*([@-~])")
_UNFINISHED_CODE = re.compile(r"\x1b(?:\[[0-?]{0,30})?\Z")
_TAB_WIDTH = 4
# These stand for black, red, green, yellow, blue, magenta, cyan and white.
_INKS: tuple[t.Ink, ...] = ("faint", "danger", "good", "warning", "name", "keyword", "accent", "text")
_INKS_BY_HUE: tuple[t.Ink, ...] = ("danger", "warning", "good", "accent", "name", "keyword")


class TerminalLine(NamedTuple):
    text: str  # This has no codes.
    runs: tuple[tuple[str, Style], ...]

    def spans(self) -> tuple[TextSpan, ...]:
        return tuple(span for text, style in self.runs for span in revealed(text, style))

    def fitted(self, columns: int) -> "TerminalLine":
        """Expand the tabs and cut the line to `columns`, keeping its colours."""
        whole = fitted(self.text.expandtabs(_TAB_WIDTH), columns)
        runs, read, start = [], "", 0
        for text, style in self.runs:
            read += text
            end = len(read.expandtabs(_TAB_WIDTH))
            runs.append((whole[start:end], style))
            start = end
        return TerminalLine(whole, tuple(run for run in runs if run[0]) or self.runs[:1])


def terminal_lines(output: str, plain: Style) -> list[TerminalLine]:
    """Split output into lines, keeping only the last state of a line that redraws itself."""
    style, lines = plain, []
    for line in _UNFINISHED_CODE.sub("", output).rstrip().split("\n") if output.strip() else ():
        runs: list[tuple[str, Style]] = []
        pieces = _CODE.split(line.rstrip("\r"))
        for at in range(0, len(pieces), 3):
            if at and pieces[at - 1] == "m":
                style = _restyled(style, pieces[at - 2], plain)
            _, redrawn, text = pieces[at].rpartition("\r")
            if redrawn:
                runs.clear()
            if text:
                runs.append((text, style))
        lines.append(TerminalLine("".join(text for text, _ in runs), tuple(runs) or (("", plain),)))
    return lines


def _restyled(style: Style, parameters: str, plain: Style) -> Style:
    codes = iter([int(each) if each.isdigit() else 0 for each in re.split("[;:]+", parameters[:100])])
    for code in codes:
        if code == 0:
            style = plain
        elif code in (1, 22):
            style = style._replace(bold=code == 1)
        elif code == 39:
            style = style._replace(ink=plain.ink)
        elif 30 <= code <= 37 or 90 <= code <= 97:
            style = style._replace(ink=_INKS[code % 10])
        elif code in (
            38,
            48,
        ):  # These take further numbers. The second sets a background, which is not drawn.
            is_indexed = next(codes, 0) == 5
            ink = (
                _indexed_ink(next(codes, 0)) if is_indexed else _nearest_ink(*(next(codes, 0) for _ in "rgb"))
            )
            style = style._replace(ink=ink) if code == 38 else style
    return style


def _indexed_ink(index: int) -> t.Ink:
    if index < 16:
        return _INKS[index % 8]
    cube = index - 16
    return _nearest_ink(cube // 36, cube // 6 % 6, cube % 6) if cube < 216 else "faint"


def _nearest_ink(red: int, green: int, blue: int) -> t.Ink:
    hue, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
    return "muted" if saturation < 0.2 else _INKS_BY_HUE[round(hue * 6) % 6]
