"""The tools, resources and prompt that every release of the Python SDK serves here."""

import os
from typing import Any, Literal

import anyio
from pydantic import BaseModel, Field

NAME = "interop"
INSTRUCTIONS = "A server for tests."
HOST = "127.0.0.1"
PORT = int(os.environ.get("PORT", "0"))
EVERY_BYTE = bytes(range(256))


class Address(BaseModel):
    city: str
    zip: str


class Order(BaseModel):
    address: Address
    count: int = Field(ge=1)
    tags: list[str] = []
    speed: Literal["slow", "fast"] = "slow"
    floor: int | None = None


def furnish(server: Any, context_type: type, image_type: type) -> None:
    """The two classes are the SDK's `Context` and `Image`, which each major release keeps elsewhere."""

    @server.tool()
    def add(a: int, b: int) -> int:
        """Adds two integers."""
        return a + b

    @server.tool()
    def ship(order: Order) -> str:
        """Gives the order back as the server understood it."""
        return order.model_dump_json()

    @server.tool()
    def picture() -> image_type:
        """Gives an image."""
        return image_type(data=EVERY_BYTE, format="png")

    @server.tool()
    def explode() -> str:
        """Fails."""
        raise RuntimeError("out of order")

    @server.tool()
    def pid() -> int:
        """Gives the server's process id."""
        return os.getpid()

    @server.tool()
    async def count(ctx: context_type) -> str:
        """Reports progress."""
        for step in (1, 2):
            await ctx.report_progress(step, 2)
        return "counted"

    @server.tool()
    async def stall(ctx: context_type) -> str:
        """Reports that it has begun, and never ends."""
        await ctx.report_progress(1, 2)
        await anyio.sleep_forever()
        return "unreachable"

    @server.resource("notes://motto")
    def motto() -> str:
        return "Grüße, 世界"

    @server.resource("notes://bytes", mime_type="application/octet-stream")
    def every_byte() -> bytes:
        return EVERY_BYTE

    @server.resource("notes://people/{name}")
    def person(name: str) -> str:
        return f"About {name}"

    @server.prompt()
    def review(code: str, tone: str = "kind") -> str:
        """Asks for a review."""
        return f"Be {tone} about {code}"
