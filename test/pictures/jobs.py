"""The jobs that the tests draw, and the JSON dump that says what their pictures must show."""

import itertools
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Iterator

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "doc" / "examples"
PROGRAM = Path(os.environ["DART_TEST_BUILD"]) / "bin" / "dart-domain-dump"
_folder = tempfile.TemporaryDirectory()
SCRATCH = Path(_folder.name)
_numbers = itertools.count()

SERVER = {"cores": 8, "threads": 2, "packages": 2, "mhz": 2600, "memory_mib": 32768}
WIDE = {**SERVER, "cores": 192}
LAPTOP = {
    "cores": ["0-1", "2-3", "4", "5", "6", "7"],
    "memory_mib": 16384,
    "kinds": [
        {"cpus": "0-3", "core_type": "Big", "mhz": 2000, "top_mhz": 5000},
        {"cpus": "4-7", "core_type": "Little", "mhz": 1400, "top_mhz": 3000},
    ],
}
TIERED = {
    "cores": 8,
    "caches": [{"level": 3, "cpus": 4, "bytes": 1 << 24}],
    "memories": [
        {"cpus": "0-3", "mib": 8192},
        {"cpus": "4-7", "mib": 8192},
        {"cpus": "0-3", "kind": "hbm", "mib": 1024, "mbps": 400000},
        {"cpus": "0-7", "kind": "nvm", "mib": 65536},
    ],
}
ACCELERATED = {
    **SERVER,
    "devices": [
        {"kind": "gpu", "vendor": "amd", "pci": "0000:c1:00.0", "cpus": "8-15"},
        {"kind": "gpu", "vendor": "amd", "cpus": "0-7"},
        {"kind": "gpu", "cpus": "0-7", "usable": False},
        {"kind": "fabric", "name": "<script>"},
        {"kind": "ethernet", "name": "eth0", "cpus": "0-7"},
    ],
}
HOSTILE_NAMES = [
    "<script>",
    "</script><script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "<!--",
    "]]>&amp;'\\",
    "{{data}}",
    "kühl-節\u2028点",
]


def scratch_file(suffix: str, text: str) -> Path:
    path = SCRATCH / f"{next(_numbers)}{suffix}"
    path.write_text(text, encoding="utf-8")
    return path


def job(*nodes: Json, **more: Any) -> list[str]:
    """Writes a job file, and yields the options that read it."""
    layouts = {"server": SERVER, "laptop": LAPTOP, "tiered": TIERED, "gpus": ACCELERATED}
    entries = [{"layout": "server", **node} for node in nodes]
    content = {"format": "dart-job", "version": 1, "layouts": layouts, "nodes": entries, **more}
    return ["--job", str(scratch_file(".json", json.dumps(content)))]


def cluster(num_nodes: int, order: str) -> list[str]:
    """Servers with one unit on each core, in block, cyclic or shuffled order."""
    nodes: Json = {"hosts": f"n[0001-{num_nodes:04}]", "units": "core"}
    if order != "shuffled":
        return job({**nodes, "order": order})
    ids = [str(unit) for unit in random.Random(1).sample(range(8 * num_nodes), 8 * num_nodes)]
    return job({**nodes, "unit_ids": [",".join(ids[i : i + 8]) for i in range(0, len(ids), 8)]})


def run(*options: str, **streams: Any) -> subprocess.CompletedProcess[str]:
    settings = {k: v for k, v in os.environ.items() if not k.startswith(("DART_", "OMP_"))}
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.run([PROGRAM, *options], env=settings, encoding="utf-8", **streams)


def dump(*options: str) -> str:
    result = run(*options)
    assert result.returncode == 0, f"{options}: status {result.returncode}: {result.stderr}"
    return result.stdout


def walk(domain: Json) -> Iterator[Json]:
    yield domain
    for child in domain["children"]:
        yield from walk(child)


def tops_of(options: list[str]) -> list[Json]:
    """The domain at the top of the view, or else each part of its split."""
    tree = json.loads(dump("--json", *options))
    return tree.get("parts", [tree["root"]])


def expand(ranges: str) -> list[int]:
    numbers: list[int] = []
    for item in filter(None, ranges.split(",")):
        span, _, stride = item.partition(":")
        first, _, last = span.partition("-")
        numbers += range(int(first), int(last or first) + 1, int(stride or 1))
    return numbers


CARDS = ["--job", str(EXAMPLES / "number-crunch-9000.json")]
WATCHED = ["--job", str(EXAMPLES / "watched")]
SCATTERED = job(
    *({"hosts": f"{name}-host", "units": ["all"] * 2 if i % 2 else 2}
      for i, name in enumerate("abcdefghijklmnopqrstuvwxyz"))
)
MIXED = job(
    {"hosts": "bound[1-3]", "units": 4, "order": "cyclic"},
    {"hosts": "unbound", "units": ["all", "all", "all"]},
    {"hosts": "ragged", "units": ["8", "0-3", "2-5", "9", "10"]},
    {"hosts": "laptop", "layout": "laptop", "units": ["0-1", "4-5", "6"]},
    {"hosts": "astride", "layout": "laptop", "units": ["2-4"]},
    {"hosts": "tiered", "layout": "tiered", "units": ["0-3", "4", "5"]},
    {"hosts": "gpus", "layout": "gpus", "units": 2},
    {"hosts": "empty"},
)
GPUS = job({"hosts": "g[1-3000]", "layout": "gpus", "units": ["0-7", "8-11", "12-15"]})
UNLIKE = job(
    {
        "hosts": "n[1-1000]",
        "units": 2,
        "memory_mib": [
            [int(1000 * 1.03**a), int(1000 * 1.03**b)] for a in range(25) for b in range(40)
        ],
    },
    layouts={"server": {**SERVER, "cores": 64}},
)
SWITCHED = job(
    {"hosts": "n[1-7]", "units": 2},
    network={
        "kind": "switches",
        "switches": [
            {"name": "spine", "links": ["leaf1", "leaf2", "leaf3"]},
            {"name": "leaf1", "hosts": "n[1-3]"},
            {"name": "leaf2", "hosts": "n[4-6]"},
            {"name": "leaf3", "hosts": "n7"},
        ],
    },
) + ["--levels", "network"]
HOSTILE = job(
    {"hosts": HOSTILE_NAMES[:4], "units": ["all", "all"]},
    *({"hosts": [name], "units": 1 + i} for i, name in enumerate(HOSTILE_NAMES[4:])),
    name="</title><script>alert(1)</script>",
)

WHOLE_VIEWS = [
    MIXED,
    MIXED + ["--levels", "cache"],
    CARDS,
    SWITCHED,
    HOSTILE,
    cluster(5, "shuffled"),
]
PARTIAL_VIEWS = [
    MIXED + ["--tag", ".4"],
    MIXED + ["--tag", ".4.0.1"],
    MIXED + ["--tag", ".4.0.1.1"],
    MIXED + ["--select", ".1.0.1,.5"],
    MIXED + ["--exclude", ".0.0.0.1,.1.0.0.0,.4.0.0.0"],
    MIXED + ["--group", ".1,.3"],
    MIXED + ["--group", ".0.0.0,.1.0.1"],
    MIXED + ["--group", ".4.0.1.2,.4.0.1.0"],
    MIXED + ["--group", ".4.0.0.0,.4.0.1.1"],
    MIXED + ["--split", "node:2"],
    MIXED + ["--split", "numa:3"],
    CARDS + ["--group", ".0.0,.0.2"],
    CARDS + ["--tag", ".1.2"],
    SWITCHED + ["--tag", ".0"],
]
