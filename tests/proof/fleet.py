"""Three sidecars on one store."""

import asyncio
import contextlib
import functools
import json
import os
import re
import signal
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from ..servers import reserve_port
from .faults import PATIENCE
from .wire import HOST, Message, call, serving

BALLAST = Path(os.environ.get("BALLAST", Path(__file__).parents[2] / "build/release/ballast")).resolve()
DIES_WITH_US = ("setpriv", "--pdeathsig", "KILL")
SIZE = 3


def assert_no_sanitizer_report(output: str) -> None:
    assert not re.search(r"\wSanitizer|runtime error:", output), output


async def ballast(*arguments: str | Path) -> str:
    """Runs a command to its end, and returns its output."""
    done = await asyncio.to_thread(subprocess.run, [BALLAST, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert_no_sanitizer_report(done.stderr)
    return done.stdout


class Sidecar(contextlib.ExitStack):
    def __init__(self, path: Path, store: str, service: int, rules: Mapping[str, object]) -> None:
        super().__init__()
        self.path, self.port, self._admin = path, reserve_port(self), reserve_port(self)
        inbound: dict[str, object] = {"listen": f"{HOST}:{self.port}", "endpoints": [f"{HOST}:{service}"], **rules}
        path.write_text(json.dumps(
            {"service": "ledger", "admin": f"{HOST}:{self._admin}", "threads": 2, "store": store, "inbound": inbound}))
        self.launch()
        self.callback(self.kill)

    @property
    def log(self) -> str:
        return self.path.with_suffix(".log").read_text(errors="replace")

    def launch(self) -> None:
        with self.path.with_suffix(".log").open("a") as log:
            self.process = subprocess.Popen([*DIES_WITH_US, BALLAST, "run", self.path], stdout=log, stderr=log)

    async def ready(self) -> None:
        async with asyncio.timeout(PATIENCE):
            while not isinstance(await call(self._admin, Message("GET /ready HTTP/1.1", {"host": HOST}), 5), Message):
                assert self.process.poll() is None, self.log
                await asyncio.sleep(0.02)

    def kill(self) -> None:
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, f"a sidecar ended by itself:\n{self.log[-4000:]}"
        assert_no_sanitizer_report(self.log)


@contextlib.asynccontextmanager
async def fleet(folder: Path, store: str, rules: Mapping[str, object],
                service: Callable[[int, Message], Awaitable[Message | None]]) -> AsyncIterator[list[Sidecar]]:
    """The service is told the number of the sidecar that calls it."""
    async with contextlib.AsyncExitStack() as stack:
        sidecars = []
        for number in range(SIZE):
            port = await stack.enter_async_context(serving(functools.partial(service, number)))
            sidecars.append(stack.enter_context(Sidecar(folder / f"sidecar-{number}.yaml", store, port, rules)))
        for sidecar in sidecars:
            await sidecar.ready()
        yield sidecars


@contextlib.asynccontextmanager
async def killed(sidecars: Sequence[Sidecar]) -> AsyncIterator[None]:
    for sidecar in sidecars:
        sidecar.kill()
    try:
        yield
    finally:
        for sidecar in sidecars:
            sidecar.launch()
    for sidecar in sidecars:
        await sidecar.ready()


@contextlib.asynccontextmanager
async def paused(sidecar: Sidecar) -> AsyncIterator[None]:
    sidecar.process.send_signal(signal.SIGSTOP)
    yield
    sidecar.process.send_signal(signal.SIGCONT)
