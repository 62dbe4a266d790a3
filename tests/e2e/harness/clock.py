"""A wall clock that a test steps under a running program, with libfaketime. The monotonic clock stays real."""

import datetime
import re
import subprocess
import time
from pathlib import Path

from .program import BALLAST

HOUR = 3600


def preloads():
    found = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    assert found, "install faketime"
    # AddressSanitizer insists on being loaded first.
    linked = subprocess.run(["ldd", BALLAST], capture_output=True, text=True, check=True).stdout
    return [*re.findall(r"=> (\S+/libasan\.so\S*)", linked), str(found[0])]


class WallClock:
    def __init__(self, folder):
        self._path = folder / "wall-clock"
        self.step(0)
        self.environment = {
            "LD_PRELOAD": " ".join(preloads()), "FAKETIME_TIMESTAMP_FILE": str(self._path), "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            # A sanitizer's allocator must not read the clock, whose stand-in allocates. And the shell tools that
            # inherit its runtime leak.
            "ASAN_OPTIONS": "allocator_release_to_os_interval_ms=-1:detect_leaks=0",
            "TSAN_OPTIONS": "allocator_release_to_os_interval_ms=-1"}
        self.launcher = ["env", *(f"{name}={value}" for name, value in self.environment.items())]

    def step(self, offset):
        self._offset = offset
        draft = self._path.with_suffix(".new")
        draft.write_text(f"{offset:+d}\n")
        draft.replace(self._path)

    def is_shown_by(self, stamp):
        """Whether a recent time from a log is on this clock."""
        shown = datetime.datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
        return abs(shown - time.time() - self._offset) < HOUR / 10
