import pytest

from host.desktop.transcript.content.blocks import OPEN_FILE, Style
from host.desktop.transcript.content.file_links import place_of
from host.desktop.transcript.content.markdown import _spans


@pytest.mark.parametrize(
    ("source", "places"),
    [
        ("See src/a.py:12, and (b.ts:3:9).", [("src/a.py", 12), ("b.ts", 3)]),
        ("见src/a.py:12行", [("src/a.py", 12)]),
        (
            "`文档/说明.md` and `a.py:4-9` and `lib/x.rs#L7`",
            [("文档/说明.md", 0), ("a.py", 4), ("lib/x.rs", 7)],
        ),
        (
            "[a](docs/my%20notes.md#top) [b](./run.sh#L3-L5) [c](Makefile:2)",
            [("docs/my notes.md", 0), ("./run.sh", 3), ("Makefile", 2)],
        ),
        ("example.com:8080 at 12:30, 127.0.0.1:80, https://a.example/b.py:1, `os.path`, `a/b`", []),
        ("[a](vscode://x) [b](//host/share/a.py) [c](#top) [d](review:a.py) [e](%5C%5Chost%5Ca.py)", []),
    ],
)
def test_what_names_a_file_becomes_a_link_to_it(source, places):
    links = [span.style.link for span in _spans(source, Style())]
    assert [place_of(link) for link in links if link.startswith(OPEN_FILE)] == places
