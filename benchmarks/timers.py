"""Warpboard's timer beside nvbench, Triton's do_bench and CuPy's, on spinning kernels of 1 µs to 1 ms.

    python benchmarks/timers.py [--processes 5] [--nvbench-timeout 15]

Needs a GPU, and the packages torch, triton and cuda-bench. The truth is the time per launch in a CUDA graph
of 100. Each repeat is a fresh process; they load together and measure one at a time.
"""

import argparse
import json
import multiprocessing
import tempfile
import time
from pathlib import Path
from statistics import median, pstdev

import numpy as np

MICROSECONDS = (1, 3, 10, 100, 1000)
GRAPH_LAUNCHES = 100
# What an empty kernel takes, so that the shortest spin comes to about 1 µs in all.
LAUNCH_MICROSECONDS = 0.8


def launchers():
    import cupy

    kernel = cupy.RawKernel(Path(__file__).with_name("spin.cu").read_text(), "spin")
    megahertz = cupy.cuda.Device().attributes["ClockRate"] / 1000

    def launcher(microseconds):
        arguments = (np.int64((microseconds - LAUNCH_MICROSECONDS) * megahertz),)
        return lambda: kernel((1,), (1,), arguments)

    return {microseconds: launcher(microseconds) for microseconds in MICROSECONDS}


def by_graph(launch):
    import cupy

    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        for _ in range(GRAPH_LAUNCHES):
            launch()
        graph = stream.end_capture()
        # Replays are queued back to back, so that no interval but the first waits for the host.
        marks = [cupy.cuda.Event() for _ in range(5)]
        for mark in marks:
            graph.launch()
            mark.record()
        stream.synchronize()
    return median(map(cupy.cuda.get_elapsed_time, marks, marks[1:])) / 1e3 / GRAPH_LAUNCHES


def timers():
    from cupyx.profiler import benchmark
    from triton.testing import do_bench

    from warpboard import measure

    # The rivals come first, so that they run before CUPTI has touched the process.
    return {
        "graph": by_graph,
        "do_bench": lambda launch: do_bench(launch, return_mode="median") / 1e3,
        "cupyx": lambda launch: float(np.median(benchmark(launch, n_repeat=50).gpu_times)),
        "warpboard events": lambda launch: measure(launch, timer="events").time,
        "warpboard": lambda launch: measure(launch, timer="cupti").time,
    }


def one_process(loaded, turn, answers):
    import torch

    torch.zeros(1, device="cuda")
    kernels, clocks, found = launchers(), timers(), {}
    kernels[1]()
    loaded.wait()
    with turn:
        for name, clock in clocks.items():
            clock(kernels[1])  # No timer is charged for its first use.
            for microseconds, launch in kernels.items():
                start = time.perf_counter()
                found[name, microseconds] = (clock(launch), time.perf_counter() - start)
    answers.put(found)


def nvbench_process(timeout, answers):
    import cupy
    from cuda import bench

    kernels = launchers()

    def spin(state):
        launch = kernels[state.get_int64("microseconds")]

        def on_its_stream(context):
            with cupy.cuda.ExternalStream(context.get_stream().addressof()):
                launch()

        launch()
        state.exec(on_its_stream, batched=False)

    bench.register(spin).add_int64_axis("microseconds", MICROSECONDS)
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "nvbench.json"
        bench.run_all_benchmarks(["nvbench", "--quiet", "--timeout", str(timeout), "--json", str(report)])
        states = json.loads(report.read_text())["benchmarks"][0]["states"]
    found = {}
    for microseconds, state in zip(MICROSECONDS, states, strict=True):
        figures = {summary["tag"]: summary["data"][0]["value"] for summary in state["summaries"]}
        seconds, wall = (float(figures[f"nv/cold/{tag}"]) for tag in ("time/gpu/median", "walltime"))
        found["nvbench", microseconds] = (seconds, wall)
    answers.put(found)


def in_processes(context, count, target, *arguments):
    answers = context.Queue()
    processes = [context.Process(target=target, args=(*arguments, answers)) for _ in range(count)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    return [answers.get(timeout=1) for _ in processes]


def print_tables(runs):
    readings = {}
    for run in runs:
        for key, reading in run.items():
            readings.setdefault(key, []).append(reading)
    truth = {length: median(seconds for seconds, _ in readings["graph", length]) for length in MICROSECONDS}
    tables = {
        "Error, µs": lambda length, times, _: f"{(median(times) - truth[length]) * 1e6:+.2f}",
        "Wall time per case, ms": lambda _, __, walls: f"{median(walls) * 1e3:.0f}",
        "Deviation across processes, ns": lambda _, times, __: (
            f"{pstdev(times) * 1e9:.0f}" * (len(times) > 1)
        ),
    }
    for title, cell in tables.items():
        print(f"\n| {title} | " + " | ".join(f"{seconds * 1e6:.2f} µs" for seconds in truth.values()) + " |")
        print("|---" * (len(truth) + 1) + "|")
        for name in dict.fromkeys(name for name, _ in readings if name != "graph"):
            cells = (cell(length, *zip(*readings[name, length], strict=True)) for length in MICROSECONDS)
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--processes", type=int, default=5)
    parser.add_argument("--nvbench-timeout", type=float, default=15, help="per case; 0 leaves nvbench out")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    loaded, turn = context.Barrier(options.processes), context.Lock()
    runs = in_processes(context, options.processes, one_process, loaded, turn)
    if options.nvbench_timeout:
        runs += in_processes(context, 1, nvbench_process, options.nvbench_timeout)
    print_tables(runs)


if __name__ == "__main__":
    main()
