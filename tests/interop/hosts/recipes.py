"""How each host is configured and started, so that it needs no account and asks nothing."""

import json
import platform
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .scripted import Json

KEY = "not-a-key"
PROMPT = "Use the tools."
LINUX = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"


@dataclass(frozen=True)
class Entry:
    """A configured server: a command, or a URL with its transport."""

    transport: str
    command: list[str] = field(default_factory=list)
    url: str = ""

    def usual(self, http_type: str = "http") -> Json:
        """The form that most hosts, and mcpcli, read."""
        if self.transport == "stdio":
            return {"command": self.command[0], "args": self.command[1:]}
        return {"type": http_type if self.transport == "http" else "sse", "url": self.url}


@dataclass(frozen=True)
class Setup:
    # Under node_modules. Install scripts are not run, so it is the platform's own package where there is one.
    program: str
    arguments: list[str]
    variables: dict[str, str]
    # By their paths in the home folder.
    files: dict[str, str]


Entries = Mapping[str, Entry]


def codex(entries: Entries, model_url: str) -> Setup:
    lines = [
        'model_provider = "mock"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "[model_providers.mock]",
        'name = "mock"',
        f'base_url = "{model_url}/v1"',
        'env_key = "MOCK_KEY"',
    ]
    for name, entry in entries.items():
        members = entry.usual() | {"default_tools_approval_mode": "approve"}
        lines.append(f"[mcp_servers.{name}]")
        lines += [f"{key} = {json.dumps(value)}" for key, value in members.items() if key != "type"]
    # A model that Codex does not know gets function tools.
    arguments = ["exec", "--skip-git-repo-check", "--model", "mock", PROMPT]
    return Setup(".bin/codex", arguments, {"MOCK_KEY": KEY}, {".codex/config.toml": "\n".join(lines)})


def claude_code(entries: Entries, model_url: str) -> Setup:
    servers = {name: entry.usual() for name, entry in entries.items()}
    allowed = ",".join(f"mcp__{name}" for name in entries)
    arguments = ["--mcp-config", "../servers.json", "--strict-mcp-config", "--allowedTools", allowed]
    return Setup(
        f"@anthropic-ai/claude-code-{LINUX}/claude",
        [*arguments, "--model", "sonnet", "--print", PROMPT],
        {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": model_url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {"servers.json": json.dumps({"mcpServers": servers})},
    )


def gemini_cli(entries: Entries, model_url: str) -> Setup:
    # It would wait ten minutes for a reply that it cannot read.
    members = {"trust": True, "timeout": 16_000}
    settings = {
        "mcpServers": {name: entry.usual() | members for name, entry in entries.items()},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
        # The mock's long run of calls is no loop.
        "model": {"disableLoopDetection": True},
    }
    return Setup(
        ".bin/gemini",
        # With nobody to ask, it would hide a tool that is named like one of its own that needs approval.
        ["--approval-mode", "yolo", "--model", "gemini-2.5-pro", "--prompt", PROMPT],
        {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": model_url, "GEMINI_CLI_NO_RELAUNCH": "true"},
        {".gemini/settings.json": json.dumps(settings)},
    )


def opencode(entries: Entries, model_url: str) -> Setup:
    servers: Json = {}
    for name, entry in entries.items():
        servers[name] = (
            {"type": "remote", "url": entry.url} if entry.url else {"type": "local", "command": entry.command}
        )
    options = {"baseURL": f"{model_url}/v1", "apiKey": KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}}
    return Setup(
        f"opencode-{LINUX}/bin/opencode",
        ["run", "--title", "measuring", "--model", "mock/mock", PROMPT],
        {f"OPENCODE_DISABLE_{feature}": "1" for feature in ("AUTOUPDATE", "DEFAULT_PLUGINS", "MODELS_FETCH")},
        {".config/opencode/opencode.json": json.dumps({"provider": {"mock": provider}, "mcp": servers})},
    )


def cline(entries: Entries, model_url: str) -> Setup:
    provider = "openai-compatible"
    account = {
        "settings": {"provider": provider, "model": "mock", "baseUrl": f"{model_url}/v1", "apiKey": KEY},
        "tokenSource": "manual",
        "updatedAt": "2026-01-01T00:00:00.000Z",
    }
    settings = {
        "providers": {"version": 1, "providers": {provider: account}},
        "cline_mcp_settings": {"mcpServers": {name: entry.usual("streamableHttp") for name, entry in entries.items()}},
        "global-settings": {"autoUpdateEnabled": False, "telemetryOptOut": True},
    }
    return Setup(
        f"@cline/cli-{LINUX}/bin/cline",
        ["--act", "--auto-approve", "true", "--retries", "100", "-P", provider, PROMPT],
        {"CLINE_NO_AUTO_UPDATE": "1"},
        {f".cline/data/settings/{name}.json": json.dumps(content) for name, content in settings.items()},
    )


RECIPES: dict[str, Callable[[Entries, str], Setup]] = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "opencode": opencode,
    "cline": cline,
}
