"""The least that a window on qasync can be: a main window with a text field. It is run as a script."""

import asyncio

from PySide6.QtWidgets import QApplication, QMainWindow, QPlainTextEdit
from qasync import QEventLoop  # type: ignore[import-untyped]


async def show() -> None:
    window = QMainWindow()
    window.setCentralWidget(QPlainTextEdit())
    window.resize(1180, 800)
    window.show()
    await asyncio.Event().wait()


if __name__ == "__main__":
    application = QApplication([])
    with asyncio.Runner(loop_factory=lambda: QEventLoop(application)) as runner:
        runner.run(show())
