"""A server on the Python SDK 1.x. Usage: [PORT=N] sdk_v1.py stdio|sse|streamable-http"""

import sys

import sdk_common as common
from mcp.server.fastmcp import Context, FastMCP, Image

server = FastMCP(common.NAME, instructions=common.INSTRUCTIONS, host=common.HOST, port=common.PORT)
common.furnish(server, Context, Image)
server.run(sys.argv[1])
