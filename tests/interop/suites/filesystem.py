"""The TypeScript SDK's server-filesystem, serving the case's home folder."""

from harness.cases import on
from harness.errors import expect, expect_equal, expect_in
from harness.user import User

from .shared import expect_clean_bill, expect_identity, names

over_stdio = on("filesystem/stdio")


@over_stdio
def init(user: User) -> None:
    expect_identity(user, "secure-filesystem-server")


@over_stdio
def doctor(user: User) -> None:
    expect_clean_bill(user)


@over_stdio
def catalogue(user: User) -> None:
    found = user.run("list", "--json").json
    expect({"read_text_file", "write_file", "edit_file"} <= names(found["tools"]), "a tool is missing")
    expect_equal((found["resources"], found["prompts"]), ([], []))
    expect_in(user.run("describe", "edit_file").stdout, "oldText", "newText", "dryRun")


@over_stdio
def write_edit_and_read(user: User) -> None:
    (user.home / "draft.txt").write_text("agent 007\n世界\n")
    user.run("call", "write_file", "path=final.txt", "content@draft.txt")
    user.run("call", "edit_file", "path=final.txt", "edits[0].oldText=007", "edits[0].newText=008")
    expect_equal(user.run("call", "read_text_file", "path=final.txt").stdout, "agent 008\n世界\n")
    both = user.run("call", "read_multiple_files", "paths=draft.txt", "paths=final.txt").stdout
    expect_in(both, "agent 007", "agent 008")


@over_stdio
def misspelt_dry_run_changes_nothing(user: User) -> None:
    file = user.home / "kept.txt"
    file.write_text("old")
    words = ["edit_file", "path=kept.txt", "edits[0].oldText=old", "edits[0].newText=new", "dry_run=true"]
    expect_in(user.fails("call", *words, status=2, code="invalid-arguments"), "dryRun")
    expect_equal(file.read_text(), "old")


@over_stdio
def large_media(user: User) -> None:
    content = bytes(range(256)) * 8192
    (user.home / "in.wav").write_bytes(content)
    user.run("call", "read_media_file", "path=in.wav", "-o", "out.wav")
    expect((user.home / "out.wav").read_bytes() == content, "the saved file differs")


@over_stdio
def tool_error(user: User) -> None:
    output = user.run("call", "read_text_file", "path=absent.txt", status=1)
    expect_in(output.stdout, "ENOENT")
