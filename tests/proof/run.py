"""One run of the proof."""

import asyncio
import contextlib
import shutil
import sys
import tempfile
from pathlib import Path

from . import leases, payments
from .disk import small_disk
from .report import Plan, Report
from .stores import Store


def run(plan: Plan) -> Report:
    """In a process of its own, which it may move to a new namespace. The logs of a run that goes wrong are kept."""
    folder = Path(tempfile.mkdtemp(prefix="ballast-proof-"))
    (disk := folder / "disk").mkdir()
    folder.chmod(0o711)  # PostgreSQL may run as another user
    prove = payments.prove if plan.subject == "payments" else leases.prove
    try:
        with small_disk(disk) if plan.full_disk else contextlib.nullcontext(), Store(plan.store, folder, disk) as store:
            report = asyncio.run(prove(plan, folder, store))
        if report.as_expected:
            shutil.rmtree(folder)
        return report
    finally:
        if folder.exists():
            print(f"The logs of {plan} are in {folder}", file=sys.stderr)
