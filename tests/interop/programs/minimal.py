"""A small, well-described server on the Python SDK, 1.x or 2.x. Usage: [PORT=N] minimal.py stdio|streamable-http"""

import os
import sys
from importlib.metadata import version
from typing import Annotated

from pydantic import Field

transport = sys.argv[1]
address = {} if transport == "stdio" else {"host": "127.0.0.1", "port": int(os.environ["PORT"])}

# 1.x takes its address when it is made, and 2.x when it is run.
if version("mcp").startswith("1."):
    from mcp.server.fastmcp import FastMCP

    server = FastMCP("minimal", **address)
    run_options = {}
else:
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("minimal")
    run_options = address


@server.tool()
def greet(name: Annotated[str, Field(description="Who is to be greeted.")]) -> str:
    """Greets a person by name."""
    return f"Hello, {name}"


@server.resource("notes://motto")
def motto() -> str:
    """The motto of the day."""
    return "Mind the tide"


@server.prompt()
def essay(topic: Annotated[str, Field(description="What the essay is about.")]) -> str:
    """Asks for an essay."""
    return f"Write about {topic}"


server.run(transport, **run_options)
