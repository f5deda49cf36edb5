"""Times imports of generated files: `python -m benchmarks.importing [--rows N ...] [--format F ...]`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from warpboard.importers import import_file


def cases(rows):
    return [(f"kernel{row % 100}", 16 + row // 100, 1 + row * 7919 % 100_000 / 64) for row in range(rows)]


def gbench_json(rows):
    entries = [
        {"name": f"{name}/{n}", "iterations": 99, "real_time": us, "cpu_time": us, "time_unit": "us"}
        for name, n, us in cases(rows)
    ]
    return json.dumps({"context": {}, "benchmarks": entries}, indent=2)


def nvbench_json(rows):
    states = [
        {
            "name": f"Device=0 T={name} n={n}",
            "device": 0,
            "axis_values": [{"name": "T", "value": name}, {"name": "n", "value": str(n)}],
            "summaries": [{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": f"{us}e-6"}]}],
        }
        for name, n, us in cases(rows)
    ]
    return json.dumps({"devices": [{"id": 0, "name": "A"}], "benchmarks": [{"name": "b", "states": states}]})


def lines(header, row):
    return lambda rows: "\n".join([header, *(row.format(*case) for case in cases(rows))])


FILES = {
    "csv": lines("kernel,n,time (us)", "{},{},{}"),
    "markdown": lines("| kernel | n | time (us) |\n|--|--|--|", "| {} | {} | {} |"),
    "gbench-json": gbench_json,
    "gbench-console": lines("Benchmark Time CPU Iterations", "{0}/{1}   {2} us   {2} us   99"),
    "gbench-csv": lines("name,iterations,real_time,cpu_time,time_unit", '"{0}/{1}",99,{2},{2},us'),
    "nvbench-json": nvbench_json,
    "ncu-csv": lines(
        '"ID","Process Name","Host Name","Kernel Name","Grid Size",'
        '"Metric Name","Metric Unit","Metric Value"',
        '"{1}","app","host","{0}","({1}, 1, 1)","Duration","us","{2:.2f}"',
    ),
}


def library_seconds(path, rows):
    start = time.process_time()
    (run,) = import_file(path)
    seconds = time.process_time() - start
    if len(run.results) != rows:
        sys.exit(f"{path.name} gave {len(run.results)} results, not {rows}")
    return seconds


def stored_seconds(path, folder):
    """The CPU time of `warpboard import` and of the server that stores its run."""
    command, environment = [sys.executable, "-m", "warpboard"], os.environ | {"WARPBOARD_HOME": folder}
    for name in ("WARPBOARD_SERVER", "WARPBOARD_TOKEN", "WARPBOARD_DB"):
        environment.pop(name, None)
    with subprocess.Popen(
        [*command, "serve", "--port", "0"], env=environment, stdout=subprocess.PIPE
    ) as server:
        try:
            server.stdout.readline()

            def spent():
                return sum(psutil.Process(server.pid).cpu_times()[:2]) + sum(os.times()[2:4])

            start = spent()
            subprocess.run([*command, "import", path], env=environment, check=True, capture_output=True)
            return spent() - start
        finally:
            server.terminate()


def measure(formats, sizes):
    print(f"CPU seconds, at a load of {os.getloadavg()[0]:.1f}")
    print(f"{'format':16}{'rows':>8}{'read':>8}{'stored':>8}")
    for name in formats:
        for rows in sizes:
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                path.write_text(FILES[name](rows))
                read, stored = library_seconds(path, rows), stored_seconds(path, folder)
            print(f"{name:16}{rows:8}{read:8.2f}{stored:8.2f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--format", nargs="+", choices=FILES, default=list(FILES))
    arguments = parser.parse_args()
    measure(arguments.format, arguments.rows)


if __name__ == "__main__":
    main()
