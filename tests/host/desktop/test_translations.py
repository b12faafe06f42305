"""The translations hold every string of the window, and the compiled files match them."""

import re
import shutil
from datetime import datetime
from xml.etree import ElementTree

import pytest

from tests.support.window import window_test

# isort: split
from PySide6.QtCore import QCoreApplication, QLocale
from PySide6.QtGui import QFontMetrics

from host.desktop.look import language
from host.desktop.look.theme import font
from host.desktop.transcript.content.row_lines import _time_in_words
from scripts.update_translations import TRANSLATIONS, compile_strings, list_strings

MEND = "run: python -m scripts.update_translations"


def placeholders(text):
    return sorted(re.findall(r"\{[^}]*\}|%n", text))


@pytest.mark.parametrize("name", ["holdfast_en", "holdfast_zh_CN"])
def test_every_string_is_translated_and_compiled(name, tmp_path):
    source = tmp_path / f"{name}.ts"
    shutil.copy(TRANSLATIONS / source.name, source)
    list_strings(source)
    messages = list(ElementTree.parse(source).iter("message"))
    assert messages
    for message in messages:
        english, translation = message.findtext("source"), message.find("translation")
        assert translation.get("type") is None, f"{english!r} is not translated; {MEND}"
        for form in translation.findall("numerusform") or [translation]:
            assert form.text and "(s)" not in form.text, english
            assert placeholders(form.text) == placeholders(english), english

    compile_strings(source, fresh := tmp_path / "fresh.qm")
    assert fresh.read_bytes() == (TRANSLATIONS / f"{name}.qm").read_bytes(), MEND


@window_test
async def test_the_system_chooses_the_language_of_holdfast_and_of_qt():
    def words():
        counts = (QCoreApplication.translate("Requests", "%n request(s)", "", count) for count in (1, 2))
        return [*counts, QCoreApplication.translate("QPlatformTheme", "Cancel")]

    english, chinese = ["1 request", "2 requests", "Cancel"], ["1 个请求", "2 个请求", "取消"]
    for system, wanted, expected in (
        ("zh_CN", "system", chinese),
        ("zh_SG", "system", chinese),
        ("zh_TW", "system", english),
        ("de_DE", "system", english),
        ("zh_CN", "en", english),
        ("en_US", "zh_CN", chinese),
    ):
        QLocale.setDefault(QLocale(system))
        language.install(wanted)
        assert words() == expected, (system, wanted)


@window_test
async def test_code_keeps_its_fixed_width_in_chinese():
    language.install("zh_CN")
    metrics = QFontMetrics(font(37, mono=True))  # a size that nothing has loaded yet
    assert metrics.horizontalAdvance("iii") == metrics.horizontalAdvance("WWW")


@window_test
async def test_times_are_written_in_the_windows_language():
    afternoon = datetime(2020, 3, 4, 15, 6).timestamp()
    assert "PM" in _time_in_words(int(afternoon * 1000))
    language.install("zh_CN")
    assert _time_in_words(int(afternoon * 1000)) == "2020/3/4 15:06"
