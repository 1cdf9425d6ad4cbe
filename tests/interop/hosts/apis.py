"""The four model APIs that the hosts speak: where a request has its tools and results, and how to answer it."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from .scripted import Json


@dataclass(frozen=True)
class Call:
    id: str
    # As `Api.tools` gave it.
    tool: Json
    arguments: Json


def offered(declaration: Json, schema_member: str) -> Json:
    description = declaration.get("description") or ""
    return {
        "name": declaration.get("name", ""),
        "description": description,
        "parameters": declaration.get(schema_member),
    }


def text_of(content: str | list[Json]) -> str:
    """The text parts of a result, a line each."""
    return content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)


class Api(ABC):
    @abstractmethod
    def tools(self, request: Json) -> list[Json]:
        """Each with its full `name`, `description` and `parameters`."""

    @abstractmethod
    def result(self, request: Json, call: Call) -> str:
        """What the host says came of the call that was made last."""

    @abstractmethod
    def events(self, call: Call | None) -> list[Json]:
        """The stream that makes a call, or else ends the turn."""


class Responses(Api):
    def tools(self, request: Json) -> list[Json]:
        found = []
        for group in request["tools"]:
            for tool in group.get("tools", []):
                address = {"namespace": group["name"], "name": tool["name"]}
                found.append(offered(tool, "parameters") | {"name": "__".join(address.values()), "address": address})
        return found

    def result(self, request: Json, call: Call) -> str:
        return next(
            text_of(item["output"]) for item in request["input"] if item.get("call_id") == call.id and "output" in item
        )

    def events(self, call: Call | None) -> list[Json]:
        item: Json = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        if call:
            address = call.tool.get("address", {"name": call.tool["name"]})
            item = {"type": "function_call", "call_id": call.id, "arguments": json.dumps(call.arguments), **address}
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "r"}},
        ]


class Messages(Api):
    def tools(self, request: Json) -> list[Json]:
        return [offered(tool, "input_schema") for tool in request["tools"]]

    def result(self, request: Json, call: Call) -> str:
        blocks = [block for message in request["messages"] for block in message["content"] if isinstance(block, dict)]
        return next(text_of(block.get("content", "")) for block in blocks if block.get("tool_use_id") == call.id)

    def events(self, call: Call | None) -> list[Json]:
        block: Json = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": "Done."}
        if call:
            block = {"type": "tool_use", "id": call.id, "name": call.tool["name"]}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {
            "id": f"for_{call.id if call else 'end'}",
            "role": "assistant",
            "model": "mock",
            "content": [],
            "usage": usage,
        }
        return [
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]


class ChatCompletions(Api):
    def tools(self, request: Json) -> list[Json]:
        return [offered(tool["function"], "parameters") for tool in request["tools"]]

    def result(self, request: Json, call: Call) -> str:
        return next(
            text_of(message["content"]) for message in request["messages"] if message.get("tool_call_id") == call.id
        )

    def events(self, call: Call | None) -> list[Json]:
        choice: Json = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        if call:
            function = {"name": call.tool["name"], "arguments": json.dumps(call.arguments)}
            calls = [{"index": 0, "id": call.id, "type": "function", "function": function}]
            choice = {"delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}
        return [{"choices": [{"index": 0, **choice}]}]


class GenerateContent(Api):
    def tools(self, request: Json) -> list[Json]:
        return [offered(tool, "parametersJsonSchema") for tool in request["tools"][0]["functionDeclarations"]]

    def result(self, request: Json, call: Call) -> str:
        parts = [part for content in request["contents"] for part in content["parts"]]
        response: dict[str, Any] = [part["functionResponse"] for part in parts if "functionResponse" in part][-1][
            "response"
        ]
        return str(response.get("output", response.get("error", "")))

    def events(self, call: Call | None) -> list[Json]:
        part = {"functionCall": {"name": call.tool["name"], "args": call.arguments}} if call else {"text": "Done."}
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def api_at(path: str) -> Api:
    if "/responses" in path:
        return Responses()
    if "/messages" in path:
        return Messages()
    return ChatCompletions() if "/chat/completions" in path else GenerateContent()
