"""A disk that can really be full: a small tmpfs, in a mount namespace that only this process and its children see."""

import contextlib
import ctypes
import errno
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

SIZE = 256 << 20
NEW_MOUNTS, NEW_USERS = 0x0002_0000, 0x1000_0000
RECURSIVE, PRIVATE, DETACH = 0x4000, 0x4_0000, 2


def system_call(name: str, *arguments: object) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def enter_namespace() -> None:
    """Anyone but root needs a user namespace to mount, and stays the same user in it. Call it before any thread."""
    user, group = os.geteuid(), os.getegid()
    system_call("unshare", NEW_MOUNTS | (NEW_USERS if user else 0))
    if user:
        for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
            Path("/proc/self", name).write_text(text)
    system_call("mount", None, b"/", None, ctypes.c_ulong(RECURSIVE | PRIVATE), None)


@contextlib.contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    enter_namespace()
    system_call("mount", b"tmpfs", bytes(folder), b"tmpfs", ctypes.c_ulong(0), f"size={SIZE}".encode())
    try:
        yield
    finally:
        system_call("umount2", bytes(folder), DETACH)


def can_have_small_disk() -> bool:
    """Containers, and some distributions, forbid it."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    try:
        with tempfile.TemporaryDirectory() as folder, small_disk(Path(folder)):
            pass
        os._exit(0)
    finally:
        os._exit(1)


def fill(filler: Path) -> None:
    """Makes the file take every block that is left."""
    assert os.path.ismount(filler.parent), "only a disk of our own may be filled"
    with filler.open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
