"""The login dialog in the real window, against a real identity provider and a real keyring."""

import asyncio
import re
import sys
import tomllib
import webbrowser

import pytest

from tests.support.window import click, open_window, press, settle, type_text, until, window_test  # isort: skip
from PySide6.QtWidgets import QFileDialog

from host.accounts import plans
from host.desktop.login.browser_page import BrowserPage
from host.desktop.login.cloud_page import CloudPage
from host.desktop.login.form_pages import CompanyPage, NewKeyPage, ServicePage
from host.desktop.login.home_page import HomePage
from host.desktop.login.local_page import LocalPage
from host.desktop.login.models_page import ModelsPage
from protocol import methods
from protocol.messages import CreateSession, StartTurn
from tests.support.identity import visit
from tests.support.llama import model_file
from tests.support.provider import Status
from tests.support.replies import Reply
from tests.support.signing_in import login
from tests.support.stand_ins import ChatGpt, Hub, tiny_gguf

KEY = "pasted-0123456789-abcdefghij"
MODELS = Status(200, {"data": [{"id": "small"}, {"id": "large"}]})


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    """The addresses that were given to the browser."""
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    return urls


async def page_of(ui, kind):
    def shown():
        dialog = ui.login.dialog
        is_it = dialog and (
            dialog.page.title == kind if isinstance(kind, str) else isinstance(dialog.page, kind)
        )
        return is_it and dialog.page

    page = await until(shown, lambda: ui.login.dialog and ui.login.dialog.error.label.text())
    await settle()
    return page


async def said(note, text):
    await until(lambda: note.isVisible() and text in note.label.text(), note.label.text)


async def closed(ui):
    await ui.until(lambda: ui.login.dialog is None)


def fill(field, text):
    field.setFocus()
    field.selectAll()
    type_text(text)


def button(page, label):
    return next(each for each in page.buttons if each.text() == label)


async def finish_in_browser(ui, opened):
    page = await page_of(ui, BrowserPage)
    url, code = page.link.text(), page.code.text()
    await until(lambda: code or url in opened)
    await asyncio.to_thread(visit, url, code)


@window_test
async def test_first_run_with_a_company_then_its_sign_in_revoked(
    identity, provider, workspace, opened, keyring
):
    async with open_window(workspace, size=(900, 600)) as ui:
        click((await page_of(ui, HomePage)).company)
        form = await page_of(ui, CompanyPage)
        fill(form.issuer, f"{identity.issuer}/.well-known/openid-configuration")
        fill(form.address, provider.url)
        press("Return")
        await said(ui.login.dialog.error, "Client ID")
        type_text("holdfast")
        press("Return")
        click(button(await page_of(ui, BrowserPage), "Cancel"))
        assert await page_of(ui, CompanyPage) is form and form.address.text() == provider.url

        provider.script(identity.guarding(MODELS))
        press("Return")
        await finish_in_browser(ui, opened)
        await page_of(ui, ModelsPage)
        type_text("lar")
        press("Return")
        await closed(ui)
        provider.default = identity.guarding(Reply("Hello."))
        await ui.ask("Hi")
        assert "Hello." in ui.text and provider.requests[1].body["model"] == "large"

        identity.end_sign_ins()
        provider.default = identity.guarding(Reply("Welcome back."))
        await ui.send("Again")
        page = await page_of(ui, "Sign in to server")
        assert re.search(r"within [23]:\d\d", ui.login.dialog.waiting.label.text())
        click(button(page, "Use a code"))
        await finish_in_browser(ui, opened)
        await ui.sees("Welcome back.")
        await closed(ui)

        ui.login.open()
        row = (await page_of(ui, HomePage)).rows["server"]
        await until(lambda: row.is_signed_in)
        click(row.action)
        await until(lambda: "Signed out" in ui.login.dialog.page.rows["server"].state.text())
        assert not keyring() and not identity.accepts(provider.requests[-1].headers["authorization"])


