"""A throw-away Wine prefix, in namespaces that have only loopback. Every process in them ends with the run."""

import functools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.bench import Bench
from harness.errors import SetupError, expect
from harness.packages import program
from harness.processes import Process
from harness.user import Output, User

from . import build

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
# With a space, as most folders of programs have.
PROGRAMS = r"C:\Program Files\mcpcli"
# With its whole path Wine runs it directly, so that a signal reaches it.
MCPCLI = rf"{PROGRAMS}\mcpcli.exe"
BOOT_TIMEOUT = 600


def enter_namespaces() -> None:
    """Builds the binary and starts this run again inside the namespaces. It returns only in there."""
    if os.getpid() == 1 and [name for _, name in socket.if_nameindex()] == ["lo"]:
        subprocess.run([program("ip", "install iproute2"), "link", "set", "lo", "up"], check=True)
        return
    wine = program("wine", "install wine and wine64")
    unshare = program("unshare", "this suite runs only on Linux")
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    # Debian's Wine has no preloader, so a heap at a random address can take a page that a process needs to start.
    run = ["setarch", "--addr-no-randomize", sys.executable, "-B", *sys.argv]
    words = [unshare, *as_root, "--net", "--pid", "--mount-proc", "--kill-child", *run]
    os.execve(unshare, words, {"PATH": f"{wine.parent}:{SYSTEM_PATH}", "MCPCLI": str(build.mcpcli())})


def _variables(bench: Bench) -> dict[str, str]:
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(bench.folder),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(bench.folder / "prefix"),
        "WINEPATH": PROGRAMS,
        "WINEDEBUG": "-all",
        # Or else Wine offers to download .NET and a browser.
        "WINEDLLOVERRIDES": "mscoree,mshtml=",
    }


@functools.cache
def _drive(bench: Bench) -> Path:
    """Makes the prefix, and gives the folder that is C:."""
    prefix = bench.folder / "prefix"
    prefix.mkdir()
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Wine's own services start now and stay, so that they inherit no pipe of a case.
    for words in (["wineserver", "--persistent"], ["wine", "wineboot", "--init"]):
        if subprocess.run(words, env=_variables(bench), timeout=BOOT_TIMEOUT, check=False, **quiet).returncode:
            raise SetupError(f"{' '.join(words)} failed")
    drive = prefix / "drive_c"
    programs = drive / "Program Files/mcpcli"
    programs.mkdir()
    shutil.copy(bench.binary, programs / "mcpcli.exe")
    build.compile_c("words.c", programs / "words.exe", "-municode")
    build.compile_c("capture.c", programs / "capture.exe")
    if not (library := drive / "windows/system32/bcryptprimitives.dll").exists():
        build.compile_c("prng.c", library, "-shared")
    return drive


@dataclass
class Windows:
    """One case's use of Wine, in a folder of its own, with no state of mcpcli from an earlier case."""

    user: User

    def __post_init__(self) -> None:
        drive = _drive(self.user.bench)
        self.folder = Path(tempfile.mkdtemp(prefix="my project ", dir=drive))
        [roaming] = [path for path in drive.glob("users/*/AppData/Roaming") if "Public" not in path.parts]
        self.state = roaming / "mcpcli"
        shutil.rmtree(self.state, ignore_errors=True)
        self.variables = _variables(self.user.bench)

    def write(self, name: str, *lines: str) -> None:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines), newline="\r\n")

    def start(self, *words: str, program: str = MCPCLI) -> Process:
        return self.user.start_program(["wine", program, *words], self.folder, self.variables)

    def run(self, *words: str, program: str = MCPCLI, status: int = 0, stdin: str = "") -> Output:
        process = self.start(*words, program=program)
        process.send(stdin)
        expect(process.finish() == status, f"wanted exit status {status}, got {process.status}")
        return Output(process.stdout, process.stderr)

    def paste(self, line: str) -> Output:
        """Types a line at the prompt of cmd."""
        return self.run("/q", program="cmd", stdin=f"{line}\r\nexit\r\n")

    def saved_words(self) -> list[str]:
        """The arguments that words.exe got."""
        return (self.folder / "words.txt").read_bytes().decode("utf-16-le").split("\0")[:-1]
