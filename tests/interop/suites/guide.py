"""Follows docs/guide.md as a reader would, and compares what the commands print with what the page shows.

A `python` block is server.py, and a `diff` block edits it. In a `console` block, `$` starts a command and `bills>` a
line for the open REPL. A line of `...` stands for any output. The mcpcli steps of a `yaml` block must succeed.
"""

import os
import re
from dataclasses import dataclass

from harness import packages
from harness.bench import environment
from harness.cases import Case, register
from harness.errors import Failure, expect
from harness.paths import PROJECT
from harness.processes import Process
from harness.user import User

REPL_PROMPT = "bills>"
# Times, sizes and request ids differ from run to run.
VARYING = re.compile(r"\b[\d.]+ (ms|s|B)\b|#\d+|^ *\d+\.\d{3} ", re.MULTILINE)
FAILURE = re.compile(r"^(FAIL |the server is broken)", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    prompt: str
    typed: str
    shown: str


def blocks(page: str) -> list[tuple[str, str]]:
    """The language and the text of each fenced block."""
    text = (PROJECT / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def steps(block: str) -> list[Step]:
    """Output before the first prompt is what the open REPL prints unasked."""
    unasked, *rest = re.split(rf"^(\$|{REPL_PROMPT}) (.*)\n", block, flags=re.MULTILINE)
    typed = [Step(*rest[at : at + 3]) for at in range(0, len(rest), 3)]
    return [Step("", "", unasked), *typed] if unasked else typed


def stable_lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in VARYING.sub("N ", text).splitlines()]


def matches(shown: str, printed: str) -> bool:
    pattern = "".join(r"(?:.*\n)+?" if line == "..." else re.escape(line) + "\n" for line in stable_lines(shown))
    return bool(re.fullmatch(pattern, "".join(line + "\n" for line in stable_lines(printed))))


class Reader:
    """Someone at a shell whose `python` has the SDK."""

    def __init__(self, user: User) -> None:
        self.user = user
        self.source = user.home / "server.py"
        programs = user.home / ".bin"
        programs.mkdir()
        (programs / "mcpcli").symlink_to(user.bench.binary)
        self.env = environment(user.home)
        folders = [str(programs), str(packages.python_with_sdk("2.4.1").parent), self.env["PATH"]]
        self.env["PATH"] = os.pathsep.join(folders)
        self.repl: Process | None = None
        self.repl_shown = ""

    def start(self, command: str) -> Process:
        process = Process(["sh", "-c", f"exec 2>&1; exec {command}"], self.user.home, self.env)
        return self.user.cleanup.enter_context(process)

    def edit(self, diff: str) -> None:
        if self.repl:
            # A line that prints nothing may not have run yet, and a restart must not get ahead of it.
            self.use_repl(Step(REPL_PROMPT, "help", "...\n"))
        source = self.source.read_text()
        for hunk in diff.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            old = "".join(line[1:] for line in lines if not line.startswith("+"))
            new = "".join(line[1:] for line in lines if not line.startswith("-"))
            expect(source.count(old) == 1, f"server.py does not have this exactly once:\n{old}")
            source = source.replace(old, new)
        self.source.write_text(source)

    def run(self, command: str, shown: str) -> None:
        process = self.start(command)
        status = process.finish()
        report = f"$ {command}\n{process.stdout}"
        expect(matches(shown, process.stdout), f"the page shows:\n{shown}\nbut the output is:\n{report}")
        expect(status == (1 if FAILURE.search(shown) else 0), f"exit status {status} from:\n{report}")

    def follow(self, step: Step) -> None:
        if step.typed.startswith("mcpcli repl "):
            self.repl = self.start(step.typed)
        elif step.prompt == "$":
            self.run(step.typed, step.shown)
        else:
            self.use_repl(step)

    def use_repl(self, step: Step) -> None:
        repl = self.repl
        assert repl, "the page has not started a REPL"
        self.repl_shown += step.shown
        # On a pipe the REPL restarts the server only when its next line comes, so there is nothing to wait for yet.
        if not step.typed:
            return
        repl.send(step.typed + "\n")
        if step.typed == "quit":
            expect(repl.finish() == 0, f"the REPL failed:\n{repl.stdout}")
            self.repl = None
        try:
            repl.wait_until(lambda: matches(self.repl_shown, repl.stdout), "such output")
        except Failure:
            raise Failure(f"the page shows:\n{self.repl_shown}\nbut the REPL printed:\n{repl.stdout}") from None


def guide(user: User) -> None:
    reader = Reader(user)
    for language, text in blocks("docs/guide.md"):
        if language == "python":
            reader.source.write_text(text)
        elif language == "diff":
            reader.edit(text)
        elif language == "console":
            for step in steps(text):
                reader.follow(step)
        else:
            commands = re.findall(r"- run: (mcpcli .*)", text)
            expect(commands, f"nothing to run in this block:\n{text}")
            for command in commands:
                reader.run(command, "...")


def readme(user: User) -> None:
    """Its examples are of the guide's server, with both tools and before either fix."""
    reader = Reader(user)
    guide_blocks = blocks("docs/guide.md")
    reader.source.write_text(next(text for language, text in guide_blocks if language == "python"))
    reader.edit(next(text for language, text in guide_blocks if language == "diff"))
    shown = [step for language, text in blocks("README.md") if language == "console" for step in steps(text)]
    examples = [step for step in shown if "server.py" in step.typed]
    expect(examples, "the README has no example with server.py")
    for step in examples:
        reader.follow(step)


register(Case("manual/guide", guide))
register(Case("manual/readme", readme))
