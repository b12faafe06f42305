"""What the actions act on. The main window is this."""

from typing import Protocol

from host.desktop.approval.card import ApprovalCard
from host.desktop.commands.actions import Actions
from host.desktop.composer.composer import Composer
from host.desktop.composer.queue import QueueCard
from host.desktop.header import Header
from host.desktop.login.login import Login
from host.desktop.preferences import Preferences
from host.desktop.review.review import Review
from host.desktop.sidebar.manage import Manager
from host.desktop.sidebar.sidebar import Sidebar
from host.desktop.status.bar import StatusBar
from host.desktop.status.plan import PlanCard
from host.desktop.transcript.find import FindBar
from host.desktop.transcript.view import Transcript
from host.desktop.workbench import Workbench


class Features(Protocol):
    approval: ApprovalCard
    commands: Actions
    composer: Composer
    find_bar: FindBar
    header: Header
    login: Login
    manager: Manager
    plan: PlanCard
    preferences: Preferences
    queue: QueueCard
    review: Review
    sidebar: Sidebar
    status: StatusBar
    transcript: Transcript
    workbench: Workbench

    def choose_folder(self) -> None: ...

    def locate_folder(self) -> None: ...

    def open_settings(self, section: str = ...) -> None: ...

    def toggle_sidebar(self) -> None: ...
