"""One seeded round of every fault, on every store. `./dev prove` runs the long version."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

from harness import BALLAST


def prove(*options):
    return subprocess.run([sys.executable, "-m", "tests.proof", "--short", "--seed=1", *options], text=True,
                          cwd=Path(__file__).parents[2], env={**os.environ, "BALLAST": str(BALLAST)},
                          capture_output=True, timeout=600)


def test_every_check_holds_under_faults_and_fails_without_the_guard():
    done = prove()
    if done.returncode == 2 and "allows no mount namespace" in done.stderr:
        warnings.warn("this system allows no mount namespace, so the proof runs without a full disk")
        done = prove("--no-full-disk")

    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(": as expected") == 7
