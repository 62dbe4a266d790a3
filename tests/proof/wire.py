"""As much HTTP as the callers and the services of the proof need."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Message:
    start: str
    fields: dict[str, str]
    body: bytes = b""

    @property
    def reason(self) -> str | None:
        """Only the replies that Ballast makes itself have one."""
        return self.fields.get("ballast-reason")

    def encode(self) -> bytes:
        fields = {**self.fields, "content-length": str(len(self.body))}
        lines = [self.start, *(f"{name}: {value}" for name, value in fields.items()), "", ""]
        return "\r\n".join(lines).encode() + self.body


async def read(reader: asyncio.StreamReader) -> Message:
    start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().rstrip().split("\r\n")
    fields = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return Message(start, fields, await reader.readexactly(int(fields["content-length"])))


async def call(port: int, request: Message, patience: float) -> Message | str:
    """The reply, or why there is none: "refused", "broken" or "silent"."""
    try:
        async with asyncio.timeout(patience):
            reader, writer = await asyncio.open_connection(HOST, port)
            with contextlib.closing(writer):
                writer.write(request.encode())
                return await read(reader)
    except ConnectionRefusedError:
        return "refused"
    except (ConnectionError, asyncio.IncompleteReadError):
        return "broken"
    except TimeoutError:
        return "silent"


@contextlib.asynccontextmanager
async def serving(handler: Callable[[Message], Awaitable[Message | None]]) -> AsyncIterator[int]:
    """Gives the port. A handler runs to its end even if its caller has left; None breaks the connection."""
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(
                ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while reply := await handler(await read(reader)):
                writer.write(reply.encode())

    with contextlib.closing(await asyncio.start_server(converse, HOST, 0, backlog=1024)) as server:
        yield server.sockets[0].getsockname()[1]
