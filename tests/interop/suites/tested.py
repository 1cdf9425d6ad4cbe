"""`mcpcli test`, with the suites in tests/ for two of the TypeScript SDK's servers."""

import shlex
import shutil

from harness import packages
from harness.cases import Case, on, register
from harness.errors import expect_equal, expect_in
from harness.paths import INTEROP
from harness.user import User

TESTS = INTEROP / "tests"


@on("filesystem/stdio")
def own_tests(user: User) -> None:
    report = user.run("test", TESTS / "filesystem", "--jobs", "3", "--json").json
    expect_equal(report["summary"]["pass"], 3)
    # It is the deprecated name of read_text_file.
    expect_equal(report["uncalledTools"], ["read_file"])


@on("filesystem/stdio")
def a_changed_snapshot_fails(user: User) -> None:
    copy = shutil.copytree(TESTS / "filesystem", user.home / "copy")
    snapshots = copy / "text.mcp.snap"
    snapshots.write_text(snapshots.read_text().replace("| eggs", "| spam"))
    expect_in(user.run("test", copy / "text.mcp", status=1).stdout, "text.mcp:", "- | spam", "+ | eggs")


def memory_tests(user: User) -> None:
    server = shlex.join(packages.node_command("server-memory"))
    store = f"MEMORY_FILE_PATH={user.home / 'memory.jsonl'}"
    process = user.start("test", server, TESTS / "memory", "--env", store)
    expect_equal(process.finish(), 0)
    expect_in(process.stdout, "3 passed, 0 failed")
    expect_equal("not called" in process.stdout, False)


register(Case("memory/stdio/own_tests", memory_tests))