@window_test
async def test_stop_cancel_the_deadline_and_a_late_sign_in_all_keep_the_prompt(
    company, home, provider, workspace, opened
):
    answer = company.guarding(Reply("Done."))
    provider.default = lambda request: answer(request) if request.body else MODELS
    config = home / "config.toml"
    settings = config.read_text()

    async def go_on():
        await ui.until(lambda: ui.banner.action.isVisible() and "Go on" in ui.notice)
        click(ui.banner.action)

    async with open_window(workspace) as ui:
        await ui.send("Stopped")
        await page_of(ui, "Sign in to corp")
        ui.workbench.current.stop()
        await closed(ui)
        await ui.idle()

        await ui.send("The prompt")
        await page_of(ui, "Sign in to corp")
        press("Esc")
        await ui.sees("was cancelled")

        config.write_text(settings + "[limits]\nruntime_headers_timeout_ms = 1\n")
        await go_on()
        await ui.sees("none came within 0.001 s")
        await closed(ui)

        config.write_text(settings)
        await go_on()
        await page_of(ui, "Sign in to corp")
        assert not provider.requests
        assert (await asyncio.to_thread(login, "corp", "--device"))[0] == 0
        await ui.sees("Done.")
        await closed(ui)
        await ui.idle()
        # `holdfast login` lists the models too, before or after the turn's request.
        [asked] = [each.body for each in provider.requests if each.body]
        assert str(asked).count("The prompt") == 1

        company.end_sign_ins()
        provider.default = company.guarding(Reply("Back again."))
        await ui.send("More")
        await page_of(ui, "Sign in to corp")
        press("Return")
        await page_of(ui, BrowserPage)
        ui.workbench.current.stop()
        await said(ui.login.dialog.waiting, "stopped waiting")
        provider.requests.clear()
        await finish_in_browser(ui, opened)
        await closed(ui)
        assert not provider.requests and not ui.workbench.current.running
        await ui.send("Last")
        await ui.sees("Back again.")


@window_test
async def test_turns_that_wait_for_different_keys_are_served_in_order(home, provider, workspace):
    table = f'base_url = "{provider.url}"\nkeyring = true\n'
    (home / "config.toml").write_text(f'model = "a/m"\n[providers.a]\n{table}[providers.b]\n{table}')
    provider.default = lambda request: Reply("Done.") if request.body else MODELS
    async with open_window(workspace) as ui:
        await ui.send("First")
        await page_of(ui, "A key for a")
        call = ui.workbench.client.call
        other = await call(methods.SESSION_CREATE, CreateSession(cwd=str(workspace), model="b/m"))
        asking = []
        ui.workbench.wants_attention.connect(lambda: asking.append(True))
        await call(methods.TURN_START, StartTurn(session_id=other.session_id, text="Second"))
        await until(lambda: asking)
        for name in "ab":
            await page_of(ui, f"A key for {name}")
            type_text(f"key-of-{name}")
            press("Return")
        await until(
            lambda: any(r.body and "key-of-b" in r.headers["authorization"] for r in provider.requests)
        )
        await ui.sees("Done.")
        await closed(ui)


@window_test
async def test_a_key_without_a_keyring_lives_in_memory_and_a_server_needs_none(
    home, provider, workspace, leaks
):
    leaks.sources.append(lambda: [KEY])
    async with open_window(workspace) as ui:
        click((await page_of(ui, HomePage)).key)
        form, dialog = await page_of(ui, ServicePage), ui.login.dialog
        await said(dialog.caveat, "kept in memory")
        assert not form.key.isVisible() and not form.connect_button.isEnabled()
        click(form.service.buttons[""])
        fill(form.address, f" {provider.url}/ ")
        fill(form.key, KEY)
        provider.script(Status(401), MODELS)
        press("Return")
        await said(dialog.error, "Check the key")
        assert not (home / "config.toml").exists()
        press("Return")
        await page_of(ui, ModelsPage)
        press("Esc")  # the suggested model is already the default

        provider.script(Status(401), MODELS)
        provider.default = Reply("Hello.")
        await ui.send("Hi")
        await page_of(ui, NewKeyPage)
        type_text(f"{KEY}-2")
        press("Return")
        await ui.sees("Hello.")
        await closed(ui)
        await ui.idle()
        sent = [request.headers["authorization"].removeprefix("Bearer ") for request in provider.requests]
        assert sent[:5] == [KEY, KEY, KEY, f"{KEY}-2", f"{KEY}-2"]

        ui.login.open()
        click((await page_of(ui, HomePage)).server)
        fill((await page_of(ui, ServicePage)).address, f"localhost:{provider.port}")
        provider.default = lambda request: Reply("From Ollama.") if request.body else MODELS
        press("Return")
        await page_of(ui, ModelsPage)
        press("Down")
        press("Return")
        await closed(ui)
        await ui.ask("And you?")
        assert (
            provider.requests[-1].body["model"] == "large"
            and "authorization" not in provider.requests[-1].headers
        )
        assert list(tomllib.loads((home / "config.toml").read_text())["providers"]) == ["server", "ollama"]


