#!/usr/bin/env python3
"""bench_pictures.py DART-DOMAIN-DUMP

Draws jobs of 800 and 8,000 nodes of 128 units, and prints how the instructions of --svg and --html
grow (callgrind). Then prints the size of pages, and the CPU time that Chromium's main thread takes
to open them and to find a unit. Exits with 1 if instructions grow more than 12 times.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "pictures"))
from browser import Browser, find_chromium  # noqa: E402

CORES = 128
LAYOUT = {"cores": CORES, "threads": 2, "packages": 2, "numa": 8, "mhz": 2250, "memory_mib": 32768}
JOBS = ("blocks", "by node", "by socket", "shuffled", "none alike")


def write_job(folder: Path, job: str, num_nodes: int) -> Path:
    nodes: dict[str, Any] = {"hosts": f"n[0001-{num_nodes:04}]", "layout": "node", "units": "core"}
    firsts = range(0, num_nodes * CORES, CORES)
    if job == "by node":
        nodes["order"] = "cyclic"
    elif job == "by socket":
        nodes["unit_ids"] = [f"{i}-{i + CORES - 2}:2,{i + 1}-{i + CORES - 1}:2" for i in firsts]
    elif job == "shuffled":
        ids = random.Random(1).sample(range(num_nodes * CORES), num_nodes * CORES)
        nodes["unit_ids"] = [",".join(map(str, ids[i : i + CORES])) for i in firsts]
    elif job == "none alike":
        nodes["memory_mib"] = [
            [8192 << (n >> 2 * i & 3) for i in range(8)] for n in range(num_nodes)
        ]
    content = {"format": "dart-job", "version": 1, "layouts": {"node": LAYOUT}, "nodes": [nodes]}
    path = folder / f"{job} {num_nodes}.json"
    path.write_text(json.dumps(content))
    return path


def count_instructions(program: str, job_file: Path, form: str) -> int:
    counts = job_file.with_suffix(".counts")
    valgrind = ["valgrind", "-q", "--tool=callgrind", "--toggle-collect=main"]
    command = [*valgrind, f"--callgrind-out-file={counts}", program, "--job", str(job_file), form]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def print_growth(program: str, folder: Path) -> bool:
    def measure(job: str) -> list[tuple[int, float]]:
        small, large = (write_job(folder, job, num_nodes) for num_nodes in (800, 8000))
        counts = {form: count_instructions(program, large, form) for form in ("--svg", "--html")}
        return [(n, n / count_instructions(program, small, form)) for form, n in counts.items()]

    print(
        "| Job | `--svg`, million instructions | Growth | `--html` | Growth |\n" + "|---" * 5 + "|"
    )
    is_linear = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job, row in zip(JOBS, pool.map(measure, JOBS)):
            print(f"| {job} |", *(f"{count / 1e6:,.0f} | {growth:.1f} |" for count, growth in row))
            is_linear &= all(growth <= 12 for _, growth in row)
    return is_linear


def time_page(browser: Browser, page: Path, unit: int) -> tuple[float, float]:
    """The milliseconds to open it and draw a frame, and then to find the unit and draw another."""

    def read_clock() -> float:
        browser.run("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return 1000 * float(next(each["value"] for each in metrics if each["name"] == "ThreadTime"))

    start = read_clock()
    browser.open(page)
    opened = read_clock()
    browser.press("/")
    browser.call("Input.insertText", text=str(unit))
    found = read_clock()
    assert browser.run("() => document.querySelector('#details h2').textContent") == f"Unit {unit}"
    return opened - start, found - opened


def print_pages(program: str, folder: Path, browser: Browser) -> None:
    print("\n| Job | Nodes | Page, kB | Opening, ms | First search, ms |\n" + "|---" * 5 + "|")
    browser.call("Performance.enable")
    page = folder / "page.html"
    for job, num_nodes in [("blocks", 1), *((job, 4000) for job in JOBS)]:
        source = ["--job", str(write_job(folder, job, num_nodes))]
        page.write_bytes(subprocess.check_output([program, *source, "--html"]))
        times = [time_page(browser, page, num_nodes * CORES - 1) for _ in range(3)]
        medians = (f"{sorted(each)[1]:,.0f} |" for each in zip(*times))
        print(f"| {job} | {num_nodes:,} | {page.stat().st_size / 1000:,.0f} |", *medians)


def main() -> int:
    chromium = find_chromium()
    if len(sys.argv) != 2 or not chromium:
        print(__doc__ if chromium else "Chromium is not installed.", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory() as name:
        is_linear = print_growth(sys.argv[1], Path(name))
        browser = Browser(chromium, Path(name))
        try:
            print_pages(sys.argv[1], Path(name), browser)
        finally:
            browser.close()
    return 0 if is_linear else 1


if __name__ == "__main__":
    sys.exit(main())
