"""Runs one host on a batch of servers, in namespaces of its own, and gives what its model saw.

This module starts itself again as process 1 of those namespaces. They have only loopback, and whatever the host
leaves running ends with them.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from harness.errors import Failure, SetupError
from harness.paths import INTEROP

from .model import Model, Plan, Seen, model_handler
from .recipes import RECIPES, Entry
from .scripted import VARIABLES, Script
from .web import listening, script_handler

HOST_TIMEOUT = 150
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
# A machine's own settings for the hosts are hidden.
SYSTEM_SETTINGS = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"]


@dataclass
class Job:
    host: str
    node_modules: str
    node_folder: str
    scripts: list[Script]
    # Other stdio servers, by name.
    commands: dict[str, list[str]]
    plan: Plan


def entries(job: Job, folder: Path, origin: str) -> dict[str, Entry]:
    """Writes the stdio scripts to `folder`. The others are served at `origin`."""
    found = {name: Entry("stdio", command) for name, command in job.commands.items()}
    for script in job.scripts:
        if script.transport == "stdio":
            file = folder / f"{script.name}.script.json"
            file.write_text(json.dumps(asdict(script)))
            found[script.name] = Entry("stdio", [sys.executable, "-IS", str(INTEROP / "hosts/scripted.py"), str(file)])
        else:
            found[script.name] = Entry(script.transport, url=f"{origin}/{script.name}")
    return found


def observe(job: Job) -> dict[str, Seen]:
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--net", "--pid", "--mount-proc", "--kill-child"]
    with tempfile.TemporaryDirectory(prefix="host-") as home:
        words = [*unshare, sys.executable, "-m", "hosts.observe", home]
        try:
            done = subprocess.run(
                words,
                cwd=INTEROP,
                env={"PATH": SYSTEM_PATH},
                input=json.dumps(asdict(job)),
                capture_output=True,
                text=True,
                check=False,
            )
        except FileNotFoundError:
            raise SetupError("unshare was not found; the hosts run only on Linux") from None
    if done.returncode:
        raise Failure(f"{job.host} could not be observed\n{done.stderr[-3000:]}")
    return {server: Seen(**seen) for server, seen in json.loads(done.stdout).items()}


def isolate() -> None:
    if os.getpid() != 1 or [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("a host is run only in namespaces of its own")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for folder in SYSTEM_SETTINGS:
        if Path(folder).is_dir():
            subprocess.run(["mount", "-t", "tmpfs", "hidden", folder], check=True)


def run_host(job: Job, home: Path) -> dict[str, Seen]:
    model = Model(job.plan)
    with listening(script_handler(job.scripts)) as origin, listening(model_handler(model)) as model_url:
        setup = RECIPES[job.host](entries(job, home, origin), model_url)
        for name, text in setup.files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)
        project = home / "project"
        project.mkdir()
        basics = {
            "PATH": f"{job.node_folder}:{SYSTEM_PATH}",
            "HOME": str(home),
            "TMPDIR": str(home),
            "DO_NOT_TRACK": "1",
        }
        words = [f"{job.node_modules}/{setup.program}", *setup.arguments]
        env = basics | VARIABLES | setup.variables
        # Its exit status says nothing, since some of the planned calls fail.
        subprocess.call(words, cwd=project, env=env, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=HOST_TIMEOUT)
    if not model.has_finished:
        sys.exit("the host stopped before the model had finished")
    return model.seen


def main() -> None:
    isolate()
    given = json.load(sys.stdin)
    job = Job(**given | {"scripts": [Script(**script) for script in given["scripts"]], "plan": Plan(**given["plan"])})
    seen = run_host(job, Path(sys.argv[1]))
    print(json.dumps({server: asdict(one) for server, one in seen.items()}))


if __name__ == "__main__":
    main()
