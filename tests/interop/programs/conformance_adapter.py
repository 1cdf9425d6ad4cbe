"""The conformance suite's client: turns a scenario into command lines of $MCPCLI, and speaks no protocol.

The suite gives the server's URL as the one argument, and the scenario in MCP_CONFORMANCE_* variables. The commands
and their output go to stderr. Stdout is `done` once each has ended as it should.
"""

import fcntl
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SUCCESS = 0
UNAUTHORIZED = 4
# The suite compares the client id with this, and nobody fetches it.
CLIENT_METADATA_URL = "https://conformance-test.local/client-metadata.json"

# Scenarios whose server must be refused.
REFUSED = {
    "auth/scope-retry-limit",
    "auth/resource-mismatch",
    "auth/iss-supported-missing",
    "auth/iss-wrong-issuer",
    "auth/iss-unexpected",
    "auth/iss-normalized",
    "auth/metadata-issuer-mismatch",
}
# Extensions that mcpcli does not have. The suite runs them and does not score them.
UNSUPPORTED = {"auth/enterprise-managed-authorization", "auth/dpop", "auth/dpop-nonce", "auth/wif-jwt-bearer"}


def login_flags(scenario: str, context: dict[str, Any], home: Path) -> list[str]:
    flags = ["--client-credentials" if scenario.startswith("auth/client-credentials") else "--login"]
    if scenario == "auth/basic-cimd":
        flags += ["--client-metadata-url", CLIENT_METADATA_URL]
    if "client_id" in context:
        flags += ["--client-id", context["client_id"]]
    if "client_secret" in context:
        flags += ["--client-secret", context["client_secret"]]
    if "private_key_pem" in context:
        key = home / "client.pem"
        key.write_text(context["private_key_pem"])
        flags += ["--client-key", str(key)]
    return flags


def commands(scenario: str, context: dict[str, Any], home: Path) -> list[list[str]]:
    """Each without its SERVER."""
    match scenario:
        case "initialize" | "request-metadata" | "json-schema-ref-no-deref":
            return [["list"]]
        case "tools_call":
            return [["call", "add_numbers", "a=2", "b=3"]]
        case "elicitation-sep1034-client-defaults":
            return [["call", "test_client_elicitation_defaults", "--accept-defaults"]]
        case "sse-retry":
            return [["call", "test_reconnection"]]
        case "sep-2322-client-request-state":
            tools = ["echo_state", "unrelated", "no_state", "no_result_type"]
            return [["call", f"test_mrtr_{tool}", "--answer", "confirmed=true"] for tool in tools]
        case "http-standard-headers":
            resource = "file:///path/to/file%20name.txt"
            return [["list"], ["call", "test_headers"], ["read", resource], ["prompt", "test_prompt"]]
        case "http-custom-headers":
            # One call has a null that its own schema forbids.
            calls = context["toolCalls"]
            return [["call", call["name"], json.dumps(call["arguments"]), "--no-validate"] for call in calls]
        case "http-invalid-tool-headers":
            return [["list", "tools"], ["call", "valid_tool", "region=us-west1"]]
        case _ if scenario.startswith("auth/") and scenario not in UNSUPPORTED:
            return [["call", "test-tool", *login_flags(scenario, context, home)]]
    sys.exit(f"no command line for the scenario {scenario}")


def main(url: str, home: Path) -> None:
    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    wanted = UNAUTHORIZED if scenario in REFUSED else SUCCESS
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "BROWSER": "curl -sL"}
    for command, *rest in commands(scenario, context, home):
        words = [os.environ["MCPCLI"], command, url, *rest]
        print("$", shlex.join(words), file=sys.stderr, flush=True)
        status = subprocess.call(words, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=30)
        if status != wanted:
            sys.exit(f"wanted exit status {wanted}, got {status}")
    print("done")


if __name__ == "__main__":
    # The suite starts every scenario at once, and one of them times a reconnection, so they take turns.
    with open(Path(tempfile.gettempdir()) / "adapter.lock", "w") as turn, tempfile.TemporaryDirectory() as folder:
        fcntl.flock(turn, fcntl.LOCK_EX)
        main(sys.argv[1], Path(folder))
