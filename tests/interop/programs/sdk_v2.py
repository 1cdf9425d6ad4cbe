"""A server on the Python SDK 2.x. Usage: [PORT=N] sdk_v2.py stdio|sse|streamable-http

The SDK asks a resolver's question by `input_required` under 2026-07-28, and by a request of its own before that.
"""

import sys
from typing import Annotated

import sdk_common as common
from mcp.server.mcpserver import Audio, Context, Elicit, ElicitationResult, Image, ListRoots, MCPServer, Resolve, Sample
from mcp_types import CreateMessageResult, ListRootsResult, SamplingMessage, TextContent
from pydantic import BaseModel, Field

server = MCPServer(common.NAME, instructions=common.INSTRUCTIONS)
common.furnish(server, Context, Image)


class Table(BaseModel):
    guest: str = "nobody"
    seats: int = 2


def ask_table() -> Elicit[Table]:
    return Elicit("Which table?", Table)


def ask_model(table: Annotated[Table, Resolve(ask_table)]) -> Sample:
    question = TextContent(type="text", text=f"Greet {table.guest}")
    return Sample([SamplingMessage(role="user", content=question)], max_tokens=20)


def ask_roots() -> ListRoots:
    return ListRoots()


@server.tool()
def book(answer: Annotated[ElicitationResult[Table], Resolve(ask_table)]) -> str:
    """Asks the user."""
    return f"{answer.data.seats} seats for {answer.data.guest}" if answer.action == "accept" else answer.action


@server.tool()
def welcome(
    table: Annotated[Table, Resolve(ask_table)], reply: Annotated[CreateMessageResult, Resolve(ask_model)]
) -> str:
    """Asks the user and then a model, so the first answer must come back in `requestState`."""
    return f"{reply.content.text}, {table.guest}"


@server.tool()
def folders(answer: Annotated[ListRootsResult, Resolve(ask_roots)]) -> str:
    """Asks for the roots."""
    return " ".join(str(root.uri) for root in answer.roots)


@server.tool()
def route(region: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Region"})], ctx: Context) -> str:
    """Gives the header that mirrors its argument."""
    return (ctx.headers or {}).get("mcp-param-region", "no header")


@server.tool()
def sound() -> Audio:
    """Gives audio."""
    return Audio(data=common.EVERY_BYTE, format="wav")


@server.tool()
async def touch(ctx: Context) -> str:
    """Tells subscribers that the motto has changed."""
    await ctx.notify_resource_updated("notes://motto")
    return "touched"


transport = sys.argv[1]
server.run(transport, **({} if transport == "stdio" else {"host": common.HOST, "port": common.PORT}))
