"""The banner above the composer. It shows the most pressing problem, and a button that fixes it."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from host.desktop.commands.registry import CommandRegistry
from host.desktop.look import tokens as t
from host.desktop.look.controls import Button, Caption, Card, Label
from host.desktop.look.theme import font, px
from host.desktop.remote.link_words import link_in_words
from host.desktop.state.conversation_controller import ConversationController
from host.desktop.state.scheduled_resumes import ScheduledResumes
from host.desktop.state.trust_watch import TrustWatch
from host.desktop.state.workbench import Workbench
from host.desktop.transcript.content.code import plain_lines
from host.desktop.transcript.drawing.rich_text import Excerpt
from protocol.errors import Code, RpcError
from protocol.messages import ModelList

_LONGEST_TEXT = 700


class Banner(Card):
    def __init__(self, workbench: Workbench, commands: CommandRegistry) -> None:
        super().__init__("sunken", "border")
        self._workbench, self._commands = workbench, commands
        self._act: Callable[[], None] | None = None
        self._log_end = ""
        self.trust = TrustWatch(workbench, self)
        self.trust.changed.connect(self.refresh)
        self.resumes = ScheduledResumes(workbench, self)
        self.setAccessibleName(self.tr("Notice"))
        self.title = Caption(face=font(bold=True), icon="alert")
        self.text = Label(ink="muted")
        self.log = Excerpt(self.tr("The end of the server's log"), tallest=150)
        self.action = Button(self.tr("Go on"), kind="primary")
        self.go_on_now = Button(self.tr("Go on now"))
        self.go_on_now.clicked.connect(lambda: workbench.current.go_on())
        self.dismiss = Button(icon="close")
        self.dismiss.setAccessibleName(self.tr("Dismiss"))
        self.action.clicked.connect(lambda: self._act and self._act())
        self.dismiss.clicked.connect(self._dismiss)
        bar = self.log.verticalScrollBar()
        bar.rangeChanged.connect(lambda _, most: bar.setValue(most))

        words = QVBoxLayout()
        words.setSpacing(0)
        words.addWidget(self.title)
        words.addWidget(self.text)
        row = QHBoxLayout()
        row.addLayout(words, 1)
        row.addWidget(self.go_on_now, alignment=Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(self.action, alignment=Qt.AlignmentFlag.AlignVCenter)
        row.addWidget(self.dismiss, alignment=Qt.AlignmentFlag.AlignVCenter)
        column = QVBoxLayout(self)
        column.setContentsMargins(t.SPACE_L, 10, t.SPACE_M, t.SPACE_M)
        column.setSpacing(t.SPACE_S)
        column.addLayout(row)
        column.addWidget(self.log)

    def refresh(self) -> None:
        workbench, conversation = self._workbench, self._workbench.current
        down, models = workbench.server_state == "down", workbench.models
        waits = conversation.info.resume_at or (conversation.info.resets_at or 0) > self.resumes.now_ms
        offers_wait = bool(waits) and conversation.can_go_on and not down and not conversation.refusal
        self.go_on_now.setVisible(offers_wait)
        self.log.setVisible(down and not workbench.client.refusal)
        self.dismiss.setVisible(not down and conversation.refusal is not None)
        if down and (refusal := workbench.client.refusal):
            title = self.tr("The agent server does not work with this window")
            self._say("danger", title, refusal, self.tr("Restart"), workbench.client.start)
        elif down:
            if workbench.log_end != self._log_end:
                self._log_end = workbench.log_end
                self.log.show_lines(plain_lines(workbench.log_end))
            text = self.tr("Your conversations are saved. The end of its log may say why.")
            self._say(
                "danger",
                self.tr("The agent server keeps stopping"),
                text,
                self.tr("Restart"),
                workbench.client.start,
            )
        elif (link := workbench.client.link_of(conversation.info.cwd)) and link.status == "down":
            title, remote = (
                link_in_words(conversation.machine or "", link),
                workbench.client.of(conversation.machine),
            )
            self._say("danger", title, link.problem, self.tr("Reconnect"), remote.start)
            self.dismiss.hide()
        elif conversation.refusal:
            self._explain(conversation.refusal)
        elif offers_wait:
            self._offer_wait(conversation)
        # A turn that the user stopped needs no banner.
        elif conversation.can_go_on and conversation.info.last_turn != "cancelled":
            failed = conversation.info.last_turn == "failed"
            title = self.tr("The turn failed") if failed else self.tr("The turn was interrupted")
            text = self.tr("Go on from where it stopped, or send a new message.")
            self._say("warning", title, text, self.tr("Go on"), conversation.go_on)
        elif models and not models.default and not conversation.info.model:
            self._ask_for_model(models)
        elif self.trust.is_wanted and self.trust.has_hooks and not conversation.asked:
            title = self.tr("This folder brings its own hooks")
            text = self.tr("They stay off until you have looked at them and trusted them.")
            self._say("accent", title, text, self.tr("Look at them…"), lambda: self._commands.run("hooks"))
            self.dismiss.show()
        elif self.trust.is_wanted and not conversation.asked:
            title = self.tr("This folder brings its own MCP servers")
            text = self.tr("They stay off until you have looked at its .mcp.json and trusted it.")
            self._say("accent", title, text, self.tr("Look at it…"), lambda: self._commands.run("mcp"))
            self.dismiss.show()
        else:
            self.hide()

    def _offer_wait(self, conversation: ConversationController) -> None:
        info = conversation.info
        moment = datetime.fromtimestamp((info.resume_at or info.resets_at or 0) / 1000)
        is_today = moment.date() == datetime.fromtimestamp(self.resumes.clock()).date()
        time = f"{moment:%H:%M}" if is_today else f"{moment:%H:%M} ({moment:%Y-%m-%d})"
        if info.resume_at:
            title = self.tr("Going on at {time}").format(time=time)
            text = self.tr("If Holdfast is closed or asleep then, it goes on as soon as it is back.")
            self._say(
                "accent", title, text, self.tr("Cancel"), lambda: self.resumes.schedule(conversation, None)
            )
        else:
            title, action = (
                self.tr("The usage limit is reached"),
                self.tr("Go on at {time}").format(time=time),
            )
            text = self.tr("Holdfast can go on by itself when it resets.")
            self._say(
                "warning", title, text, action, lambda: self.resumes.schedule(conversation, info.resets_at)
            )

    def _dismiss(self) -> None:
        if self._workbench.current.refusal:
            self._workbench.current.refuse(None)
        else:
            self.trust.dismiss()

    def _explain(self, refusal: RpcError) -> None:
        if refusal.code == Code.CONFIG:
            self._ask_for_settings(self.tr("The settings need a change"), refusal.message)
        elif refusal.code == Code.WORKSPACE_GONE:
            title, action = self.tr("The folder has moved"), self.tr("Locate folder…")
            self._say("warning", title, refusal.message, action, lambda: self._commands.run("locate"))
        elif refusal.code == Code.BUSY:
            text = self.tr("{reason} Try again when it has ended.").format(reason=refusal.message)
            self._say("warning", self.tr("Not yet"), text)
        elif refusal.code == Code.DISCONNECTED:
            text = self.tr(
                "The agent server stopped before it answered. Look at the conversation, then try again."
            )
            self._say("danger", self.tr("That may not have gone through"), text)
        else:
            self._say("danger", self.tr("That did not go through"), refusal.message)

    def _ask_for_model(self, models: ModelList) -> None:
        title = self.tr("Set up a model to begin")
        if models.problems:
            self._ask_for_settings(title, "\n".join(models.problems))
            return
        text = (
            self.tr("Pick one below, or connect another.")
            if models.models
            else self.tr("Sign in, add an API key, or run a model on this computer.")
        )
        self._say("warning", title, text, self.tr("Connect a model"), lambda: self._commands.run("accounts"))

    def _ask_for_settings(self, title: str, reason: str) -> None:
        server = self._workbench.client.server
        assert server
        path = server.config_path
        if path not in reason:
            reason += "\n" + self.tr("Edit {path}, then send again.").format(path=path)
        self._say("warning", title, reason, self.tr("Open settings"), lambda: self._commands.run("settings"))

    def _say(
        self, ink: t.Ink, title: str, text: str, action: str = "", act: Callable[[], None] | None = None
    ) -> None:
        self.title.icon_ink, self._act = ink, act
        self.title.icon = "info" if ink == "accent" else "alert"
        self.text.setIndent(px(t.ICON) + 6)
        self.title.setText(title)
        self.text.setText(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")
        self.action.set_label(action)
        self.action.setVisible(act is not None)
        self.show()
        self.update()
