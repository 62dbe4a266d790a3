"""What the servers share: a port, a folder, and a process that can be stopped, killed, paused and started again."""

import abc
import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from . import keeper

# Seconds to wait for a server. Only a broken one takes this long.
PATIENCE = 60


def reserve_port(owner: contextlib.ExitStack) -> int:
    """A socket stays bound to the port without listening, so that the kernel gives it to nobody else."""
    holder = owner.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return int(holder.getsockname()[1])


def has_ended(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] == b"Z"
    except OSError:
        return True


class Server(contextlib.ExitStack, abc.ABC):
    """Runs from `with` to its end, and keeps its port and its data in between. Its log is in `folder`.

    The data is in a temporary folder under `disk`, since `folder` may be closed to the user that the server runs as.
    """

    stop_signal = signal.SIGTERM

    def __init__(self, folder: Path | str, disk: Path | None = None) -> None:
        super().__init__()
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.port = reserve_port(self)
        self.log = Path(folder) / f"{type(self).__name__.lower()}-{self.port}.log"
        self._disk = disk
        self._process: subprocess.Popen[bytes] | None = None

    @abc.abstractmethod
    def command(self) -> list[str]: ...

    @abc.abstractmethod
    def answers(self) -> bool: ...

    def prepare(self) -> None:
        """Fills the empty `data` folder before the first start."""

    def account(self) -> dict[str, Any]:
        """Popen's arguments that choose the user."""
        return {}

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as undo:
            undo.callback(self.close)
            self.data = Path(tempfile.mkdtemp(prefix="ballast-", dir=self._disk))
            self._keeper = self.enter_context(subprocess.Popen(
                [sys.executable, "-I", keeper.__file__, self.data], stdin=subprocess.PIPE, text=True, bufsize=1,
                start_new_session=True))
            self.callback(self.stop)
            self.prepare()
            self.start()
            undo.pop_all()
        return self

    @property
    def pid(self) -> int:
        assert self._process, "the server is not running"
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        """Starts the server unless it runs, and returns when it answers."""
        if not self.running:
            with self.log.open("ab") as log:
                self._process = subprocess.Popen(
                    self.command(), cwd="/", stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
                    **self.account())
            print(self.pid, file=self._keeper.stdin)
        self._wait_until(lambda: not self.running or self.answers())
        if not self.running:
            raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")

    def stop(self) -> None:
        """An orderly shutdown, which breaks the open connections."""
        if self.running:
            self.resume()
            os.kill(self.pid, self.stop_signal)
        self._forget()

    def kill(self) -> None:
        """kill -9 of each of the server's processes."""
        if self.running:
            family = keeper.signal_family(self.pid, signal.SIGKILL)
            self._wait_until(lambda: all(map(has_ended, family)))
        self._forget()

    def pause(self) -> None:
        """Connections stay open, and nothing answers."""
        keeper.signal_family(self.pid, signal.SIGSTOP)

    def resume(self) -> None:
        keeper.signal_family(self.pid, signal.SIGCONT)

    def _forget(self) -> None:
        self._wait_until(lambda: not self.running)
        self._process = None
        print(file=self._keeper.stdin)

    def _wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"the server is stuck:\n{self.log.read_text()}")
            time.sleep(0.02)
