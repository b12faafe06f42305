"""A private X server, and a user at it. xdotool takes longer to start than what is being timed."""

import contextlib
import ctypes
import select
import subprocess
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_char_p, c_int, c_long, c_ulong, c_void_p

from benchmarks.field.bench import check

_PATIENCE_S = 60
_MAP_NOTIFY, _SELECTION_NOTIFY = 19, 31
_SUBSTRUCTURE_NOTIFY_MASK = 1 << 19
_Z_PIXMAP = 2

_Event = c_long * 24
_MAPPED_WINDOW = 5  # its place in an event


class _Image(ctypes.Structure):
    _fields_ = (("sizes", c_int * 4), ("data", c_void_p))


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not condition():
        check(time.monotonic() < deadline, f"{what} never came")
        time.sleep(0.001)


class Screen:
    def __init__(self, name: str) -> None:
        self.name = name
        self._x, self._test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self._x.XOpenDisplay.restype = c_void_p
        self._x.XGetImage.restype = ctypes.POINTER(_Image)
        self._display = c_void_p(self._x.XOpenDisplay(name.encode()))
        root = self._call("XDefaultRootWindow")
        self._call("XSelectInput", root, _SUBSTRUCTURE_NOTIFY_MASK)
        self._mailbox = self._call("XCreateSimpleWindow", root, 0, 0, 1, 1, 0, 0, 0)
        self._clipboard, self._text = (
            self._x.XInternAtom(self._display, atom, False) for atom in (b"CLIPBOARD", b"UTF8_STRING")
        )
        self._window = 0

    def focus_next_window(self) -> None:
        """As a window manager would, when it appears."""
        self._window = self._next_event(_MAP_NOTIFY)[_MAPPED_WINDOW]
        self._call("XSetInputFocus", self._window, 0, 0)

    def press(self, *chords: str) -> None:
        """In X's names, such as "Control_L+a"."""
        for chord in chords:
            symbols = [self._x.XStringToKeysym(key.encode()) for key in chord.split("+")]
            codes = [self._call("XKeysymToKeycode", symbol) & 0xFF for symbol in symbols]
            for is_down, keys in ((True, codes), (False, codes[::-1])):
                for code in keys:
                    self._test.XTestFakeKeyEvent(self._display, code, is_down, c_ulong(0))
        self._call("XFlush")

    def type(self, text: str) -> None:
        """Small letters and spaces."""
        self.press(*("space" if each == " " else each for each in text))

    def clear_clipboard(self) -> None:
        self._call("XSetSelectionOwner", self._clipboard, 0, 0)

    def has_clipboard(self) -> bool:
        return bool(self._call("XGetSelectionOwner", self._clipboard))

    def clipboard(self) -> str:
        """Waits for something to be copied."""
        wait_until(self.has_clipboard, "copied text")
        self._call("XConvertSelection", self._clipboard, self._text, self._text, self._mailbox, 0)
        self._next_event(_SELECTION_NOTIFY)
        text, unused = c_char_p(), [byref(c_ulong()) for _ in range(4)]
        wanted = map(c_long, (self._mailbox, self._text, 0, 1 << 20, True, 0))
        self._x.XGetWindowProperty(self._display, *wanted, *unused, byref(text))
        return (text.value or b"").decode()

    def is_drawn_on(self, left: int, top: int, width: int, height: int) -> bool:
        """Whether that part of the window has more than one colour."""
        place = map(c_long, (self._window, left, top, width, height, -1, _Z_PIXMAP))
        image = self._x.XGetImage(self._display, *place)
        pixels = ctypes.string_at(image.contents.data, 4 * width * height)
        self._x.XDestroyImage(image)
        return pixels != pixels[:4] * (width * height)

    def close(self) -> None:
        self._call("XCloseDisplay")

    def _call(self, function: str, *arguments: int) -> int:
        return int(getattr(self._x, function)(self._display, *map(c_long, arguments)))

    def _next_event(self, kind: int) -> "ctypes.Array[c_long]":
        event = _Event()
        while event[0] & 0xFF != kind:
            while not self._call("XPending"):
                has_news = select.select([self._call("XConnectionNumber")], [], [], _PATIENCE_S)[0]
                check(has_news, "the window never answered")
            self._x.XNextEvent(self._display, event)
        return event


@contextlib.contextmanager
def private_screen() -> Iterator[Screen]:
    options = ["-displayfd", "1", "-screen", "0", "1280x900x24", "-dpi", "96", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(["Xvfb", *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            with contextlib.closing(Screen(f":{int(server.stdout.readline())}")) as screen:
                yield screen
        finally:
            server.terminate()
