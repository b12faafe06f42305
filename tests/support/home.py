"""A scratch HOLDFAST_HOME."""

import json


def write_config(
    home, provider, api="openai-chat-completions", *, top="", settings="", model="", titles=False
):
    """Make `test/model` the default. `top`, `settings` and `model` are TOML for the three levels."""
    (home / "config.toml").write_text(
        f'model = "test/model"\n{top}\n'
        f'[providers.test]\napi = "{api}"\nbase_url = {json.dumps(provider.url)}\n{settings}\n'
        f"[providers.test.models.model]\n{model}\n"
        + ("" if titles is None else f"[titles]\ngenerate = {json.dumps(titles)}\n"),
        encoding="utf-8",
    )
