"""The parts of the main window that commands act on, as a protocol that avoids a circular import."""

from typing import Protocol

from host.desktop.approval.card import ApprovalCard
from host.desktop.approval.form_card import FormCard
from host.desktop.commands.registry import CommandRegistry
from host.desktop.composer.composer import Composer
from host.desktop.composer.plan_offer import PlanOffer
from host.desktop.composer.queue import QueueCard
from host.desktop.git.actions import GitActions
from host.desktop.git.worktree_offer import WorktreeOffer
from host.desktop.header import Header
from host.desktop.login.controller import LoginController
from host.desktop.panels.holder import PanelHolder
from host.desktop.remote.actions import RemoteActions
from host.desktop.review.review import ReviewActions
from host.desktop.sidebar.conversation_actions import ConversationActions
from host.desktop.sidebar.sidebar import Sidebar
from host.desktop.state.preferences import Preferences
from host.desktop.state.workbench import Workbench
from host.desktop.status.bar import StatusBar
from host.desktop.status.plan import PlanCard
from host.desktop.transcript.find.find_bar import FindBar
from host.desktop.transcript.view import TranscriptView


class Features(Protocol):
    approval: ApprovalCard
    form: FormCard
    commands: CommandRegistry
    composer: Composer
    find_bar: FindBar
    git: GitActions
    header: Header
    login: LoginController
    conversation_actions: ConversationActions
    panels: PanelHolder
    plan: PlanCard
    plan_offer: PlanOffer
    preferences: Preferences
    queue: QueueCard
    remotes: RemoteActions
    review: ReviewActions
    sidebar: Sidebar
    status: StatusBar
    transcript: TranscriptView
    workbench: Workbench
    worktree_offer: WorktreeOffer

    def choose_folder(self) -> None: ...

    def locate_folder(self) -> None: ...

    def open_settings(self, section: str = ...) -> None: ...

    def toggle_sidebar(self) -> None: ...
