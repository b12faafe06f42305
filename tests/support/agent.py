"""A host for tests: the real client and server subprocess, with everything that they say recorded."""

import asyncio
from collections import defaultdict

import psutil

from host.client.client import Client
from protocol import methods
from protocol.messages import PermissionAnswer
from tests.support.polling import poll


async def until(condition, timeout_s=60):
    async with asyncio.timeout(timeout_s):
        while not (value := poll(condition)):
            await asyncio.sleep(0.005)
    return value


class Agent:
    def __init__(self, workspace, restarts=True):
        self.workspace = workspace
        self.client = Client(self, "cli", restarts=restarts)
        self.decision = "allow"  # None leaves questions unanswered
        self.questions = []
        self.withdrawn = []
        self.states = []
        self.log_end = ""
        self._chats = []
        self._results = defaultdict(asyncio.get_running_loop().create_future)

    async def call(self, method, **params):
        if not self.states:
            self.client.start()
        return await self.client.call(method, method.params(**params))

    async def chat(self, mode="auto", cwd=None, **options):
        created = await self.call(
            methods.SESSION_CREATE, cwd=str(cwd or self.workspace), mode=mode, **options
        )
        return await self.open(created.session_id)

    async def open(self, session_id):
        if not self.states:
            self.client.start()
        chat = Chat(self, await self.client.open(session_id))
        self._chats.append(chat)
        return chat

    async def result(self, turn):
        return await self._results[turn.turn_id]

    async def restart_server(self):
        """`kill -9`, then wait until the next server has refreshed the mirrors."""
        readies = self.states.count("ready")
        psutil.Process(self.client.process.pid).kill()
        await until(lambda: self.states.count("ready") > readies)
        for chat in self._chats:
            await self.client.open(chat.id)

    async def close(self):
        await self.client.close()

    async def approve(self, question):
        self.questions.append(question)
        if self.decision is None:
            try:
                await asyncio.Event().wait()
            finally:
                self.withdrawn.append(question)
        return PermissionAnswer(decision=self.decision)

    def turn_completed(self, result):
        self._results[result.turn_id].set_result(result)

    def server_changed(self, state, log_end):
        self.states.append(state)
        self.log_end = log_end


class Chat:
    def __init__(self, agent, mirror):
        self.agent = agent
        self.mirror = mirror
        self.id = mirror.snapshot.info.id
        self.updates = []
        mirror.listeners.append(lambda update: update and self.updates.append(update))

    @property
    def control(self):
        return self.mirror.snapshot.control

    @property
    def retries(self):
        """Each change of `apiRetry`, as (attempt, maxAttempts, reason) or None."""
        seen = [None]
        for retry in (update.control.api_retry for update in self.updates if update.control):
            now = retry and (retry.attempt, retry.max_attempts, retry.reason)
            if now != seen[-1]:
                seen.append(now)
        return seen[1:]

    def rows(self, *kinds):
        return [row for row in self.mirror.snapshot.rows if not kinds or row.kind in kinds]

    async def call(self, method, **params):
        return await self.agent.call(method, session_id=self.id, **params)

    async def start(self, text="Go.", **options):
        return await self.call(methods.TURN_START, text=text, **options)

    async def say(self, text="Go.", **options):
        return await self.agent.result(await self.start(text, **options))

    async def resume(self):
        return await self.agent.result(await self.call(methods.TURN_RESUME))

    async def stop(self, turn):
        await self.call(methods.TURN_CANCEL)
        return await self.agent.result(turn)

    async def export(self):
        return (await self.call(methods.SESSION_EXPORT)).conversation

    async def stored_calls(self):
        messages = (await self.export())["messages"]
        return [part for message in messages for part in message["parts"] if part["type"] == "tool_call"]

    async def assert_same_after_restart(self):
        """Another server, which has only the disk, shows what the updates added up to."""
        other = Agent(self.agent.workspace)
        try:
            reopened = await other.call(methods.SESSION_SNAPSHOT, session_id=self.id)
        finally:
            await other.close()
        assert reopened.model_dump(exclude={"seq"}) == self.mirror.snapshot.model_dump(exclude={"seq"})
