"""Checks that includes between layers point one way, and that the core does no I/O of its own."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "src" / "ballast"

# What each layer may include besides itself: whole layers, or single headers.
MAY_INCLUDE: dict[str, set[str]] = {
    "core": set(),
    "context": {"core"},
    "library": {"core", "context"},
    "asio": {"core", "library"},
    "curl": {"core", "context", "library"},
    "grpc": {"core", "context", "library"},
    "config": {"core", "context/methods.hpp"},
    "yaml": {"core", "library", "config"},
    "sql": {"core/time.hpp", "core/pinned.hpp", "core/text.hpp"},
    "durable": {"core", "sql"},
    "once": {"core", "library", "sql", "durable"},
    "net": {"core/time.hpp", "core/pinned.hpp"},
    "http": {"core/time.hpp", "core/pinned.hpp", "core/text.hpp", "net"},
    "traffic": {"core", "net"},
    "process": {"core/time.hpp", "core/pinned.hpp", "net"},
    "web": set(),
    "sidecar": {"core", "context", "config", "sql", "durable", "net", "http", "process", "web"},
    "tools": {"core", "context", "config"},
    "demo": {"core", "config", "net", "http", "sidecar", "traffic"},
    "drill": {"core", "config", "net", "http", "tools", "traffic"},
    "cli": {"core", "config", "sql", "durable", "once", "net", "http", "process", "sidecar", "tools", "demo", "drill"},
}

# The headers at the top, each of which gathers one layer for the library's users.
GATHERS = {"ballast.hpp": "library"} | {f"{layer}.hpp": layer for layer in ("asio", "curl", "grpc", "yaml", "once")}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])(.+?)[>"]')
STANDARD_HEADER = re.compile(r"[a-z_]+")
COMMENT_OR_STRING = re.compile(r'//.*|/\*[\s\S]*?\*/|\'"\'|"(?:\\.|[^"\\\n])*"')
BANNED_IN_CORE = {
    "read a clock": r"<ctime>|::now\s*\(|\b(clock_gettime|gettimeofday|timespec_get)\b|rdtsc|::(time|clock)\s*\(",
    "sleep": r"\bsleep_(for|until)\b",
    "do I/O": r"<(cstdio|fstream|iostream|filesystem|print|syncstream)>|\b(fopen|socket|getenv)\s*\(",
    "draw randomness": r"\b(random_device|getrandom|getentropy|arc4random)\b|\bs?rand\s*\(",
}


def layer_of(inner: str) -> str:
    return GATHERS.get(inner, inner.split("/")[0])


def include_faults(layer: str, line: str) -> Iterator[str]:
    if not (include := INCLUDE.match(line)):
        return
    opener, header = include.groups()
    if header.startswith("ballast/") and ".." not in header:
        inner = header.removeprefix("ballast/")
        if not {inner, layer_of(inner)} & {layer, *MAY_INCLUDE[layer]}:
            yield f"{layer} may not include {header}"
    elif opener == '"':
        yield f'name {header} from the top, as "ballast/LAYER/FILE"'
    elif layer == "core" and not STANDARD_HEADER.fullmatch(header):
        yield f"the core may include only standard headers, not {header}"


def faults_in(path: Path) -> Iterator[tuple[int, str]]:
    layer, text = layer_of(path.relative_to(SOURCES).as_posix()), path.read_text(encoding="utf-8")
    if layer not in MAY_INCLUDE:
        yield 1, f"{layer} is not a layer; give it a place in .ci/layers.py"
        return
    code = COMMENT_OR_STRING.sub(lambda skipped: "\n" * skipped[0].count("\n"), text)
    for number, (line, bare) in enumerate(zip(text.split("\n"), code.split("\n")), start=1):
        yield from ((number, fault) for fault in include_faults(layer, line))
        for deed, pattern in BANNED_IN_CORE.items():
            if layer == "core" and (found := re.search(pattern, bare)):
                yield number, f"the core may not {deed} ({found[0]}); leave that to its drivers"


def main() -> int:
    faults = [
        f"{path.relative_to(ROOT)}:{number}: {fault}\n"
        for path in sorted(SOURCES.rglob("*.[ch]pp"))
        for number, fault in faults_in(path)
    ]
    sys.stderr.writelines(faults)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
