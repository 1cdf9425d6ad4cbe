"""The mock model. It looks at the tools that it is offered, makes the planned calls, and notes what comes back."""

import itertools
import json
import re
import time
from collections.abc import Generator
from dataclasses import dataclass, field

from .apis import Api, Call, api_at
from .scripted import Json
from .web import EVENTS, JSON, QuietHandler

# The model answers faster than any real one, so it gives a host time to take in a list that has changed.
RELIST_SECONDS = 2
# Claude Code loads only so many tools at once.
MAX_SEARCHED = 50


@dataclass
class Plan:
    # For each server, the arguments of each tool to call.
    calls: dict[str, dict[str, Json]]
    # How long slow servers need.
    settle_seconds: float


@dataclass
class Seen:
    """What the model got of one server."""

    first_names: list[str] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    # How many lines of its instructions.
    instructions: int = 0


@dataclass(frozen=True)
class Turn:
    api: Api
    request: Json


def tools_of(server: str, tools: list[Json]) -> list[Json]:
    prefix = re.compile(f"(mcp_+)?{server.replace('-', '[-_]')}_")
    return [tool for tool in tools if prefix.match(tool["name"])]


class Model:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.seen = {server: Seen() for server in plan.calls}
        self.has_finished = False
        self._last_request: Json = {}
        self._ids = (f"call_{number}" for number in itertools.count())
        self._conversation = self._converse()
        next(self._conversation)

    def next_call(self, turn: Turn) -> Call | None:
        self._last_request = turn.request
        try:
            return self._conversation.send(turn)
        except StopIteration:
            return None

    def _converse(self) -> Generator[Call | None, Turn, None]:
        first = yield from self._load((yield None))
        tools = yield from self._look_again(self.plan.settle_seconds)
        for server, calls in self.plan.calls.items():
            self.seen[server].first_names = [tool["name"] for tool in tools_of(server, first)]
            for name, arguments in calls.items():
                matches = [tool for tool in tools_of(server, tools) if tool["name"].endswith(f"_{name}")]
                if matches:
                    call = Call(next(self._ids), min(matches, key=lambda tool: len(tool["name"])), arguments)
                    turn = yield call
                    self.seen[server].results[name] = turn.api.result(turn.request, call)
        tools = yield from self._look_again(RELIST_SECONDS)
        prompt = json.dumps(self._last_request)
        for server, seen in self.seen.items():
            seen.tools = tools_of(server, tools)
            seen.instructions = len(set(re.findall(rf"Instruction \d+ of {server}\.", prompt)))
        self.has_finished = True

    def _look_again(self, seconds: float) -> Generator[Call, Turn, list[Json]]:
        """A call that fails gets another turn from every host, and changes nothing."""
        time.sleep(seconds)
        call_id = next(self._ids)
        return (yield from self._load((yield Call(call_id, {"name": "no_such_tool"}, {"call": call_id}))))

    def _load(self, turn: Turn) -> Generator[Call, Turn, list[Json]]:
        """The tools on offer. Claude Code only names them in a message, until the model asks for them."""
        loaded = {tool["name"] for tool in turn.api.tools(turn.request)}
        if "ToolSearch" in loaded:
            names = sorted(set(re.findall(r"mcp__[\w-]+__[\w-]+", json.dumps(turn.request["messages"]))) - loaded)
            for start in range(0, len(names), MAX_SEARCHED):
                query = {
                    "query": "select:" + ",".join(names[start : start + MAX_SEARCHED]),
                    "max_results": MAX_SEARCHED,
                }
                turn = yield Call(next(self._ids), {"name": "ToolSearch"}, query)
        return turn.api.tools(turn.request)


def model_handler(model: Model) -> type[QuietHandler]:
    class Handler(QuietHandler):
        def do_POST(self) -> None:
            body = self.body()
            if "count" in self.path.lower():
                counts = dict.fromkeys(["input_tokens", "totalTokens"], len(body) // 4)
                self.respond(200, json.dumps(counts).encode(), {"Content-Type": JSON})
                return
            turn = Turn(api_at(self.path), json.loads(body))
            # A request without tools is a chore of the host's, such as a title.
            call = model.next_call(turn) if turn.request.get("tools") else None
            stream = ""
            for event in turn.api.events(call):
                if "type" in event:
                    stream += f"event: {event['type']}\n"
                stream += f"data: {json.dumps(event)}\n\n"
            self.respond(200, stream.encode(), {"Content-Type": EVENTS})

    return Handler