@window_test
async def test_continue_with_chatgpt(home, provider, workspace, opened, keyring, leaks, monkeypatch):
    (home / "config.toml").write_text(f'[providers.chatgpt]\nbase_url = "{provider.url}"\n')
    with ChatGpt() as site:
        monkeypatch.setattr(plans, "CHATGPT_ISSUER", site.url)
        leaks.sources.append(lambda: site.secrets)
        provider.default = site.guarding(Reply("Hello."))
        async with open_window(workspace) as ui:
            click((await page_of(ui, HomePage)).chatgpt)
            await finish_in_browser(ui, opened)
            await page_of(ui, ModelsPage)
            press("Return")
            await closed(ui)
            await ui.ask("Hi")
            assert "Hello." in ui.text
            ui.login.open()
            row = (await page_of(ui, HomePage)).rows["chatgpt"]
            await until(lambda: "user@example.com" in row.state.text())


@pytest.mark.xdist_group("llama")
@window_test
async def test_from_an_empty_home_a_picked_file_gives_a_real_answer(home, workspace, monkeypatch):
    assert not list(home.iterdir())
    path = model_file()
    with Hub(tiny_gguf(4_000_000)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        hub.stop_at = 3_000_000
        async with open_window(workspace) as ui:
            click((await page_of(ui, HomePage)).local)
            page = await page_of(ui, LocalPage)
            await until(lambda: page.go.text() == "Download 4 MB")
            assert not hub.downloads
            click(page.go)
            await until(lambda: page.model.have)
            click(page.go)
            await until(lambda: page.go.text() == "Resume")

            click(page.choose)
            chooser = await until(lambda: page.findChild(QFileDialog))
            await until(chooser.isActiveWindow)
            type_text(str(path))
            chooser.accept()
            await closed(ui)
            ui.window.activateWindow()  # there is no window manager to do it
            await until(ui.window.isActiveWindow)
            await ui.send("What is the capital of France?")
            answers = lambda: [r for r in ui.workbench.current.snapshot.rows if r.kind == "text"]  # noqa: E731
            # The model samples, so its answer may be one word, or go on for long.
            words = await ui.until(lambda: answers() and re.findall(r"\w+", answers()[0].text))
            await ui.until(lambda: words[0] in ui.text.partition("France?")[2])
            assert len(hub.downloads) == 1


@window_test
async def test_a_cloud_with_a_catalog_refresh_and_then_a_server_with_a_small_window(
    home, provider, workspace, monkeypatch
):
    monkeypatch.delenv("HOLDFAST_REFRESH_CATALOG")
    config = home / "config.toml"
    config.write_text(f'[network]\ncatalog_url = "{provider.url}/api.json"\nrefresh_catalog = false\n')
    async with open_window(workspace) as ui:
        first = await page_of(ui, HomePage)
        click(first.refreshes_catalog)
        await until(lambda: "refresh_catalog" not in config.read_text())
        click(first.cloud)
        form = await page_of(ui, CloudPage)
        click(form.service.buttons["vertex"])
        assert form.command.text() == "gcloud auth print-access-token"
        fill(form.command, f'"{sys.executable}" -S -c print(12345)')
        fill(form.parts["project"], "mine")
        press("Return")
        await said(ui.login.dialog.error, "Region")
        type_text("global")
        provider.script(Status(503))
        press("Return")
        assert (await page_of(ui, ModelsPage)).model == "vertex/claude-sonnet-5-5"
        await said(ui.login.dialog.caveat, "The catalog was not refreshed")
        assert tomllib.loads(config.read_text())["providers"]["vertex"]["region"] == "global"

        click(ui.login.dialog.back)
        click((await page_of(ui, HomePage)).server)
        form = await page_of(ui, ServicePage)
        click(form.service.buttons["vllm"])
        fill(form.address, provider.url)
        listed = [{"id": "small", "max_model_len": 4096}, {"id": "large", "max_model_len": 65_536}]
        provider.script(Status(200, {"data": listed}))
        press("Return")
        page = await page_of(ui, ModelsPage)
        assert page.model == "vllm/large" and not page.warning.isVisible()
        press("Down")
        await said(page.warning, "--max-model-len")
        assert [each.path for each in provider.requests] == ["/v1/api.json", "/v1/models"]
