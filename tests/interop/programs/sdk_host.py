"""A host on the Python SDK 2.x, which uses server-everything and prints all that it got as JSON.

Usage: sdk_host.py stdio COMMAND... | http URL | sse URL
"""

import asyncio
import json
import sys
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp_types import CreateMessageResult, ElicitRequestParams, ElicitResult, TextContent
from pydantic import BaseModel

DOCUMENT = "demo://resource/static/document/features.md"
seen: dict[str, Any] = {"steps": [], "questions": []}


def plain(model: BaseModel) -> Any:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def note_progress(progress: float, total: float | None, _message: str | None) -> None:
    seen["steps"].append([progress, total])


async def fill_form(_context: object, question: ElicitRequestParams) -> ElicitResult:
    seen["questions"].append(plain(question))
    return ElicitResult(action="accept", content={"name": "Ada"})


async def sample(_context: object, question: BaseModel) -> CreateMessageResult:
    seen["questions"].append(plain(question))
    return CreateMessageResult(role="assistant", content=TextContent(type="text", text="Good day"), model="none")


async def use(client: Client) -> None:
    seen["revision"] = client.protocol_version
    results = {
        "prompts": await client.list_prompts(),
        "prompt": await client.get_prompt("args-prompt", {"city": "Oslo"}),
        "resources": await client.list_resources(),
        "document": await client.read_resource(DOCUMENT),
        "tools": await client.list_tools(),
        "echo": await client.call_tool("echo", {"message": "Grüße, 世界\n" * 10_000}),
        "image": await client.call_tool("get-tiny-image"),
        "structured": await client.call_tool("get-structured-content", {"location": "Chicago"}),
        "progress": await client.call_tool(
            "trigger-long-running-operation", {"duration": 0.3, "steps": 3}, progress_callback=note_progress
        ),
        "elicitation": await client.call_tool("trigger-elicitation-request"),
        "sampling": await client.call_tool("trigger-sampling-request", {"prompt": "Hello"}),
    }
    seen.update({name: plain(result) for name, result in results.items()})
    try:
        await client.read_resource("demo://nothing")
    except MCPError as refusal:
        seen["refusal"] = plain(refusal.error)


async def main(transport: str, target: str, *arguments: str) -> None:
    if transport == "stdio":
        server = StdioServerParameters(command=target, args=list(arguments))
    else:
        server = sse_client(target) if transport == "sse" else target
    async with Client(server, elicitation_callback=fill_form, sampling_callback=sample) as client:
        await use(client)
    print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
