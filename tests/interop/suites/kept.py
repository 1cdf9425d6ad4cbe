"""A connection to server-everything that `open` keeps between commands."""

import gzip

from harness.bench import environment
from harness.cases import on
from harness.errors import expect_equal, expect_in
from harness.processes import Process
from harness.servers import named
from harness.user import User

everywhere = on(*named("everything/"))
# The server offers this only in the session that made it.
NOTE = "demo://resource/session/note.gz"


def keep(user: User) -> None:
    """Sends the user's later commands to a kept connection, which ends with the case at the latest."""
    user.cleanup.callback(close, user)
    user.run("open", "--as", "kept", "--idle", "2m")
    user.address = "@kept"


def close(user: User) -> None:
    with Process([user.bench.binary, "close", "@kept"], user.home, environment(user.home)) as process:
        process.finish()


@everywhere
def kept_connection_keeps_state(user: User) -> None:
    original = user.server
    keep(user)
    user.run("call", "gzip-file-as-resource", "name=note.gz", "data=data:text/plain,remembered")
    user.run("read", NOTE, "-o", "note.gz")
    expect_equal(gzip.decompress((user.home / "note.gz").read_bytes()), b"remembered")
    user.run("close")
    user.fails("read", NOTE, status=3, code="kept-connection")

    user.address = original
    user.fails("read", NOTE, status=1, code="rpc-invalid-params")


@everywhere
def kept_connection_relays(user: User) -> None:
    keep(user)
    expect_in(user.run("call", "trigger-long-running-operation", "duration=0.3", "steps=3").stderr, "progress: 1/3")
    expect_in(user.run("call", "trigger-elicitation-request", "--answer", "name=Ada").stdout, '"name": "Ada"')
